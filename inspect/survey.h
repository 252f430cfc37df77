// What a log mentions anywhere, and not only at one moment.

#ifndef RECKON_INSPECT_SURVEY_H_
#define RECKON_INSPECT_SURVEY_H_

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "engine/catalog.h"
#include "engine/catalog_cache.h"
#include "engine/state.h"
#include "inspect/undefined_kinds.h"
#include "log/event_log.h"
#include "model/object_key.h"

namespace reckon {

class Survey {
 public:
  // Reads the events that it has not read yet.
  absl::Status CatchUp(const EventLog& log);

  // With the kinds of definitions that have been deleted, or that an imported
  // log lacks.
  const std::shared_ptr<const Catalog>& catalog() const { return catalog_; }
  // Null for a kind that the log never defined.
  const Schema* SchemaOf(const ObjectKey& key, const Value& stored) const;
  // Also those that were only asked for.
  const std::set<ObjectKey>& objects() const { return objects_; }
  const std::set<ObjectKey>& written() const { return written_; }
  const std::set<std::string>& actors() const { return actors_; }
  const UndefinedKinds& undefined_kinds() const { return undefined_; }

 private:
  void FollowDefinition(const proto::Event& write);

  uint64_t sequence_ = 0;
  State definitions_;
  CatalogCache cache_{Release()};
  UndefinedKinds undefined_;
  std::vector<std::shared_ptr<const Kind>> retired_;
  std::shared_ptr<const Catalog> catalog_;
  std::set<ObjectKey> objects_;
  std::set<ObjectKey> written_;
  std::set<std::string> actors_;
};

}  // namespace reckon

#endif  // RECKON_INSPECT_SURVEY_H_
