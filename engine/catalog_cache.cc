#include "engine/catalog_cache.h"

#include "engine/crd/definitions.h"
#include "engine/kinds/builtin_kinds.h"

namespace reckon {

const std::shared_ptr<const Catalog>& CatalogCache::For(const State& state) {
  const State::Collection& definitions = state.collection(kDefinitions);
  if (catalog_ != nullptr && definitions.SameAs(definitions_)) return catalog_;

  std::vector<std::shared_ptr<const Kind>> kinds = BuiltinKinds();
  PersistentMap<Compiled> compiled;
  definitions.ForEachWithPrefix("", [&](absl::string_view name,
                                        const Value& definition) {
    const Compiled* known = compiled_.Find(name);
    Compiled entry = known != nullptr && known->definition.SameAs(definition)
                         ? *known
                         : Compiled{definition, KindsOf(definition)};
    kinds.insert(kinds.end(), entry.kinds.begin(), entry.kinds.end());
    compiled.Set(name, std::move(entry));
  });
  definitions_ = definitions;
  compiled_ = std::move(compiled);
  catalog_ = std::make_shared<const Catalog>(std::move(kinds));
  return catalog_;
}

}  // namespace reckon
