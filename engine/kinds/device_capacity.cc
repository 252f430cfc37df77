#include "engine/kinds/device_capacity.h"

#include "absl/strings/str_cat.h"
#include "engine/kinds/device_checks.h"
#include "model/meta/quantity.h"

namespace reckon {
namespace {

Quantity AmountOf(Field field) { return Quantity::Of(field.value()); }

void ValidateValidValues(Field values, Field preset, Field total) {
  values.MaxItems(10);
  TextSet seen;
  for (const Field value : values.items()) {
    if (value.index() > 0 &&
        AmountOf(values.Item(value.index() - 1)) > AmountOf(value))
      value.Invalid("values must be sorted in ascending order");
    if (AmountOf(value) > AmountOf(total))
      value.Invalid(
          absl::StrCat("option is larger than capacity value: ", total.text()));
    value.Unique(seen);
  }
  if (!seen.contains(preset.text()))
    values.Invalid(preset.value(),
                   "default value is not valid according to the requestPolicy");
}

void ValidateValidRange(Field range, Field preset, Field total) {
  const Field low = range["min"];
  const Field high = range["max"];
  const Field step = range["step"];
  if (!low.Require("required when validRange is defined")) return;
  const auto demand = [](Field lesser, Field greater, Field place, Field shown,
                         absl::string_view why, Field named) {
    if (lesser && greater && AmountOf(lesser) > AmountOf(greater))
      place.Invalid(shown.value(), absl::StrCat(why, named.text()));
  };
  demand(low, total, low, low, "min is larger than capacity value: ", total);
  demand(low, preset, range["default"], preset,
         "default is less than min: ", low);
  demand(low, high, high, low, "min is larger than max: ", high);
  demand(high, total, high, high, "max is larger than capacity value: ", total);
  demand(preset, high, range["default"], preset,
         "default is more than max: ", high);
  if (!step) return;
  if (AmountOf(step).sign() <= 0)
    return step.Invalid("must be greater than zero");
  if (const Quantity next = AmountOf(low) + AmountOf(step);
      next > AmountOf(total))
    step.Invalid(
        absl::StrCat("one step ", next.ToString(),
                     " is larger than capacity value: ", total.text()));
  for (const Field stop : {preset, high}) {
    if (!stop || (AmountOf(stop) - AmountOf(low)).MilliValue() %
                         AmountOf(step).MilliValue() ==
                     0)
      continue;
    step.Invalid(stop.value(),
                 absl::StrCat("value is not a multiple of a given step (",
                              step.text(), ") from (", low.text(), ")"));
  }
}

}  // namespace

void ValidateCounterSets(Field sets, absl::string_view key, size_t most) {
  if (sets.size() > most) return sets.MaxItems(most);
  TextSet names;
  for (const Field set : sets.items()) {
    set[key].Require(CheckDnsLabel);
    const Field counters = set["counters"];
    counters.Require();
    counters.MaxItems(32);
    for (const Member& counter : counters.value().members())
      counters.Holding(counter.name).Must(CheckDnsLabel);
    ValidateUniqueItem(set, key, names);
  }
}

void ValidateRequestPolicy(Field capacity, bool is_shared) {
  const Field policy = capacity["requestPolicy"];
  if (!is_shared) return policy.Forbid("allowMultipleAllocations must be true");
  const Field values = policy["validValues"];
  const Field range = policy["validRange"];
  const Field preset = policy["default"];
  if (values && range) {
    return policy.Forbidden(
        R"(exactly one policy can be specified, cannot specify "validValues" and "validRange" at the same time)");
  }
  if ((!values && !range) ||
      !preset.Require(absl::StrCat(
          "required when ", (values ? values : range).key(), " is defined")))
    return;
  values ? ValidateValidValues(values, preset, capacity["value"])
         : ValidateValidRange(range, preset, capacity["value"]);
}

}  // namespace reckon
