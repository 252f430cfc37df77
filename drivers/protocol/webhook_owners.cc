#include "drivers/protocol/webhook_owners.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/manifests/repeats.h"
#include "model/object.h"
#include "sim/run/unserved_webhooks.h"
#include "sim/run/webhook_router.h"

namespace reckon {
namespace {

std::vector<Value> ClientConfigsOf(const Value& object) {
  std::vector<Value> configs;
  WithClientConfigs(object, [&](const Value& config) {
    configs.push_back(config);
    return config;
  });
  return configs;
}

bool IsShared(const Manifest& manifest, const Reading& own,
              absl::Span<const Reading> all) {
  return std::any_of(all.begin(), all.end(), [&](const Reading& other) {
    return &other != &own &&
           std::any_of(other.manifests.begin(), other.manifests.end(),
                       [&](const Manifest& each) {
                         std::error_code unused;
                         return each.object == manifest.object &&
                                std::filesystem::equivalent(
                                    each.file, manifest.file, unused);
                       });
  });
}

// The names that earlier programs' webhooks have.
class TakenNames {
 public:
  bool Clashes(const Value& object) const {
    const std::vector<Value> configs = ClientConfigsOf(object);
    return (IsWebhookConfiguration(object) &&
            configurations_.contains(std::string(NameOf(object)))) ||
           std::any_of(configs.begin(), configs.end(), [&](const Value& each) {
             return HasService(each["service"]["name"].as_string());
           });
  }

  void Add(const Value& object) {
    if (IsWebhookConfiguration(object)) configurations_.emplace(NameOf(object));
    for (const Value& config : ClientConfigsOf(object)) {
      const Value& name = config["service"]["name"];
      if (!name.empty()) services_.insert(name.copy_string());
    }
  }

 private:
  // The loader would take a name with a prefix for an overlay's copy.
  bool HasService(absl::string_view name) const {
    return !name.empty() &&
           std::any_of(services_.begin(), services_.end(),
                       [&](const auto& s) { return DifferByPrefix(s, name); });
  }

  std::set<std::string> configurations_;
  std::set<std::string> services_;
};

Value WithSuffix(Value object, absl::string_view suffix) {
  if (IsWebhookConfiguration(object)) {
    object = WithMetadata(object, "name", absl::StrCat(NameOf(object), suffix));
  }
  return WithClientConfigs(object, [&](const Value& config) {
    const Value& name = config["service"]["name"];
    if (name.empty()) return config;
    return config.WithPath({"service", "name"},
                           absl::StrCat(name.as_string(), suffix));
  });
}

void Claim(const Value& client_config, sim::Program& program) {
  std::string service = sim::AddressOf(client_config);
  if (std::find(program.services.begin(), program.services.end(), service) ==
      program.services.end()) {
    program.services.push_back(std::move(service));
  }
}

// The programs whose types convert a CRD's kind. If it is in the files of some
// of them, only those.
std::vector<size_t> ConvertersOf(const Value& definition,
                                 absl::Span<const Value> convertible,
                                 absl::Span<const Reading> files) {
  const Value& spec = definition["spec"];
  const Value kind = absl::StrCat(spec["names"]["kind"].as_string(), ".",
                                  spec["group"].as_string());
  std::vector<size_t> able;
  std::vector<size_t> owners;
  for (size_t index = 0; index < convertible.size(); ++index) {
    if (!convertible[index].Contains(kind)) continue;
    able.push_back(index);
    const std::vector<Manifest>& own = files[index].manifests;
    if (std::any_of(own.begin(), own.end(), [&](const Manifest& each) {
          return IsDefinition(each.object) &&
                 NameOf(each.object) == NameOf(definition);
        })) {
      owners.push_back(index);
    }
  }
  return owners.empty() ? able : owners;
}

}  // namespace

void ClaimWebhooks(absl::Span<Reading> files,
                   std::vector<sim::Program>& programs) {
  TakenNames taken;
  std::vector<std::vector<Value*>> owned(files.size());
  for (size_t index = 0; index < files.size(); ++index) {
    for (Manifest& manifest : files[index].manifests) {
      if (ClientConfigsOf(manifest.object).empty()) continue;
      if (IsShared(manifest, files[index], files)) {
        taken.Add(manifest.object);
      } else {
        owned[index].push_back(&manifest.object);
      }
    }
  }
  for (size_t index = 0; index < files.size(); ++index) {
    const bool clashes = std::any_of(
        owned[index].begin(), owned[index].end(),
        [&](const Value* object) { return taken.Clashes(*object); });
    for (Value* object : owned[index]) {
      if (clashes) *object = WithSuffix(*object, absl::StrCat("-", index + 1));
      taken.Add(*object);
      for (const Value& config : ClientConfigsOf(*object)) {
        Claim(config, programs[index]);
      }
    }
  }
}

void ClaimConversions(absl::Span<const Value> convertible,
                      absl::Span<const Reading> files,
                      std::vector<sim::Program>& programs,
                      sim::Scenario& scenario) {
  for (Value& object : scenario.objects) {
    if (!IsDefinition(object)) continue;
    const std::vector<size_t> converters =
        ConvertersOf(object, convertible, files);
    if (converters.empty()) continue;
    const Value config = Value().With(
        "service", Value::Object({{"namespace", sim::kSchemeNamespace},
                                  {"name", NameOf(object)},
                                  {"path", "/convert"}}));
    for (const size_t index : converters) Claim(config, programs[index]);
    const Value webhook =
        Value::Object({{"clientConfig", config},
                       {"conversionReviewVersions", Value::Array({"v1"})}});
    const Value converted = object.WithPath(
        {"spec", "conversion"},
        Value::Object({{"strategy", "Webhook"}, {"webhook", webhook}}));
    for (Manifest& source : scenario.sources) {
      if (source.object.SameAs(object)) source.object = converted;
    }
    object = converted;
  }
}

}  // namespace reckon
