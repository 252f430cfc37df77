#include "cli/commands/blame.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/arguments/naming.h"
#include "cli/arguments/secrets_flag.h"
#include "cli/arguments/selection.h"
#include "cli/logs/cluster.h"
#include "cli/logs/inspection.h"
#include "cli/output/terminal.h"
#include "engine/history/imported_log.h"
#include "engine/history/unknown.h"
#include "inspect/blame.h"
#include "inspect/describe.h"
#include "inspect/yaml_lines.h"
#include "model/base/check.h"
#include "model/base/printable.h"
#include "model/event.pb.h"
#include "model/json.h"

namespace reckon {
namespace {

struct Row {
  const Authorship*
      origin;  // Null for a line that only opens an object or a list.
  std::string text;
};

std::string Author(const Authorship& origin) {
  return Printable(absl::StrCat(DescribeActor(origin.actor, origin.reconcile),
                                origin.webhook.empty() ? "" : " via ",
                                origin.webhook));
}

// What the object had from its creation is dim, and its last change stands out.
void PrintRows(const std::vector<Row>& rows, uint64_t first_write,
               uint64_t last_write) {
  constexpr char kColumns[] = "%-7s %-6s %-*s  ";
  constexpr absl::string_view kActorHeading = "ACTOR #RECONCILE";
  size_t widest = kActorHeading.size();
  for (const Row& row : rows) {
    if (row.origin != nullptr)
      widest = std::max(widest, Author(*row.origin).size());
  }
  const int width = static_cast<int>(widest);
  PrintPainted(
      {{absl::StrFormat(kColumns, "EVENT", "RV", width, kActorHeading) +
            "FIELD",
        Colour::kBold}});
  for (const auto& [origin, text] : rows) {
    if (origin == nullptr) {
      PrintLine(absl::StrFormat(kColumns, "", "", width, "") + text);
      continue;
    }
    PrintPainted(
        {{absl::StrFormat(kColumns, absl::StrCat("@", origin->sequence),
                          DescribeVersion(origin->resource_version), width,
                          Author(*origin)),
          origin->sequence == first_write  ? Colour::kDim
          : origin->sequence == last_write ? Colour::kYellow
                                           : Colour::kCyan},
         {text}});
  }
}

std::vector<Row> YamlRows(const Value& object,
                          const std::vector<BlamedField>& fields) {
  std::map<std::string, const Authorship*> origins;
  for (const BlamedField& field : fields)
    origins[field.path.ToPointer()] = &field.origin;
  std::vector<Row> rows;
  for (YamlLine& line : ToYamlLines(object))
    rows.push_back({origins[line.pointer], std::move(line.text)});
  return rows;
}

std::vector<Row> PathRows(const std::vector<BlamedField>& fields) {
  std::vector<Row> rows;
  for (const BlamedField& field : fields) {
    rows.push_back({&field.origin, absl::StrCat(field.path.ToString(), ": ",
                                                ToJson(field.value))});
  }
  return rows;
}

absl::Status KeepWanted(const Arguments& arguments,
                        std::vector<BlamedField>& fields) {
  const std::vector<FieldPattern> wanted = FieldsOf(arguments);
  if (wanted.empty()) return absl::OkStatus();
  std::set<std::string> paths;
  for (const BlamedField& field : fields) paths.insert(field.path.ToString());
  std::erase_if(fields, [&](const BlamedField& field) {
    return absl::c_none_of(wanted, [&](const FieldPattern& each) {
      return each.Covers(field.path);
    });
  });
  if (!fields.empty()) return absl::OkStatus();
  const std::string typed = arguments.Get("--field");
  return absl::NotFoundError(absl::StrCat(
      "there is no field ", typed, "; there are ", Nearest(typed, paths),
      ". \"reckon log --field\" shows who removed one"));
}

// An object's blame at a moment.
struct Blamed {
  Blame blame;
  uint64_t created = 0;
  uint64_t last_write = 0;
  std::optional<Position> removed;
};

absl::StatusOr<Blamed> BlameAt(const Inspection& inspection,
                               const ObjectKey& key, Position at) {
  Blamed blamed;
  std::optional<Position> created_later;
  Moment moment;
  RECKON_RETURN_IF_ERROR(Replay(
      *inspection.log, moment,
      [&](const proto::Event& event, const Change* change) {
        const bool later = event.sequence() > at.sequence;
        if (later && blamed.created != 0) return false;
        if (change == nullptr || change->key != key) return true;
        if (later) {
          created_later = moment.position();
          return false;
        }
        if (change->type == Change::Type::kAdded) {
          blamed = {Blame(inspection.survey.SchemaOf(key, change->object)),
                    event.sequence()};
        }
        if (change->type == Change::Type::kDeleted) {
          blamed.removed = moment.position();
        } else {
          blamed.blame.Add(event, *change);
          blamed.last_write = event.sequence();
        }
        return true;
      }));
  if (blamed.created != 0) return blamed;
  return absl::NotFoundError(absl::StrCat(
      DescribeKey(key, *inspection.survey.catalog()),
      created_later
          ? " is not created until " + DescribePosition(*created_later)
      : IsImported(*inspection.log)
          ? " was asked for, but the audit log has no state of it"
          : " was asked for, but never created; see \"reckon why\""));
}

absl::StatusOr<Exit> Run(const Arguments& arguments) {
  RECKON_ASSIGN_OR_RETURN(const Inspection inspection,
                          Inspection::Open(arguments));
  RECKON_ASSIGN_OR_RETURN(const ObjectKey key,
                          SelectOne(arguments, inspection.survey));
  RECKON_ASSIGN_OR_RETURN(const Moment at,
                          MomentAt(*inspection.log, arguments.Get("--at")));
  RECKON_ASSIGN_OR_RETURN(const Blamed blamed,
                          BlameAt(inspection, key, at.position()));
  RECKON_RETURN_IF_ERROR(
      NoteGapBetween(*inspection.log, blamed.last_write, at.sequence));
  std::vector<BlamedField> fields = blamed.blame.Fields();
  RECKON_RETURN_IF_ERROR(KeepWanted(arguments, fields));
  if (arguments.Has("--output")) {
    std::vector<Value> items;
    for (const BlamedField& field : fields)
      items.push_back(BlamedFieldAsJson(field));
    Value json = PositionAsJson(at.position())
                     .With("key", KeyAsJson(key))
                     .With("fields", Value::Array(std::move(items)));
    if (blamed.removed)
      json = json.With("deleted", PositionAsJson(*blamed.removed));
    Print(ToIndentedJson(json));
    return Exit::kSuccess;
  }
  const Value& object = blamed.blame.object();
  PrintRows(
      arguments.Has("--field") ? PathRows(fields) : YamlRows(object, fields),
      blamed.created, blamed.last_write);
  if (!UnknownOf(object).empty())
    PrintNote(
        absl::StrCat("Its present state is unknown: ", UnknownOf(object), "."));
  if (blamed.removed) {
    PrintNote(absl::StrCat("This is its last state: it is gone since ",
                           DescribePosition(*blamed.removed), "."));
  }
  return Exit::kSuccess;
}

}  // namespace

Command BlameCommand() {
  return {
      .name = "blame",
      .summary = "Print an object with the write that last set each field",
      .parameters =
          OneObjectParameters({AtParameter(), FieldParameter(),
                               ShowSecretsParameter(), JsonParameter()}),
      .examples = {"reckon blame cluster.log deploy/web",
                   "reckon blame cluster.log deploy/web --field spec.replicas "
                   "--at 120"},
      .run = Run,
  };
}

}  // namespace reckon
