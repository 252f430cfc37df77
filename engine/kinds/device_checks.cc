#include "engine/kinds/device_checks.h"

#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "engine/kinds/checks.h"
#include "model/cel/device_selector.h"
#include "model/json.h"

namespace reckon {
namespace {

constexpr size_t kMaxDataBytes = 10 << 10;

}  // namespace

void ValidateDeviceDriver(Field driver) {
  driver.Require();
  driver.MaxBytes(63);
  for (const std::string& complaint :
       CheckDnsSubdomain(absl::AsciiStrToLower(driver.text()))) {
    driver.Invalid(driver.text(), complaint);
  }
}

void ValidatePoolName(Field name) {
  if (!name.Require()) return;
  name.MaxBytes(253);
  for (absl::string_view part : absl::StrSplit(name.text(), '/')) {
    for (const std::string& complaint : CheckDnsSubdomain(part))
      name.Invalid(part, complaint);
  }
}

void ValidateAttributeName(Field place, absl::string_view name) {
  if (name.empty()) return place.Required("name required");
  const std::vector<absl::string_view> parts = absl::StrSplit(name, '/');
  if (parts.size() > 2) return;  // The API has no check for this.
  const Value domain = parts.front(), id = parts.back();
  if (parts.size() == 2 && domain.empty()) {
    place.Required("the domain must not be empty");
  } else if (parts.size() == 2) {
    ValidateDeviceDriver(place.Holding(domain));
  }
  if (id.empty()) return place.Required("the name must not be empty");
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
    const absl::Status status = cel::CheckDeviceSelector(text.text(), patterns);
    if (!status.ok()) text.Invalid(status.message());
  }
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
