// Results that are a multiple of `up` apart use the same taps, so a thread takes several and loads each tap once.
#include "treadle/algorithms/signal/polyphase.hpp"

#include "algorithms/signal/numbers.hpp"
#include "base/lists.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/divisor.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::signal {
namespace {

using primitives::Divisor;

constexpr unsigned results_a_thread = 4;

/// A line's results are cut into groups of results_a_thread * `apart`, and a thread takes every `apart`-th of a group.
struct PolyphaseJob {
  Buffer<> samples;
  Buffer<> taps;
  Function write;
  Divisor inner, threads, apart, up;  ///< `threads` is those of one line.
  Param length, first, down, results;
  Param last_time;  ///< It makes UIndex wide enough for a time at the higher rate.

  void add_to(KernelCall& call) const {
    call.with(samples, taps, write, inner, threads, apart, up, length, first, down, results, last_time);
  }

  void run() const {
    const Divisor::Parts across = inner.divide(global_index<UIndex>());
    const Divisor::Parts along = threads.divide(across.quotient);
    const Divisor::Parts group = apart.divide(along.remainder);
    const Value<UIndex> own = group.quotient * results_a_thread * apart.get() + group.remainder;
    const Divisor::Parts time = up.divide(first.get() + own * down.get());
    const Value<UIndex> reach = up.divide(taps.view().size() + up.get() - 1 - time.remainder).quotient;
    // From the newest sample of one of the thread's results to that of the next.
    const Value<UIndex> leap = up.divide(apart.get()).quotient * down.get();
    const Value<UIndex> line = along.quotient * length.get() * inner.get() + across.remainder;

    const auto sum_up = [&](const Value<UIndex>& skipped, unsigned count, const Value<UIndex>& youngest,
                            const Value<UIndex>& end) {
      std::vector<Var<>> sums = make_list(count, [&](unsigned) { return Var<>(cast(0, samples.type())); });
      for_(youngest, end, [&](const Value<UIndex>& age) {
        const Value<> tap = taps.view().unchecked()[time.remainder + age * up.get()];
        for (unsigned k = 0; k < count; ++k) {
          const Value<> sample =
              samples.view().unchecked()[line + (time.quotient + (skipped + k) * leap - age) * inner.get()];
          sums[k] = relaxed([&] { return multiply_add(sample, tap, sums[k]); });
        }
      });
      for (unsigned k = 0; k < count; ++k) {
        const Value<UIndex> number = along.quotient * results.get() + own + (skipped + k) * apart.get();
        write(ResultWriter::inputs(number * inner.get() + across.remainder, {sums[k].get()}));
      }
    };
    const Value<bool> is_inner = time.quotient + 1 >= reach &&
                                 time.quotient + (results_a_thread - 1) * leap < length.get() &&
                                 own + (results_a_thread - 1) * apart.get() < results.get();
    if_(is_inner, [&] { sum_up(0, results_a_thread, 0, reach); }).else_([&] {
      for_({0, results_a_thread, 1, Unroll::Never}, [&](const Value<UIndex>& k) {
        const Value<UIndex> seen = time.quotient + k * leap + 1;
        if_(own + k * apart.get() < results.get(),
            [&] { sum_up(k, 1, maximum(seen, length.get()) - length.get(), minimum(reach, seen)); });
      });
    });
  }
};

}  // namespace

void upfirdn(Stream& stream, const Buffer<>& samples, const Buffer<>& taps, const Polyphase& shape, const Sink& sink) {
  const Numbers numbers = float_numbers_of("upfirdn", samples);
  const std::uint64_t line = shape.length * shape.inner;
  if (taps.type() != samples.type() || shape.up == 0 || line == 0 || samples.size() % line != 0)
    throw ArgumentError("upfirdn: the taps must have the samples' type, and the samples be whole lines");
  const std::uint64_t lines = samples.size() / shape.length;
  const Function write = ResultWriter("upfirdn", sink, lines * shape.results, numbers).function();
  primitives::check_overlap("upfirdn", Source(samples).reader(), write, false);
  // Neighbouring threads take neighbouring results.
  const std::uint64_t apart = round_up(ceil_div(32, shape.inner), shape.up);
  const std::uint64_t group = results_a_thread * apart;
  const std::uint64_t threads = shape.results / group * apart + std::min(shape.results % group, apart);
  const std::uint64_t last_time = shape.first + (shape.results + group) * shape.down + taps.size() + shape.up + apart;
  const PolyphaseJob job = {samples,
                            taps,
                            write,
                            {shape.inner, lines * threads},
                            {threads, lines * threads},
                            {apart, threads},
                            {shape.up, last_time},
                            Param::uindex(shape.length),
                            Param::uindex(shape.first),
                            Param::uindex(shape.down),
                            Param::uindex(shape.results),
                            Param::uindex(last_time)};
  KernelCall("upfirdn").with(job).launch(stream, lines * threads, {},
                                         [&] { if_(global_index<UIndex>() < extent<UIndex>(), [&] { job.run(); }); });
}

}  // namespace treadle::signal
