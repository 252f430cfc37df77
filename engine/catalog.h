// The kinds that a cluster serves at one moment.

#ifndef RECKON_ENGINE_CATALOG_H_
#define RECKON_ENGINE_CATALOG_H_

#include <memory>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "engine/kind.h"

namespace reckon {

// The storage of CustomResourceDefinitions.
inline constexpr char kDefinitions[] =
    "customresourcedefinitions.apiextensions.k8s.io";

// Immutable. Kinds last as long as the catalog; look-ups give null for none.
class Catalog {
 public:
  Catalog(std::vector<std::shared_ptr<const Kind>> kinds, Release release);
  ~Catalog();

  Release release() const { return release_; }
  // Built-in kinds in the order of discovery, then custom ones by definition,
  // each definition's versions by priority.
  absl::Span<const std::shared_ptr<const Kind>> kinds() const { return kinds_; }

  const Kind* FindResource(absl::string_view group, absl::string_view version,
                           absl::string_view plural) const;
  const Kind* FindKind(absl::string_view api_version,
                       absl::string_view kind) const;
  // The preferred version of the kind that is stored under this name.
  const Kind* FindStorage(absl::string_view storage) const;

 private:
  struct Index;

  std::vector<std::shared_ptr<const Kind>> kinds_;
  Release release_;
  std::unique_ptr<const Index> index_;
};

}  // namespace reckon

#endif  // RECKON_ENGINE_CATALOG_H_
