// The checks of a Pod's spec, in a Pod or in a template.

#ifndef RECKON_ENGINE_KINDS_POD_SPEC_H_
#define RECKON_ENGINE_KINDS_POD_SPEC_H_

#include <map>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/kinds/field.h"

namespace reckon {

// Volumes named after one of
// `claim_templates` count as claims, as in a StatefulSet.
void ValidatePodSpec(Field spec, const Value& claim_templates = nullptr);
// Skips a template that an update leaves untouched.
void ValidatePodTemplate(Field pod_template,
                         const Value& claim_templates = nullptr);
// Of a spec with `selector` and `template`. False if the former is malformed.
bool ValidateSelectsTemplate(Field spec);
void ValidatePodAnnotations(Field annotations, Field spec);
// Of a Pod or a template: what is deprecated, or probably a mistake.
void WarnOfPod(Field pod);

// Whether a Pod's own `resources` may name it.
bool IsPodLevelResource(absl::string_view name);

// A spec's init, ordinary and ephemeral containers, in that order.
std::vector<Field> AllContainers(Field spec);

// The parts, which other kinds hold too.

// A spec's well-formed volumes by name.
using VolumeIndex = std::map<absl::string_view, const Value*>;
VolumeIndex ValidateVolumes(Field volumes, const Value& claim_templates);
// One member of a Volume or a PersistentVolume's spec, such as `nfs`.
void ValidateVolumeSource(Field source);
// `driver` holds the name of a CSI driver.
void ValidateDriverName(Field driver);
void ValidateClaimSpec(Field spec);
void ValidateAccessModes(Field modes);

void ValidateContainers(Field spec, const VolumeIndex& volumes);
void ValidateResources(Field resources, const Value& pod_claims);
void ValidateContainerResourceName(Field place, absl::string_view name);
void ValidateOverhead(Field overhead, const Value& amounts);
void ValidateFieldRef(Field reference, bool in_volume);
void ValidateResourceFieldRef(Field reference, bool in_volume);
void ValidateContainerSecurity(Field context, const Value& pod_spec);
void ValidatePodSecurity(Field spec);

void ValidateAffinity(Field affinity);
void ValidateNodeSelector(Field selector);
// Of a gated Pod, whose required terms may only become narrower.
void ValidateNodeAffinityUpdate(Field node_affinity);
void ValidateTolerations(Field tolerations);
void ValidateTaintEffect(Field effect);
void ValidateTopologySpread(Field constraints);

}  // namespace reckon

#endif  // RECKON_ENGINE_KINDS_POD_SPEC_H_
