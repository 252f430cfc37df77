// The names in a log, for completion.

#ifndef RECKON_CLI_ARGUMENTS_LOG_NAMES_H_
#define RECKON_CLI_ARGUMENTS_LOG_NAMES_H_

#include <memory>
#include <set>
#include <string>

#include "absl/strings/string_view.h"
#include "engine/catalog.h"
#include "model/object_key.h"

namespace reckon {

// Objects count even if they are gone, since their history is still there.
class LogNames {
 public:
  using Names = std::set<std::string>;

  // Prints nothing. It has no names if the log does not open.
  explicit LogNames(const std::string& path);

  // Of the kinds that have had objects or, if none of those starts with
  // `start`, of all kinds under all their names.
  Names Kinds(absl::string_view start) const;
  // `kinds` is as typed: "deploy", "svc,cm". Empty `ns` means all.
  Names Objects(absl::string_view kinds, absl::string_view ns) const;
  Names Namespaces() const;
  const Names& Actors() const { return actors_; }

 private:
  std::shared_ptr<const Catalog> catalog_;
  std::set<ObjectKey> keys_;
  Names actors_;
};

}  // namespace reckon

#endif  // RECKON_CLI_ARGUMENTS_LOG_NAMES_H_
