#include "runtime/plan/capture.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"

namespace treadle {
namespace {

/// Each step takes a few hundred bytes.
constexpr std::size_t most_steps = 1 << 19;
/// A larger read is data, which a later call will not repeat, and not a decision.
constexpr std::size_t most_read_bytes = 4096;
constexpr std::size_t most_frequent_reads = 1024;
constexpr std::size_t least_steps_a_read = 8;
/// The constants that are uploaded stay on the device with the replay.
constexpr std::uint64_t most_uploaded_bytes = 1 << 30;
/// The device starts on one sequence while the host prepares the next.
constexpr std::size_t most_dispatches_in_sequence = 512;

thread_local Capture* running = nullptr;

}  // namespace

Capture::Capture(StreamState& stream) : stream_(stream) {
  work_.report = stream.ledger->reports->lend(stream.queue);
  running = this;
}

Capture::~Capture() { running = nullptr; }

Capture::Pause::Pause() : paused_(std::exchange(running, nullptr)) {}
Capture::Pause::~Pause() { running = paused_; }

Capture* Capture::current() { return running != nullptr && running->obstacle_.empty() ? running : nullptr; }

Capture* Capture::of(const StreamState& stream) {
  Capture* capture = current();
  if (capture == nullptr || &capture->stream_ == &stream) return capture;
  abandon("it runs work on more than one device or stream");
  return nullptr;
}

void Capture::abandon(std::string_view reason) {
  if (Capture* capture = current()) capture->obstacle_ = reason;
}

std::uint32_t Capture::region_of(const std::shared_ptr<Allocation>& allocation) {
  const auto [entry, is_new] =
      known_.try_emplace(allocation.get(), allocation, static_cast<std::uint32_t>(work_.regions.size()));
  if (is_new) work_.regions.push_back({.constant = allocation->was_used ? allocation : nullptr});
  return entry->second.region;
}

CapturedWork::Range Capture::use(const BufferRange& buffer, bool writes) {
  const std::uint32_t number = region_of(buffer.allocation);
  CapturedWork::Region& region = work_.regions[number];
  region.bytes = std::max(region.bytes, buffer.offset + buffer.bytes());
  region.first_use = std::min(region.first_use, now_);
  region.launches += std::exchange(region.last_use, now_) != now_ ? 1 : 0;
  if (writes) region.first_write = std::min(region.first_write, now_);
  if (writes && region.constant)
    abandon("it writes to memory that is neither its own nor an array's that it was given");
  return {number, buffer.type, buffer.offset, buffer.size};
}

bool Capture::has_interpreted() const {
  return std::ranges::any_of(work_.kernels, [](const auto& kernel) { return kernel->is_stand_in; });
}

void Capture::tick() {
  if (++now_ > most_steps) abandon(concat("it has more than ", most_steps, " launches and reads"));
}

CapturedWork::Range Capture::add_input(const BufferRange& buffer, bool is_shared) {
  if (known_.contains(buffer.allocation.get())) abandon("two of its arrays share memory with another library");
  const CapturedWork::Range range = use(buffer, false);
  work_.regions[range.region].constant = nullptr;
  work_.regions[range.region].is_input = true;
  work_.regions[range.region].is_shared = is_shared;
  return range;
}

void Capture::add_launch(const PlannedLaunch& planned, std::span<const BufferRange> buffers,
                         std::span<const ir::MemoryUse> uses, bool reports) {
  const auto* last = work_.steps.empty() ? nullptr : std::get_if<CapturedWork::Launches>(&work_.steps.back());
  if (last == nullptr || last->dispatches.size() >= most_dispatches_in_sequence) {
    work_.steps.emplace_back(CapturedWork::Launches());
  }
  auto& launches = std::get<CapturedWork::Launches>(work_.steps.back());
  const auto regions =
      make_list(buffers.size(), [&](unsigned k) { return use(buffers[k], k < uses.size() && uses[k].written).region; });
  for (std::size_t number = 0; number < planned.dispatches.size(); ++number) {
    const backend::Dispatch& dispatch = planned.dispatches[number];
    // The address that is in none of the buffers is the report's, which stays.
    for (std::uint32_t position = 0; position < dispatch.buffers.size(); ++position) {
      for (std::size_t k = 0; k < buffers.size(); ++k) {
        const auto& segments = buffers[k].allocation->block.segments;
        const auto segment =
            std::ranges::find(segments, dispatch.buffers[position].storage, &std::shared_ptr<backend::Storage>::get);
        if (segment == segments.end()) continue;
        launches.bindings.push_back({static_cast<std::uint32_t>(launches.dispatches.size()), position, regions[k],
                                     static_cast<std::uint32_t>(segment - segments.begin())});
        break;
      }
    }
    const auto [kernel, is_new] = kernels_.try_emplace(planned.kernels[number].get(), work_.kernels.size());
    if (is_new) work_.kernels.push_back(planned.kernels[number]);
    launches.kernels.push_back(kernel->second);
    launches.dispatches.push_back(dispatch);
  }
  ++launches.launches;
  launches.reports |= reports;
  tick();
}

void Capture::add_upload(const BufferRange& to) {
  uploaded_bytes_ += to.bytes();
  if (uploaded_bytes_ > most_uploaded_bytes) return abandon("it uploads more than 1 GiB; upload that beforehand");
  const bool is_fresh = !to.allocation->was_used;
  CapturedWork::Region& region = work_.regions[region_of(to.allocation)];
  if (is_fresh) region.constant = to.allocation;
  if (!region.constant || region.first_use != CapturedWork::never) abandon("it uploads to memory that is in use");
}

void Capture::add_read(const BufferRange& from, std::span<const std::byte> bytes) {
  const auto known = known_.find(from.allocation.get());
  const bool is_constant = known == known_.end() || work_.regions[known->second.region].constant;
  if (is_constant && (from.allocation->is_foreign || from.allocation->is_shared_with_host)) {
    abandon("it reads another library's memory on the host");
  }
  if (is_constant) return;
  if (bytes.size() > most_read_bytes) return abandon("it reads a large array on the host");
  ++reads_;
  if (reads_ > most_frequent_reads && reads_ * least_steps_a_read > now_) return abandon(reads_too_often);
  work_.steps.emplace_back(CapturedWork::Read{use(from, false), {bytes.begin(), bytes.end()}});
  work_.last_read = now_;
  tick();
}

void Capture::expect(std::span<const BufferRange> buffers) {
  for (const BufferRange& buffer : buffers) region_of(buffer.allocation);
}

void Capture::add_call(std::span<const BufferRange> buffers, CapturedWork::Call::Work work) {
  work_.steps.emplace_back(CapturedWork::Call{
      make_list(buffers.size(), [&](unsigned k) { return use(buffers[k], k == 0); }), std::move(work)});
  tick();
}

}  // namespace treadle
