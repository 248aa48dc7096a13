// Every match holds its automaton's factor. So it lies in a piece where one starts, in that piece's neighbours, and
// beyond only across pieces that have nothing but bytes which the automaton takes.
#include "algorithms/bytes/search/group.hpp"
#include "base/lists.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/directed_scan.hpp"

namespace treadle::bytes {
namespace {

struct Sighting {
  Word seen;      ///< The automata whose factors start in a piece, or soon after it.
  Word late;      ///< Those of them whose factors are near its end.
  Word passable;  ///< The long ones that take each of its bytes.
};

/// Shift-and, on all factors at once.
class FactorFilter {
 public:
  FactorFilter(const Stream& stream, const Window& window, const Group& group)
      : window_(window),
        layout_(group.filter),
        piece_(group.piece),
        on_cpu_(primitives::is_sequential(stream.device())),
        block_(wants_short_code(stream) ? 16 : std::min(piece_, 32U)),
        table_(group.words.view().unchecked()),
        column_(layout_.is_spread ? local_index() * layout_.run % FilterLayout::banks : 0),
        rows_(on_cpu_ ? table_ : shared_rows()) {}

  Sighting read(const Word& number) const {
    const Word begin = window_.from() + number * piece_;
    const std::uint32_t early = piece_ - std::min(piece_, Group::brief_bytes);
    const Table<std::uint32_t> bounds({0, early, piece_, piece_ + longest_factor});
    for (unsigned k = 0; k < layout_.words; ++k) state_.store(k, 0);
    Var<std::uint32_t> seen(0);
    Var<std::uint32_t> late(0);
    Var<std::uint32_t> stopped(0);
    for_({0, 3, 1, Unroll::Never}, [&](const Word& part) {
      for (unsigned k = 0; k < layout_.words; ++k) reached_.store(k, 0);
      const Part own = {begin + bounds[part], minimum(begin + bounds[part + 1], window_.length())};
      on_cpu_ ? step_by_loop(own) : step_unrolled(own);
      const Word found = owners();
      seen |= found;
      late |= select(part == 0, 0, found);
      // Runs move whole, so the filter's last word is the last of one.
      for (unsigned k = layout_.run - 1; k < layout_.words; k += layout_.run) {
        stopped |= select(part != 2 && held_word(k) == layout_.words - 1, reached_[k], 0);
      }
    });
    return {seen.get(), late.get(), ~stopped.get()};
  }

 private:
  In<std::uint32_t> shared_rows() const {
    if (!layout_.is_spread) return shared_table(layout_.starts, [&](const Word& k) { return table_[k]; });
    return shared_table(FilterLayout::spread_bytes / 4, [&](const Word& k) {
      return table_[layout_.place(k / FilterLayout::banks, k % layout_.words)];
    });
  }

  /// Which of the filter's words this thread has as its word `k`. Neighbours take a spread line's runs in other orders.
  Word held_word(unsigned k) const { return (column_ ^ k) % layout_.words; }

  Word row_place(const Byte& byte, unsigned k) const {
    return layout_.is_spread ? byte * FilterLayout::banks + (column_ ^ k) : layout_.place(byte, k);
  }

  void step(const Operand& word, const Word& starts, const Word& row) const {
    const Word next = ((state_[word] << 1) | starts) & row;
    state_.store(word, next);
    reached_.store(word, reached_[word] | next);
  }

  void step_unrolled(const Part& part) const {
    const auto starts = make_list(layout_.words, [&](unsigned k) { return table_[layout_.starts + held_word(k)]; });
    const Word length = window_.length();
    for_({part.begin, part.end, block_, Unroll::Never}, [&](const Word& at) {
      for (const Byte& byte : bytes_of(load_block(window_.data(), at, length, block_ / 4))) {
        for (unsigned first = 0; first < layout_.words; first += layout_.run) {
          const Vector<std::uint32_t> row = rows_.load_run(row_place(byte, first), layout_.run);
          for (unsigned k = 0; k < layout_.run; ++k) step(first + k, starts[first + k], row[k]);
        }
      }
    });
  }

  /// The form that a C compiler vectorises.
  void step_by_loop(const Part& part) const {
    for_({part.begin, part.end, 1, Unroll::Never}, [&](const Word& at) {
      const Value<UIndex> row = cast<UIndex>(window_.byte_at(at)) * layout_.words;
      for (unsigned first = 0; first < layout_.words; first += 8) {
        const bool is_vector = layout_.words >= 8;
        for_({Value<UIndex>(0), std::min(layout_.words, 8U), 1, is_vector ? Unroll::Never : Unroll::Always},
             [&](const Value<UIndex>& k) {
               step(k + first, table_[k + (layout_.starts + first)], rows_[row + k + first]);
             });
      }
    });
  }

  /// The automata whose factors were reached to their ends.
  Word owners() const {
    Var<std::uint32_t> found(0);
    for (unsigned k = 0; k < layout_.words; ++k) {
      Var<std::uint32_t> left(reached_[k] & table_[layout_.ends + held_word(k)]);
      while_([&] { return left != 0; },
             [&] {
               found |= 1U << table_[layout_.owners + 32 * held_word(k) + trailing_zeros(left.get())];
               left &= left - 1;
             });
    }
    return found.get();
  }

  const Window& window_;
  const FilterLayout& layout_;
  std::uint32_t piece_;
  bool on_cpu_;
  unsigned block_;
  In<std::uint32_t> table_;
  Word column_;  ///< Where this thread starts in a spread line.
  In<std::uint32_t> rows_;
  InOut<std::uint32_t> state_ = Local<std::uint32_t>(layout_.words).unchecked();
  InOut<std::uint32_t> reached_ = Local<std::uint32_t>(layout_.words).unchecked();
};

/// The long automata that an earlier window left with no partial match.
Word idle_members(const Group& group, const Buffer<std::uint64_t>& under_way, const Word& long_ones) {
  const In<std::uint32_t> table = group.words.view();
  Var<std::uint32_t> idle(long_ones);
  for_(0, popcount(long_ones), [&](const Word& member) {
    const Word header = member * (Group::HeaderWords + 0) + group.filter.size;
    const Word first = table[header + (Group::FirstSlot + 0)];
    for_(first, first + table[header + (Group::PositionCount + 0)],
         [&](const Word& slot) { idle &= select(under_way[slot] == ~std::uint64_t{0}, ~0U, ~(1U << member)); });
  });
  return idle.get();
}

Tuple spread_forward(const Word& seen, const Word& passable, const Word& later_seen, const Word& later_passable) {
  return {later_seen | (seen & later_passable), passable & later_passable};
}

Tuple spread_backward(const Word& seen, const Word& passable, const Word& later_seen, const Word& later_passable) {
  return {seen | (later_seen & passable), passable & later_passable};
}

}  // namespace

void mark_pieces(Stream& stream, const Window& window, const Group& group, const Buffer<std::uint64_t>& under_way,
                 const Buffer<std::uint32_t>& marks) {
  // One allocation takes one of WebGPU's few bindings.
  const Buffer<std::uint32_t> both(stream.device(), round_up(marks.size(), 4) + marks.size());
  const Buffer<std::uint32_t> spreading = both.slice(0, marks.size());
  const Buffer<std::uint32_t> passable = both.slice(round_up(marks.size(), 4));
  const auto long_ones = static_cast<std::uint32_t>(low_bits(group.long_count));
  const Param at_start(static_cast<std::uint32_t>(low_bits(group.count)));
  const Param at_end(long_ones);
  const Param brief(group.brief);
  KernelCall call("filter_pieces");
  call.with(window, group, marks, spreading, passable, under_way, at_start, at_end, brief);
  call.launch(stream, marks.size(), long_threads(stream, 256), [&] {
    const FactorFilter filter(stream, window, group);
    const Word number = cast<std::uint32_t>(global_index<UIndex>());
    if_(number >= extent<UIndex>(), [] { return_(); });
    const Sighting sighting = filter.read(number);
    // Other windows may hold any factor.
    Var<std::uint32_t> assumed(select(number + 1 == extent<UIndex>() && !window.is_last(), at_end.get(), 0));
    if_(number == 0 && !window.is_first(),
        [&] { assumed |= at_start.get() & ~idle_members(group, under_way, at_end.get()); });
    marks.store(number, sighting.seen | assumed);
    spreading.store(number, (sighting.seen & ~brief.get()) | sighting.late | assumed);
    passable.store(number, sighting.passable);
  });
  const Source sightings = Source::zip({spreading, passable});
  exclusive_scan(
      stream, sightings, [&](const SinkItem& item) { marks.store(item.index, marks[item.index] | item.result[0]); },
      Monoid({0U, ~0U}, spread_forward));
  if (long_ones == 0) return;
  exclusive_scan_reverse(
      stream,
      sightings.map([&](const Word& seen, const Word& passed) { return Tuple{seen, passed & ~param(group.led)}; }),
      [&](const SinkItem& item) { marks.store(item.index, marks[item.index] | (item.result[0] & param(long_ones))); },
      Monoid({0U, ~0U}, spread_backward));
}

}  // namespace treadle::bytes
