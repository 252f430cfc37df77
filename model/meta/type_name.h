// An object's type, as the API's messages print it.

#ifndef RECKON_MODEL_META_TYPE_NAME_H_
#define RECKON_MODEL_META_TYPE_NAME_H_

#include <string>

#include "absl/strings/str_cat.h"
#include "model/object.h"
#include "model/value.h"

namespace reckon {

// "apps/v1, Kind=Deployment".
inline std::string DescribeType(const Value& object) {
  const GroupVersion type =
      GroupVersion::Parse(object["apiVersion"].as_string());
  return absl::StrCat(type.group, "/", type.version,
                      ", Kind=", object["kind"].as_string());
}

}  // namespace reckon

#endif  // RECKON_MODEL_META_TYPE_NAME_H_
