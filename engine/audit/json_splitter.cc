#include "engine/audit/json_splitter.h"

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace reckon {

void JsonSplitter::Add(absl::string_view bytes) {
  for (size_t at = 0; at < bytes.size(); ++at) {
    if (place_ == Place::kString) {
      const size_t start = at;
      while (at < bytes.size() && bytes[at] != '"' && bytes[at] != '\\' &&
             bytes[at] != '\n')
        ++at;
      Keep(bytes.substr(start, at - start));
      if (at == bytes.size()) return;
    }
    const char c = bytes[at];
    if (c == '\n') {
      EndLine();
      continue;
    }
    // Indentation never puts a nested object at the start of a line.
    if (c == '{' && line_is_empty_ && place_ == Place::kEntry) Abandon();
    line_is_empty_ = false;
    if (place_ == Place::kBetween) {
      AddBetween(c);
    } else {
      AddWithinEntry(c);
    }
  }
}

void JsonSplitter::Finish() {
  EndLine();
  if (place_ == Place::kEntry) Abandon();
  if (list_depth_ > 0) on_fault_(line_ - 1, "the list of entries is cut short");
}

void JsonSplitter::AddBetween(char c) {
  const bool ends_list = c == ']' && list_depth_ == 1;
  if (list_depth_ > 0 && c == '[') ++list_depth_;
  if (list_depth_ > 0 && c == ']') --list_depth_;
  if (c != '{' && !ends_list) {
    // The last three are a byte-order mark.
    line_has_text_ |=
        !absl::ascii_isspace(c) && !absl::StrContains("[],\xEF\xBB\xBF", c);
    return;
  }
  place_ = Place::kEntry;
  entry_ = "{";
  entry_line_ = line_;
  depth_ = 1;
  too_large_ = false;
  after_list_ = ends_list;
  line_has_entry_ = true;
}

void JsonSplitter::AddWithinEntry(char c) {
  if (place_ != Place::kEntry) {
    place_ = place_ == Place::kEscape ? Place::kString
             : c == '"'               ? Place::kEntry
                                      : Place::kEscape;
  } else if (c == '"') {
    place_ = Place::kString;
  } else if (c == '[' && depth_ == 1 && list_depth_ == 0 && FollowsListKey()) {
    list_depth_ = 1;
    place_ = Place::kBetween;
    return;
  } else if (c == '{' || c == '[') {
    ++depth_;
  } else if (c == '}' || c == ']') {
    --depth_;
  }
  Keep({&c, 1});
  if (depth_ > 0) return;
  place_ = Place::kBetween;
  line_has_entry_ = true;
  if (too_large_) {
    on_fault_(entry_line_, absl::StrCat("the entry is larger than ",
                                        max_bytes_ >> 20, " MiB"));
  } else if (!after_list_) {
    on_entry_(entry_line_, entry_);
  }
}

void JsonSplitter::EndLine() {
  if (place_ == Place::kString || place_ == Place::kEscape) Abandon();
  // An indented entry has nothing after its first bracket.
  if (place_ == Place::kEntry && entry_line_ == line_ && !after_list_ &&
      absl::StripTrailingAsciiWhitespace(entry_) != "{")
    Abandon();
  if (place_ == Place::kEntry) Keep("\n");
  if (line_has_text_ && !line_has_entry_)
    on_fault_(line_, "it is not a JSON object");
  ++line_;
  line_is_empty_ = true;
  line_has_text_ = line_has_entry_ = false;
}

void JsonSplitter::Keep(absl::string_view bytes) {
  too_large_ |= entry_.size() + bytes.size() > max_bytes_;
  if (!too_large_) entry_.append(bytes.data(), bytes.size());
}

bool JsonSplitter::FollowsListKey() const {
  // An EventList; CloudWatch's API, subscriptions and queries; Kinesis; Cloud
  // Logging.
  constexpr absl::string_view kKeys[] = {R"("items")",     R"("events")",
                                         R"("logEvents")", R"("results")",
                                         R"("Records")",   R"("entries")"};
  const absl::string_view before = absl::StripTrailingAsciiWhitespace(
      absl::StripSuffix(absl::StripTrailingAsciiWhitespace(entry_), ":"));
  return absl::c_any_of(kKeys, [&](absl::string_view key) {
    return absl::EndsWith(before, key);
  });
}

void JsonSplitter::Abandon() {
  place_ = Place::kBetween;
  on_fault_(entry_line_, "the entry is cut short");
}

}  // namespace reckon
