//===- main.cpp - Run a program on a compressed data file -----------------===//
//
// Gives `forward` one tensor of ones, and prints its first result.
//
//===----------------------------------------------------------------------===//

#include "crimp/Runtime/ExecuTorchLoader.h"

#include <cstdio>
#include <executorch/extension/data_loader/mmap_data_loader.h>
#include <executorch/extension/module/module.h>
#include <executorch/extension/tensor/tensor.h>

using executorch::extension::MmapDataLoader;
using executorch::extension::Module;

static int fail(const char *what) {
  std::fprintf(stderr, "error: %s\n", what);
  return 1;
}

// NOLINTNEXTLINE(bugprone-exception-escape): running out of memory may end it.
int main(int argc, char **argv) {
  if (argc != 3)
    return fail("usage: run-compressed PROGRAM.pte DATA.ptd.crimp");
  constexpr auto unlocked = MmapDataLoader::MlockConfig::NoMlock;
  auto program = MmapDataLoader::from(argv[1], unlocked);
  auto file = MmapDataLoader::from(argv[2], unlocked);
  if (!program.ok() || !file.ok())
    return fail("cannot open the files");
  auto mapping = file->load(0, file->size().get(), {});
  if (!mapping.ok())
    return fail("cannot map the data file");

  Module module(std::make_unique<MmapDataLoader>(std::move(program.get())),
                /*memory_allocator=*/nullptr, /*temp_allocator=*/nullptr,
                /*event_tracer=*/nullptr,
                std::make_unique<crimp::ExecuTorchLoader>(mapping->data(),
                                                          mapping->size()));

  auto method = module.method_meta("forward");
  if (!method.ok())
    return fail("cannot load the program and its data");
  auto sizes = method->input_tensor_meta(0)->sizes();
  auto outputs =
      module.forward(executorch::extension::ones({sizes.begin(), sizes.end()}));
  if (!outputs.ok())
    return fail("cannot run the program");
  const auto &result = outputs->front().toTensor();
  for (ssize_t i = 0; i < result.numel(); ++i)
    std::printf("%a\n", result.const_data_ptr<float>()[i]);
  return 0;
}
