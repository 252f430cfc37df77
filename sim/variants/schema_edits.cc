#include "sim/variants/schema_edits.h"

#include <algorithm>
#include <functional>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "model/crd/custom_schema.h"
#include "model/crd/validation.h"
#include "model/patch/merge_patch.h"
#include "sim/variants/sample_values.h"

namespace reckon::sim {
namespace {

using Type = Schema::Type;

constexpr int kDeepest = 12;
constexpr size_t kMostFields = 3000;
// More than any default budget gets to.
constexpr size_t kMostEdits = 1000;
constexpr size_t kMostEnumValues = 6;

// What an edit waits for its turn, beside one for each level that it must add.
constexpr int kSensible = 0;
constexpr int kRemoval = 1;
constexpr int kAwkward = 3;

bool Fits(const CustomSchema* schema, const Value& value) {
  FieldErrors errors;
  if (schema != nullptr)
    ValidateValue(value, nullptr, *schema, FieldPath(), errors);
  return errors.empty();
}

bool IsScalar(const CustomSchema& schema) {
  return schema.type != Type::kObject && schema.type != Type::kArray;
}

// The least that is valid there, with any switch turned on.
Value Least(const CustomSchema& schema, absl::string_view name, int depth = 0) {
  if (IsScalar(schema)) {
    for (const Value& value : SensibleScalars(&schema, name, nullptr)) {
      if (Fits(&schema, value)) return value;
    }
    return nullptr;
  }
  if (schema.type == Type::kArray) {
    return schema.elements == nullptr || depth > kDeepest
               ? Value::Array()
               : Value::Array({Least(*schema.elements, name, depth + 1)});
  }
  const KnownType* known = KnownTypeOf(schema);
  Value value = known != nullptr ? known->sample : Value::Object();
  for (const auto& [key, inner] : schema.properties) {
    const bool needed =
        (schema.required_members.Contains(key) &&
         inner->default_value.is_null()) ||
        (known == nullptr &&
         (key == "enabled" || key == "enable" || key == "name") &&
         IsScalar(*inner));
    if (needed && !value.Has(key) && depth <= kDeepest)
      value = value.With(key, Least(*inner, key, depth + 1));
  }
  return value;
}

// One place in the object.
struct Site {
  const CustomSchema* schema = nullptr;  // Null where there is none.
  std::string name;
  std::string path;
  Value current;
  // The whole object with this value here, or with none for null.
  std::function<Value(const Value&)> place;
  // The same, with the members beside it removed one at a time, as a rule that
  // wants just one of them needs.
  std::function<std::vector<Value>(const Value&)> place_alone;
  int depth = 0;
  int added = 0;  // How many levels down to here the object lacks.
  bool required = false;
  // Within a known type, whose fields the operator most likely only copies.
  bool copied = false;
  bool only_holds_fields = false;
  bool is_entry = false;  // Of a map.
};

struct Proposal {
  std::optional<size_t> field;
  int rank = 0;
  bool is_plain = false;
  Site site;
  // The first that gives a valid object is taken.
  std::vector<Value> values;
};

class Proposer {
 public:
  void VisitMembers(const Site& site) {
    const CustomSchema* schema = site.schema;
    const KnownType* known = schema != nullptr ? KnownTypeOf(*schema) : nullptr;
    const Value base = site.current.is_object() || schema == nullptr
                           ? site.current
                           : Least(*schema, site.name);
    if (schema == nullptr || schema->properties.empty()) {
      // A map's entries are alike, so one stands for all.
      const bool is_map = schema != nullptr && schema->values != nullptr;
      for (const Member& member : base.members()) {
        if (site.depth == 0 && IsServers(member.key())) continue;
        Site inner =
            Inner(site, base, member.key(), is_map ? schema->values : nullptr);
        inner.required = !is_map;
        inner.is_entry = is_map;
        Visit(inner);
        if (is_map && !site.copied) break;
      }
      return;
    }
    for (const auto& [key, inner_schema] : schema->properties) {
      if (site.depth == 0 && IsServers(key)) continue;
      const bool is_listed =
          known != nullptr && absl::c_linear_search(known->fields, key);
      const bool copied = site.copied || known != nullptr;
      if (copied && !is_listed && !site.current.Has(key)) continue;
      // Another port of a real host is not ours to dial.
      if (key == "port" &&
          absl::c_any_of(site.current.members(), [](const Member& each) {
            return NamesAddress(each.key());
          }))
        continue;
      Site inner = Inner(site, base, key, inner_schema);
      inner.required = schema->required_members.Contains(key);
      inner.copied = copied;
      Visit(inner);
    }
  }

  std::vector<std::string> fields;
  std::vector<Proposal> proposals;

 private:
  static bool IsServers(absl::string_view key) {
    return IsResourceField(key) || key == "status";
  }

  static Site Inner(const Site& outer, const Value& base, absl::string_view key,
                    const CustomSchema* schema) {
    const std::string name(key);
    const auto with = [name](const Value& object, const Value& value) {
      return value.is_null() ? object.Without(name) : object.With(name, value);
    };
    return {
        .schema = schema,
        .name = name,
        .path = absl::StrCat(outer.path, outer.path.empty() ? "" : ".", key),
        .current = outer.current[key],
        .place = [=, place = outer.place](
                     const Value& value) { return place(with(base, value)); },
        .place_alone =
            [=, place = outer.place](const Value& value) {
              std::vector<Value> objects;
              for (const Member& other : base.members())
                objects.push_back(
                    place(with(base.Without(other.key()), value)));
              return objects;
            },
        .depth = outer.depth + 1,
        .added = outer.added + (outer.current.Has(key) ? 0 : 1),
        .copied = outer.copied};
  }

  void Propose(const Site& site, int rank, std::vector<Value> values) {
    std::erase_if(values, [&](const Value& value) {
      return value == site.current ||
             (!value.is_null() && !Fits(site.schema, value));
    });
    if (!site.only_holds_fields &&
        (fields.empty() || fields.back() != site.path))
      fields.push_back(site.path);
    if (values.empty()) return;
    proposals.push_back(
        {site.only_holds_fields ? std::nullopt
                                : std::optional(fields.size() - 1),
         rank + site.added + (site.copied || site.is_entry ? 1 : 0),
         rank == kSensible && site.added == 0, site, std::move(values)});
  }

  void ProposeRemoval(const Site& site) {
    if (!site.current.is_null() && !site.required && !site.copied)
      Propose(site, kRemoval, {nullptr});
  }

  void Visit(const Site& site) {
    if (site.depth > kDeepest || fields.size() >= kMostFields) return;
    const Type type = site.schema != nullptr ? site.schema->type : Type::kAny;
    if (type == Type::kArray || site.current.is_array()) return VisitList(site);
    if (type == Type::kObject || site.current.is_object())
      return VisitObject(site);
    // Nothing says what such a value should look like.
    if (type == Type::kAny && site.current.is_null()) return;
    const std::vector<Value> values =
        SensibleScalars(site.schema, site.name, site.current);
    const bool few =
        type == Type::kBoolean ||
        (site.schema != nullptr && !site.schema->allowed_values.empty());
    if (!few) Propose(site, kSensible, values);
    for (size_t index = 0;
         few && index < std::min(values.size(), kMostEnumValues); ++index)
      Propose(site, kSensible + static_cast<int>(index / 2), {values[index]});
    if (site.current.as_int() > 1 && !site.copied && !few &&
        !absl::EndsWithIgnoreCase(site.name, "port"))
      Propose(site, kRemoval, {site.current.as_int() - 1});
    ProposeRemoval(site);
    if (site.schema == nullptr || site.copied) return;
    int rank = kAwkward;
    for (const Value& value : AwkwardScalars(*site.schema))
      Propose(site, rank++, {value});
  }

  void VisitObject(Site site) {
    const CustomSchema* schema = site.schema;
    const KnownType* known = schema != nullptr ? KnownTypeOf(*schema) : nullptr;
    const Member entry = SampleEntry(site.name);
    site.only_holds_fields = true;
    const auto propose = [&](std::vector<Value> values) {
      site.only_holds_fields = false;
      Propose(site, kSensible, std::move(values));
    };
    if (known != nullptr && site.current.empty()) {
      propose({Least(*schema, site.name)});
    } else if (schema != nullptr && schema->values != nullptr) {
      propose(
          {site.current.With(entry.key(), entry.value),
           site.current.With(entry.key(), Least(*schema->values, site.name))});
    } else if (schema == nullptr || schema->properties.empty()) {
      // With no schema, only a name says that it is a map of texts.
      if (entry.key() != "example" || site.name == "data")
        propose({site.current.With(entry.key(), entry.value)});
    } else if (site.current.is_null() && !site.copied) {
      // What is optional within it may be taken for granted.
      Propose(site, kRemoval, {Value::Object(), Least(*schema, site.name)});
    }
    ProposeRemoval(site);
    VisitMembers(site);
  }

  static Value ItemLike(const Value& last, const CustomSchema* schema,
                        const std::string& name) {
    if (last.is_object() && last["name"].is_string())
      return last.With("name", OtherText(last["name"].as_string()));
    if (last.is_object() || last.is_array()) return nullptr;
    for (const Value& value : SensibleScalars(schema, name, last)) {
      if (Fits(schema, value)) return value;
    }
    return nullptr;
  }

  void VisitList(const Site& site) {
    const CustomSchema* elements =
        site.schema != nullptr ? site.schema->elements : nullptr;
    const Value& list = site.current;
    const Value least =
        elements != nullptr ? Least(*elements, site.name) : Value();
    std::vector<Value> items = {least};
    if (!list.empty()) {
      const bool is_known =
          elements != nullptr && KnownTypeOf(*elements) != nullptr;
      items.insert(is_known ? items.end() : items.begin(),
                   ItemLike(list.item(list.size() - 1), elements, site.name));
    }
    std::vector<Value> longer;
    for (const Value& item : items) {
      if (!item.is_null() && !list.Contains(item))
        longer.push_back(list.WithAppended(item));
    }
    Propose(site, kSensible, longer);
    if (!list.empty() && !site.copied)
      Propose(site, kRemoval, {list.WithoutItem(list.size() - 1)});
    ProposeRemoval(site);
    if (list.empty() && (elements == nullptr || IsScalar(*elements) ||
                         KnownTypeOf(*elements) != nullptr))
      return;
    const Value base = list.empty() ? Value::Array({least}) : list;
    Visit({.schema = elements,
           .name = site.name,
           // The items of a plain list are no field of their own.
           .path = site.path + (base.item(0).is_object() ? "[]" : ""),
           .current = list.item(0),
           .place =
               [base, place = site.place](const Value& value) {
                 return place(base.WithItem(0, value));
               },
           .depth = site.depth + 1,
           .added = site.added + (list.empty() ? 1 : 0),
           .required = true,
           .copied = site.copied});
  }
};

class NoWebhooks final : public WebhookCaller {
 public:
  absl::StatusOr<Value> Call(const WebhookCall&) override {
    return absl::UnimplementedError("only the schema is asked");
  }
};

// Whether the server would take it as an update, and store something else.
bool IsValidChange(const Kind& kind, const Value& old, const Value& edited,
                   const Catalog& catalog) {
  std::vector<std::string> unknown;
  const absl::StatusOr<Value> decoded =
      kind.rules->Decode(kind, edited, old, &unknown);
  if (!decoded.ok() || !unknown.empty() || *decoded == old) return false;
  const Request request = {.verb = Verb::kUpdate};
  const State state;
  const Settings settings;
  NoWebhooks webhooks;
  Context context = {request, state,     catalog, settings,
                     {},      Random(0), webhooks};
  FieldErrors errors;
  kind.rules->Validate({kind, "", *decoded, old, context}, errors);
  return errors.empty();
}

// Null if no value of the proposal gives a valid object.
Value FirstValid(const Kind& kind, const Value& old, const Proposal& proposal,
                 const Catalog& catalog) {
  constexpr size_t kMostTries = 12;
  const size_t tries = std::min(proposal.values.size(), kMostTries);
  for (size_t index = 0; index < tries; ++index) {
    Value edited = proposal.site.place(proposal.values[index]);
    if (IsValidChange(kind, old, edited, catalog)) return edited;
  }
  if (!proposal.site.current.is_null() || !proposal.site.place_alone)
    return nullptr;
  const Value& value = proposal.values.front();
  // Not if it is the default, since the removal alone would then be the edit.
  if (proposal.site.schema != nullptr &&
      proposal.site.schema->default_value == value)
    return nullptr;
  for (const Value& edited : proposal.site.place_alone(value)) {
    if (IsValidChange(kind, old, edited, catalog)) return edited;
  }
  return nullptr;
}

// The object as it was or, if a rule keeps a switch from being removed, with
// that switch off.
Value Undone(const Kind& kind, const Value& old, const Value& edited,
             const Proposal& proposal, const Catalog& catalog) {
  if (proposal.values.front() != true ||
      IsValidChange(kind, edited, old, catalog))
    return old;
  const Value off = proposal.site.place(false);
  return IsValidChange(kind, edited, off, catalog) ? off : old;
}

}  // namespace

SchemaEdits EditsOf(const Kind& kind, const Value& object,
                    const Catalog& catalog) {
  std::vector<std::string> unknown;
  const Value old =
      kind.rules->Decode(kind, object, nullptr, &unknown).value_or(object);
  const std::shared_ptr<const CustomSchema> schema =
      CompileSchema(kind.schema->source);
  Proposer proposer;
  proposer.VisitMembers({.schema = schema.get(),
                         .current = old,
                         .place = [](const Value& value) { return value; }});
  absl::c_stable_sort(
      proposer.proposals,
      [](const Proposal& a, const Proposal& b) { return a.rank < b.rank; });
  SchemaEdits found = {std::move(proposer.fields)};
  for (const Proposal& proposal : proposer.proposals) {
    if (found.edits.size() == kMostEdits) break;
    const Value edited = FirstValid(kind, old, proposal, catalog);
    if (edited.is_null()) continue;
    const Value patch = CreateMergePatch(old, edited);
    if (absl::c_none_of(found.edits, [&](const SchemaEdit& each) {
          return each.patch == patch;
        })) {
      found.edits.push_back(
          {proposal.field, patch,
           CreateMergePatch(edited,
                            Undone(kind, old, edited, proposal, catalog)),
           proposal.is_plain});
    }
  }
  return found;
}

}  // namespace reckon::sim
