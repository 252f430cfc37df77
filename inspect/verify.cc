#include "inspect/verify.h"

#include <openssl/evp.h>

#include <memory>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "engine/history/history.h"
#include "inspect/event_json.h"
#include "model/base/check.h"
#include "model/event.pb.h"
#include "model/json.h"

namespace reckon {
namespace {

class Digest {
 public:
  Digest() {
    RECKON_CHECK(EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr));
  }

  void Add(absl::string_view bytes) {
    RECKON_CHECK(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()));
  }

  std::string Finish() {
    unsigned char sum[32];
    RECKON_CHECK(EVP_DigestFinal_ex(context_.get(), sum, nullptr));
    return absl::BytesToHexString({reinterpret_cast<char*>(sum), sizeof sum});
  }

 private:
  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context_{EVP_MD_CTX_new(),
                                                              EVP_MD_CTX_free};
};

std::string DigestOf(const State& state) {
  Digest digest;
  state.ForAll([&](const ObjectKey& key, const Value& object) {
    digest.Add(absl::StrCat(key.resource, " ", ToJson(object), "\n"));
  });
  return digest.Finish();
}

// Compares each snapshot, in order, with the replay as that passes it.
class SnapshotChecker {
 public:
  SnapshotChecker(const EventLog& log, absl::Span<const Position> positions)
      : log_(log), pending_(positions) {}

  absl::Status Check(const Moment& replayed) {
    for (; !pending_.empty() && pending_[0].sequence == replayed.sequence;
         pending_.remove_prefix(1)) {
      RECKON_ASSIGN_OR_RETURN(const Moment stored,
                              LoadSnapshot(log_, pending_[0]));
      if (stored.position() != replayed.position() ||
          DigestOf(stored.state) != DigestOf(replayed.state)) {
        return absl::DataLossError(
            absl::StrCat("the snapshot at event ", replayed.sequence,
                         " differs from the replay of the events up to it"));
      }
    }
    return absl::OkStatus();
  }

 private:
  const EventLog& log_;
  absl::Span<const Position> pending_;
};

}  // namespace

absl::StatusOr<Verified> VerifyLog(const EventLog& log) {
  RECKON_ASSIGN_OR_RETURN(const std::vector<Position> snapshots,
                          log.ListSnapshots());
  SnapshotChecker checker(log, snapshots);
  Moment moment;
  Digest history;
  absl::Status checked = checker.Check(moment);
  RECKON_RETURN_IF_ERROR(
      Replay(log, moment, [&](const proto::Event& event, const Change*) {
        history.Add(ToJson(CanonicalEvent(event)) + "\n");
        checked.Update(checker.Check(moment));
        return checked.ok();
      }));
  RECKON_RETURN_IF_ERROR(checked);
  Verified verified{.head = moment.position(),
                    .snapshots = snapshots.size(),
                    .state_digest = DigestOf(moment.state),
                    .history_digest = history.Finish()};
  moment.state.ForAll(
      [&](const ObjectKey&, const Value&) { ++verified.objects; });
  return verified;
}

}  // namespace reckon
