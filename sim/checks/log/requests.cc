#include "sim/checks/log/requests.h"

#include <re2/re2.h>

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "engine/event_fields.h"
#include "engine/history/unknown.h"
#include "log/memory_log.h"
#include "model/base/check.h"
#include "model/object.h"
#include "sim/checks/lint.h"
#include "sim/run/trace_builder.h"

namespace reckon::sim {
namespace {

constexpr size_t kFewestEventsPerStretch = 2048;

bool AddsFinalizer(const Change& change) {
  return absl::c_any_of(FinalizersOf(change.object).items(),
                        [&](const Value& each) {
                          return !FinalizersOf(change.previous).Contains(each);
                        });
}

class RequestCheck final : public LogCheck {
 public:
  using LogCheck::LogCheck;

  void Add(const LoggedEvent& logged) override {
    const proto::Event& event = logged.event;
    if (event.has_ask() &&
        ++events_ > std::max(kFewestEventsPerStretch, kept_effects_))
      LintStretch();
    // The caller has folded it already.
    RECKON_CHECK(builder_.Add(event).ok());
    state_ = logged.state;
    if (logged.change != nullptr) {
      if (!logged.is_known_change()) unknown_.insert(event.sequence());
      if (logged.change->type == Change::Type::kDeleted)
        statuses_.erase(logged.key);
      if (GenerationOf(logged.change->previous) !=
              GenerationOf(logged.change->object) &&
          facts().end - logged.time() < facts().patience)
        edited_late_.insert(logged.key);
    }
    if (logged.role == Role::kUser) users_.insert(event.actor());
    if (event.has_ask() && logged.role == Role::kController) NoteAccess(logged);
  }

  void Finish(const State& state) override {
    LintStretch();
    Trace trace = {.start = state,
                   .at_rest = state,
                   .rested = facts().end,
                   .rest_sequence = UINT64_MAX,
                   .catalog = facts().catalog};
    for (const auto& [key, writes] : statuses_) {
      if (!IsContentKnown(state.Get(key))) continue;
      for (const Exchange* each : {&writes.to_status, &writes.with_object}) {
        if (each->sequence != 0) trace.exchanges.push_back(*each);
      }
    }
    for (const auto& [access, denial] : denials_)
      trace.denials.push_back(denial);

    const Scenario scenario = {};
    const std::unique_ptr<Baseline> baseline = *Baseline::Create(scenario);
    baseline->SetFaultFree(trace, absl::ZeroDuration());
    const MemoryLog no_events;
    const auto engine = Engine::View(no_events, {0, state}, RealEnvironment());
    const Assertions none;
    const Evidence evidence = {baseline->fault_free(), *baseline, none,
                               *engine};
    const size_t first = results().findings.size();
    CheckForbidden(evidence, results());
    CheckStatusLints(evidence, results());
    for (Finding& finding : absl::MakeSpan(results().findings).subspan(first)) {
      if (finding.sequence == 0)
        finding.sequence = statuses_[finding.key].to_status.sequence;
      if (finding.name == "LINT/generation-behind" &&
          edited_late_.contains(finding.key))
        finding.Soften("the log may end too soon to tell");
      if (finding.check == Check::kForbidden &&
          allowed_later_.contains(finding.sequence))
        finding.Soften("it was allowed later");
    }
  }

 private:
  // An object's last write to /status, and any later one that sent a status
  // with the object.
  struct StatusWrites {
    Exchange to_status;
    Exchange with_object;
  };

  void NoteAccess(const LoggedEvent& logged) {
    static const LazyRE2 kDenied = {
        R"re(cannot \w+ resource "([^"]*)" in API group "([^"]*)")re"};
    const proto::Event& event = logged.event;
    const auto access =
        std::tuple(event.ask().user(), event.ask().verb(), logged.key.resource,
                   event.ask().subresource(), logged.key.ns);
    Denial denial = {.actor = event.actor(),
                     .verb = VerbOf(event.ask()),
                     .key = logged.key,
                     .sequence = event.sequence()};
    if (event.refusal().code() == 403 &&
        RE2::PartialMatch(event.refusal().message(), *kDenied, &denial.resource,
                          &denial.api_group)) {
      denials_[access] = std::move(denial);
    } else if (const auto denied = denials_.find(access);
               denied != denials_.end() && !event.has_refusal()) {
      allowed_later_.insert(denied->second.sequence);
    }
  }

  void LintStretch() {
    events_ = 0;
    builder_.Edit([&](Trace& trace) {
      trace.catalog = facts().catalog;
      std::erase_if(trace.exchanges, [&](const Exchange& each) {
        // A person who clears the finalizers of a deleted object means to.
        return unknown_.contains(each.sequence) ||
               (users_.contains(each.author.actor) && IsDeleting(each.before));
      });
      std::erase_if(trace.effects, [&](const Effect& each) {
        return unknown_.contains(each.change.sequence) &&
               AddsFinalizer(each.change);
      });
      for (Exchange& each : trace.exchanges) {
        KeepStatusWrite(each);
        // A write that changes nothing is one that a system at rest makes.
        if (!each.changed && !users_.contains(each.author.actor))
          each.phase = Phase::kResync;
      }
      LintRequests(trace, results());
      trace.exchanges.clear();
      trace.start = state_;
      // Later lints ask who added a finalizer.
      std::erase_if(trace.effects, [&](const Effect& each) {
        return !AddsFinalizer(each.change) ||
               UidOf(state_.Get(each.change.key)) != UidOf(each.change.object);
      });
      for (Effect& each : trace.effects) each.after = State();
      kept_effects_ = trace.effects.size();
    });
    unknown_.clear();
  }

  void KeepStatusWrite(const Exchange& exchange) {
    if (!exchange.ok() || !exchange.author.is_controller() ||
        users_.contains(exchange.author.actor) ||
        state_.Get(exchange.key).is_null())
      return;
    if (exchange.subresource == "status") {
      statuses_[exchange.key] = {exchange};
    } else if (exchange.subresource.empty() &&
               absl::StrContains(exchange.body_json, "\"status\"")) {
      statuses_[exchange.key].with_object = exchange;
    }
  }

  TraceBuilder builder_{{}, CatalogCache(facts().catalog->release()), {}};
  State state_;
  size_t events_ = 0;  // In this stretch.
  size_t kept_effects_ = 0;
  std::set<uint64_t>
      unknown_;  // The stretch's writes that are not known in full.
  std::set<std::string> users_;
  std::map<ObjectKey, StatusWrites> statuses_;
  std::set<ObjectKey> edited_late_;
  std::map<std::tuple<std::string, proto::Ask::Verb, std::string, std::string,
                      std::string>,
           Denial>
      denials_;
  std::set<uint64_t> allowed_later_;
};

}  // namespace

std::unique_ptr<LogCheck> NewRequestCheck(const LogFacts& facts,
                                          CheckResults& results) {
  return std::make_unique<RequestCheck>(facts, results);
}

}  // namespace reckon::sim
