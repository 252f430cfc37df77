#include "engine/secrets/finder.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "engine/secrets/stand_ins.h"
#include "model/json.h"
#include "model/random.h"

namespace reckon {
namespace {

using ::testing::HasSubstr;
using ::testing::MatchesRegex;
using ::testing::Not;

SecretFinder Knowing(absl::string_view value, absl::string_view key = "k") {
  SecretFinder finder;
  finder.AddValue(key, value);
  return finder;
}

// With "*" for what is found.
std::string Starred(const SecretFinder& finder, std::string text,
                    TextRole role = TextRole::kField) {
  const std::vector<FoundValue> all = finder.Find(text, role);
  for (auto found = all.rbegin(); found != all.rend(); ++found) {
    text.replace(found->begin, found->end - found->begin, "*");
  }
  return text;
}

TEST(SecretFinder, FindsCopiesAndParts) {
  const struct {
    const char* value;
    const char* text;
    const char* starred;
  } cases[] = {
      {"hunter22\n", "pg://u:hunter22@db xhunter22y", "pg://u:*@db x*y"},
      {"a b&c/é", "?p=a+b%26c%2f%C3%A9&q=a%20b&c/%c3%a9", "?p=*&q=*"},
      {"<\"é😀\">\x01!", R"("\u003c\"\u00e9\ud83d\ude00\">\x01!")", "\"*\""},
      {"hunter22", "Basic dTpodW50ZXIyMg==,", "Basic *,"},
      {"hunter22", "id-aHVudGVyMjI= x", "id-* x"},
      {"hunter22", "p:[104 117 110 116 101 114 50 50]", "p:[*]"},
      {"hunter22", "is 68756e7465723232", "is *"},
      {"a long pass phrase", "\"a long pa…, \"a lo...", "\"*…, \"*..."},
      {"a long pass phrase", "\"YSBsb25nIHBhc3…", "\"*…"},
      {"ghp_0aB1cD2eF3gH4iJ5kL6mN7", "ghp_0aB1cD2eF, gH4iJ5kL6mN7!", "*, *!"},
      {"-----BEGIN KEY-----\r\nfirst line\r\nsecond line\r\n-----END KEY-----",
       "-----BEGIN KEY----- second line", "-----BEGIN KEY----- *"},
      {"pg://app:p%40ss-word@db/x", "app p@ss-word db", "app * db"},
      {R"({"user":"app-1","password":"a \"b\" c"})", "app-1 a \"b\" c",
       "app-1 *"},
      {"[db]\nhost = db.local\nDB_PASS=open-sesame", "db.local open-sesame",
       "db.local *"},
      {R"({"bob":"Js0n-Pw!x","url":"db-1.example.com"})",
       "Js0n-Pw!x db-1.example.com", "* db-1.example.com"},
      {"bob:open-sesame@tcp(db:3306)/app", "bob open-sesame", "bob *"},
      {"db:5432:app:bob:open-sesame", "bob open-sesame", "bob *"},
      {"machine db login bob password open-sesame", "bob open-sesame", "bob *"},
      {"<password>open-sesame</password>", "is open-sesame", "is *"},
      {"A=1\nPASSWORD_PROD=this&that", "is this&that", "is *"},
      {"a = 1\npassword = correct horse", "correct horse", "*"},
      {"p&ss<word>", "<b>p&amp;ss&lt;word&gt;</b>", "<b>*</b>"},
      {"swordfish", "mysql -pswordfish x-pswordfish", "mysql -p* x-pswordfish"},
      {"4711", "pin 4711, 47110, 1.4711", "pin *, 47110, 1.4711"},
      {"abc", "abc", "abc"},
      {"True", "True", "True"},
  };
  for (const auto& [value, text, starred] : cases) {
    EXPECT_EQ(Starred(Knowing(value), text), starred) << value;
  }
}

TEST(SecretFinder, AnOrdinaryWordCountsOnlyAsAWordAndNeverInAName) {
  const SecretFinder password = Knowing("postgres", "password");
  EXPECT_EQ(Starred(password,
                    "postgrescluster my-postgres postgres.crunchy.io "
                    "postgres://u:postgres@db postgres."),
            "postgrescluster my-postgres postgres.crunchy.io "
            "postgres://u:*@db *.");
  EXPECT_EQ(Starred(password, "postgres", TextRole::kName), "postgres");
  const SecretFinder type = Knowing("postgres", "type");
  EXPECT_EQ(Starred(type, "postgres"), "postgres");
  EXPECT_EQ(Starred(Knowing("postgres", "dbUser"), "postgres"), "postgres");
  EXPECT_EQ(Starred(Knowing("marzipan", "superuser"), "marzipan"), "*");
  EXPECT_EQ(Starred(type, "no postgres", TextRole::kMessage), "no *");
}

TEST(SecretFinder, LeavesNamesWhole) {
  SecretFinder finder = Knowing("pg-operator");
  finder.AddName("system:pg-operator-1");
  EXPECT_EQ(Starred(finder, "pg-operator-1.ns.svc pg-operator-2"),
            "pg-operator-1.ns.svc *-2");
  finder.AddName("pg-operator");
  EXPECT_EQ(Starred(finder, "pg-operator-2"), "pg-operator-2");
}

std::string Encoded(Random& random, const std::string& text) {
  std::string encoded;
  switch (random.Below(5)) {
    case 0:
      return absl::Base64Escape(text);
    case 1:
      return absl::WebSafeBase64Escape(text);
    case 2:
      return ToJson(text);
    case 3:
      for (const unsigned char byte : text) {
        encoded += absl::ascii_isalnum(byte) ? std::string(1, byte)
                                             : absl::StrFormat("%%%02X", byte);
      }
      return encoded;
    default:
      for (const unsigned char byte : text) {
        encoded += byte < 0x80 && byte != '\\'
                       ? std::string(1, byte)
                       : absl::StrFormat("\\x%02x", byte);
      }
      return encoded;
  }
}

TEST(SecretFinder, FindsAValueUnderAnyEncodingsAndAStandInRemovesIt) {
  const std::vector<std::string> letters = {
      "a", "Z", "7", "/", "+", "\"", "'", "%", "é", "&", "\\", "=", "<", "a b"};
  for (uint64_t seed = 0; seed < 2000; ++seed) {
    Random random(seed);
    std::string value = "Q7";
    for (size_t size = 8 + random.Below(30); value.size() < size;) {
      value += letters[random.Below(letters.size())];
    }
    std::string text = value;
    for (uint64_t count = random.Below(4); count > 0; --count) {
      text = Encoded(random, absl::StrCat(std::string(random.Below(3), 'u'),
                                          ":", text, "@db"));
    }
    const SecretFinder finder = Knowing(value);
    ASSERT_THAT(Starred(finder, "(" + text + ")"),
                MatchesRegex(R"(\(.*\*.*\))"))
        << seed;
    const std::string replaced =
        StandIns().Within(text, TextRole::kField, finder);
    ASSERT_EQ(Starred(finder, replaced), replaced) << seed;
  }
}

TEST(StandIns, KeepTheShapeOfAValue) {
  const SecretFinder finder;
  StandIns stand_ins;
  const auto of = [&](const char* value) {
    return stand_ins.For(value, finder);
  };
  EXPECT_EQ(of("a long password\n"), "hidden1xxxxxxxx\n");
  EXPECT_EQ(of("5432"), "1002");
  EXPECT_EQ(of("1003"), "1004");
  EXPECT_EQ(of("-----BEGIN KEY-----\r\n a long password\r\n-----END KEY-----"),
            "-----BEGIN KEY-----\r\n hidden1xxxxxxxx\r\n-----END KEY-----");
  EXPECT_EQ(of(R"({"auths": {"r.io": {"auth": "abc", "n": 5432, "x": true}}})"),
            R"({"auths":{"r.io":{"auth":"hidden5x","n":1002,"x":true}}})");
  EXPECT_EQ(of("pg://u:p@db"), "pg://hidden6x");
  EXPECT_EQ(of(""), "");
}

TEST(StandIns, ACopyIsWhatAControllerWouldMakeOfTheStandIn) {
  const std::string value = "p@ss \"word\"\nand more";
  const SecretFinder finder = Knowing(value);
  StandIns stand_ins;
  const std::string stand_in = stand_ins.For(value, finder);
  for (const auto copy : std::vector<std::string (*)(const std::string&)>{
           [](const std::string& text) { return "pg://u:" + text + "@db"; },
           [](const std::string& text) { return ToJson(Value::Array({text})); },
           [](const std::string& text) {
             return "Basic " + absl::Base64Escape("u:" + text);
           }}) {
    EXPECT_EQ(stand_ins.Within(copy(value), TextRole::kField, finder),
              copy(stand_in));
  }
  EXPECT_THAT(stand_in, Not(HasSubstr("word")));
}

}  // namespace
}  // namespace reckon
