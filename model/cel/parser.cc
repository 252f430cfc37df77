#include "model/cel/parser.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "model/base/enum_table.h"
#include "model/base/utf8.h"
#include "model/cel/lexer.h"
#include "model/cel/macros.h"
#include "model/cel/shape.h"

namespace reckon::cel {
namespace {

using Form = Node::Form;

constexpr size_t kMaxCodePoints = 100'000;
constexpr size_t kMaxNesting = 250;
// These two count what macros add: optMap repeats its receiver.
constexpr size_t kMaxHeight = 3 * kMaxNesting;
constexpr size_t kMaxNodes = 2 * kMaxCodePoints;

constexpr absl::string_view kOperandStarts =
    "{'[', '{', '(', '.', '-', '!', 'true', 'false', 'null', NUM_FLOAT, "
    "NUM_INT, NUM_UINT, STRING, BYTES, IDENTIFIER}";

// From the loosest to the tightest; 0 for what is no such operator.
int Precedence(const Token& token) {
  static constexpr std::pair<absl::string_view, int> kOperators[] = {
      {"==", 1}, {"!=", 1}, {"<", 1}, {"<=", 1}, {">", 1}, {">=", 1},
      {"in", 1}, {"+", 2},  {"-", 2}, {"*", 3},  {"/", 3}, {"%", 3}};
  for (const auto& [text, precedence] : kOperators) {
    if (token.text == text) return precedence;
  }
  return 0;
}

template <typename Integer>
bool ReadInteger(absl::string_view sign, absl::string_view digits,
                 Integer& number) {
  const int base = absl::ConsumePrefix(&digits, "0x") ? 16 : 10;
  const std::string text = absl::StrCat(sign, digits);
  return std::from_chars(text.data(), text.data() + text.size(), number, base)
             .ec == std::errc();
}

class Parser {
 public:
  Parser(absl::string_view text, Dialect dialect, Issues& issues)
      : tokens_(Tokenize(text, issues)), dialect_(dialect), issues_(issues) {}

  Node Run() {
    Node root = Conditional();
    if (Peek().kind != Token::Kind::kEnd) {
      Unexpected(
          Peek(1).kind == Token::Kind::kEnd ? "extraneous" : "mismatched",
          "<EOF>");
    }
    return root;
  }

 private:
  const Token& Peek(size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  const Token& Next() {
    const Token& token = Peek();
    ++next_;
    return token;
  }
  bool Take(absl::string_view symbol) {
    if (Peek().text != symbol) return false;
    ++next_;
    return true;
  }

  // Only the end is read from here on, so every loop and descent stops.
  void Fail(size_t offset, std::string message) {
    if (!std::exchange(failed_, true)) issues_.Add(offset, std::move(message));
    next_ = tokens_.size();
  }
  void Unexpected(absl::string_view how, absl::string_view expected) {
    Fail(Peek().offset, absl::StrCat("Syntax error: ", how, " input '",
                                     Peek().text, "' expecting ", expected));
  }
  void Expect(absl::string_view symbol) {
    if (Take(symbol)) return;
    const std::string quoted = absl::StrCat("'", symbol, "'");
    if (Peek(1).text == symbol) return Unexpected("extraneous", quoted);
    if (symbol == ":" || Peek().kind != Token::Kind::kEnd)
      return Unexpected("mismatched", quoted);
    Fail(Peek().offset,
         absl::StrCat("Syntax error: missing ", quoted, " at '<EOF>'"));
  }

  // `links` counts the operators in a chain such as a + b + c.
  Node Bounded(Node node, size_t links) {
    if (links > kMaxNesting || node.height > kMaxHeight) {
      Fail(Issues::kNowhere, "max recursion depth exceeded");
    }
    return node;
  }

  Node Expanded(Node call) {
    if (failed_) return {};
    const size_t written = call.count;
    Node node = ExpandMacro(std::move(call), dialect_, issues_);
    added_nodes_ += node.count - std::min(node.count, written);
    if (added_nodes_ > kMaxNodes) {
      Fail(Issues::kNowhere, "the expression's macros expand too far");
    }
    return node;
  }

  Node Conditional() {
    if (++nesting_ > kMaxNesting) {
      Fail(Issues::kNowhere,
           absl::StrCat("expression recursion limit exceeded: ", kMaxNesting));
    }
    Node node = Logical("||");
    if (const size_t offset = Peek().offset; Take("?")) {
      node = MakeNode(Form::kCall, offset, "_?_:_", std::move(node),
                      Logical("||"));
      Expect(":");
      Adopt(node, Conditional());
    }
    --nesting_;
    return Bounded(std::move(node), 0);
  }

  Node Logical(absl::string_view symbol) {
    std::vector<Node> terms;
    std::vector<size_t> offsets;  // Of what follows each.
    do {
      terms.push_back(symbol == "||" ? Logical("&&") : Binary(1));
      offsets.push_back(Peek().offset);
    } while (Take(symbol));
    return Balanced(symbol, absl::MakeSpan(terms), offsets);
  }

  // So that a long chain of conditions is not a deep tree.
  static Node Balanced(absl::string_view symbol, absl::Span<Node> terms,
                       absl::Span<const size_t> offsets) {
    if (terms.size() == 1) return std::move(terms[0]);
    const size_t half = (terms.size() + 1) / 2;
    return MakeNode(
        Form::kCall, offsets[half - 1], absl::StrCat("_", symbol, "_"),
        Balanced(symbol, terms.first(half), offsets),
        Balanced(symbol, terms.subspan(half), offsets.subspan(half)));
  }

  Node Binary(int loosest) {
    Node node = Unary();
    for (size_t links = 1; Precedence(Peek()) >= loosest; ++links) {
      const Token& token = Next();
      Node call = MakeNode(
          Form::kCall, token.offset,
          token.text == "in" ? "@in" : absl::StrCat("_", token.text, "_"),
          std::move(node), Binary(Precedence(token) + 1));
      node = Bounded(std::move(call), links);
    }
    return node;
  }

  bool AtSignedNumber() const {
    return Peek().text == "-" && (Peek(1).kind == Token::Kind::kInt ||
                                  Peek(1).kind == Token::Kind::kDouble);
  }

  Node Unary() {
    const Token& first = Peek();
    bool applies = false;  // Two in a row cancel out.
    if (first.text == "!" || (first.text == "-" && !AtSignedNumber())) {
      while (Take(first.text)) applies = !applies;
    }
    Node node = Primary();
    for (size_t links = 1; Peek().text == "." || Peek().text == "["; ++links) {
      node = Bounded(
          Peek().text == "." ? Member(std::move(node)) : Index(std::move(node)),
          links);
    }
    if (!applies) return node;
    return MakeNode(Form::kCall, first.offset, absl::StrCat(first.text, "_"),
                    std::move(node));
  }

  Node Index(Node operand) {
    const size_t offset = Next().offset;
    const char* function = Take("?") ? "_[?_]" : "_[_]";
    Node node = MakeNode(Form::kCall, offset, function, std::move(operand),
                         Conditional());
    Expect("]");
    return node;
  }

  Node Member(Node operand) {
    const size_t offset = Next().offset;
    const bool is_optional = Take("?");
    if (Peek().kind != Token::Kind::kIdentifier) {
      if (Peek().text == "true" || Peek().text == "false" ||
          Peek().text == "null") {
        Unexpected("mismatched", "IDENTIFIER");
      }
      Fail(Peek().offset,
           absl::StrCat("Syntax error: no viable alternative at input '.",
                        Peek().kind == Token::Kind::kEnd ? "" : Peek().text,
                        "'"));
    }
    Node node = MakeNode(is_optional ? Form::kOptionalSelect : Form::kSelect,
                         offset, std::string(Next().text), std::move(operand));
    if (!is_optional && Peek().text == "(") {
      node.is_member_call = true;
      return Call(std::move(node));
    }
    if (const std::optional<std::string> type =
            Peek().text == "{" ? QualifiedName(node) : std::nullopt)
      return Message(*type);
    node.field = Datum::String(node.name);
    return node;
  }

  Node Call(Node call) {
    call.form = Form::kCall;
    call.offset = Next().offset;
    if (Peek().kind == Token::Kind::kEnd) {
      Unexpected("mismatched",
                 absl::StrReplaceAll(kOperandStarts, {{"'(',", "'(', ')',"}}));
    } else if (Peek().text != ")") {
      do Adopt(call, Conditional());
      while (Take(","));
    }
    Expect(")");
    return Expanded(std::move(call));
  }

  Node Primary() {
    const Token& token = Peek();
    if (token.kind == Token::Kind::kIdentifier || token.text == ".")
      return Name();
    if (token.text == "[") return Aggregate(Form::kList, "]");
    if (token.text == "{") return Aggregate(Form::kMap, "}");
    if (Take("(")) {
      Node node = Conditional();
      Expect(")");
      return node;
    }
    return MakeLiteral(token.offset, Literal());
  }

  Datum Literal() {
    const size_t offset = Peek().offset;
    if (Take("null")) return {};
    if (Peek().text == "true" || Peek().text == "false")
      return Datum::Bool(Next().text == "true");
    const absl::string_view sign = AtSignedNumber() ? Next().text : "";
    const Token::Kind kind = Peek().kind;
    if (kind == Token::Kind::kString) return Datum::String(Next().content);
    if (kind == Token::Kind::kBytes) return Datum::Bytes(Next().content);
    if (kind == Token::Kind::kInt) {
      int64_t number = 0;
      if (!ReadInteger(sign, Next().text, number))
        issues_.Add(offset, "invalid int literal");
      return Datum::Int(number);
    }
    if (kind == Token::Kind::kUint) {
      uint64_t number = 0;
      if (!ReadInteger(sign, Next().text, number))
        issues_.Add(offset, "invalid uint literal");
      return Datum::Uint(number);
    }
    if (kind == Token::Kind::kDouble) {
      double number = 0;
      if (!absl::SimpleAtod(absl::StrCat(sign, Next().text), &number) ||
          std::isinf(number)) {
        issues_.Add(offset, "invalid double literal");
      }
      return Datum::Double(number);
    }
    const bool operand_follows =
        Peek(1).kind > Token::Kind::kSymbol ||
        absl::StrContains(kOperandStarts, absl::StrCat("'", Peek(1).text, "'"));
    Unexpected(operand_follows ? "extraneous" : "mismatched", kOperandStarts);
    return {};
  }

  // A variable, a global call or a message.
  Node Name() {
    const absl::string_view dot = Take(".") ? "." : "";
    if (Peek().kind != Token::Kind::kIdentifier)
      Unexpected("mismatched", "IDENTIFIER");
    const Token& token = Next();
    if (IsReservedWord(token.text)) {
      issues_.Add(token.offset,
                  absl::StrCat("reserved identifier: ", token.text));
    }
    Node node =
        MakeNode(Form::kIdent, token.offset, absl::StrCat(dot, token.text));
    if (Peek().text == "(") return Call(std::move(node));
    return Peek().text == "{" ? Message(node.name) : std::move(node);
  }

  Node Message(const std::string& type) {
    Node node = MakeNode(Form::kMessage, Next().offset, type);
    const auto add_text = [&](size_t offset, absl::string_view text) {
      Node literal = MakeNode(Form::kLiteral, offset, std::string(text));
      literal.constant = Datum::String(text);
      Adopt(node, std::move(literal));
    };
    add_text(node.offset, kTypeField);
    add_text(node.offset, type);
    if (!Take(",")) {
      do {
        if (Peek().text == "}") break;
        const bool is_optional = Take("?");
        if (Peek().kind != Token::Kind::kIdentifier)
          Unexpected("mismatched", "IDENTIFIER");
        const absl::string_view field = Next().text;
        add_text(Peek().offset, field);
        Expect(":");
        Adopt(node, Conditional());
        node.children.back().is_optional_entry = is_optional;
      } while (Take(","));
    }
    Expect("}");
    return node;
  }

  Node Aggregate(Form form, absl::string_view closer) {
    Node node = MakeNode(form, Next().offset, "");
    if (!Take(",")) {
      do {
        if (Peek().text == closer) break;
        const bool is_optional = Take("?");
        Adopt(node, Conditional());
        if (form == Form::kMap) {
          Expect(":");
          Adopt(node, Conditional());
        }
        node.children.back().is_optional_entry = is_optional;
      } while (Take(","));
    }
    Expect(closer);
    return node;
  }

  const std::vector<Token> tokens_;
  const Dialect dialect_;
  Issues& issues_;
  size_t next_ = 0;
  size_t nesting_ = 0;
  size_t added_nodes_ = 0;
  bool failed_ = false;
};

}  // namespace

Node Parse(absl::string_view text, Dialect dialect, Issues& issues) {
  if (!IsUtf8(text)) {
    issues.Add(Issues::kNowhere, "the expression is not UTF-8");
    return {};
  }
  if (const size_t size = CountCodePoints(text); size > kMaxCodePoints) {
    issues.Add(Issues::kNowhere,
               absl::StrCat("expression code point size exceeds limit: size: ",
                            size, ", limit ", kMaxCodePoints));
    return {};
  }
  return Parser(text, dialect, issues).Run();
}

// The parser tells literals from other tokens by this order.
static_assert(AreConsecutive({Token::Kind::kEnd, Token::Kind::kSymbol,
                              Token::Kind::kIdentifier, Token::Kind::kInt,
                              Token::Kind::kUint, Token::Kind::kDouble,
                              Token::Kind::kString, Token::Kind::kBytes}));

}  // namespace reckon::cel
