#include "model/base/printable.h"

#include <gtest/gtest.h>

namespace reckon {
namespace {

TEST(Printable, KeepsText) {
  EXPECT_EQ(Printable("a \\ \"é\" 日本 😀"), "a \\ \"é\" 日本 😀");
}

TEST(Printable, EscapesWhatATerminalWouldObey) {
  EXPECT_EQ(Printable("\x1b[2J\r\n\x7f"), R"(\u001b[2J\u000d\n\u007f)");
  EXPECT_EQ(Printable("\xc2\x9b\xe2\x80\xae"), R"(\u009b\u202e)");
  EXPECT_EQ(Printable({"a\0b", 3}), R"(a\u0000b)");
}

TEST(Printable, ReplacesBytesThatAreNotUtf8) {
  EXPECT_EQ(Printable("\x9b \xc0\x9b \xe6"), R"(\ufffd \ufffd\ufffd \ufffd)");
}

}  // namespace
}  // namespace reckon
