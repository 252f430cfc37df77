// From the text of an expression to its tree.

#ifndef RECKON_MODEL_CEL_PARSER_H_
#define RECKON_MODEL_CEL_PARSER_H_

#include "absl/strings/string_view.h"
#include "model/cel/functions.h"
#include "model/cel/syntax.h"

namespace reckon::cel {

// Expands macros. The tree means nothing if there are issues; otherwise it is
// shallow enough to walk by recursion. Stops at the first error of grammar.
Node Parse(absl::string_view text, Dialect dialect, Issues& issues);

}  // namespace reckon::cel

#endif  // RECKON_MODEL_CEL_PARSER_H_
