// A thread owns a piece of a message's columns. Each launch takes one diagonal of every pair's square tiles, so short
// pairs need a single launch and a long pair is shared among many threads.
#include "algorithms/bytes/similarity/edit_rules.hpp"
#include "algorithms/bytes/tally.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/algorithms/bytes/similarity.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/bits.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/reduce.hpp"

namespace treadle::bytes {
namespace {

constexpr std::uint32_t edit_tile = 256;

Word differing_bytes(const Word& a, const Word& b) {
  const Word bits = a ^ b;
  return popcount((((bits & 0x7f7f7f7fU) + 0x7f7f7f7fU) | bits) & 0x80808080U);
}

void hamming_distance(Stream& stream, const Messages& many, const Messages& others,
                      const Buffer<std::uint64_t>& distances) {
  const auto excess = [&](const Value<UIndex>& message) {
    const Stretch a = stretch_of(many, message);
    const Stretch b = partner_of(others, message);
    return cast<std::uint64_t>(maximum(a.end - a.begin, b.end - b.begin) - minimum(a.end - a.begin, b.end - b.begin));
  };
  // The data is listed so that a UIndex is wide enough for it.
  KernelCall call("length_differences");
  call.with(many.data(), many.offsets(), others.data(), others.offsets(), distances);
  call.launch(stream, distances.size(), {}, [&] {
    if_(global_index<UIndex>() < extent<UIndex>(),
        [&] { distances.store(global_index<UIndex>(), excess(global_index<UIndex>())); });
  });
  const Pieces pieces(stream, many, 1024);
  const Buffer<std::uint32_t> sums = distances.reinterpret<std::uint32_t>();
  KernelCall("hamming").with(pieces, others.data(), others.offsets(), sums).launch(stream, pieces.capacity(), {}, [&] {
    const Piece piece = pieces.claim(global_index<UIndex>());
    const Stretch other = partner_of(others, piece.message);
    const Value<UIndex> end = minimum(piece.end - piece.whole.begin, other.end - other.begin);
    Var<std::uint32_t> found(0);
    for_({piece.begin - piece.whole.begin, end, 16}, [&](const Value<UIndex>& at) {
      const Tuple a = load_block(many.data().view(), piece.whole.begin + at, piece.whole.begin + end, 4);
      const Tuple b = load_block(others.data().view(), other.begin + at, other.begin + end, 4);
      for (unsigned k = 0; k < 4; ++k) found += differing_bytes(a[k], b[k]);
    });
    add_to_tally(sums.view(), piece.message, found.get());
  });
}

std::uint64_t longest_message(Stream& stream, const Messages& messages) {
  const Buffer<std::uint64_t>& offsets = messages.offsets();
  const Buffer<std::uint64_t> longest(stream.device(), 1);
  reduce(stream,
         Source::generate(messages.count(), [&](const Value<UIndex>& k) { return offsets[k + 1] - offsets[k]; }),
         longest, Monoid::maximum());
  const std::uint64_t length = stream.download(longest)[0];
  if (length <= longest_edited_message) return length;
  throw ArgumentError(concat("distance: a message has ", length, " bytes; an edit distance takes at most ",
                             byte_size(longest_edited_message)));
}

class EditTable {
 public:
  EditTable(Stream& stream, const Messages& columns, const Messages& rows, Metric metric)
      : columns_(columns),
        rows_(rows),
        metric_(metric),
        rule_(metric == Metric::DamerauLevenshtein ? damerau_rule()
                                                   : bit_parallel_rule(metric == Metric::OptimalStringAlignment)),
        width_(longest_message(stream, columns)),
        height_(longest_message(stream, rows)),
        pieces_(stream, columns, edit_tile) {
    // The two share a buffer because WebGPU has few bindings.
    const std::uint64_t size = columns.data().size();
    const std::uint64_t carries = height_ > rule_.rows ? size * rule_.carry_words : 0;
    const std::uint64_t states = width_ > edit_tile ? 2 * ceil_div(size, edit_tile) * tile_state_words() : 0;
    scratch_ = Buffer<std::uint32_t>(stream.device(), carries + states + 1);
    states_from_ = carries;
  }

  void fill_in(Stream& stream, const Buffer<std::uint64_t>& distances) const {
    const auto tiles = [](std::uint64_t length) { return std::max<std::uint64_t>(ceil_div(length, edit_tile), 1); };
    const Param states_from = Param::uindex(states_from_);
    for (std::uint64_t number = 0; number + 1 < tiles(width_) + tiles(height_); ++number) {
      const Param diagonal = Param::uindex(number);
      KernelCall call("edit_distance");
      call.with(metric_, pieces_, rows_.data(), rows_.offsets(), scratch_, distances, diagonal, states_from);
      call.launch(stream, pieces_.capacity(), {64}, [&] { fill_tile(diagonal.get(), states_from.get(), distances); });
    }
  }

 private:
  unsigned tile_state_words() const { return edit_tile / rule_.rows * rule_.state_words; }

  void load_if(const Value<bool>& wanted, const Value<UIndex>& at, TupleVar& words, unsigned count) const {
    if_(wanted, [&] { words.set(make_list(count, [&](unsigned k) -> Value<> { return scratch_[at + k]; })); });
  }
  void store_if(const Value<bool>& wanted, const Value<UIndex>& at, const Tuple& words) const {
    if_(wanted, [&] {
      for (unsigned k = 0; k < words.size(); ++k) scratch_.store(at + k, words[k]);
    });
  }

  void sweep(const Piece& piece, const Stretch& other, const Stretch& strip, TupleVar& state) const {
    const Tuple letters = rule_.letters(rows_.data().view(), strip);
    for_(piece.begin, piece.end, [&](const Value<UIndex>& at) {
      TupleVar above(rule_.first_carry(cast<std::uint32_t>(at - piece.whole.begin)));
      load_if(strip.begin != other.begin, at * rule_.carry_words, above, rule_.carry_words);
      Tuple next = state.get();
      Tuple carry = above.get();
      rule_.step(letters, cast<std::uint32_t>(columns_.data()[at]), next, carry);
      state.set(next);
      store_if(strip.end != other.end, at * rule_.carry_words, carry);
    });
  }

  void fill_tile(const Value<UIndex>& diagonal, const Value<UIndex>& states_from,
                 const Buffer<std::uint64_t>& distances) const {
    const Piece piece = pieces_.claim(global_index<UIndex>());
    const Stretch other = partner_of(rows_, piece.message);
    const Value<UIndex> place = piece.number - piece.first;
    if_(diagonal < place, [] { return_(); });
    const Value<UIndex> band = diagonal - place;
    const Value<UIndex> top = other.begin + band * edit_tile;
    if_(band != 0 && top >= other.end, [] { return_(); });
    const Value<bool> is_last = piece.end == piece.whole.end;
    Var<std::uint32_t> rise(0);
    for_({top, minimum(top + edit_tile, other.end), rule_.rows}, [&](const Value<UIndex>& begin) {
      const Stretch strip = {begin, minimum(begin + rule_.rows, other.end)};
      // A piece that hands its state on is whole, so no other starts in its tile of the data. It writes one band's
      // while its neighbour reads the band before.
      const auto state_of = [&](const Value<UIndex>& piece_begin) {
        return states_from + (piece_begin / edit_tile * 2 + band % 2) * tile_state_words() +
               (begin - top) / rule_.rows * rule_.state_words;
      };
      TupleVar state(rule_.first_state(cast<std::uint32_t>(begin - other.begin)));
      load_if(place != 0, state_of(piece.begin - edit_tile), state, rule_.state_words);
      sweep(piece, other, strip, state);
      store_if(!is_last, state_of(piece.begin), state.get());
      rise += rule_.rise(state.get(), cast<std::uint32_t>(strip.end - begin));
    });
    if_(is_last, [&] {
      Var<std::uint32_t> above(cast<std::uint32_t>(piece.whole.end - piece.whole.begin));
      if_(band != 0, [&] { above = cast<std::uint32_t>(distances[piece.message]); });
      distances.store(piece.message, cast<std::uint64_t>(above + rise));
    });
  }

  const Messages& columns_;
  const Messages& rows_;
  Metric metric_;
  EditRule rule_;
  std::uint64_t width_;
  std::uint64_t height_;
  Pieces pieces_;
  Buffer<std::uint32_t> scratch_;  ///< Each column's carry, and then the states between pieces.
  std::uint64_t states_from_ = 0;
};

}  // namespace

Stretch partner_of(const Messages& others, const Value<UIndex>& message) {
  return stretch_of(others, minimum(message, others.offsets().view().size<UIndex>() - 2));
}

std::uint64_t pair_count(std::uint64_t a, std::uint64_t b) {
  if (a == b || a == 1 || b == 1) return a == 1 ? b : a;
  throw ArgumentError(
      concat("distance: batches of ", a, " and ", b, " messages do not pair; give as many of each, or one of either"));
}

void distance(Stream& stream, const Messages& a, const Messages& b, Metric metric,
              const Buffer<std::uint64_t>& distances) {
  require_results("distance", distances, pair_count(a.count(), b.count()));
  if (distances.size() == 0) return;
  // Every metric is symmetric. Threads go to the batch with more messages, or else with more bytes.
  const bool swapped = std::pair(a.count(), a.data().size()) < std::pair(b.count(), b.data().size());
  const Messages& many = swapped ? b : a;
  const Messages& others = swapped ? a : b;
  if (metric == Metric::Hamming) return hamming_distance(stream, many, others, distances);
  EditTable(stream, many, others, metric).fill_in(stream, distances);
}

}  // namespace treadle::bytes
