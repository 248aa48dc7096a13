#include "primitives/cpu_sort/lane_network.hpp"

#include "base/lists.hpp"
#include "primitives/reduce/folds.hpp"

namespace treadle::primitives {
namespace {

constexpr unsigned held_rows = 8;
constexpr unsigned least_block = held_rows * LaneNetwork::lanes;
constexpr std::uint32_t padding_word = ~0U;

}  // namespace

// The pitch is no power of two, or the lists would compete for the same sets of the cache.
LaneNetwork::LaneNetwork(std::uint32_t room)
    : pitch_(room + 16),
      lists_(Local<std::uint32_t>(std::uint64_t{lanes} * pitch_).unchecked()),
      rows_(Local<std::uint32_t>(std::uint64_t{lanes} * room).unchecked()),
      held_(Local<std::uint32_t>(std::uint64_t{lanes} * held_rows).unchecked()) {}

void LaneNetwork::sort(const In<>& sizes) const {
  Value<UIndex> longest = held_rows;
  for (unsigned lane = 0; lane < lanes; ++lane) longest = maximum(longest, cast<UIndex>(sizes[lane]));
  const Value<UIndex> used = (longest + (held_rows - 1)) / held_rows * held_rows;
  const Value<UIndex> padded = cast<UIndex>(2U << (31 - leading_zeros(cast<std::uint32_t>(used) - 1)));
  count_to(lanes, [&](const Value<UIndex>& lane) {
    for_(cast<UIndex>(sizes[lane]), used, [&](const Value<UIndex>& k) { store(lane, k, Value<>(padding_word)); });
  });
  count_to(used, [&](const Value<UIndex>& k) {
    for (unsigned lane = 0; lane < lanes; ++lane) rows_.store(k * lanes + lane, word(lane, k));
  });
  const Value<std::uint32_t> end = cast<std::uint32_t>(padded * lanes);
  for_(cast<std::uint32_t>(used * lanes), end, [&](const Value<>& place) { rows_.store(place, padding_word); });
  sort_rows(used * lanes, padded * lanes);
  count_to(used, [&](const Value<UIndex>& k) {
    for (unsigned lane = 0; lane < lanes; ++lane) store(lane, k, rows_[k * lanes + lane]);
  });
}

// Each visit to memory does three stages of the network. Every comparator puts the lesser word first, so the padding
// never moves, and blocks of nothing else are skipped. Sizes and places are in words.
void LaneNetwork::sort_rows(const Value<UIndex>& used, const Value<UIndex>& padded) const {
  const Comparators sort_eight = {{0, 2}, {1, 3}, {4, 6}, {5, 7}, {0, 4}, {1, 5}, {2, 6}, {3, 7}, {0, 1}, {2, 3},
                                  {4, 5}, {6, 7}, {2, 4}, {3, 5}, {1, 4}, {3, 6}, {1, 2}, {3, 4}, {5, 6}};
  Comparators merge_eight;
  for (unsigned apart = held_rows / 2; apart != 0; apart /= 2) {
    for (unsigned low = 0; low < held_rows; ++low) {
      if ((low & apart) == 0) merge_eight.emplace_back(low, low + apart);
    }
  }
  const auto for_each_group = [&](const Value<UIndex>& block,
                                  const std::function<void(const Places&, const Value<UIndex>&)>& body) {
    const Value<UIndex> step = bounded(block / held_rows);
    count_to(((used + block - 1) & -block) / least_block, [&](const Value<UIndex>& group) {
      const Value<UIndex> start = (group * least_block) & -block;
      const Value<UIndex> first = bounded(start + ((group * lanes) & (step - 1)));
      body(make_list(held_rows, [&](unsigned k) -> Value<UIndex> { return first + step * k; }),
           2 * start + block - lanes);
    });
  };

  for_each_group(least_block, [&](const Places& own, const Value<UIndex>&) { exchange(own, own, sort_eight); });
  Var<UIndex> merged(least_block);
  while_([&] { return merged < padded; },
         [&] {
           merged *= 2;
           // Two ascending halves are bitonic once the second is read backwards.
           for_each_group(merged.get(), [&](const Places& own, const Value<UIndex>& mirror) {
             Places from = own;
             Places to = own;
             for (unsigned k = 0; k < held_rows / 2; ++k)
               from[held_rows / 2 + k] = to[held_rows - 1 - k] = bounded(mirror - own[k]);
             exchange(from, to, merge_eight);
           });
           // The last visit may repeat a stage or two, which changes nothing.
           Var<UIndex> block(merged / held_rows);
           while_([&] { return block > lanes; },
                  [&] {
                    for_each_group(maximum(block.get(), least_block),
                                   [&](const Places& own, const Value<UIndex>&) { exchange(own, own, merge_eight); });
                    block /= held_rows;
                  });
         });
}

// A loop that stored to several rows would not be vectorised, since they might overlap. So each row has a loop of its
// own, which also does its last comparison: a plain copy would become a call of memcpy, through memory.
void LaneNetwork::exchange(const Places& from, const Places& to, const Comparators& comparators) const {
  std::vector<unsigned> last_partner(held_rows, held_rows);
  std::vector<bool> is_touched_later(held_rows);
  Comparators earlier;
  for (std::size_t k = comparators.size(); k-- > 0;) {
    const auto [low, high] = comparators[k];
    if (is_touched_later[low] || is_touched_later[high]) {
      earlier.insert(earlier.begin(), {low, high});
    } else {
      last_partner[low] = high;
      last_partner[high] = low;
    }
    is_touched_later[low] = is_touched_later[high] = true;
  }
  count_to(lanes, [&](const Value<UIndex>& lane) {
    Tuple words = map_list(from, [&](const Value<UIndex>& place) -> Value<> { return rows_[place + lane]; });
    for (const auto& [low, high] : earlier) {
      const Value<> lesser = minimum(words[low], words[high]);
      words[high] = maximum(words[low], words[high]);
      words[low] = lesser;
    }
    for (unsigned k = 0; k < held_rows; ++k) held_.store(lane + k * lanes, words[k]);
  });
  for (unsigned k = 0; k < held_rows; ++k) {
    // The first and the last row may be final already, and comparing them with their neighbours then changes nothing.
    const unsigned partner = last_partner[k] == held_rows ? k ^ 1 : last_partner[k];
    count_to(lanes, [&](const Value<UIndex>& lane) {
      const Value<> own = held_[lane + k * lanes];
      const Value<> other = held_[lane + partner * lanes];
      rows_.store(to[k] + lane, k < partner ? minimum(own, other) : maximum(own, other));
    });
  }
}

}  // namespace treadle::primitives
