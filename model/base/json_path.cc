#include "model/base/json_path.h"

#include <compare>
#include <cstdint>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "model/json.h"

namespace reckon {
namespace {

// Descents and unions multiply, so a short path could search for ever.
constexpr int kMaxVisits = 100'000;
constexpr int kMaxIndex = 1 << 30;

// Negative bounds count from the end.
struct Slice {
  int start = 0;
  std::optional<int> end;
  int stride = 1;
};

std::optional<Slice> ParseSlice(absl::string_view text) {
  Slice slice;
  if (text == "*") return slice;
  const std::vector<absl::string_view> parts = absl::StrSplit(text, ':');
  std::optional<int> numbers[3];
  if (parts.size() > std::size(numbers)) return std::nullopt;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].empty()) continue;
    int number = 0;
    if (!absl::SimpleAtoi(parts[i], &number) || number > kMaxIndex) {
      return std::nullopt;
    }
    numbers[i] = number;
  }
  slice = {numbers[0].value_or(0), numbers[1], numbers[2].value_or(1)};
  if (parts.size() == 1 && slice.start != -1) slice.end = slice.start + 1;
  if (slice.stride <= 0) return std::nullopt;
  return slice;
}

bool IsQuoted(absl::string_view text, char quote) {
  return text.size() >= 2 && text.front() == quote && text.back() == quote;
}

// Values of different types have no order, and so satisfy no comparison.
bool Satisfies(const Value& left, absl::string_view comparison,
               const Value& right) {
  std::partial_ordering order = std::partial_ordering::unordered;
  if (left.is_string() && right.is_string()) {
    order = left.as_string().compare(right.as_string()) <=> 0;
  } else if (left.is_number() && right.is_number()) {
    order = left.as_double() <=> right.as_double();
  } else if (left.is_bool() && right.is_bool()) {
    order = left.as_bool() <=> right.as_bool();
  }
  if (comparison == "!=") return std::is_lt(order) || std::is_gt(order);
  return (std::is_lt(order) && comparison[0] == '<') ||
         (std::is_gt(order) && comparison[0] == '>') ||
         (std::is_eq(order) && comparison.back() == '=');
}

}  // namespace

struct JsonPath::Step {
  enum class Type { kField, kChildren, kDescent, kSlices, kFilter };
  // A path from the item, or else a literal.
  struct Operand {
    std::optional<JsonPath> path;
    Value literal;
  };

  Type type;
  std::string field;
  std::vector<Slice> slices;
  Operand left;
  std::string comparison;  // Empty if `left` need only exist.
  Operand right;
};

// Each Read takes its piece off the text, and is false if that is malformed.
class JsonPath::Parser {
 public:
  bool ReadPath(absl::string_view text) {
    if (!absl::ConsumePrefix(&text, "$")) absl::ConsumePrefix(&text, "@");
    while (!(text = absl::StripLeadingAsciiWhitespace(text)).empty()) {
      if (!ReadStep(text) || std::ssize(steps) > kMaxNesting) return false;
    }
    return true;
  }

  std::vector<Step> steps;

 private:
  bool ReadStep(absl::string_view& text) {
    if (absl::ConsumePrefix(&text, "[?(")) return ReadFilter(text);
    if (absl::ConsumePrefix(&text, "[")) return ReadBrackets(text);
    if (absl::ConsumePrefix(&text, "..")) {
      steps.push_back({Step::Type::kDescent});
      if (text.empty() || text[0] == '[') return true;
    } else if (!absl::ConsumePrefix(&text, ".")) {
      return false;
    }
    ReadField(text);
    return true;
  }

  void ReadField(absl::string_view& text) {
    std::string name;
    while (!text.empty() && !absl::StrContains(" .,[]$@{}", text[0])) {
      if (text[0] == '\\' && text.size() > 1) text.remove_prefix(1);
      name += text[0];
      text.remove_prefix(1);
    }
    steps.push_back(
        {name == "*" ? Step::Type::kChildren : Step::Type::kField, name});
  }

  bool ReadBrackets(absl::string_view& text) {
    const size_t end = text.find(']');
    if (end == absl::string_view::npos) return false;
    const absl::string_view inside = text.substr(0, end);
    text.remove_prefix(end + 1);
    // Kubernetes splits even a quoted key at its dots.
    if (IsQuoted(inside, '\'')) {
      return ReadPath(absl::StrCat(".", inside.substr(1, inside.size() - 2)));
    }
    Step& step = steps.emplace_back(Step{Step::Type::kSlices});
    for (const absl::string_view part : absl::StrSplit(inside, ',')) {
      const std::optional<Slice> slice =
          ParseSlice(absl::StripAsciiWhitespace(part));
      if (!slice) return false;
      step.slices.push_back(*slice);
    }
    return true;
  }

  bool ReadFilter(absl::string_view& text) {
    size_t end = 0;
    for (char quote = 0; end < text.size(); ++end) {
      const char c = text[end];
      if (quote == 0 && c == ')') break;
      if (c == '\\') ++end;
      if (c == quote) {
        quote = 0;
      } else if (quote == 0 && (c == '"' || c == '\'')) {
        quote = c;
      }
    }
    if (end >= text.size()) return false;
    const absl::string_view test = text.substr(0, end);
    text.remove_prefix(end);
    if (!absl::ConsumePrefix(&text, ")]")) return false;

    Step& step = steps.emplace_back(Step{Step::Type::kFilter});
    const size_t left_end = test.find_first_of("!<>=");
    if (!ReadOperand(test.substr(0, left_end), step.left)) return false;
    if (left_end == absl::string_view::npos) return true;
    for (const absl::string_view known : {"==", "!=", "<=", ">=", "<", ">"}) {
      if (!absl::StartsWith(test.substr(left_end), known)) continue;
      step.comparison = std::string(known);
      return ReadOperand(test.substr(left_end + known.size()), step.right);
    }
    return false;
  }

  static bool ReadOperand(absl::string_view text, Step::Operand& operand) {
    text = absl::StripAsciiWhitespace(text);
    if (IsQuoted(text, '\'')) {
      operand.literal = text.substr(1, text.size() - 2);
    } else if (const absl::StatusOr<Value> json = ParseJson(text); json.ok()) {
      operand.literal = *json;
    } else {
      operand.path = Parse(text);
      return operand.path.has_value();
    }
    return true;
  }
};

// Depth first, so that it stops at the first match.
class JsonPath::Search {
 public:
  const Value* Follow(absl::Span<const Step> steps, const Value& value) {
    if (++visits_ > kMaxVisits) return nullptr;
    if (steps.empty()) return &value;
    const Step& step = steps[0];
    const absl::Span<const Step> rest = steps.subspan(1);
    switch (step.type) {
      case Step::Type::kField: {
        const Value* member = value.Find(step.field);
        return member == nullptr ? nullptr : Follow(rest, *member);
      }
      case Step::Type::kChildren:
        return FromChildren(rest, value);
      case Step::Type::kDescent: {
        const Value* found = Follow(rest, value);
        return found != nullptr ? found : FromChildren(steps, value);
      }
      case Step::Type::kSlices:
        return FromSlices(step.slices, rest, value.items());
      case Step::Type::kFilter:
        for (const Value& item : value.items()) {
          if (!Passes(step, item)) continue;
          if (const Value* found = Follow(rest, item)) return found;
        }
    }
    return nullptr;
  }

 private:
  const Value* FromChildren(absl::Span<const Step> steps, const Value& value) {
    for (const Member& member : value.members()) {
      if (const Value* found = Follow(steps, member.value)) return found;
    }
    return FromSlices({Slice()}, steps, value.items());
  }

  const Value* FromSlices(absl::Span<const Slice> slices,
                          absl::Span<const Step> steps,
                          absl::Span<const Value> items) {
    const int64_t size = std::ssize(items);
    const auto place = [&](int64_t at) { return at < 0 ? at + size : at; };
    for (const Slice& slice : slices) {
      const int64_t start = place(slice.start);
      const int64_t end = slice.end ? place(*slice.end) : size;
      if (start < 0 || end > size || ++visits_ > kMaxVisits) return nullptr;
      for (int64_t i = start; i < end; i += slice.stride) {
        if (const Value* found = Follow(steps, items[i])) return found;
      }
    }
    return nullptr;
  }

  const Value* Evaluate(const Step::Operand& operand, const Value& item) {
    return operand.path ? Follow(*operand.path->steps_, item)
                        : &operand.literal;
  }

  bool Passes(const Step& filter, const Value& item) {
    const Value* left = Evaluate(filter.left, item);
    if (left == nullptr || filter.comparison.empty()) return left != nullptr;
    const Value* right = Evaluate(filter.right, item);
    return right != nullptr && Satisfies(*left, filter.comparison, *right);
  }

  int visits_ = 0;
};

std::optional<JsonPath> JsonPath::Parse(absl::string_view text) {
  Parser parser;
  if (!parser.ReadPath(text)) return std::nullopt;
  JsonPath path;
  path.steps_ = std::make_shared<std::vector<Step>>(std::move(parser.steps));
  return path;
}

const Value* JsonPath::First(const Value& root) const {
  return Search().Follow(*steps_, root);
}

}  // namespace reckon
