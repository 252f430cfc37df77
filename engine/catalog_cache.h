// Keeps a catalog in step with the definitions in a state.

#ifndef RECKON_ENGINE_CATALOG_CACHE_H_
#define RECKON_ENGINE_CATALOG_CACHE_H_

#include <memory>
#include <vector>

#include "engine/catalog.h"
#include "engine/state.h"
#include "model/base/persistent_map.h"

namespace reckon {

// Compiles a definition only when it changes. Copying is O(1).
class CatalogCache {
 public:
  explicit CatalogCache(Release release) : release_(release) {}

  const std::shared_ptr<const Catalog>& For(const State& state);

 private:
  struct Compiled {
    Value definition;
    std::vector<std::shared_ptr<const Kind>> kinds;
  };

  Release release_;
  State::Collection definitions_;
  PersistentMap<Compiled> compiled_;
  std::shared_ptr<const Catalog> catalog_;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_CATALOG_CACHE_H_
