#include "treadle/algorithms/signal/recursive_filter.hpp"

#include "algorithms/linalg/items.hpp"
#include "algorithms/signal/cascade.hpp"
#include "algorithms/signal/roots.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/checks.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/primitives/tile.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::signal {
namespace {

/// It keeps a thread under any device's limit on loop turns.
constexpr std::uint64_t longest_chunk = 1 << 15;

/// Takes a sample's parts and then the states'. Gives the result's and then the new states'.
Function traced_step(const Cascade& cascade, const Numbers& numbers) {
  const unsigned parts = numbers.parts();
  const auto step = [&](const Tuple& inputs) {
    const auto factors = map_list(step_factors(cascade, numbers.type), [&](const Cascade::Coefficient& z) {
      return make_list(parts, [&](unsigned part) { return float_param(part == 0 ? z.real : z.imag, numbers.type); });
    });
    auto states = make_list(cascade.states(), [&](std::size_t k) { return sublist(inputs, (k + 1) * parts, parts); });
    Tuple results = cascade_step(factors, cascade.order, states, sublist(inputs, 0, parts),
                                 Tuple(parts, cast(0, numbers.type)), linalg::plus_product);
    for (const Tuple& state : states) results = joined(std::move(results), state);
    return results;
  };
  return {std::vector((cascade.states() + 1) * parts, numbers.type), step};
}

/// A thread's work on one chunk.
struct ChunkFilter {
  Function read;
  Function step;
  unsigned run;  ///< Every chunk starts at a multiple of this.
  Param length;
  Param chunk;
  Param chunks;

  void add_to(KernelCall& call) const { call.with(read, step, run, length, chunk, chunks); }
  std::size_t parts() const { return read.result_types().size(); }
  std::size_t width() const { return step.result_types().size() - parts(); }

  Tuple load(const Buffer<>& states, const Value<Index>& number) const {
    return make_list(width(), [&](unsigned k) { return states.view().unchecked()[number * width() + k]; });
  }

  void store(const Buffer<>& states, const Value<Index>& number, const Tuple& values) const {
    for (std::size_t k = 0; k < width(); ++k) states.view().unchecked().store(number * width() + k, values[k]);
  }

  /// Gives the states after `count` samples. Without a writer the results are dropped.
  Tuple filter(const Value<Index>& first, const Value<Index>& count, const Tuple& initial,
               const Function* write) const {
    TupleVar held(initial);
    const auto advance = [&](const Value<Index>& start, unsigned runs, unsigned each) {
      const auto position = [&](unsigned r, unsigned k) { return start + (r * each + k); };
      const auto loaded = make_list(runs, [&](unsigned r) {
        return read.over_run(make_list(each, [&](unsigned k) { return Tuple{position(r, k)}; }));
      });
      Tuple states = held.get();
      for (unsigned r = 0; r < runs; ++r) {
        const auto results = make_list(each, [&](unsigned k) {
          const Tuple both = step(joined(loaded[r][k], states));
          states = sublist(both, parts());
          return ResultWriter::inputs(position(r, k), sublist(both, 0, parts()));
        });
        if (write != nullptr) write->over_run(results);
      }
      held.set(states);
    };
    // Neighbouring threads are far apart in memory, so each asks for whole sectors at once.
    const unsigned turn = width() > 16 ? 4 : 16;
    const Value<Index> whole = count / turn * turn;
    for_({0, whole, turn}, [&](const Value<>& k) { advance(first + k, turn / run, run); });
    for_(whole, count, [&](const Value<>& k) { advance(first + k, 1, 1); });
    return held.get();
  }

  /// Stores for each chunk what the one before it leaves from rest, and for the first the row's own states.
  void find_ends(const Buffer<>& before, const Buffer<>& ends) const {
    const Value<Index> row = global_index() / chunks.get();
    const Value<Index> own = global_index() % chunks.get();
    if_(own == 0, [&] { store(ends, global_index(), load(before, row)); }).else_([&] {
      const Tuple rest(width(), cast(0, ends.type()));
      store(ends, global_index(), filter(row * length.get() + (own - 1) * chunk.get(), chunk.get(), rest, nullptr));
    });
  }

  void find_results(const Buffer<>& starts, const Function& write, const Buffer<>& after) const {
    const Value<Index> row = global_index() / chunks.get();
    const Value<Index> own = global_index() % chunks.get();
    const Value<Index> first = own * chunk.get();
    const Tuple states = filter(row * length.get() + first, minimum(length.get() - first, chunk.get()),
                                load(starts, global_index()), &write);
    if_(own + 1 == chunks.get(), [&] { store(after, row, states); });
  }
};

/// Chunks cost a second pass, so rows that keep the device busy stay whole.
Decay choose_chunk(const DeviceProperties& device, const Cascade& cascade, const Numbers& numbers, std::uint64_t rows,
                   std::uint64_t length) {
  const bool is_cpu = device.kind == DeviceKind::Cpu;
  const std::uint64_t shortest = is_cpu ? 2048 : 512;
  // A CPU counts 1,024 threads a core, and two passes only pay with more than two cores a row.
  const bool is_busy =
      is_cpu ? rows * 2048 >= device.resident_threads : rows * 4 >= device.resident_threads && length <= longest_chunk;
  if (is_busy || length <= shortest) return {.samples = std::max<std::uint64_t>(length, 1)};
  return choose_decay(cascade, numbers, shortest, longest_chunk);
}

}  // namespace

void recursive_filter(Stream& stream, const Cascade& cascade, const Source& samples, std::uint64_t rows,
                      const Sink& sink, const Buffer<>& before, const Buffer<>& after) {
  const Numbers numbers = float_numbers_of("filter", samples);
  if (cascade.states() > Cascade::most_states)
    throw UnsupportedError(
        concat("filter: ", cascade.states(), " states are over the limit of ", Cascade::most_states));
  if (cascade.states() == 0 || cascade.coefficients.size() % (2 * cascade.order + 1) != 0)
    throw ArgumentError("filter: a cascade has at least one section, each of 2 * order + 1 coefficients");
  const std::uint64_t size = samples.count().capacity();
  const std::uint64_t width = cascade.states() * numbers.parts();
  const auto suits = [&](const Buffer<>& states) {
    return states.type() == numbers.type && states.size() == rows * width;
  };
  if ((rows == 0 ? size : size % rows) != 0 || !suits(before) || !suits(after))
    throw ArgumentError(concat("filter: the samples or the states do not suit ", rows, " rows"));
  const Function write = ResultWriter("filter", sink, size, numbers).function();
  primitives::check_overlap("filter", samples.reader(), write, false);
  if (rows == 0) return;

  const std::uint64_t length = size / rows;
  const DeviceProperties& device = stream.device().properties();
  const Decay decay = choose_chunk(device, cascade, numbers, rows, length);
  const std::uint64_t chunks = std::max<std::uint64_t>(ceil_div(length, decay.samples), 1);
  const unsigned run = std::min(run_length({samples.reader(), write}), 4U);
  const ChunkFilter job = {
      samples.reader(),     traced_step(cascade, numbers), rows == 1 || length % run == 0 ? run : 1,
      Param::index(length), Param::index(decay.samples),   Param::index(chunks)};
  const Workgroup workgroup = {device.kind == DeviceKind::Cpu ? 1U : 64U};
  // This argument makes Index wide enough for the samples.
  const Param span = Param::index(size);
  Buffer<> starts = before;
  if (chunks > 1) {
    const Buffer<> ends(stream.device(), numbers.type, rows * chunks * width);
    KernelCall("filter_ends").with(job, before, ends, span).launch(stream, rows * chunks, workgroup, [&] {
      if_(global_index() < extent(), [&] { job.find_ends(before, ends); });
    });
    starts = scan_states(stream, decay, ends, chunks);
  }
  KernelCall("filter").with(job, starts, write, after, span).launch(stream, rows * chunks, workgroup, [&] {
    if_(global_index() < extent(), [&] { job.find_results(starts, write, after); });
  });
}

}  // namespace treadle::signal
