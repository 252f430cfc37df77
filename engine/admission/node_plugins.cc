// The plugins that look at a Pod's Node.

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/admission/plugins.h"
#include "model/meta/quantity.h"
#include "model/object.h"
#include "model/quota/amounts.h"

namespace reckon {
namespace {

const Value& NodeNamed(const Value& name, const Admission& admission) {
  return admission.context.state.Get({"nodes", "", name.copy_string()});
}

ApiStatus RefuseResize(const Admission& admission, absl::string_view cause,
                       absl::string_view why) {
  const ApiStatus refusal = Refuse(admission, why);
  return {403, "Forbidden", refusal.message(),
          refusal.details().With(
              "causes", Value::Array({Value::Object({{"reason", cause}})}))};
}

}  // namespace

ApiStatus AdmitTopologyLabels(Admission& admission) {
  if (!admission.kind.release.Has("PodTopologyLabelsAdmission")) return {};
  const Value target = admission.object["target"];
  const Value& node =
      NodeNamed(target["kind"] == "Node" ? target["name"]
                                         : admission.object["spec"]["nodeName"],
                admission);
  for (absl::string_view key :
       {"topology.kubernetes.io/region", "topology.kubernetes.io/zone"}) {
    if (const Value& label = LabelsOf(node)[key]; !label.is_null())
      admission.object =
          admission.object.WithPath({"metadata", "labels", key}, label);
  }
  return {};
}

ApiStatus CheckResizeFitsNode(const Admission& admission) {
  const Value& spec = admission.object["spec"];
  const Value& name = spec["nodeName"];
  if (!admission.kind.release.Since(35) || name.empty() ||
      spec == admission.old["spec"])
    return {};
  const Value& node = NodeNamed(name, admission);
  if (node.is_null())
    return Refuse(admission, absl::StrCat("node ", Quoted(name.as_string()),
                                          " not found"));
  if (const Value& os = LabelsOf(node)["kubernetes.io/os"];
      !os.is_null() && os != "linux") {
    return RefuseResize(
        admission, "UnsupportedPlatform",
        absl::StrCat("pod resize is only supported on linux nodes, node ",
                     Quoted(name.as_string()), " is ", Quoted(os.as_string())));
  }
  const Value requests =
      SumOfAmounts(PodAmounts(spec, "requests"), spec["overhead"]);
  std::vector<std::string> lacking;
  for (absl::string_view resource : {"cpu", "memory"}) {
    const Quantity wanted = Quantity::Of(requests[resource]);
    const Quantity offered =
        Quantity::Of(node["status"]["allocatable"][resource]);
    const auto shown =
        resource == "cpu" ? &Quantity::MilliValue : &Quantity::RoundedValue;
    if (wanted > offered)
      lacking.push_back(absl::StrCat(resource,
                                     ", requested: ", (wanted.*shown)(),
                                     ", allocatable: ", (offered.*shown)()));
  }
  if (lacking.empty()) return {};
  return RefuseResize(admission, "NodeCapacity",
                      "node didn't have enough allocatable resources: " +
                          absl::StrJoin(lacking, "; "));
}

}  // namespace reckon
