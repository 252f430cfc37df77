#include "model/cel/lexer.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "model/base/utf8.h"

namespace reckon::cel {
namespace {

bool IsWordCharacter(unsigned char c) {
  return absl::ascii_isalnum(c) || c == '_';
}
bool IsOctalDigit(unsigned char c) { return c >= '0' && c <= '7'; }

class Lexer {
 public:
  Lexer(absl::string_view text, Issues& issues)
      : text_(text), issues_(issues) {}

  std::vector<Token> Run() {
    std::vector<Token> tokens;
    for (SkipBlanks(); at_ < text_.size(); SkipBlanks()) {
      Token token{.offset = at_};
      const bool recognized = Scan(token);
      // The character at which a token goes wrong is lost with it.
      if (!recognized) at_ += OffsetOfCodePoint(text_.substr(at_), 1);
      token.text = text_.substr(token.offset, at_ - token.offset);
      if (recognized) {
        tokens.push_back(std::move(token));
      } else {
        issues_.Add(token.offset,
                    absl::StrCat("Syntax error: token recognition error at: '",
                                 token.text, "'"));
      }
    }
    tokens.push_back({.offset = text_.size(), .text = "<EOF>"});
    return tokens;
  }

 private:
  char Peek(size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  bool PeekIn(absl::string_view choices, size_t ahead = 0) const {
    return absl::StrContains(choices, Peek(ahead));
  }
  bool Take(absl::string_view expected) {
    if (!absl::StartsWith(text_.substr(at_), expected)) return false;
    at_ += expected.size();
    return true;
  }
  size_t TakeWhile(bool (*belongs)(unsigned char), size_t most = -1) {
    const size_t start = at_;
    while (at_ - start < most && belongs(Peek())) ++at_;
    return at_ - start;
  }

  void SkipBlanks() {
    while (true) {
      if (PeekIn(" \t\r\n\f")) {
        ++at_;
      } else if (Take("//")) {
        at_ = std::min(text_.find('\n', at_), text_.size());
      } else {
        return;
      }
    }
  }

  bool Scan(Token& token) {
    const size_t bytes_prefix = PeekIn("bB");
    const size_t raw_prefix = PeekIn("rR", bytes_prefix);
    if (PeekIn("'\"", bytes_prefix + raw_prefix)) {
      at_ += bytes_prefix + raw_prefix;
      token.kind = bytes_prefix ? Token::Kind::kBytes : Token::Kind::kString;
      return ScanQuoted(raw_prefix, token);
    }
    if (absl::ascii_isdigit(Peek(Peek() == '.'))) {
      token.kind = ScanNumber();
      return true;
    }
    token.kind = Token::Kind::kSymbol;
    if (const size_t length = TakeWhile(IsWordCharacter)) {
      const absl::string_view word = text_.substr(token.offset, length);
      if (word != "in" && word != "true" && word != "false" && word != "null") {
        token.kind = Token::Kind::kIdentifier;
      }
      return true;
    }
    for (const char* pair : {"==", "!=", "<=", ">=", "&&", "||"}) {
      if (Take(pair)) return true;
    }
    const bool is_symbol = PeekIn("<>[]{}().,-!?:+*/%");
    if (is_symbol || PeekIn("=&|")) ++at_;
    return is_symbol;
  }

  Token::Kind ScanNumber() {
    bool is_double = false;
    if (absl::ascii_isxdigit(Peek(2)) && Take("0x")) {
      TakeWhile(absl::ascii_isxdigit);
    } else {
      TakeWhile(absl::ascii_isdigit);
      if (absl::ascii_isdigit(Peek(1)) && Take(".")) {
        is_double = TakeWhile(absl::ascii_isdigit);
      }
      const size_t marks = PeekIn("+-", 1) ? 2 : 1;
      if (PeekIn("eE") && absl::ascii_isdigit(Peek(marks))) {
        at_ += marks;
        is_double = TakeWhile(absl::ascii_isdigit);
      }
    }
    if (is_double) return Token::Kind::kDouble;
    return Take("u") || Take("U") ? Token::Kind::kUint : Token::Kind::kInt;
  }

  bool ScanQuoted(bool is_raw, Token& token) {
    std::string quote(3, Peek());
    if (!Take(quote)) {
      quote.resize(1);
      ++at_;
    }
    while (!Take(quote)) {
      if (at_ == text_.size() || (quote.size() == 1 && PeekIn("\r\n")))
        return false;
      if (!is_raw && Take("\\")) {
        if (!ScanEscape(token)) return false;
      } else if (Take("\r\n") || Take("\r")) {
        token.content += '\n';
      } else {
        token.content += text_[at_++];
      }
    }
    return true;
  }

  bool ScanEscape(Token& token) {
    constexpr absl::string_view kLetters = "abfnrtv\"'\\?`";
    constexpr absl::string_view kMeanings = "\a\b\f\n\r\t\v\"'\\?`";
    if (PeekIn(kLetters)) {
      token.content += kMeanings[kLetters.find(text_[at_++])];
      return true;
    }
    const bool is_octal = PeekIn("0123");
    if (!is_octal && !PeekIn("xXuU")) return false;
    const size_t digits = is_octal        ? 3
                          : Peek() == 'u' ? 4
                          : Peek() == 'U' ? 8
                                          : 2;
    if (!is_octal) ++at_;
    const char* first = text_.data() + at_;
    if (TakeWhile(is_octal ? IsOctalDigit : absl::ascii_isxdigit, digits) !=
        digits) {
      return false;
    }
    uint32_t code = 0;
    std::from_chars(first, first + digits, code, is_octal ? 8 : 16);
    if (token.kind == Token::Kind::kBytes) {
      if (digits > 3) issues_.Add(token.offset, "unable to unescape string");
      token.content += static_cast<char>(code);
    } else if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) {
      issues_.Add(token.offset, "invalid unicode code point");
    } else {
      AppendCodePoint(code, token.content);
    }
    return true;
  }

  const absl::string_view text_;
  Issues& issues_;
  size_t at_ = 0;
};

}  // namespace

std::vector<Token> Tokenize(absl::string_view text, Issues& issues) {
  return Lexer(text, issues).Run();
}

}  // namespace reckon::cel
