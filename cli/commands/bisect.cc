#include "cli/commands/bisect.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "cli/arguments/secrets_flag.h"
#include "cli/arguments/selection.h"
#include "cli/logs/cluster.h"
#include "cli/logs/inspection.h"
#include "cli/output/changes.h"
#include "cli/output/terminal.h"
#include "engine/history/imported_log.h"
#include "inspect/bisect.h"
#include "inspect/describe.h"
#include "inspect/event_json.h"
#include "model/base/check.h"
#include "model/event.pb.h"
#include "model/json.h"

namespace reckon {
namespace {

absl::Status ShowJson(const Inspection& inspection, const Bisection& found) {
  Value json = Value::Object({{"holds", found.first.has_value()}});
  if (found.first) json = json.With("first", PositionAsJson(*found.first));
  if (found.until) json = json.With("until", PositionAsJson(*found.until));
  if (!found.key.name.empty()) json = json.With("key", KeyAsJson(found.key));
  if (!found.error.empty()) json = json.With("error", found.error);
  if (found.first && !found.from_the_start) {
    RECKON_RETURN_IF_ERROR(inspection.Revisit(
        {found.first->sequence},
        [&](const proto::Event& event, const Change* change) {
          json = json.With("write", EventAsJson(event, change));
        }));
  }
  Print(ToIndentedJson(json));
  return absl::OkStatus();
}

absl::Status ShowWrite(const Inspection& inspection, Position position) {
  return inspection.Revisit({position.sequence}, [&](const proto::Event& event,
                                                     const Change* change) {
    inspection.PrintEvent(event, change);
    if (change == nullptr || change->type != Change::Type::kModified) return;
    PrintDifferences(DiffWrite(
        event, *change, inspection.OptionsFor(change->key, change->object)));
  });
}

absl::Status ShowText(const Inspection& inspection, const Bisection& found) {
  if (!found.first) {
    PrintLine(found.error.empty()
                  ? "It never holds."
                  : "It never holds, and could never be evaluated: " +
                        found.error);
    return absl::OkStatus();
  }
  PrintPainted(
      {{found.from_the_start ? "It already holds at " : "It first holds at "},
       {DescribePosition(*found.first), Colour::kBold},
       {found.key.name.empty()
            ? ""
            : ", for " +
                  DescribeKey(found.key, *inspection.survey.catalog())}});
  if (!found.from_the_start)
    RECKON_RETURN_IF_ERROR(ShowWrite(inspection, *found.first));
  if (!found.until) return absl::OkStatus();
  PrintPainted({{"It stops holding at "},
                {DescribePosition(*found.until), Colour::kBold}});
  return ShowWrite(inspection, *found.until);
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  // The expression sees the real values, and all that is printed does not.
  RECKON_ASSIGN_OR_RETURN(const auto real,
                          OpenLogToRead(arguments.Get("LOG"), Secrets::kShown,
                                        LastMomentAsked(arguments)));
  SecretMask mask;
  if (SecretsOf(arguments) == Secrets::kHidden) {
    RECKON_RETURN_IF_ERROR(LearnQuickly(*real, mask));
  }
  RECKON_ASSIGN_OR_RETURN(
      const Inspection inspection,
      Inspection::Of(std::make_unique<MaskedLog>(*real, mask)));
  RECKON_ASSIGN_OR_RETURN(
      const Selection selection,
      Select(ObjectWords(arguments), arguments.Get("--namespace"),
             inspection.survey));
  RECKON_ASSIGN_OR_RETURN(const EventRange range,
                          RangeOf(arguments, *inspection.log));
  RECKON_ASSIGN_OR_RETURN(Moment from, MomentAtEvent(*real, range.first));
  absl::StatusOr<Bisection> found = Bisect(
      *real,
      {.expression = arguments.Get("EXPR"),
       .admits = [&](const ObjectKey& key) { return selection.Admits(key); },
       .from = std::move(from),
       .last_event = range.last});
  if (absl::IsInvalidArgument(found.status())) {
    // The compiler points at the fault on a line of its own.
    PrintError(
        "EXPR must be a boolean CEL expression over object, oldObject and "
        "objects:");
    for (const absl::string_view line :
         absl::StrSplit(found.status().message(), '\n'))
      PrintNote(line);
    return Exit::kUsage;
  }
  if (!found.ok()) return found.status();
  RECKON_RETURN_IF_ERROR(
      NoteGapBetween(*real, 0,
                     found->first ? found->first->sequence
                                  : std::min(range.last, real->head())));
  if (!found->first && IsImported(*real))
    PrintNote("It may have held in a state that the audit log did not record.");
  found->error = mask.HideIn(found->error);
  RECKON_RETURN_IF_ERROR(arguments.Has("--output")
                             ? ShowJson(inspection, *found)
                             : ShowText(inspection, *found));
  return found->first ? Exit::kSuccess : Exit::kRefused;
}

}  // namespace

Command BisectCommand() {
  return {
      .name = "bisect",
      .summary =
          "Find the first resourceVersion at which a CEL expression holds",
      .parameters = {LogParameter(),
                     {.names = "EXPR",
                      .help = "A CEL condition over `object` (after a write) "
                              "and `oldObject` (before it), each null if "
                              "absent, and `objects`, the list of all",
                      .required = true},
                     {.names = "KIND",
                      .help = "Only this kind, or with /NAME this object"},
                     {.names = "NAME", .help = "Only this object"},
                     NamespaceFilterParameter(),
                     FromParameter(),
                     ToParameter(),
                     ShowSecretsParameter(),
                     JsonParameter()},
      .examples =
          {"reckon bisect cluster.log 'object.spec.replicas > 3' deploy/web",
           "reckon bisect cluster.log 'size(objects) > 5' pods -n shop",
           "reckon bisect cluster.log 'object.spec.replicas < "
           "oldObject.spec.replicas' sts"},
      .run = Run,
  };
}

}  // namespace reckon
