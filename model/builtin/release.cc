#include "model/builtin/release.h"

#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "model/base/check.h"
#include "model/base/go_bool.h"
#include "model/base/printable.h"

namespace reckon {

// Embedded from gates.txt and gate_effects.txt, which each say their format.
absl::string_view GatesText();
absl::string_view GateEffectsText();

namespace {

using Words = std::vector<absl::string_view>;
// By first word, the others. A line that is indented goes on from the last.
using Rows = absl::flat_hash_map<absl::string_view, Words>;
using Switches = std::map<absl::string_view, bool>;

Rows ReadRows(absl::string_view text) {
  Rows rows;
  absl::string_view name;
  for (const absl::string_view line :
       absl::StrSplit(text, '\n', absl::SkipEmpty())) {
    if (line[0] == '#') continue;
    const Words words = absl::StrSplit(line, ' ', absl::SkipEmpty());
    const bool goes_on = line[0] == ' ';
    if (!goes_on) name = words[0];
    Words& row = rows[name];
    row.insert(row.end(), words.begin() + (goes_on ? 0 : 1), words.end());
  }
  return rows;
}

struct Tables {
  static const Tables& Get() {
    static const Tables* const tables = new Tables;
    return *tables;
  }

  Rows gates = ReadRows(GatesText());
  Words git_versions = std::move(gates.extract("releases").mapped());
  Rows effects = ReadRows(GateEffectsText());
};

// The 35 of "v1.35.2".
std::optional<int> MinorOf(absl::string_view version) {
  const Words parts = absl::StrSplit(absl::StripPrefix(version, "v"), '.');
  int minor = 0;
  int patch = 0;
  const bool fits =
      (parts.size() == 2 ||
       (parts.size() == 3 &&
        (parts[2] == "x" || absl::SimpleAtoi(parts[2], &patch)))) &&
      parts[0] == "1" && absl::SimpleAtoi(parts[1], &minor);
  return fits ? std::optional(minor) : std::nullopt;
}

bool IsOnByDefault(const Words& states, size_t column) {
  while (column > 0 && states[column] == "-") --column;
  return states[column] == "on" || states[column] == "always";
}

// Those that differ from the defaults.
absl::StatusOr<Switches> ReadSwitches(absl::string_view list, size_t column) {
  const Tables& tables = Tables::Get();
  const std::string release = absl::StrCat(
      "Kubernetes 1.", MinorOf(tables.git_versions[column]).value_or(0));
  Switches switches;
  for (const absl::string_view item :
       absl::StrSplit(list, ',', absl::SkipWhitespace())) {
    const std::pair<absl::string_view, absl::string_view> halves =
        absl::StrSplit(item, absl::MaxSplits('=', 1));
    const absl::string_view name =
        absl::StripPrefix(absl::StripAsciiWhitespace(halves.first), "kube:");
    const auto refuse = [&](absl::string_view why) {
      return absl::InvalidArgumentError(
          absl::StrCat("feature gate ", Printable(name), ": ", why));
    };
    const std::optional<bool> value =
        ParseGoBool(absl::StripAsciiWhitespace(halves.second));
    if (!value.has_value()) return refuse("expected NAME=true or NAME=false");
    const bool on = *value;
    const auto gate = tables.gates.find(name);
    if (gate == tables.gates.end() || gate->second[column] == "-")
      return refuse(release + " has no such gate");
    const absl::string_view state = gate->second[column];
    switches.erase(gate->first);
    if (on == IsOnByDefault(gate->second, column)) continue;
    if (state == "always" || state == "never")
      return refuse(
          absl::StrCat(release, " has locked it to ", on ? "false" : "true"));
    if (!tables.effects.contains(name))
      return refuse(
          "reckon cannot switch it, since it does more than add fields or "
          "kinds");
    switches[gate->first] = on;
  }
  return switches;
}

}  // namespace

struct Release::Facts {
  // One for each release and switches, which is never destroyed.
  static const Facts* For(size_t column, const Switches& switches);

  int minor = 0;
  std::string git_version;
  std::string switched_gates;
  absl::flat_hash_map<absl::string_view, bool> gates;
  std::vector<std::string> dropped_fields;
  // The kinds that have a gate, and whether that is on.
  absl::flat_hash_map<absl::string_view, bool> gated_kinds;
};

const Release::Facts* Release::Facts::For(size_t column,
                                          const Switches& switches) {
  static auto& mutex = *new std::mutex;
  static auto& known = *new std::map<std::pair<size_t, Switches>, Facts>;
  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = known.try_emplace({column, switches});
  Facts& facts = entry->second;
  if (!is_new) return &facts;
  const Tables& tables = Tables::Get();
  facts.git_version = std::string(tables.git_versions[column]);
  facts.minor = MinorOf(facts.git_version).value_or(0);
  for (const auto& [name, states] : tables.gates)
    facts.gates[name] = IsOnByDefault(states, column);
  for (const auto& [name, on] : switches) {
    facts.gates[name] = on;
    absl::StrAppend(&facts.switched_gates,
                    facts.switched_gates.empty() ? "" : ",", name,
                    on ? "=true" : "=false");
  }
  for (const auto& [name, effects] : tables.effects) {
    const bool on = facts.gates.at(name);
    for (const absl::string_view effect : effects) {
      if (!absl::StrContains(effect, '.')) {
        facts.gated_kinds[effect] = on;
      } else if (!on) {
        facts.dropped_fields.emplace_back(effect);
      }
    }
  }
  absl::c_sort(facts.dropped_fields);
  return &facts;
}

Release::Release() {
  static const Facts* const newest =
      Facts::For(Tables::Get().git_versions.size() - 1, {});
  facts_ = newest;
}

absl::StatusOr<Release> Release::Parse(absl::string_view version,
                                       absl::string_view gates) {
  const Words& known = Tables::Get().git_versions;
  const auto found =
      version.empty() ? known.end() - 1
                      : absl::c_find_if(known, [&](absl::string_view each) {
                          return MinorOf(each) ==
                                 MinorOf(absl::StripAsciiWhitespace(version));
                        });
  if (found == known.end()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "reckon has no Kubernetes \"", Printable(version), "\"; it has ",
        absl::StrJoin(All(), ", ", [](std::string* text, Release each) {
          *text += each.version();
        })));
  }
  const size_t column = found - known.begin();
  RECKON_ASSIGN_OR_RETURN(const Switches switches, ReadSwitches(gates, column));
  return Release(Facts::For(column, switches));
}

const std::vector<Release>& Release::All() {
  static const auto* const all = [] {
    auto* releases = new std::vector<Release>;
    for (size_t column = 0; column < Tables::Get().git_versions.size();
         ++column)
      releases->push_back(Release(Facts::For(column, {})));
    return releases;
  }();
  return *all;
}

int Release::minor() const { return facts_->minor; }
std::string Release::version() const { return absl::StrCat("1.", minor()); }
const std::string& Release::git_version() const { return facts_->git_version; }
const std::string& Release::switched_gates() const {
  return facts_->switched_gates;
}

std::string Release::ToString() const {
  return absl::StrCat(version(), switched_gates().empty() ? "" : " with ",
                      switched_gates());
}

bool Release::Has(absl::string_view gate) const {
  const auto found = facts_->gates.find(gate);
  RECKON_CHECK(found != facts_->gates.end());
  return found->second;
}

const std::vector<std::string>& Release::dropped_fields() const {
  return facts_->dropped_fields;
}

bool Release::Serves(absl::string_view version, absl::string_view kind) const {
  const auto gated = facts_->gated_kinds.find(kind);
  return gated != facts_->gated_kinds.end()
             ? gated->second
             : !absl::StrContains(version, "beta");
}

ReleaseChoice ReleaseChoice::FromEnvironment() {
  const auto variable = [](const char* name) {
    return std::string(absl::NullSafeStringView(std::getenv(name)));
  };
  return {variable("RECKON_KUBERNETES_VERSION"),
          variable("RECKON_FEATURE_GATES")};
}

ReleaseChoice ReleaseChoice::OverriddenBy(const ReleaseChoice& other) const {
  return {other.version.empty() ? version : other.version,
          absl::StrCat(gates, gates.empty() || other.gates.empty() ? "" : ",",
                       other.gates)};
}

}  // namespace reckon
