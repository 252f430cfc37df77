#include "cli/commands/log.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <set>
#include <system_error>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "cli/arguments/naming.h"
#include "cli/arguments/secrets_flag.h"
#include "cli/arguments/selection.h"
#include "cli/logs/cluster.h"
#include "cli/logs/inspection.h"
#include "cli/output/changes.h"
#include "cli/output/terminal.h"
#include "inspect/describe.h"
#include "inspect/event_filter.h"
#include "inspect/event_json.h"
#include "inspect/hot_loops.h"
#include "model/base/check.h"
#include "model/event.pb.h"
#include "model/event_key.h"
#include "model/json.h"

namespace reckon {
namespace {

using proto::Event;

constexpr absl::Duration kPollInterval = absl::Milliseconds(250);

class TimelinePrinter {
 public:
  TimelinePrinter(const Arguments& arguments, const Inspection& inspection,
                  Selection selection, std::set<std::string> actors)
      : arguments_(arguments),
        inspection_(inspection),
        filter_{std::move(selection), std::move(actors),
                arguments.Has("--writes"), arguments.Has("--refusals"),
                FieldsOf(arguments)} {}

  void Add(const Event& event, const Change* change, const State& state) {
    if (!Admits(event, change)) return;
    if (!all_ && IsBootstrap(event)) {
      ++left_out_;
      return;
    }
    if (shown_++ == 0 && !as_json_)
      PrintPainted({{TimelineHeading(), Colour::kBold}});
    if (as_json_) {
      PrintLine(ToJson(AsJson(event, change)));
    } else if (folds_) {
      folder_.Add(event, change);
    } else {
      Show(event, change, "");
      if (patch_ &&
          (change == nullptr || event.write().observed().body_unknown()))
        ShowSent(event, state);
    }
  }

  void Flush() {
    folder_.Flush();
    std::fflush(stdout);
  }

  void Finish() const {
    if (folder_.folded() > 0) {
      PrintNote(absl::StrCat("Folded: ", folder_.folded(),
                             " events that repeat. --no-fold shows them."));
    }
    if (left_out_ > 0) {
      PrintNote(absl::StrCat("Left out: ", left_out_,
                             left_out_ == 1 ? " event" : " events",
                             " that made the new cluster. --all shows them."));
    } else if (shown_ == 0 && !other_fields_.empty()) {
      PrintNote(
          absl::StrCat("No event changed that field; others changed ",
                       Nearest(arguments_.Get("--field"), other_fields_)));
    } else if (shown_ == 0) {
      PrintNote("No events found");
    }
  }

 private:
  bool Admits(const Event& event, const Change* change) {
    // A gap may hide any event that was asked for.
    if (event.has_gap() && !event.has_ask() && !as_json_) return true;
    if (filter_.Admits(event, change, inspection_.survey)) return true;
    if (shown_ == 0 && change != nullptr &&
        filter_.MayAdmit(change->key, event.actor(), true, false)) {
      for (const Difference& other : Differences(event, *change)) {
        if (!other.path.steps.empty())
          other_fields_.insert(other.path.ToString());
      }
    }
    return false;
  }

  std::vector<Difference> Differences(const Event& event,
                                      const Change& change) const {
    return DiffWrite(event, change,
                     inspection_.OptionsFor(change.key, change.object));
  }

  Value AsJson(const Event& event, const Change* change) const {
    const Value json = EventAsJson(event, change);
    if (!patch_ || change == nullptr) return json;
    return json.With("differences", DifferencesAsJson(Narrow(
                                        Differences(event, *change), fields_)));
  }

  void Show(const Event& event, const Change* change,
            const std::string& remark) const {
    inspection_.PrintEvent(event, change, remark);
    if (change == nullptr || (!patch_ && fields_.empty())) return;
    std::vector<Difference> differences =
        Narrow(Differences(event, *change), fields_);
    // All of a removed object has been shown on its way there.
    std::erase_if(differences, [](const Difference& each) {
      return each.path.steps.empty() && !each.after;
    });
    PrintDifferences(differences);
  }

  // What a write that failed would have changed, or else its body.
  void ShowSent(const Event& event, const State& state) const {
    if (event.has_unchanged() || event.ask().body().empty()) return;
    const ObjectKey key = ToObjectKey(event.key());
    const Value& stored = state.Get(key);
    const Value sent = ParseJson(event.ask().body()).value_or(nullptr);
    if (event.ask().verb() == proto::Ask::UPDATE && !event.has_write() &&
        !stored.is_null() && sent["kind"] == stored["kind"] &&
        sent["apiVersion"] == stored["apiVersion"]) {
      PrintPainted(
          {{"    what it sent differs from what is stored by:", Colour::kDim}});
      PrintDifferences(
          DiffObjects(stored, sent, inspection_.OptionsFor(key, stored)));
    } else {
      PrintPainted({{"    it sent:", Colour::kDim}});
      PrintYaml("      ", EventAsJson(event, nullptr)["ask"]["body"],
                Colour::kPlain);
    }
  }

  const Arguments& arguments_;
  const Inspection& inspection_;
  const EventFilter filter_;
  const std::vector<FieldPattern>& fields_ = filter_.fields;
  const bool as_json_ = arguments_.Has("--output");
  const bool patch_ = arguments_.Has("--patch");
  const bool folds_ = !patch_ && !arguments_.Has("--no-fold");
  const bool all_ = as_json_ || arguments_.Has("--all") ||
                    !filter_.selection.name.empty() || !filter_.actors.empty();
  LoopFolder folder_{[this](const LoopFolder::Entry& entry) {
    Show(entry.event, entry.change ? &*entry.change : nullptr,
         entry.count == 1 ? ""
                          : absl::StrCat("[", entry.count, " times since @",
                                         entry.since, "] "));
  }};
  size_t shown_ = 0;
  size_t left_out_ = 0;
  std::set<std::string> other_fields_;
};

// Returns once the log has grown. A log that is open to read stays as it was,
// so this opens it anew.
absl::Status AwaitMore(const std::string& path, Secrets secrets,
                       Inspection& inspection) {
  const uint64_t head = inspection.log->head();
  absl::Duration rest = kPollInterval;
  while (true) {
    absl::SleepFor(rest);
    const absl::Time began = absl::Now();
    RECKON_ASSIGN_OR_RETURN(std::unique_ptr<EventLog> log,
                            RocksLog::OpenReadOnly(path));
    // Opening a large log takes a while, which must not hog a processor.
    rest = std::max(kPollInterval, 10 * (absl::Now() - began));
    if (log->head() == head) continue;
    if (log->head() < head) {
      return absl::FailedPreconditionError(
          absl::StrCat("the log ", path, " was replaced by a shorter one"));
    }
    if (secrets == Secrets::kHidden) {
      RECKON_ASSIGN_OR_RETURN(log, HideSecrets(std::move(log)));
    }
    inspection.log = std::move(log);
    return inspection.survey.CatchUp(*inspection.log);
  }
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  RECKON_ASSIGN_OR_RETURN(Inspection inspection, Inspection::Open(arguments));
  const bool follows = arguments.Has("--follow");
  if (follows && arguments.Has("--to"))
    return UsageError("give either --follow or --to");
  RECKON_ASSIGN_OR_RETURN(
      Selection selection,
      Select(ObjectWords(arguments), arguments.Get("--namespace"),
             inspection.survey, /*may_be_absent=*/follows));
  RECKON_ASSIGN_OR_RETURN(
      std::set<std::string> actors,
      ActorsNamed(arguments.All("--actor"), inspection.survey,
                  /*may_be_absent=*/follows));
  RECKON_ASSIGN_OR_RETURN(const EventRange range,
                          RangeOf(arguments, *inspection.log));
  RECKON_ASSIGN_OR_RETURN(
      Moment moment,
      MomentAtEvent(*inspection.log, std::max<uint64_t>(range.first, 1) - 1));
  TimelinePrinter printer(arguments, inspection, std::move(selection),
                          std::move(actors));
  std::error_code ignored;
  while (true) {
    const absl::Status replayed = Replay(
        *inspection.log, moment, [&](const Event& event, const Change* change) {
          if (event.sequence() > range.last) return false;
          printer.Add(event, change, moment.state);
          return true;
        });
    printer.Flush();
    if (!replayed.ok()) return replayed;
    // An exported file never grows.
    if (!follows || std::ferror(stdout) != 0 ||
        std::filesystem::is_regular_file(arguments.Get("LOG"), ignored))
      break;
    RECKON_RETURN_IF_ERROR(
        AwaitMore(arguments.Get("LOG"), SecretsOf(arguments), inspection));
    // A new Secret may hide more of the objects that were there before it.
    RECKON_ASSIGN_OR_RETURN(moment,
                            MomentAtEvent(*inspection.log, moment.sequence));
  }
  printer.Finish();
  return Exit::kSuccess;
}

Parameter Switch(std::string names, std::string help) {
  return {.names = std::move(names),
          .help = std::move(help),
          .takes = Parameter::Takes::kNothing};
}

}  // namespace

Command LogCommand() {
  return {
      .name = "log",
      .summary = "Print the timeline: who did what, in order",
      .parameters =
          {LogParameter(),
           {.names = "KIND",
            .help = "Only this kind, or with /NAME this object"},
           {.names = "NAME", .help = "Only this object"},
           NamespaceFilterParameter(),
           {.names = "--actor",
            .help = "Only requests by this user or controller; may be repeated",
            .value_name = "ACTOR",
            .takes = Parameter::Takes::kMany},
           FieldParameter(),
           FromParameter(),
           ToParameter(),
           TestParameter(),
           Switch("--writes", "Only writes that changed something"),
           Switch("--refusals", "Only refused requests; with --writes, both"),
           Switch("-p,--patch",
                  "Show each change, and what a refused write sent"),
           Switch("-f,--follow", "Keep printing as the log grows"),
           Switch("--no-fold",
                  "Show every event of a repeating loop, which is otherwise "
                  "summarized"),
           Switch("--all",
                  "Also the events that created the objects that every cluster "
                  "starts with"),
           ShowSecretsParameter(),
           JsonParameter("One JSON event per line, in full, with none "
                         "summarized or left out")},
      .examples =
          {"reckon log cluster.log deploy/web --patch",
           "reckon log cluster.log --actor my-operator --writes --refusals",
           "reckon log cluster.log deploy --field spec.replicas",
           "reckon log cluster.log --from 120 --to @400",
           "reckon log cluster.log -o json | jq 'select(.refusal)'"},
      .run = Run,
  };
}

}  // namespace reckon
