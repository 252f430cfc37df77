#include "inspect/story.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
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
#include "model/object.h"

namespace reckon {
namespace {

constexpr int kLastOutputLines = 15;
constexpr size_t kMostStackLines = 24;
// Of the writes that only bear on the finding. The decisive ones are all told.
constexpr size_t kMostWrites = 12;
constexpr int kWritesAfterFault = 3;
constexpr int kWritesToSubject = 4;
constexpr int kGapWorthTelling = 5;

struct Line {
  // How much an event bears on the finding.
  enum class Weight { kUnrelated, kRelated, kDecisive };

  bool is_write() const {
    return event.has_write() || event.has_refusal() || event.has_unchanged() ||
           event.has_outside_call();
  }
  bool is_departure() const {
    return event.has_fault() || event.has_choice() || event.step().early();
  }
  // Whether the request failed in a way that no controller should expect.
  bool is_failure() const {
    return event.fault().code() != 0 ||
           event.refusal().reason() == "Conflict" ||
           event.refusal().code() >= 500;
  }
  void Raise(Weight least) {
    if (weight != Weight::kDecisive) weight = least;
  }

  proto::Event event;
  std::optional<Change> change;
  Weight weight = Weight::kUnrelated;
  // For a read, the first change that it missed. For the end of a reconcile,
  // the failure that it swallowed.
  uint64_t refers_to = 0;
};
using Weight = Line::Weight;

// Events and Leases only record that something happened.
bool IsBookkeeping(const proto::Event& event) {
  return !event.has_fault() &&
         (event.key().resource() == "events" ||
          event.key().resource() == "leases.coordination.k8s.io");
}

class Teller {
 public:
  Teller(const Catalog& catalog, const std::set<uint64_t>& routine)
      : catalog_(catalog), routine_(routine) {}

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
    if (event.has_read() && event.reconcile() != 0)
      line.refers_to = Missed(event);
    if (change != nullptr) changes_.push_back(lines_.size());
    lines_.push_back(std::move(line));
  }

  std::string Tell() {
    CutAfterFinding();
    WeighSubject();
    WeighUnansweredEdit();
    WeighDepartures();
    FindSwallowedErrors();
    WeighLastOutput();
    DropSurplus();
    WeighStaleReads();
    std::string story = Cause();
    int skipped = 0;
    const auto tell_gap = [&] {
      if (skipped >= kGapWorthTelling)
        absl::StrAppendFormat(&story, "%-6s %-20s (%d other writes)\n", "", "",
                              skipped);
      skipped = 0;
    };
    for (const Line& line : lines_) {
      if (line.weight == Weight::kUnrelated) {
        skipped += line.change && IsControllers(line);
        continue;
      }
      tell_gap();
      absl::StrAppendFormat(&story, "@%-5d %-20s %s\n", line.event.sequence(),
                            ActorOf(line), Describe(line));
      absl::StrAppend(&story, Stack(line.event.lifecycle().stack()));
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

  // Null if the story does not reach it.
  Line* LineAt(uint64_t sequence) {
    const uint64_t index =
        lines_.empty() ? 0 : sequence - lines_.front().event.sequence();
    return index < lines_.size() ? &lines_[index] : nullptr;
  }
  uint64_t Focus() const { return finding_ ? finding_->finding().event() : 0; }

  bool IsControllers(const Line& line) const {
    const proto::Event& event = line.event;
    return !IsBookkeeping(event) && !routine_.contains(event.sequence()) &&
           event.origin().role() != proto::Origin::BUILT_IN &&
           (event.reconcile() != 0 || event.origin().instance() != 0 ||
            processes_.contains(event.actor()));
  }

  // Whether it concerns the finding's object, or one generated from its prefix.
  bool IsOnSubject(const Line& line) const {
    if (!finding_ ||
        line.event.key().resource() != finding_->key().resource() ||
        line.event.key().namespace_name() != finding_->key().namespace_name())
      return false;
    const std::string& name = finding_->key().name();
    const absl::string_view prefix =
        line.change
            ? line.change->object["metadata"]["generateName"].as_string()
            : "";
    return line.event.key().name() == name ||
           (!prefix.empty() && absl::StartsWith(name, prefix));
  }

  // Whether it makes another of the finding's kind in its namespace, where
  // there is one too many.
  bool IsRivalOfSubject(const Line& line) const {
    return finding_ && absl::EndsWith(finding_->finding().name(), "/extra") &&
           IsControllers(line) && line.change->type == Change::Type::kAdded &&
           line.event.key().resource() == finding_->key().resource() &&
           line.event.key().namespace_name() ==
               finding_->key().namespace_name();
  }

  // What comes after the point that the check looked at may heal the finding.
  void CutAfterFinding() {
    const uint64_t judged_at = finding_ ? finding_->finding().judged_at() : 0;
    lines_.erase(
        absl::c_find_if(
            lines_,
            [&](const Line& line) {
              const proto::Step& step = line.event.step();
              const bool probe = step.kind() == proto::Step::RESYNC ||
                                 step.kind() == proto::Step::RESTART;
              const bool later_step = judged_at != 0 && line.event.has_step() &&
                                      step.kind() == proto::Step::USER &&
                                      line.event.sequence() >= judged_at;
              return (probe || later_step) && line.event.sequence() > Focus();
            }),
        lines_.end());
  }

  void WeighSubject() {
    const Line* focus = LineAt(Focus());
    const uint64_t focused_reconcile =
        focus != nullptr ? focus->event.reconcile() : 0;
    const bool has_subject = finding_ && !finding_->key().name().empty();
    // It may do so again and again.
    const bool is_one_write =
        finding_ && finding_->finding().name() == "LINT/rebuilt-in-deletion";
    int recent = kWritesToSubject;
    for (auto line = lines_.rbegin(); line != lines_.rend(); ++line) {
      const proto::Event& event = line->event;
      const bool fails_with_focus =
          focused_reconcile != 0 && event.reconcile() == focused_reconcile &&
          !IsBookkeeping(event) &&
          (event.has_refusal() || !event.reconcile_end().error().empty());
      if (event.sequence() == Focus() || fails_with_focus ||
          (event.has_step() &&
           (event.step().kind() != proto::Step::USER ||
            absl::StartsWith(event.step().description(), "wait"))) ||
          (line->is_write() && event.actor() == kUserActor &&
           event.has_ask())) {
        line->Raise(Weight::kDecisive);
      } else if (is_one_write && event.sequence() > Focus()) {
        continue;
      } else if (line->change && IsOnSubject(*line)) {
        const Change& change = *line->change;
        // A fake service's resources are logged after the call that changed
        // them.
        if (const auto call = std::next(line);
            call != lines_.rend() && call->event.has_outside_call())
          call->Raise(Weight::kRelated);
        if (change.type != Change::Type::kModified ||
            IsDeleting(change.object) != IsDeleting(change.previous)) {
          line->Raise(++lifetime_writes_ <= 2 * kMostWrites
                          ? Weight::kDecisive
                          : Weight::kUnrelated);
        } else if (IsControllers(*line) &&
                   (Focus() == 0 || event.sequence() < Focus()) &&
                   recent-- > 0) {
          line->Raise(Weight::kRelated);
        }
      } else if ((line->change && IsRivalOfSubject(*line)) ||
                 (IsControllers(*line) &&
                  (line->change || event.has_outside_call()) && !has_subject &&
                  (Focus() == 0 || event.sequence() < Focus()))) {
        line->Raise(Weight::kRelated);
      }
    }
  }

  // If nothing wrote the finding's object after the user's last edit, it
  // matters whether a reconcile ran.
  void WeighUnansweredEdit() {
    const auto edit =
        std::find_if(lines_.rbegin(), lines_.rend(), [](const Line& line) {
          return line.change && line.event.actor() == kUserActor;
        });
    if (HasDepartures() || Focus() == 0 || edit == lines_.rend() ||
        edit->event.sequence() < Focus())
      return;
    uint64_t reconcile = 0;
    for (auto line = edit.base(); line != lines_.end(); ++line) {
      const proto::Event& event = line->event;
      if (reconcile == 0 && event.has_reconcile_start() &&
          ToObjectKey(event.key()) == edit->change->key)
        reconcile = event.reconcile();
      if (reconcile != 0 && event.reconcile() == reconcile &&
          (event.has_reconcile_start() || event.has_reconcile_end()))
        line->Raise(Weight::kDecisive);
    }
  }

  // A fault does its harm with the write just before it, or the next ones of
  // the same work.
  void WeighDepartures() {
    Line* last_write = nullptr;
    const Line* last_fault = nullptr;
    std::map<uint64_t, ObjectKey> reconciled;
    int after_fault = 0;
    for (Line& line : lines_) {
      const proto::Event& event = line.event;
      if (event.has_reconcile_start())
        reconciled[event.reconcile()] = ToObjectKey(event.key());
      if (line.is_departure()) {
        // An outage fails request after request.
        const bool goes_on =
            last_fault != nullptr && event.has_fault() &&
            last_fault->event.fault().kind() == event.fault().kind() &&
            (event.fault().kind() == "outage" ||
             (event.fault().kind() == "sigterm" && event.fault().code() != 0) ||
             event.fault().kind() == "late-crd");
        if (!goes_on) line.Raise(Weight::kDecisive);
        if (last_write != nullptr && !goes_on)
          last_write->Raise(Weight::kDecisive);
        last_fault = &line;
        after_fault = kWritesAfterFault;
      } else if (line.is_write() && event.actor() == kUserActor) {
        last_write = nullptr;
      } else if (line.is_write() && !event.has_unchanged() &&
                 IsControllers(line)) {
        last_write = &line;
        if (last_fault == nullptr || after_fault == 0) continue;
        const proto::Event& fault = last_fault->event;
        const ObjectKey key = ToObjectKey(event.key());
        // The retry of what failed, and what is then said of the reconciled
        // object.
        if (key == ToObjectKey(fault.key()) ||
            key == reconciled[event.reconcile()] || event.has_refusal() ||
            event.has_outside_call() ||
            (line.change && line.change->type == Change::Type::kDeleted)) {
          line.Raise(Weight::kRelated);
          --after_fault;
        }
      }
    }
  }

  // A reconcile has swallowed a failure if it neither tries that request again
  // nor asks to be called again.
  void FindSwallowedErrors() {
    std::map<uint64_t, std::vector<const Line*>> failures;  // By reconcile.
    for (Line& line : lines_) {
      const proto::Event& event = line.event;
      if (event.reconcile() == 0 || event.key().resource() == "events")
        continue;
      std::vector<const Line*>& open = failures[event.reconcile()];
      if (line.is_failure()) {
        open.push_back(&line);
      } else if (event.has_reconcile_end()) {
        const proto::ReconcileEnd& end = event.reconcile_end();
        if (open.empty() || !end.error().empty() ||
            end.requeue_after_micros() != 0 || !swallowed_.empty() ||
            !HasDepartures())
          continue;
        line.refers_to = open.back()->event.sequence();
        line.Raise(Weight::kDecisive);
        LineAt(line.refers_to)->Raise(Weight::kDecisive);
        swallowed_ = absl::StrCat(ActorOf(line), " swallowed the error of @",
                                  line.refers_to, " and returned success at @",
                                  event.sequence());
      } else if ((event.has_ask() && !event.read().cached() &&
                  !event.has_fault()) ||
                 event.has_outside_call()) {
        std::erase_if(open, [&](const Line* failed) {
          const proto::Event& earlier = failed->event;
          return earlier.key().resource() == event.key().resource() &&
                 earlier.ask().verb() == event.ask().verb() &&
                 absl::StartsWith(event.key().name(), earlier.key().name());
        });
      }
    }
  }

  bool HasDepartures() const {
    return absl::c_any_of(lines_,
                          [](const Line& line) { return line.is_departure(); });
  }

  // What a process printed before it died most likely says why.
  void WeighLastOutput() {
    int left = 0;
    for (auto line = lines_.rbegin(); line != lines_.rend(); ++line) {
      if (!line->event.has_lifecycle()) continue;
      const proto::Lifecycle::Kind kind = line->event.lifecycle().kind();
      if (kind != proto::Lifecycle::PRINTED) {
        left = kind == proto::Lifecycle::PANICKED ? kLastOutputLines : 0;
      } else if (left-- > 0) {
        line->Raise(Weight::kDecisive);
      }
    }
  }

  // Keeps the latest, which are nearest to the finding.
  void DropSurplus() {
    size_t related = 0;
    for (auto line = lines_.rbegin(); line != lines_.rend(); ++line) {
      if (line->weight == Weight::kRelated && ++related > kMostWrites)
        line->weight = Weight::kUnrelated;
    }
  }

  // A stale read is told if a write that is told came of it.
  void WeighStaleReads() {
    // FRESH compares two runs that have the same stale reads.
    if (finding_ && absl::StartsWith(finding_->finding().name(), "FRESH"))
      return;
    std::map<uint64_t, const Line*> later_write;  // By reconcile.
    for (auto line = lines_.rbegin(); line != lines_.rend(); ++line) {
      const uint64_t reconcile = line->event.reconcile();
      if (line->weight != Weight::kUnrelated && line->is_write() &&
          (!later_write.contains(reconcile) ||
           line->event.sequence() == Focus()))
        later_write[reconcile] = &*line;
      if (!line->event.has_read() || line->refers_to == 0 ||
          !later_write.contains(reconcile))
        continue;
      line->Raise(Weight::kDecisive);
      LineAt(line->refers_to)->Raise(Weight::kDecisive);
      const Line& write = *later_write[reconcile];
      if (write.event.sequence() == Focus() ||
          (stale_.empty() && write.change && IsOnSubject(write))) {
        stale_ = absl::StrCat(ActorOf(*line), " made the write @",
                              write.event.sequence(), " on the stale read @",
                              line->event.sequence());
      }
    }
  }

  std::string Cause() const {
    std::vector<std::string> parts;
    for (const Line& line : lines_) {
      const proto::Event& event = line.event;
      // A late write is logged again when it lands, with no code.
      const bool lands =
          event.fault().kind() == "late-write" && event.fault().code() == 0;
      if (!line.is_departure() || line.weight == Weight::kUnrelated || lands)
        continue;
      parts.push_back(absl::StrCat(
          event.step().early() ? "early-step"
                               : event.fault().kind() + event.choice().kind(),
          " at @", event.sequence()));
    }
    if (parts.empty()) return "";
    const std::string& mistake = swallowed_.empty() ? stale_ : swallowed_;
    return Printable(absl::StrCat("cause: ", absl::StrJoin(parts, ", "),
                                  mistake.empty() ? "" : "; then ", mistake)) +
           "\n";
  }

  static std::string ActorOf(const Line& line) {
    return Printable(DescribeActor(line.event.actor(), line.event.reconcile()));
  }

  static std::string Stack(const std::string& stack) {
    std::vector<std::string> frames = absl::StrSplit(
        WithoutMarkerNumbers(stack), '\n', absl::SkipWhitespace());
    frames.resize(std::min(frames.size(), kMostStackLines));
    std::string text;
    for (const std::string& frame : frames)
      absl::StrAppendFormat(&text, "%-27s | %s\n", "", Printable(frame));
    return text;
  }

  std::string Describe(const Line& line) const {
    const proto::Event& event = line.event;
    if (event.has_choice()) {
      const std::string& older = event.choice().at();
      const std::string action =
          older.empty()
              ? ActionId::FromProto(event.choice().action()).Describe()
              : older.substr(0, older.rfind(" #"));
      return Printable(absl::StrCat("DELAYED (", event.choice().kind(),
                                    "): ", WithoutMarkerNumbers(action)));
    }
    if (event.has_reconcile_end() && line.refers_to != 0) {
      return absl::StrCat("SWALLOWED the error of @", line.refers_to,
                          ": it returned success, so nothing retries");
    }
    std::string text =
        DescribeEvent(event, line.change ? &*line.change : nullptr, catalog_);
    if (line.refers_to != 0)
      absl::StrAppend(&text, "; STALE: it missed @", line.refers_to);
    return text;
  }

  const Catalog& catalog_;
  const std::set<uint64_t>& routine_;
  bool started_ = false;
  std::set<std::string> processes_;
  std::vector<Line> lines_;
  std::vector<size_t> changes_;  // Indexes into `lines_`.
  std::optional<proto::Event> finding_;
  size_t lifetime_writes_ = 0;
  // The controller's mistake in words, where the log shows one.
  std::string swallowed_;
  std::string stale_;
};

}  // namespace

absl::StatusOr<std::string> TellStory(const EventLog& log,
                                      const Catalog& catalog,
                                      const std::set<uint64_t>& routine) {
  SecretMask mask;
  RECKON_RETURN_IF_ERROR(mask.Learn(log));
  Teller teller(catalog, routine);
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
