#include "model/cel/program.h"

#include <algorithm>
#include <utility>

#include "model/base/check.h"
#include "model/cel/parser.h"

namespace reckon::cel {
namespace {

bool Reads(const Node& node, size_t slot) {
  return (node.form == Node::Form::kIdent && node.slot == slot) ||
         std::any_of(node.children.begin(), node.children.end(),
                     [&](const Node& child) { return Reads(child, slot); });
}

}  // namespace

absl::StatusOr<Program> Program::Compile(absl::string_view text,
                                         std::vector<Variable> variables,
                                         Dialect dialect,
                                         PatternSet& patterns) {
  Program program;
  Issues issues;
  program.root_ = Parse(text, dialect, issues);
  if (issues.empty())
    program.slots_ = Check(program.root_, variables, dialect, patterns, issues);
  if (!issues.empty()) return absl::InvalidArgumentError(issues.ToString(text));
  program.text_ = std::string(text);
  program.variables_ = std::move(variables);
  return program;
}

Outcome Program::Run(std::vector<Datum> values, uint64_t cost_limit) const {
  RECKON_CHECK(values.size() == variables_.size());
  values.resize(slots_);
  return Evaluate(root_, absl::MakeSpan(values), cost_limit);
}

bool Program::Uses(absl::string_view variable) const {
  for (size_t slot = 0; slot < variables_.size(); ++slot) {
    if (variables_[slot].name == variable) return Reads(root_, slot);
  }
  return false;
}

}  // namespace reckon::cel
