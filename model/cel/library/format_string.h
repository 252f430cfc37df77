// 'text %s'.format([...])

#ifndef RECKON_MODEL_CEL_LIBRARY_FORMAT_STRING_H_
#define RECKON_MODEL_CEL_LIBRARY_FORMAT_STRING_H_

#include "absl/strings/string_view.h"
#include "model/cel/datum.h"
#include "model/cel/syntax.h"

namespace reckon::cel {

Datum FormatString(absl::string_view format, const Datum& arguments);

// For a checked call whose format and list are both written out.
void CheckFormatCall(const Node& call, Issues& issues);

}  // namespace reckon::cel

#endif  // RECKON_MODEL_CEL_LIBRARY_FORMAT_STRING_H_
