#include "primitives/look_back.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"

namespace treadle::primitives {
namespace {

constexpr std::uint32_t written_bit = 1U << 31;
constexpr std::uint32_t most_polls = 256;

unsigned words_of(DType type) { return (size_of(type) + 3) / 4; }

}  // namespace

LookBack::LookBack(Stream& stream, const Count& count, std::uint64_t tile_size, std::vector<DType> types,
                   Waiting waiting)
    : types_(std::move(types)), waiting_(waiting) {
  for (const DType type : types_) value_words_ += words_of(type);
  if (value_words_ > 31) throw ArgumentError(concat("a scan's item has at most 124 bytes, not ", 4 * value_words_));
  // A slot's last word holds the top bits that the others gave up. Tiles do not share a 32-byte sector of the cache.
  slot_words_ = value_words_ == 1 ? 2 : static_cast<unsigned>(round_up(value_words_ + 1, 4));
  tile_words_ = std::max(2 * slot_words_, 8U);
  words_ = Buffer<std::uint32_t>(stream.device(), (ceil_div(count.capacity(), tile_size) + 1) * tile_words_);

  constexpr std::uint32_t threads = 256;
  KernelCall("clear_chain").with(words_, tile_words_).launch(stream, count, {threads, threads * tile_size}, [&] {
    const InOut<std::uint32_t> words = words_.view().unchecked();
    if_(global_index() == 0, [&] { words.store(0, 0); });
    if_(global_index() < ceil_div(extent(), tile_size), [&] {
      for (unsigned k = 0; k < tile_words_; k += 4) {
        words.store_run(first_word(global_index()) + k, Vector<std::uint32_t>::broadcast(0, 4));
      }
    });
  });
}

Value<Index> claim_next(const Buffer<>& counters, const Operand& which) {
  Var<std::uint32_t> claimed(0);
  if_(local_index() == 0, [&] { claimed = counters.view().unchecked().atomic_add(which, 1); });
  return cast<Index>(workgroup_broadcast(claimed.get()));
}

Value<Index> LookBack::claim_tile() const { return claim_next(words_, 0); }

void LookBack::publish(const Value<Index>& tile, Which which, const Tuple& values) const {
  Tuple words;
  for (const Value<>& value : values) words = joined(std::move(words), pack_words({value}));
  Value<> top_bits(written_bit);
  for (unsigned k = 0; k < value_words_; ++k) {
    top_bits = top_bits | (words[k] >> 31 << k);
    words[k] = words[k] | written_bit;
  }
  words.resize(slot_words_, top_bits);

  const unsigned run = std::min(slot_words_, 4U);
  const Value<Index> slot = first_word(tile) + (which == Which::Prefix ? slot_words_ : 0);
  const Value<bool> speaks = waiting_ == Waiting::Withheld ? (tile + 1) % 4 < 2 : Value<bool>(true);
  if_(local_index() == 0 && speaks, [&] {
    for (unsigned k = 0; k < slot_words_; k += run) {
      words_.view().unchecked().atomic_store_run(slot + k, Vector<std::uint32_t>(sublist(words, k, run)));
    }
  });
}

LookBack::Slot LookBack::decode(const Tuple& words) const {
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

std::array<LookBack::Slot, 2> LookBack::read_slots(const Value<Index>& tile) const {
  Tuple words;
  for (unsigned k = 0; k < 2 * slot_words_; k += 4) {
    words = joined(std::move(words), words_.view().unchecked().atomic_load_run(first_word(tile) + k, 4).lanes());
  }
  return {decode(words), decode(sublist(words, slot_words_))};
}

// One subgroup reads a tile a lane, nearest first. `unknown` counts the tiles from the start that `prefix` lacks.
void LookBack::walk_back(Var<Index>& unknown, TupleVar& prefix, const Tuple& identity, const Combine& combine) const {
  const Value<std::uint32_t> lane = subgroup_lane();
  Var<std::uint32_t> polls(0);
  while_([&] { return unknown != 0 && polls < most_polls; },
         [&] {
           // Lanes past the start read tile 0 again. It only ever has a prefix, so the walk ends at its first reader.
           const auto [total, inclusive] = read_slots(unknown - minimum(unknown, lane + 1));
           const LaneMask stops = subgroup_ballot(inclusive.written || !total.written);
           const Value<std::uint32_t> stop = select(stops.any(), stops.first(), subgroup_size());
           const Value<bool> complete = subgroup_any(lane == stop && inclusive.written);
           if (waiting_ != Waiting::Spin) polls += cast<std::uint32_t>(stops.any());

           if_(complete || !stops.any() || polls == most_polls, [&] {
             const Tuple known =
                 select(lane < stop, total.values, select(lane == stop && complete, inclusive.values, identity));
             const Tuple found =
                 subgroup_reduce(known, [&](const Tuple& near, const Tuple& far) { return combine(far, near); });
             prefix.set(combine(found, prefix.get()));
             unknown = select(complete, 0, unknown - stop);
           });
         });
}

Tuple LookBack::exchange(const Value<Index>& tile, const Tuple& total, const Tuple& identity, const Combine& combine,
                         const std::function<Tuple(const Value<Index>&)>& recompute) const {
  if_(tile != 0, [&] { publish(tile, Which::Total, total); });
  Var<Index> unknown(tile);
  TupleVar prefix(identity);
  const SharedTuples found(types_, 1);
  const auto walk = [&] {
    if_(subgroup_index() == 0, [&] {
      walk_back(unknown, prefix, identity, combine);
      if_(unknown == 0, [&] { publish(tile, Which::Prefix, combine(prefix.get(), total)); });
      if_(local_index() == 0, [&] { found.store(0, prefix.get()); });
    });
  };

  if (waiting_ == Waiting::Spin) {
    walk();
    shared_barrier();
    return found[0];
  }
  loop_([&] {
    walk();
    const Value<Index> silent = workgroup_broadcast(unknown.get());
    if_(silent == 0, [] { break_(); });
    prefix.set(combine(recompute(silent - 1), prefix.get()));
    unknown = silent - 1;
  });
  return found[0];
}

}  // namespace treadle::primitives
