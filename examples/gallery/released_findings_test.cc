// Findings that a release saved are users' regression tests, so they must
// replay for ever with the same faults.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "absl/strings/str_cat.h"
#include "examples/gallery/pairs.h"
#include "log/open_log.h"
#include "model/event.pb.h"
#include "sim/search/replay.h"

namespace reckon::sim::gallery {
namespace {

using ::testing::IsEmpty;

// The faults, delays and early steps that a log records.
std::vector<std::string> DeparturesIn(const EventLog& log) {
  std::vector<std::string> departures;
  EXPECT_TRUE(log.Scan(1,
                       [&](const proto::Event& event) {
                         if (event.has_fault() || event.has_choice() ||
                             event.step().early()) {
                           departures.push_back(absl::StrCat(
                               event.sequence(), event.fault().kind(),
                               event.choice().kind()));
                         }
                         return true;
                       })
                  .ok());
  return departures;
}

void ExpectToReplay(const Pair& pair, const std::string& file) {
  const std::unique_ptr<EventLog> log =
      OpenLogReadOnly("tests/durability/stored/" + file).value();
  const Recording recording = ReadRecording(*log).value();
  for (const bool guided : {false, true}) {
    const Replayed replayed = ReplayLog(*log, recording.scenario,
                                        pair.make(false), {.guided = guided})
                                  .value();
    EXPECT_EQ(replayed.divergence, "");
    EXPECT_THAT(replayed.unfired, IsEmpty());
    EXPECT_EQ(DeparturesIn(replayed.log), DeparturesIn(*log));
    EXPECT_THAT(replayed.findings,
                ::testing::Contains(::testing::Field(
                    &Finding::name, recording.findings.at(0))));
  }
}

class ReleasedFindingsTest : public ::testing::TestWithParam<Pair> {};

TEST_P(ReleasedFindingsTest, ComeAgainEventForEvent) {
  const Pair& pair = GetParam();
  ExpectToReplay(pair, absl::StrCat("finding-", pair.name, ".reckon"));
  if (pair.make == OldSpec) ExpectToReplay(pair, "finding-old_spec");
}

INSTANTIATE_TEST_SUITE_P(Pairs, ReleasedFindingsTest,
                         ::testing::ValuesIn(PairsThatNeedAVariant(false)),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace reckon::sim::gallery
