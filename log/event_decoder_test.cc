#include "log/event_decoder.h"

#include <gtest/gtest.h>

#include "model/event.pb.h"
#include "model/random.h"

namespace reckon {
namespace {

// Mostly a write, with each part now and then absent or empty.
proto::Event RandomEvent(Random& random) {
  const auto mostly = [&] { return random.Below(8) != 0; };
  proto::Event event;
  if (mostly()) event.set_reconcile(random.Below(3));
  if (mostly()) event.mutable_key()->set_resource(mostly() ? "pods" : "");
  if (mostly())
    event.mutable_ask()->set_verb(mostly() ? proto::Ask::PATCH
                                           : proto::Ask::GET);
  if (!mostly()) event.mutable_ask()->add_dropped_fields("status");
  if (mostly()) event.mutable_write()->set_defers_removal(!mostly());
  while (random.Below(3) != 0)
    event.mutable_write()->add_edits()->set_pointer(mostly() ? "/a" : "");
  if (!mostly()) event.mutable_refusal()->set_code(409);
  return event;
}

TEST(DecodeEventTest, LeavesNothingOfTheEventBefore) {
  Random random(1);
  proto::Event decoded;
  for (int i = 0; i < 5000; ++i) {
    const std::string bytes = RandomEvent(random).SerializeAsString();
    ASSERT_TRUE(DecodeEvent(bytes, decoded));
    ASSERT_EQ(decoded.SerializeAsString(), bytes);
    if (i % 50 == 0) {
      ASSERT_FALSE(DecodeEvent(bytes + "\xff", decoded));
    }
  }
}

}  // namespace
}  // namespace reckon
