// What tests/conformance cannot record: time, and answers that are not JSON.

#include "server/api/api.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/testing/test_cluster.h"
#include "model/object.h"

namespace reckon {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;
using ::testing::StartsWith;

constexpr char kMaps[] = "/api/v1/namespaces/default/configmaps";

class ApiTest : public ::testing::Test {
 protected:
  HttpResponse Send(absl::string_view target, HttpRequest http = {}) {
    EXPECT_TRUE(http.SetTarget(target).ok());
    return api_.Handle(http, {.actor = "test"}, start_);
  }

  void Create(absl::string_view resource, absl::string_view name) {
    cluster_.Create(resource,
                    absl::StrCat(R"({"metadata": {"name": ")", name, "\"}}"));
  }

  static std::vector<std::string> Types(const BodyStream::Piece& piece) {
    std::vector<std::string> types;
    for (absl::string_view line :
         absl::StrSplit(piece.bytes, '\n', absl::SkipEmpty())) {
      types.push_back(Json(line)["type"].copy_string());
    }
    return types;
  }

  TestCluster cluster_;
  Api api_{*cluster_.engine};
  absl::Time start_ = cluster_.environment.now;
};

TEST_F(ApiTest, BookmarksComeEachMinuteAndAtTheTimeout) {
  const HttpResponse watch = Send(absl::StrCat(
      kMaps, "?watch=1&allowWatchBookmarks=true&timeoutSeconds=90"));
  BodyStream::Piece piece = watch.stream->Next(start_);
  // With no resourceVersion, sendInitialEvents defaults to true.
  ASSERT_THAT(Types(piece), ElementsAre("BOOKMARK"));
  EXPECT_NE(piece.bytes.find("initial-events-end"), std::string::npos);
  EXPECT_EQ(piece.next, start_ + absl::Seconds(60));

  Create("secrets", "unwatched");
  piece = watch.stream->Next(piece.next);
  ASSERT_THAT(Types(piece), ElementsAre("BOOKMARK"));
  EXPECT_EQ(ResourceVersionOf(Json(piece.bytes)["object"]),
            cluster_.engine->state().resource_version());
  EXPECT_FALSE(piece.last);
  EXPECT_EQ(piece.next, start_ + absl::Seconds(90));

  Create("configmaps", "watched");
  piece = watch.stream->Next(piece.next);
  EXPECT_THAT(Types(piece), ElementsAre("ADDED", "BOOKMARK"));
  EXPECT_TRUE(piece.last);
}

TEST_F(ApiTest, AWatchThatAsksForNothingEndsInSilence) {
  const HttpResponse watch = Send(absl::StrCat(kMaps, "?watch=1"));
  BodyStream::Piece piece = watch.stream->Next(start_);
  EXPECT_EQ(piece.next, start_ + absl::Minutes(30));
  piece = watch.stream->Next(piece.next);
  EXPECT_EQ(piece.bytes, "");
  EXPECT_TRUE(piece.last);
}

TEST_F(ApiTest, AWatchThatIsBehindCatchesUpInSmallPieces) {
  constexpr size_t kObjects = 1000;
  const std::string before =
      absl::StrCat(cluster_.engine->state().resource_version());
  for (size_t i = 0; i < kObjects; ++i) Create("configmaps", absl::StrCat(i));
  for (const std::string& from : {before, std::string("0")}) {
    const HttpResponse watch =
        Send(absl::StrCat(kMaps, "?watch=1&resourceVersion=", from));
    size_t events = 0;
    for (BodyStream::Piece piece; piece.next <= start_;) {
      piece = watch.stream->Next(start_);
      EXPECT_LT(piece.bytes.size(), 66000);
      events += Types(piece).size();
    }
    EXPECT_EQ(events, kObjects);
  }
}

TEST_F(ApiTest, AVersionInTheFutureSaysWhenToRetry) {
  EXPECT_THAT(Send(absl::StrCat(kMaps, "?resourceVersion=999999")).headers,
              Contains(Pair("Retry-After", "1")));
}

TEST_F(ApiTest, ProtobufIsAnsweredInJsonOrRefused) {
  EXPECT_EQ(
      Send(kMaps,
           {.headers = {{"accept", absl::StrCat(kProtobufType, ", */*")}}})
          .content_type,
      kJsonType);
  EXPECT_EQ(Send(kMaps, {.headers = {{"accept", kProtobufType}}}).code, 406);
}

TEST_F(ApiTest, AggregatedDiscoverySaysSoInItsContentType) {
  const std::string type =
      "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";
  const HttpFields headers = {{"Accept", type + ",application/json"}};
  const HttpResponse aggregated = Send("/apis", {.headers = headers});
  EXPECT_EQ(aggregated.content_type, type);
  EXPECT_EQ(Json(aggregated.body)["kind"], "APIGroupDiscoveryList");
  EXPECT_EQ(Json(Send("/apis").body)["kind"], "APIGroupList");
  EXPECT_EQ(Send("/apis/apps", {.headers = headers}).content_type, kJsonType);
}

TEST_F(ApiTest, CurlGetsIndentedJsonUnlessItDeclines) {
  const HttpFields headers = {{"User-Agent", "curl/8"}};
  EXPECT_THAT(Send(kMaps, {.headers = headers}).body, StartsWith("{\n"));
  EXPECT_THAT(
      Send(absl::StrCat(kMaps, "?pretty=false"), {.headers = headers}).body,
      StartsWith("{\""));
}

TEST_F(ApiTest, ABodyThatNestsTooDeepIsToldSo) {
  const HttpResponse refusal =
      Send(kMaps, {.method = "POST", .body = std::string(100000, '[')});
  EXPECT_EQ(refusal.code, 400);
  EXPECT_THAT(refusal.body, HasSubstr("nested more than 256 deep"));
}

TEST(WarningsTest, AreQuotedOnceEachAndBounded) {
  HttpResponse few;
  AddWarnings({R"(a "b" \)", R"(a "b" \)"}, few);
  EXPECT_THAT(few.headers,
              ElementsAre(Pair("Warning", R"(299 - "a \"b\" \\")")));

  std::vector<std::string> warnings;
  for (char c = 'a'; c <= 'z'; ++c) warnings.emplace_back(1000, c);
  HttpResponse many;
  AddWarnings(warnings, many);
  ASSERT_EQ(many.headers.size(), 16);
  EXPECT_EQ(many.headers[0].second, "299 - \"" + std::string(256, 'a') + "\"");
}

}  // namespace
}  // namespace reckon
