//===- Json.cpp - Reports for scripts -------------------------------------===//
//
// Scripts depend on these fields: add to them, but rename or remove none.
//
//===----------------------------------------------------------------------===//

#include "crimp/Report/Report.h"

#include "Figures.h"
#include "crimp/Host/Json.h"

#include <cmath>

using namespace crimp;
using namespace llvm;

template <typename T, typename Convert>
static json::Array toArray(const std::vector<T> &items, Convert convert) {
  return json::Array(map_range(items, convert));
}

static json::Value convertPart(const FilePart &part) {
  return json::Object{{"kind", getName(part.kind)},
                      {"label", toValidUtf8(part.label)},
                      {"bytes", part.bytes}};
}

static json::Value convertTensor(const TensorRow &row) {
  return json::Object{{"subgraph", row.subgraph},
                      {"index", row.index},
                      {"name", toValidUtf8(row.name)},
                      {"type", toValidUtf8(row.type)},
                      {"codec", toValidUtf8(row.codec)},
                      {"plain_bytes", row.plainBytes},
                      {"stored_bytes", row.storedBytes},
                      {"slices", row.slices},
                      {"skipped", toValidUtf8(row.skipped)},
                      {"approximate", row.isApproximate},
                      {"backend", toValidUtf8(row.backend)},
                      {"operator", toValidUtf8(row.consumer)}};
}

static json::Value convertArena(const std::optional<ArenaSummary> &arena) {
  if (!arena)
    return nullptr;
  return json::Object{
      {"total", arena->total},
      {"permanent", arena->permanent},
      {"required", arena->required},
      {"alternate_memory", arena->alternateMemory},
      {"unknown_kernels", toArray(arena->unknownKernels, toValidUtf8)}};
}

static json::Value convertRuntime(const RuntimeSupport &runtime) {
  return json::Object{{"target", toValidUtf8(runtime.target)},
                      {"title", toValidUtf8(runtime.title)},
                      {"loads", runtime.obstacle.empty()},
                      {"obstacle", toValidUtf8(runtime.obstacle)}};
}

static json::Value convertChange(const TensorChange &change) {
  const TensorRow &named = change.getNamed();
  return json::Object{{"subgraph", named.subgraph},
                      {"index", named.index},
                      {"name", toValidUtf8(named.name)},
                      {"a", change.a ? convertTensor(*change.a) : nullptr},
                      {"b", change.b ? convertTensor(*change.b) : nullptr}};
}

/// A model without its lists of parts and tensors.
static json::Object convertTotals(const ModelSummary &model) {
  json::Object sections;
  for (ByteKind kind : allByteKinds)
    sections[getName(kind)] = countBytes(model, kind);
  return json::Object{
      {"path", toValidUtf8(model.path)},
      {"format", toValidUtf8(model.format)},
      {"size", model.fileBytes},
      {"sections", std::move(sections)},
      {"arena", convertArena(model.arena)},
      {"slowdown", model.slowdown},
      {"device", model.device.empty() ? nullptr : json::Value(model.device)},
      {"code", model.codeBytes},
      {"instructions", model.instructions},
      {"kernel_code",
       json::Object{{"decode", model.decodeCodeBytes},
                    {"concatenation", model.concatenationCodeBytes}}},
      {"registrations", toArray(model.registrations, toValidUtf8)},
      {"runtimes", toArray(model.runtimes, convertRuntime)}};
}

json::Value crimp::toJSON(const ModelSummary &model) {
  json::Object object = convertTotals(model);
  object["parts"] = toArray(model.parts, convertPart);
  object["tensors"] = toArray(model.tensors, convertTensor);
  return object;
}

json::Value crimp::toJSON(const Fidelity &fidelity) {
  // JSON has no word for the error of a model whose outputs overflow.
  auto toNumber = [](double value) {
    return std::isfinite(value) ? json::Value(value) : nullptr;
  };
  json::Value accuracy = nullptr;
  if (fidelity.accuracy)
    accuracy = json::Object{{"a", fidelity.accuracy->first},
                            {"b", fidelity.accuracy->second}};
  return json::Object{{"runtime", toValidUtf8(fidelity.runtime)},
                      {"samples", fidelity.samples},
                      {"agreement", fidelity.agreement},
                      {"relative_error", toNumber(fidelity.relativeError)},
                      {"largest_error", toNumber(fidelity.largestError)},
                      {"cosine", fidelity.cosine},
                      {"accuracy", std::move(accuracy)}};
}

static json::Value convertPoint(const SweepPoint &point) {
  return json::Object{{"size", point.fileBytes}, {"fidelity", point.fidelity}};
}

static json::Value convertNarrowed(const NarrowedRow &row) {
  return json::Object{{"name", toValidUtf8(row.name)},
                      {"operator", toValidUtf8(row.consumer)},
                      {"type", row.type},
                      {"precision", row.precision},
                      {"plain_bytes", row.plainBytes},
                      {"stored_bytes", row.storedBytes},
                      {"error", row.error}};
}

json::Value crimp::toJSON(const LossySummary &lossy) {
  return json::Object{{"changed_tensors", lossy.changedTensors},
                      {"lossless_size", lossy.losslessBytes},
                      {"calibration_samples", lossy.calibrationSamples},
                      {"fidelity", lossy.fidelity},
                      {"sweep", toArray(lossy.sweep, convertPoint)},
                      {"narrowed", toArray(lossy.narrowed, convertNarrowed)},
                      {"on_noise", lossy.isOnNoise},
                      {"not_run", toValidUtf8(lossy.whyNotRun)}};
}

static json::Value convertSaving(const ForgoneSaving &saving) {
  return json::Object{{"flags", saving.flags},
                      {"size", saving.fileBytes},
                      {"flash_saved", saving.savedBytes},
                      {"arena", saving.arenaBytes},
                      {"slowdown", saving.slowdown}};
}

json::Value crimp::toJSON(const CompressionSummary &run) {
  json::Value array = nullptr;
  if (!run.arraySymbol.empty())
    array = json::Object{{"symbol", toValidUtf8(run.arraySymbol)},
                         {"header", toValidUtf8(run.arrayHeader)}};
  return json::Object{
      {"target", toValidUtf8(run.target)},
      {"strip", toValidUtf8(run.strip)},
      {"pipeline", toValidUtf8(run.pipeline)},
      {"unchanged", run.unchanged},
      {"before", convertTotals(run.before)},
      {"after", convertTotals(run.after)},
      {"tensors", toArray(run.tensors, convertTensor)},
      {"shared_table_bytes", run.sharedTableBytes},
      {"new_registrations",
       toArray(findNewRegistrations(run.before, run.after), toValidUtf8)},
      {"array", std::move(array)},
      {"added_code", run.addedCodeBytes},
      {"flash_change", run.after.fileBytes - run.before.fileBytes +
                           run.addedCodeBytes.value_or(0)},
      {"forgone", toArray(run.forgone, convertSaving)},
      {"data_file",
       run.dataFile ? json::Value(toValidUtf8(run.dataFile->path)) : nullptr},
      {"lossy", run.lossy}};
}

json::Value crimp::diffToJSON(const ModelSummary &a, const ModelSummary &b) {
  json::Object sections;
  for (ByteKind kind : allByteKinds)
    sections[getName(kind)] = countBytes(b, kind) - countBytes(a, kind);
  return json::Object{
      {"a", toJSON(a)},
      {"b", toJSON(b)},
      {"size_change", b.fileBytes - a.fileBytes},
      {"sections", std::move(sections)},
      {"tensors", toArray(findChangedTensors(a, b), convertChange)}};
}
