#include "engine/decide/watch_events.h"

#include "absl/strings/str_cat.h"
#include "engine/decide/read.h"
#include "model/object.h"

namespace reckon {

ApiStatus AddInitialEvents(const Kind& kind, Context& context,
                           std::vector<WatchEvent>& events) {
  RECKON_ASSIGN_OR_RETURN(const Filter filter,
                          Filter::Parse(kind, context.request));
  std::vector<Change> additions;
  filter.ForEachCandidate(context.state, context.request.ns, "",
                          [&](absl::string_view, const Value& stored) {
                            additions.push_back({.object = stored});
                            return true;
                          });
  RECKON_RETURN_IF_ERROR(AddChangeEvents(kind, context, additions, events));

  // sendInitialEvents defaults to true for any watch that starts this way.
  if (context.request.options.allow_watch_bookmarks) {
    WatchEvent& end =
        events.emplace_back(BookmarkAt(kind, context.state.resource_version()));
    end.object = end.object.WithPath(
        {"metadata", "annotations", "k8s.io/initial-events-end"}, "true");
  }
  return {};
}

ApiStatus AddChangeEvents(const Kind& kind, Context& context,
                          absl::Span<const Change> changes,
                          std::vector<WatchEvent>& events) {
  if (changes.empty()) return {};
  RECKON_ASSIGN_OR_RETURN(const Filter filter,
                          Filter::Parse(kind, context.request));
  const RequestOptions& options = context.request.options;
  const bool selective =
      !options.label_selector.empty() || !options.field_selector.empty();
  for (const Change& change : changes) {
    RECKON_ASSIGN_OR_RETURN(Value object, kind.Serve(change.object, context));
    const bool selected = filter.Matches(object);
    // Objects enter and leave a selection as if they were added and deleted.
    if (change.type == Change::Type::kModified && selective) {
      RECKON_ASSIGN_OR_RETURN(const Value previous,
                              kind.Serve(change.previous, context));
      if (filter.Matches(previous) != selected) {
        events.push_back(
            selected
                ? WatchEvent{WatchEvent::Type::kAdded, object, change.sequence}
                : WatchEvent{
                      WatchEvent::Type::kDeleted,
                      WithMetadata(previous, "resourceVersion",
                                   object["metadata"]["resourceVersion"]),
                      change.sequence});
        continue;
      }
    }
    if (!selected) continue;
    events.push_back(
        {change.type == Change::Type::kAdded      ? WatchEvent::Type::kAdded
         : change.type == Change::Type::kModified ? WatchEvent::Type::kModified
                                                  : WatchEvent::Type::kDeleted,
         std::move(object), change.sequence});
  }
  return {};
}

WatchEvent BookmarkAt(const Kind& kind, uint64_t resource_version) {
  return {WatchEvent::Type::kBookmark,
          WithMetadata(kind.blank, "resourceVersion",
                       absl::StrCat(resource_version))};
}

}  // namespace reckon
