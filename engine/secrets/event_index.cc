#include "engine/secrets/event_index.h"

#include <algorithm>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/catalog.h"
#include "model/base/check.h"
#include "model/event.pb.h"

namespace reckon {
namespace {

// Then, for each event, a space and how far it is from the one before.
constexpr absl::string_view kHeading = "#secrets";

std::optional<SecretIndex> Parse(absl::string_view snapshot, Position covered) {
  absl::string_view line = snapshot.substr(0, snapshot.find('\n'));
  if (!absl::ConsumePrefix(&line, kHeading)) return std::nullopt;
  SecretIndex index = {covered};
  uint64_t event = 0;
  for (const absl::string_view word :
       absl::StrSplit(line, ' ', absl::SkipEmpty())) {
    uint64_t step = 0;
    if (!absl::SimpleAtoi(word, &step) || step == 0 ||
        step > covered.sequence - event) {
      return std::nullopt;
    }
    index.events.push_back(event += step);
  }
  return index;
}

}  // namespace

bool MayHoldSecret(const proto::Event& event) {
  const auto has_kind = [](const std::string& json) {
    return absl::StrContains(json, R"("kind":"Secret")");
  };
  if (event.key().resource() == kSecretsResource) {
    return !event.has_read() && !event.has_delivery();
  }
  return event.has_run_start() || has_kind(event.ask().body()) ||
         absl::c_any_of(event.write().edits(), [&](const proto::Edit& edit) {
           return has_kind(edit.json());
         });
}

SecretIndex SecretIndex::Read(const EventLog& log, uint64_t last) {
  // Snapshots are caches, so one that cannot be read costs only time.
  std::vector<Position> positions =
      log.ListSnapshots().value_or(std::vector<Position>());
  std::erase_if(positions, [&](Position each) { return each.sequence > last; });
  if (positions.empty()) return {};
  return Parse(log.ReadSnapshot(positions.back()).value_or(""),
               positions.back())
      .value_or(SecretIndex());
}

absl::StatusOr<std::string> SecretIndexLine(const EventLog& log,
                                            uint64_t last) {
  SecretIndex index = SecretIndex::Read(log, last);
  RECKON_RETURN_IF_ERROR(
      log.Scan(index.covered.sequence + 1, [&](const proto::Event& event) {
        if (event.sequence() > last) return false;
        if (MayHoldSecret(event) ||
            (event.has_write() && event.key().resource() == kDefinitions)) {
          index.events.push_back(event.sequence());
        }
        return true;
      }));
  std::string line(kHeading);
  uint64_t previous = 0;
  for (const uint64_t event : index.events) {
    absl::StrAppend(&line, " ", event - previous);
    previous = event;
  }
  return line + "\n";
}

}  // namespace reckon
