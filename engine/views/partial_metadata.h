// Objects reduced to their metadata, for clients that ask for no more.

#ifndef RECKON_ENGINE_VIEWS_PARTIAL_METADATA_H_
#define RECKON_ENGINE_VIEWS_PARTIAL_METADATA_H_

#include "model/value.h"

namespace reckon {

// A meta.k8s.io/v1 PartialObjectMetadata.
Value ToPartialMetadata(const Value& object);

// The ListMeta of a list, or of one object taken as a list. Unlike a custom
// kind's own list, it has no empty `continue`.
Value ToListMetadata(const Value& object_or_list);

// A meta.k8s.io/v1 PartialObjectMetadataList.
Value ToPartialMetadataList(const Value& list);

}  // namespace reckon

#endif  // RECKON_ENGINE_VIEWS_PARTIAL_METADATA_H_
