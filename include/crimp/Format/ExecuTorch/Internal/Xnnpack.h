//===- Xnnpack.h - The graph in an XNNPACK delegate -------------*- C++ -*-===//
//
// A delegate is imported only when it is asked for. The module keeps its blob,
// so one that is not changed keeps its bytes.
//
//===----------------------------------------------------------------------===//

#ifndef CRIMP_FORMAT_EXECUTORCH_INTERNAL_XNNPACK_H
#define CRIMP_FORMAT_EXECUTORCH_INTERNAL_XNNPACK_H

#include "crimp/Dialect/Crimp/IR/Fields.h"
#include "crimp/Host/Limits.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

#include <map>

namespace reflection {
struct Schema;
} // namespace reflection

namespace crimp::et::xnn {

const reflection::Schema &getGraphSchema();

constexpr llvm::StringLiteral kBackend = "XnnpackBackend";
/// The id of an operand that is left out, or of a value that is not external.
constexpr int64_t kNoId = UINT32_MAX;

enum Datatype : uint8_t {
  Fp32 = 1,
  Fp16 = 2,
  ChannelInt8 = 6,
  DynamicInt8 = 9,
  BlockInt4 = 10,
};

struct Node {
  /// Such as "XNNConv2d".
  std::string kind;
  Fields fields;
  /// What the table around `fields` holds besides, such as the limits.
  Fields extras = {};
};

struct Tensor {
  Fields fields;
  /// Empty unless it is quantized.
  std::string quantizationKind = {};
  Fields quantization = {};

  /// Null if its type or shape has no equal in MLIR.
  mlir::RankedTensorType getType(mlir::MLIRContext *context) const;
  bool isFp32() const {
    return fields.getInt("datatype") == Fp32 && quantizationKind.empty();
  }
  /// Indices in `Graph::constants`; 0 for none.
  int64_t getData() const { return fields.getInt("constant_buffer_idx"); }
  int64_t getScales() const { return quantization.getInt("scale_buffer_idx"); }
};

/// Bytes under a key of the program or its data file, or else in the blob.
struct Constant {
  std::string key;
  /// Empty if the program lacks the key.
  llvm::ArrayRef<uint8_t> bytes;
  /// As the graph states it, also where the bytes are in another file.
  int64_t size = int64_t(bytes.size());
};

/// An operand of a node.
struct Use {
  size_t node;
  /// Such as "filter_id".
  llvm::StringRef field;
};

using KeyedBytes = llvm::StringMap<llvm::ArrayRef<uint8_t>>;

struct Graph {
  /// Fails on damage, and on any node or field that the tables lack. The graph
  /// refers to `blob` and to the bytes of `keys`. What it holds is spent from
  /// `allowance`.
  static llvm::Expected<Graph> read(mlir::MLIRContext *context,
                                    llvm::ArrayRef<uint8_t> blob,
                                    const KeyedBytes &keys,
                                    Allowance &allowance);
  llvm::Expected<std::vector<uint8_t>> write(mlir::MLIRContext *context) const;

  /// Returns the tensor's id.
  int64_t add(mlir::MLIRContext *context, Tensor tensor);
  /// Null if there is none.
  const Tensor *find(int64_t id) const;
  /// By the id of the tensor that is read.
  std::map<int64_t, llvm::SmallVector<Use, 1>> findUses() const;
  /// Empties the constants that no tensor names.
  void dropUnusedConstants();

  /// In the order in which they run.
  std::vector<Node> nodes;
  std::map<int64_t, Tensor> tensors;
  /// The first is a placeholder.
  std::vector<Constant> constants;
  /// The rest of the root table.
  Fields fields;
};

/// One entry in a method's list of delegates.
struct Delegate {
  mlir::Operation *method;
  size_t index;
  llvm::StringRef backend;
  mlir::Attribute buffer;
  llvm::ArrayRef<uint8_t> blob;
  std::optional<Graph> graph = std::nullopt;
  /// Why there is no graph.
  std::string obstacle = {};
};

/// Those of every method, whatever their backend.
std::vector<Delegate> readDelegates(mlir::ModuleOp program);

} // namespace crimp::et::xnn

#endif // CRIMP_FORMAT_EXECUTORCH_INTERNAL_XNNPACK_H
