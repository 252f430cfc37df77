#include "model/utf8.h"

#include <google/protobuf/stubs/common.h>

#include "model/json.h"

namespace reckon {

Value AsUtf8(absl::string_view bytes) {
  const bool valid = google::protobuf::internal::IsStructurallyValidUTF8(
      bytes.data(), static_cast<int>(bytes.size()));
  return valid ? Value(bytes) : Json(ToJson(bytes));
}

}  // namespace reckon
