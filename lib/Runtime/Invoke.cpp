//===- Invoke.cpp - Run a function, and serve its constants ---------------===//

#include "Loader.h"

using namespace crimp::runtime;

CRIMP_BEGIN_SMALL_CODE

namespace {
struct Call : CrimpCall {
  const CrimpFunction *function = nullptr;
  /// The first failure. Compiled code does not stop at that of a fetch.
  CrimpStatus status = CrimpOk;
  /// The constant whose parts are being fetched, and how far that has come.
  const CrimpConstant *current = nullptr;
  Cursor cursor;
  TableCache cache;

  void fail(CrimpStatus cause) {
    if (status == CrimpOk)
      status = cause;
  }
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

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

static const void *fetch(CrimpCall *base, uint32_t index, void *scratch) {
  Call &call = *static_cast<Call *>(base);
  const CrimpFunction &function = *call.function;
  const CrimpConstant *constant =
      index < function.constantCount ? function.constants[index] : nullptr;
  // The fingerprint has shown that the code's scratch is of the right size.
  const void *elements;
  CrimpStatus status =
      constant ? constant->fetch(scratch, SIZE_MAX, elements, &call.cache)
               : CrimpNotFound;
  if (status == CrimpOk)
    return elements;
  call.fail(status);
  return scratch;
}

/// Parts that are asked for in order take one pass over the stream.
static const void *fetchPart(CrimpCall *base, uint32_t index, size_t first,
                             size_t count, void *scratch) {
  Call &call = *static_cast<Call *>(base);
  const CrimpConstant &constant = *call.function->constants[index];
  ConstantRecord record;
  constant.read(record);
  const size_t size = record.typeBits / 8;
  if (const void *kept = constant.kept.load())
    return static_cast<const uint8_t *>(kept) + (first * size);

  const Bytes ancillary = record.getAncillary(constant.loader->ancillary);
  auto *output = static_cast<uint8_t *>(scratch);
  const size_t total = record.bytes / size;
  auto decodeUpTo = [&](size_t end, Cursor &cursor, uint8_t *to) {
    const TensorLayout part{end - (total - cursor.left), size};
    if (call.status == CrimpOk &&
        decodePart({constant.data, record.storedBytes}, ancillary, part, cursor,
                   to, &call.cache) != DecodeStatus::Ok)
      call.fail(CrimpDecodeFailed);
  };

  const size_t granule = getGranule(ancillary);
  const size_t start = first - (first % granule), end = first + count;
  const size_t lastStart = end - (end % granule);
  Cursor &cursor = call.cursor;
  if (call.current != &constant || total - cursor.left > start)
    cursor = {total};
  call.current = &constant;
  const size_t step = lastStart == start ? granule : lastStart - start;
  while (call.status == CrimpOk && total - cursor.left != start)
    decodeUpTo(smaller(start, total - cursor.left + step), cursor, output);
  decodeUpTo(lastStart, cursor, output);
  // The next part starts in this granule too, so the cursor stays before it.
  if (Cursor ahead = cursor; lastStart != end)
    decodeUpTo(smaller(lastStart + granule, total), ahead,
               output + ((lastStart - start) * size));
  return output + ((first - start) * size);
}

static void refuseIndex(CrimpCall *call) {
  static_cast<Call *>(call)->fail(CrimpIndexOutOfRange);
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

  // Braces would clear the cache's bytes too.
  Call call;
  static_cast<CrimpCall &>(call) = {fetch, fetchPart, refuseIndex};
  call.function = function;
  info->entry(&call, arena, inputs, outputs);
  return call.status;
}

CRIMP_END_SMALL_CODE
