#include "model/cel/functions.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "model/base/check.h"

namespace reckon::cel {
namespace {

// The kind whose name is `word`, if there is one.
std::optional<Kind> KindCalled(absl::string_view word) {
  static constexpr std::pair<absl::string_view, Kind> kKinds[] = {
      {"bool", Kind::kBool},
      {"int", Kind::kInt},
      {"uint", Kind::kUint},
      {"double", Kind::kDouble},
      {"string", Kind::kString},
      {"bytes", Kind::kBytes},
      {"duration", Kind::kDuration},
      {"timestamp", Kind::kTimestamp},
      {"list", Kind::kList},
      {"map", Kind::kMap},
      {"Optional", Kind::kOptional},
      {"type", Kind::kType},
      {"Url", Kind::kUrl},
      {"Quantity", Kind::kQuantity},
      {"Semver", Kind::kSemver},
      {"Authorizer", Kind::kAuthorizer},
      {"PathCheck", Kind::kPathCheck},
      {"GroupCheck", Kind::kGroupCheck},
      {"ResourceCheck", Kind::kResourceCheck},
      {"Decision", Kind::kDecision},
      {"Format", Kind::kFormat},
      {"Ip", Kind::kIp},
      {"Cidr", Kind::kCidr},
      {"dyn", Kind::kDyn},
      {"A", Kind::kVariable},
      {"B", Kind::kVariable}};
  for (const auto& [name, kind] : kKinds) {
    if (name == word) return kind;
  }
  return std::nullopt;
}

void ReadParameters(absl::string_view& text, std::vector<Type>& types);

Type ReadType(absl::string_view& text) {
  const absl::string_view word = text.substr(0, text.find_first_of("(),."));
  const std::optional<Kind> kind = KindCalled(word);
  RECKON_CHECK(kind.has_value());
  text.remove_prefix(word.size());
  Type type(*kind);
  type.variable = word == "B";
  if (absl::StartsWith(text, "(")) ReadParameters(text, type.parameters);
  return type;
}

void ReadParameters(absl::string_view& text, std::vector<Type>& types) {
  RECKON_CHECK(absl::ConsumePrefix(&text, "("));
  while (!absl::ConsumePrefix(&text, ")")) {
    absl::ConsumePrefix(&text, ", ");
    types.push_back(ReadType(text));
  }
}

// Tells "list(A).f(" and "string.f(" from "f(", "int(" and "sets.f(".
bool HasReceiver(absl::string_view signature) {
  const size_t dot = signature.find('.');
  return dot != signature.npos &&
         (signature[dot - 1] == ')' || KindCalled(signature.substr(0, dot)));
}

}  // namespace

void FunctionTable::Add(absl::string_view signature,
                        Overload::Function function, Price price,
                        absl::Span<const absl::string_view> each) {
  for (const absl::string_view type : each) {
    const std::string spelled =
        type.empty() ? std::string(signature)
                     : absl::StrReplaceAll(signature, {{"T", type}});
    absl::string_view text = spelled;
    Overload overload{.is_member = HasReceiver(text),
                      .dialect = dialect_,
                      .function = function,
                      .price = price};
    if (overload.is_member) {
      overload.types.push_back(ReadType(text));
      text.remove_prefix(1);
    }
    const std::string name(text.substr(0, text.find('(')));
    text.remove_prefix(name.size());
    ReadParameters(text, overload.types);
    text.remove_prefix(1);
    overload.types.push_back(ReadType(text));
    overloads_[name].push_back(std::move(overload));
  }
}

absl::Span<const Overload> FunctionTable::Find(absl::string_view name,
                                               Dialect dialect) const {
  const auto found = overloads_.find(name);
  if (found == overloads_.end() ||
      absl::c_none_of(found->second, [&](const Overload& each) {
        return dialect.Includes(each.dialect);
      }))
    return {};
  return found->second;
}

Datum NoSuchOverload() { return Datum::Error("no such overload"); }

}  // namespace reckon::cel
