//===- OutputFiles.cpp - Write files whole or not at all ------------------===//

#include "crimp/Layout/OutputFiles.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

using namespace crimp;
using namespace llvm;

static Error cannotWrite(StringRef path, const Twine &cause) {
  return createStringError(path + ": cannot write: " + cause);
}

static Error fill(raw_fd_ostream &os, StringRef path,
                  function_ref<void(raw_ostream &)> write) {
  write(os);
  os.flush();
  std::error_code error = os.error();
  os.clear_error();
  return error ? cannotWrite(path, error.message()) : Error::success();
}

OutputFiles::~OutputFiles() {
  for (Pending &output : pending)
    consumeError(output.file.discard());
}

Error OutputFiles::add(StringRef path,
                       function_ref<void(raw_ostream &)> write) {
  sys::fs::file_status status;
  bool exists = path != "-" && !sys::fs::status(path, status);
  if (path == "-" || (exists && !sys::fs::is_regular_file(status))) {
    std::error_code error;
    raw_fd_ostream os(path, error);
    return error ? cannotWrite(path, error.message()) : fill(os, path, write);
  }

  // Replace the file that a link points to, not the link.
  SmallString<128> destination(path);
  if (exists && sys::fs::real_path(path, destination))
    destination = path;
  SmallString<128> model = sys::path::parent_path(destination);
  sys::path::append(model, ".crimp-%%%%%%%%.tmp");
  Expected<sys::fs::TempFile> file = sys::fs::TempFile::create(model);
  if (!file)
    return cannotWrite(path, toString(file.takeError()));
  int descriptor = file->FD;
  pending.push_back({std::move(*file), destination.str().str()});
  if (exists)
    if (std::error_code error =
            sys::fs::setPermissions(descriptor, status.permissions()))
      return cannotWrite(path, error.message());

  raw_fd_ostream os(descriptor, /*shouldClose=*/false);
  return fill(os, path, write);
}

Error OutputFiles::commit() {
  while (!pending.empty()) {
    Pending output = std::move(pending.back());
    pending.pop_back();
    if (Error error = output.file.keep(output.destination))
      return cannotWrite(output.destination, toString(std::move(error)));
  }
  return Error::success();
}
