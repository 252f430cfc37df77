#include "inspect/hot_loops.h"

#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"

namespace reckon {
namespace {

// A letter is a write by that actor, and a dot is a read.
std::string Fold(absl::string_view events) {
  std::string shown;
  size_t emitted = 0;
  LoopFolder folder([&](const LoopFolder::Entry& entry) {
    ++emitted;
    shown += entry.event.actor();
    if (entry.count == 1) return;
    absl::StrAppend(&shown, "(", entry.count, " in ", entry.since, "-",
                    entry.event.sequence(), ")");
  });
  proto::Event event;
  for (const char letter : events) {
    event.set_sequence(event.sequence() + 1);
    event.set_actor(std::string(1, letter));
    event.mutable_read();
    if (letter != '.') event.mutable_write();
    folder.Add(event, nullptr);
  }
  folder.Flush();
  EXPECT_EQ(emitted + folder.folded(), events.size());
  return shown;
}

TEST(LoopFolder, ShowsTwoRoundsAndThenACount) {
  EXPECT_EQ(Fold(std::string(5000, 'a')), "aaa(4998 in 3-5000)");
  EXPECT_EQ(Fold("a.a.a.a.a.a.a.b"), "a.a.a(5 in 5-13)b");
  EXPECT_EQ(Fold("......."), "...(5 in 3-7)");
}

TEST(LoopFolder, AFewRoundsAreNoLoop) {
  EXPECT_EQ(Fold("a.a.a.a.a.a.b"), "a.a.a.a.a.a.b");
}

TEST(LoopFolder, KeepsBothSidesOfAFightInAnyOrder) {
  EXPECT_EQ(Fold("abababbaabbaab"), "ababa(5 in 5-13)b(5 in 6-14)");
}

TEST(LoopFolder, NeverHidesSomethingNew) {
  EXPECT_EQ(Fold("aaaaaaaxaaaaa"), "aaa(5 in 3-7)xa(5 in 9-13)");
}

}  // namespace
}  // namespace reckon
