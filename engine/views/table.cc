#include "engine/views/table.h"

#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/views/builtin_columns.h"
#include "engine/views/cells.h"
#include "engine/views/partial_metadata.h"
#include "engine/views/served_groups.h"
#include "model/base/go_format.h"
#include "model/base/json_path.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {
namespace {

struct Column {
  Value definition;
  JsonPath path;
  const BuiltinColumn* builtin = nullptr;
};

Value Definition(absl::string_view name, absl::string_view type,
                 absl::string_view format, int64_t priority,
                 absl::string_view description) {
  return Value::Object({{"name", name},
                        {"type", type},
                        {"format", format},
                        {"priority", priority},
                        {"description", description}});
}

std::vector<Column> Prepared(absl::Span<const BuiltinColumn> builtin,
                             Release release = {}) {
  std::vector<Column> columns;
  columns.reserve(builtin.size());
  for (const BuiltinColumn& column : builtin) {
    if (release.minor() < column.since || release.minor() > column.until)
      continue;
    columns.push_back({Definition(column.name, column.type, column.format,
                                  column.priority, ""),
                       JsonPath::Parse(column.path).value(), &column});
  }
  return columns;
}

// Entries as in additionalPrinterColumns.
Value PrinterColumns(const Kind& kind, bool is_scale) {
  const Value age = Json(R"({"name": "Age", "type": "date",
                             "jsonPath": ".metadata.creationTimestamp"})");
  if (is_scale) {
    return Json(R"([
      {"name": "Desired", "type": "integer", "jsonPath": ".spec.replicas"},
      {"name": "Available", "type": "integer", "jsonPath": ".status.replicas"}
    ])")
        .WithAppended(age);
  }
  const Value& declared = DefinedVersion(kind)["additionalPrinterColumns"];
  return declared.empty() ? Value::Array({age}) : declared;
}

std::vector<Column> CustomColumns(const Value& printer_columns) {
  std::vector<Column> columns = Prepared(DefaultColumns().first(1));
  for (const Value& column : printer_columns.items()) {
    const absl::string_view text = column["jsonPath"].as_string();
    std::optional<JsonPath> path = JsonPath::Parse(text);
    // The real server, too, prints only the columns before a malformed one.
    if (!path) break;
    columns.push_back(
        {Definition(column["name"].as_string(), column["type"].as_string(),
                    column["format"].as_string(), column["priority"].as_int(),
                    column.Has("description")
                        ? column["description"].copy_string()
                        : absl::StrCat("Custom resource definition column (in "
                                       "JSONPath format): ",
                                       text)),
         *std::move(path)});
  }
  return columns;
}

// Null unless the value suits the column's type.
Value CustomCell(const Value& value, absl::string_view type, absl::Time now) {
  if (type == "string") {
    if (value.is_null()) return "<no value>";
    return value.is_array() || value.is_object() ? GoJson(value)
                                                 : GoText(value);
  }
  if (type == "date" && value.is_string()) return cells::Age(value, now);
  if (type == "integer" && value.is_double()) {
    constexpr double kInt64Limit = 0x1p63;
    // Go's conversion overflows to the least integer.
    const double number = value.as_double();
    return static_cast<int64_t>(std::abs(number) < kInt64Limit ? number
                                                               : -kInt64Limit);
  }
  const bool suits =
      type == "boolean" ? value.is_bool() : type != "date" && value.is_number();
  return suits ? value : nullptr;
}

Value Cell(const Column& column, const Value& object, absl::Time now) {
  const Value* found = column.path.First(object);
  const BuiltinColumn* builtin = column.builtin;
  if (builtin == nullptr) {
    if (found == nullptr) return nullptr;
    return CustomCell(*found, column.definition["type"].as_string(), now);
  }
  if (found == nullptr && builtin->otherwise != nullptr) {
    return builtin->otherwise;
  }
  const Value part = found == nullptr ? Value() : *found;
  const Value cell = builtin->show != nullptr ? builtin->show(part)
                                              : builtin->show_at(part, now);
  return cell == "" && builtin->otherwise != nullptr ? builtin->otherwise
                                                     : cell;
}

// Marks the row of a Pod that has ended.
Value RowConditions(const Value& pod) {
  const Value& phase = pod["status"]["phase"];
  if (!HasEnded(pod)) return nullptr;
  return Value::Array({Value::Object(
      {{"type", "Completed"},
       {"status", "True"},
       {"reason", phase},
       {"message", phase == "Failed"
                       ? "The pod failed."
                       : "The pod has completed successfully."}})});
}

Value Row(absl::Span<const Column> columns, const Value& object,
          IncludeObject include_object, absl::Time now) {
  std::vector<Value> row;
  row.reserve(columns.size());
  for (const Column& column : columns) row.push_back(Cell(column, object, now));
  Value included;
  if (include_object == IncludeObject::kObject) included = object;
  if (include_object == IncludeObject::kMetadata) {
    included = ToPartialMetadata(object);
  }
  return Value::Object(
      {{"cells", Value::Array(std::move(row))}, {"object", included}});
}

}  // namespace

std::optional<IncludeObject> ParseIncludeObject(absl::string_view text) {
  if (text.empty() || text == "Metadata") return IncludeObject::kMetadata;
  if (text == "Object") return IncludeObject::kObject;
  if (text == "None") return IncludeObject::kNone;
  return std::nullopt;
}

Value ToTable(const Kind& kind, const Value& object_or_list,
              IncludeObject include_object, absl::Time now) {
  const absl::string_view given = object_or_list["kind"].as_string();
  const bool is_list = given == kind.list_kind || given == "List";
  const bool is_scale =
      given == "Scale" && object_or_list["apiVersion"] == "autoscaling/v1";
  const absl::Span<const BuiltinColumn> own =
      BuiltinColumns(is_scale ? given : kind.kind);
  const bool is_default = !kind.is_custom() && own.empty();
  const std::vector<Column> columns =
      kind.is_custom()
          ? CustomColumns(PrinterColumns(kind, is_scale))
          : Prepared(is_default ? DefaultColumns() : own, kind.release);

  std::vector<Value> definitions;
  for (const Column& column : columns) {
    if (column.definition["name"].empty()) continue;
    definitions.push_back(column.definition);
  }
  std::vector<Value> rows;
  for (const Value& object : is_list
                                 ? object_or_list["items"].items()
                                 : absl::MakeConstSpan(&object_or_list, 1)) {
    Value row = Row(columns, object, include_object, now);
    if (kind.storage == "pods") {
      row = row.WithPathOrWithout({"conditions"}, RowConditions(object));
    }
    rows.push_back(std::move(row));
  }
  return Value::Object(
      {{"apiVersion", "meta.k8s.io/v1"},
       {"kind", "Table"},
       {"metadata", ToListMetadata(object_or_list)},
       {"columnDefinitions", Value::Array(std::move(definitions))},
       {"rows",
        is_default && rows.empty() ? Value() : Value::Array(std::move(rows))}});
}

}  // namespace reckon
