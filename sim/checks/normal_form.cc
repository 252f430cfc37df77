#include "sim/checks/normal_form.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/catalog.h"
#include "model/json.h"
#include "model/object.h"
#include "sim/checks/history.h"
#include "sim/run/field_changes.h"

namespace reckon::sim {
namespace {

constexpr char kVarying[] = "(a value that varies)";

bool IsZero(const Value& value) {
  return value == 0 || value == false || value == "";
}

bool IsIn(const KeyedPath& path, absl::string_view part) {
  return path.steps.front().name == part;
}

// A condition's reason and message depend on history, so only its status is
// compared. One that was never set means what a false one does.
Value StatusOnly(const Value& condition) {
  if (!condition.Has("type") || !condition.Has("status")) return condition;
  if (condition["status"] == "False") return nullptr;
  return Value::Object(
      {{"type", condition["type"]}, {"status", condition["status"]}});
}

// The server itself charges an eviction to a budget, and a create to a quota.
bool IsServersAccount(const Change& change) {
  const Value& before = change.previous["status"];
  const Value& after = change.object["status"];
  return change.key.resource == "resourcequotas"
             ? before["hard"] == after["hard"]
             : after["disruptedPods"].size() > before["disruptedPods"].size();
}

}  // namespace

ListOrder OrderOf(const KeyedPath& list, const Schema* schema) {
  const bool custom = schema == nullptr || !schema->source.is_null();
  // They are merged by name, and yet run one after another.
  if (!custom && list.steps.back().name == "initContainers")
    return ListOrder::kMeaningful;
  if (IsIn(list, "metadata") ||
      (schema != nullptr && (schema->list_type != Schema::ListType::kAtomic ||
                             schema->patch_merge))) {
    return ListOrder::kMeaningless;
  }
  if (schema != nullptr && schema->source["x-kubernetes-list-type"] == "atomic")
    return ListOrder::kMeaningful;
  if (IsIn(list, "status")) return ListOrder::kMeaningless;
  return custom || schema->items == nullptr ||
                 schema->items->type == Schema::Type::kObject
             ? ListOrder::kUnknown
             : ListOrder::kMeaningful;
}

class NormalForm::Walk {
 public:
  Walk(const NormalForm& form, const ObjectKey& key, const State& state)
      : form_(form), key_(key), state_(state), object_(state.Get(key)) {
    has_noise_ = form.noise_.HasFieldOf(key.resource);
  }

  Value Members(const Value& object, const Schema* schema) {
    std::vector<Member> members;
    for (const Member& member : object.members()) {
      const std::string name = form_.aliases_.Canonical(member.key(), state_);
      Value value =
          At({name}, member.value, MemberSchema(schema, member.key()));
      if (!value.is_null()) members.push_back({name, std::move(value)});
    }
    return members.empty() ? Value() : Value::Object(std::move(members));
  }

 private:
  // These give null for what is left out.
  Value At(KeyedPath::Step step, const Value& value, const Schema* schema) {
    path_.steps.push_back(std::move(step));
    Value result =
        form_.ignored_.Covers(object_, path_) ? Value() : Normal(value, schema);
    if (has_noise_ && !result.is_null()) {
      const auto noise =
          form_.noise_.fields.find({key_.resource, path_.ToShortString()});
      if (noise != form_.noise_.fields.end()) {
        result =
            noise->second == Noise::Extent::kValue ? Value(kVarying) : Value();
      }
    }
    path_.steps.pop_back();
    return result;
  }

  Value Normal(const Value& value, const Schema* schema) {
    if (value.is_object()) return Members(value, schema);
    if (value.is_array()) return Items(value, schema);
    if (path_.steps.back().name == "observedGeneration") {
      const int64_t generation = GenerationOf(object_);
      if (value == generation || value == absl::StrCat(generation))
        return nullptr;
      // In a list it may be that of another object.
      if (path_.steps.size() == 2) return kBehind;
    }
    if (IsTimestamp(value)) return kSomeTime;
    if (IsZero(value) && IsIn(path_, "status")) return nullptr;
    return value.is_string()
               ? form_.aliases_.Canonical(value.as_string(), state_)
               : value;
  }

  Value Items(const Value& list, const Schema* schema) {
    const bool conditions = path_.steps.back().name == "conditions";
    std::vector<Value> items;
    for (ItemMatch& match : MatchItems(nullptr, list, schema)) {
      const Value& item = list.item(match.after.value_or(0));
      match.step.label = form_.aliases_.Canonical(match.step.label, state_);
      Value normal =
          At(std::move(match.step), conditions ? StatusOnly(item) : item,
             ItemSchema(schema));
      if (!normal.is_null()) items.push_back(std::move(normal));
    }
    if (items.size() > 1 && OrderOf(path_, schema) == ListOrder::kMeaningless) {
      std::sort(items.begin(), items.end(), [](const Value& a, const Value& b) {
        return ToJson(a) < ToJson(b);
      });
    }
    return items.empty() ? Value() : Value::Array(std::move(items));
  }

  const NormalForm& form_;
  const ObjectKey& key_;
  const State& state_;
  const Value& object_;
  bool has_noise_ = false;
  KeyedPath path_;
};

NormalForm::NormalForm(const Trace& trace, const Aliases& aliases,
                       const Noise& noise, const IgnoredFields& ignored)
    : trace_(trace), aliases_(aliases), noise_(noise), ignored_(ignored) {
  for (const Effect& effect : trace.effects) {
    const Change& change = effect.change;
    if (change.type != Change::Type::kModified) continue;
    if (effect.author.origin.role != Role::kBuiltIn) {
      if (change.previous["status"] != change.object["status"] &&
          !IsDeleting(change.object) && !IsServersAccount(change))
        reported_.emplace(UidOf(change.object), change.resource_version);
      continue;
    }
    for (const Member& annotation : AnnotationsOf(change.object).members()) {
      if (AnnotationsOf(change.previous)[annotation.key()] !=
          annotation.value) {
        built_in_annotations_[change.key.resource].emplace(annotation.key());
      }
    }
  }
}

Value NormalForm::WithoutAssigned(const ObjectKey& key, Value object) const {
  if (const auto names = built_in_annotations_.find(key.resource);
      names != built_in_annotations_.end()) {
    for (const std::string& name : names->second)
      object = object.WithoutPath({"metadata", "annotations", name});
  }
  // The server counts the versions of a DaemonSet's template.
  if (key.resource == "daemonsets.apps") {
    return object.WithoutPath({"metadata", "annotations",
                               "deprecated.daemonset.template.generation"});
  }
  if (key.resource != "services") return object;
  std::vector<Value> ports;
  for (const Value& port : object["spec"]["ports"].items())
    ports.push_back(port.Without("nodePort"));
  return object.WithoutPath({"spec", "healthCheckNodePort"})
      .WithPath({"spec", "ports"}, Value::Array(std::move(ports)));
}

Value NormalForm::Of(const ObjectKey& key, const State& state) const {
  const Value object = WithoutAssigned(key, state.Get(key));
  Value metadata;
  for (const char* field :
       {"labels", "annotations", "finalizers", "ownerReferences"}) {
    metadata = metadata.With(field, object["metadata"][field]);
  }
  if (IsDeleting(object)) metadata = metadata.With("deletionTimestamp", "set");
  Value kept =
      object.Without("apiVersion").Without("kind").With("metadata", metadata);
  const Kind* kind = trace_.catalog->FindStorage(key.resource);
  const auto reported = reported_.find(UidOf(object));
  if ((kind == nullptr || !kind->is_custom()) &&
      (reported == reported_.end() ||
       ResourceVersionOf(object) < reported->second))
    kept = kept.Without("status");
  const Value normal =
      Walk(*this, key, state).Members(kept, SchemaIn(trace_, key));
  return normal.is_null() ? Value::Object() : normal;
}

}  // namespace reckon::sim
