//===- OutputFilesTest.cpp - Writing files whole or not at all ------------===//

#include "crimp/Layout/OutputFiles.h"

#include "crimp/Host/Signals.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include <csignal>
#include <sys/resource.h>
#include <sys/xattr.h>
#include <unistd.h>

using namespace crimp;
using namespace llvm;
using testing::ElementsAre;
using testing::StartsWith;
using testing::UnorderedElementsAre;

namespace fs = llvm::sys::fs;

/// Returns the error's message, which is empty on success.
static std::string add(OutputFiles &files, StringRef path, StringRef text) {
  return toString(files.add(path, [&](raw_ostream &os) { os << text; }));
}

static void save(StringRef path, StringRef text) {
  auto write = [&](raw_ostream &os) { os << text; };
  ASSERT_EQ(toString(OutputFiles::writeOne(path, write)), "");
}

static std::string load(StringRef path) {
  auto buffer = MemoryBuffer::getFile(path);
  return buffer ? (*buffer)->getBuffer().str() : "<missing>";
}

namespace {
/// A folder of its own that holds one file, "model", with the text "old".
class OutputFilesTest : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_FALSE(fs::createUniqueDirectory("crimp-test", folder));
    model = getPath("model");
    save(model, "old");
  }
  void TearDown() override { EXPECT_FALSE(fs::remove_directories(folder)); }

  std::string getPath(StringRef name) const {
    return (folder + "/" + name).str();
  }

  std::vector<std::string> list() const {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end;
         !error && entry != end; entry.increment(error))
      names.push_back(sys::path::filename(entry->path()).str());
    return names;
  }

  void expectUntouched() const {
    EXPECT_EQ(load(model), "old");
    EXPECT_THAT(list(), ElementsAre("model"));
  }

  SmallString<128> folder;
  std::string model;
};
} // namespace

TEST_F(OutputFilesTest, NothingChangesUntilTheCommit) {
  OutputFiles files;
  ASSERT_EQ(add(files, model, "new"), "");
  ASSERT_EQ(add(files, getPath("header"), "text"), "");
  EXPECT_EQ(load(model), "old");
  EXPECT_EQ(load(getPath("header")), "<missing>");

  ASSERT_EQ(toString(files.commit()), "");
  EXPECT_EQ(load(model), "new");
  EXPECT_EQ(load(getPath("header")), "text");
  EXPECT_THAT(list(), UnorderedElementsAre("model", "header"));
}

TEST_F(OutputFilesTest, AFailedSecondFileKeepsTheFirst) {
  {
    OutputFiles files;
    ASSERT_EQ(add(files, model, "new"), "");
    std::string path = getPath("absent/header");
    EXPECT_EQ(add(files, path, "text"),
              path + ": cannot write: No such file or directory");
  }
  expectUntouched();
}

TEST_F(OutputFilesTest, APartialWriteIsNeverCommitted) {
  auto writeTooMuch = [&] {
    OutputFiles files;
    std::string error = toString(files.add(model, [](raw_ostream &os) {
      rlimit limit{2, 2};
      std::signal(SIGXFSZ, SIG_IGN);
      setrlimit(RLIMIT_FSIZE, &limit);
      os << "too long";
    }));
    consumeError(files.commit());
    std::_Exit(error == model + ": cannot write: File too large" ? 0 : 1);
  };
  EXPECT_EXIT(writeTooMuch(), testing::ExitedWithCode(0), "");
  expectUntouched();
}

TEST_F(OutputFilesTest, ASignalLeavesNoTemporary) {
  auto interrupt = [&] {
    OutputFiles files;
    consumeError(files.add(model, [](raw_ostream &) { std::raise(SIGTERM); }));
  };
  EXPECT_EXIT(interrupt(), testing::KilledBySignal(SIGTERM), "");
  expectUntouched();
}

TEST_F(OutputFilesTest, AFailedRenameLeavesNoTemporary) {
  std::string path = getPath("taken");
  {
    OutputFiles files;
    ASSERT_EQ(add(files, path, "text"), "");
    ASSERT_FALSE(fs::create_directory(path));
    EXPECT_THAT(toString(files.commit()), StartsWith(path + ": cannot write"));
  }
  EXPECT_THAT(list(), UnorderedElementsAre("model", "taken"));
}

TEST_F(OutputFilesTest, AFailedRenameUndoesThoseBefore) {
  {
    OutputFiles files;
    files.addFolder(getPath("new"));
    for (StringRef name : {"model", "header", "new/data", "taken"})
      ASSERT_EQ(add(files, getPath(name), "text"), "");
    ASSERT_FALSE(fs::create_directory(getPath("taken")));
    EXPECT_THAT(toString(files.commit()), StartsWith(getPath("taken")));
  }
  ASSERT_FALSE(fs::remove(getPath("taken")));
  expectUntouched();
}

TEST_F(OutputFilesTest, NewFoldersAppearWithTheCommit) {
  OutputFiles files;
  files.addFolder(getPath("a/b/"));
  ASSERT_EQ(add(files, getPath("a/./b/model"), "text"), "");
  EXPECT_FALSE(fs::exists(getPath("a")));

  ASSERT_EQ(toString(files.commit()), "");
  EXPECT_EQ(load(getPath("a/b/model")), "text");
  EXPECT_THAT(list(), UnorderedElementsAre("model", "a"));
}

TEST(DeferInterrupts, AnInterruptComesAtTheEnd) {
  auto interrupt = [] {
    DeferInterrupts defer;
    std::raise(SIGTERM);
    errs() << "finished";
  };
  EXPECT_EXIT(interrupt(), testing::KilledBySignal(SIGTERM), "finished");
}

TEST_F(OutputFilesTest, AFolderIsRefused) {
  OutputFiles files;
  EXPECT_EQ(add(files, folder, "text"),
            (folder + ": cannot write: Is a directory").str());
  expectUntouched();
}

TEST_F(OutputFilesTest, FolderNamesMayHoldPercentSigns) {
  ASSERT_FALSE(fs::create_directory(getPath("50%")));
  save(getPath("50%/model"), "text");
  EXPECT_EQ(load(getPath("50%/model")), "text");
}

TEST_F(OutputFilesTest, KeepsPermissions) {
  fs::perms permissions = fs::owner_read | fs::owner_write | fs::group_exe;
  ASSERT_FALSE(fs::setPermissions(model, permissions));
  save(model, "new");
  EXPECT_EQ(*fs::getPermissions(model), permissions);
}

TEST_F(OutputFilesTest, WritesThroughALink) {
  ASSERT_FALSE(fs::create_link("model", getPath("link")));
  save(getPath("link"), "new");
  EXPECT_TRUE(fs::is_symlink_file(getPath("link")));
  EXPECT_EQ(load(model), "new");
}

TEST_F(OutputFilesTest, WritesThroughDanglingLinks) {
  ASSERT_FALSE(fs::create_link("second", getPath("first")));
  ASSERT_FALSE(fs::create_link(getPath("absent"), getPath("second")));
  OutputFiles files;
  ASSERT_EQ(add(files, getPath("first"), "new"), "");
  EXPECT_EQ(load(files.findTemporary(getPath("first"))), "new");
  EXPECT_EQ(add(files, getPath("absent"), "other"),
            getPath("absent") + ": two outputs would have this name");
  ASSERT_EQ(toString(files.commit()), "");
  EXPECT_TRUE(fs::is_symlink_file(getPath("first")));
  EXPECT_TRUE(fs::is_symlink_file(getPath("second")));
  EXPECT_EQ(load(getPath("absent")), "new");
}

TEST_F(OutputFilesTest, ANewFolderMayBeADanglingLink) {
  ASSERT_FALSE(fs::create_link("a/b", getPath("link")));
  OutputFiles files;
  files.addFolder(getPath("link"));
  ASSERT_EQ(add(files, getPath("link/model"), "new"), "");
  ASSERT_EQ(toString(files.commit()), "");
  EXPECT_TRUE(fs::is_symlink_file(getPath("link")));
  EXPECT_EQ(load(getPath("a/b/model")), "new");
}

TEST_F(OutputFilesTest, ALinkThatLeadsNowhereIsKept) {
  std::string loop = getPath("loop"), lost = getPath("lost");
  ASSERT_FALSE(fs::create_link("loop", loop));
  ASSERT_FALSE(fs::create_link("absent/model", lost));
  OutputFiles files;
  EXPECT_EQ(add(files, loop, "new"),
            loop + ": cannot write: Too many levels of symbolic links");
  EXPECT_EQ(add(files, lost, "new"),
            lost + ", a link to " + getPath("absent/model") +
                ": cannot write: No such file or directory");
  ASSERT_EQ(toString(files.commit()), "");
  EXPECT_TRUE(fs::is_symlink_file(loop) && fs::is_symlink_file(lost));
}

TEST_F(OutputFilesTest, KeepsTheOwner) {
  if (chown(model.c_str(), 1234, 5678) != 0)
    GTEST_SKIP() << "only root can give a file away";
  save(model, "new");
  fs::file_status status;
  ASSERT_FALSE(fs::status(model, status));
  EXPECT_EQ(status.getUser(), 1234u);
  EXPECT_EQ(status.getGroup(), 5678u);
  EXPECT_EQ(load(model), "new");
}

TEST_F(OutputFilesTest, KeepsTheAccessList) {
  // A version, then the owner, one more user, the group, the mask and the rest:
  // each has its rights above its tag, and then an id.
  const std::vector<uint32_t> list = {2,        0x60001, ~0U, 0x60002,
                                      getuid(), 0x00004, ~0U, 0x60010,
                                      ~0U,      0x00020, ~0U};
  const char *name = "system.posix_acl_access";
  const size_t size = list.size() * sizeof(uint32_t);
  if (setxattr(model.c_str(), name, list.data(), size, 0) != 0)
    GTEST_SKIP() << "this file system has no access lists";
  save(model, "new");
  std::vector<uint32_t> kept(list.size());
  ASSERT_EQ(getxattr(model.c_str(), name, kept.data(), size), ssize_t(size));
  EXPECT_EQ(kept, list);
}

TEST_F(OutputFilesTest, ADashIsStandardOutput) {
  testing::internal::CaptureStdout();
  save("-", "text");
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "text");
}
