#include "sim/variants/sample_values.h"

#include <re2/re2.h>

#include <cmath>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "model/json.h"

namespace reckon::sim {
namespace {

using Type = Schema::Type;

constexpr char kKnownTypes[] = R"json([
[["containers", "restartPolicy"],
 {"containers": [{"name": "main", "image": "busybox:1.37"}]},
 ["nodeSelector", "tolerations", "affinity"]],
[["image", "terminationMessagePath"],
 {"name": "sidecar", "image": "busybox:1.37"}, ["env", "resources"]],
[["backoffLimit", "completions", "template"],
 {"template": {"spec": {"restartPolicy": "Never",
   "containers": [{"name": "main", "image": "busybox:1.37"}]}}},
 ["parallelism"]],
[["accessModes", "volumeMode"],
 {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}],
[["limits", "requests"],
 {"requests": {"cpu": "0.5", "memory": "128Mi"}, "limits": {"memory": "256Mi"}}],
[["httpGet", "periodSeconds"],
 {"httpGet": {"path": "/healthz", "port": 8080}, "periodSeconds": 15}],
[["nodeAffinity", "podAffinity"],
 {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 1,
   "preference": {"matchExpressions": [{"key": "example.com/fast", "operator": "Exists"}]}}]}}],
[["preferredDuringSchedulingIgnoredDuringExecution"], {}],
[["tolerationSeconds", "effect"],
 {"key": "example.com/dedicated", "operator": "Exists", "effect": "NoSchedule"}],
[["maxSkew", "topologyKey"],
 {"maxSkew": 1, "topologyKey": "kubernetes.io/hostname", "whenUnsatisfiable": "ScheduleAnyway"}],
[["name", "value", "valueFrom"], {"name": "EXAMPLE", "value": "blue"}],
[["configMapRef", "prefix", "secretRef"],
 {"configMapRef": {"name": "example", "optional": true}}],
[["emptyDir", "hostPath", "name"], {"name": "scratch", "emptyDir": {}}],
[["emptyDir", "hostPath", "projected"], {"emptyDir": {}}],
[["mountPath", "subPathExpr"], {"name": "scratch", "mountPath": "/scratch"}],
[["fsGroup", "runAsUser"], {"runAsUser": 1234, "fsGroup": 1234}],
[["allowPrivilegeEscalation", "capabilities"],
 {"runAsUser": 1234, "allowPrivilegeEscalation": false}],
[["matchExpressions", "matchLabels"], {"matchLabels": {"example.com/team": "blue"}}],
[["postStart", "preStop"], {"preStop": {"exec": {"command": ["sleep", "1"]}}}],
[["nameservers", "searches"], {"searches": ["example.invalid"]}],
[["containerPort", "hostPort"], {"name": "extra", "containerPort": 8081}],
[["nodePort", "port", "targetPort"], {"name": "extra", "port": 8081}],
[["clusterIP", "sessionAffinity"], {"type": "NodePort"}, ["ports"]],
[["rollingUpdate", "type"], {"type": "RollingUpdate"}],
[["apiGroups", "verbs"], {"apiGroups": [""], "resources": ["configmaps"], "verbs": ["get"]}]
])json";

// A pattern for a field's name in lower case, and texts for such a field.
constexpr std::pair<const char*, const char*> kTextsByName[] = {
    {"pullpolicy$", "Always|IfNotPresent"},
    {"image$", "busybox:1.37"},
    {"(version|tag)$", "1.2.3|v1.2.3"},
    {"schedule$|cron", "*/5 * * * *"},
    {"timezone$", "Etc/UTC"},
    {"(duration|interval|timeout|period|ttl|delay|age)$", "2m|1h"},
    {"cpu(limit|request)?s?$", "250m"},
    {"(memory|storage|size|capacity|limits?|requests?)$", "2Gi"},
    {"(unavailable|available|surge|percent(age)?)$", "50%"},
    {"(url|uri|endpoint)s?$", "https://example.invalid"},
    {"cidrs?$|ranges?$", "192.0.2.0/24"},
    {"^ips?$|(cluster|balancer|external|host)ips?$", "192.0.2.10"},
    {"(host|hostname|domain|server|address|registry)s?$", "example.invalid"},
    {"email$", "team@example.invalid"},
    {"(path|dir|directory)s?$", "/example"},
    {"namespaces?$", "default"},
    {"servicetype$", "NodePort|ClusterIP"},
    {"level$", "debug|info"},
    {"protocol$", "TCP"},
    {"port$", "8081"},
    {"accessmodes?$", "ReadWriteOnce"}};

// For a pattern or a format that nothing else fits.
constexpr char kOtherTexts[] =
    "example|Example|EXAMPLE|example.invalid|example/example|2|2Gi|2m|1.2.3|"
    "v1.2.3|50%|/example|https://example.invalid|192.0.2.10|192.0.2.0/24|"
    "2001:db8::1|team@example.invalid|ZXhhbXBsZQ==|2030-01-01T00:00:00Z|"
    "2030-01-01|12:00|*/5 * * * *|123e4567-e89b-42d3-a456-426614174000";

void AddTexts(absl::string_view texts, std::vector<Value>& values) {
  for (const absl::string_view text : absl::StrSplit(texts, '|'))
    values.emplace_back(text);
}

// The words that its pattern and its CEL rules spell out, and the least text
// that the pattern may match.
void AddSpelledOut(const Value& source, std::vector<Value>& values) {
  static const LazyRE2 kWord = {R"([(|^'"]([A-Za-z][\w.-]*))"};
  std::string spelled = source["pattern"].copy_string();
  for (const Value& rule : source["x-kubernetes-validations"].items())
    absl::StrAppend(&spelled, " ", rule["rule"].as_string());
  re2::StringPiece rest(spelled);
  for (std::string word; RE2::FindAndConsume(&rest, *kWord, &word);)
    values.emplace_back(word);
  std::string least;
  std::string greatest;
  if (source.Has("pattern") && RE2(source["pattern"].copy_string(), RE2::Quiet)
                                   .PossibleMatchRange(&least, &greatest, 64))
    values.emplace_back(least);
}

std::vector<Value> SensibleTexts(const CustomSchema* schema,
                                 const std::string& name,
                                 const Value& current) {
  std::vector<Value> values;
  const absl::string_view text = current.as_string();
  if (!text.empty() && absl::EndsWith(name, "image")) {
    values.emplace_back(OtherImage(text));
  } else if (absl::c_any_of(text, absl::ascii_isdigit) && !NamesAddress(name)) {
    values.emplace_back(OtherText(text));
  }
  for (const auto& [pattern, texts] : kTextsByName) {
    if (RE2::PartialMatch(name, pattern)) AddTexts(texts, values);
  }
  if (text == "ClusterIP") values.emplace_back("NodePort");
  if (text == "NodePort" || text == "LoadBalancer")
    values.emplace_back("ClusterIP");
  if (!text.empty() && !NamesAddress(name))
    values.emplace_back(OtherText(text));
  AddTexts(kOtherTexts, values);
  if (schema == nullptr) return values;
  AddSpelledOut(schema->source, values);
  if (const int64_t length = schema->length.min.value_or(1); length <= 256)
    values.emplace_back(std::string(length, 'a'));
  return values;
}

// The least or the greatest whole number within a bound.
int64_t Within(const CustomSchema::Bound& bound, int inward) {
  constexpr double kLargest = 1e15;
  const double limit = std::clamp(bound.limit, -kLargest, kLargest);
  const double whole = inward > 0 ? std::ceil(limit) : std::floor(limit);
  return static_cast<int64_t>(whole) +
         (bound.exclusive && whole == limit ? inward : 0);
}

std::vector<Value> SensibleNumbers(const CustomSchema* schema,
                                   const std::string& name,
                                   const Value& current) {
  std::vector<Value> values;
  const Value& known = current.is_number() || schema == nullptr
                           ? current
                           : schema->default_value;
  const int64_t step =
      schema != nullptr
          ? std::max<int64_t>(1, std::llround(schema->multiple_of.value_or(1)))
          : 1;
  if (known.is_number() && std::abs(known.as_double()) < 1e15) {
    const int64_t number = std::llround(known.as_double());
    // Some sizes must be odd.
    values = {number + step, number + 2 * step, number - step};
  }
  if (absl::EndsWith(name, "port")) values.emplace_back(8081);
  if (RE2::PartialMatch(name, "seconds|timeout|interval|period"))
    values.emplace_back(120);
  values.emplace_back(2 * step);
  values.emplace_back(step);
  if (schema != nullptr && schema->minimum) {
    values.emplace_back(Within(*schema->minimum, 1) + step);
    values.emplace_back(Within(*schema->minimum, 1));
  }
  if (schema != nullptr && schema->maximum)
    values.emplace_back(Within(*schema->maximum, -1));
  if (schema != nullptr && schema->type == Type::kNumber)
    values.emplace_back(0.5);
  return values;
}

}  // namespace

const KnownType* KnownTypeOf(const CustomSchema& schema) {
  static const auto& known = *[] {
    auto* types = new std::vector<KnownType>;
    const Value table = Json(kKnownTypes);
    for (const Value& row : table.items()) {
      KnownType& type = types->emplace_back();
      for (const Value& name : row.item(0).items())
        type.signature.push_back(name.copy_string());
      type.sample = row.item(1);
      for (const Value& name : row.item(2).items())
        type.fields.push_back(name.copy_string());
    }
    return types;
  }();
  const auto has = [&](absl::string_view name) {
    return schema.FindProperty(name) != nullptr;
  };
  const auto found = absl::c_find_if(known, [&](const KnownType& type) {
    return absl::c_all_of(type.signature, has) &&
           absl::c_all_of(type.sample.members(),
                          [&](const Member& each) { return has(each.key()); });
  });
  return found == known.end() ? nullptr : &*found;
}

std::vector<Value> SensibleScalars(const CustomSchema* schema,
                                   absl::string_view name,
                                   const Value& current) {
  const std::string lower = absl::AsciiStrToLower(name);
  const Type type = schema != nullptr ? schema->type : Type::kAny;
  // Of a number or a text, a quantity has a pattern.
  const bool is_count = type == Type::kIntOrString && current.is_null() &&
                        schema->pattern == nullptr;
  std::vector<Value> values;
  if (schema != nullptr && !schema->allowed_values.empty()) {
    values.assign(schema->allowed_values.items().begin(),
                  schema->allowed_values.items().end());
  } else if (type == Type::kBoolean || current.is_bool()) {
    values = {true, false};
  } else if (type == Type::kInteger || type == Type::kNumber ||
             current.is_number() || is_count) {
    values = SensibleNumbers(schema, lower, current);
  } else {
    values = SensibleTexts(schema, lower, current);
  }
  std::erase(values, current);
  std::erase(values, Value());
  return values;
}

std::vector<Value> AwkwardScalars(const CustomSchema& schema) {
  // More than this of anything would only make a run long.
  constexpr int64_t kMost = 16;
  if (!schema.allowed_values.empty() || schema.type == Type::kBoolean)
    return {};
  if (schema.type == Type::kString) return {"not valid!", ""};
  if (schema.type == Type::kIntOrString) return {0, "not valid!"};
  if (schema.type == Type::kAny) return {};
  std::vector<Value> values = {0};
  const int64_t least = schema.minimum ? Within(*schema.minimum, 1) : -1;
  if (least != 0) values.emplace_back(least);
  if (schema.maximum && Within(*schema.maximum, -1) <= kMost)
    values.emplace_back(Within(*schema.maximum, -1));
  return values;
}

Member SampleEntry(absl::string_view name) {
  const std::string lower = absl::AsciiStrToLower(name);
  if (lower == "nodeselector") return {"kubernetes.io/os", "linux"};
  if (RE2::PartialMatch(lower, "label|annotation|selector"))
    return {"example.com/team", "blue"};
  if (RE2::PartialMatch(lower, "limits|requests|resources"))
    return {"memory", "256Mi"};
  return {"example", "blue"};
}

std::string OtherText(absl::string_view text) {
  static const LazyRE2 kAddress = {
      R"(://|\d+\.\d+\.\d+\.\d+|^[\w.-]+:\d+$|\]:)"};
  static const LazyRE2 kLastNumber = {R"((?s)(.*?)(\d{1,9})(\D*))"};
  const std::string whole(text);
  if (RE2::PartialMatch(whole, *kAddress)) {
    return absl::StrContains(text, "://") ? "https://example.invalid"
           : absl::StrContains(text, '/') ? "192.0.2.0/24"
           : absl::StrContains(text, ':') ? "example.invalid:8081"
                                          : "192.0.2.10";
  }
  std::string before;
  int64_t number = 0;
  std::string after;
  if (!RE2::FullMatch(whole, *kLastNumber, &before, &number, &after))
    return whole + "-other";
  return absl::StrCat(before, number + 1, after);
}

std::string OtherImage(absl::string_view image) {
  image = image.substr(0, image.find('@'));
  const size_t colon = image.rfind(':');
  if (colon == image.npos || image.find('/', colon) != image.npos)
    return absl::StrCat(image, ":1.1");
  return absl::StrCat(image.substr(0, colon + 1),
                      OtherText(image.substr(colon + 1)));
}

bool NamesAddress(absl::string_view name) {
  static const LazyRE2 kName = {
      "(?i)(url|uri|endpoint|host|hostname|domain|server|address|registry)s?$"};
  return RE2::PartialMatch(std::string(name), *kName);
}

}  // namespace reckon::sim
