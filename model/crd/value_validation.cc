#include <algorithm>
#include <cmath>
#include <deque>
#include <iterator>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "model/base/complaint_limits.h"
#include "model/base/go_format.h"
#include "model/base/utf8.h"
#include "model/crd/correlation.h"
#include "model/crd/trail.h"
#include "model/crd/validation.h"
#include "model/json.h"
#include "re2/re2.h"

namespace reckon {
namespace {

using Type = Schema::Type;

// Allows for the rounding of a division, though only upwards.
bool IsWhole(double number) {
  const double whole = std::trunc(number);
  return std::abs(number) < 0x1p53 &&
         (number == whole ||
          (whole > 0 && (number - whole) / (number + whole) < 1e-9));
}

// An integer is compared with a bound that has lost its fraction.
int64_t Truncated(double bound) {
  return std::abs(bound) < 0x1p63 ? static_cast<int64_t>(bound) : INT64_MIN;
}

bool HasType(const Value& value, Type type) {
  const bool integer =
      value.is_int() || (value.is_double() && IsWhole(value.as_double()));
  switch (type) {
    case Type::kObject:
      return value.is_object();
    case Type::kArray:
      return value.is_array();
    case Type::kString:
      return value.is_string();
    case Type::kInteger:
      return integer;
    case Type::kNumber:
      return value.is_number();
    case Type::kBoolean:
      return value.is_bool();
    case Type::kIntOrString:
      return integer || value.is_string();
    case Type::kAny:
      break;
  }
  return false;
}

absl::string_view TypeName(const CustomSchema& schema) {
  return schema.type == Type::kIntOrString ? "integer,string"
                                           : schema.source["type"].as_string();
}

// One value under one schema.
struct Place {
  const Value& value;
  const Value* old;
  const CustomSchema& schema;
  const Trail& trail;
};

class Validator {
 public:
  // An alternative is a schema under allOf, anyOf, oneOf or not.
  Validator(const FieldPath& base, Release release, bool in_alternative)
      : base_(base), release_(release), in_alternative_(in_alternative) {}

  // Checks it and forgives the errors of what has not changed.
  void CheckRatcheting(const Place& at) {
    if (at.old != nullptr && at.value.SameAs(*at.old) &&
        !at.schema.has_undeclared_members && !in_alternative_) {
      return;
    }
    const size_t before = errors_.size();
    Check(at);
    if (errors_.size() > before && at.old != nullptr &&
        (in_alternative_ ? at.value == *at.old
                         : IsUnchanged(at.value, *at.old, at.schema))) {
      errors_.resize(before);
    }
  }

  void MoveErrorsTo(FieldErrors& errors) {
    std::move(errors_.begin(), errors_.end(), std::back_inserter(errors));
  }

 private:
  void Check(const Place& at) {
    if (errors_.size() > kMaxComplaints) return;
    CheckType(at);
    if (at.value.is_null()) return CheckEnum(at);
    CheckAnyOf(at);
    CheckOneOf(at);
    CheckAllOfAndNot(at);
    if (at.value.is_string()) {
      CheckString(at);
      CheckFormat(at);
    }
    if (at.value.is_number()) CheckNumber(at);
    if (at.value.is_array()) CheckArray(at);
    CheckEnum(at);
    if (at.value.is_object()) CheckObject(at);
    progress_ += at.value.is_number() || at.value.is_array() ? 6 : 5;
  }

  bool HasTextFormat(const Place& at) const {
    return at.schema.format_check != nullptr &&
           HasFormat(at.schema.format, release_);
  }
  bool HasNumberFormat(const Place& at) const {
    return release_.Since(35) &&
           IsNumberFormat(TypeName(at.schema), at.schema.format);
  }

  void CheckType(const Place& at) {
    const Type type = at.schema.type;
    const bool formatted = HasTextFormat(at) || HasNumberFormat(at);
    if (type == Type::kAny && !formatted) return;
    progress_ += 1;
    const bool textual = at.value.is_string() || at.value.is_array();
    const bool numeric = type == Type::kInteger || type == Type::kNumber ||
                         type == Type::kIntOrString;
    if (at.value.is_null()
            ? at.schema.nullable || type == Type::kAny
            : HasType(at.value, type) || (formatted && textual && !numeric)) {
      progress_ += 1;
    } else if (formatted && !textual && !at.value.is_null()) {
      WrongType(at, at.schema.format,
                at.value.is_int()      ? "int64"
                : at.value.is_double() ? "float64"
                                       : "");
    } else {
      WrongType(at, TypeName(at.schema), at.value.type_name());
    }
  }

  void CheckEnum(const Place& at) {
    const Value& allowed = at.schema.allowed_values;
    if (allowed.empty() ||
        (!at.value.is_null() && allowed.Contains(at.value))) {
      return;
    }
    std::deque<std::string> encoded;
    std::vector<absl::string_view> texts;
    for (const Value& each : allowed.items()) {
      texts.push_back(each.is_string() ? each.as_string()
                                       : encoded.emplace_back(ToJson(each)));
    }
    errors_.push_back(
        FieldError::NotSupported(PathOf(at.trail), at.value, texts));
  }

  void CheckString(const Place& at) {
    const absl::string_view text = at.value.as_string();
    const auto& [min, max] = at.schema.length;
    const int64_t length =
        min || max ? static_cast<int64_t>(CountCodePoints(text)) : 0;
    const CompiledPattern* pattern = at.schema.pattern;
    if (max && length > *max) {
      errors_.push_back(FieldError::TooLong(PathOf(at.trail), *max));
    } else if (min && length < *min) {
      Invalid(at, at.value,
              absl::StrCat("should be at least ", *min, " chars long"));
    } else if (pattern != nullptr &&
               !(pattern->ok() &&
                 RE2::PartialMatch({text.data(), text.size()}, ***pattern))) {
      Invalid(at, at.value,
              absl::StrCat("should match '",
                           at.schema.source["pattern"].as_string(), "'"));
    }
  }

  void CheckFormat(const Place& at) {
    if (!HasTextFormat(at)) return;
    progress_ += 1;
    if (!at.schema.format_check(at.value.as_string())) {
      WrongType(at, at.schema.format, at.value.as_string());
    }
  }

  void CheckRange(const Place& at) {
    const absl::string_view format =
        HasNumberFormat(at) ? at.schema.format : absl::string_view();
    const double number = at.value.as_double();
    if (at.schema.type == Type::kInteger
            ? (at.value.is_int() ||
               (number == std::trunc(number) && std::abs(number) < 0x1p63)) &&
                  (format != "int32" || (number >= -0x1p31 && number < 0x1p31))
            : format != "float" ||
                  std::abs(number) <= std::numeric_limits<float>::max()) {
      return;
    }
    errors_.push_back(FieldError::Invalid(
        base_, "",
        absl::StrCat("Checked value must be of type ", TypeName(at.schema),
                     format.empty() ? " (default format)" : " with format ",
                     format, " in ", at.trail.path().text())));
  }

  void CheckNumber(const Place& at) {
    if (release_.Since(35)) CheckRange(at);
    if (at.schema.multiple_of) CheckMultiple(at, *at.schema.multiple_of);
    if (at.schema.minimum) CheckBound(at, *at.schema.minimum, /*upper=*/false);
    if (at.schema.maximum) CheckBound(at, *at.schema.maximum, /*upper=*/true);
  }

  static std::string FormatLike(const Value& value, double number) {
    return value.is_int() ? absl::StrCat(Truncated(number)) : GoFloat(number);
  }

  void CheckBound(const Place& at, CustomSchema::Bound bound, bool upper) {
    const std::partial_ordering order =
        at.value.is_int() ? std::partial_ordering(at.value.as_int() <=>
                                                  Truncated(bound.limit))
                          : at.value.as_double() <=> bound.limit;
    if (order == 0 ? !bound.exclusive : (order < 0) == upper) return;
    Invalid(at, at.value,
            absl::StrCat("should be ", upper ? "less" : "greater", " than ",
                         bound.exclusive ? "" : "or equal to ",
                         FormatLike(at.value, bound.limit)));
  }

  void CheckMultiple(const Place& at, double factor) {
    const bool integer = at.value.is_int();
    if (integer ? Truncated(factor) <= 0 : factor <= 0) {
      errors_.push_back(FieldError::Invalid(
          PathOf(at.trail), integer ? Value(Truncated(factor)) : Value(factor),
          absl::StrCat("factor MultipleOf declared for ",
                       at.trail.path().text(),
                       " must be positive: ", FormatLike(at.value, factor))));
      return;
    }
    const double number = at.value.as_double();
    if (integer
            ? at.value.as_int() % Truncated(factor) != 0
            : !IsWhole(factor < 1 ? 1 / factor * number : number / factor)) {
      Invalid(at, at.value,
              "should be a multiple of " + FormatLike(at.value, factor));
    }
  }

  void CheckCount(const Place& at, const CustomSchema::Range& range,
                  absl::string_view what) {
    const auto count = static_cast<int64_t>(at.value.size());
    if (range.min && count < *range.min) {
      Invalid(at, count,
              absl::StrCat("should have at least ", *range.min, " ", what));
    }
    if (range.max && count > *range.max) {
      errors_.push_back(
          FieldError::TooMany(PathOf(at.trail), count, *range.max));
    }
  }

  void CheckArray(const Place& at) {
    if (at.schema.elements != nullptr) {
      OldItems old_items(at.schema, at.old);
      for (size_t i = 0; i < at.value.size(); ++i) {
        const Value& item = at.value.item(i);
        CheckRatcheting({item, old_items.Find(item, i), *at.schema.elements,
                         at.trail.Index(i)});
      }
    }
    CheckCount(at, at.schema.item_count, "items");
  }

  void CheckObject(const Place& at) {
    CheckCount(at, at.schema.member_count, "properties");
    const bool is_root = at.schema.is_resource && !at.schema.embedded_resource;
    for (const Member& member : at.value.members()) {
      const absl::string_view key = member.key();
      if (const CustomSchema* schema = at.schema.ForMember(key)) {
        // The old object was given these by conversion.
        const bool is_type = is_root && (key == "apiVersion" || key == "kind");
        const Value* old = at.old && !is_type ? at.old->Find(key) : nullptr;
        CheckRatcheting({member.value, old, *schema, at.trail.Child(key)});
      } else if (at.schema.allows_any_member == false) {
        errors_.push_back(FieldError::Invalid(
            PathOf(at.trail), key,
            absl::StrCat(at.trail.path().text(), ".", key,
                         " in body is a forbidden property")));
      }
    }
    for (const Value& name : at.schema.required_members.items()) {
      if (at.value.Has(name.as_string())) continue;
      errors_.push_back(
          FieldError::Required(PathOf(at.trail.Child(name.as_string()))));
    }
  }

  Validator Try(const Place& at, const CustomSchema& alternative) const {
    Validator trial(base_, release_, /*in_alternative=*/true);
    trial.Check({at.value, at.old, alternative, at.trail});
    return trial;
  }

  // How many alternatives fit, and the one that came closest if none did.
  std::pair<int, Validator> TryEach(
      const Place& at, const std::vector<const CustomSchema*>& schemas) const {
    int fitting = 0;
    std::optional<Validator> closest;
    for (const CustomSchema* schema : schemas) {
      Validator trial = Try(at, *schema);
      const bool fits = trial.errors_.empty();
      if (fitting == 0 &&
          (fits || !closest || trial.progress_ > closest->progress_)) {
        closest.emplace(std::move(trial));
      }
      fitting += fits;
    }
    return {fitting, *std::move(closest)};
  }

  void CheckAnyOf(const Place& at) {
    if (at.schema.any_of.empty()) return;
    auto [fitting, closest] = TryEach(at, at.schema.any_of);
    if (fitting == 0) Unfit(at, "must validate at least one schema (anyOf)");
    Adopt(closest);
  }

  void CheckOneOf(const Place& at) {
    if (at.schema.one_of.empty()) return;
    auto [fitting, closest] = TryEach(at, at.schema.one_of);
    if (fitting != 1) {
      Unfit(at,
            "must validate one and only one schema (oneOf). Found " +
                (fitting == 0 ? std::string("none valid")
                              : absl::StrCat(fitting, " valid alternatives")));
    }
    if (fitting <= 1) Adopt(closest);
  }

  void CheckAllOfAndNot(const Place& at) {
    size_t fitting = 0;
    for (const CustomSchema* schema : at.schema.all_of) {
      Validator trial = Try(at, *schema);
      fitting += trial.errors_.empty();
      Adopt(trial);
    }
    if (fitting != at.schema.all_of.size()) {
      Unfit(at, absl::StrCat("must validate all the schemas (allOf)",
                             fitting == 0 ? ". None validated" : ""));
    }
    if (at.schema.negated && Try(at, *at.schema.negated).errors_.empty()) {
      Unfit(at, "must not validate the schema (not)");
    }
  }

  void Adopt(Validator& trial) {
    trial.MoveErrorsTo(errors_);
    progress_ += trial.progress_;
  }

  // A cause's field starts at the base, but its message does not.
  FieldPath PathOf(const Trail& trail) const {
    const FieldPath below = trail.path();
    return below.text().empty() ? base_ : base_.Child(below.text());
  }

  void Invalid(const Place& at, const Value& shown, absl::string_view why) {
    errors_.push_back(FieldError::Invalid(
        PathOf(at.trail), shown,
        absl::StrCat(at.trail.path().text(), " in body ", why)));
    if (shown.is_double()) errors_.back().value = GoFloat(shown.as_double());
  }

  void WrongType(const Place& at, absl::string_view wanted,
                 absl::string_view found) {
    errors_.push_back(FieldError::TypeInvalid(
        PathOf(at.trail), found,
        absl::StrCat(at.trail.path().text(), " in body must be of type ",
                     wanted, ": ", Quoted(found))));
  }

  void Unfit(const Place& at, absl::string_view why) {
    errors_.push_back(FieldError::Invalid(
        base_, "", absl::StrCat(Quoted(at.trail.path().text()), " ", why)));
  }

  const FieldPath& base_;
  const Release release_;
  const bool in_alternative_;
  FieldErrors errors_;
  // The checks that applied, weighted as the API server counts them. Of failing
  // alternatives it reports the first with the most.
  int64_t progress_ = 0;
};

}  // namespace

void ValidateValue(const Value& value, const Value* old,
                   const CustomSchema& schema, const FieldPath& path,
                   FieldErrors& errors, Release release) {
  Validator validator(path, release, /*in_alternative=*/false);
  validator.CheckRatcheting({value, old, schema, Trail()});
  validator.MoveErrorsTo(errors);
}

}  // namespace reckon
