// The tree of an expression, which the parser builds and later passes annotate.

#ifndef RECKON_MODEL_CEL_SYNTAX_H_
#define RECKON_MODEL_CEL_SYNTAX_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "model/cel/datum.h"
#include "model/cel/type.h"

namespace re2 {
class RE2;
}

namespace reckon::cel {

struct Overload;

// At run time a message is a map, which has its type's name under this key.
inline constexpr char kTypeField[] = "@type";

// "a.b.c" for a chain of selections from an identifier.
struct Node;
std::optional<std::string> QualifiedName(const Node& node);

struct Node {
  enum class Form {
    kLiteral,
    kIdent,
    kSelect,          // children[0].name
    kOptionalSelect,  // children[0].?name
    kHas,             // has(children[0].name)
    kCall,            // Operators too, under names such as "_+_".
    kList,
    kMap,      // Keys and values in turn.
    kMessage,  // Name{...}: like a map, with kTypeField among its keys.
    kLoop,     // What a macro expands to; see LoopPart.
  };
  // The accumulator starts as kInitial and becomes kStep for each item of
  // kRange while kCondition holds. kResult then reads it.
  enum LoopPart { kRange, kInitial, kCondition, kStep, kResult };

  Form form = Form::kLiteral;
  size_t offset = 0;  // In the text, for messages.
  std::string name;
  std::vector<Node> children;
  // A literal's value, or the result of constant folding.
  std::optional<Datum> constant;
  Datum field;  // The selected name.
  // A loop's accumulator, then its one or two variables.
  std::vector<std::string> variables;
  bool is_member_call = false;     // children[0] is the receiver.
  bool is_optional_entry = false;  // [?x] or {?k: x}
  // Nothing reads the variable again before it is next set.
  bool is_last_use = false;
  // Of the tree from here down.
  size_t height = 1;
  size_t count = 1;

  // From the checker.
  Type type;
  std::vector<const Overload*> overloads;  // Those that the types allow.
  size_t slot = 0;  // Of a variable, or of a loop's first.
  std::shared_ptr<const Shape> message_shape;  // What `type` points to.

  std::shared_ptr<const re2::RE2> pattern;  // A call's constant one.
};

// What a compilation found wrong.
class Issues {
 public:
  static constexpr size_t kNowhere = -1;

  void Add(size_t offset, std::string message);
  bool empty() const { return issues_.empty(); }
  // Each with its line of `text` and a mark beneath the place.
  std::string ToString(absl::string_view text) const;

 private:
  std::vector<std::pair<size_t, std::string>> issues_;
  size_t left_out_ = 0;
};

}  // namespace reckon::cel

#endif  // RECKON_MODEL_CEL_SYNTAX_H_
