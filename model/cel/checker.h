// Gives every node of a tree its type, overloads and variable slots.

#ifndef RECKON_MODEL_CEL_CHECKER_H_
#define RECKON_MODEL_CEL_CHECKER_H_

#include <cstddef>
#include <string>
#include <vector>

#include "model/base/go_pattern.h"
#include "model/cel/functions.h"
#include "model/cel/syntax.h"
#include "model/cel/type.h"

namespace reckon::cel {

struct Variable {
  std::string name;
  Type type;
};

// `variables` take the first slots. Returns how many an evaluation needs. If
// the types are sound, also checks literals: that lists and maps are of one
// type, and that patterns, durations, timestamps and formats are well formed.
size_t Check(Node& root, std::vector<Variable> variables, Dialect dialect,
             PatternSet& patterns, Issues& issues);

}  // namespace reckon::cel

#endif  // RECKON_MODEL_CEL_CHECKER_H_
