#include "model/cel/type.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "model/base/enum_table.h"
#include "model/cel/shape.h"

namespace reckon::cel {
namespace {

constexpr int kMaxTypeParts = 1000;

bool AcceptsNull(Kind kind) {
  return kind == Kind::kNull || kind == Kind::kDuration ||
         kind == Kind::kTimestamp || kind == Kind::kOptional ||
         kind == Kind::kObject || (kind >= Kind::kUrl && kind <= Kind::kCidr);
}

bool SaysNoMore(const Type& left, const Type& right) {
  if (left.kind == Kind::kDyn || left.kind == Kind::kVariable) return true;
  if (left.kind != right.kind || left.shape != right.shape) return false;
  return left.kind == Kind::kType ||
         std::equal(left.parameters.begin(), left.parameters.end(),
                    right.parameters.begin(), SaysNoMore);
}

void ShiftVariables(Type& type, size_t first) {
  if (type.kind == Kind::kVariable) type.variable += first;
  for (Type& parameter : type.parameters) ShiftVariables(parameter, first);
}

}  // namespace

absl::string_view KindName(Kind kind) {
  static constexpr auto kNames = MakeEnumTable<Kind>(
      {{Kind::kNull, "null_type"},
       {Kind::kBool, "bool"},
       {Kind::kInt, "int"},
       {Kind::kUint, "uint"},
       {Kind::kDouble, "double"},
       {Kind::kString, "string"},
       {Kind::kBytes, "bytes"},
       {Kind::kDuration, "google.protobuf.Duration"},
       {Kind::kTimestamp, "google.protobuf.Timestamp"},
       {Kind::kList, "list"},
       {Kind::kMap, "map"},
       {Kind::kOptional, "optional_type"},
       {Kind::kType, "type"},
       {Kind::kUrl, "kubernetes.URL"},
       {Kind::kQuantity, "kubernetes.Quantity"},
       {Kind::kSemver, "kubernetes.Semver"},
       {Kind::kAuthorizer, "kubernetes.authorization.Authorizer"},
       {Kind::kPathCheck, "kubernetes.authorization.PathCheck"},
       {Kind::kGroupCheck, "kubernetes.authorization.GroupCheck"},
       {Kind::kResourceCheck, "kubernetes.authorization.ResourceCheck"},
       {Kind::kDecision, "kubernetes.authorization.Decision"},
       {Kind::kFormat, "kubernetes.NamedFormat"},
       {Kind::kIp, "net.IP"},
       {Kind::kCidr, "net.CIDR"},
       {Kind::kError, "!error!"},
       {Kind::kDyn, "dyn"},
       {Kind::kObject, "object"},
       {Kind::kVariable, "_var"}});
  return kNames[kind];
}

std::string Type::ToString() const {
  if (kind == Kind::kNull) return "null";
  if (kind == Kind::kDuration) return "duration";
  if (kind == Kind::kTimestamp) return "timestamp";
  if (kind == Kind::kObject) return shape->name;
  if (kind == Kind::kVariable) return absl::StrCat("_var", variable);
  std::string text(KindName(kind));
  for (size_t i = 0; i < parameters.size(); ++i) {
    absl::StrAppend(&text, i == 0 ? "(" : ", ", parameters[i].ToString());
  }
  return parameters.empty() ? text : text + ")";
}

bool operator==(const Type& left, const Type& right) {
  return left.kind == right.kind && left.shape == right.shape &&
         left.variable == right.variable && left.parameters == right.parameters;
}

const Type& MoreGeneral(const Type& left, const Type& right) {
  return SaysNoMore(left, right) ? left : right;
}

Type Unifier::NewVariable() {
  Type type(Kind::kVariable);
  type.variable = bindings_.size();
  bindings_.emplace_back();
  return type;
}

std::vector<Type> Unifier::Instantiate(absl::Span<const Type> signature) {
  std::vector<Type> types(signature.begin(), signature.end());
  for (Type& type : types) ShiftVariables(type, bindings_.size());
  bindings_.resize(bindings_.size() + 2);
  return types;
}

bool Unifier::Unify(absl::Span<const Type> left, absl::Span<const Type> right) {
  trail_.clear();
  bool fits = left.size() == right.size();
  for (size_t i = 0; fits && i < left.size(); ++i) {
    fits = Fits(left[i], right[i]);
  }
  for (; !fits && !trail_.empty(); trail_.pop_back()) {
    bindings_[trail_.back().first] = std::move(trail_.back().second);
  }
  return fits;
}

bool Unifier::Fits(const Type& left, const Type& right) {
  if (right.kind == Kind::kVariable) {
    const Binding binding = Bind(right, left);
    if (binding != Binding::kRecursive) return binding == Binding::kBound;
  }
  if (left.kind == Kind::kVariable) return Bind(left, right) == Binding::kBound;
  if (left.is_dyn_or_error() || right.is_dyn_or_error()) return true;
  if (left.kind == Kind::kNull) return AcceptsNull(right.kind);
  if (right.kind == Kind::kNull) return AcceptsNull(left.kind);
  if (left.kind != right.kind || left.shape != right.shape) return false;
  if (left.kind == Kind::kType) return true;
  for (size_t i = 0; i < left.parameters.size(); ++i) {
    if (!Fits(left.parameters[i], right.parameters[i])) return false;
  }
  return true;
}

Unifier::Binding Unifier::Bind(const Type& variable, const Type& type) {
  const size_t index = variable.variable;
  std::optional<Type> earlier = bindings_[index];
  if (type == variable || (earlier && type == *earlier)) return Binding::kBound;
  if (earlier && !Fits(type, *earlier)) return Binding::kConflicts;
  const Type& general = earlier ? MoreGeneral(type, *earlier) : type;
  if (Mentions(general, index)) {
    return earlier ? Binding::kBound : Binding::kRecursive;
  }
  bindings_[index] = general;
  trail_.emplace_back(index, std::move(earlier));
  return Binding::kBound;
}

bool Unifier::Mentions(const Type& type, size_t variable) const {
  if (type.kind == Kind::kVariable) {
    const std::optional<Type>& bound = bindings_[type.variable];
    return type.variable == variable || (bound && Mentions(*bound, variable));
  }
  return std::any_of(
      type.parameters.begin(), type.parameters.end(),
      [&](const Type& parameter) { return Mentions(parameter, variable); });
}

Type Unifier::Resolve(const Type& type, bool finish) {
  int allowance = kMaxTypeParts;
  Type resolved = Resolve(type, finish, allowance);
  if (allowance >= 0) return resolved;
  overflowed_ = true;
  return Kind::kError;
}

Type Unifier::Resolve(const Type& type, bool finish, int& allowance) {
  if (--allowance < 0) return Kind::kError;
  if (type.kind == Kind::kVariable) {
    const std::optional<Type>& bound = bindings_[type.variable];
    if (bound) return Resolve(*bound, finish, allowance);
    return finish ? Kind::kDyn : type;
  }
  Type resolved(type.kind);
  resolved.shape = type.shape;
  for (const Type& parameter : type.parameters) {
    resolved.parameters.push_back(Resolve(parameter, finish, allowance));
  }
  return resolved;
}

}  // namespace reckon::cel
