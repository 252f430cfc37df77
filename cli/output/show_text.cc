#include "cli/output/show_text.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/time.h"
#include "cli/output/terminal.h"
#include "model/json.h"

namespace reckon {
namespace {

constexpr char kIndent[] = "  ";
// Under the text of an event's line, and under such a remark.
constexpr char kRemark[] = "         ";
constexpr char kWithinRemark[] = "           ";

std::string NameIn(const Value& key) {
  const absl::string_view ns = key["namespace"].as_string();
  return absl::StrCat(key["kind"].as_string(), " ", ns, ns.empty() ? "" : "/",
                      key["name"].as_string());
}

std::string Lasting(const Value& micros) {
  const absl::Duration time = absl::Microseconds(micros.as_int());
  return absl::FormatDuration(time < absl::Milliseconds(10)
                                  ? time
                                  : absl::Trunc(time, absl::Milliseconds(1)));
}

std::string Counted(int64_t count, absl::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string ActorOf(const Value& event) {
  return absl::StrCat(event["actor"].as_string(),
                      event.Has("reconcile")
                          ? absl::StrCat(" #", event["reconcile"].as_int())
                          : "",
                      " ");
}

Colour ColourOf(const Value& event) {
  const bool is_bad = event.Has("refusal") || event.Has("fault") ||
                      event.Has("finding") || event.Has("lifecycle") ||
                      event["reconcileEnd"].Has("error");
  return is_bad ? Colour::kRed
                : (event.Has("write") ? Colour::kGreen : Colour::kPlain);
}

void PrintEvent(absl::string_view indent, const std::string& who,
                const Value& event, const std::string& tail = "") {
  const Value& version = event["resourceVersion"];
  PrintPainted(
      {{absl::StrFormat("%s@%-5d ", indent, event["sequence"].as_int()),
        Colour::kDim},
       {who, Colour::kCyan},
       {event["text"].copy_string(), ColourOf(event)},
       {version.is_null() ? "" : absl::StrCat(" (rv ", version.as_int(), ")"),
        Colour::kDim},
       {tail, Colour::kDim}});
}

void PrintSome(absl::string_view indent, const Value& some) {
  for (const Value& event : some["first"].items()) {
    PrintEvent(indent, ActorOf(event), event);
  }
  const int64_t more =
      some["count"].as_int() - std::ssize(some["first"].items());
  if (more > 0) PrintLine(absl::StrCat(indent, "and ", more, " more"));
}

void PrintRemark(absl::string_view text, Colour colour) {
  PrintPainted({{absl::StrCat(kRemark, text), colour}});
}

void PrintSection(const std::string& title) {
  PrintLine("");
  PrintPainted({{title, Colour::kBold}});
}

void PrintHeading(const Value& reconcile) {
  const std::string span = absl::StrCat(
      ": @", reconcile["first"].as_int(), " to @", reconcile["last"].as_int(),
      ", ", Lasting(reconcile["durationMicros"]));
  const absl::string_view actor = reconcile["actor"].as_string();
  if (reconcile["inferred"].as_bool()) {
    PrintPainted({{absl::StrCat("Requests by ", actor, span), Colour::kBold}});
    PrintLine("The log marks no reconcile here; these came without a pause.");
    return;
  }
  PrintPainted(
      {{absl::StrCat("Reconcile #", reconcile["reconcile"].as_int(), " of ",
                     NameIn(reconcile["key"]), " by ", actor, span),
        Colour::kBold}});
}

std::string ReasonOf(const Value& wake) {
  const Value& reason = wake["reason"];
  if (reason == "WATCH") return "a watch event about " + NameIn(wake["key"]);
  if (reason == "LIST") return "listing " + NameIn(wake["key"]);
  if (reason == "REQUEUE") return "its own request to be called again";
  if (reason == "RETRY") return "the failure of its last try";
  return reason == "RESYNC" ? "a resync" : "an unknown cause";
}

void PrintWakes(const Value& reconcile) {
  if (reconcile["wakes"].empty()) return;
  PrintSection(reconcile["inferred"].as_bool()
                   ? "Perhaps woken by these, which it was watching"
                   : "Woken by");
  for (const Value& wake : reconcile["wakes"].items()) {
    if (wake.Has("write")) {
      PrintEvent(kIndent, ActorOf(wake["write"]), wake["write"]);
    } else {
      PrintLine(kIndent + ReasonOf(wake));
    }
  }
}

// For a read that missed nothing.
std::string Freshness(const Value& entry) {
  const Value& view = entry["view"];
  if (!entry["event"].Has("read") || view["missed"]["count"] != 0) return "";
  const int64_t behind = view["head"].as_int() - view["asOf"].as_int();
  return behind <= 0 ? " (up to date)"
                     : absl::StrCat(" (", Counted(behind, "version"),
                                    " behind, but it missed nothing)");
}

void PrintStaleness(const Value& entry) {
  const Value& view = entry["view"];
  if (view["missed"]["count"].as_int() == 0) return;
  const int64_t as_of = view["asOf"].as_int();
  PrintRemark(
      absl::StrCat(
          "STALE: ",
          entry["event"].Has("read")
              ? Counted(view["head"].as_int() - as_of, "version") + " and "
              : absl::StrCat("made from the object of rv ", as_of, ", "),
          Lasting(view["ageMicros"]), " behind; it missed"),
      Colour::kYellow);
  PrintSome(kWithinRemark, view["missed"]);
}

void PrintEntry(const Value& entry, bool bodies) {
  const Value& event = entry["event"];
  PrintEvent(kIndent,
             entry["meanwhile"].as_bool() ? "MEANWHILE " + ActorOf(event) : "",
             event, Freshness(entry));
  if (bodies && event["ask"].Has("body")) {
    PrintRemark("sent " + ToJson(event["ask"]["body"]), Colour::kDim);
  }
  PrintStaleness(entry);
  if (entry.Has("cause")) {
    PrintRemark("because of", Colour::kYellow);
    PrintEvent(kWithinRemark, ActorOf(entry["cause"]), entry["cause"]);
  }
  if (entry.Has("unheard")) {
    PrintRemark("STALE: its watch had not yet told it of", Colour::kYellow);
    PrintSome(kWithinRemark, entry["unheard"]);
  }
}

void PrintEntries(const Value& reconcile, bool bodies) {
  PrintSection("Did");
  const auto print_cut = [&](absl::string_view cut, absl::string_view end) {
    if (!reconcile[cut].as_bool()) return;
    PrintLine(
        absl::StrCat(kIndent, "... for more, show @", reconcile[end].as_int()));
  };
  print_cut("cutBefore", "first");
  for (const Value& entry : reconcile["entries"].items()) {
    PrintEntry(entry, bodies);
  }
  print_cut("cutAfter", "last");
  const Value& ending = reconcile["ending"];
  if (reconcile["inferred"].as_bool() ||
      ending["reconcile"] == reconcile["reconcile"]) {
    if (!ending.is_null()) PrintEvent(kIndent, "", ending);
  } else if (ending.is_null()) {
    PrintRemark("it had not finished when the log ended", Colour::kYellow);
  } else {
    PrintRemark("it never finished; next came", Colour::kYellow);
    PrintEvent(kIndent, ActorOf(ending), ending);
  }
}

}  // namespace

void PrintReconcile(const Value& reconcile, bool bodies) {
  PrintHeading(reconcile);
  PrintWakes(reconcile);
  PrintEntries(reconcile, bodies);
  if (reconcile["woke"]["count"] == 0 && reconcile["findings"]["count"] == 0) {
    return;
  }
  PrintSection("Led to");
  PrintSome(kIndent, reconcile["woke"]);
  PrintSome(kIndent, reconcile["findings"]);
}

}  // namespace reckon
