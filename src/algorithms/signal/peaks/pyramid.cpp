#include "algorithms/signal/peaks/pyramid.hpp"

#include "treadle/lang/control.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::signal {
namespace {

constexpr unsigned level_bits = 3;
constexpr unsigned fan_in = 1 << level_bits;

}  // namespace

Pyramid::Pyramid(Stream& stream, const Buffer<>& samples)
    : samples_(samples), extremes_(stream.device(), samples.type(), 2 * (samples.size() / (fan_in - 1) + 1)) {
  std::uint64_t finer = 0;
  std::uint64_t first = 0;
  for (std::uint64_t blocks = samples.size() / fan_in; blocks > 0; blocks /= fan_in) {
    const bool reads_samples = first == 0;
    const Param from = Param::uindex(finer);
    const Param to = Param::uindex(first);
    KernelCall("pyramid").with(*this, reads_samples, from, to).launch(stream, blocks, {}, [&] {
      if_(global_index<UIndex>() >= extent<UIndex>(), [] { return_(); });
      for (const unsigned side : {0U, 1U}) {
        const auto part = [&](unsigned k) {
          const Value<UIndex> number = global_index<UIndex>() * fan_in + k;
          return reads_samples ? samples_[number] : extremes_[2 * (from.get() + number) + side];
        };
        Value<> extreme = part(0);
        for (unsigned k = 1; k < fan_in; ++k)
          extreme = side == 0 ? minimum(extreme, part(k)) : maximum(extreme, part(k));
        extremes_.store(2 * (to.get() + global_index<UIndex>()) + side, extreme);
      }
    });
    finer = std::exchange(first, first + blocks);
  }
}

// The walk climbs a level whenever it is at the edge of a larger block. Once a block fails, the end lies within that
// block, so it only descends.
Pyramid::Walk Pyramid::walk(const Value<UIndex>& start, const Value<UIndex>& limit, bool goes_left,
                            const Passes& passes) const {
  const Value<UIndex> size = samples_.view().size();
  // These two lie between samples.
  Var<UIndex> edge(goes_left ? start : start + 1);
  const Value<UIndex> end = goes_left ? limit : limit + 1;
  Var<UIndex> shift(0);
  Var<UIndex> first_pair(0);
  Var<bool> climbs(true);
  Var<> least(samples_[start]);
  const auto pairs_of_level = [&] { return select(shift == 0, 0, size >> shift); };
  while_([&] { return edge != end; },
         [&] {
           const Value<UIndex> block = goes_left ? (edge >> shift) - 1 : edge >> shift;
           Var<bool> is_passed(false);
           const auto test = [&](const Value<>& low, const Value<>& high) {
             is_passed = passes(low, high);
             least = select(is_passed, minimum(least, low), least);
           };
           if_(shift == 0, [&] { test(samples_[block], samples_[block]); }).else_([&] {
             if_(((goes_left ? edge - end : end - edge) >> shift) != 0,
                 [&] { test(extremes_[2 * (first_pair + block)], extremes_[2 * (first_pair + block) + 1]); });
           });
           if_(is_passed, [&] {
             const Value<UIndex> reached = goes_left ? block : block + 1;
             edge = reached << shift;
             if_(climbs && reached % fan_in == 0, [&] {
               first_pair += pairs_of_level();
               shift += level_bits;
             });
           }).else_([&] {
             if_(shift == 0, [] { break_(); });
             climbs = false;
             shift -= level_bits;
             first_pair -= pairs_of_level();
           });
         });
  return {goes_left ? edge.get() : edge - 1, least.get()};
}

}  // namespace treadle::signal
