#include "model/meta/selector.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "model/base/check.h"
#include "model/base/enum_table.h"
#include "model/meta/field_error.h"
#include "model/meta/names.h"

namespace reckon {

// Builds selectors from both of their forms.
class LabelSelectorParser {
 public:
  using Operator = LabelSelector::Operator;
  using Requirement = LabelSelector::Requirement;

  explicit LabelSelectorParser(absl::string_view text) : rest_(text) {}

  absl::StatusOr<LabelSelector> Parse() {
    LabelSelector selector;
    while (!Peek().empty()) {
      if (Peek() != "!" && !IsWord(Peek())) {
        return Unexpected(Peek(),
                          ", expected: !, identifier, or 'end of string'");
      }
      absl::StatusOr<Requirement> requirement = ParseRequirement();
      if (!requirement.ok()) {
        return absl::InvalidArgumentError(absl::StrCat(
            "unable to parse requirement: ", requirement.status().message()));
      }
      selector.requirements_.push_back(*std::move(requirement));
      const absl::string_view separator = Take();
      if (separator.empty()) break;
      if (separator != ",") {
        return Unexpected(separator, ", expected: ',' or 'end of string'");
      }
      if (Peek() != "!" && !IsWord(Peek())) {
        return Unexpected(Peek(), ", expected: identifier after ','");
      }
    }
    return Sorted(std::move(selector));
  }

  static LabelSelector Sorted(LabelSelector selector) {
    std::stable_sort(selector.requirements_.begin(),
                     selector.requirements_.end(),
                     [](const Requirement& a, const Requirement& b) {
                       return a.key < b.key;
                     });
    return selector;
  }

  static absl::StatusOr<Requirement> Checked(Requirement requirement) {
    const auto& [key, op, values] = requirement;
    std::vector<std::string> problems;
    const auto add = [&](const FieldPath& path, const Value& value,
                         absl::string_view detail) {
      if (!detail.empty())
        problems.push_back(FieldError::Invalid(path, value, detail).ToString());
    };
    add("key", key, absl::StrJoin(CheckQualifiedName(key), "; "));
    if ((op == Operator::kIn || op == Operator::kNotIn) && values.empty()) {
      add("values", nullptr,
          "for 'in', 'notin' operators, values set can't be empty");
    }
    if ((op == Operator::kExists || op == Operator::kAbsent) &&
        !values.empty()) {
      add("values", Value::Strings(values),
          "values set must be empty for exists and does not exist");
    }
    for (size_t i = 0; i < values.size(); ++i) {
      const FieldPath path = FieldPath("values").Index(i);
      int64_t number = 0;
      if ((op == Operator::kGreater || op == Operator::kLess) &&
          !absl::SimpleAtoi(values[i], &number)) {
        add(path, values[i],
            "for 'Gt', 'Lt' operators, the value must be an integer");
      }
      add(path.Key(key), values[i],
          absl::StrJoin(CheckLabelValue(values[i]), "; "));
    }
    if (problems.empty()) return requirement;
    return absl::InvalidArgumentError(JoinMessages(problems));
  }

 private:
  static constexpr absl::string_view kSymbols = "=!(),><";

  static bool IsWord(absl::string_view token) {
    return !token.empty() && !absl::StrContains(kSymbols, token.front());
  }

  static absl::Status Unexpected(absl::string_view token,
                                 absl::string_view expectation) {
    return absl::InvalidArgumentError(
        absl::StrCat("found '", token, "'", expectation));
  }

  // The next token; empty at the end.
  absl::string_view Peek() {
    rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    if (IsWord(rest_))
      return rest_.substr(0, rest_.find_first_of("=!(),>< \t\r\n"));
    const bool pair =
        absl::StartsWith(rest_, "==") || absl::StartsWith(rest_, "!=");
    return rest_.substr(0, pair ? 2 : 1);
  }

  absl::string_view Take() {
    const absl::string_view token = Peek();
    rest_.remove_prefix(token.size());
    return token;
  }

  bool AtRequirementEnd() { return Peek().empty() || Peek() == ","; }

  absl::StatusOr<Requirement> ParseRequirement() {
    const bool negated = Peek() == "!";
    if (negated) Take();
    const std::string key(Take());
    if (!IsWord(key)) return Unexpected(key, ", expected: identifier");
    if (const Complaints complaints = CheckQualifiedName(key);
        !complaints.empty()) {
      return absl::InvalidArgumentError(
          FieldError::Invalid({}, key, absl::StrJoin(complaints, "; "))
              .ToString());
    }
    Requirement requirement{key,
                            negated ? Operator::kAbsent : Operator::kExists};
    if (negated || AtRequirementEnd()) return requirement;

    RECKON_ASSIGN_OR_RETURN(requirement.op, ParseOperator());
    if (requirement.op == Operator::kIn || requirement.op == Operator::kNotIn) {
      RECKON_ASSIGN_OR_RETURN(requirement.values, ParseSet());
    } else if (AtRequirementEnd()) {
      requirement.values = {""};
    } else if (IsWord(Peek())) {
      requirement.values = {std::string(Take())};
    } else {
      return Unexpected(Peek(), ", expected: identifier");
    }
    return Checked(std::move(requirement));
  }

  absl::StatusOr<Operator> ParseOperator() {
    const absl::string_view token = Take();
    if (token == "=" || token == "==") return Operator::kEquals;
    if (token == "!=") return Operator::kNotEquals;
    if (token == "in") return Operator::kIn;
    if (token == "notin") return Operator::kNotIn;
    if (token == ">") return Operator::kGreater;
    if (token == "<") return Operator::kLess;
    return Unexpected(token, ", expected: in, notin, =, ==, !=, gt, lt");
  }

  // "(a,b)". A missing value is the empty one.
  absl::StatusOr<std::vector<std::string>> ParseSet() {
    if (Peek() != "(") return Unexpected(Peek(), " expected: '('");
    Take();
    std::set<std::string> values;
    while (true) {
      const bool present = IsWord(Peek());
      const bool first = values.empty();
      values.emplace(present ? Take() : "");
      const absl::string_view separator = Take();
      if (separator == ")") return std::vector(values.begin(), values.end());
      if (separator == ",") continue;
      return Unexpected(separator, present ? ", expected: ',' or ')'"
                                   : first
                                       ? ", expected: ',', ')' or identifier"
                                       : ", expected: ',', or identifier");
    }
  }

  absl::string_view rest_;
};

absl::StatusOr<LabelSelector> LabelSelector::Parse(absl::string_view text) {
  return LabelSelectorParser(text).Parse();
}

absl::StatusOr<LabelSelector> LabelSelector::FromValue(const Value& selector) {
  LabelSelector result;
  result.selects_nothing_ = selector.is_null();
  for (const Member& label : selector["matchLabels"].members()) {
    RECKON_ASSIGN_OR_RETURN(
        result.requirements_.emplace_back(),
        LabelSelectorParser::Checked({label.name.copy_string(),
                                      Operator::kEquals,
                                      {label.value.copy_string()}}));
  }
  for (const Value& expression : selector["matchExpressions"].items()) {
    Requirement requirement{expression["key"].copy_string()};
    const absl::string_view op = expression["operator"].as_string();
    if (op == "In") {
      requirement.op = Operator::kIn;
    } else if (op == "NotIn") {
      requirement.op = Operator::kNotIn;
    } else if (op == "Exists") {
      requirement.op = Operator::kExists;
    } else if (op == "DoesNotExist") {
      requirement.op = Operator::kAbsent;
    } else {
      return absl::InvalidArgumentError(
          absl::StrCat(Quoted(op), " is not a valid label selector operator"));
    }
    for (const Value& value : expression["values"].items()) {
      requirement.values.push_back(value.copy_string());
    }
    RECKON_ASSIGN_OR_RETURN(
        result.requirements_.emplace_back(),
        LabelSelectorParser::Checked(std::move(requirement)));
  }
  return LabelSelectorParser::Sorted(std::move(result));
}

bool LabelSelector::Matches(const Value& labels) const {
  const auto holds = [&](const Requirement& requirement) {
    const Value* label = labels.Find(requirement.key);
    const std::vector<std::string>& values = requirement.values;
    const bool listed =
        label != nullptr && std::find(values.begin(), values.end(),
                                      label->as_string()) != values.end();
    switch (requirement.op) {
      case Operator::kEquals:
      case Operator::kIn:
        return listed;
      case Operator::kNotEquals:
      case Operator::kNotIn:
        return !listed;
      case Operator::kExists:
        return label != nullptr;
      case Operator::kAbsent:
        return label == nullptr;
      case Operator::kGreater:
      case Operator::kLess:
        break;
    }
    int64_t actual = 0;
    int64_t bound = 0;
    return label != nullptr && absl::SimpleAtoi(label->as_string(), &actual) &&
           absl::SimpleAtoi(values[0], &bound) &&
           (requirement.op == Operator::kGreater ? actual > bound
                                                 : actual < bound);
  };
  return !selects_nothing_ &&
         std::all_of(requirements_.begin(), requirements_.end(), holds);
}

std::string LabelSelector::ToString() const {
  // What comes before the key, after it, and after the values, by operator.
  static constexpr auto kSyntax =
      MakeEnumTable<Operator, std::array<absl::string_view, 3>>(
          {{Operator::kEquals, {"", "=", ""}},
           {Operator::kNotEquals, {"", "!=", ""}},
           {Operator::kIn, {"", " in (", ")"}},
           {Operator::kNotIn, {"", " notin (", ")"}},
           {Operator::kExists, {"", "", ""}},
           {Operator::kAbsent, {"!", "", ""}},
           {Operator::kGreater, {"", ">", ""}},
           {Operator::kLess, {"", "<", ""}}});
  std::string text;
  for (Requirement requirement : requirements_) {
    const auto& [before, between, after] = kSyntax[requirement.op];
    std::sort(requirement.values.begin(), requirement.values.end());
    absl::StrAppend(&text, text.empty() ? "" : ",", before, requirement.key,
                    between, absl::StrJoin(requirement.values, ","), after);
  }
  return text;
}

}  // namespace reckon
