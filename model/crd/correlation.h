// Which part of the old object a part of the new one continues. Ratcheting and
// transition rules depend on it.

#ifndef RECKON_MODEL_CRD_CORRELATION_H_
#define RECKON_MODEL_CRD_CORRELATION_H_

#include <cstddef>
#include <map>
#include <string>

#include "model/crd/custom_schema.h"
#include "model/value.h"

namespace reckon {

// What identifies an item of a map list: an object of the keys that it has.
Value KeysOf(const Value& item, const Schema& list);

// Finds the old counterparts of a list's items. Only a map list's have any.
class OldItems {
 public:
  // Views both. `old_list` is null if the list has no counterpart.
  OldItems(const Schema& schema, const Value* old_list)
      : schema_(schema), old_list_(old_list) {}

  // Null if there is none. `index` is the item's own, which is tried first.
  const Value* Find(const Value& item, size_t index);

 private:
  const Schema& schema_;
  const Value* old_list_;
  std::map<std::string, const Value*> by_keys_;
};

// Whether a value may keep its errors, being what it was. The order of a map
// list does not count. As in the API server, an object with a member that no
// schema describes always counts as changed.
bool IsUnchanged(const Value& value, const Value& old,
                 const CustomSchema& schema);

}  // namespace reckon

#endif  // RECKON_MODEL_CRD_CORRELATION_H_
