#include "ui/html.h"

#include <openssl/sha.h>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/gzip_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "model/base/check.h"
#include "model/json.h"

namespace reckon {

// The files of page/.
absl::string_view UiMarkup();
absl::string_view UiStyle();
absl::string_view UiScript();

namespace ui {
namespace {

// How a content security policy allows exactly this text.
std::string Allowing(absl::string_view text) {
  unsigned char sum[SHA256_DIGEST_LENGTH];
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), sum);
  return absl::StrCat(
      "'sha256-",
      absl::Base64Escape({reinterpret_cast<const char*>(sum), sizeof sum}),
      "'");
}

// Nothing from a log is put into the markup but as base64.
std::string Page(absl::string_view connects_to, absl::string_view base64) {
  const std::string policy = absl::StrCat(
      "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; "
      "require-trusted-types-for 'script'; script-src ",
      Allowing(UiScript()), "; style-src ", Allowing(UiStyle()),
      "; connect-src ", connects_to);
  return absl::StrReplaceAll(
      UiMarkup(),
      {{"{{policy}}", policy},
       {"<!--style-->", absl::StrCat("<style>", UiStyle(), "</style>")},
       {"<!--documents-->",
        absl::StrCat("<script id=\"documents\" type=\"text/plain\">", base64,
                     "</script>")},
       {"<!--script-->",
        absl::StrCat("<script type=\"module\">", UiScript(), "</script>")}});
}

// Gzipped lines: each document's name, then its JSON.
absl::Status Pack(Documents& documents, std::string& packed) {
  namespace io = google::protobuf::io;
  io::StringOutputStream bytes(&packed);
  // zlib's default level is much slower on such repetitive text.
  io::GzipOutputStream::Options options;
  options.compression_level = 3;
  io::GzipOutputStream gzip(&bytes, options);
  io::CodedOutputStream lines(&gzip);
  for (const std::string& name : documents.Names()) {
    RECKON_ASSIGN_OR_RETURN(const Value document, documents.Get(name));
    if (document.is_null()) continue;
    lines.WriteString(absl::StrCat(name, "\n", ToJson(document), "\n"));
  }
  return absl::OkStatus();
}

}  // namespace

std::string ServedPage() { return Page("'self'", ""); }

absl::StatusOr<std::string> ReportPage(Documents& documents) {
  RECKON_RETURN_IF_ERROR(documents.Load());
  std::string packed;
  RECKON_RETURN_IF_ERROR(Pack(documents, packed));
  return Page("'none'", absl::Base64Escape(packed));
}

}  // namespace ui
}  // namespace reckon
