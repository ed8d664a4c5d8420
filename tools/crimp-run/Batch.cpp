//===- Batch.cpp - The .npy files of a run --------------------------------===//

#include "Batch.h"

#include "crimp/Layout/OutputFiles.h"
#include "crimp/Report/Report.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace crimp;

/// The file for each port, in order.
static Expected<std::vector<std::string>>
assignFiles(ArrayRef<std::string> files, ArrayRef<NamedType> ports,
            StringRef flag) {
  if (files.size() != ports.size()) {
    auto described = map_range(ports, [](const NamedType &port) {
      return port.name + ": " + port.type.describe();
    });
    return createStringError(formatv("expected {0} of {1} ({2}), but got {3}",
                                     ports.size(), flag, join(described, "; "),
                                     files.size()));
  }
  std::vector<std::string> paths(ports.size());
  SmallVector<StringRef> unnamed;
  for (StringRef file : files) {
    const auto *port = find_if(ports, [&](const NamedType &port) {
      return file.starts_with(port.name + "=");
    });
    if (port == ports.end()) {
      unnamed.push_back(file);
      continue;
    }
    std::string &path = paths[port - ports.begin()];
    if (!path.empty() || file.size() == port->name.size() + 1)
      return createStringError(flag + " must name one file for \"" +
                               port->name + "\"");
    path = file.drop_front(port->name.size() + 1);
  }
  auto *next = unnamed.begin();
  for (std::string &path : paths)
    if (path.empty())
      path = *next++;
  return paths;
}

/// NumPy has no bfloat16, so its users hold such values as float32.
static void narrowToBFloat(Array &array) {
  std::vector<uint8_t> narrow;
  for (size_t i = 0; i < array.bytes.size(); i += 4) {
    if (array.bytes[i] != 0 || array.bytes[i + 1] != 0)
      return;
    append_range(narrow, ArrayRef(array.bytes).slice(i + 2, 2));
  }
  array = {{'V', 2, array.type.shape}, std::move(narrow)};
}

static Array widenBFloat(const Array &array) {
  if (array.type.kind != 'V')
    return array;
  Array wide{{'f', 4, array.type.shape},
             std::vector<uint8_t>(2 * array.bytes.size())};
  for (size_t i = 0; i < array.bytes.size(); i += 2)
    std::copy_n(&array.bytes[i], 2, &wide.bytes[(2 * i) + 2]);
  return wide;
}

Expected<Batch> Batch::read(ArrayRef<std::string> inputFiles,
                            ArrayRef<NamedType> inputs,
                            ArrayRef<NamedType> outputs,
                            ArrayRef<std::string> outputFiles) {
  Expected<std::vector<std::string>> paths =
      assignFiles(inputFiles, inputs, "--input");
  if (!paths)
    return paths.takeError();

  Batch batch;
  batch.outputPorts = outputs;
  if (!outputFiles.empty())
    if (Error error = assignFiles(outputFiles, outputs, "--output")
                          .moveInto(batch.outputPaths))
      return error;
  bool isBatch = false;
  bool addsAxis = false;
  for (auto [path, port] : zip_equal(*paths, inputs)) {
    Expected<Array> array = readNpy(path);
    if (!array)
      return array.takeError();
    if (port.type.kind == 'V' && array->type.hasElementsOf({'f', 4, {}}))
      narrowToBFloat(*array);
    std::optional<int64_t> count = array->type.countSamples(port.type);
    if (!count || !array->type.hasElementsOf(port.type))
      return createStringError(path + ": the input \"" + port.name + "\" is " +
                               port.type.describe() + ", but the file holds " +
                               array->type.describe());
    if (array->type.shape != port.type.shape) {
      if (isBatch && *count != batch.count)
        return createStringError(
            formatv("{0}: it holds {1} samples, but an earlier input holds {2}",
                    path, *count, batch.count));
      isBatch = true;
      batch.count = *count;
      addsAxis |= array->type.shape.size() > port.type.shape.size();
    }
    if (port.type.kind == 'b')
      for (uint8_t &byte : array->bytes)
        byte = byte != 0;
    batch.inputs.push_back(std::move(*array));
    batch.inputBytes.push_back(port.type.getBytes());
  }

  for (const NamedType &port : outputs) {
    ArrayType type = port.type;
    if (isBatch && (addsAxis || type.shape.empty() || type.shape.front() != 1))
      type.shape.insert(type.shape.begin(), 1);
    if (isBatch)
      type.shape.front() = batch.count;
    batch.outputs.push_back({type, std::vector<uint8_t>(type.getBytes())});
  }
  return batch;
}

ArrayRef<uint8_t> Batch::getInput(size_t port, int64_t call) const {
  // An input without a batch axis serves every call.
  ArrayRef<uint8_t> bytes = inputs[port].bytes;
  size_t size = inputBytes[port];
  return bytes.size() == size ? bytes : bytes.slice(call * size, size);
}

MutableArrayRef<uint8_t> Batch::getOutput(size_t port, int64_t call) {
  size_t size = outputPorts[port].type.getBytes();
  return MutableArrayRef(outputs[port].bytes).slice(call * size, size);
}

/// With enough digits to be read back exactly.
static void printElement(const Array &array, size_t index) {
  const size_t size = array.type.elementSize;
  if (array.type.kind == 'f' || array.type.kind == 'V') {
    outs() << format(size == sizeof(double) ? "%.17g" : "%.9g",
                     array.getNumber(index));
    return;
  }
  APInt integer(8 * size, 0);
  LoadIntFromMemory(integer, &array.bytes[index * size], size);
  integer.print(outs(), /*isSigned=*/array.type.kind == 'i');
}

static void print(StringRef name, const Array &array) {
  constexpr size_t mostShown = 32;
  size_t count = array.type.getElementCount();
  outs() << escapeForTerminal(name) << ": " << array.type.describe() << " =";
  for (size_t i = 0; i < std::min(count, mostShown); ++i) {
    outs() << " ";
    printElement(array, i);
  }
  outs() << (count > mostShown ? " ...\n" : "\n");
}

Error Batch::write() const {
  if (outputPaths.empty()) {
    for (auto [port, array] : zip_equal(outputPorts, outputs))
      print(port.name, array);
    return Error::success();
  }
  OutputFiles pending;
  for (size_t i = 0; i < outputs.size(); ++i)
    if (Error error = pending.add(outputPaths[i], [&](raw_ostream &os) {
          writeNpy(os, widenBFloat(outputs[i]));
        }))
      return error;
  return pending.commit();
}
