#include "cli/arguments/selection.h"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "cli/arguments/naming.h"
#include "cli/logs/cluster.h"
#include "engine/actor_parts.h"
#include "inspect/describe.h"
#include "model/base/check.h"
#include "model/event.pb.h"

namespace reckon {
namespace {

std::vector<ObjectKey> Admitted(const Selection& selection,
                                const Survey& survey) {
  std::vector<ObjectKey> keys;
  for (const ObjectKey& key : survey.objects()) {
    if (selection.Admits(key)) keys.push_back(key);
  }
  return keys;
}

// Mends the letter case of the name, or says what the log has instead.
absl::Status FindName(const Survey& survey, Selection& selection) {
  if (!Admitted(selection, survey).empty()) return absl::OkStatus();
  std::set<std::string> alike;
  std::set<std::string> other_kinds;
  for (const ObjectKey& key : survey.objects()) {
    if (!selection.resources.contains(key.resource)) {
      if (key.name == selection.name)
        other_kinds.insert(DescribeKey(key, *survey.catalog()));
      continue;
    }
    const bool in_reach = selection.ns.empty() || key.ns == selection.ns;
    if (in_reach && absl::EqualsIgnoreCase(key.name, selection.name)) {
      selection.name = key.name;
      return absl::OkStatus();
    }
    alike.insert(key.ns.empty() || key.ns == selection.ns
                     ? key.name
                     : absl::StrCat(key.name, " (-n ", key.ns, ")"));
  }
  return absl::NotFoundError(absl::StrCat(
      "no event concerns \"", selection.name, "\"; of that kind the log has ",
      alike.empty() ? "none" : Nearest(selection.name, alike),
      other_kinds.empty()
          ? ""
          : "; of that name it has " + Nearest("", other_kinds)));
}

absl::Status FindNamespace(const Survey& survey, const std::string& ns) {
  std::set<std::string> known;
  for (const ObjectKey& key : survey.objects()) {
    known.insert(key.resource == "namespaces" ? key.name : key.ns);
  }
  known.erase("");
  if (known.contains(ns)) return absl::OkStatus();
  return absl::NotFoundError(absl::StrCat(
      "there is no namespace \"", ns, "\"; the log has ", Nearest(ns, known)));
}

// The last test of that name, or else the only one whose name contains it.
absl::StatusOr<EventRange> RangeOfTest(const std::string& typed,
                                       const EventLog& log) {
  std::map<std::string, EventRange> tests;
  EventRange* running = nullptr;
  RECKON_RETURN_IF_ERROR(log.Scan(1, [&](const proto::Event& event) {
    if (!event.has_test_start()) return true;
    if (running != nullptr) running->last = event.sequence() - 1;
    running = &(tests[event.test_start().name()] = {event.sequence()});
    return true;
  }));
  if (tests.contains(typed)) return tests.at(typed);
  std::set<std::string> all;
  std::set<std::string> alike;
  for (const auto& [name, range] : tests) {
    all.insert(name);
    if (absl::StrContains(name, typed)) alike.insert(name);
  }
  if (alike.size() == 1) return tests.at(*alike.begin());
  if (!alike.empty())
    return UsageError(absl::StrCat("name one test of ", Nearest(typed, alike)));
  return absl::NotFoundError(
      absl::StrCat("there is no test \"", typed, "\"; the log marks ",
                   all.empty() ? "none" : Nearest(typed, all)));
}

}  // namespace

std::vector<std::string> ObjectWords(const Arguments& arguments) {
  std::vector<std::string> words = arguments.All("KIND");
  if (arguments.Has("NAME")) words.push_back(arguments.Get("NAME"));
  return words;
}

absl::StatusOr<Selection> Select(const std::vector<std::string>& words,
                                 const std::string& ns, const Survey& survey,
                                 bool may_be_absent) {
  RECKON_ASSIGN_OR_RETURN(const std::vector<Wanted> wanted, ParseWanted(words));
  Selection selection;
  bool namespaced = wanted.empty();
  for (const Wanted& each : wanted) {
    if (each.name != wanted[0].name) return UsageError("name only one object");
    if (absl::StrContains(each.name, '/')) {
      return UsageError("write KIND/NAME, and give a namespace with -n");
    }
    RECKON_ASSIGN_OR_RETURN(const auto kinds,
                            ResolveKinds(*survey.catalog(), each.kind));
    for (const Kind* kind : kinds) {
      selection.resources.insert(kind->storage);
      namespaced |= kind->namespaced;
    }
    selection.name = each.name;
  }
  // As in kubectl, -n says nothing about an object that has no namespace.
  if (namespaced) selection.ns = ns;
  if (may_be_absent) return selection;
  if (!selection.name.empty()) {
    RECKON_RETURN_IF_ERROR(FindName(survey, selection));
  } else if (!selection.ns.empty()) {
    RECKON_RETURN_IF_ERROR(FindNamespace(survey, selection.ns));
  }
  return selection;
}

absl::StatusOr<ObjectKey> SelectOne(const Arguments& arguments,
                                    const Survey& survey) {
  RECKON_ASSIGN_OR_RETURN(
      const Selection selection,
      Select(ObjectWords(arguments), arguments.Get("--namespace"), survey));
  std::vector<ObjectKey> keys = Admitted(selection, survey);
  const auto prefer = [&](auto is_better) {
    if (std::none_of(keys.begin(), keys.end(), is_better)) return;
    std::erase_if(keys, std::not_fn(is_better));
  };
  prefer([&](const ObjectKey& key) { return survey.written().contains(key); });
  if (!selection.name.empty()) {
    prefer([](const ObjectKey& key) { return key.ns == "default"; });
  }
  if (keys.size() == 1) return keys[0];
  std::set<std::string> typed;
  for (const ObjectKey& key : keys) {
    typed.insert(absl::StrCat(key.resource, "/", key.name,
                              key.ns.empty() ? "" : " -n ", key.ns));
  }
  return UsageError(
      absl::StrCat("name one object; the log has ",
                   typed.empty() ? "none of that kind" : Nearest("", typed)));
}

std::vector<Parameter> OneObjectParameters(std::vector<Parameter> others) {
  others.insert(others.begin(),
                {LogParameter(),
                 {.names = "KIND",
                  .help = "The object, as KIND/NAME or KIND NAME",
                  .required = true},
                 {.names = "NAME", .help = "Its name"},
                 {.names = "-n,--namespace",
                  .help = "Its namespace, if the name is used in several",
                  .value_name = "NS"}});
  return others;
}

Value KeyAsJson(const ObjectKey& key) {
  Value json = Value::Object({{"resource", key.resource}});
  if (!key.ns.empty()) json = json.With("namespace", key.ns);
  return key.name.empty() ? json : json.With("name", key.name);
}

Parameter NamespaceFilterParameter() {
  return {.names = "-n,--namespace",
          .help = "Only this namespace (default: all)",
          .value_name = "NS"};
}

Parameter FromParameter() {
  return {.names = "--from",
          .help = "Start at this resourceVersion, or with @N at the Nth event",
          .value_name = "RV"};
}

Parameter ToParameter() {
  return {.names = "--at,--to",
          .help =
              "End at this resourceVersion, or with @N at the Nth event "
              "(default: the end of the log)",
          .value_name = "RV"};
}

absl::StatusOr<EventRange> RangeOf(const Arguments& arguments,
                                   const EventLog& log) {
  EventRange range;
  if (arguments.Declares("--test") && arguments.Has("--test")) {
    RECKON_ASSIGN_OR_RETURN(range, RangeOfTest(arguments.Get("--test"), log));
  }
  for (const auto& [flag, bound] :
       {std::pair("--from", &range.first), std::pair("--to", &range.last)}) {
    if (!arguments.Has(flag)) continue;
    RECKON_ASSIGN_OR_RETURN(const Moment moment,
                            MomentAt(log, arguments.Get(flag)));
    *bound = moment.sequence;
  }
  if (range.first <= range.last) return range;
  return UsageError(absl::StrCat("--from is @", range.first,
                                 ", which is after --to, @", range.last));
}

Parameter TestParameter() {
  return {.names = "--test",
          .help = "Only this test of a suite, by its name or a part of it",
          .value_name = "NAME"};
}

absl::StatusOr<std::set<std::string>> ActorsNamed(
    const std::vector<std::string>& names, const Survey& survey,
    bool may_be_absent) {
  std::set<std::string> actors;
  for (const std::string& typed : names) {
    bool found = false;
    for (const std::string& actor : survey.actors()) {
      // Letter case counts only where it tells two actors apart.
      if (!ActorAnswersTo(actor, typed) ||
          (actor != typed && absl::EqualsIgnoreCase(actor, typed) &&
           survey.actors().contains(typed)))
        continue;
      actors.insert(actor);
      found = true;
    }
    if (!found && !may_be_absent) {
      return absl::NotFoundError(absl::StrCat("there is no actor \"", typed,
                                              "\"; the log has ",
                                              Nearest(typed, survey.actors())));
    }
    if (!found) actors.insert(typed);
  }
  return actors;
}

Parameter FieldParameter() {
  return {.names = "--field",
          .help =
              "Only this field, such as spec.containers[web].image; may be "
              "repeated",
          .value_name = "FIELD",
          .takes = Parameter::Takes::kMany};
}

std::vector<FieldPattern> FieldsOf(const Arguments& arguments) {
  std::vector<FieldPattern> fields;
  for (const std::string& typed : arguments.All("--field"))
    fields.emplace_back(typed);
  return fields;
}

}  // namespace reckon
