#include "sim/run/outside_mirror.h"

#include <algorithm>
#include <map>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "model/object.h"
#include "model/random.h"
#include "sim/client/outside.h"

namespace reckon::sim {
namespace {

// "storage.bucket-1". An ID that a name cannot hold as it is gets a hash too.
std::string NameFor(absl::string_view service, absl::string_view id) {
  constexpr size_t kLongestPart = 60;
  const auto part = [](absl::string_view text) {
    std::string plain = absl::AsciiStrToLower(text.substr(0, kLongestPart));
    std::replace_if(
        plain.begin(), plain.end(),
        [](char letter) { return !absl::ascii_isalnum(letter); }, ' ');
    plain = absl::StrJoin(absl::StrSplit(plain, ' ', absl::SkipEmpty()), "-");
    if (plain == text && !text.empty()) return plain;
    return absl::StrFormat("%s%s%08x", plain, plain.empty() ? "" : "-",
                           StableHash(0, text) >> 32);
  };
  return absl::StrCat(part(service), ".", part(id));
}

bool Holds(const Value& value, absl::string_view text) {
  const auto in_item = [&](const Value& item) { return Holds(item, text); };
  const auto in_member = [&](const Member& member) {
    return member.key() == text || Holds(member.value, text);
  };
  return value.as_string() == text ||
         std::any_of(value.items().begin(), value.items().end(), in_item) ||
         std::any_of(value.members().begin(), value.members().end(), in_member);
}

// Whether the user chose the ID. A number is taken for a counter's.
bool IsChosen(const World& world, const Caller& author, absl::string_view id) {
  const ReconcileRecord* reconcile =
      world.trace().FindReconcile(author.reconcile);
  if (reconcile == nullptr ||
      std::all_of(id.begin(), id.end(), absl::ascii_isdigit)) {
    return false;
  }
  const Value& parent = world.engine().state().Get(reconcile->key);
  return reconcile->key.name == id || Holds(parent["spec"], id);
}

void Write(World& world, Verb verb, const Value& object, const Caller& author) {
  const GroupVersion version =
      GroupVersion::Parse(kOutsideResource.api_version);
  const Response response = world.Handle(
      {.verb = verb,
       .group = std::string(version.group),
       .version = std::string(version.version),
       .resource = kOutsidePlural,
       .name = verb == Verb::kCreate ? "" : std::string(NameOf(object)),
       .body = verb == Verb::kDelete ? Value() : object,
       .caller = author});
  if (response.ok()) return;
  world.Note(absl::InvalidArgumentError(
      absl::StrCat("cannot record the outside resource ", NameOf(object), ": ",
                   response.status().message())));
}

}  // namespace

void MirrorOutside(World& world, absl::string_view service,
                   const Value& resources, const Caller& author) {
  std::map<std::string, Value> known;
  world.engine().state().ForEach(kOutsideStorage, "", [&](const Value& object) {
    if (object["service"] == service) known.emplace(NameOf(object), object);
  });
  for (const Member& resource : resources.members()) {
    const std::string name = NameFor(service, resource.key());
    const auto old = known.extract(name);
    const Value object =
        old ? old.mapped()
            : kOutsideResource.New({.name = name})
                  .With("service", service)
                  .With(IsChosen(world, author, resource.key()) ? "id"
                                                                : kInventedId,
                        resource.name);
    if (old && object["attributes"] == resource.value) continue;
    Write(world, old ? Verb::kUpdate : Verb::kCreate,
          object.WithPathOrWithout({"attributes"}, resource.value), author);
  }
  for (const auto& [name, object] : known) {
    Write(world, Verb::kDelete, object, author);
  }
}

}  // namespace reckon::sim
