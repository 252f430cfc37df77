#include "inspect/blame.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "inspect/describe.h"
#include "inspect/diff.h"
#include "model/base/timestamp.h"
#include "model/event.pb.h"
#include "model/json.h"

namespace reckon {
namespace {

using Node = Blame::Node;
using SharedOrigin = std::shared_ptr<const Authorship>;

void Expand(Node& node, const Value& value) {
  if (node.children.empty() && !IsLeaf(value)) {
    node.children.assign(value.size(), Node{node.origin});
  }
}

void Update(Node& node, const Value& before, const Value& after,
            const Schema* schema, const SharedOrigin& origin) {
  if (before == after) return;
  if (before.type() != after.type() || IsLeaf(before) || IsLeaf(after)) {
    node = {origin};
    return;
  }
  Expand(node, before);
  std::vector<Node> children(after.size(), Node{origin});
  size_t old = 0;
  for (size_t i = 0; i < after.members().size(); ++i) {
    const Member& member = after.members()[i];
    while (old < before.size() && before.members()[old].key() < member.key()) {
      ++old;
    }
    if (old == before.size() || before.members()[old].key() != member.key()) {
      continue;
    }
    children[i] = std::move(node.children[old]);
    Update(children[i], before.members()[old].value, member.value,
           MemberSchema(schema, member.key()), origin);
  }
  for (const ItemMatch& match : MatchItems(before, after, schema)) {
    if (!match.before || !match.after) continue;
    children[*match.after] = std::move(node.children[*match.before]);
    Update(children[*match.after], before.item(*match.before),
           after.item(*match.after), ItemSchema(schema), origin);
  }
  node.children = std::move(children);
}

// Gives `webhook` what its write set at `pointer`, if `sent` has it too.
void Credit(Node& node, const Value& value, absl::string_view pointer,
            const Value& sent, const SharedOrigin& webhook) {
  if (pointer.empty() && IsLeaf(value)) {
    if (node.origin->sequence == webhook->sequence && value == sent) {
      node.origin = webhook;
    }
    return;
  }
  Expand(node, value);
  const absl::string_view step = pointer.substr(0, pointer.find('/', 1));
  for (size_t i = 0; i < node.children.size(); ++i) {
    const bool is_item = value.is_array();
    const Value& child = is_item ? value.item(i) : value.members()[i].value;
    if (pointer.empty()) {
      Credit(node.children[i], child, "",
             is_item ? sent.item(i) : sent[value.members()[i].key()], webhook);
    } else if (is_item ? step == absl::StrCat("/", i) ||
                             (step == "/-" && i + 1 == value.size())
                       : step == PointerStep(value.members()[i].key())) {
      Credit(node.children[i], child, pointer.substr(step.size()), sent,
             webhook);
    }
  }
}

void Collect(const Node& node, const Value& value, const Schema* schema,
             KeyedPath& path, std::vector<BlamedField>& fields) {
  if (IsLeaf(value)) fields.push_back({path, value, *node.origin});
  const auto visit = [&](size_t index, KeyedPath::Step step, const Value& child,
                         const Schema* child_schema) {
    path.steps.push_back(std::move(step));
    Collect(node.children.empty() ? node : node.children[index], child,
            child_schema, path, fields);
    path.steps.pop_back();
  };
  for (size_t i = 0; i < value.members().size(); ++i) {
    const Member& member = value.members()[i];
    visit(i, {member.name.copy_string()}, member.value,
          MemberSchema(schema, member.key()));
  }
  for (const ItemMatch& match : MatchItems(nullptr, value, schema)) {
    const size_t index = match.after.value_or(0);
    visit(index, match.step, value.item(index), ItemSchema(schema));
  }
}

Value OriginAsJson(const Authorship& origin) {
  Value json = Value::Object(
      {{"event", origin.sequence},
       {"resourceVersion", origin.resource_version},
       {"time", FormatMicroTimestamp(absl::FromUnixMicros(origin.time_micros))},
       {"actor", origin.actor}});
  if (origin.resource_version == 0) json = json.Without("resourceVersion");
  if (origin.reconcile != 0) json = json.With("reconcile", origin.reconcile);
  if (!origin.webhook.empty()) json = json.With("webhook", origin.webhook);
  return json;
}

}  // namespace

Authorship Authorship::Of(const proto::Event& event, const Change& change) {
  return {event.sequence(), change.resource_version, event.time_micros(),
          event.write().has_observed() ? DescribeAuthor(event) : event.actor(),
          event.reconcile()};
}

void Blame::Add(const proto::Event& event, const Change& change) {
  const auto origin =
      std::make_shared<const Authorship>(Authorship::Of(event, change));
  const Value object = WithoutBookkeeping(change.object);
  if (change.type == Change::Type::kAdded) object_ = nullptr;
  Update(root_, object_, object, schema_, origin);
  object_ = object;
  for (const proto::WebhookEffect& webhook : event.ask().webhooks()) {
    Authorship through = *origin;
    through.webhook = webhook.name();
    const auto shared = std::make_shared<const Authorship>(std::move(through));
    const Value patch = ParseJson(webhook.patch()).value_or(nullptr);
    for (const Value& operation : patch.items()) {
      if (operation["op"] != "add" && operation["op"] != "replace") continue;
      Credit(root_, object_, operation["path"].as_string(), operation["value"],
             shared);
    }
  }
}

std::vector<BlamedField> Blame::Fields() const {
  std::vector<BlamedField> fields;
  if (object_.is_null()) return fields;
  KeyedPath path;
  Collect(root_, object_, schema_, path, fields);
  return fields;
}

Value BlamedFieldAsJson(const BlamedField& field) {
  return OriginAsJson(field.origin)
      .With("path", field.path.ToString())
      .With("pointer", field.path.ToPointer())
      .With("value", field.value);
}

}  // namespace reckon
