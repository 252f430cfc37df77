// The page as one HTML document, which needs no other file.

#ifndef RECKON_UI_HTML_H_
#define RECKON_UI_HTML_H_

#include <string>

#include "absl/status/statusor.h"
#include "ui/documents.h"

namespace reckon::ui {

// It asks the server that sent it for documents.
std::string ServedPage();

// It holds every document, and may connect to nothing.
absl::StatusOr<std::string> ReportPage(Documents& documents);

}  // namespace reckon::ui

#endif  // RECKON_UI_HTML_H_
