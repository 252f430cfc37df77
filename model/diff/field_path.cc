#include "model/diff/field_path.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "model/json.h"

namespace reckon {
namespace {

using Step = KeyedPath::Step;
using Names = std::vector<std::string>;

bool IsPlainKey(absl::string_view key) {
  return !key.empty() && std::all_of(key.begin(), key.end(), [](char letter) {
    return absl::ascii_isalnum(letter) || letter == '_' || letter == '-';
  });
}

// Nothing unless these keys tell every item from the others.
std::optional<Names> NamesBy(const Names& keys, const Value& list) {
  Names names;
  for (const Value& item : list.items()) {
    std::string name;
    for (const std::string& key : keys) {
      const Value& part = item[key];
      if (part.is_null()) continue;
      absl::StrAppend(&name, name.empty() ? "" : ",", key, "=",
                      part.is_string() ? part.copy_string() : ToJson(part));
    }
    if (name.empty()) return std::nullopt;
    names.push_back(std::move(name));
  }
  if (std::set(names.begin(), names.end()).size() < names.size()) {
    return std::nullopt;
  }
  return names;
}

std::vector<Names> CandidateKeys(const Schema* list) {
  std::vector<Names> candidates;
  if (list != nullptr && list->list_map_keys == Names{"uid"}) {
    // A reader knows an owner by its name.
    candidates.push_back({"name"});
  }
  if (list != nullptr && !list->patch_merge_key.empty()) {
    candidates.push_back({list->patch_merge_key});
  }
  if (list != nullptr && !list->list_map_keys.empty()) {
    candidates.push_back(list->list_map_keys);
  }
  for (const char* usual : {"name", "type", "key", "id", "uid", "ip"}) {
    candidates.push_back({usual});
  }
  return candidates;
}

// For each new item, the first old one of that name that is not yet taken.
std::vector<ItemMatch> MatchNames(const Names& before, const Names& after) {
  std::map<absl::string_view, std::deque<size_t>> places;
  for (size_t i = 0; i < before.size(); ++i) places[before[i]].push_back(i);
  std::vector<ItemMatch> matches;
  for (size_t i = 0; i < after.size(); ++i) {
    matches.push_back({.step = {.index = i}, .after = i});
    if (std::deque<size_t>& left = places[after[i]]; !left.empty()) {
      matches.back().before = left.front();
      left.pop_front();
    }
  }
  return matches;
}

Names Texts(const Value& list) {
  Names texts;
  for (const Value& item : list.items()) texts.push_back(ToJson(item));
  return texts;
}

std::vector<bool> Taken(const std::vector<ItemMatch>& matches, size_t count) {
  std::vector<bool> taken(count);
  for (const ItemMatch& match : matches) {
    if (match.before) taken[*match.before] = true;
  }
  return taken;
}

// A new item that stands where an unmatched old one stood is that one, changed.
void MatchByPlace(std::vector<ItemMatch>& matches, size_t old_count) {
  std::vector<bool> taken = Taken(matches, old_count);
  size_t next = 0;
  for (ItemMatch& match : matches) {
    if (!match.before && next < old_count && !taken[next]) {
      match.before = next;
      taken[next] = true;
    }
    if (match.before) next = *match.before + 1;
  }
}

std::vector<ItemMatch> WithRemoved(const std::vector<ItemMatch>& matches,
                                   size_t old_count) {
  const std::vector<bool> taken = Taken(matches, old_count);
  std::vector<ItemMatch> all;
  for (size_t i = 0; i < old_count; ++i) {
    if (!taken[i]) all.push_back({.step = {.index = i}, .before = i});
  }
  all.insert(all.end(), matches.begin(), matches.end());
  return all;
}

std::vector<ItemMatch> MatchByKeys(const Value& before, const Value& after,
                                   const Schema* list) {
  const size_t old_count = before.items().size();
  if (old_count == 0 && after.items().empty()) return {};
  for (const Names& keys : CandidateKeys(list)) {
    const std::optional<Names> old_names = NamesBy(keys, before);
    const std::optional<Names> new_names = NamesBy(keys, after);
    if (!old_names || !new_names) continue;
    std::vector<ItemMatch> matches =
        WithRemoved(MatchNames(*old_names, *new_names), old_count);
    for (ItemMatch& match : matches) {
      match.step.name = match.after ? (*new_names)[*match.after]
                                    : (*old_names)[match.before.value_or(0)];
    }
    return matches;
  }
  std::vector<ItemMatch> matches = MatchNames(Texts(before), Texts(after));
  MatchByPlace(matches, old_count);
  return WithRemoved(matches, old_count);
}

Names SpellingsOf(const Step& step) {
  if (!step.index) {
    return {"." + step.name, absl::StrCat("[", ToJson(step.name), "]"),
            absl::StrCat("['", step.name, "']"),
            absl::StrCat("[", step.name, "]")};
  }
  Names spellings = {"", "[*]", "[]", absl::StrCat("[", *step.index, "]"),
                     absl::StrCat("[", step.name, "]")};
  if (!step.label.empty())
    spellings.push_back(absl::StrCat("[", step.label, "]"));
  for (absl::string_view key : absl::StrSplit(step.name, ',')) {
    spellings.push_back(absl::StrCat("[", key, "]"));
    spellings.push_back(absl::StrCat("[", key.substr(key.find('=') + 1), "]"));
  }
  return spellings;
}

// What may be left of a pattern after these steps. "" is a whole match.
using Rests = std::set<absl::string_view>;

Rests Advance(Rests rests, absl::Span<const Step> steps) {
  for (const Step& step : steps) {
    if (rests.empty() || rests.contains("")) break;
    Rests next;
    for (const std::string& spelling : SpellingsOf(step)) {
      for (absl::string_view rest : rests) {
        if (absl::EndsWith(rest, "*") &&
            absl::StartsWith(spelling, rest.substr(0, rest.size() - 1))) {
          next.insert("");
        } else if (absl::ConsumePrefix(&rest, spelling) &&
                   (rest.empty() || rest[0] == '.' || rest[0] == '[')) {
          next.insert(rest);
        }
      }
    }
    rests = std::move(next);
  }
  return rests;
}

void FindWithin(const Rests& rests, KeyedPath& path, const Value& value,
                const Schema* schema, std::vector<FieldPattern::Field>& found) {
  if (rests.contains("")) found.push_back({path, value});
  if (rests.empty() || rests.contains("")) return;
  const auto visit = [&](const Step& step, const Value& child,
                         const Schema* child_schema) {
    path.steps.push_back(step);
    FindWithin(Advance(rests, {step}), path, child, child_schema, found);
    path.steps.pop_back();
  };
  for (const Member& member : value.members()) {
    visit({member.name.copy_string()}, member.value,
          MemberSchema(schema, member.key()));
  }
  for (const ItemMatch& item : MatchItems(nullptr, value, schema)) {
    visit(item.step, value.item(item.after.value_or(0)), ItemSchema(schema));
  }
}

}  // namespace

std::string PointerStep(absl::string_view key) {
  return "/" + absl::StrReplaceAll(key, {{"~", "~0"}, {"/", "~1"}});
}

bool IsWithin(absl::string_view pointer, absl::string_view outer) {
  return absl::ConsumePrefix(&pointer, outer) &&
         (pointer.empty() || pointer[0] == '/');
}

std::string KeyedPath::ToString() const {
  std::string text;
  for (const Step& step : steps) {
    if (step.index) {
      absl::StrAppend(&text, "[",
                      step.name.empty() ? absl::StrCat(*step.index) : step.name,
                      "]");
    } else if (IsPlainKey(step.name)) {
      absl::StrAppend(&text, text.empty() ? "" : ".", step.name);
    } else {
      absl::StrAppend(&text, "[", ToJson(step.name), "]");
    }
  }
  return text;
}

std::string KeyedPath::ToShortString() const {
  std::string text;
  for (const Step& step : steps) {
    if (step.index) {
      absl::StrAppend(&text, "[", step.is_text ? "" : step.label, "]");
    } else {
      absl::StrAppend(&text, text.empty() ? "" : ".", step.name);
    }
  }
  return text;
}

std::string KeyedPath::ToPointer() const {
  std::string pointer;
  for (const Step& step : steps) {
    pointer +=
        step.index ? absl::StrCat("/", *step.index) : PointerStep(step.name);
  }
  return pointer;
}

FieldPattern::FieldPattern(absl::string_view typed) {
  // kubectl's JSONPath is "{.spec.a\.b}".
  if (absl::ConsumePrefix(&typed, "{")) absl::ConsumeSuffix(&typed, "}");
  absl::ConsumePrefix(&typed, ".");
  text_ = absl::StrCat(typed.empty() || typed[0] == '[' ? "" : ".",
                       absl::StrReplaceAll(typed, {{"\\.", "."}}));
}

bool FieldPattern::Covers(const KeyedPath& path) const {
  return Advance({text_}, path.steps).contains("");
}

bool FieldPattern::Overlaps(const KeyedPath& path) const {
  return !Advance({text_}, path.steps).empty();
}

std::vector<FieldPattern::Field> FieldPattern::Find(
    const KeyedPath& path, const Value& value, const Schema* schema) const {
  std::vector<Field> found;
  KeyedPath walked = path;
  FindWithin(Advance({text_}, path.steps), walked, value, schema, found);
  return found;
}

const Schema* MemberSchema(const Schema* object, absl::string_view key) {
  return object != nullptr ? object->MemberSchema(key) : nullptr;
}

const Schema* ItemSchema(const Schema* list) {
  return list != nullptr ? list->items : nullptr;
}

std::vector<ItemMatch> MatchItems(const Value& before, const Value& after,
                                  const Schema* list) {
  std::vector<ItemMatch> matches = MatchByKeys(before, after, list);
  for (ItemMatch& match : matches) {
    const Value& item = match.after ? after.item(*match.after)
                                    : before.item(match.before.value_or(0));
    match.step.is_text = item.is_string();
    match.step.label =
        (item.is_string() ? item : item[item.Has("name") ? "name" : "type"])
            .copy_string();
  }
  return matches;
}

}  // namespace reckon
