// authorizer.group('apps').resource('deployments').check('get') and its like.

#include <memory>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "model/cel/library/library.h"
#include "model/meta/names.h"

namespace reckon::cel {
namespace {

struct Question : Opaque {
  Question(const Authorizer& authorizer, AccessQuestion asked)
      : authorizer(authorizer), asked(std::move(asked)) {}
  std::string ToString() const override { return "authorizer"; }
  bool Equals(const Opaque& other) const override { return this == &other; }

  const Authorizer& authorizer;
  AccessQuestion asked;
};

struct Decision : Opaque {
  explicit Decision(AccessAnswer answer) : answer(std::move(answer)) {}
  std::string ToString() const override { return answer.reason; }
  bool Equals(const Opaque& other) const override { return this == &other; }

  AccessAnswer answer;
};

// The receiver, with one more part of the question set to the argument.
template <Kind kKind, std::string AccessQuestion::* kPart>
Datum With(const Arguments& args) {
  const Question& question = args[0].as<Question>();
  AccessQuestion asked = question.asked;
  asked.*kPart = std::string(args[1].text());
  return PartialQuestion(kKind, question.authorizer, std::move(asked));
}

bool IsBlank(const Datum& text) {
  return absl::StripAsciiWhitespace(text.text()).empty();
}

Datum WithPath(const Arguments& args) {
  if (IsBlank(args[1])) return Datum::Error("path must not be empty");
  return With<Kind::kPathCheck, &AccessQuestion::path>(args);
}

Datum WithResource(const Arguments& args) {
  if (IsBlank(args[1])) return Datum::Error("resource must not be empty");
  return With<Kind::kResourceCheck, &AccessQuestion::resource>(args);
}

Datum WithServiceAccount(const Arguments& args) {
  if (!CheckDnsSubdomain(args[2].text()).empty())
    return Datum::Error("Invalid service account name");
  if (!CheckDnsLabel(args[1].text()).empty())
    return Datum::Error("Invalid service account namespace");
  return PartialQuestion(Kind::kAuthorizer, args[0].as<Question>().authorizer,
                         {.account_namespace = std::string(args[1].text()),
                          .account_name = std::string(args[2].text())});
}

Datum Ask(const Arguments& args) {
  const Question& question = args[0].as<Question>();
  AccessQuestion asked = question.asked;
  asked.verb = std::string(args[1].text());
  return Datum::Wrap(Kind::kDecision,
                     std::make_shared<Decision>(question.authorizer(asked)));
}

}  // namespace

Datum PartialQuestion(Kind kind, const Authorizer& authorizer,
                      AccessQuestion question) {
  return Datum::Wrap(
      kind, std::make_shared<Question>(authorizer, std::move(question)));
}

void AddAuthorizer(FunctionTable& table) {
  table.Add("Authorizer.path(string) PathCheck", WithPath);
  table.Add("Authorizer.group(string) GroupCheck",
            With<Kind::kGroupCheck, &AccessQuestion::group>);
  table.Add("Authorizer.serviceAccount(string, string) Authorizer",
            WithServiceAccount);
  table.Add("GroupCheck.resource(string) ResourceCheck", WithResource);
  table.Add("ResourceCheck.subresource(string) ResourceCheck",
            With<Kind::kResourceCheck, &AccessQuestion::subresource>);
  table.Add("ResourceCheck.namespace(string) ResourceCheck",
            With<Kind::kResourceCheck, &AccessQuestion::ns>);
  table.Add("ResourceCheck.name(string) ResourceCheck",
            With<Kind::kResourceCheck, &AccessQuestion::name>);
  // RBAC looks at no selector.
  table.Add("ResourceCheck.T(string) ResourceCheck",
            [](const Arguments& args) { return args[0]; }, Price::kUnit,
            {"fieldSelector", "labelSelector"});
  table.Add("T.check(string) Decision", Ask, Price::kAuthorize,
            {"PathCheck", "ResourceCheck"});
  table.Add("Decision.allowed() bool", [](const Arguments& args) {
    return Datum::Bool(args[0].as<Decision>().answer.allowed);
  });
  table.Add("Decision.reason() string", [](const Arguments& args) {
    return Datum::String(args[0].as<Decision>().answer.reason);
  });
  // And it never fails.
  table.Add("Decision.errored() bool",
            [](const Arguments&) { return Datum::Bool(false); });
  table.Add("Decision.error() string",
            [](const Arguments&) { return Datum::String(""); });
}

}  // namespace reckon::cel
