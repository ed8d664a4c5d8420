//===- Invoke.cpp - Run a function, and serve its constants ---------------===//

#include "Loader.h"

using namespace crimp::runtime;

CRIMP_BEGIN_SMALL_CODE

namespace {
struct Call : CrimpCall {
  const CrimpFunction *function;
  /// The first failure. Compiled code cannot stop at it.
  CrimpStatus status;
};

struct Block {
  const void *start;
  size_t bytes;

  bool isUsable(size_t alignment) const {
    return bytes == 0 || (start && isAligned(start, alignment));
  }
  bool overlaps(Block other) const {
    uintptr_t distance = reinterpret_cast<uintptr_t>(other.start) -
                         reinterpret_cast<uintptr_t>(start);
    return bytes != 0 && other.bytes != 0 &&
           (distance < bytes || -distance < other.bytes);
  }
};
} // namespace

static const void *fetch(CrimpCall *base, uint32_t index, void *scratch) {
  Call &call = *static_cast<Call *>(base);
  const CrimpFunction &function = *call.function;
  const CrimpConstant *constant =
      index < function.constantCount ? function.constants[index] : nullptr;
  // The fingerprint has shown that the code's scratch is of the right size.
  const void *elements;
  CrimpStatus status =
      crimpConstantFetch(constant, scratch, SIZE_MAX, &elements);
  if (status == CrimpOk)
    return elements;
  if (call.status == CrimpOk)
    call.status = status;
  return scratch;
}

/// Whether each port is aligned, and clear of all else that the call writes.
static bool checkPorts(const CrimpFunctionInfo &info, Block arena,
                       const void *const *inputs, void *const *outputs) {
  if ((!inputs && info.inputCount != 0) || (!outputs && info.outputCount != 0))
    return false;
  for (uint32_t i = 0; i < info.outputCount + info.inputCount; ++i) {
    bool isOutput = i < info.outputCount;
    uint32_t input = i - info.outputCount;
    const CrimpPort &port = isOutput ? info.outputs[i] : info.inputs[input];
    Block block{isOutput ? outputs[i] : inputs[input], port.bytes};
    if (!block.isUsable(port.typeBits / 8) || block.overlaps(arena))
      return false;
    for (uint32_t other = 0; other < i && other < info.outputCount; ++other)
      if (block.overlaps({outputs[other], info.outputs[other].bytes}))
        return false;
  }
  return true;
}

CrimpStatus crimpInvoke(const CrimpFunction *function, void *arena,
                        size_t arenaBytes, const void *const *inputs,
                        void *const *outputs) {
  const CrimpFunctionInfo *info = crimpFunctionInfo(function);
  if (!info)
    return function ? CrimpNotFound : CrimpBadArgument;
  Block used{arena, info->arenaBytes};
  if (arenaBytes < used.bytes || !used.isUsable(CRIMP_ALIGNMENT) ||
      !checkPorts(*info, used, inputs, outputs))
    return CrimpBadArgument;

  Call call{{fetch}, function, CrimpOk};
  info->entry(&call, arena, inputs, outputs);
  return call.status;
}

CRIMP_END_SMALL_CODE
