// LimitRanger: a namespace's defaults and bounds for resources.

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "engine/admission/plugins.h"
#include "engine/kinds/defaults.h"
#include "model/meta/quantity.h"
#include "model/object.h"
#include "model/quota/amounts.h"

namespace reckon {
namespace {

using Messages = std::vector<std::string>;

// Fills in `type` ("requests" or "limits"), and notes what it set.
Value WithResourceDefaults(const Value& container, absl::string_view type,
                           const Value& defaults, absl::string_view noun,
                           Messages& notes) {
  const Value& own = container["resources"][type];
  std::vector<absl::string_view> added;
  for (const Member& entry : defaults.members()) {
    if (!own.Has(entry.key())) added.push_back(entry.key());
  }
  if (added.empty()) return container;
  notes.push_back(absl::StrCat(absl::StrJoin(added, ", "), " ",
                               type.substr(0, type.size() - 1), " for ", noun,
                               " ", container["name"].as_string()));
  return container.WithPath({"resources", type},
                            WithDefaultMembers(own, defaults));
}

void CheckBounds(const Value& item, const Value& resources, Messages& errors) {
  const absl::string_view type = item["type"].as_string();
  const bool is_claim = type == "PersistentVolumeClaim";
  for (const bool is_max : {false, true}) {
    // A claim has no limit, so its request meets both bounds.
    const bool limit_first = is_max && !is_claim;
    for (const Member& bound : item[is_max ? "max" : "min"].members()) {
      const std::string rule =
          absl::StrCat(is_max ? "maximum " : "minimum ", bound.key(),
                       " usage per ", type, " is ", bound.value.as_string());
      for (const bool is_limit : {limit_first, !limit_first}) {
        const absl::string_view noun = is_limit ? "limit" : "request";
        const Value& amount =
            resources[is_limit ? "limits" : "requests"][bound.key()];
        const auto order = Quantity::Of(amount) <=> Quantity::Of(bound.value);
        if (amount.is_null() && is_limit == limit_first) {
          errors.push_back(absl::StrCat(rule, ".  No ", noun, " is specified"));
          break;
        }
        if (!amount.is_null() && (is_max ? order > 0 : order < 0)) {
          errors.push_back(
              absl::StrCat(rule, ", but ", noun, " is ", amount.as_string()));
          break;
        }
      }
    }
  }
  for (const Member& bound : item["maxLimitRequestRatio"].members()) {
    const std::string rule =
        absl::StrCat(bound.key(), " max limit to request ratio per ", type,
                     " is ", bound.value.as_string(), ", but ");
    const double request =
        Quantity::Of(resources["requests"][bound.key()]).AsDouble();
    const double limit =
        Quantity::Of(resources["limits"][bound.key()]).AsDouble();
    if (request == 0 || limit == 0) {
      const absl::string_view noun = request == 0 ? "request" : "limit";
      errors.push_back(
          absl::StrCat(rule, "no ", noun, " is specified or ", noun, " is 0"));
    } else if (limit / request > Quantity::Of(bound.value).AsDouble() + 1e-9) {
      errors.push_back(
          absl::StrFormat("%sprovided ratio is %f", rule, limit / request));
    }
  }
}

void CheckItem(const Value& item, const Admission& admission,
               Messages& errors) {
  const absl::string_view type = item["type"].as_string();
  const Value& spec = admission.object["spec"];
  if (type == "Container") {
    for (absl::string_view list : {"containers", "initContainers"}) {
      for (const Value& container : spec[list].items()) {
        CheckBounds(item, container["resources"], errors);
      }
    }
  } else if (type == admission.kind.kind) {
    CheckBounds(
        item,
        type == "Pod"
            ? Value::Object({{"limits", PodAmounts(spec, "limits")},
                             {"requests", PodAmounts(spec, "requests")}})
            : spec["resources"],
        errors);
  }
}

}  // namespace

ApiStatus ApplyLimitRangeDefaults(Admission& admission) {
  admission.context.state.ForEach(
      "limitranges", admission.ns, [&](const Value& range) {
        Value requests, limits;
        for (const Value& item : range["spec"]["limits"].items()) {
          if (item["type"].as_string() != "Container") continue;
          requests = WithDefaultMembers(item["defaultRequest"], requests);
          limits = WithDefaultMembers(item["default"], limits);
        }
        Messages notes;
        Value spec = admission.object["spec"];
        for (absl::string_view list : {"containers", "initContainers"}) {
          const absl::string_view noun =
              list == "containers" ? "container" : "init container";
          spec = WithEachItem(spec, list, [&](const Value& container) {
            return WithResourceDefaults(
                WithResourceDefaults(container, "requests", requests, noun,
                                     notes),
                "limits", limits, noun, notes);
          });
        }
        if (notes.empty()) return;
        admission.object =
            admission.object.With("spec", spec)
                .WithPath(
                    {"metadata", "annotations", "kubernetes.io/limit-ranger"},
                    "LimitRanger plugin set: " + absl::StrJoin(notes, "; "));
      });
  return {};
}

ApiStatus CheckLimitRanges(const Admission& admission) {
  if (IsDeleting(admission.old)) return {};
  Messages errors;
  admission.context.state.ForEach(
      "limitranges", admission.ns, [&](const Value& range) {
        if (!errors.empty()) return;
        for (const Value& item : range["spec"]["limits"].items()) {
          CheckItem(item, admission, errors);
        }
      });
  return errors.empty() ? ApiStatus() : Refuse(admission, JoinMessages(errors));
}

}  // namespace reckon
