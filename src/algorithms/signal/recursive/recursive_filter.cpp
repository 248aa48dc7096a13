#include "treadle/algorithms/signal/recursive_filter.hpp"

#include <bit>

#include "algorithms/linalg/items.hpp"
#include "algorithms/signal/recursive/cascade.hpp"
#include "algorithms/signal/recursive/chunking.hpp"
#include "algorithms/signal/recursive/double_word.hpp"
#include "algorithms/signal/recursive/state_scan.hpp"
#include "algorithms/signal/roots.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/primitives/tile.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::signal {
namespace {

constexpr std::uint64_t slices_a_submission = 16;

struct Fused : Unfused<Value<>> {
  static Tuple plus_product(const Tuple& sum, const Tuple& a, const Tuple& b) {
    return linalg::plus_product(sum, a, b);
  }
};

struct Compensated : Unfused<DoubleWord> {
  // The low words would otherwise grow as a serial filter's error does, and lose their own precision.
  static Parts<DoubleWord> fed_back(const Parts<DoubleWord>& result) {
    return map_list(result, [](const DoubleWord& part) { return part.normalized(); });
  }
};

/// The states' high words are followed by their low ones.
Tuple compensated_step(const Cascade& cascade, const Numbers& numbers, const Tuple& inputs) {
  const CascadeStep<DoubleWord, Compensated> step(
      cascade, numbers, [&](double number) { return DoubleWord{float_param(number, numbers.type)}; });
  const std::size_t parts = numbers.parts();
  const std::size_t width = cascade.states() * parts;
  const std::vector<DoubleWord> words = step(make_list(parts + width, [&](unsigned k) {
    return k < parts ? DoubleWord{inputs[k]} : DoubleWord{inputs[k], inputs[k + width]};
  }));
  return joined(map_list(words, [](const DoubleWord& word) { return word.high; }),
                map_list(sublist(words, parts), [](const DoubleWord& word) { return *word.low; }));
}

/// Takes a sample's parts and then the states'. Gives the result's and then the new states'.
Function traced_step(Cascade cascade, const Numbers& numbers, Rounding rounding) {
  const auto param = [&](double number) { return float_param(number, numbers.type); };
  const auto step = [&](const Tuple& inputs) {
    if (rounding == Rounding::Serial) return CascadeStep<Value<>>(cascade, numbers, param)(inputs);
    if (rounding == Rounding::Compensated) return compensated_step(cascade, numbers, inputs);
    cascade.sum = Cascade::Sum::StateFirst;
    return relaxed([&] { return CascadeStep<Value<>, Fused>(cascade, numbers, param)(inputs); });
  };
  const std::size_t words = rounding == Rounding::Compensated ? 2 : 1;
  return {std::vector((words * cascade.states() + 1) * numbers.parts(), numbers.type), step};
}

/// A thread's work on one chunk.
struct ChunkFilter {
  Function read;
  Function step;
  std::size_t width;  ///< The parts of a chunk's states. A compensated step has twice as many words.
  unsigned run;       ///< Every chunk starts at a multiple of this.
  Param length;
  Param chunk;
  Param chunks;
  Param size;  ///< Of all rows. It makes UIndex wide enough for the samples.

  void add_to(KernelCall& call) const { call.with(read, step, width, run, length, chunk, chunks, size); }
  std::size_t parts() const { return read.result_types().size(); }
  std::size_t words() const { return step.result_types().size() - parts(); }

  Tuple load(const Buffer<>& states, const Value<UIndex>& number) const {
    return make_list(width, [&](unsigned k) { return states.view().unchecked()[number * width + k]; });
  }

  void store(const Buffer<>& states, const Value<UIndex>& number, const Tuple& values) const {
    for (std::size_t k = 0; k < width; ++k) states.view().unchecked().store(number * width + k, values[k]);
  }

  /// Gives the states after `count` samples. Without a writer the results are dropped.
  Tuple filter(const Value<UIndex>& first, const Value<UIndex>& count, const Tuple& initial,
               const Function* write) const {
    TupleVar held(initial);
    const auto advance = [&](const Value<UIndex>& start, unsigned runs, unsigned each) {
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
    const unsigned together = width > 16 || words() > width ? 4 : 16;
    const Value<UIndex> whole = count / together * together;
    for_({0, whole, together}, [&](const Value<>& k) { advance(first + k, together / run, run); });
    for_(whole, count, [&](const Value<>& k) { advance(first + k, 1, 1); });
    return held.get();
  }

  /// Stores for each chunk what the one before it leaves from rest, and for the first the row's own states. They are
  /// double words, as scan_states() takes them.
  void find_ends(const Buffer<>& before, const Buffer<>& ends) const {
    const Value<UIndex> row = global_index<UIndex>() / chunks.get();
    const Value<UIndex> own = global_index<UIndex>() % chunks.get();
    const Value<> zero = cast(0, ends.type());
    const auto store_words = [&](Tuple states) {
      states.resize(2 * width, zero);
      store(ends, global_index<UIndex>(), states);
      store(ends, extent<UIndex>() + global_index<UIndex>(), sublist(states, width));
    };
    if_(own == 0, [&] { store_words(load(before, row)); }).else_([&] {
      store_words(filter(row * length.get() + (own - 1) * chunk.get(), chunk.get(), Tuple(words(), zero), nullptr));
    });
  }

  void find_results(const Param& offset, const Buffer<>& starts, const Function& write, const Buffer<>& after) const {
    const Value<UIndex> row = global_index<UIndex>() / chunks.get();
    const Value<UIndex> own = global_index<UIndex>() % chunks.get();
    const Value<UIndex> first = offset.get() + own * chunk.get();
    const Tuple states = filter(row * length.get() + first, minimum(length.get() - first, chunk.get()),
                                load(starts, global_index<UIndex>()), &write);
    if_(own + 1 == chunks.get(), [&] { store(after, row, states); });
  }
};

void check_filter(const Cascade& cascade, const FilterOptions& options) {
  if (cascade.states() > Cascade::most_states)
    throw UnsupportedError(
        concat("filter: ", cascade.states(), " states are over the limit of ", Cascade::most_states));
  if (cascade.states() == 0 || cascade.coefficients.size() % (2 * cascade.order + 1) != 0)
    throw ArgumentError("filter: a cascade has at least one section, each of 2 * order + 1 coefficients");
  if (options.chunk != 0 &&
      (!std::has_single_bit(options.chunk) || options.chunk < 16 || options.chunk > longest_chunk))
    throw ArgumentError(concat("filter: a chunk is a power of two from 16 to 2^15, not ", options.chunk));
}

}  // namespace

void recursive_filter(Stream& stream, const Cascade& cascade, const Source& samples, std::uint64_t rows,
                      const Sink& sink, const Buffer<>& before, const Buffer<>& after, const FilterOptions& options) {
  const Numbers numbers = float_numbers_of("filter", samples);
  check_filter(cascade, options);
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
  const Chunking chunking = choose_chunking(device, cascade, numbers, rows, length, options);
  const unsigned run = std::min(run_length({samples.reader(), write}), 4U);
  // Whole rows go through a GPU a slice at a time.
  const std::uint64_t slice = std::min(length, most_samples_a_launch(device));
  const std::uint64_t chunks = chunking.samples == 0 ? 1 : ceil_div(length, chunking.samples);
  const ChunkFilter job = {samples.reader(),
                           traced_step(cascade, numbers, chunking.results),
                           width,
                           rows == 1 || length % run == 0 ? run : 1,
                           Param::uindex(length),
                           Param::uindex(chunks == 1 ? slice : chunking.samples),
                           Param::uindex(chunks),
                           Param::uindex(size)};
  const Workgroup workgroup = {primitives::workgroup_threads(device, 64)};
  const auto find_results = [&](std::uint64_t first, const Buffer<>& starts, const Buffer<>& ends) {
    const Param offset = Param::uindex(first);
    KernelCall("filter").with(job, offset, starts, write, ends).launch(stream, rows * chunks, workgroup, [&] {
      if_(global_index<UIndex>() < extent<UIndex>(), [&] { job.find_results(offset, starts, write, ends); });
    });
  };
  if (chunks == 1) {
    Buffer<> starts = before;
    std::uint64_t first = 0;
    for (; first + slice < length; first += slice) {
      const Buffer<> ends(stream.device(), numbers.type, rows * width);
      find_results(first, starts, ends);
      starts = ends;
      // A watchdog times a whole submission, and drivers batch small launches.
      if (first / slice % slices_a_submission == slices_a_submission - 1) stream.flush();
    }
    return find_results(first, starts, after);
  }

  ChunkFilter from_rest = job;
  if (chunking.ends != chunking.results) from_rest.step = traced_step(cascade, numbers, chunking.ends);
  const Buffer<> ends(stream.device(), numbers.type, 2 * rows * chunks * width);
  KernelCall("filter_ends").with(from_rest, before, ends).launch(stream, rows * chunks, workgroup, [&] {
    if_(global_index<UIndex>() < extent<UIndex>(), [&] { from_rest.find_ends(before, ends); });
  });
  find_results(0, scan_states(stream, *chunking.transitions, chunking.samples, ends, chunks), after);
}

}  // namespace treadle::signal
