#include "cli/gotest/arguments.h"

#include <gtest/gtest.h>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace reckon {
namespace {

GoTestArguments Given(absl::string_view line) {
  return GoTestArguments(absl::StrSplit(line, ' ', absl::SkipEmpty()));
}

std::string Completed(absl::string_view line, absl::string_view goflags = "") {
  return absl::StrJoin(Given(line).Complete("O", goflags), " ");
}

TEST(GoTestArguments, DefaultsComeBeforeTheUsersWords) {
  EXPECT_EQ(Completed(""), "test -overlay=O -count=1 -timeout=0");
  EXPECT_EQ(Completed("./... -timeout 5s"),
            "test -overlay=O -count=1 -timeout=0 ./... -timeout 5s");
}

TEST(GoTestArguments, GoflagsWinOverDefaults) {
  EXPECT_EQ(Completed("", "-v --count=3 '-test.timeout=1m'"),
            "test -overlay=O");
  EXPECT_EQ(Completed("", "'-ldflags=-s -count=3' -counter=1"),
            "test -overlay=O -count=1 -timeout=0");
}

TEST(GoTestArguments, TheDirectoryStaysFirst) {
  for (const char* line : {"-C dir -v", "-C=dir -v", "--C dir -v"}) {
    EXPECT_EQ(Given(line).directory(), "dir");
    EXPECT_EQ(Completed(line), "test -C dir -overlay=O -count=1 -timeout=0 -v");
  }
  EXPECT_EQ(Given("-v -C dir").directory(), ".");
  EXPECT_EQ(Given("-C").directory(), ".");
}

TEST(GoTestArguments, FindsTheOverlayThatGoWouldUse) {
  EXPECT_EQ(Given("-v").Overlay("-race"), "");
  EXPECT_EQ(Given("-v").Overlay("-overlay=a \"-overlay=b c\""), "b c");
  EXPECT_EQ(Given("-overlay b . --overlay=c").Overlay("-overlay=a"), "c");
  EXPECT_EQ(Given("-overlay=").Overlay("-overlay=a"), "");
  EXPECT_EQ(Completed("-overlay b ."), "test -overlay=O -count=1 -timeout=0 .");
}

TEST(GoTestArguments, TellsPackagesFromTheValuesOfFlags) {
  const auto packages = [](absl::string_view line) {
    return absl::StrJoin(Given(line).Packages(), " ");
  };
  EXPECT_EQ(packages("-v -coverpkg ./... ./a ./b/... -run X"), "./a ./b/...");
  EXPECT_EQ(packages("-race ./..."), "./...");
  EXPECT_EQ(packages("-run=X -args ./..."), "");
  EXPECT_EQ(packages("-v -run"), "");
  EXPECT_EQ(absl::StrJoin(Given("-v ./... -tags e2e")
                              .With("dir", {"./a", "./b"})
                              .Complete("O", "-count=1 -timeout=0"),
                          " "),
            "test -C dir -overlay=O -v ./a ./b -tags e2e");
  EXPECT_EQ(Given("-v ./... -tags e2e -args -mod=x").FlagsThatSelectFiles(),
            std::vector<std::string>{"-tags=e2e"});
}

TEST(GoTestArguments, LeavesTheTestBinarysWords) {
  for (const std::string mark : {"-args", "--args", "--"}) {
    EXPECT_EQ(Given(mark + " -overlay=a").Overlay(""), "");
    EXPECT_EQ(Completed(mark + " -overlay=a"),
              "test -overlay=O -count=1 -timeout=0 " + mark + " -overlay=a");
  }
}

}  // namespace
}  // namespace reckon
