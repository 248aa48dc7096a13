#include "primitives/scan/look_back.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/claim_next.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"

namespace treadle::primitives {
namespace {

constexpr std::uint32_t written_bit = 1U << 31;
constexpr std::uint32_t most_polls = 256;
/// Nodes that lie closer slow each other's polls: on an H100 a scan takes 2% longer with 8, and 14% longer with 2.
constexpr unsigned least_tile_words = 16;
constexpr std::uint32_t digit_bits = 5;
constexpr std::uint32_t most_levels = ceil_div(32U, digit_bits);  ///< Tiles are numbered in 32 bits.

unsigned words_of(DType type) { return (size_of(type) + 3) / 4; }

}  // namespace

LookBack::LookBack(Stream& stream, const Count& count, std::uint64_t tile_size, std::vector<DType> types,
                   Waiting waiting)
    : types_(std::move(types)), waiting_(waiting) {
  for (const DType type : types_) value_words_ += words_of(type);
  if (value_words_ > 31) throw ArgumentError(concat("a scan's item has at most 124 bytes, not ", 4 * value_words_));
  // A node's last word holds the top bits that the others gave up.
  node_words_ = value_words_ == 1 ? 2 : static_cast<unsigned>(round_up(value_words_ + 1, 4));
  tile_words_ = std::max(node_words_, stream.device().properties().kind == DeviceKind::Gpu ? least_tile_words : 0);
  words_ = Buffer<std::uint32_t>(stream.device(), (ceil_div(count.capacity(), tile_size) + 1) * tile_words_);

  constexpr std::uint32_t threads = 256;
  KernelCall("clear_chain").with(words_, node_words_).launch(stream, count, {threads, threads * tile_size}, [&] {
    const InOut<std::uint32_t> words = words_.view().unchecked();
    if_(global_index<UIndex>() == 0, [&] { words.store(0, 0); });
    if_(global_index<UIndex>() < ceil_div(extent<UIndex>(), tile_size), [&] {
      const unsigned run = std::min(node_words_, 4U);
      for (unsigned k = 0; k < node_words_; k += run) {
        words.store_run(first_word(cast<std::uint32_t>(global_index<UIndex>())) + k,
                        Vector<std::uint32_t>::broadcast(0, run));
      }
    });
  });
}

Value<UIndex> LookBack::claim_tile() const { return claim_next(words_, 0); }

void LookBack::publish(const Value<std::uint32_t>& tile, const Tuple& values) const {
  Tuple words;
  for (const Value<>& value : values) words = joined(std::move(words), pack_words({value}));
  Value<> top_bits(written_bit);
  for (unsigned k = 0; k < value_words_; ++k) {
    top_bits = top_bits | (words[k] >> 31 << k);
    words[k] = words[k] | written_bit;
  }
  words.resize(node_words_, top_bits);

  const unsigned run = std::min(node_words_, 4U);
  for (unsigned k = 0; k < node_words_; k += run) {
    words_.view().unchecked().atomic_store_run(first_word(tile) + k, Vector<std::uint32_t>(sublist(words, k, run)));
  }
}

LookBack::Node LookBack::read(const Value<std::uint32_t>& tile) const {
  const unsigned run = std::min(node_words_, 4U);
  Tuple words;
  for (unsigned k = 0; k < node_words_; k += run) {
    words = joined(std::move(words), words_.view().unchecked().atomic_load_run(first_word(tile) + k, run).lanes());
  }
  const Value<>& top_bits = words[value_words_];
  Value<> all = top_bits;
  Tuple values;
  unsigned next = 0;
  for (const DType type : types_) {
    const Tuple restored = make_list(words_of(type), [&](unsigned) {
      const unsigned k = next++;
      all = all & words[k];
      return (words[k] & ~written_bit) | (top_bits >> k << 31);
    });
    values.push_back(unpack_words(restored, type, 1)[0]);
  }
  return {all >= written_bit, values};
}

/// A workgroup's walk of the tree. Each level's part of the prefix is left in shared memory.
class LookBack::Walk {
 public:
  using Word = Value<std::uint32_t>;

  Walk(const LookBack& table, const Tuple& identity, const Combine& combine)
      : table_(table), identity_(identity), combine_(combine), parts_(table.types_, most_levels) {}

  /// Reads the nodes in the tile's prefix, and publishes the tile's own node if `should_publish`. The first subgroup
  /// climbs through the levels that this node needs, while the others read a higher level each, so the waits overlap.
  ///
  /// Returns 0 if every node that this thread's subgroup needs was written. If the subgroup timed out on one, it
  /// returns the number of that node's tile plus 1.
  Word run(const Word& tile, const Tuple& total, const Value<bool>& should_publish) const {
    const Word own_level = trailing_zeros(tile + 1) / digit_bits;
    const Word levels = levels_of(tile);
    Var<std::uint32_t> missing(0);
    Var<std::uint32_t> level(select(subgroup_index() == 0, 0U, own_level + subgroup_index()));
    TupleVar node(total);
    while_([&] { return level < levels && missing == 0; },
           [&] {
             if_(level == own_level && subgroup_lane() == 0 && should_publish,
                 [&] { table_.publish(tile, node.get()); });
             const Tuple part = combine_siblings(tile, level * digit_bits, missing);
             if_(subgroup_lane() == 0, [&] { parts_.store(level, part); });
             if_(level < own_level, [&] { node.set(combine_(part, node.get())); });
             level += select(level < own_level, 1U, workgroup_size() / subgroup_size());
           });
    return missing.get();
  }

  /// After a run() in which nothing was missing, and a barrier.
  Tuple prefix(const Word& tile) const {
    TupleVar prefix(parts_[0]);
    for_(1, levels_of(tile), [&](const Word& level) { prefix.set(combine_(parts_[level], prefix.get())); });
    return prefix.get();
  }

 private:
  static Word levels_of(const Word& tile) { return (31 - leading_zeros(tile + 1)) / digit_bits + 1; }

  /// The combination of the nodes that the tile's digit at `shift` counts. A subgroup reads a node a lane.
  Tuple combine_siblings(const Word& tile, const Word& shift, Var<std::uint32_t>& missing) const {
    const Word count = (tile >> shift) % (1U << digit_bits);
    const Word first_sibling = (tile >> shift) - count;
    TupleVar sum(identity_);
    for_({0, count, subgroup_size()}, [&](const Word& first) {
      const Word sibling = first + subgroup_lane();
      const Tuple values = await(((first_sibling + minimum(sibling + 1, count)) << shift) - 1, missing);
      if_(missing != 0, [] { break_(); });
      sum.set(combine_(sum.get(), subgroup_reduce(select(sibling < count, values, identity_), combine_)));
    });
    return sum.get();
  }

  /// Polls until every lane's node is written.
  Tuple await(const Word& owner, Var<std::uint32_t>& missing) const {
    TupleVar values(identity_);
    Var<std::uint32_t> polls(0);
    loop_([&] {
      const Node node = table_.read(owner);
      values.set(node.values);
      const LaneMask unwritten = subgroup_ballot(!node.written);
      if_(!unwritten.any(), [] { break_(); });
      if (table_.waiting_ == Waiting::Spin) return;
      polls += 1;
      if_(polls == most_polls, [&] {
        // The nearest one, so that tiles that wait together help different tiles.
        missing = subgroup_broadcast(owner + 1, unwritten.last());
        break_();
      });
    });
    return values.get();
  }

  const LookBack& table_;
  const Tuple& identity_;
  const Combine& combine_;
  SharedTuples parts_;
};

Tuple LookBack::exchange(const Value<UIndex>& tile, const Tuple& total, const Tuple& identity, const Combine& combine,
                         const std::function<Tuple(const Value<UIndex>&)>& recompute) const {
  const Walk walk(*this, identity, combine);
  const Walk::Word own = cast<std::uint32_t>(tile);
  if (waiting_ == Waiting::Spin) {
    walk.run(own, total, true);
    shared_barrier();
    return walk.prefix(own);
  }

  // The workgroup stands in for the owner of a missing node, which is always an earlier tile, and then tries again.
  // `current_tile` is the tile whose node it is computing.
  Var<std::uint32_t> current_tile(own);
  TupleVar current_total(total);
  const Shared<std::uint32_t> nearest_missing(1);
  const Value<bool> publishes_own = waiting_ == Waiting::Withheld ? (own + 4) % 5 >= 2 : Value<bool>(true);
  loop_([&] {
    if_(local_index() == 0, [&] { nearest_missing.store(0, 0); });
    shared_barrier();
    const Walk::Word found = walk.run(current_tile.get(), current_total.get(), publishes_own || current_tile != own);
    if_(found != 0, [&] { nearest_missing.atomic_max(0, found); });
    const Walk::Word missing = nearest_missing.load_uniform(0);
    if_(missing == 0 && current_tile == own, [] { break_(); });
    current_tile = select(missing == 0, own, missing - 1);
    current_total.set(total);
    if_(missing != 0, [&] { current_total.set(recompute(cast<UIndex>(missing - 1))); });
  });
  return walk.prefix(own);
}

}  // namespace treadle::primitives
