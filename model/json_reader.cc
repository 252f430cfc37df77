#include <re2/re2.h>

#include <algorithm>
#include <boost/json/basic_parser_impl.hpp>
#include <cmath>
#include <limits>
#include <map>

#include "absl/container/inlined_vector.h"
#include "absl/strings/charconv.h"
#include "absl/strings/str_cat.h"
#include "model/base/check.h"
#include "model/base/complaint_limits.h"
#include "model/json.h"

namespace reckon {
namespace {

using boost::json::error_code;
using Text = boost::json::string_view;

// As Value::Object, but objects that follow each other under one key merge.
Value MergedObject(std::vector<Member> members) {
  const Value plain = Value::Object(members);
  if (plain.size() == members.size()) return plain;
  std::map<absl::string_view, std::vector<Member>> merged;
  for (const Member& member : members) {
    std::vector<Member>& gathered = merged[member.key()];
    if (!member.value.is_object()) gathered.clear();
    gathered.insert(gathered.end(), member.value.members().begin(),
                    member.value.members().end());
  }
  std::vector<Member> result;
  for (const Member& member : plain.members()) {
    result.push_back(
        {member.name, member.value.is_object()
                          ? MergedObject(std::move(merged[member.key()]))
                          : member.value});
  }
  return Value::Object(std::move(result));
}

// Go reads half a surrogate pair as U+FFFD, where Boost.JSON gives up.
std::string WithoutLoneSurrogates(absl::string_view text) {
  static const LazyRE2 kEscape = {
      R"((?s)([^\\]*)(?:(\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)|(\\u[dD][89a-fA-F]\w\w)|(\\.)))",
      RE2::Latin1};
  re2::StringPiece rest(text.data(), text.size());
  std::string mended, plain, pair, half, other;
  while (RE2::Consume(&rest, *kEscape, &plain, &pair, &half, &other)) {
    absl::StrAppend(&mended, plain, pair, half.empty() ? "" : "\\ufffd", other);
  }
  return mended.append(rest.data(), rest.size());
}

// Whether the document is one string that stands for itself, as the operands of
// most edits in a log are.
bool IsPlainString(absl::string_view text) {
  return text.size() >= 2 && text.front() == '"' && text.back() == '"' &&
         std::all_of(text.begin() + 1, text.end() - 1, [](char c) {
           return c >= ' ' && c <= '~' && c != '"' && c != '\\';
         });
}

// Builds a Value from Boost.JSON's parse events, whose names it must use.
class ValueBuilder {
 public:
  static constexpr size_t max_object_size = std::numeric_limits<int>::max();
  static constexpr size_t max_array_size = max_object_size;
  static constexpr size_t max_key_size = max_object_size;
  static constexpr size_t max_string_size = max_object_size;

  ValueBuilder(JsonNotes* notes, bool merge_repeated_objects)
      : notes_(notes), merge_repeated_objects_(merge_repeated_objects) {}

  Value TakeResult() { return std::move(stack_.back()); }

  bool on_document_begin(error_code&) { return true; }
  bool on_document_end(error_code&) { return true; }
  bool on_object_begin(error_code&) { return Open(/*is_object=*/true); }
  bool on_array_begin(error_code&) { return Open(/*is_object=*/false); }

  bool on_object_end(size_t count, error_code&) {
    Value object = Value::TakeMembers(Members());
    if (object.size() != count && merge_repeated_objects_) {
      const absl::Span<Member> all = Members();
      object = MergedObject({all.begin(), all.end()});
    }
    if (object.size() != count && notes_ != nullptr) NoteDuplicates();
    return Close(std::move(object));
  }

  bool on_array_end(size_t, error_code&) {
    return Close(
        Value::TakeItems(absl::MakeSpan(stack_).subspan(open_.back().first)));
  }

  bool on_key_part(Text part, size_t, error_code&) { return AddPart(part); }
  bool on_string_part(Text part, size_t, error_code&) { return AddPart(part); }
  bool on_number_part(Text part, error_code&) { return AddPart(part); }
  bool on_key(Text last, size_t, error_code&) {
    return Push(Value::Name(Whole(last)));
  }
  bool on_string(Text last, size_t, error_code&) { return Push(Whole(last)); }
  bool on_int64(int64_t number, Text, error_code&) { return Push(number); }
  bool on_uint64(uint64_t number, Text, error_code&) {
    return Push(static_cast<double>(number));
  }
  bool on_double(double, Text last, error_code& error) {
    // This Boost's own conversion is not correctly rounded.
    const absl::string_view digits = Whole(last);
    double number = 0;
    const auto parsed = absl::from_chars(digits.begin(), digits.end(), number);
    if (parsed.ec != std::errc() && std::abs(number) > 1) {
      error = boost::json::error::exponent_overflow;
      return false;
    }
    return Push(number);
  }
  bool on_bool(bool flag, error_code&) { return Push(flag); }
  bool on_null(error_code&) { return Push(nullptr); }
  bool on_comment_part(Text, error_code&) { return true; }
  bool on_comment(Text, error_code&) { return true; }

 private:
  struct Container {
    size_t first;  // Its first entry in stack_.
    bool is_object;
  };

  bool Open(bool is_object) {
    open_.push_back({stack_.size(), is_object});
    return true;
  }

  // Those of the innermost object. What a second call may need is copied.
  absl::Span<Member> Members() {
    members_.clear();
    for (size_t i = open_.back().first; i < stack_.size(); i += 2) {
      members_.push_back({stack_[i], merge_repeated_objects_
                                         ? stack_[i + 1]
                                         : std::move(stack_[i + 1])});
    }
    return absl::MakeSpan(members_);
  }

  bool Close(Value container) {
    stack_.resize(open_.back().first);
    open_.pop_back();
    return Push(std::move(container));
  }

  bool Push(Value value) {
    stack_.push_back(std::move(value));
    parts_.clear();
    return true;
  }

  bool AddPart(Text part) {
    parts_.append(part.data(), part.size());
    return true;
  }

  absl::string_view Whole(Text last) {
    if (parts_.empty()) return {last.data(), last.size()};
    AddPart(last);
    return parts_;
  }

  void NoteDuplicates() {
    std::vector<std::string>& noted = notes_->duplicate_fields;
    if (noted.size() >= kMaxComplaints) return;
    std::string prefix;
    for (size_t i = 0; i + 1 < open_.size(); ++i) {
      const size_t child = open_[i + 1].first;
      if (open_[i].is_object) {
        absl::StrAppend(&prefix, i == 0 ? "" : ".",
                        stack_[child - 1].as_string());
      } else {
        absl::StrAppend(&prefix, "[", child - open_[i].first, "]");
      }
    }
    if (!prefix.empty()) prefix = ClippedPath(prefix) + '.';
    std::vector<absl::string_view> keys;
    for (size_t i = open_.back().first; i < stack_.size(); i += 2) {
      keys.push_back(stack_[i].as_string());
    }
    std::sort(keys.begin(), keys.end());
    for (size_t i = 1; i < keys.size() && noted.size() < kMaxComplaints; ++i) {
      if (keys[i] == keys[i - 1] && (i == 1 || keys[i] != keys[i - 2])) {
        noted.push_back(absl::StrCat(prefix, keys[i]));
      }
    }
  }

  JsonNotes* notes_;
  bool merge_repeated_objects_;
  absl::InlinedVector<Value, 32>
      stack_;  // Keys and values of the open containers.
  absl::InlinedVector<Container, 16> open_;
  absl::InlinedVector<Member, 16> members_;
  std::string parts_;  // Of the string or number being read.
};

}  // namespace

absl::StatusOr<Value> ParseJson(absl::string_view text, JsonNotes* notes,
                                const JsonOptions& options) {
  if (IsPlainString(text)) return Value(text.substr(1, text.size() - 2));
  boost::json::parse_options syntax;
  syntax.max_depth = options.max_nesting;
  boost::json::basic_parser<ValueBuilder> parser(
      syntax, notes, options.merge_repeated_objects);
  error_code error;
  const size_t read =
      parser.write_some(/*more=*/false, text.data(), text.size(), error);
  if (!error && read < text.size()) error = boost::json::error::extra_data;
  if (!error) return parser.handler().TakeResult();
  // What follows a whole document stays unread: a stream of them comes here for
  // each.
  if (error != boost::json::error::extra_data) {
    if (const std::string mended = WithoutLoneSurrogates(text);
        mended != text) {
      if (notes != nullptr) *notes = {};
      return ParseJson(mended, notes, options);
    }
  }
  if (notes != nullptr) notes->error_offset = read;
  if (error == boost::json::error::too_deep) {
    return absl::InvalidArgumentError(
        absl::StrCat("nested more than ", options.max_nesting, " deep"));
  }
  return absl::InvalidArgumentError(
      absl::StrCat(error.message(), " at byte ", read));
}

Value Json(absl::string_view literal) {
  absl::StatusOr<Value> value = ParseJson(literal);
  if (!value.ok()) {
    std::fprintf(stderr, "%s: %s\n", value.status().ToString().c_str(),
                 std::string(literal.substr(0, 500)).c_str());
  }
  RECKON_CHECK(value.ok());
  return *std::move(value);
}

}  // namespace reckon
