// Splits an expression into tokens.

#ifndef RECKON_MODEL_CEL_LEXER_H_
#define RECKON_MODEL_CEL_LEXER_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "model/cel/syntax.h"

namespace reckon::cel {

struct Token {
  enum class Kind {
    kEnd,
    kSymbol,  // Punctuation, and the words in, true, false and null.
    kIdentifier,
    kInt,
    kUint,
    kDouble,
    kString,
    kBytes,
  };

  Kind kind = Kind::kEnd;
  size_t offset = 0;
  absl::string_view text;
  std::string content;  // Of a string or bytes, without quotes and escapes.
};

// Reports and passes over what is no token. The last is always kEnd.
std::vector<Token> Tokenize(absl::string_view text, Issues& issues);

}  // namespace reckon::cel

#endif  // RECKON_MODEL_CEL_LEXER_H_
