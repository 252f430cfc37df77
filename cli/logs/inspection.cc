#include "cli/logs/inspection.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "cli/arguments/secrets_flag.h"
#include "cli/logs/cluster.h"
#include "cli/output/terminal.h"
#include "engine/history/history.h"
#include "inspect/describe.h"
#include "model/base/check.h"
#include "model/event.pb.h"

namespace reckon {
namespace {

Colour ColourOf(const proto::Event& event, const Change* change) {
  if (event.has_refusal() || event.has_finding() ||
      !event.reconcile_end().error().empty() ||
      event.lifecycle().kind() == proto::Lifecycle::PANICKED) {
    return Colour::kRed;
  }
  if (event.has_fault() || event.has_choice()) return Colour::kYellow;
  if (event.has_step()) return Colour::kBold;
  if (change == nullptr) return Colour::kDim;
  return change->type == Change::Type::kAdded     ? Colour::kGreen
         : change->type == Change::Type::kDeleted ? Colour::kCyan
                                                  : Colour::kPlain;
}

}  // namespace

absl::StatusOr<Inspection> Inspection::Open(const Arguments& arguments,
                                            const std::string& address) {
  RECKON_ASSIGN_OR_RETURN(
      auto log,
      OpenLogToRead(arguments.Get("LOG"), SecretsOf(arguments),
                    address.empty() ? LastMomentAsked(arguments) : address));
  return Of(std::move(log));
}

absl::StatusOr<Inspection> Inspection::Of(std::unique_ptr<EventLog> log) {
  Inspection inspection = {std::move(log)};
  RECKON_RETURN_IF_ERROR(inspection.survey.CatchUp(*inspection.log));
  return inspection;
}

DiffOptions Inspection::OptionsFor(const ObjectKey& key,
                                   const Value& object) const {
  return {.schema = survey.SchemaOf(key, object)};
}

void Inspection::PrintEvent(const proto::Event& event, const Change* change,
                            const std::string& remark) const {
  PrintPainted({{TimelineLead(event, change)},
                {remark, Colour::kYellow},
                {DescribeEvent(event, change, *survey.catalog()),
                 ColourOf(event, change)}});
}

absl::Status Inspection::Revisit(
    const std::set<uint64_t>& events,
    absl::FunctionRef<void(const proto::Event&, const Change*)> visit) const {
  if (events.empty()) return absl::OkStatus();
  RECKON_ASSIGN_OR_RETURN(Moment moment,
                          MomentAtEvent(*log, *events.begin() - 1));
  return Replay(*log, moment,
                [&](const proto::Event& event, const Change* change) {
                  if (events.contains(event.sequence())) visit(event, change);
                  return event.sequence() < *events.rbegin();
                });
}

Parameter JsonParameter(std::string help) {
  return {.names = "-o,--output", .help = std::move(help), .choices = {"json"}};
}

std::string DescribePosition(Position position) {
  return absl::StrCat("rv ", position.resource_version, " (@",
                      position.sequence, ")");
}

Value PositionAsJson(Position position) {
  return Value::Object({{"resourceVersion", position.resource_version},
                        {"event", position.sequence}});
}

}  // namespace reckon
