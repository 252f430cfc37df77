#include "model/cel/macros.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"

namespace reckon::cel {
namespace {

using Form = Node::Form;

// No identifier can be spelled so.
constexpr char kAccumulator[] = "@result";

enum class Macro {
  kAll,
  kExists,
  kExistsOne,
  kFilter,
  kMap,
  kTransformMap,
  kTransformMapEntry,
  kOptMap,
  kOptFlatMap,
  kSortBy,
  kBind,
};

struct Spelling {
  absl::string_view name;
  size_t variables;
  size_t expressions;
  Macro macro;
};

constexpr Spelling kSpellings[] = {
    {"all", 1, 1, Macro::kAll},
    {"all", 2, 1, Macro::kAll},
    {"exists", 1, 1, Macro::kExists},
    {"exists", 2, 1, Macro::kExists},
    {"exists_one", 1, 1, Macro::kExistsOne},
    {"exists_one", 2, 1, Macro::kExistsOne},
    {"existsOne", 2, 1, Macro::kExistsOne},
    {"filter", 1, 1, Macro::kFilter},
    {"map", 1, 1, Macro::kMap},
    {"map", 1, 2, Macro::kMap},
    {"transformList", 2, 1, Macro::kMap},
    {"transformList", 2, 2, Macro::kMap},
    {"transformMap", 2, 1, Macro::kTransformMap},
    {"transformMap", 2, 2, Macro::kTransformMap},
    {"transformMapEntry", 2, 1, Macro::kTransformMapEntry},
    {"transformMapEntry", 2, 2, Macro::kTransformMapEntry},
    {"optMap", 1, 1, Macro::kOptMap},
    {"optFlatMap", 1, 1, Macro::kOptFlatMap},
    {"sortBy", 1, 1, Macro::kSortBy},
    {"bind", 1, 2, Macro::kBind},
};

// The expansions are those of cel-go, since costs are counted on them.
class Expander {
 public:
  Expander(Node call, const Spelling& spelling)
      : call_(std::move(call)), spelling_(spelling) {}

  Node Expand() {
    Node body = std::move(call_.children.back());
    switch (spelling_.macro) {
      case Macro::kAll:
        return Loop(Bool(true), Call("@not_strictly_false", Accumulator()),
                    Call("_&&_", Accumulator(), std::move(body)),
                    Accumulator());
      case Macro::kExists:
        return Loop(
            Bool(false), Call("@not_strictly_false", Call("!_", Accumulator())),
            Call("_||_", Accumulator(), std::move(body)), Accumulator());
      case Macro::kExistsOne:
        return Loop(Int(0), Bool(true),
                    StepIf(std::move(body), Call("_+_", Accumulator(), Int(1))),
                    Call("_==_", Accumulator(), Int(1)));
      case Macro::kFilter:
        return Collect(Form::kList,
                       StepIf(std::move(body), Append(Variable())));
      case Macro::kMap:
        return Collect(Form::kList, Append(std::move(body)));
      case Macro::kTransformMap:
        return Collect(Form::kMap, Call("cel.@mapInsert", Taken(), Variable(),
                                        std::move(body)));
      case Macro::kTransformMapEntry:
        return Collect(Form::kMap,
                       Call("cel.@mapInsert", Taken(), std::move(body)));
      case Macro::kOptMap:
        return IfPresent(Call("optional.of", WithContent(std::move(body))));
      case Macro::kOptFlatMap:
        return IfPresent(WithContent(std::move(body)));
      case Macro::kSortBy:
        return SortBy(std::move(body));
      case Macro::kBind:
        return Bind(Variable().name, std::move(call_.children[2]),
                    std::move(body));
    }
    return {};
  }

 private:
  template <typename... Arguments>
  Node Call(const char* function, Arguments... arguments) const {
    return MakeNode(Form::kCall, call_.offset, function,
                    std::move(arguments)...);
  }
  template <typename... Arguments>
  Node Method(const char* function, Arguments... arguments) const {
    Node call = Call(function, std::move(arguments)...);
    call.is_member_call = true;
    return call;
  }
  Node Bool(bool flag) const {
    return MakeLiteral(call_.offset, Datum::Bool(flag));
  }
  Node Int(int number) const {
    return MakeLiteral(call_.offset, Datum::Int(number));
  }
  Node Ident(const std::string& name) const {
    return MakeNode(Form::kIdent, call_.offset, name);
  }
  Node Accumulator() const { return Ident(kAccumulator); }
  // The accumulator, to be extended in place.
  Node Taken() const {
    Node node = Accumulator();
    node.is_last_use = true;
    return node;
  }
  Node& Receiver() { return call_.children[0]; }
  const Node& Variable() const { return call_.children[1]; }

  Node Append(Node item) const {
    return Call("_+_", Taken(),
                MakeNode(Form::kList, call_.offset, "", std::move(item)));
  }
  Node StepIf(Node condition, Node step) const {
    return Call("_?_:_", std::move(condition), std::move(step), Accumulator());
  }

  Node Loop(Node initial, Node condition, Node step, Node result) {
    Node loop = MakeNode(Form::kLoop, call_.offset, "", std::move(Receiver()),
                         std::move(initial), std::move(condition),
                         std::move(step), std::move(result));
    loop.variables = {kAccumulator};
    for (size_t i = 1; i <= spelling_.variables; ++i) {
      loop.variables.push_back(call_.children[i].name);
    }
    return loop;
  }

  Node Collect(Form form, Node step) {
    if (spelling_.expressions == 2) {
      step = StepIf(std::move(call_.children[1 + spelling_.variables]),
                    std::move(step));
    }
    return Loop(MakeNode(form, call_.offset, ""), Bool(true), std::move(step),
                Accumulator());
  }

  // A loop over nothing, whose accumulator gives `value` a name.
  Node Bind(const std::string& name, Node value, Node result) const {
    Node loop = MakeNode(
        Form::kLoop, call_.offset, "", MakeNode(Form::kList, call_.offset, ""),
        std::move(value), Bool(false), Ident(name), std::move(result));
    loop.variables = {name, "#unused"};
    return loop;
  }

  Node WithContent(Node body) {
    return Bind(Variable().name, Method("value", Receiver()), std::move(body));
  }
  Node IfPresent(Node result) {
    return Call("_?_:_", Method("hasValue", std::move(Receiver())),
                std::move(result), Call("optional.none"));
  }

  Node SortBy(Node key) {
    const std::string name = "@input";
    Node input = std::exchange(Receiver(), Ident(name));
    return Bind(name, std::move(input),
                Method("@sortByAssociatedKeys", Ident(name),
                       Collect(Form::kList, Append(std::move(key)))));
  }

  Node call_;
  const Spelling& spelling_;
};

bool IsOffered(Macro macro, const Node& call, Dialect dialect) {
  if (macro == Macro::kSortBy) return dialect.lists;
  const Node& receiver = call.children[0];
  return macro != Macro::kBind ||
         (dialect.bind && receiver.form == Form::kIdent &&
          receiver.name == "cel");
}

// What is wrong with the call's variable at `index`, if anything.
std::optional<std::string> Complaint(const Node& call, size_t index) {
  const Node& variable = call.children[index];
  if (variable.form != Form::kIdent) {
    if (call.name == "optMap" || call.name == "optFlatMap") {
      return call.name + "() variable name must be a simple identifier";
    }
    return call.name == "map" || call.name == "filter"
               ? "argument is not an identifier"
               : "argument must be a simple name";
  }
  if (index == 2 && variable.name == call.children[1].name) {
    return absl::StrCat("duplicate variable name: ", variable.name);
  }
  if (variable.name == "__result__") {
    return "iteration variable overwrites accumulator variable";
  }
  return std::nullopt;
}

}  // namespace

void Adopt(Node& parent, Node child) {
  parent.height = std::max(parent.height, child.height + 1);
  parent.count += child.count;
  parent.children.push_back(std::move(child));
}

Node MakeLiteral(size_t offset, Datum value) {
  return {.offset = offset, .constant = std::move(value)};
}

Node ExpandMacro(Node call, Dialect dialect, Issues& issues) {
  if (!call.is_member_call) {
    if (call.name != "has" || call.children.size() != 1) return call;
    Node test = std::move(call.children[0]);
    if (test.form != Form::kSelect) {
      issues.Add(test.offset, "invalid argument to has() macro");
      return test;
    }
    test.form = Form::kHas;
    test.offset = call.offset;
    return test;
  }
  for (const Spelling& spelling : kSpellings) {
    if (spelling.name != call.name ||
        call.children.size() != 1 + spelling.variables + spelling.expressions ||
        !IsOffered(spelling.macro, call, dialect)) {
      continue;
    }
    for (size_t i = 1; i <= spelling.variables; ++i) {
      if (std::optional<std::string> complaint = Complaint(call, i)) {
        issues.Add(call.children[i].offset, *std::move(complaint));
        return call;
      }
    }
    return Expander(std::move(call), spelling).Expand();
  }
  return call;
}

}  // namespace reckon::cel
