// Loads table.txt, whose format tools/generate/README.md gives.

#include "model/builtin/table.h"

#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "model/base/check.h"
#include "model/json.h"
#include "model/object.h"

namespace reckon {

absl::string_view BuiltinTableText();

namespace {

using Type = Schema::Type;
using Words = absl::Span<const absl::string_view>;

constexpr absl::string_view kNamePrefix = "io.k8s.";

// The value of a word "name=value"; empty for a word "name".
std::optional<absl::string_view> Option(Words words, absl::string_view name) {
  for (absl::string_view word : words) {
    if (absl::ConsumePrefix(&word, name) &&
        (word.empty() || absl::ConsumePrefix(&word, "="))) {
      return word;
    }
  }
  return std::nullopt;
}

std::vector<std::string> ListOption(Words words, absl::string_view name) {
  const std::optional<absl::string_view> list = Option(words, name);
  if (!list) return {};
  return absl::StrSplit(*list, ',');
}

// Nothing if `word` names a struct.
std::optional<Schema> Scalar(absl::string_view word) {
  if (word == "string" || absl::ConsumePrefix(&word, "string:")) {
    return Schema{.type = Type::kString, .go_type = std::string(word)};
  }
  if (word == "bool") return Schema{.type = Type::kBoolean, .go_type = "bool"};
  if (word == "int32" || word == "int64") {
    return Schema{.type = Type::kInteger,
                  .format = std::string(word),
                  .go_type = std::string(word)};
  }
  if (word == "float64") {
    return Schema{
        .type = Type::kNumber, .format = "double", .go_type = "float64"};
  }
  if (word == "bytes") {
    return Schema{
        .type = Type::kString, .format = "byte", .go_type = "[]uint8"};
  }
  return std::nullopt;
}

Type TypeOfFormat(absl::string_view format) {
  if (format.empty()) return Type::kObject;
  if (absl::EndsWith(format, "-time")) return Type::kString;
  return format == "int-or-string" ? Type::kIntOrString : Type::kAny;
}

class Table {
 public:
  // Each is read when it is first needed.
  static const Table& Of(Release release) {
    struct Slot {
      std::once_flag once;
      const Table* table = nullptr;
    };
    static const int first = Release::All().front().minor();
    static auto& slots = *new std::vector<Slot>(Release::All().size());
    Slot& slot = slots[release.minor() - first];
    std::call_once(slot.once, [&] {
      slot.table = new Table(BuiltinTableText(), release.minor());
    });
    return *slot.table;
  }

  absl::Span<const Resource> resources() const { return resources_; }
  const Schema* FindKind(absl::string_view api_version,
                         absl::string_view kind) const {
    return Find(kinds_, absl::StrCat(api_version, "/", kind));
  }
  const Schema* FindType(absl::string_view name) const {
    return Find(types_, absl::StripPrefix(name, kNamePrefix));
  }

 private:
  using Index = absl::flat_hash_map<absl::string_view, Schema*>;

  Table(absl::string_view text, int minor);

  static Schema* Find(const Index& index, absl::string_view key) {
    const auto found = index.find(key);
    return found == index.end() ? nullptr : found->second;
  }
  Schema* Add(Schema schema) {
    return &schemas_.emplace_back(std::move(schema));
  }
  // A struct is made when first named, and filled in when its lines come.
  Schema* Struct(absl::string_view name);
  Schema* ReadType(Words words);
  Schema::Field ReadField(Words words);
  const Schema* FieldSchema(absl::string_view type, Words options);
  const Schema* LeafSchema(absl::string_view type, Words options);
  void ReadResource(Words words);

  std::deque<Schema> schemas_;
  Index types_;
  Index kinds_;
  Index plain_scalars_;
  // Copies still to be made of atomic structs, for a field that overrides that.
  std::vector<std::pair<Schema*, const Schema*>> granular_copies_;
  std::vector<Resource> resources_;
};

Table::Table(absl::string_view text, int minor) {
  Schema* type = nullptr;
  std::vector<absl::string_view> words;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    if (line.empty() || line[0] == '#') continue;
    words.clear();
    for (const absl::string_view word : absl::StrSplit(line, ' ')) {
      if (!word.empty()) words.push_back(word);
    }
    if (absl::string_view minors = words.back();
        absl::ConsumePrefix(&minors, "in=") &&
        !absl::StrContains(minors, absl::StrCat(minor)))
      continue;
    if (absl::StartsWith(line, "type ")) {
      type = ReadType(words);
    } else if (absl::StartsWith(line, "resource ")) {
      ReadResource(words);
    } else if (resources_.empty()) {
      RECKON_CHECK(type != nullptr);
      type->fields.push_back(ReadField(words));
    } else {
      resources_.back().subresources.push_back(
          {std::string(words[0]), std::string(words[1]), std::string(words[2]),
           absl::StrSplit(words[3], ',')});
    }
  }
  for (const auto& [copy, original] : granular_copies_) {
    *copy = *original;
    copy->atomic_map = false;
  }
}

Schema* Table::Struct(absl::string_view name) {
  Schema*& schema = types_[name];
  if (schema == nullptr) {
    const size_t package = name.rfind('.', name.rfind('.') - 1) + 1;
    schema = Add({.name = absl::StrCat(kNamePrefix, name),
                  .go_type = std::string(name.substr(package))});
  }
  return schema;
}

Schema* Table::ReadType(Words words) {
  Schema* schema = Struct(words[1]);
  const Words options = words.subspan(2);
  schema->format = std::string(Option(options, "format").value_or(""));
  schema->type = TypeOfFormat(schema->format);
  schema->atomic_map = Option(options, "atomic") || schema->format == "raw";
  if (absl::StartsWith(schema->format, "schema-or-")) {
    schema->items = Struct(words[1].substr(0, words[1].rfind("Or")));
  }
  if (const auto kind = Option(options, "kind")) kinds_[*kind] = schema;
  return schema;
}

Schema::Field Table::ReadField(Words words) {
  absl::string_view type = words[2];
  const bool pointer = absl::ConsumePrefix(&type, "*");
  const Words options = words.subspan(3);
  const absl::string_view patch = Option(options, "patch").value_or("");
  Schema::Field field = {
      .name = std::string(words[0]),
      .schema = FieldSchema(type, options),
      .required = Option(options, "required").has_value(),
      .omit_empty = Option(options, "omitempty").has_value(),
      .omit_zero = Option(options, "omitzero").has_value(),
      .pointer = pointer,
      .patch_retain_keys = absl::StrContains(patch, "retainKeys"),
      .patch_replace = patch == "replace",
  };
  if (words[1][0] == '0') return field;
  for (const absl::string_view number : absl::StrSplit(words[1], '.')) {
    RECKON_CHECK(absl::SimpleAtoi(number, &field.proto_path.emplace_back()));
  }
  return field;
}

const Schema* Table::FieldSchema(absl::string_view type, Words options) {
  Schema schema;
  if (absl::ConsumePrefix(&type, "[]")) {
    schema.type = Type::kArray;
    schema.items = FieldSchema(type, options);
    schema.go_type = absl::StrCat("[]", schema.items->go_type);
    if (const auto list = Option(options, "list")) {
      schema.list_type =
          *list == "map" ? Schema::ListType::kMap : Schema::ListType::kSet;
    }
    schema.list_map_keys = ListOption(options, "keys");
    schema.patch_merge =
        absl::StartsWith(Option(options, "patch").value_or(""), "merge");
    schema.patch_merge_key =
        std::string(Option(options, "mergekey").value_or(""));
  } else if (absl::ConsumePrefix(&type, "{}")) {
    schema.type = Type::kObject;
    schema.additional = FieldSchema(type, options);
    schema.go_type = absl::StrCat("map[string]", schema.additional->go_type);
    schema.atomic_map = Option(options, "map") == "atomic";
  } else {
    return LeafSchema(type, options);
  }
  if (const auto name = Option(options, "go")) {
    schema.go_type = std::string(*name);
  }
  return Add(std::move(schema));
}

const Schema* Table::LeafSchema(absl::string_view type, Words options) {
  const std::optional<absl::string_view> fallback = Option(options, "default");
  std::vector<std::string> values = ListOption(options, "enum");
  const bool plain = !fallback && values.empty();
  if (const Schema* known = Find(plain_scalars_, type); known && plain) {
    return known;
  }
  std::optional<Schema> scalar = Scalar(type);
  if (!scalar) {
    if (Option(options, "map") != "granular") return Struct(type);
    return granular_copies_.emplace_back(Add({}), Struct(type)).first;
  }
  if (plain) return plain_scalars_[type] = Add(*std::move(scalar));
  if (fallback) scalar->default_value = Json(*fallback);
  for (std::string& value : values) absl::StrReplaceAll({{"%20", " "}}, &value);
  scalar->documented_values = std::move(values);
  return Add(*std::move(scalar));
}

void Table::ReadResource(Words words) {
  const GroupVersion group_version = GroupVersion::Parse(words[2]);
  const Words options = words.subspan(5);
  resources_.push_back({
      .group = std::string(group_version.group),
      .version = std::string(group_version.version),
      .kind = std::string(words[3]),
      .list_kind = absl::StrCat(words[3], "List"),
      .plural = std::string(words[1]),
      .singular = std::string(Option(options, "singular").value_or("")),
      .namespaced = Option(options, "namespaced").has_value(),
      .verbs = absl::StrSplit(words[4], ','),
      .short_names = ListOption(options, "short"),
      .categories = ListOption(options, "categories"),
      .schema = FindKind(words[2], words[3]),
  });
}

}  // namespace

absl::Span<const Resource> BuiltinResources(Release release) {
  return Table::Of(release).resources();
}

const Schema* FindBuiltinSchema(absl::string_view api_version,
                                absl::string_view kind, Release release) {
  // Every group has it.
  if (kind == "DeleteOptions") {
    return FindBuiltinType("io.k8s.apimachinery.pkg.apis.meta.v1.DeleteOptions",
                           release);
  }
  return Table::Of(release).FindKind(api_version, kind);
}

const Schema* FindBuiltinType(absl::string_view name, Release release) {
  return Table::Of(release).FindType(name);
}

const Schema& ObjectMetaSchema() {
  static const Schema* const schema =
      FindBuiltinType("io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta");
  return *schema;
}

}  // namespace reckon
