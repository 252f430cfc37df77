#include "engine/catalog_cache.h"

#include "engine/crd/definitions.h"
#include "engine/kinds/builtin_kinds.h"

namespace reckon {

const std::shared_ptr<const Catalog>& CatalogCache::For(const State& state) {
  const State::Collection& definitions = state.collection(kDefinitions);
  if (catalog_ != nullptr && definitions.SameAs(definitions_)) return catalog_;

  const PersistentMap<Compiled> before = compiled_;
  bool changed = catalog_ == nullptr;
  before.ForEachWithPrefix(
      "", [&](absl::string_view name, const Compiled& old) {
        const Value* definition = definitions.Find(name);
        if (definition != nullptr && definition->SameAs(old.definition)) return;
        changed |= !old.kinds.empty();
        compiled_.Erase(name);
      });
  definitions.ForEachWithPrefix(
      "", [&](absl::string_view name, const Value& definition) {
        if (compiled_.Find(name) != nullptr) return;
        Compiled entry{definition, KindsOf(definition, release_)};
        changed |= !entry.kinds.empty();
        compiled_.Set(name, std::move(entry));
      });
  definitions_ = definitions;
  // A CRD is written twice before it serves anything.
  if (!changed) return catalog_;

  std::vector<std::shared_ptr<const Kind>> kinds = BuiltinKinds(release_);
  compiled_.ForEachWithPrefix(
      "", [&](absl::string_view, const Compiled& entry) {
        kinds.insert(kinds.end(), entry.kinds.begin(), entry.kinds.end());
      });
  catalog_ = std::make_shared<const Catalog>(std::move(kinds), release_);
  return catalog_;
}

}  // namespace reckon
