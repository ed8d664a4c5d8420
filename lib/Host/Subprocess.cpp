//===- Subprocess.cpp - Run another program as a filter -------------------===//

#include "crimp/Host/Subprocess.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

#include <cstring>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace {
struct Descriptor {
  explicit Descriptor(int number) : number(number) {}
  Descriptor(const Descriptor &) = delete;
  ~Descriptor() { close(); }

  void close() {
    if (number >= 0)
      ::close(std::exchange(number, -1));
  }

  int number;
};
} // namespace

/// Leaves the file ready to be read from its start.
static std::error_code fill(int file, function_ref<void(raw_ostream &)> write) {
  raw_fd_ostream os(file, /*shouldClose=*/false);
  write(os);
  os.seek(0);
  std::error_code error = os.error();
  os.clear_error();
  return error;
}

/// `streams` become its standard input, output and error.
static ErrorOr<sys::ProcessInfo> spawn(ArrayRef<std::string> command,
                                       ArrayRef<int> streams) {
  SmallVector<char *> arguments;
  for (const std::string &word : command)
    arguments.push_back(const_cast<char *>(word.c_str()));
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  scope_exit destroy([&] { posix_spawn_file_actions_destroy(&actions); });
  for (auto [target, source] : enumerate(streams))
    posix_spawn_file_actions_adddup2(&actions, source, int(target));
  sys::ProcessInfo child;
  if (int error = posix_spawnp(&child.Pid, arguments.front(), &actions, nullptr,
                               arguments.data(), environ))
    return std::error_code(error, std::generic_category());
  return child;
}

static std::string drain(int pipe, function_ref<void(uint64_t)> onOutput) {
  std::string output;
  std::vector<char> chunk(size_t{64} << 10);
  ssize_t count = 0;
  while ((count = sys::RetryAfterSignal(-1, ::read, pipe, chunk.data(),
                                        chunk.size())) > 0) {
    output.append(chunk.data(), count);
    if (onOutput)
      onOutput(output.size());
  }
  return output;
}

static std::string readLastLine(int file) {
  auto text = MemoryBuffer::getOpenFile(file, "", /*FileSize=*/-1);
  StringRef lines = text ? (*text)->getBuffer().rtrim() : "";
  return lines.substr(lines.rfind('\n') + 1).str();
}

static std::string describeFailure(const std::string &program, int status,
                                   int log) {
  if (WIFSIGNALED(status))
    return program + " was ended by a signal: " + strsignal(WTERMSIG(status)) +
           (WTERMSIG(status) == SIGKILL ? ", as when memory runs out" : "");
  std::string line = readLastLine(log);
  return line.empty() ? program + " exited with status " +
                            std::to_string(WEXITSTATUS(status))
                      : line;
}

Expected<std::string>
crimp::runFilter(ArrayRef<std::string> command,
                 function_ref<void(raw_ostream &)> writeInput,
                 function_ref<void(uint64_t)> onOutput) {
  auto cannotStart = [&](std::error_code error) {
    return createStringError("cannot start " + command.front() + ": " +
                             error.message());
  };
  Descriptor input(memfd_create("input", MFD_CLOEXEC));
  Descriptor log(memfd_create("log", MFD_CLOEXEC));
  int ends[2];
  if (input.number < 0 || log.number < 0 || pipe2(ends, O_CLOEXEC) != 0)
    return cannotStart(errnoAsErrorCode());
  Descriptor ourEnd(ends[0]);
  Descriptor theirEnd(ends[1]);
  if (std::error_code error = fill(input.number, writeInput))
    return cannotStart(error);
  ErrorOr<sys::ProcessInfo> child =
      spawn(command, {input.number, theirEnd.number, log.number});
  if (!child)
    return cannotStart(child.getError());

  theirEnd.close();
  std::string output = drain(ourEnd.number, onOutput);
  // sys::Wait would take the status 127 for a missing program. But the dynamic
  // loader also exits so, as when it is out of memory.
  int status = 0;
  if (sys::RetryAfterSignal(-1, ::waitpid, child->Pid, &status, 0) < 0)
    return createStringError("cannot wait for " + command.front() + ": " +
                             errnoAsErrorCode().message());
  if (status == 0)
    return output;
  return createStringError(
      describeFailure(command.front(), status, log.number));
}
