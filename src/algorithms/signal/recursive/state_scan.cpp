// A Monoid would have to carry the matrix with each state, and a scanned item has no room for that. So this is Hillis
// and Steele's scan, a launch a round, with the matrices of each round from the host.
//
// Most filters' matrices underflow to 0 within a round or two. An infinity or NaN never decays, so the later rounds
// still pass those on, if an earlier one has met any.
#include "algorithms/signal/recursive/state_scan.hpp"

#include "algorithms/signal/recursive/double_word.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::signal {
namespace {

/// Each round makes a state the sum of so many times more chunks.
constexpr std::uint64_t scan_fan = 4;
/// An entry of a matrix is its high word, its low word, and what it makes of an infinity.
constexpr unsigned entry_words = 3;

struct RoundMatrices {
  /// For each round, the transitions over 1, 2 and 3 times its distance, if a row has so many chunks.
  Buffer<> words{};
  /// The rounds over greater distances have only zeros.
  std::uint64_t last_nonzero_distance = 1;
};

template <class T>
RoundMatrices upload_rounds(Stream& stream, const Transitions& transitions, std::uint64_t chunk, std::uint64_t chunks) {
  static_assert(scan_fan == 4);
  RoundMatrices rounds;
  std::vector<T> words;
  for (std::uint64_t distance = 1; distance < chunks; distance *= scan_fan) {
    const auto append = [&](const Transition& power) {
      for (std::size_t k = 0; k < power.entries.size(); ++k) {
        const auto high = static_cast<T>(power.entries[k][0]);
        const auto low = static_cast<T>(power.entries[k][0] - high + power.entries[k][1]);
        words.insert(words.end(), {high, low, static_cast<T>(power.infinities[k])});
        if (high != 0) rounds.last_nonzero_distance = distance;
      }
    };
    const Transition& once = transitions.over(distance * chunk);
    append(once);
    if (2 * distance < chunks) append(transitions.over(2 * distance * chunk));
    if (3 * distance < chunks) append(once * transitions.over(2 * distance * chunk));
  }
  rounds.words = stream.upload(words);
  return rounds;
}

/// A thread for each part of each state.
struct ScanRound {
  Buffer<> states;
  Buffer<> next;
  Buffer<> matrices;
  Buffer<std::uint32_t> met_nonfinite;
  std::uint32_t side;
  Param chunks;
  Param distance;
  Param first_matrix;

  void add_to(KernelCall& call) const {
    call.with(states, next, matrices, met_nonfinite, side, chunks, distance, first_matrix);
  }

  Value<> high(const Value<UIndex>& index) const { return states.view().unchecked()[index]; }
  Value<> low(const Value<UIndex>& index) const { return states.view().unchecked()[extent<UIndex>() + index]; }
  Value<> matrix_word(const Value<UIndex>& index) const { return matrices.view().unchecked()[index]; }
  Value<> number(double value) const { return cast(value, states.type()); }

  /// Calls `body` with the positions of each earlier state that adds to this thread's, and of the entry between them.
  void for_each_term(const std::function<void(const Value<UIndex>&, const Value<UIndex>&)>& body) const {
    const Value<UIndex> part = global_index<UIndex>() % side;
    const Value<UIndex> reach = minimum(global_index<UIndex>() / side % chunks.get() / distance.get(), scan_fan - 1);
    for_(0, reach, [&](const Value<UIndex>& k) {
      const Value<UIndex> earlier = global_index<UIndex>() - part - (k + 1) * distance.get() * side;
      const Value<UIndex> row = ((first_matrix.get() + k) * side + part) * side;
      for_(0, side, [&](const Value<>& column) { body(earlier + column, (row + column) * entry_words); });
    });
  }

  /// The new state, with the states that are not finite taken as 0. Its terms are multiplied by `scale` on the way.
  DoubleWord finite_sum(const Value<>& scale) const {
    const auto scaled = [&](const Value<UIndex>& index) {
      return DoubleWord{select(isfinite(high(index)), high(index) * scale, 0),
                        select(isfinite(high(index)), low(index) * scale, 0)};
    };
    const DoubleWord own = scaled(global_index<UIndex>());
    TupleVar sum({own.high, *own.low});
    const auto total = [&] { return DoubleWord{sum.get()[0], sum.get()[1]}; };
    for_each_term([&](const Value<UIndex>& earlier, const Value<UIndex>& entry) {
      const DoubleWord more = total() + DoubleWord{matrix_word(entry), matrix_word(entry + 1)} * scaled(earlier);
      sum.set({more.high, *more.low});
    });
    return total().normalized();
  }

  void store(const Value<>& high_word, const Value<>& low_word) const {
    next.view().unchecked().store(global_index<UIndex>(), high_word);
    next.view().unchecked().store(extent<UIndex>() + global_index<UIndex>(), low_word);
  }

  /// Replaces the new state if it is, or an earlier one makes it, an infinity or NaN. Gives whether it did.
  Value<bool> spread_nonfinite() const {
    Var<> sum(high(global_index<UIndex>()));
    for_each_term([&](const Value<UIndex>& earlier, const Value<UIndex>& entry) {
      const Value<> effect = matrix_word(entry + 2);
      sum = select(isfinite(high(earlier)) || isfinite(effect), sum, sum + effect * high(earlier));
    });
    const Value<bool> is_replaced = !isfinite(sum);
    if_(is_replaced, [&] { store(sum, number(0)); });
    return is_replaced;
  }

  void add_terms() const {
    // Terms that cancel may overflow where their sum does not. A second attempt scales them down.
    const double headroom = states.type() == DType::F32 ? 0x1p48 : 0x1p106;
    Var<bool> overflows(false);
    for_({0, 2, 1, Unroll::Never}, [&](const Value<>& attempt) {
      const DoubleWord sum = finite_sum(select(attempt == 0, number(1), number(1 / headroom)));
      const Value<> scale = select(attempt == 0, number(1), number(headroom));
      store(sum.high * scale, *sum.low * scale);
      overflows = !isfinite(sum.high * scale);
      if_(!overflows.get(), [] { break_(); });
    });
    if_(spread_nonfinite() || overflows, [&] { met_nonfinite.view().atomic_store(0, 1); });
  }

  void add_zeros() const {
    store(high(global_index<UIndex>()), low(global_index<UIndex>()));
    if_(met_nonfinite[0] != 0, [&] { spread_nonfinite(); });
  }
};

}  // namespace

Buffer<> scan_states(Stream& stream, const Transitions& transitions, std::uint64_t chunk, Buffer<> own,
                     std::uint64_t chunks) {
  const auto upload = own.type() == DType::F32 ? upload_rounds<float> : upload_rounds<double>;
  const RoundMatrices matrices = upload(stream, transitions, chunk, chunks);
  const Buffer<std::uint32_t> met_nonfinite = stream.upload(std::vector<std::uint32_t>{0});
  const auto side = static_cast<std::uint32_t>(transitions.over(chunk).side);
  Buffer<> next(stream.device(), own.type(), own.size());
  for (std::uint64_t distance = 1, first = 0; distance < chunks; distance *= scan_fan, first += scan_fan - 1) {
    const ScanRound round = {own,
                             next,
                             matrices.words,
                             met_nonfinite,
                             side,
                             Param::uindex(chunks),
                             Param::uindex(distance),
                             Param::uindex(first)};
    const bool has_decayed = distance > matrices.last_nonzero_distance;
    KernelCall("filter_scan").with(round, has_decayed).launch(stream, own.size() / 2, {}, [&] {
      if_(global_index<UIndex>() < extent<UIndex>(), [&] { has_decayed ? round.add_zeros() : round.add_terms(); });
    });
    std::swap(own, next);
  }
  return own;
}

}  // namespace treadle::signal
