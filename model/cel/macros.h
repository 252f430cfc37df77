// has, all, map and the other calls that stand for a piece of tree.

#ifndef RECKON_MODEL_CEL_MACROS_H_
#define RECKON_MODEL_CEL_MACROS_H_

#include <cstddef>
#include <string>
#include <utility>

#include "model/cel/functions.h"
#include "model/cel/syntax.h"

namespace reckon::cel {

// Adds a child, and keeps the parent's height and count true.
void Adopt(Node& parent, Node child);

template <typename... Children>
Node MakeNode(Node::Form form, size_t offset, std::string name,
              Children... children) {
  Node node{.form = form, .offset = offset, .name = std::move(name)};
  (Adopt(node, std::move(children)), ...);
  return node;
}

Node MakeLiteral(size_t offset, Datum value);

// What a call stands for: itself, unless it is a macro's.
Node ExpandMacro(Node call, Dialect dialect, Issues& issues);

}  // namespace reckon::cel

#endif  // RECKON_MODEL_CEL_MACROS_H_
