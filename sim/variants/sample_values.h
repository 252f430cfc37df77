// Values that a person might give a field. A name is only a hint: the schema
// decides whether a value is valid, and no check relies on its making sense.

#ifndef RECKON_SIM_VARIANTS_SAMPLE_VALUES_H_
#define RECKON_SIM_VARIANTS_SAMPLE_VALUES_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "model/crd/custom_schema.h"
#include "model/value.h"

namespace reckon::sim {

// A type of the Kubernetes API that definitions embed.
struct KnownType {
  // The properties that tell it from others.
  std::vector<std::string> signature;
  Value sample;
  // Its optional fields that are worth setting. The operator most likely only
  // copies the rest.
  std::vector<std::string> fields;
};
// Null if it is none.
const KnownType* KnownTypeOf(const CustomSchema& schema);

// Scalars other than `current`, which may be null, the likeliest first. Some
// may be invalid. `schema` is null where there is none.
std::vector<Value> SensibleScalars(const CustomSchema* schema,
                                   absl::string_view name,
                                   const Value& current);
// Those at the edge of what the schema allows, or that make no sense.
std::vector<Value> AwkwardScalars(const CustomSchema& schema);

// The key and the text of an entry for a map.
Member SampleEntry(absl::string_view name);

// With its last number one higher, or else with a suffix. An address becomes
// one that is reserved for examples, so that nothing real is dialled.
std::string OtherText(absl::string_view text);
std::string OtherImage(absl::string_view image);
// Whether such a field says where to connect.
bool NamesAddress(absl::string_view name);

}  // namespace reckon::sim

#endif  // RECKON_SIM_VARIANTS_SAMPLE_VALUES_H_
