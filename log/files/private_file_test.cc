#include "log/files/private_file.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <sstream>

#include "absl/strings/match.h"

namespace {

// Told of each descriptor that is synced. False makes that fail.
std::function<bool(int)> on_sync;

}  // namespace

// Stands in for the C library's.
extern "C" int fsync(int descriptor) {
  if (on_sync && !on_sync(descriptor)) {
    errno = EIO;
    return -1;
  }
  return static_cast<int>(syscall(SYS_fsync, descriptor));
}

namespace reckon {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

bool IsOurs(absl::string_view content) {
  return absl::StartsWith(content, "ours");
}

class PrivateFileTest : public testing::Test {
 protected:
  PrivateFileTest() {
    on_sync = nullptr;
    fs::remove_all(scratch_);
    fs::create_directories(scratch_);
  }

  absl::Status Write(absl::string_view bytes) const {
    return WritePrivateFile(path_, bytes, IsOurs);
  }

  std::map<std::string, std::string> Files() const {
    std::map<std::string, std::string> files;
    for (const auto& entry : fs::directory_iterator(scratch_)) {
      std::ostringstream bytes;
      bytes << std::ifstream(entry.path()).rdbuf();
      files[entry.path().filename()] = bytes.str();
    }
    return files;
  }

  const std::string scratch_ = testing::TempDir() + "/private_file_test";
  const std::string path_ = scratch_ + "/out";
};

TEST_F(PrivateFileTest, ReplacesAnEmptyFileOrItsOwnWithAPrivateOne) {
  std::ofstream(path_).close();
  fs::permissions(path_, fs::perms::all);
  EXPECT_EQ(Write("ours 1"), absl::OkStatus());
  EXPECT_EQ(Write("ours 2"), absl::OkStatus());
  EXPECT_THAT(Files(), ElementsAre(Pair("out", "ours 2")));
  EXPECT_EQ(static_cast<int>(fs::status(path_).permissions()), 0600);
}

TEST_F(PrivateFileTest, KeepsAnotherFileEvenBehindALink) {
  std::ofstream(scratch_ + "/notes") << "mine";
  fs::create_symlink("notes", path_);
  EXPECT_TRUE(absl::IsAlreadyExists(CheckOutputFile(path_, IsOurs)));
  EXPECT_TRUE(absl::IsAlreadyExists(Write("ours")));
  EXPECT_THAT(Files(), ElementsAre(Pair("notes", "mine"), Pair("out", "mine")));
}

TEST_F(PrivateFileTest, WritesWhereALinkLeads) {
  fs::create_symlink("target", path_);
  EXPECT_EQ(Write("ours"), absl::OkStatus());
  EXPECT_TRUE(fs::is_symlink(path_));
  EXPECT_EQ(Files()["target"], "ours");
}

TEST_F(PrivateFileTest, WritesToAPipe) {
  ASSERT_EQ(mkfifo(path_.c_str(), 0600), 0);
  const int reader = open(path_.c_str(), O_RDONLY | O_NONBLOCK);
  EXPECT_EQ(Write("ours"), absl::OkStatus());
  char bytes[8] = {};
  EXPECT_EQ(read(reader, bytes, sizeof bytes), 4);
  close(reader);
  EXPECT_TRUE(fs::is_fifo(path_));
}

TEST_F(PrivateFileTest, NamesAMissingDirectoryOrOneInTheWay) {
  EXPECT_THAT(CheckOutputFile(scratch_ + "/no/out", IsOurs).ToString(),
              HasSubstr("no/out: No such file"));
  EXPECT_THAT(CheckOutputFile(scratch_, IsOurs).ToString(),
              HasSubstr("not a plain file"));
}

TEST_F(PrivateFileTest, SyncsTheBytesBeforeTheNameAndThenTheName) {
  std::vector<std::pair<bool, bool>> syncs;
  on_sync = [&](int descriptor) {
    struct stat synced = {};
    fstat(descriptor, &synced);
    syncs.emplace_back(S_ISDIR(synced.st_mode), fs::exists(path_));
    return true;
  };
  EXPECT_EQ(Write("ours"), absl::OkStatus());
  EXPECT_THAT(syncs, ElementsAre(Pair(false, false), Pair(true, true)));
}

TEST_F(PrivateFileTest, AFailedSyncKeepsTheOldFile) {
  ASSERT_EQ(Write("ours 1"), absl::OkStatus());
  on_sync = [](int) { return false; };
  EXPECT_THAT(Write("ours 2").ToString(), HasSubstr("Input/output error"));
  EXPECT_THAT(Files(), ElementsAre(Pair("out", "ours 1")));
}

TEST_F(PrivateFileTest, SigtermLeavesNoPartAndStillEndsTheProcess) {
  on_sync = [](int) { return raise(SIGTERM) == 0; };
  EXPECT_EXIT(Write("ours").IgnoreError(), testing::KilledBySignal(SIGTERM),
              "");
  EXPECT_THAT(Files(), ElementsAre(Pair("out", "ours")));
}

}  // namespace
}  // namespace reckon
