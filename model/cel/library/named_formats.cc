// format.dns1123Label() and its like: the API's own checks of a string.

#include <memory>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "model/cel/library/library.h"
#include "model/crd/formats.h"
#include "model/meta/names.h"

namespace reckon::cel {
namespace {

// A prefix may end in a hyphen, since more will follow. The API server puts one
// letter in the place of the hyphen and the character before it.
template <Complaints (*kCheck)(absl::string_view)>
Complaints CheckPrefix(absl::string_view text) {
  if (text.size() < 2 || !absl::EndsWith(text, "-")) return kCheck(text);
  return kCheck(absl::StrCat(text.substr(0, text.size() - 2), "a"));
}

Complaints CheckUri(absl::string_view text) {
  const absl::Status status = CheckRequestUri(text);
  return status.ok() ? Complaints() : Complaints{std::string(status.message())};
}

struct Format {
  absl::string_view name;
  uint64_t pattern_size;
  // Without a check, it is the schema format of that name.
  Complaints (*check)(absl::string_view);
  const char* complaint = nullptr;
};

constexpr Format kFormats[] = {
    {"dns1123Label", 30, CheckDnsLabel},
    {"dns1123Subdomain", 60, CheckDnsSubdomain},
    {"dns1035Label", 30, CheckDns1035Label},
    {"qualifiedName", 60, CheckQualifiedName},
    {"dns1123LabelPrefix", 30, CheckPrefix<CheckDnsLabel>},
    {"dns1123SubdomainPrefix", 60, CheckPrefix<CheckDnsSubdomain>},
    {"dns1035LabelPrefix", 30, CheckPrefix<CheckDns1035Label>},
    {"labelValue", 40, CheckLabelValue},
    {"uri", 1103, CheckUri},
    {"uuid", 70, nullptr, "does not match the UUID format"},
    {"byte", 84, nullptr, "invalid base64"},
    {"date", 71, nullptr, "invalid date"},
    {"datetime", 71, nullptr, "invalid datetime"},
};

struct NamedFormat : Opaque {
  explicit NamedFormat(const Format& format) : format(format) {}
  std::string ToString() const override { return std::string(format.name); }

  const Format& format;
};

Datum Wrapped(const Format& format) {
  return Datum::Wrap(Kind::kFormat, std::make_shared<NamedFormat>(format));
}

Datum Named(const Arguments& args) {
  for (const Format& format : kFormats) {
    if (format.name == args[0].text()) return Datum::Some(Wrapped(format));
  }
  return Datum::None();
}

Datum Validate(const Arguments& args) {
  const Format& format = args[0].as<NamedFormat>().format;
  Complaints complaints;
  if (format.check != nullptr) {
    complaints = format.check(args[1].text());
  } else if (!FindFormat(format.name)(args[1].text())) {
    complaints = {format.complaint};
  }
  return complaints.empty() ? Datum::None()
                            : Datum::Some(ListOfStrings(complaints));
}

template <size_t... kIndexes>
void AddEach(FunctionTable& table, std::index_sequence<kIndexes...>) {
  (table.Add(absl::StrCat("format.", kFormats[kIndexes].name, "() Format"),
             [](const Arguments&) { return Wrapped(kFormats[kIndexes]); }),
   ...);
}

}  // namespace

uint64_t PatternSizeOf(const Datum& format) {
  return format.as<NamedFormat>().format.pattern_size;
}

void AddNamedFormats(FunctionTable& table) {
  AddEach(table, std::make_index_sequence<std::size(kFormats)>());
  table.Add("format.named(string) Optional(Format)", Named);
  table.Add("Format.validate(string) Optional(list(string))", Validate,
            Price::kValidate);
}

}  // namespace reckon::cel
