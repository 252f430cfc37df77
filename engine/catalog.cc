#include "engine/catalog.h"

#include <utility>

#include "absl/container/flat_hash_map.h"

namespace reckon {

// Keys view the kinds' own strings.
struct Catalog::Index {
  using Text = absl::string_view;

  absl::flat_hash_map<std::tuple<Text, Text, Text>, const Kind*> by_resource;
  absl::flat_hash_map<std::pair<Text, Text>, const Kind*> by_kind;
  absl::flat_hash_map<Text, const Kind*> by_storage;
};

namespace {

template <typename Map>
const Kind* Find(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : found->second;
}

}  // namespace

Catalog::Catalog(std::vector<std::shared_ptr<const Kind>> kinds,
                 Release release)
    : kinds_(std::move(kinds)), release_(release) {
  auto index = std::make_unique<Index>();
  for (const std::shared_ptr<const Kind>& kind : kinds_) {
    index->by_resource.try_emplace({kind->group, kind->version, kind->plural},
                                   kind.get());
    index->by_kind.try_emplace({kind->api_version, kind->kind}, kind.get());
    index->by_storage.try_emplace(kind->storage, kind.get());
  }
  index_ = std::move(index);
}

Catalog::~Catalog() = default;

const Kind* Catalog::FindResource(absl::string_view group,
                                  absl::string_view version,
                                  absl::string_view plural) const {
  return Find(index_->by_resource, {group, version, plural});
}

const Kind* Catalog::FindKind(absl::string_view api_version,
                              absl::string_view kind) const {
  return Find(index_->by_kind, {api_version, kind});
}

const Kind* Catalog::FindStorage(absl::string_view storage) const {
  return Find(index_->by_storage, storage);
}

}  // namespace reckon
