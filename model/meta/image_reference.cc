#include "model/meta/image_reference.h"

#include <re2/re2.h>

#include "absl/strings/str_cat.h"

namespace reckon {
namespace {

bool Matches(absl::string_view text, const RE2& pattern) {
  return RE2::FullMatch({text.data(), text.size()}, pattern);
}

// A registry, if any, and a path.
bool IsRepository(absl::string_view name) {
  constexpr char kLabel[] = "[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?";
  constexpr char kPart[] = R"([a-z0-9]+((\.|__?|-+)[a-z0-9]+)*)";
  static const RE2* const pattern = new RE2(absl::StrCat(
      "((", kLabel, R"((\.)", kLabel, R"()*|\[[A-Fa-f0-9:]+\])(:\d+)?/)?)",
      kPart, "(/", kPart, ")*"));
  return name.size() <= 255 && Matches(name, *pattern);
}

}  // namespace

absl::string_view ImageTagOf(absl::string_view reference) {
  static const RE2* const image_id = new RE2("[a-f0-9]{64}");
  static const RE2* const tag_pattern = new RE2(R"(\w[\w.-]{0,127})");
  static const RE2* const digest_pattern =
      new RE2("sha256:[a-f0-9]{64}|sha384:[a-f0-9]{96}|sha512:[a-f0-9]{128}");
  const size_t at = reference.find('@');
  const bool has_digest = at != reference.npos;
  const absl::string_view tagged = reference.substr(0, at);
  const size_t colon = tagged.find(':', tagged.rfind('/') + 1);
  if (Matches(reference, *image_id) || !IsRepository(tagged.substr(0, colon)) ||
      (has_digest && !Matches(reference.substr(at + 1), *digest_pattern))) {
    return "";
  }
  if (colon == tagged.npos) return has_digest ? "" : "latest";
  const absl::string_view tag = tagged.substr(colon + 1);
  return Matches(tag, *tag_pattern) ? tag : "";
}

}  // namespace reckon
