#include "engine/views/partial_metadata.h"

#include <utility>
#include <vector>

namespace reckon {

Value ToPartialMetadata(const Value& object) {
  return Value::Object({{"apiVersion", "meta.k8s.io/v1"},
                        {"kind", "PartialObjectMetadata"},
                        {"metadata", object["metadata"]}});
}

Value ToListMetadata(const Value& object_or_list) {
  Value metadata = Value::Object();
  for (const char* key :
       {"resourceVersion", "continue", "remainingItemCount"}) {
    const Value& value = object_or_list["metadata"][key];
    if (!value.is_null() && value != "") metadata = metadata.With(key, value);
  }
  return metadata;
}

Value ToPartialMetadataList(const Value& list) {
  std::vector<Value> items;
  items.reserve(list["items"].size());
  for (const Value& item : list["items"].items()) {
    items.push_back(ToPartialMetadata(item));
  }
  // Unlike a custom resource's list, this one leaves out an empty token.
  Value metadata = list["metadata"];
  if (metadata["continue"].empty()) metadata = metadata.Without("continue");
  return ToPartialMetadata(list)
      .With("metadata", std::move(metadata))
      .With("kind", "PartialObjectMetadataList")
      .With("metadata", ToListMetadata(list))
      .With("items", items.empty() ? Value() : Value::Array(std::move(items)));
}

}  // namespace reckon
