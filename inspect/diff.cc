#include "inspect/diff.h"

#include "model/diff/delta.h"
#include "model/event.pb.h"
#include "model/object.h"

namespace reckon {

std::vector<Difference> DiffWrite(const proto::Event& write,
                                  const Change& change,
                                  const DiffOptions& options) {
  if (change.type != Change::Type::kDeleted) {
    return DiffObjects(change.previous, change.object, options);
  }
  // A plain delete only marks the object, which is not worth showing.
  const Value last =
      IsDeleting(change.previous)
          ? ApplyDelta(change.previous, write.write()).value_or(change.previous)
          : change.previous;
  std::vector<Difference> differences =
      DiffObjects(change.previous, last, options);
  differences.push_back(DiffObjects(last, nullptr, options).front());
  return differences;
}

}  // namespace reckon
