// Answers and watch events in Kubernetes' Protobuf encoding, which client-go
// asks for and decodes many times faster than JSON.

#ifndef RECKON_SERVER_API_PROTOBUF_ANSWER_H_
#define RECKON_SERVER_API_PROTOBUF_ANSWER_H_

#include <optional>
#include <string>

#include "server/api/call.h"

namespace reckon {

inline constexpr char kProtobufWatchType[] =
    "application/vnd.kubernetes.protobuf;stream=watch";

// Whether that is the client's first choice, for a built-in kind or for any
// object's metadata.
bool PrefersProtobuf(const HttpRequest& http, const Call& call);

// These are for such a call. Nothing for a refusal, or an answer of another
// kind than the call's: the client takes those as JSON.
std::optional<HttpResponse> EncodeProtobufAnswer(const Call& call,
                                                 const Response& answer);
void AppendProtobufEvent(const Call& call, const WatchEvent& event,
                         std::string& out);

}  // namespace reckon

#endif  // RECKON_SERVER_API_PROTOBUF_ANSWER_H_
