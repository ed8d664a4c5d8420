//===- OutputFiles.cpp - Write files whole or not at all ------------------===//
//
// sys::fs::TempFile would do, except that it takes every '%' in a folder's name
// for a placeholder, and copies over the destination when a rename fails.
//
//===----------------------------------------------------------------------===//

#include "crimp/Layout/OutputFiles.h"

#include "crimp/Host/Signals.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/raw_ostream.h"

#include <filesystem>
#include <linux/limits.h>
#include <sys/xattr.h>
#include <unistd.h>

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

static std::string makeTemporaryName(StringRef folder) {
  SmallString<32> name;
  sys::fs::createUniquePath(".crimp-%%%%%%%%%%%%%%%%.tmp", name,
                            /*MakeAbsolute=*/false);
  SmallString<128> path(folder);
  sys::path::append(path, name);
  return std::string(path);
}

/// Creates a file that a signal will remove, and returns its descriptor.
static ErrorOr<int> createTemporary(StringRef path) {
  {
    KeepIgnoredSignals keep;
    sys::RemoveFileOnSignal(path);
  }
  int descriptor = -1;
  std::error_code error =
      sys::fs::openFileForWrite(path, descriptor, sys::fs::CD_CreateNew);
  if (!error)
    return descriptor;
  sys::DontRemoveFileOnSignal(path);
  return error;
}

static void discard(StringRef temporary) {
  std::ignore = sys::fs::remove(temporary);
  sys::DontRemoveFileOnSignal(temporary);
}

/// Replaces each link in `path` that points to nothing yet by what it points
/// to. A loop is another error than that, so this ends.
static std::string followDanglingLinks(StringRef path) {
  namespace fs = std::filesystem;
  fs::path result;
  std::error_code error;
  for (const fs::path &part : fs::path(path.str())) {
    result /= part;
    if (fs::status(result, error).type() != fs::file_type::not_found)
      continue;
    if (fs::path target = fs::read_symlink(result, error); !error)
      result = followDanglingLinks((result.parent_path() / target).native());
  }
  return result;
}

/// Neither path may end in a link. Then their names tell most apart, with no
/// call to the system.
static bool isSameDestination(StringRef a, StringRef b) {
  return sys::path::filename(a) == sys::path::filename(b) &&
         getCanonicalPath(a) == getCanonicalPath(b);
}

/// Gives a new file the owner and the rights of the one that it will replace.
/// Not every user or file system can, which is no reason to fail.
static void inheritAccess(int descriptor, const std::string &old,
                          const sys::fs::file_status &status) {
  std::ignore = sys::fs::setPermissions(descriptor, status.permissions());
  // Without its list, the group would gain all that anyone on the list had.
  constexpr const char *accessList = "system.posix_acl_access";
  std::vector<char> list(XATTR_SIZE_MAX);
  if (ssize_t size =
          getxattr(old.c_str(), accessList, list.data(), list.size());
      size > 0)
    fsetxattr(descriptor, accessList, list.data(), size, /*flags=*/0);
  if (fchown(descriptor, status.getUser(), status.getGroup()) != 0)
    std::ignore = fchown(descriptor, uid_t(-1), status.getGroup());
}

OutputFiles::~OutputFiles() {
  for (const Pending &output : pending)
    discard(output.temporary);
}

bool OutputFiles::isNewFolder(StringRef path) const {
  return any_of(newFolders, [&](StringRef folder) {
    return getCanonicalPath(folder) == getCanonicalPath(path);
  });
}

void OutputFiles::addFolder(StringRef path) {
  if (path.empty() || sys::fs::exists(path) || isNewFolder(path))
    return;
  std::string folder = followDanglingLinks(path);
  addFolder(sys::path::parent_path(folder));
  newFolders.push_back(std::move(folder));
}

Error OutputFiles::add(StringRef path,
                       function_ref<void(raw_ostream &)> write) {
  if (isStandardOutput(path))
    return check(path, writeInPlace("-", write));
  sys::fs::file_status status;
  std::error_code error = sys::fs::status(path, status);
  if (error && error != std::errc::no_such_file_or_directory)
    return check(path, error);
  const bool exists = !error;
  if (path.starts_with("/dev/fd/") ||
      (exists && !sys::fs::is_regular_file(status)))
    return check(path, writeInPlace(path, write));

  // Replace the file that a link points to, not the link.
  SmallString<128> destination;
  if (!exists || sys::fs::real_path(path, destination))
    destination = followDanglingLinks(path);
  for (const Pending &other : pending)
    if (isSameDestination(other.destination, destination))
      return createStringError(path + ": two outputs would have this name");

  StringRef folder = sys::path::parent_path(destination);
  while (!folder.empty() && isNewFolder(folder))
    folder = sys::path::parent_path(folder);
  std::string temporary = makeTemporaryName(folder);
  ErrorOr<int> descriptor = createTemporary(temporary);
  if (!descriptor)
    return check(!exists && sys::fs::is_symlink_file(path)
                     ? (path + ", a link to " + destination).str()
                     : path.str(),
                 descriptor.getError());
  if (exists)
    inheritAccess(*descriptor, std::string(destination), status);

  raw_fd_ostream os(*descriptor, /*shouldClose=*/true);
  write(os);
  os.close();
  error = takeError(os);
  if (error)
    discard(temporary);
  else
    pending.push_back({temporary, std::string(destination)});
  return check(path, error);
}

namespace {
/// Changes to folders, which are taken back unless `keep` is called.
class Transaction {
public:
  Transaction() = default;
  Transaction(const Transaction &) = delete;
  ~Transaction() {
    for (const auto &[path, backup] : reverse(changes))
      std::ignore = backup.empty() ? sys::fs::remove(path)
                                   : sys::fs::rename(backup, path);
  }

  std::error_code createFolder(const std::string &path) {
    std::error_code error = sys::fs::create_directory(path);
    if (!error)
      changes.push_back({path, ""});
    return error;
  }

  /// `path` is absent for a moment.
  std::error_code replace(const std::string &path, StringRef replacement) {
    std::string backup;
    if (sys::fs::is_regular_file(path)) {
      backup = makeTemporaryName(sys::path::parent_path(path));
      if (std::error_code error = sys::fs::rename(path, backup))
        return error;
    }
    std::error_code error = sys::fs::rename(replacement, path);
    if (!error || !backup.empty())
      changes.push_back({path, backup});
    return error;
  }

  void keep() {
    for (const Change &change : std::exchange(changes, {}))
      if (!change.backup.empty())
        std::ignore = sys::fs::remove(change.backup);
  }

private:
  struct Change {
    std::string path;
    /// Empty if `path` is new.
    std::string backup;
  };
  std::vector<Change> changes;
};
} // namespace

Error OutputFiles::commit() {
  DeferInterrupts defer;
  Transaction transaction;
  for (const std::string &folder : newFolders)
    if (std::error_code error = transaction.createFolder(folder))
      return check(folder, error);
  // Nothing can fail after the last file, so it needs no backup.
  for (const Pending &output : pending)
    if (std::error_code error =
            &output == &pending.back()
                ? sys::fs::rename(output.temporary, output.destination)
                : transaction.replace(output.destination, output.temporary))
      return check(output.destination, error);
  transaction.keep();
  for (const Pending &output : std::exchange(pending, {}))
    sys::DontRemoveFileOnSignal(output.temporary);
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
  namespace fs = std::filesystem;
  std::error_code error;
  fs::path absolute =
      fs::absolute(path.empty() ? "." : followDanglingLinks(path), error);
  fs::path canonical = fs::weakly_canonical(absolute, error);
  if (error)
    canonical = absolute.lexically_normal();
  return canonical.has_filename() ? canonical : canonical.parent_path();
}

bool crimp::isStandardOutput(StringRef path) {
  return path == "-" || path == "/dev/stdout" || path == "/dev/fd/1";
}

StringRef OutputFiles::findTemporary(StringRef path) const {
  const std::string destination = getCanonicalPath(path);
  for (const Pending &file : pending)
    if (isSameDestination(file.destination, destination))
      return file.temporary;
  return "";
}
