#include "runtime/plan/replay.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "runtime/plan/scratch_sharing.hpp"
#include "runtime/stream/profile_log.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace {

using Launches = CapturedWork::Launches;

/// Fewer dispatches are launched faster one by one than as a graph.
constexpr std::size_t least_in_graph = 4;
/// A driver keeps kilobytes for each node of a graph, so later dispatches are launched one by one.
constexpr std::size_t most_in_graphs = 1 << 16;
constexpr std::size_t most_sets = 6;
constexpr std::size_t most_dispatches_in_sets = 128;
/// What a copy on a GPU takes.
constexpr double copy_seconds = 3e-6;
constexpr double copy_seconds_a_byte = 1e-12;

Buffer<> bytes_of(const std::shared_ptr<Allocation>& allocation, std::uint64_t bytes) {
  return Buffer<>({allocation, DType::U8, 0, bytes});
}

}  // namespace

Replay::Replay(const Device& device, CapturedWork work, std::vector<CapturedWork::Range> inputs,
               std::vector<CapturedWork::Range> outputs, Scratch scratch)
    : device_(device),
      ledger_(device.state()->ledger.lock()),
      work_(std::move(work)),
      inputs_(std::move(inputs)),
      outputs_(std::move(outputs)) {
  kernels_.kernels = work_.kernels;
  for (const auto& kernel : work_.kernels) kernel->building->finish();
  choose_places(scratch);
  bind_dispatches();
  if (scratch == Scratch::Kept) sequences_.push_back(make_sequences());
  uses_ =
      map_list(places_, [](const Place& place) { return ir::MemoryUse{.read = true, .written = place.is_written}; });
}

Replay::~Replay() {
  if (device_.state()->is_lost()) abandon(std::move(sequences_));
}

bool Replay::writes_before_reading(std::size_t input) const {
  return work_.regions[inputs_[input].region].first_write < work_.last_read;
}

// A graph holds addresses. Where many of its nodes bind one small array, copying that costs less than changing them.
bool Replay::is_worth_copying(const CapturedWork::Region& region, double seconds_to_rebind) {
  return static_cast<double>(region.launches) * seconds_to_rebind >
         2 * (copy_seconds + static_cast<double>(region.bytes) * copy_seconds_a_byte);
}

void Replay::choose_places(Scratch scratch) {
  const double seconds_to_rebind = scratch == Scratch::Kept ? device_.state()->driver->seconds_to_rebind() : 0;
  std::vector<bool> is_output(work_.regions.size());
  for (const CapturedWork::Range& output : outputs_) is_output[output.region] = true;
  const auto allocate = [&](std::uint64_t bytes) { return std::make_shared<Allocation>(device_.state(), bytes); };
  place_of_.resize(work_.regions.size());
  std::vector<std::uint32_t> temporary;
  for (std::uint32_t number = 0; number < work_.regions.size(); ++number) {
    const CapturedWork::Region& region = work_.regions[number];
    if (region.first_use == CapturedWork::never) continue;
    if (!region.constant && !region.is_input && !is_output[number]) {
      temporary.push_back(number);
      continue;
    }
    place_of_[number] = static_cast<std::uint32_t>(places_.size());
    const bool is_copied = !region.constant && !region.is_shared && is_worth_copying(region, seconds_to_rebind);
    places_.push_back({is_copied ? allocate(region.bytes) : region.constant, region.bytes,
                       region.first_write != CapturedWork::never});
  }
  const SharedBlocks shared = share_blocks(map_list(temporary, [&](std::uint32_t number) {
    const CapturedWork::Region& region = work_.regions[number];
    return Lifetime{region.first_use, region.last_use, region.bytes};
  }));
  for (std::size_t k = 0; k < temporary.size(); ++k) {
    place_of_[temporary[k]] = static_cast<std::uint32_t>(places_.size()) + shared.block_of[k];
  }
  for (const std::uint64_t bytes : shared.bytes)
    places_.push_back({scratch == Scratch::Kept ? allocate(bytes) : nullptr, bytes, true});
}

void Replay::bind_dispatches() {
  // It stands in for the memory of a run until there is one.
  backend::Storage* placeholder = work_.report->words.range().allocation->block.segments[0].get();
  for (auto& step : work_.steps) {
    auto* launches = std::get_if<Launches>(&step);
    if (launches == nullptr) continue;
    std::vector<backend::Dispatch>& dispatches = launches->dispatches;
    for (std::size_t k = 0; k < dispatches.size(); ++k) {
      dispatches[k].program = work_.kernels[launches->kernels[k]]->program.get();
    }
    for (const Launches::Binding& binding : std::exchange(launches->bindings, {})) {
      backend::Address& address = dispatches[binding.dispatch].buffers[binding.position];
      Place& place = places_[place_of_[binding.region]];
      address.storage = place.fixed ? place.fixed->block.segments[binding.segment].get() : placeholder;
      if (!place.fixed) place.addresses.emplace_back(&address, binding.segment);
    }
    dispatches_ += dispatches.size();
  }
}

Replay::Sequences Replay::make_sequences() const {
  Sequences sequences;
  std::size_t in_graphs = 0;
  for (const auto& step : work_.steps) {
    const auto* launches = std::get_if<Launches>(&step);
    if (launches == nullptr) continue;
    const bool is_graph = launches->dispatches.size() >= least_in_graph && in_graphs < most_in_graphs;
    in_graphs += is_graph ? launches->dispatches.size() : 0;
    sequences.by_step.push_back(is_graph ? device_.state()->driver->make_sequence(launches->dispatches)
                                         : std::make_unique<backend::Sequence>());
  }
  return sequences;
}

// A loop that calls this takes the same few blocks from the pool in turn.
const Replay::Sequences& Replay::sequences_for_run() {
  Digest addresses;
  for (const BufferRange& memory : memory_)
    addresses.add(reinterpret_cast<std::uintptr_t>(memory.allocation->block.segments[0].get()));
  auto found = std::ranges::find(sequences_, addresses, &Sequences::addresses);
  if (found == sequences_.end()) {
    const bool has_room = sequences_.size() < most_sets && dispatches_ <= most_dispatches_in_sets &&
                          device_.state()->driver->seconds_to_rebind() > 0;
    if (sequences_.empty() || (has_room && sequences_.back().addresses != Digest()))
      sequences_.push_back(make_sequences());
    found = std::prev(sequences_.end());
    found->addresses = addresses;
  }
  std::rotate(sequences_.begin(), found, std::next(found));
  return sequences_.front();
}

void Replay::place_memory(Stream& stream, std::span<const Input> inputs) {
  memory_ = map_list(places_, [](const Place& place) { return BufferRange{place.fixed, DType::U8, 0, place.bytes}; });
  // An earlier run may have left poison in the scratch memory.
  std::vector<BufferRange> scratch;
  for (std::size_t k = 0; k < places_.size(); ++k) {
    if (places_[k].fixed && places_[k].is_written) scratch.push_back(memory_[k]);
  }
  if (!scratch.empty()) stream.state().order(scratch, std::vector(scratch.size(), writing));

  const auto allocate_if_missing = [&](BufferRange& memory) {
    if (!memory.allocation) memory.allocation = std::make_shared<Allocation>(device_.state(), memory.size);
  };
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const std::uint32_t place = place_of_[inputs_[k].region];
    const bool may_overwrite = inputs[k].writes == Input::Writes::InPlace ||
                               (inputs[k].writes == Input::Writes::InPlaceIfCheaper && !writes_before_reading(k));
    if (!places_[place].fixed && (may_overwrite || !places_[place].is_written)) {
      memory_[place].allocation = inputs[k].buffer.range().allocation;
      continue;
    }
    allocate_if_missing(memory_[place]);
    stream.copy(buffer_of(inputs_[k]), inputs[k].buffer);
  }
  for (std::size_t k = 0; k < places_.size(); ++k) {
    allocate_if_missing(memory_[k]);
    const auto& segments = memory_[k].allocation->block.segments;
    for (const auto& [address, segment] : places_[k].addresses) address->storage = segments[segment].get();
  }
}

Buffer<> Replay::buffer_of(const CapturedWork::Range& range) const {
  return Buffer<>({memory_[place_of_[range.region]].allocation, range.type, range.offset, range.size});
}

// A failure spoils all that the replay writes, since the ledger does not see its launches one by one.
void Replay::run_launches(StreamState& stream, const Launches& launches, backend::Sequence& sequence) const {
  auto in_order = stream.order(memory_, uses_, {.report = launches.reports ? work_.report : nullptr, .defers = true});
  profiled(stream, Activity::Plan, "plan", launches.launches, [&] {
    stream.unfinished.submit([&] { sequence.run(*stream.queue, launches.dispatches); },
                             [&] { return with_touches({}, memory_, uses_); },
                             std::ranges::all_of(launches.dispatches, &backend::Dispatch::is_brief));
  });
  stream.shared.launches += launches.launches;
  stream.end_work(std::move(in_order), memory_);
}

bool Replay::run_steps(Stream& stream) {
  auto sequence = sequences_for_run().by_step.begin();
  std::vector<std::byte> seen;
  for (const auto& step : work_.steps) {
    if (const auto* launches = std::get_if<Launches>(&step)) {
      run_launches(stream.state(), *launches, **sequence++);
    } else if (const auto* call = std::get_if<CapturedWork::Call>(&step)) {
      call->work(stream, map_list(call->ranges, [&](const CapturedWork::Range& range) { return buffer_of(range); }));
    } else {
      const auto& [range, expected] = std::get<CapturedWork::Read>(step);
      seen.resize(expected.size());
      try {
        expected.empty() ? stream.state().verify(buffer_of(range)) : stream.read_bytes(buffer_of(range), seen);
      } catch (const ExecutionError&) {
        return false;
      }
      if (seen != expected) return false;
    }
  }
  return true;
}

std::vector<Buffer<>> Replay::take_outputs(Stream& stream, std::span<const Input> inputs) {
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const std::uint32_t place = place_of_[inputs_[k].region];
    if (!places_[place].is_written) memory_[place].allocation = inputs[k].buffer.range().allocation;
  }
  return map_list(outputs_, [&](const CapturedWork::Range& output) {
    const Place& place = places_[place_of_[output.region]];
    std::shared_ptr<Allocation>& memory = memory_[place_of_[output.region]].allocation;
    if (memory == place.fixed && place.is_written) {
      memory = std::make_shared<Allocation>(device_.state(), place.bytes);
      stream.copy(bytes_of(memory, place.bytes), bytes_of(place.fixed, place.bytes));
    }
    return buffer_of(output);
  });
}

std::optional<std::vector<Buffer<>>> Replay::run(Stream& stream, std::span<const Input> inputs) {
  const auto let_go = [](std::vector<BufferRange>* memory) { memory->clear(); };
  const std::unique_ptr<std::vector<BufferRange>, decltype(let_go)> until_it_ends(&memory_);
  stream.state().retain(kernels_);
  place_memory(stream, inputs);
  try {
    if (!run_steps(stream)) return std::nullopt;
  } catch (const std::exception& error) {
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      const std::uint32_t place = place_of_[inputs_[k].region];
      if (!places_[place].is_written || memory_[place].allocation != inputs[k].buffer.range().allocation) continue;
      stream.state().poison(inputs[k].buffer.range(),
                            concat("an array was being overwritten when this stopped the work: ", error.what()));
    }
    throw;
  }
  stream.state().shared.copied_bytes += work_.copied_bytes;
  return take_outputs(stream, inputs);
}

}  // namespace treadle
