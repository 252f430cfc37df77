#include "model/builtin/release.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace reckon {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

std::string Refusal(absl::string_view version, absl::string_view gates = "") {
  return std::string(Release::Parse(version, gates).status().message());
}

TEST(ReleaseTest, IsTheNewestUnlessOneIsNamed) {
  EXPECT_EQ(Release(), Release::All().back());
  EXPECT_EQ(*Release::Parse(""), Release());
  for (const char* name : {"1.35", "v1.35", "1.35.2", "1.35.x"})
    EXPECT_EQ(Release::Parse(name)->version(), "1.35") << name;
}

TEST(ReleaseTest, NamesTheReleasesThatItHas) {
  for (const char* name : {"1.33", "2.35", "35", "latest", "1.35.2.1"})
    EXPECT_THAT(Refusal(name), HasSubstr("1.34, 1.35, 1.36, 1.37")) << name;
}

TEST(ReleaseTest, AGateKeepsItsFieldsOutWhileItIsOff) {
  const char* field = "core.PodSpec.hostnameOverride";
  EXPECT_THAT(Release::Parse("1.34")->dropped_fields(), Contains(field));
  EXPECT_THAT(Release::Parse("1.35")->dropped_fields(), Not(Contains(field)));
  EXPECT_THAT(Release::Parse("1.34", "HostnameOverride=true")->dropped_fields(),
              Not(Contains(field)));
  EXPECT_THAT(
      Release::Parse("1.35", "HostnameOverride=false")->dropped_fields(),
      Contains(field));
}

TEST(ReleaseTest, AGateAtItsDefaultChangesNothing) {
  EXPECT_EQ(*Release::Parse("1.35", "ImageVolume=true,APIServerIdentity=true"),
            *Release::Parse("1.35"));
  EXPECT_EQ(*Release::Parse("1.35", "ImageVolume=false,ImageVolume=true"),
            *Release::Parse("1.35"));
}

TEST(ReleaseTest, SaysWhyAGateCannotBeSwitched) {
  EXPECT_THAT(Refusal("1.34", "ImageVolume"), HasSubstr("NAME=true"));
  EXPECT_THAT(Refusal("1.34", "DRADeviceTaintRules=true"),
              HasSubstr("1.34 has no such gate"));
  EXPECT_THAT(Refusal("1.37", "ImageVolume=false"), HasSubstr("locked"));
  EXPECT_THAT(Refusal("1.37", "APIServerIdentity=false"),
              HasSubstr("cannot switch"));
}

TEST(ReleaseTest, AGateTakesOnlyWhatGoParsesAsABool) {
  const std::string gate = "HostnameOverride=";
  for (const char* on : {"1", "t", "T", "true", "True", "TRUE"})
    EXPECT_TRUE(Release::Parse("1.34", gate + on)->Has("HostnameOverride"))
        << on;
  for (const char* off : {"0", "f", "F", "false", "False", "FALSE"})
    EXPECT_FALSE(Release::Parse("1.35", gate + off)->Has("HostnameOverride"))
        << off;
  for (const char* other : {"yes", "y", "no", "n", "tRUE", ""})
    EXPECT_THAT(Refusal("1.35", gate + other), HasSubstr("NAME=true")) << other;
}

TEST(ReleaseTest, ALaterChoiceOverridesOnlyWhatItNames) {
  const ReleaseChoice choice =
      ReleaseChoice{"1.34", "ImageVolume=true,HostnameOverride=true"}
          .OverriddenBy({.gates = "ImageVolume=false"});
  EXPECT_EQ(choice.Resolve()->ToString(), "1.34 with HostnameOverride=true");
}

}  // namespace
}  // namespace reckon
