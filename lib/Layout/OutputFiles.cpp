//===- OutputFiles.cpp - Write files whole or not at all ------------------===//
//
// sys::fs::TempFile would do, except that it takes every '%' in a folder's name
// for a placeholder, and copies over the destination when a rename fails.
//
//===----------------------------------------------------------------------===//

#include "crimp/Layout/OutputFiles.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/raw_ostream.h"

using namespace crimp;
using namespace llvm;

static Error check(StringRef path, std::error_code error) {
  if (!error)
    return Error::success();
  return createStringError(path + ": cannot write: " + error.message());
}

/// A stream aborts when it is destroyed with an error that nobody took.
static std::error_code takeError(raw_fd_ostream &os) {
  std::error_code error = os.error();
  os.clear_error();
  return error;
}

static std::error_code writeInPlace(StringRef path,
                                    function_ref<void(raw_ostream &)> write) {
  std::error_code error;
  raw_fd_ostream os(path, error);
  if (error)
    return error;
  write(os);
  os.flush();
  return takeError(os);
}

/// Creates a file that a signal will remove, and returns its descriptor.
static ErrorOr<int> createTemporary(StringRef folder, SmallString<128> &path) {
  int descriptor = -1;
  std::error_code error;
  do {
    SmallString<32> name;
    sys::fs::createUniquePath(".crimp-%%%%%%%%.tmp", name,
                              /*MakeAbsolute=*/false);
    path = folder;
    sys::path::append(path, name);
    error = sys::fs::openFileForWrite(path, descriptor, sys::fs::CD_CreateNew);
  } while (error == std::errc::file_exists);
  if (error)
    return error;
  sys::RemoveFileOnSignal(path);
  return descriptor;
}

static void discard(StringRef temporary) {
  std::ignore = sys::fs::remove(temporary);
  sys::DontRemoveFileOnSignal(temporary);
}

OutputFiles::~OutputFiles() {
  for (const Pending &output : pending)
    discard(output.temporary);
}

Error OutputFiles::add(StringRef path,
                       function_ref<void(raw_ostream &)> write) {
  sys::fs::file_status status;
  bool exists = path != "-" && !sys::fs::status(path, status);
  if (path == "-" || (exists && !sys::fs::is_regular_file(status)))
    return check(path, writeInPlace(path, write));

  // Replace the file that a link points to, not the link.
  SmallString<128> destination(path);
  if (exists && sys::fs::real_path(path, destination))
    destination = path;
  for (const Pending &other : pending)
    if (getCanonicalPath(other.destination) == getCanonicalPath(destination))
      return createStringError(path + ": two outputs would have this name");

  SmallString<128> temporary;
  ErrorOr<int> descriptor =
      createTemporary(sys::path::parent_path(destination), temporary);
  if (!descriptor)
    return check(path, descriptor.getError());
  // Some file systems have no permissions to set, which is no reason to fail.
  if (exists)
    std::ignore = sys::fs::setPermissions(*descriptor, status.permissions());

  raw_fd_ostream os(*descriptor, /*shouldClose=*/true);
  write(os);
  os.close();
  std::error_code error = takeError(os);
  if (error)
    discard(temporary);
  else
    pending.push_back({std::string(temporary), std::string(destination)});
  return check(path, error);
}

Error OutputFiles::commit() {
  for (; !pending.empty(); pending.pop_front()) {
    const auto &[temporary, destination] = pending.front();
    if (std::error_code error = sys::fs::rename(temporary, destination))
      return check(destination, error);
    sys::DontRemoveFileOnSignal(temporary);
  }
  return Error::success();
}

Error OutputFiles::writeOne(StringRef path,
                            function_ref<void(raw_ostream &)> write) {
  OutputFiles files;
  if (Error error = files.add(path, write))
    return error;
  return files.commit();
}

std::string crimp::getCanonicalPath(StringRef path) {
  SmallString<128> canonical;
  if (!sys::fs::real_path(path, canonical))
    return std::string(canonical);
  StringRef folder = sys::path::parent_path(path);
  if (sys::fs::real_path(folder.empty() ? "." : folder, canonical))
    canonical = folder;
  sys::path::append(canonical, sys::path::filename(path));
  sys::path::remove_dots(canonical, /*remove_dot_dot=*/true);
  return std::string(canonical);
}
