// A filter along one axis, on the CPU. Vectors cannot be made of one float sum without changing its order, so the
// weights are the outer loop, and the inner one adds a term to each of a block of consecutive sums.
#include "algorithms/image/line_filter.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::image {

void filter_in_blocks(Stream& stream, const LineFilter& line) {
  constexpr std::uint64_t block = 1024;
  const Param size = Param::uindex(line.side.number().bits * line.stride.number().bits);
  const std::uint64_t blocks = line.job.items.size() / size.number().bits * ceil_div(size.number().bits, block);
  line.call("filter_blocks").with(size).launch(stream, blocks, {1}, [&] {
    const Value<UIndex> each = ceil_div(size.get(), block);
    const Value<UIndex> base = global_index<UIndex>() / each * size.get();
    const Value<UIndex> first = base + global_index<UIndex>() % each * block;
    const Value<UIndex> end = minimum(first + block, base + size.get());
    const Value<UIndex> after = minimum((line.taps.get() - 1 - line.centre.get()) * line.stride.get(), size.get());
    const Value<UIndex> inner = minimum(maximum(first, base + line.centre.get() * line.stride.get()), end);
    const Value<UIndex> width = maximum(minimum(end, base + size.get() - after), inner) - inner;
    const InOut<> sums = Local<>(line.job.weights.type(), block).unchecked();
    for_(0, width, [&](const Value<>& k) {
      sums.store(k, line.job.start(line.taps.get(), [&](const Value<UIndex>& tap) {
        return line.job.item(line.under(inner, tap) + k);
      }));
    });
    for_(0, select(width == 0, 0, line.job.terms(line.taps.get())), [&](const Value<>& tap) {
      const Value<UIndex> from = line.under(inner, tap);
      const Value<UIndex> opposite = line.under(inner, line.taps.get() - 1 - tap);
      const Value<> weight = line.job.weight(tap);
      for_(0, width, [&](const Value<>& k) {
        sums.store(k, line.job.add_term(sums[k], weight, line.job.item(from + k),
                                        [&] { return line.job.item(opposite + k); }));
      });
    });
    for_(0, width, [&](const Value<>& k) { line.job.write(inner + k, sums[k]); });
    for_(first, end - width, [&](const Value<>& k) { line.sum_one(select(k < inner, k, k + width)); });
  });
}

}  // namespace treadle::image
