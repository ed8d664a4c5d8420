//===- Object.h - Compiled code and its C header ----------------*- C++ -*-===//

#ifndef CRIMP_FORMAT_OBJECT_OBJECT_H
#define CRIMP_FORMAT_OBJECT_OBJECT_H

#include "crimp/Conversion/CrimpToLLVM/CrimpToLLVM.h"
#include "crimp/Format/Weights/Weights.h"
#include "mlir/IR/BuiltinOps.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace crimp {

/// What the tables of Runtime/Library.h say.
struct LibraryDescription {
  struct Port {
    std::string name;
    mlir::RankedTensorType type;
  };
  struct Function {
    std::string name;
    /// Its name in the lowered module.
    std::string symbol;
    std::vector<Port> inputs;
    std::vector<Port> outputs;
    int64_t arenaBytes = 0;
    uint32_t constantCount = 0;
    uint32_t fingerprint = 0;
  };

  /// A C identifier, with which every exported name starts.
  std::string name;
  std::vector<Function> functions;
  /// Empty unless they are linked in.
  std::vector<uint8_t> weights;
};

/// Declares the library, its sizes, and a typed call for each function.
void printHeader(llvm::raw_ostream &os, const LibraryDescription &library,
                 const Weights &weights);

struct CodeOptions {
  /// Empty for the host.
  std::string triple;
  /// Empty for any of the triple's; may be "native".
  std::string cpu;
  std::string features;
  std::string abi;
  bool optimizeForSize = false;
  bool shared = false;
};

class CodeGenerator {
public:
  static llvm::Expected<CodeGenerator> create(const CodeOptions &options);

  unsigned getPointerBits() const;
  /// What the lowering needs to know of the processor.
  TileAndFusePassOptions getVectors() const;
  /// An object file or a shared library, from a module in the LLVM dialect.
  mlir::FailureOr<std::string> emit(mlir::ModuleOp module,
                                    const LibraryDescription &library) const;

private:
  CodeOptions options;
  std::shared_ptr<llvm::TargetMachine> machine;
};

} // namespace crimp

#endif // CRIMP_FORMAT_OBJECT_OBJECT_H
