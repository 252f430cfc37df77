#include "ui/listing.h"

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/secrets/marker.h"
#include "inspect/diff.h"
#include "inspect/yaml_lines.h"
#include "model/base/printable.h"

namespace reckon::ui {
namespace {

struct Line {
  std::string text;
  std::string pointer;
  bool differs = false;
};

bool IsWithinAny(std::string pointer, const std::set<std::string>& places) {
  for (; !pointer.empty(); pointer.resize(pointer.rfind('/'))) {
    if (places.contains(pointer)) return true;
  }
  return false;
}

// The lines of `object`, marking those that `other` has otherwise or lacks.
std::vector<Line> LinesOf(const Value& object, const Value& other,
                          const DiffOptions& options) {
  std::set<std::string> places;
  for (const Difference& difference : DiffObjects(other, object, options)) {
    if (difference.after) places.insert(difference.path.ToPointer());
  }
  const Value shown = WithoutBookkeeping(object);
  std::vector<Line> lines;
  for (const YamlLine& line : ToYamlLines(shown)) {
    lines.push_back({WithoutMarkerNumbers(line.text), line.pointer,
                     IsWithinAny(line.pointer, places)});
  }
  return lines;
}

Value AuthorJson(const Authorship& origin) {
  const Value json = Value::Object({{"actor", Printable(origin.actor)},
                                    {"version", origin.resource_version}});
  return origin.reconcile == 0 ? json
                               : json.With("reconcile", origin.reconcile);
}

}  // namespace

Value Listing(const Version& version) {
  const Change& change = version.change;
  const DiffOptions options = {.schema = version.schema};
  const bool modified = change.type == Change::Type::kModified;
  const Value& previous = modified ? change.previous : change.object;
  const std::vector<Line> before =
      modified ? LinesOf(previous, change.object, options)
               : std::vector<Line>();
  const std::vector<Line> after = LinesOf(change.object, previous, options);

  std::map<uint64_t, Authorship> origins = {{change.sequence, version.origin}};
  std::map<std::string, uint64_t> setters;
  for (const BlamedField& field : version.blame.Fields()) {
    origins.try_emplace(field.origin.sequence, field.origin);
    setters[field.path.ToPointer()] = field.origin.sequence;
  }
  // A line that only opens an object or a list goes with the line below it.
  std::vector<uint64_t> by(after.size() + 1, change.sequence);
  for (size_t i = after.size(); i-- > 0;) {
    const auto setter = setters.find(after[i].pointer);
    by[i] = setter != setters.end() ? setter->second : by[i + 1];
  }

  std::vector<Value> lines;
  const auto add = [&](const Line& line, uint64_t setter, const char* how) {
    const Value json = Value::Object({{"text", line.text}, {"by", setter}});
    lines.push_back(line.differs ? json.With("change", how) : json);
  };
  // The lines that do not differ are the same on both sides, and in one order.
  size_t old = 0;
  for (size_t i = 0; i <= after.size(); ++i) {
    for (; old < before.size() && before[old].differs; ++old) {
      add(before[old], change.sequence, "removed");
    }
    if (i == after.size()) break;
    add(after[i], by[i], "added");
    old += !after[i].differs;
  }

  std::vector<Member> authors;
  for (const auto& [sequence, origin] : origins) {
    authors.push_back({absl::StrCat(sequence), AuthorJson(origin)});
  }
  return Value::Object(
      {{"title", Printable(absl::StrCat(
                     change.object["kind"].as_string(), " ",
                     State::PlaceOf(change.key.ns, change.key.name)))},
       {"lines", Value::Array(std::move(lines))},
       {"authors", Value::Object(std::move(authors))}});
}

}  // namespace reckon::ui
