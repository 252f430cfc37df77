#include "cli/commands/why.h"

#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "cli/arguments/secrets_flag.h"
#include "cli/arguments/selection.h"
#include "cli/logs/cluster.h"
#include "cli/logs/inspection.h"
#include "cli/output/terminal.h"
#include "inspect/describe.h"
#include "inspect/event_json.h"
#include "inspect/finding_moment.h"
#include "inspect/why.h"
#include "model/base/check.h"
#include "model/event.pb.h"
#include "model/json.h"

namespace reckon {
namespace {

void CollectEvents(const std::vector<Reason>& reasons,
                   std::set<uint64_t>& events) {
  for (const Reason& reason : reasons) {
    if (reason.event != 0) events.insert(reason.event);
    CollectEvents(reason.causes, events);
  }
}

void PrintTree(const std::vector<Reason>& reasons, const std::string& indent) {
  for (const Reason& reason : reasons) {
    const bool last = &reason == &reasons.back();
    PrintPainted(
        {{indent + (last ? "└─ " : "├─ "), Colour::kDim},
         {reason.message},
         {reason.event == 0 ? "" : absl::StrCat(" (@", reason.event, ")"),
          Colour::kCyan}});
    PrintTree(reason.causes, indent + (last ? "   " : "│  "));
  }
}

Value ReasonsAsJson(const std::vector<Reason>& reasons) {
  std::vector<Value> items;
  for (const Reason& reason : reasons) {
    Value json =
        Value::Object({{"type", reason.type}, {"message", reason.message}});
    if (!reason.key.resource.empty())
      json = json.With("key", KeyAsJson(reason.key));
    if (reason.event != 0) json = json.With("event", reason.event);
    if (!reason.causes.empty())
      json = json.With("causes", ReasonsAsJson(reason.causes));
    items.push_back(std::move(json));
  }
  return Value::Array(std::move(items));
}

Colour ColourOf(const std::string& status) {
  return status == "Current"                                 ? Colour::kGreen
         : status == "InProgress" || status == "Terminating" ? Colour::kYellow
                                                             : Colour::kRed;
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  RECKON_ASSIGN_OR_RETURN(const Inspection inspection,
                          Inspection::Open(arguments));
  RECKON_ASSIGN_OR_RETURN(const ObjectKey key,
                          SelectOne(arguments, inspection.survey));
  std::string address = arguments.Get("--at");
  if (address.empty()) {
    RECKON_ASSIGN_OR_RETURN(const uint64_t found,
                            MomentOfFinding(*inspection.log));
    if (found != inspection.log->head()) address = absl::StrCat("@", found);
  }
  RECKON_ASSIGN_OR_RETURN(const Moment at, MomentAt(*inspection.log, address));
  RECKON_ASSIGN_OR_RETURN(
      const Explanation why,
      Explain(*inspection.log, inspection.survey, key, at.sequence));
  std::set<uint64_t> cited;
  CollectEvents(why.reasons, cited);
  if (arguments.Has("--output")) {
    std::vector<Value> events;
    RECKON_RETURN_IF_ERROR(inspection.Revisit(
        cited, [&](const proto::Event& event, const Change* change) {
          events.push_back(EventAsJson(event, change));
        }));
    Print(ToIndentedJson(PositionAsJson(at.position())
                             .With("key", KeyAsJson(key))
                             .With("status", why.status)
                             .With("message", why.message)
                             .With("reasons", ReasonsAsJson(why.reasons))
                             .With("events", Value::Array(std::move(events)))));
    return Exit::kSuccess;
  }
  PrintPainted({{DescribeKey(key, *inspection.survey.catalog()), Colour::kBold},
                {" is "},
                {why.status, ColourOf(why.status)},
                {absl::StrCat(" at ", DescribePosition(at.position()),
                              why.message.empty() ? "" : ": ", why.message)}});
  PrintTree(why.reasons, "");
  if (cited.empty()) return Exit::kSuccess;
  PrintLine("");
  PrintPainted({{TimelineHeading(), Colour::kBold}});
  RECKON_RETURN_IF_ERROR(inspection.Revisit(
      cited, [&](const proto::Event& event, const Change* change) {
        inspection.PrintEvent(event, change);
      }));
  return Exit::kSuccess;
}

}  // namespace

Command WhyCommand() {
  return {
      .name = "why",
      .summary = "Explain why an object is stuck, not ready, or gone",
      .parameters = OneObjectParameters(
          {AtParameter(), ShowSecretsParameter(), JsonParameter()}),
      .examples = {"reckon why cluster.log ns/shop",
                   "reckon why cluster.log deploy/web --at 120"},
      .run = Run,
  };
}

}  // namespace reckon
