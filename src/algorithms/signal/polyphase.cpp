#include "treadle/algorithms/signal/polyphase.hpp"

#include "algorithms/signal/numbers.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/function_key.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::signal {

void upfirdn(Stream& stream, const Buffer<>& samples, const Buffer<>& taps, const Polyphase& shape, const Sink& sink) {
  const Numbers numbers = float_numbers_of("upfirdn", samples);
  const std::uint64_t line = shape.length * shape.inner;
  if (taps.type() != samples.type() || shape.up == 0 || line == 0 || samples.size() % line != 0)
    throw ArgumentError("upfirdn: the taps must have the samples' type, and the samples be whole lines");
  const std::uint64_t count = samples.size() / shape.length * shape.results;
  const ResultWriter write("upfirdn", sink, count, numbers);
  primitives::check_overlap("upfirdn", Source(samples).reader(), write.function(), false);
  const primitives::SizeArgument inner(shape.inner);
  const primitives::SizeArgument up(shape.up);
  const Param length = Param::index(shape.length);
  const Param first = Param::index(shape.first);
  const Param down = Param::index(shape.down);
  const Param results = Param::index(shape.results);
  // The last argument makes Index wide enough for a time at the higher rate.
  KernelCall call("upfirdn");
  call.with(samples, taps, write.function(), inner, up, length, first, down, results,
            Param::index(shape.first + shape.results * shape.down + taps.size() + shape.up));
  call.launch(stream, count, {}, [&] {
    if_(global_index() < extent(), [&] {
      const Value<Index> row = global_index() / inner.get() / results.get();
      const Value<Index> start = row * length.get() * inner.get() + global_index() % inner.get();
      const Value<Index> time = first.get() + global_index() / inner.get() % results.get() * down.get();
      const Value<Index> newest = time / up.get();
      const Value<Index> phase = time % up.get();
      const Value<Index> reach = (taps.view().size() + up.get() - 1 - phase) / up.get();
      Var<> sum(cast(0, numbers.type));
      for_(maximum(newest + 1, length.get()) - length.get(), minimum(reach, newest + 1), [&](const Value<Index>& age) {
        const Value<> sample = samples.view().unchecked()[start + (newest - age) * inner.get()];
        const Value<> tap = taps.view().unchecked()[phase + age * up.get()];
        sum = relaxed([&] { return multiply_add(sample, tap, sum); });
      });
      write(global_index(), {sum.get()});
    });
  });
}

}  // namespace treadle::signal
