#include "engine/views/cells.h"

#include <cstdint>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "model/base/timestamp.h"
#include "model/meta/selector.h"
#include "model/object.h"

namespace reckon::cells {
namespace {

// "90s", "5m30s", "3h", "2y10d".
std::string ShortDuration(absl::Duration duration) {
  struct Unit {
    int64_t seconds;
    const char* letter;
  };
  constexpr Unit kSecond = {1, "s"};
  constexpr Unit kMinute = {60, "m"};
  constexpr Unit kHour = {3600, "h"};
  constexpr Unit kDay = {24 * kHour.seconds, "d"};
  constexpr Unit kYear = {365 * kDay.seconds, "y"};
  // A remainder is shown in the minor unit, so never if both are the same.
  constexpr struct {
    int64_t below;
    Unit major;
    Unit minor;
  } kRanges[] = {
      {2 * kMinute.seconds, kSecond, kSecond},
      {10 * kMinute.seconds, kMinute, kSecond},
      {3 * kHour.seconds, kMinute, kMinute},
      {8 * kHour.seconds, kHour, kMinute},
      {2 * kDay.seconds, kHour, kHour},
      {8 * kDay.seconds, kDay, kHour},
      {2 * kYear.seconds, kDay, kDay},
      {8 * kYear.seconds, kYear, kDay},
  };
  const int64_t seconds = absl::ToInt64Seconds(duration);
  // A second of skew between clocks is forgiven.
  if (seconds < 0) return seconds == -1 ? "0s" : "<invalid>";
  for (const auto& [below, major, minor] : kRanges) {
    if (seconds >= below) continue;
    const int64_t rest = seconds % major.seconds / minor.seconds;
    return absl::StrCat(seconds / major.seconds, major.letter,
                        rest == 0 ? "" : absl::StrCat(rest, minor.letter));
  }
  return absl::StrCat(seconds / kYear.seconds, kYear.letter);
}

}  // namespace

std::string TextOf(const Value& value) {
  return value.is_int() ? absl::StrCat(value.as_int()) : value.copy_string();
}

std::vector<std::string> Pluck(const Value& list, absl::string_view field) {
  std::vector<std::string> texts;
  texts.reserve(list.size());
  for (const Value& item : list.items()) texts.push_back(TextOf(item[field]));
  return texts;
}

std::string Abridged(std::vector<std::string> items, size_t shown,
                     absl::string_view separator) {
  if (items.size() <= shown) return absl::StrJoin(items, separator);
  const size_t hidden = items.size() - shown;
  items.resize(shown);
  return absl::StrCat(absl::StrJoin(items, separator), " + ", hidden,
                      " more...");
}

Value Text(const Value& value) { return TextOf(value); }
Value Verbatim(const Value& value) { return value; }
Value Integer(const Value& value) { return value.as_int(); }
Value Boolean(const Value& value) { return value.as_bool(); }
Value TrueOrFalse(const Value& value) {
  return value.as_bool() ? "True" : "False";
}
Value Count(const Value& list_or_map) { return list_or_map.size(); }

Value Joined(const Value& strings) {
  return absl::StrJoin(strings.items(), ",",
                       [](std::string* out, const Value& item) {
                         absl::StrAppend(out, item.as_string());
                       });
}

Value Names(const Value& list) {
  return absl::StrJoin(Pluck(list, "name"), ",");
}

Value Labels(const Value& labels) {
  if (labels.empty()) return "<none>";
  return absl::StrJoin(
      labels.members(), ",", [](std::string* out, const Member& label) {
        absl::StrAppend(out, label.key(), "=", label.value.as_string());
      });
}

Value Selector(const Value& label_selector) {
  const absl::StatusOr<LabelSelector> selector =
      LabelSelector::FromValue(label_selector);
  if (!selector.ok()) return "<error>";
  const std::string text = selector->ToString();
  return text.empty() ? "<none>" : text;
}

Value KindAndName(const Value& reference) {
  return absl::StrCat(reference["kind"].as_string(), "/",
                      reference["name"].as_string());
}

Value NamespaceAndName(const Value& reference) {
  if (reference.is_null()) return "";
  return absl::StrCat(reference["namespace"].as_string(), "/",
                      reference["name"].as_string());
}

Value Seconds(const Value& seconds) {
  return seconds.is_null() ? ""
                           : ShortDuration(absl::Seconds(seconds.as_int()));
}

Value Age(const Value& timestamp, absl::Time now) {
  if (timestamp.empty()) return "<unknown>";
  const std::optional<absl::Time> time = ParseTimestamp(timestamp.as_string());
  return time ? ShortDuration(now - *time) : "<invalid>";
}

}  // namespace reckon::cells
