// The functions that expressions can call.

#ifndef RECKON_MODEL_CEL_LIBRARY_LIBRARY_H_
#define RECKON_MODEL_CEL_LIBRARY_LIBRARY_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "model/cel/authorization.h"
#include "model/cel/datum.h"
#include "model/cel/functions.h"

namespace reckon::cel {

// All of the below. Built on first use.
const FunctionTable& Library();

void AddOperators(FunctionTable& table);
void AddConversions(FunctionTable& table);
void AddTimes(FunctionTable& table);
void AddOptionals(FunctionTable& table);
void AddStrings(FunctionTable& table);
void AddPatterns(FunctionTable& table);
void AddLists(FunctionTable& table);
void AddListsExtension(FunctionTable& table);
void AddUrls(FunctionTable& table);
void AddNetworks(FunctionTable& table);
void AddQuantities(FunctionTable& table);
void AddSemvers(FunctionTable& table);
void AddNamedFormats(FunctionTable& table);
void AddAuthorizer(FunctionTable& table);

// An int, a uint or a duration if the number fits, else an Overflow.
Datum Narrow(Kind kind, __int128 number);
Datum Overflow(Kind kind);
// `left + right` for numbers, durations and timestamps.
Datum Sum(const Datum& left, const Datum& right);
bool ListContains(const Datum& list, const Datum& item);
Datum ListOfStrings(absl::Span<const std::string> texts);

// Fails unless the text is an absolute URL or an absolute path.
absl::Status CheckRequestUri(absl::string_view text);

// Fails unless the text may stand between the brackets of a URL's host.
absl::Status CheckBracketedHost(absl::string_view text);

// A question that an expression goes on to complete. `kind` is kAuthorizer or
// one of the checks. The authorizer must outlive the result.
Datum PartialQuestion(Kind kind, const Authorizer& authorizer,
                      AccessQuestion question);

// What validating with a named format costs, as the length of a pattern.
uint64_t PatternSizeOf(const Datum& format);
// In bytes.
uint64_t PrefixSizeOf(const Datum& cidr);

}  // namespace reckon::cel

#endif  // RECKON_MODEL_CEL_LIBRARY_LIBRARY_H_
