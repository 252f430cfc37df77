#include "inspect/describe.h"

#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "engine/actor_names.h"
#include "engine/engine.h"
#include "engine/history/unknown.h"
#include "engine/secrets/marker.h"
#include "inspect/edit_summary.h"
#include "model/action_id.h"
#include "model/base/printable.h"
#include "model/event.pb.h"
#include "model/event_key.h"
#include "model/object.h"

namespace reckon {
namespace {

using proto::Ask;
using proto::Event;
using Wake = proto::ReconcileStart::Wake;

constexpr char kColumns[] = "%-7s %-6s %-12s  %-20s %s";

// Both, or nothing if there is no text.
std::string Lead(absl::string_view prefix, absl::string_view text) {
  return text.empty() ? "" : absl::StrCat(prefix, text);
}

struct VerbForms {
  absl::string_view plain;
  absl::string_view past;
};

VerbForms FormsOf(const Ask& ask) {
  constexpr VerbForms kForms[] = {
      {"get", "read"},       {"list", "listed"},    {"watch", "watched"},
      {"create", "created"}, {"update", "updated"}, {"patch", "patched"},
      {"delete", "deleted"}, {"delete", "deleted"}, {"seed", "seeded"}};
  static_assert(std::size(kForms) == Ask::Verb_ARRAYSIZE);
  if (ask.verb() == Ask::PATCH && ask.patch_type() == Ask::APPLY) {
    return {"apply", "applied"};
  }
  return Ask::Verb_IsValid(ask.verb()) ? kForms[ask.verb()]
                                       : VerbForms{"use", "used"};
}

class Describer {
 public:
  Describer(const Event& event, const Catalog& catalog)
      : event_(event), ask_(event.ask()), catalog_(catalog) {}

  std::string Outcome(const Change* change) const {
    switch (event_.outcome_case()) {
      case Event::kWrite:
        if (event_.write().has_observed())
          return OfObserved(event_.write().observed(), change);
        return change != nullptr ? OfWrite(*change) : Did();
      case Event::kUnchanged:
        return Did() + (ask_.dry_run() ? " as a dry run" : ": no change");
      case Event::kRefusal:
        return absl::StrCat("could not ", Asked(), ": ",
                            event_.refusal().code(),
                            Lead(" ", event_.refusal().reason()),
                            Lead(": ", event_.refusal().message()));
      case Event::kRead:
        return OfRead(event_.read());
      case Event::kRunStart:
        return absl::StrCat("began a run: seed ", event_.run_start().seed(),
                            ", departures from the fault-free run: ",
                            event_.run_start().choices_size());
      case Event::kStep:
        return OfStep(event_.step());
      case Event::kLifecycle:
        return absl::AsciiStrToLower(
                   proto::Lifecycle::Kind_Name(event_.lifecycle().kind())) +
               Lead(": ", event_.lifecycle().message());
      case Event::kReconcileStart:
        return OfStart(event_.reconcile_start());
      case Event::kReconcileEnd:
        return OfEnd(event_.reconcile_end());
      case Event::kDelivery:
        return absl::StrCat("heard that ", Name(event_.key()), " was ",
                            absl::AsciiStrToLower(event_.delivery().type()),
                            " at rv ", event_.delivery().resource_version());
      case Event::kChoice:
        return OfChoice(event_.choice());
      case Event::kFault:
        return absl::StrCat(
            "FAULT ", event_.fault().kind(),
            event_.has_ask() ? Lead(" on its request to ", Asked()) : "",
            Lead(": ", event_.fault().description()));
      case Event::kFinding:
        return OfFinding(event_.finding());
      case Event::kOutsideCall:
        return absl::StrCat("called ", event_.outside_call().service(), ": ",
                            event_.outside_call().call(),
                            Lead(": ", event_.outside_call().result()));
      case Event::kImportStart:
        return OfImport(event_.import_start());
      case Event::kGap:
        return OfGap(event_.gap());
      case Event::kTestStart:
        return "began the test " + event_.test_start().name();
      case Event::OUTCOME_NOT_SET:
        break;
    }
    return "did something that only a newer reckon can describe";
  }

  // What happened to the request on its way.
  std::string Remarks() const {
    std::string text = Lead("; the server dropped ",
                            absl::StrJoin(ask_.dropped_fields(), ", "));
    for (const proto::WebhookEffect& webhook : ask_.webhooks()) {
      absl::StrAppend(&text, "; webhook ", webhook.name(),
                      webhook.refused()         ? " refused it"
                      : webhook.patch().empty() ? " failed"
                                                : " changed it");
    }
    return text + Lead("; impersonated by ", event_.audit().impersonator());
  }

 private:
  std::string Name(const proto::Key& key) const {
    return DescribeKey(ToObjectKey(key), catalog_);
  }

  std::string Target() const {
    const std::string& part = ask_.subresource();
    return absl::StrCat(part.empty() ? "" : absl::StrCat("the ", part, " of "),
                        Name(event_.key()),
                        Lead(" with labels ", ask_.label_selector()),
                        Lead(" with fields ", ask_.field_selector()));
  }

  std::string Asked() const {
    return absl::StrCat(FormsOf(ask_).plain, " ", Target());
  }

  std::string Did() const {
    // Only the first of a request's events says what was asked.
    return absl::StrCat(event_.has_ask() ? FormsOf(ask_).past : "changed", " ",
                        Target());
  }

  std::string OfWrite(const Change& change) const {
    const std::string name = Name(event_.key());
    if (change.type == Change::Type::kAdded) {
      return (ask_.verb() == Ask::SEED ? "seeded " : "created ") + name;
    }
    const bool is_gone = change.type == Change::Type::kDeleted;
    if (!is_gone && IsDeleting(change.object) && !IsDeleting(change.previous)) {
      std::vector<absl::string_view> holders;
      for (const Value& finalizer : FinalizersOf(change.object).items()) {
        holders.push_back(finalizer.as_string());
      }
      return absl::StrCat(
          "marked ", name, " for deletion",
          Lead("; it waits for ", absl::StrJoin(holders, ", ")));
    }
    if (is_gone && (!event_.has_ask() || FormsOf(ask_).plain == "delete")) {
      return "deleted " + name;
    }
    return absl::StrCat(Did(),
                        Lead(": ", SummarizeEdits(event_.write(), change)),
                        is_gone ? "; nothing holds it now, so it is gone" : "");
  }

  std::string OfObserved(const proto::Observed& observed,
                         const Change* change) const {
    const std::string name = Name(event_.key());
    const bool is_new =
        change != nullptr && change->type == Change::Type::kAdded;
    const std::string edits =
        change == nullptr || is_new || observed.removes()
            ? ""
            : Lead(": ", SummarizeEdits(event_.write(), *change));
    switch (observed.evidence()) {
      case proto::Observed::REQUEST:
        break;
      case proto::Observed::CONTAINER:
        return name + " has gone, since its namespace or its definition has";
      case proto::Observed::EXPIRY:
        return name + " is taken to have expired, an hour after its last write";
      default:
        return absl::StrCat(observed.evidence() == proto::Observed::DUMP
                                ? "the dump"
                                : "the next request",
                            " shows that ", name,
                            observed.removes() ? " has gone"
                            : is_new           ? " exists"
                                               : " has changed",
                            edits);
    }
    const bool asks_removal =
        FormsOf(ask_).plain == "delete" || ask_.subresource() == "eviction";
    if (change == nullptr) return Did();
    if (observed.body_unknown() &&
        (observed.removes() || !IsContentKnown(change->object) ||
         edits.empty()) &&
        (IsDeleting(change->previous) || !IsDeleting(change->object))) {
      return Did() + (asks_removal
                          ? "; whether it has gone is unknown"
                          : "; the result is unknown, as it was not recorded");
    }
    if (ask_.subresource() == "eviction") return "evicted " + name;
    if (!observed.includes_earlier()) return OfWrite(*change);
    return is_new
               ? Did() + ", which is first seen here"
               : OfWrite(*change) +
                     "; that may include earlier writes that were not recorded";
  }

  static std::string OfImport(const proto::ImportStart& start) {
    return absl::StrCat("the audit log begins; ",
                        start.dumped_objects() == 0
                            ? "what existed before is unknown"
                            : "a dump gives the starting state",
                        start.bad_lines() == 0
                            ? ""
                            : absl::StrCat("; entries that could not be read: ",
                                           start.bad_lines()));
  }

  std::string OfGap(const proto::Gap& gap) const {
    switch (gap.kind()) {
      case proto::Gap::VERSIONS:
        return absl::StrCat("GAP: the audit log lacks writes between rv ",
                            gap.first() - 1, " and ", gap.last() + 1,
                            ", so any object may have changed");
      case proto::Gap::UNANSWERED:
        return absl::StrCat("GAP: asked to ", Asked(),
                            ", and the answer is unknown");
      case proto::Gap::UNNAMED:
        return absl::StrCat("created one of ", Target(),
                            "; its name is unknown, as it was not recorded");
      default:
        return "GAP: the audit log has nothing for " +
               absl::FormatDuration(absl::Trunc(
                   absl::Microseconds(gap.pause_micros()), absl::Seconds(1)));
    }
  }

  std::string OfRead(const proto::Read& read) const {
    std::string text = Did();
    if (read.cached()) text += " from its cache";
    if (ask_.verb() == Ask::LIST && !read.answer_unknown()) {
      absl::StrAppend(&text, ": ", read.count(), " found");
    } else if (ask_.verb() == Ask::GET && read.count() == 0) {
      text += ": not found";
    }
    if (event_.has_audit()) return text;
    return absl::StrCat(text, ", as of rv ", read.as_of());
  }

  static std::string OfStep(const proto::Step& step) {
    switch (step.kind()) {
      case proto::Step::AT_REST:
        return "the steps are over, and the system is at rest";
      case proto::Step::RESYNC:
        return "probed the system with a resync";
      case proto::Step::RESTART:
        return "probed the system with a restart";
      case proto::Step::NEVER_RESTS:
        return "the system never comes to rest";
      default:
        return absl::StrCat("step ", step.number(),
                            step.early() ? ", before the system settled" : "",
                            Lead(": ", step.description()));
    }
  }

  std::string OfWake(const Wake& wake) const {
    switch (wake.reason()) {
      case Wake::WATCH:
        return absl::StrCat(Name(wake.key()), " changed at @", wake.write());
      case Wake::LIST:
        return "it listed " + Name(wake.key());
      case Wake::REQUEUE:
        return "it asked to be called again";
      case Wake::RETRY:
        return "the last try failed";
      default:
        return "a resync was due";
    }
  }

  std::string OfStart(const proto::ReconcileStart& start) const {
    std::string text = "began to reconcile " + Name(event_.key());
    if (start.wakes().empty()) return text;
    absl::StrAppend(&text, " because ", OfWake(start.wakes(0)));
    if (start.wakes_size() == 1) return text;
    return absl::StrCat(text, " (and ", start.wakes_size() - 1, " more)");
  }

  static std::string OfEnd(const proto::ReconcileEnd& end) {
    if (!end.error().empty()) {
      return absl::StrCat("failed", end.terminal() ? " for good: " : ": ",
                          end.error());
    }
    if (end.requeue_after_micros() == 0) return "finished";
    return "finished, and asked to be called again in " +
           absl::FormatDuration(absl::Microseconds(end.requeue_after_micros()));
  }

  static std::string OfChoice(const proto::Choice& choice) {
    return absl::StrCat(
        "chose ", choice.kind(), Lead(" for ", choice.process()),
        Lead(" on ", choice.resource()), Lead(" at ", choice.at()),
        Lead(" at ", ActionId::FromProto(choice.action()).ToString()),
        Lead(" until ", choice.until()),
        Lead(" until ", ActionId::FromProto(choice.until_action()).ToString()));
  }

  std::string OfFinding(const proto::Finding& finding) const {
    return absl::StrCat(
        finding.warning() ? "WARNING " : "FOUND ", finding.name(),
        Lead(" on ", Name(event_.key())), Lead(": ", finding.message()),
        finding.event() == 0 ? ""
                             : absl::StrCat(" (see @", finding.event(), ")"));
  }

  const Event& event_;
  const Ask& ask_;
  const Catalog& catalog_;
};

}  // namespace

std::string DescribeKey(const ObjectKey& key, const Catalog& catalog) {
  const Kind* kind = catalog.FindStorage(key.resource);
  if (key.name.empty()) {
    return (kind ? kind->plural : key.resource) + Lead(" in ", key.ns);
  }
  return absl::StrCat(kind ? kind->kind : key.resource, " ",
                      State::PlaceOf(key.ns, key.name));
}

std::string DescribeActor(const std::string& actor, uint64_t reconcile) {
  return reconcile == 0 ? actor : absl::StrCat(actor, " #", reconcile);
}

std::string DescribeAuthor(const Event& write) {
  return DescribeActor(write.actor(), write.reconcile()) +
         (write.write().observed().includes_earlier() ? " or earlier" : "");
}

std::string DescribeVersion(uint64_t resource_version) {
  return resource_version == 0 ? "?" : absl::StrCat(resource_version);
}

std::string DescribeEvent(const Event& event, const Change* change,
                          const Catalog& catalog) {
  const Describer describer(event, catalog);
  return Printable(
      WithoutMarkerNumbers(describer.Outcome(change) + describer.Remarks()));
}

std::string TimelineLead(const Event& event, const Change* change) {
  return absl::StrFormat(
      kColumns, absl::StrCat("@", event.sequence()),
      change != nullptr ? DescribeVersion(change->resource_version) : "",
      absl::FormatTime("%H:%M:%E3S", absl::FromUnixMicros(event.time_micros()),
                       absl::UTCTimeZone()),
      Printable(DescribeActor(event.actor(), event.reconcile())), "");
}

std::string TimelineHeading() {
  return absl::StrFormat(kColumns, "EVENT", "RV", "TIME", "ACTOR #RECONCILE",
                         "WHAT HAPPENED");
}

bool IsBootstrap(const Event& event) {
  return event.actor() == kBootstrapActor;
}

}  // namespace reckon
