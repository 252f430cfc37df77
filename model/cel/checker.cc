#include "model/cel/checker.h"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "model/cel/library/format_string.h"
#include "model/cel/library/library.h"
#include "model/cel/shape.h"

namespace reckon::cel {
namespace {

using Form = Node::Form;

// The kind that an identifier such as `int` stands for.
std::optional<Kind> KindNamed(absl::string_view name) {
  for (int i = 0; i <= static_cast<int>(Kind::kCidr); ++i) {
    const auto kind = static_cast<Kind>(i);
    if (KindName(kind) == name && (kind <= Kind::kType || kind >= Kind::kIp))
      return kind;
  }
  return std::nullopt;
}

void ReportMismatch(const Node& node, const Type& expected, const Type& found,
                    Issues& issues) {
  issues.Add(node.offset, absl::StrCat("expected type '", expected.ToString(),
                                       "' but found '", found.ToString(), "'"));
}

// What a list's or map's entry contributes to it.
const Type& EntryType(const Node& entry) {
  return entry.is_optional_entry && entry.type.kind == Kind::kOptional
             ? entry.type.parameters[0]
             : entry.type;
}

// A quick test that rules out most overloads.
bool MayFit(const Type& argument, const Type& parameter) {
  const auto is_open = [](const Type& type) {
    return type.is_dyn_or_error() || type.kind == Kind::kVariable ||
           type.kind == Kind::kNull;
  };
  return argument.kind == parameter.kind || is_open(argument) ||
         is_open(parameter);
}

class Checker {
 public:
  Checker(std::vector<Variable> variables, Dialect dialect, Issues& issues)
      : scope_(std::move(variables)),
        slots_(scope_.size()),
        dialect_(dialect),
        issues_(issues) {}

  size_t Run(Node& root) {
    Visit(root);
    Finish(root);
    if (unifier_.overflowed())
      issues_.Add(root.offset, "a type in the expression is too complex");
    return slots_;
  }

 private:
  const Type& Visit(Node& node) {
    return node.type = unifier_.Resolve(Infer(node));
  }

  void Finish(Node& node) {
    node.type = unifier_.Resolve(node.type, true);
    for (Node& child : node.children) Finish(child);
  }

  Type Infer(Node& node) {
    switch (node.form) {
      case Form::kLiteral:
        return node.constant->kind();
      case Form::kIdent:
        return Ident(node);
      case Form::kSelect:
        if (NamesVariable(node)) return Ident(node);
        return NamesType(node) ? node.type : Select(node);
      case Form::kOptionalSelect:
        return Select(node);
      case Form::kHas:
        Select(node);
        return Kind::kBool;
      case Form::kCall:
        return Call(node);
      case Form::kList:
        return {Kind::kList, {Join(node, 0, 1)}};
      case Form::kMap:
        return {Kind::kMap, {Join(node, 0, 2), Join(node, 1, 2)}};
      case Form::kLoop:
        return Loop(node);
      case Form::kMessage:
        break;
    }
    return Message(node);
  }

  // An Object has any field, of any type.
  Type Message(Node& node) {
    const bool is_patch = node.name == "JSONPatch";
    if (!dialect_.patches || !(is_patch || node.name == "Object" ||
                               absl::StartsWith(node.name, "Object.")))
      return Undeclared(node);
    for (size_t i = 0; i < node.children.size(); i += 2) {
      Node& key = node.children[i];
      Node& value = node.children[i + 1];
      Visit(key);
      Visit(value);
      const std::string& name = key.name;
      if (!is_patch || name == kTypeField || name == "value") continue;
      if (name != "op" && name != "path" && name != "from") {
        issues_.Add(key.offset, absl::StrCat("undefined field '", name, "'"));
      } else if (!unifier_.Unify(Type(Kind::kString), EntryType(value))) {
        issues_.Add(key.offset,
                    absl::StrCat("expected type of field '", name,
                                 "' is 'string' but provided type is '",
                                 value.type.ToString(), "'"));
      }
    }
    std::shared_ptr<const Shape>& shape = message_shapes_[node.name];
    if (shape == nullptr)
      shape = std::make_shared<const Shape>(Shape{.name = node.name});
    node.message_shape = shape;
    Type type(Kind::kObject);
    type.shape = shape.get();
    return type;
  }

  Type Undeclared(const Node& node) {
    issues_.Add(node.offset, absl::StrCat("undeclared reference to '",
                                          node.name, "' (in container '')"));
    return Kind::kError;
  }

  void Require(const Node& node, const Type& type) {
    if (!unifier_.Unify(type, node.type))
      ReportMismatch(node, type, node.type, issues_);
  }

  // Turns the name of a type into a literal.
  static bool NamesType(Node& node) {
    const std::optional<Kind> kind =
        KindNamed(QualifiedName(node).value_or(""));
    if (!kind) return false;
    Type named(*kind);
    named.parameters.resize(*kind == Kind::kMap ? 2 : *kind == Kind::kList);
    node = {.offset = node.offset,
            .constant = Datum::TypeOf(*kind),
            .is_optional_entry = node.is_optional_entry,
            .type = Type(Kind::kType, {named})};
    return true;
  }

  // Turns a selection into the variable of that name, as admission declares
  // `authorizer.requestResource`.
  bool NamesVariable(Node& node) const {
    if (node.children[0].form != Form::kIdent) return false;
    std::string name = *QualifiedName(node);
    if (std::none_of(scope_.begin(), scope_.end(),
                     [&](const Variable& each) { return each.name == name; })) {
      return false;
    }
    node.form = Form::kIdent;
    node.name = std::move(name);
    node.children.clear();
    return true;
  }

  Type Ident(Node& node) {
    const absl::string_view name = absl::StripPrefix(node.name, ".");
    for (node.slot = scope_.size(); node.slot-- > 0;) {
      if (scope_[node.slot].name == name) return scope_[node.slot].type;
    }
    return NamesType(node) ? node.type : Undeclared(node);
  }

  Type Select(Node& node) {
    const Type& operand = Visit(node.children[0]);
    const bool is_optional = operand.kind == Kind::kOptional;
    Type member =
        MemberType(node, is_optional ? operand.parameters[0] : operand);
    if (!is_optional && node.form != Form::kOptionalSelect) return member;
    return {Kind::kOptional, {std::move(member)}};
  }

  Type MemberType(const Node& node, const Type& owner) {
    if (owner.kind == Kind::kMap) return owner.parameters[1];
    if (owner.kind == Kind::kObject) {
      if (message_shapes_.contains(owner.shape->name)) return Kind::kDyn;
      const Shape* field = owner.shape->Selected(
          IsReservedWord(node.name) ? *EscapeName(node.name) : node.name);
      if (field != nullptr) return *field->type;
      issues_.Add(node.offset,
                  absl::StrCat("undefined field '", node.name, "'"));
      return Kind::kError;
    }
    if (owner.kind >= Kind::kUrl && owner.kind <= Kind::kFormat) {
      issues_.Add(node.offset, absl::StrCat("unexpected failed resolution of '",
                                            owner.ToString(), "'"));
      return Kind::kError;
    }
    if (owner.kind == Kind::kVariable) {
      unifier_.Unify(Type(Kind::kDyn), owner);
    } else if (!owner.is_dyn_or_error()) {
      issues_.Add(node.offset,
                  absl::StrCat("type '", owner.ToString(),
                               "' does not support field selection"));
    }
    return Kind::kDyn;
  }

  Type Call(Node& node) {
    // The receiver in sets.contains(a, b) is part of the function's name.
    if (const auto prefix = node.is_member_call
                                ? QualifiedName(node.children[0])
                                : std::nullopt) {
      std::string name = absl::StrCat(*prefix, ".", node.name);
      if (!Library().Find(name, dialect_).empty()) {
        node.name = std::move(name);
        node.children.erase(node.children.begin());
        node.is_member_call = false;
      }
    }
    std::vector<Type> arguments;
    for (Node& child : node.children) arguments.push_back(Visit(child));
    const absl::Span<const Overload> overloads =
        Library().Find(absl::StripPrefix(node.name, "."), dialect_);
    if (overloads.empty()) return Undeclared(node);
    if (overloads[0].price != Price::kAnd && overloads[0].price != Price::kOr) {
      return Resolve(node, overloads, arguments);
    }
    node.overloads = {overloads.data()};
    for (const Node& child : node.children) Require(child, Kind::kBool);
    return Kind::kBool;
  }

  Type Resolve(Node& call, absl::Span<const Overload> overloads,
               absl::Span<const Type> arguments) {
    std::optional<Type> result;
    for (const Overload& overload : overloads) {
      if (overload.is_member != call.is_member_call ||
          !dialect_.Includes(overload.dialect) ||
          !std::equal(arguments.begin(), arguments.end(),
                      overload.types.begin(), overload.types.end() - 1,
                      MayFit)) {
        continue;
      }
      const std::vector<Type> types = unifier_.Instantiate(overload.types);
      if (!unifier_.Unify(arguments, {types.data(), arguments.size()}))
        continue;
      call.overloads.push_back(&overload);
      const Type type = unifier_.Resolve(types.back());
      result = !result || *result == type ? type : Kind::kDyn;
    }
    if (result) return *result;
    std::string signature =
        call.is_member_call
            ? unifier_.Resolve(arguments[0], true).ToString() + ".("
            : "(";
    absl::string_view separator;
    for (const Type& argument : arguments.subspan(call.is_member_call)) {
      absl::StrAppend(&signature, std::exchange(separator, ", "),
                      unifier_.Resolve(argument, true).ToString());
    }
    issues_.Add(call.offset,
                absl::StrCat("found no matching overload for '", call.name,
                             "' applied to '", signature, ")'"));
    return Kind::kError;
  }

  // The common type of a list's items, or of a map's keys or values.
  Type Join(Node& node, size_t first, size_t stride) {
    std::optional<Type> common;
    for (size_t i = first; i < node.children.size(); i += stride) {
      Node& entry = node.children[i];
      const Type& type = Visit(entry);
      if (entry.is_optional_entry && type.kind != Kind::kOptional &&
          type.kind != Kind::kDyn) {
        ReportMismatch(entry, Type(Kind::kOptional, {type}), type, issues_);
      }
      const Type& next = EntryType(entry);
      common = !common                         ? next
               : unifier_.Unify(*common, next) ? MoreGeneral(*common, next)
                                               : Kind::kDyn;
    }
    return common ? *common : unifier_.NewVariable();
  }

  Type Loop(Node& node) {
    const Node& range = node.children[Node::kRange];
    Visit(node.children[Node::kRange]);
    const Type& accumulator = Visit(node.children[Node::kInitial]);
    std::vector<Type> entry = range.type.parameters;
    if (range.type.kind == Kind::kList) {
      if (node.variables.size() == 3) entry.insert(entry.begin(), Kind::kInt);
    } else if (range.type.is_dyn_or_error() ||
               range.type.kind == Kind::kVariable) {
      unifier_.Unify(Type(Kind::kDyn), range.type);
      entry.assign(2, Kind::kDyn);
    } else if (range.type.kind != Kind::kMap) {
      issues_.Add(range.offset,
                  absl::StrCat("expression of type '", range.type.ToString(),
                               "' cannot be range of a comprehension (must be "
                               "list, map, or dynamic)"));
      entry.assign(2, Kind::kError);
    }
    node.slot = scope_.size();
    for (size_t i = 0; i < node.variables.size(); ++i) {
      scope_.push_back(
          {node.variables[i], i == 0 ? accumulator : entry[i - 1]});
    }
    slots_ = std::max(slots_, scope_.size());
    Visit(node.children[Node::kCondition]);
    Visit(node.children[Node::kStep]);
    Require(node.children[Node::kStep], accumulator);
    scope_.resize(node.slot + 1);
    const Type& result = Visit(node.children[Node::kResult]);
    scope_.pop_back();
    return result;
  }

  std::vector<Variable> scope_;  // By slot.
  size_t slots_;
  const Dialect dialect_;
  Issues& issues_;
  Unifier unifier_;
  std::map<std::string, std::shared_ptr<const Shape>> message_shapes_;
};

void CheckHomogeneous(const Node& node, Issues& issues) {
  const size_t stride = node.form == Form::kMap ? 2 : 1;
  for (size_t i = stride; i < node.children.size(); ++i) {
    const Type& expected = EntryType(node.children[i % stride]);
    const Type& found = EntryType(node.children[i]);
    if (expected == found) continue;
    ReportMismatch(node.children[i], expected, found, issues);
    if (node.form == Form::kList) return;
  }
}

void CheckLiteralArgument(const Node& call, PatternSet& patterns,
                          Issues& issues) {
  if (call.name != "matches" && call.name != "duration" &&
      call.name != "timestamp")
    return;
  const Node& argument = call.children[call.is_member_call];
  if (argument.form != Form::kLiteral) return;
  Datum value = *argument.constant;
  // Preparing reports a pattern that is too large, and says why.
  if (call.name == "matches"
          ? absl::IsInvalidArgument(patterns.Compile(value.text()).status())
          : call.overloads[0]->function({{&value, 1}}).is_error()) {
    issues.Add(argument.offset,
               absl::StrCat("invalid ", call.name, " argument"));
  }
}

// The arguments of a format may be of mixed types.
void CheckLiterals(const Node& node, bool may_mix, PatternSet& patterns,
                   Issues& issues) {
  if (node.form == Form::kList || node.form == Form::kMap) {
    if (!may_mix) CheckHomogeneous(node, issues);
  } else if (node.form == Form::kCall && node.name == "format") {
    may_mix = true;
    if (node.children[0].form == Form::kLiteral &&
        node.children[1].form == Form::kList) {
      CheckFormatCall(node, issues);
    }
  } else if (node.form == Form::kCall) {
    CheckLiteralArgument(node, patterns, issues);
  }
  for (const Node& child : node.children)
    CheckLiterals(child, may_mix, patterns, issues);
}

}  // namespace

size_t Check(Node& root, std::vector<Variable> variables, Dialect dialect,
             PatternSet& patterns, Issues& issues) {
  const size_t slots = Checker(std::move(variables), dialect, issues).Run(root);
  if (issues.empty()) CheckLiterals(root, false, patterns, issues);
  return slots;
}

}  // namespace reckon::cel
