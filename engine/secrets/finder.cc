#include "engine/secrets/finder.h"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "engine/secrets/decoding.h"
#include "engine/secrets/value_parts.h"
#include "model/base/timestamp.h"

namespace reckon {
namespace {

using Encoding = FoundValue::Encoding;

// Anything shorter turns up in any text by chance.
constexpr size_t kShortest = sizeof(uint32_t);
constexpr size_t kBlock = sizeof(uint64_t);
// Of a generated value, this much is as good as the whole.
constexpr size_t kShortestStretch = 12;
// Of what precedes an ellipsis.
constexpr size_t kLongestCut = 256;
constexpr size_t kLongestName = 253;
// Of a value that is also looked for as a dump of its bytes.
constexpr size_t kLongestDumped = 8 << 10;
// An event's JSON may hold a quoted document that holds an encoded URL.
constexpr int kMostEncodings = 5;
constexpr int kHashBits = 20;

template <typename Number>
Number BytesAt(absl::string_view text, size_t at) {
  Number bytes = 0;
  std::memcpy(&bytes, text.data() + at, sizeof bytes);
  return bytes;
}

size_t HashAt(absl::string_view text, size_t at) {
  return BytesAt<uint32_t>(text, at) * 0x9E3779B1U >> (32 - kHashBits);
}

bool IsNameLetter(char letter) {
  return absl::ascii_isalnum(letter) || letter == '-' || letter == '_';
}

bool IsDottedNameLetter(char letter) {
  return IsNameLetter(letter) || letter == '.';
}

// "postgres", "Always", "5432", "a-b1": what other text holds by chance.
bool IsOrdinary(absl::string_view part) {
  if (part.size() < 6) return true;
  if (absl::c_all_of(part, absl::ascii_isdigit)) return part.size() < 8;
  return part.size() <= 12 && absl::ascii_isalpha(part[0]) &&
         absl::c_all_of(part.substr(1), absl::ascii_islower);
}

// The cluster itself writes these, whatever a Secret holds.
bool IsEverywhere(absl::string_view part) {
  for (const char* word : {"true", "false", "null", "none"}) {
    if (absl::EqualsIgnoreCase(part, word)) return true;
  }
  return ParseTimestamp(part).has_value();
}

// As Go prints a []byte, and so a whole Secret.
std::string InDecimal(absl::string_view bytes) {
  return absl::StrJoin(bytes, " ", [](std::string* out, char byte) {
    absl::StrAppend(out, static_cast<int>(static_cast<uint8_t>(byte)));
  });
}

}  // namespace

// One text, as it is. Each way to decode it starts another search.
class SecretFinder::Search {
 public:
  Search(const SecretFinder& finder, absl::string_view text, TextRole role,
         int encodings_left)
      : finder_(finder),
        text_(text),
        role_(role),
        encodings_left_(encodings_left) {}

  std::vector<FoundValue> Run() && {
    if (text_.size() < kShortest) return {};
    FindPlain();
    FindCutShort("…");
    FindCutShort("...");
    if (encodings_left_ > 0) {
      FindInBase64();
      FindEscaped('\\', DecodeBackslashes, Encoding::kBackslashes);
      FindEscaped('%', DecodePercents, Encoding::kPercents);
    }
    return Merged();
  }

 private:
  void FindPlain() {
    for (size_t at = 0; at + kShortest <= text_.size(); ++at) {
      if (!finder_.may_start_[HashAt(text_, at)]) continue;
      FoundValue found = StretchAt(at);
      if (const size_t end = at + LongestPartAt(at); end > at) {
        found = {found.end == 0 ? at : found.begin, std::max(end, found.end)};
      }
      if (found.end == 0) continue;
      found_.push_back(found);
      // A part that starts inside this one and ends after it is still found.
      at = std::max(at, found.end - std::min(found.end, kLongestName));
    }
  }

  size_t LongestPartAt(size_t at) const {
    const auto lengths = finder_.lengths_.find(BytesAt<uint32_t>(text_, at));
    if (lengths == finder_.lengths_.end()) return 0;
    size_t longest = 0;
    for (const size_t length : lengths->second) {
      if (at + length > text_.size()) break;
      const auto part = finder_.parts_.find(text_.substr(at, length));
      if (part == finder_.parts_.end() || role_ > part->second) continue;
      if ((part->second == TextRole::kName || IsWord(at, at + length)) &&
          !IsInName(at, at + length)) {
        longest = length;
      }
    }
    return longest;
  }

  // What the text has in common with a generated value; all zero if too little.
  FoundValue StretchAt(size_t at) const {
    if (at + kBlock > text_.size()) return {};
    const auto known = finder_.stretches_.find(BytesAt<uint64_t>(text_, at));
    if (known == finder_.stretches_.end()) return {};
    const std::string& part = *known->second.part;
    const size_t offset = known->second.offset;
    size_t before = 0;
    while (before < std::min({at, offset, kLongestName}) &&
           text_[at - before - 1] == part[offset - before - 1]) {
      ++before;
    }
    size_t after = kBlock;
    while (at + after < text_.size() && offset + after < part.size() &&
           text_[at + after] == part[offset + after]) {
      ++after;
    }
    const absl::string_view common = text_.substr(at - before, before + after);
    const bool is_words = absl::c_all_of(common, [](char letter) {
      return absl::ascii_islower(letter) || absl::ascii_ispunct(letter);
    });
    if (common.size() < kShortestStretch || is_words ||
        IsInName(at - before, at + after)) {
      return {};
    }
    return {at - before, at + after};
  }

  // The start of a value, where a message was abbreviated.
  void FindCutShort(absl::string_view ellipsis) {
    if (role_ == TextRole::kName) return;
    for (size_t end = text_.find(ellipsis); end != text_.npos;
         end = text_.find(ellipsis, end + ellipsis.size())) {
      for (size_t at = end - std::min(end, kLongestCut); at + kShortest <= end;
           ++at) {
        if (!finder_.may_start_[HashAt(text_, at)]) continue;
        const absl::string_view start = text_.substr(at, end - at);
        const auto part = finder_.parts_.lower_bound(start);
        if (part != finder_.parts_.end() && role_ <= part->second &&
            absl::StartsWith(part->first, start) && !IsInName(at, end)) {
          found_.push_back({at, end});
          break;
        }
      }
    }
  }

  void FindInBase64() {
    for (size_t end = 0; end < text_.size(); ++end) {
      const size_t begin = end;
      while (end < text_.size() && IsBase64Letter(text_[end])) ++end;
      // Other letters may run into it, as in "token-cGFzc3dvcmQ".
      for (size_t at = begin; at < begin + 4 && at + kShortest < end; ++at) {
        if (!HoldsValue(at, end)) continue;
        const size_t padded = end + (4 - (end - at) % 4) % 4;
        found_.push_back({at,
                          std::min({text_.find_first_not_of('=', end), padded,
                                    text_.size()}),
                          Encoding::kBase64});
        break;
      }
    }
  }

  bool HoldsValue(size_t begin, size_t end) const {
    std::string bytes = DecodeBase64(text_.substr(begin, end - begin));
    const absl::string_view rest = text_.substr(end);
    if (absl::StartsWith(rest, "…") || absl::StartsWith(rest, "...")) {
      bytes += "...";
    }
    return !Search(finder_, bytes, role_, encodings_left_ - 1).Run().empty() &&
           !IsInName(begin, end);
  }

  void FindEscaped(char escape, Decoded (*decode)(absl::string_view),
                   Encoding encoding) {
    if (!absl::StrContains(text_, escape)) return;
    const Decoded decoded = decode(text_);
    if (decoded.text.size() == text_.size()) return;
    for (const FoundValue& found :
         Search(finder_, decoded.text, role_, encodings_left_ - 1).Run()) {
      // It may end among the bytes of one escape.
      const auto end =
          std::upper_bound(decoded.origins.begin(), decoded.origins.end(),
                           decoded.origins[found.end - 1]);
      found_.push_back({decoded.origins[found.begin], *end, encoding});
    }
  }

  // The range, grown for as long as `is_letter` holds, without a closing stop.
  absl::string_view Around(size_t begin, size_t end,
                           bool (*is_letter)(char)) const {
    const size_t first = begin - std::min(begin, kLongestName);
    const size_t last = std::min(text_.size(), end + kLongestName);
    const size_t own_end = end;
    while (begin > first && is_letter(text_[begin - 1])) --begin;
    while (end < last && is_letter(text_[end])) ++end;
    while (end > own_end && text_[end - 1] == '.') --end;
    return text_.substr(begin, end - begin);
  }

  // A URL's scheme is no word of its own, and what follows a flag such as
  // mysql's -p is one.
  bool IsWord(size_t begin, size_t end) const {
    const absl::string_view word = Around(begin, end, IsDottedNameLetter);
    const bool follows_flag = word.size() == end - begin + 2 &&
                              word[0] == '-' &&
                              word.data() + 2 == &text_[begin];
    return (word.size() == end - begin || follows_flag) &&
           !absl::StartsWith(text_.substr(end), "://");
  }

  bool IsInName(size_t begin, size_t end) const {
    return end - begin <= kLongestName &&
           (finder_.IsName(text_.substr(begin, end - begin)) ||
            finder_.IsName(Around(begin, end, IsNameLetter)) ||
            finder_.IsName(Around(begin, end, IsDottedNameLetter)));
  }

  std::vector<FoundValue> Merged() {
    // The longest of those that start together comes first.
    absl::c_sort(found_, [](const FoundValue& a, const FoundValue& b) {
      return std::tie(a.begin, b.end, a.encoding) <
             std::tie(b.begin, a.end, b.encoding);
    });
    std::vector<FoundValue> merged;
    for (const FoundValue& found : found_) {
      if (merged.empty() || found.begin >= merged.back().end) {
        merged.push_back(found);
      } else if (found.end > merged.back().end) {
        merged.back() = {merged.back().begin, found.end};
      }
    }
    return merged;
  }

  const SecretFinder& finder_;
  const absl::string_view text_;
  const TextRole role_;
  const int encodings_left_;
  std::vector<FoundValue> found_;
};

void SecretFinder::AddValue(absl::string_view key, absl::string_view value) {
  const TextRole ordinary =
      IsDescriptiveKey(key) ? TextRole::kMessage : TextRole::kField;
  for (const std::string& part : PartsOfValue(value)) {
    if (part.size() < kShortest || IsEverywhere(part)) continue;
    const TextRole last_role = IsOrdinary(part) ? ordinary : TextRole::kName;
    AddPart(part, last_role);
    // As in a URL's query.
    if (absl::StrContains(part, ' ')) {
      AddPart(absl::StrReplaceAll(part, {{" ", "+"}}), last_role);
    }
  }
  if (value.size() >= kShortest && value.size() <= kLongestDumped) {
    AddPart(InDecimal(value), ordinary);
    AddPart(absl::BytesToHexString(value), ordinary);
  }
}

void SecretFinder::AddPart(std::string part, TextRole last_role) {
  const auto [known, is_new] = parts_.try_emplace(std::move(part), last_role);
  if (!is_new && known->second >= last_role) return;
  known->second = last_role;
  const std::string& text = known->first;
  may_start_.resize(1 << kHashBits);
  may_start_[HashAt(text, 0)] = true;
  lengths_[BytesAt<uint32_t>(text, 0)].insert(text.size());
  if (last_role != TextRole::kName || text.size() <= kShortestStretch ||
      !LooksGenerated(text)) {
    return;
  }
  for (size_t offset = 0; offset + kBlock <= text.size(); offset += kBlock) {
    may_start_[HashAt(text, offset)] = true;
    stretches_.try_emplace(BytesAt<uint64_t>(text, offset),
                           Stretch{&text, offset});
  }
}

void SecretFinder::AddName(absl::string_view name) {
  if (name.size() < kShortest || name.size() > kLongestName || IsName(name)) {
    return;
  }
  names_.emplace(name);
  // As in "system:operator" and "operator/v1.2".
  for (const absl::string_view part :
       absl::StrSplit(name, absl::ByAnyChar(":/ "))) {
    names_.emplace(part);
  }
}

std::vector<FoundValue> SecretFinder::Find(absl::string_view text,
                                           TextRole role) const {
  if (parts_.empty() || (text.size() <= kLongestName && IsName(text))) {
    return {};
  }
  return Search(*this, text, role, kMostEncodings).Run();
}

}  // namespace reckon
