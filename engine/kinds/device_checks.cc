#include "engine/kinds/device_checks.h"

#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/kinds/checks.h"
#include "engine/kinds/go_form.h"
#include "model/cel/device_selector.h"
#include "model/json.h"

namespace reckon {
namespace {

constexpr size_t kMaxDataBytes = 10 << 10;

}  // namespace

void ValidateDeviceDriver(Field driver) {
  if (!driver.Require() && driver.release().Since(35)) return;
  driver.MaxBytes(63);
  for (const std::string& complaint :
       CheckDnsSubdomain(absl::AsciiStrToLower(driver.text()))) {
    driver.Invalid(driver.text(), complaint);
  }
}

void ValidatePoolName(Field name) {
  if (!name.Require()) return;
  name.MaxBytes(253);
  const bool numbers_segments =
      name.release().Since(36) &&
      absl::StrContains(name.path().text(), "results[");
  int index = 0;
  for (absl::string_view part : absl::StrSplit(name.text(), '/')) {
    const std::string segment = absl::StrCat("segment ", index++, ": ");
    if (numbers_segments && part.empty()) {
      name.Invalid(segment + "must not be empty");
      continue;
    }
    for (const std::string& complaint : CheckDnsSubdomain(part))
      name.Invalid(part, numbers_segments ? segment + complaint : complaint);
  }
}

void ValidateAttributeName(Field place, absl::string_view name) {
  const bool is_older = !place.release().Since(35);
  const auto refuse_empty = [&](absl::string_view why) {
    is_older ? place.Required(why) : place.Invalid("", why);
  };
  if (name.empty() && is_older) return place.Required("name required");
  const std::vector<absl::string_view> parts = absl::StrSplit(name, '/');
  if (parts.size() > 2) return;  // The API has no check for this.
  const Value domain = parts.front(), id = parts.back();
  if (parts.size() == 2 && domain.empty()) {
    refuse_empty("the domain must not be empty");
  } else if (parts.size() == 2) {
    ValidateDeviceDriver(place.Holding(domain));
  }
  if (id.empty() && parts.size() == 2)
    return refuse_empty("the name must not be empty");
  place.Holding(id).MaxBytes(32);
  place.Holding(id).Must(CheckCIdentifier);
}

void ValidateDeviceSelectors(Field selectors) {
  selectors.MaxItems(32);
  PatternSet patterns;
  for (const Field selector : selectors.items()) {
    if (!selector["cel"].Require()) continue;
    const Field text = selector["cel"]["expression"];
    text.MaxBytes(kMaxDataBytes);
    if (text.size() > kMaxDataBytes) continue;
    const absl::Status status =
        cel::CheckDeviceSelector(text.text(), text.release(), patterns);
    if (!status.ok()) text.Invalid(status.message());
  }
}

void ValidateUniqueItem(Field item, absl::string_view key, TextSet& seen) {
  if ((item.release().Since(35) ? item.Holding(item.value()[key]) : item[key])
          .Unique(seen))
    return;
  if (item.release().Since(36) &&
      !absl::EndsWith(item.schema()->name, ".Device"))
    item.errors().back().value = GoJsonOf(item.value(), item.schema());
}

void ValidateDeviceEffect(Field effect) {
  constexpr absl::string_view kEffects[] = {"NoExecute", "NoSchedule", "None"};
  effect.OneOf({kEffects, effect.release().Since(35) ? 3U : 2U});
}

void ValidateDeviceTaint(Field taint) {
  taint["key"].Must(CheckQualifiedName);
  taint["value"].Check(CheckLabelValue);
  if (taint["effect"].Require()) ValidateDeviceEffect(taint["effect"]);
}

void ValidateBindingConditions(Field device) {
  const Field needed = device["bindingConditions"];
  const Field failing = device["bindingFailureConditions"];
  for (const Field list : {needed, failing}) {
    list.MaxItems(4);
    for (const Field condition : list.items())
      condition.Must(CheckQualifiedName);
  }
  for (const Field list : {needed, failing}) {
    TextSet seen;
    for (const Field condition : list.items()) {
      condition.Unique(seen);
      if (list.key() == failing.key() &&
          needed.value().Contains(condition.value()))
        condition.Invalid(
            "bindingFailureConditions must not overlap with bindingConditions");
    }
  }
  if (!needed && failing)
    needed.Invalid(
        nullptr,
        "bindingConditions are required to use bindingFailureConditions");
  if (needed && !failing)
    failing.Invalid(
        nullptr,
        "bindingFailureConditions are required to use bindingConditions");
}

void ValidateOpaqueConfiguration(Field configuration) {
  const Field opaque = configuration["opaque"];
  if (!opaque.Require()) return;
  ValidateDeviceDriver(opaque["driver"]);
  if (!opaque["parameters"]) opaque["parameters"].Required();
  ValidateDriverData(opaque["parameters"]);
}

void ValidateDriverData(Field data) {
  if (!data) return;
  if (ToJson(data.value()).size() > kMaxDataBytes) {
    data.errors().push_back(FieldError::TooLong(data.path(), kMaxDataBytes));
  } else if (!data.value().is_object()) {
    data.Invalid("<value omitted>", "must be a valid JSON object");
  }
}

}  // namespace reckon
