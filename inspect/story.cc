#include "inspect/story.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "engine/actor_names.h"
#include "engine/history/history.h"
#include "engine/secrets/marker.h"
#include "engine/secrets/masked_log.h"
#include "inspect/describe.h"
#include "inspect/staleness.h"
#include "model/action_id.h"
#include "model/base/check.h"
#include "model/base/printable.h"
#include "model/event_key.h"

namespace reckon {
namespace {

constexpr int kLastOutputLines = 15;
constexpr size_t kMostWrites = 12;
constexpr int kWritesAfterFault = 3;
constexpr int kWritesToSubject = 4;
constexpr int kGapWorthTelling = 5;

struct Line {
  // How much a write bears on the finding; a mark is always told.
  enum Weight { kBackground, kNearFault, kOnStaleRead, kOnSubject, kMark };

  proto::Event event;
  std::optional<Change> change;
  Weight weight = kBackground;
  // For a read: the first change that it missed.
  uint64_t missed = 0;
  bool told = false;

  bool is_write() const {
    return event.has_write() || event.has_refusal() || event.has_unchanged() ||
           event.has_outside_call();
  }
  bool is_departure() const {
    return event.has_fault() || event.has_choice() || event.step().early();
  }
};

class Teller {
 public:
  explicit Teller(const Catalog& catalog) : catalog_(catalog) {}

  void Hear(const proto::Event& event, const Change* change) {
    if (event.has_run_start()) started_ = true;
    if (!started_) return;
    if (event.has_finding()) {
      if (!finding_) finding_ = event;
      return;
    }
    if (event.has_lifecycle()) processes_.insert(event.actor());
    Line line = {event};
    if (change != nullptr) line.change = *change;
    if (event.has_read() && event.reconcile() != 0) line.missed = Missed(event);
    if (change != nullptr) changes_.push_back(lines_.size());
    lines_.push_back(std::move(line));
  }

  std::string Tell() {
    CutProbes();
    Weigh();
    MarkLastOutput();
    Select();
    std::string story;
    int skipped = 0;
    const auto tell_gap = [&] {
      if (skipped >= kGapWorthTelling) {
        absl::StrAppendFormat(&story, "%-6s %-20s (%d more writes)\n", "", "",
                              skipped);
      }
      skipped = 0;
    };
    for (const Line& line : lines_) {
      if (!line.told) {
        skipped += line.change && !IsRoutine(line);
        continue;
      }
      tell_gap();
      std::string actor = Printable(line.event.actor());
      if (line.event.reconcile() != 0) {
        absl::StrAppend(&actor, " #", line.event.reconcile());
      }
      absl::StrAppendFormat(&story, "@%-5d %-20s %s\n", line.event.sequence(),
                            actor, Describe(line));
    }
    tell_gap();
    return story;
  }

 private:
  uint64_t Missed(const proto::Event& read) const {
    const ReadScope scope(read);
    uint64_t missed = 0;
    for (auto index = changes_.rbegin(); index != changes_.rend(); ++index) {
      const Change& change = *lines_[*index].change;
      if (change.resource_version <= read.read().as_of()) break;
      if (scope.Covers(change)) missed = change.sequence;
    }
    return missed;
  }

  Line& LineAt(uint64_t sequence) {
    return lines_[sequence - lines_.front().event.sequence()];
  }
  uint64_t Focus() const { return finding_ ? finding_->finding().event() : 0; }

  // The cluster's own actors are told only where they remove an object, or make
  // the one that the finding is about.
  bool IsRoutine(const Line& line) const {
    if (line.event.reconcile() != 0 ||
        processes_.contains(line.event.actor())) {
      return false;
    }
    if (!line.change || line.change->type == Change::Type::kModified)
      return true;
    return line.change->type == Change::Type::kAdded &&
           !(finding_ && line.change->key == ToObjectKey(finding_->key()));
  }

  // The probes are told only as far as the finding lies in them.
  void CutProbes() {
    lines_.erase(std::find_if(lines_.begin(), lines_.end(),
                              [&](const Line& line) {
                                const auto kind = line.event.step().kind();
                                return (kind == proto::Step::RESYNC ||
                                        kind == proto::Step::RESTART) &&
                                       line.event.sequence() > Focus();
                              }),
                 lines_.end());
  }

  void Weigh() {
    std::map<uint64_t, bool> read_stale;  // By reconcile.
    int after_fault = 0;
    Line* last_write = nullptr;
    const auto raise = [](Line& line, Line::Weight weight) {
      line.weight = std::max(line.weight, weight);
    };
    for (Line& line : lines_) {
      const proto::Event& event = line.event;
      if (line.missed != 0) read_stale[event.reconcile()] = true;
      if (line.is_departure()) {
        after_fault = kWritesAfterFault;
        if (last_write != nullptr) raise(*last_write, Line::kOnStaleRead);
      }
      if (line.is_departure() || event.sequence() == Focus() ||
          (event.has_step() && event.step().kind() != proto::Step::USER) ||
          (line.is_write() && event.actor() == kUserActor && event.has_ask())) {
        line.weight = Line::kMark;
      } else if (line.is_write() && !event.has_unchanged() &&
                 !IsRoutine(line)) {
        if (after_fault-- > 0) raise(line, Line::kNearFault);
        if (line.change && read_stale[event.reconcile()]) {
          raise(line, Line::kOnStaleRead);
        }
        last_write = &line;
      }
    }
    int on_subject = kWritesToSubject;
    for (auto line = lines_.rbegin(); finding_ && line != lines_.rend();
         ++line) {
      if (line->change && !IsRoutine(*line) &&
          line->change->key == ToObjectKey(finding_->key()) &&
          (Focus() == 0 || line->event.sequence() <= Focus()) &&
          on_subject-- > 0) {
        raise(*line, Line::kOnSubject);
      }
    }
  }

  // What a process printed before it died most likely says why.
  void MarkLastOutput() {
    int left = 0;
    for (auto line = lines_.rbegin(); line != lines_.rend(); ++line) {
      if (!line->event.has_lifecycle()) continue;
      const proto::Lifecycle::Kind kind = line->event.lifecycle().kind();
      if (kind != proto::Lifecycle::PRINTED) {
        left = kind == proto::Lifecycle::PANICKED ? kLastOutputLines : 0;
      } else if (left-- > 0) {
        line->weight = Line::kMark;
      }
    }
  }

  void Select() {
    std::vector<Line*> writes;
    for (Line& line : lines_) {
      line.told = line.weight == Line::kMark;
      if (!line.told && line.is_write() &&
          ((line.change && !IsRoutine(line)) ||
           line.weight != Line::kBackground)) {
        writes.push_back(&line);
      }
    }
    std::stable_sort(writes.begin(), writes.end(),
                     [](Line* a, Line* b) { return a->weight > b->weight; });
    if (writes.size() > kMostWrites) {
      writes.resize(kMostWrites);
      std::erase_if(
          writes, [](Line* line) { return line->weight == Line::kBackground; });
    }
    for (Line* line : writes) line->told = true;
    // A stale read is told if a write that is told came of it.
    std::map<uint64_t, bool> wrote_later;
    for (auto line = lines_.rbegin(); line != lines_.rend(); ++line) {
      const uint64_t reconcile = line->event.reconcile();
      if (line->told && line->is_write()) wrote_later[reconcile] = true;
      if (line->missed == 0 || !wrote_later[reconcile]) continue;
      line->told = LineAt(line->missed).told = true;
    }
  }

  std::string Describe(const Line& line) {
    const proto::Event& event = line.event;
    if (event.has_choice()) {
      const std::string& older = event.choice().at();
      const std::string action = WithoutMarkerNumbers(
          older.empty()
              ? ActionId::FromProto(event.choice().action()).Describe()
              : older.substr(0, older.rfind(" #")));
      return Printable(
          absl::StrCat("DELAYED (", event.choice().kind(), "): ", action));
    }
    std::string text =
        DescribeEvent(event, line.change ? &*line.change : nullptr, catalog_);
    if (line.missed != 0)
      absl::StrAppend(&text, "; STALE: it missed @", line.missed);
    return text;
  }

  const Catalog& catalog_;
  bool started_ = false;
  std::set<std::string> processes_;
  std::vector<Line> lines_;
  std::vector<size_t> changes_;  // Indexes into `lines_`.
  std::optional<proto::Event> finding_;
};

}  // namespace

absl::StatusOr<std::string> TellStory(const EventLog& log,
                                      const Catalog& catalog) {
  SecretMask mask;
  RECKON_RETURN_IF_ERROR(mask.Learn(log));
  Teller teller(catalog);
  Moment moment;
  RECKON_RETURN_IF_ERROR(
      Replay(MaskedLog(log, mask), moment,
             [&](const proto::Event& event, const Change* change) {
               teller.Hear(event, change);
               return true;
             }));
  return teller.Tell();
}

}  // namespace reckon
