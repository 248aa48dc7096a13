#include "primitives/ranks/quickselect.hpp"

#include <bit>

#include "primitives/common/packing.hpp"
#include "primitives/reduce/folds.hpp"

namespace treadle::primitives {
namespace {

using Word = Value<std::uint32_t>;

constexpr std::uint32_t samples = 16;
/// Sampling takes about ten rounds. Keys that have misled it for longer are bisected by value, which bounds the time.
constexpr std::uint32_t most_sampled_rounds = 24;

/// The key at a rank of the sample.
Value<> ranked_sample(const InOut<>& sample, const Word& rank) {
  const Value<> zero = cast(0, sample.type());
  const InOut<> candidates = Local<>(sample.type(), samples).unchecked();
  count_to(samples, [&](const Value<UIndex>& own) {
    Value<> less = zero;
    for (unsigned other = 0; other < samples; ++other) less = less + cast(sample[other] < sample[own], sample.type());
    candidates.store(own, select(less <= cast(rank, less.type()), sample[own], zero));
  });
  Var<> found(zero);
  count_to(samples, [&](const Value<UIndex>& k) { found = maximum(found.get(), candidates[k]); });
  return found.get();
}

/// The answer itself if the sample holds all keys. Otherwise it lies a little towards the middle from the answer, so
/// that the side which is kept tends to be the smaller one.
Value<> sampled_pivot(const InOut<>& keys, const Word& count, const Word& rank) {
  const InOut<> sample = Local<>(keys.type(), samples).unchecked();
  const Value<bool> is_whole = count <= samples;
  for (unsigned k = 0; k < samples; ++k)
    sample.store(k, keys[select(is_whole, k, (2 * k + 1) * count / (2 * samples))]);
  if_(is_whole, [&] { for_(count, samples, [&](const Word& k) { sample.store(k, Scalar::highest(keys.type())); }); });
  const Word near = cast<std::uint32_t>(cast<float>(rank * samples) / cast<float>(count));
  return ranked_sample(sample, select(is_whole, rank, select(near < samples / 2, near + 1, near - 1)));
}

}  // namespace

RankedKey quickselect(const InOut<>& keys, const Word& count, const Word& rank) {
  Var<std::uint32_t> left(count);
  Var<std::uint32_t> below(0);
  Var<std::uint32_t> rounds(0);
  Var<> low(Scalar(keys.type(), 0));
  Var<> high(Scalar::highest(keys.type()));
  Var<> pivot(low.get());
  loop_([&] {
    const Word wanted = rank - below;
    pivot = low + (high - low) / 2;
    if_(rounds < most_sampled_rounds, [&] { pivot = sampled_pivot(keys, left.get(), wanted); });
    rounds += 1;
    const Value<> cut = pivot.get();
    Var<> less(Scalar(keys.type(), 0));
    Var<> ties(Scalar(keys.type(), 0));
    count_to(left.get(), [&](const Value<UIndex>& k) {
      less += cast(keys[k] < cut, keys.type());
      ties += cast(keys[k] == cut, keys.type());
    });
    const Word first_tie = cast<std::uint32_t>(less.get());
    const Word end_of_ties = first_tie + cast<std::uint32_t>(ties.get());
    const Value<bool> is_lower = wanted < first_tie;
    const Value<bool> is_higher = wanted >= end_of_ties;
    below += select(is_lower, 0, select(is_higher, end_of_ties, first_tie));
    if_(!is_lower && !is_higher, [] { break_(); });
    low = select(is_higher, cut + 1, low.get());
    high = select(is_lower, cut - 1, high.get());
    const Value<> first = low.get();
    const Value<> span = high - first;
    left = pack(cast<UIndex>(left.get()), {keys}, [&](const Value<UIndex>& k) {
      const Value<> key = keys[k];
      return FlaggedValue{key, {key - first <= span}};
    })[0];
  });
  return {pivot.get(), below.get()};
}

std::uint32_t room_for_line(std::uint64_t length) {
  // So many 64-bit keys leave room for the rest of a kernel on any thread's stack.
  constexpr std::uint32_t little = 4096;
  return static_cast<std::uint32_t>(length <= little ? little
                                                     : std::max(longest_workgroup_line, std::bit_ceil(length)));
}

}  // namespace treadle::primitives
