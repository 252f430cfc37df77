// What `reckon ui` answers.

#ifndef RECKON_UI_SITE_H_
#define RECKON_UI_SITE_H_

#include "absl/strings/string_view.h"
#include "server/http/message.h"
#include "ui/documents.h"

namespace reckon::ui {

// The page at "/" and a document at "/document?name=", to a request that names
// a loopback host and has the token in its query. A cookie would not do for the
// token, since browsers send those to every port of a host.
HttpResponse Answer(const HttpRequest& request, absl::string_view token,
                    Documents& documents);

}  // namespace reckon::ui

#endif  // RECKON_UI_SITE_H_
