//===- ScratchFile.cpp - A file for another program to use ----------------===//

#include "crimp/Host/ScratchFile.h"

#include "llvm/Support/Path.h"

using namespace llvm;
using namespace crimp;

ScratchFile::~ScratchFile() {
  if (file)
    consumeError(file->discard());
}

Error ScratchFile::create(function_ref<void(raw_ostream &)> write) {
  SmallString<128> model;
  sys::path::system_temp_directory(/*erasedOnReboot=*/true, model);
  sys::path::append(model, "crimp-%%%%%%%%");
  if (Error error = sys::fs::TempFile::create(model, sys::fs::owner_read |
                                                         sys::fs::owner_write)
                        .moveInto(file))
    return createFileError(model, std::move(error));
  raw_fd_ostream os(file->FD, /*shouldClose=*/false);
  if (write)
    write(os);
  os.flush();
  std::error_code error = os.error();
  os.clear_error();
  return error ? createFileError(getPath(), error) : Error::success();
}

Expected<std::unique_ptr<MemoryBuffer>> ScratchFile::read() const {
  auto contents = MemoryBuffer::getFile(getPath(), /*IsText=*/false,
                                        /*RequiresNullTerminator=*/false);
  if (!contents)
    return createFileError(getPath(), contents.getError());
  return std::move(*contents);
}
