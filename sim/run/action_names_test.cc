#include "sim/run/action_names.h"

#include <gtest/gtest.h>

#include <utility>

#include "model/event_key.h"

namespace reckon::sim {
namespace {

using Verb = ActionId::Verb;

ActionNames Names() {
  ActionNames names;
  proto::Event event;
  event.set_actor("my list keeper");
  event.mutable_write();
  SetKey({"nodes", "", "n1"}, *event.mutable_key());
  names.Learn(event);
  return names;
}

TEST(ActionNamesTest, EachFormIsRead) {
  const std::pair<const char*, ActionId> forms[] = {
      {"w create pods default/a- #2",
       {Verb::kCreate, "", "w", {"pods", "default", "a-"}, "", "", 2}},
      {"w patch pods default/a/status #1",
       {Verb::kPatch, "", "w", {"pods", "default", "a"}, "status", "", 1}},
      {"w patch nodes n1/status #1",
       {Verb::kPatch, "", "w", {"nodes", "", "n1"}, "status", "", 1}},
      {"w get nodes n1 #1",
       {Verb::kGet, "", "w", {"nodes", "", "n1"}, "", "", 1}},
      {"w list pods default/ #1",
       {Verb::kList, "", "w", {"pods", "default"}, "", "", 1}},
      {"w watch pods #3", {Verb::kWatch, "", "w", {"pods"}, "", "", 3}},
      {"my list keeper delete pods a/b #1",
       {Verb::kDelete, "", "my list keeper", {"pods", "a", "b"}, "", "", 1}},
      {"w reconciles  default/a #1",
       {Verb::kReconcile, "", "w", {"", "default", "a"}, "", "", 1}},
      {"w calls s3 POST /a/b #1",
       {Verb::kCall, "", "w", {"s3"}, "", "POST /a/b", 1}},
      {"gc handles pods a/b #1",
       {Verb::kHandle, "", "gc", {"pods", "a", "b"}, "", "", 1}},
      {"op sees DELETED pods a/b #1",
       {Verb::kSeeDeleted, "op", "", {"pods", "a", "b"}, "", "", 1}},
      {"my list keeper starts #2",
       {Verb::kStart, "my list keeper", "", {}, "", "", 2}},
      {"time passes #4", {.verb = Verb::kTimePasses, .occurrence = 4}},
      {"step 3 #1", {.verb = Verb::kStep, .occurrence = 3}},
  };
  for (const auto& [text, id] : forms) {
    EXPECT_EQ(Names().Parse(text), id) << text;
    proto::ActionId message;
    id.ToProto(message);
    EXPECT_EQ(ActionId::FromProto(message), id) << text;
  }
}

TEST(ActionNamesTest, OtherTextNamesNoAction) {
  for (const char* text : {"", " #1", "w create pods a/b", "w dances #1"}) {
    EXPECT_TRUE(Names().Parse(text).empty()) << text;
  }
}

}  // namespace
}  // namespace reckon::sim
