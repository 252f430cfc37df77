// The paths that name no resource: discovery, OpenAPI, version and health.

#ifndef RECKON_SERVER_API_DOCUMENTS_H_
#define RECKON_SERVER_API_DOCUMENTS_H_

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "engine/catalog.h"
#include "model/value.h"
#include "server/http/message.h"

namespace reckon {

// Whether a path is answered without credentials: health and version.
bool IsPublicPath(absl::string_view path);

// Keeps the documents that it builds for as long as the catalog is the same.
class Documents {
 public:
  HttpResponse Answer(const HttpRequest& http,
                      std::shared_ptr<const Catalog> catalog);

 private:
  // Null if there is none.
  Value Find(const std::string& path, bool aggregated);

  std::shared_ptr<const Catalog> catalog_;
  std::map<std::pair<std::string, bool>, Value> built_;
};

}  // namespace reckon

#endif  // RECKON_SERVER_API_DOCUMENTS_H_
