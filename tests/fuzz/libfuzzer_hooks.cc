// Joins a target to libFuzzer. Changing random bytes of JSON nearly always
// gives a syntax error, so an input that is JSON is mostly changed as a tree.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "model/random.h"
#include "tests/fuzz/target.h"

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t max_size);

namespace reckon::fuzz {
namespace {

void Gather(const Value& value, std::vector<Member>& nodes,
            const Value& name = "") {
  nodes.push_back({name, value});
  for (const Value& item : value.items()) Gather(item, nodes, name);
  for (const Member& member : value.members())
    Gather(member.value, nodes, member.name);
}

// Each with the name of the nearest member, in the order that Edited counts.
std::vector<Member> NodesOf(const Value& value) {
  std::vector<Member> nodes;
  Gather(value, nodes);
  return nodes;
}

// With `edit` applied to the node that is `countdown` nodes on.
Value Edited(const Value& value, int64_t& countdown,
             absl::FunctionRef<Value(const Value&)> edit) {
  if (countdown-- == 0) return edit(value);
  Value result = value;
  for (size_t i = 0; i < value.items().size() && countdown >= 0; ++i)
    result = result.WithItem(i, Edited(value.item(i), countdown, edit));
  for (const Member& member : value.members()) {
    if (countdown < 0) break;
    result = result.With(member.key(), Edited(member.value, countdown, edit));
  }
  return result;
}

std::string MutatedText(absl::string_view original) {
  std::string text(original);
  text.resize(original.size() + 32);
  text.resize(LLVMFuzzerMutate(text.data(), original.size(), text.size()));
  return text;
}

class TreeMutator {
 public:
  // New subtrees come from `donor`.
  TreeMutator(const Value& donor, uint64_t seed)
      : donors_(NodesOf(donor)), random_(seed) {}

  Value Mutate(const Value& tree) {
    int64_t countdown = random_.Below(NodesOf(tree).size());
    return Edited(tree, countdown,
                  [&](const Value& node) { return Changed(node); });
  }

  // Puts a part of the donor where a part of that name is, if there is one.
  Value Graft(const Value& tree) {
    const std::vector<Member> nodes = NodesOf(tree);
    int64_t countdown = random_.Below(nodes.size());
    const Member& place = nodes[countdown];
    std::vector<Value> alike;
    for (const Member& donor : donors_) {
      if (donor.name == place.name && donor.value.type() == place.value.type())
        alike.push_back(donor.value);
    }
    if (alike.empty()) return Mutate(tree);
    const Value& graft = alike[random_.Below(alike.size())];
    return Edited(tree, countdown, [&](const Value& node) {
      if (graft.is_string() || graft.empty() || OneIn(3)) return graft;
      const size_t index = random_.Below(graft.size());
      if (graft.is_array()) return node.WithAppended(graft.item(index));
      const Member& member = graft.members()[index];
      return node.With(member.key(), member.value);
    });
  }

 private:
  bool OneIn(uint64_t count) { return random_.Below(count) == 0; }
  const Member& Donor() { return donors_[random_.Below(donors_.size())]; }

  Value Extreme(bool numeric) {
    static const Value numbers = Json(R"([0, 1, -1, 2, 100, 65536, 2147483647,
        -2147483648, 4294967296, 9007199254740993, 9223372036854775807,
        -9223372036854775808, 0.5, -0.0, 1e19, -1e19, 1e308, 5e-324])");
    static const Value others = Json(R"([null, true, false, [], {}, [null],
        [{}], "", "-", "/", "*", "0", "\u0000", "é😀", "2147483647%", "9e999",
        "9223372036854775807", "-9223372036854775808", "0000-01-01T00:00:00Z",
        "9999-12-31T23:59:59.999999999-23:59", "2562047h47m16.854775807s"])");
    const Value& pool = numeric ? numbers : others;
    return pool.item(random_.Below(pool.size()));
  }

  Value Changed(const Value& node) {
    if (OneIn(6)) return OneIn(3) ? Donor().value : Extreme(OneIn(3));
    if (node.is_string()) return MutatedText(node.as_string());
    if (node.is_bool()) return !node.as_bool();
    if (node.is_number()) return Extreme(/*numeric=*/true);
    if (node.is_null()) return Donor().value;
    const size_t index = random_.Below(node.size() + 1);
    if (node.is_array()) {
      if (index == node.size()) return node.WithAppended(Donor().value);
      if (OneIn(2)) return node.WithoutItem(index);
      return node.WithInserted(random_.Below(node.size()), node.item(index));
    }
    if (index == node.size()) {
      const Member& donor = Donor();
      return node.With(donor.key(), donor.value);
    }
    const Member& member = node.members()[index];
    if (OneIn(2)) return node.Without(member.key());
    return node.With(MutatedText(member.key()), member.value);
  }

  const std::vector<Member> donors_;
  Random random_;
};

// Zero if it does not fit.
size_t Store(absl::string_view input, char* out, size_t max_size) {
  if (input.size() > max_size) return 0;
  std::copy(input.begin(), input.end(), out);
  return input.size();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  Try({data, size});
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size,
                                          size_t max_size, unsigned seed) {
  const Value tree = seed % 16 == 0 ? nullptr : PartsOf({data, size});
  const size_t stored =
      tree.is_null()
          ? 0
          : Store(ToJson(TreeMutator(tree, seed).Mutate(tree)), data, max_size);
  return stored > 0 ? stored : LLVMFuzzerMutate(data, size, max_size);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const char* data, size_t size,
                                            const char* other_data,
                                            size_t other_size, char* out,
                                            size_t max_size, unsigned seed) {
  const Value tree = PartsOf({data, size});
  const Value other = PartsOf({other_data, other_size});
  if (!tree.is_null() && !other.is_null())
    return Store(ToJson(TreeMutator(other, seed).Graft(tree)), out, max_size);
  Random random(seed);
  std::string spliced(data, random.Below(size + 1));
  spliced.append(other_data + random.Below(other_size + 1),
                 other_data + other_size);
  return Store(spliced, out, max_size);
}

}  // namespace reckon::fuzz
