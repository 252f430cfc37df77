// Sets of strings, where searching a list for each of many would be quadratic.

#ifndef RECKON_MODEL_BASE_TEXT_SET_H_
#define RECKON_MODEL_BASE_TEXT_SET_H_

#include <set>

#include "absl/strings/string_view.h"
#include "model/value.h"

namespace reckon {

using TextSet = std::set<absl::string_view>;

// Views the items of a list of strings.
inline TextSet TextsOf(const Value& list) {
  TextSet texts;
  for (const Value& item : list.items()) texts.insert(item.as_string());
  return texts;
}

}  // namespace reckon

#endif  // RECKON_MODEL_BASE_TEXT_SET_H_
