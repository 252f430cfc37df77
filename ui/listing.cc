#include "ui/listing.h"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/secrets/marker.h"
#include "inspect/diff.h"
#include "model/base/printable.h"
#include "ui/line_match.h"
#include "ui/readable_yaml.h"

namespace reckon::ui {
namespace {

struct Line : ReadableLine {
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
  std::vector<Line> lines;
  for (const ReadableLine& line : ReadableYaml(WithoutBookkeeping(object)))
    lines.push_back({line, IsWithinAny(line.pointer, places)});
  return lines;
}

// The lines of files in the run of differing lines that starts at `next`, which
// moves past it and one more.
std::vector<Line*> NextEditedFiles(std::vector<Line>& lines, size_t& next) {
  std::vector<Line*> edited;
  for (; next < lines.size() && lines[next].differs; ++next) {
    if (lines[next].in_file) edited.push_back(&lines[next]);
  }
  ++next;
  return edited;
}

// A file differs as a whole until this finds the lines that it has kept.
void UnmarkKeptLines(std::vector<Line>& before, std::vector<Line>& after) {
  const auto texts = [](const std::vector<Line*>& lines) {
    std::vector<absl::string_view> all;
    all.reserve(lines.size());
    for (const Line* line : lines) all.push_back(line->text);
    return all;
  };
  for (size_t old = 0, now = 0; old < before.size() && now < after.size();) {
    const std::vector<Line*> removed = NextEditedFiles(before, old);
    const std::vector<Line*> added = NextEditedFiles(after, now);
    const auto matches = MatchLines(texts(removed), texts(added));
    for (size_t i = 0; i < added.size(); ++i) {
      if (const std::optional<size_t> was = matches[i])
        added[i]->differs = removed[*was]->differs = false;
    }
  }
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
  std::vector<Line> before = modified
                                 ? LinesOf(previous, change.object, options)
                                 : std::vector<Line>();
  std::vector<Line> after = LinesOf(change.object, previous, options);
  UnmarkKeptLines(before, after);

  std::map<uint64_t, Authorship> origins = {{change.sequence, version.origin}};
  std::map<std::string, BlamedField> fields;
  for (const BlamedField& field : version.blame.Fields())
    fields.emplace(field.path.ToPointer(), field);
  // A line that only opens an object or a list goes with the line below it.
  std::vector<uint64_t> by(after.size() + 1, change.sequence);
  for (size_t i = after.size(); i-- > 0;) {
    by[i] = by[i + 1];
    const auto field = fields.find(after[i].pointer);
    if (field == fields.end()) continue;
    const LineBlame::Origins* file = version.line_blame.Of(field->second);
    const std::optional<size_t> line = after[i].file_line;
    // So does one that opens a file.
    if (after[i].in_file && !line) continue;
    const Authorship& origin =
        file != nullptr && line ? *(*file)[*line] : field->second.origin;
    by[i] = origin.sequence;
    origins.try_emplace(origin.sequence, origin);
  }

  std::vector<Value> lines;
  const auto add = [&](const Line& line, uint64_t setter, const char* how) {
    const Value json = Value::Object(
        {{"text", WithoutMarkerNumbers(line.text)}, {"by", setter}});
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
