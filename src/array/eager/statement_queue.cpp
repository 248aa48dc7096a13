#include "array/eager/statement_queue.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/lists.hpp"
#include "runtime/kernel/kernel_traced.hpp"
#include "runtime/stream/profile_log.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::lazy::eager {
namespace {

/// Where the buffer of all memory starts. It is a multiple of every item's size.
constexpr std::uintptr_t lowest_address = 16;
constexpr std::uint64_t all_bytes = 1ULL << 60;
/// About 200 statements, which the device runs while the host makes the next.
constexpr std::size_t words_in_batch = 4096;
constexpr std::size_t most_words_in_statement = 256;
/// So many compile in about half a second.
constexpr std::size_t most_forms = 64;
/// A form that has been idle for so many statements is left out of the next kernel.
constexpr std::uint64_t longest_idleness = 1 << 16;
constexpr std::size_t most_kernels_in_flight = 16;

std::uint64_t new_batch_number() {
  static std::atomic<std::uint64_t> batches = 0;
  return ++batches;
}

/// Enough lanes to use all threads and to read whole cache lines, as long as each has a few columns.
std::uint32_t lane_bits(std::uint64_t rows, std::uint64_t columns, std::uint64_t threads) {
  const std::uint64_t to_fill = std::min(threads / std::min(std::bit_ceil(rows), threads), std::bit_ceil(columns));
  return std::countr_zero(std::max(
      to_fill, std::bit_floor(std::clamp<std::uint64_t>(columns / 4, 1, std::min<std::uint64_t>(threads, 32)))));
}

std::uint32_t threads_for(const DeviceProperties& device) {
  if (device.kind != DeviceKind::Gpu) return 4;
  const std::uint64_t with_scratch =
      device.target.shared_bytes / sizeof(std::uint64_t) / Row::Lanes::most_folded_values;
  return static_cast<std::uint32_t>(
      std::bit_floor(std::min<std::uint64_t>({device.target.max_workgroup_size, with_scratch, 1024})));
}

std::byte* start_of(const Allocation& allocation) {
  return std::bit_cast<std::byte*>(allocation.block.segments[0]->device_address());
}

}  // namespace

std::unique_ptr<StatementQueue> StatementQueue::make(Stream& stream) {
  const StreamState& state = stream.state();
  const Target& target = state.shared.properties.target;
  // A statement has no way to fail, so its kernel must be one that the device neither refuses nor cuts short.
  if (state.shared.options.checking || !target.has_f64 || target.quirks.loop_turns != 0) return nullptr;
  std::unique_ptr<backend::Storage> storage = state.shared.driver->span_memory(lowest_address);
  if (!storage) return nullptr;
  Block block = {.segments = {std::move(storage)}, .bytes = all_bytes, .last_queue = state.queue};
  const BufferRange all = {std::make_shared<Allocation>(state.device.state(), std::move(block)), DType::U8, 0,
                           all_bytes};
  return std::make_unique<StatementQueue>(stream, Buffer<>(all));
}

StatementQueue::StatementQueue(Stream& stream, Buffer<> all_memory)
    : stream_(stream.state()),
      all_memory_(std::move(all_memory)),
      table_(stream.device(), words_in_batch + most_words_in_statement),
      report_(stream.device(), DType::U32, 4),
      table_address_(start_of(*table_.range().allocation)),
      threads_(threads_for(stream.device().properties())),
      words_(first_statement_word),
      batch_(new_batch_number()) {
  stream_.order({&table_.range(), 1}, {&writing, 1});
}

StatementQueue::~StatementQueue() {
  if (stream_.shared.is_lost()) {
    abandon(std::tuple(std::move(held_), std::move(in_flight_), std::move(planned_)));
    return;
  }
  try {
    stream_.finish();
  } catch (const std::exception&) {
    const std::scoped_lock lock(stream_.shared.submitting);
    stream_.shared.backlog.forget(*this);
  }
}

Memory StatementQueue::memory_of(const Buffer<>& buffer, ItemType type) const {
  const BufferRange& range = buffer.range();
  Allocation& allocation = *range.allocation;
  // The table has 32 bits for a stride.
  if (allocation.is_foreign || allocation.is_shared_with_host || range.size > INT32_MAX ||
      allocation.block.segments.size() != 1 || range.offset % type.bytes() != 0)
    return {};
  const auto is_sound = [&] {
    const std::scoped_lock lock(stream_.shared.submitting);
    return allocation.poison->is_certainly_sound();
  };
  if (allocation.was_used && !is_sound()) {
    about_to_block();
    stream_.catch_up();
    if (!is_sound()) return {};
  }
  return {start_of(allocation) + range.offset, &allocation};
}

bool StatementQueue::add(const std::shared_ptr<const StatementForm>& form, std::span<const std::int64_t> shape,
                         std::span<const LoopOperand> operands) {
  stream_.shared.require_usable();
  const std::scoped_lock lock(stream_.shared.submitting);
  Backlog& backlog = stream_.shared.backlog;
  auto known = std::ranges::find(forms_, form, &KnownForm::form);
  bool has_kept_forms = true;
  if (known == forms_.end()) {
    has_kept_forms = learn(form);
    known = std::prev(forms_.end());
  }
  known->used_at = ++statements_;
  if (words_.size() >= words_in_batch) {
    backlog.launch_all();
    stream_.queue->flush();
  }
  for (const LoopOperand& operand : operands) {
    if (operand.allocation != nullptr) order_use(*operand.allocation, stream_.queue, true);
  }
  backlog.defer(*this);
  stream_.has_deferred_work = true;
  for (const LoopOperand& operand : operands) {
    if (operand.allocation != nullptr) hold(*operand.allocation);
  }
  append(static_cast<std::uint32_t>(known - forms_.begin()), shape, operands);
  return has_kept_forms;
}

bool StatementQueue::learn(const std::shared_ptr<const StatementForm>& form) {
  const auto is_idle = [&](const KnownForm& known) { return statements_ - known.used_at > longest_idleness; };
  // The statements in the table need their labels.
  if (forms_.size() == most_forms || std::ranges::any_of(forms_, is_idle)) stream_.shared.backlog.launch_all();
  std::erase_if(forms_, is_idle);
  const bool has_room = forms_.size() < most_forms;
  if (!has_room) forms_.clear();
  forms_.push_back({form, statements_});
  planned_ = {};
  return has_room;
}

void StatementQueue::hold(Allocation& memory) {
  memory.was_used = true;
  if (std::exchange(memory.block.held_by_batch, batch_) != batch_) held_.push_back(memory.block.segments[0]);
}

void StatementQueue::append(std::uint32_t label, std::span<const std::int64_t> shape,
                            std::span<const LoopOperand> operands) {
  const std::size_t start = words_.size();
  const std::size_t numbers = std::ranges::count(operands, nullptr, &LoopOperand::allocation);
  std::size_t next_number = start + round_up(2 + shape.size() + operands.size() * (2 + shape.size()), 4);
  words_.resize(next_number + 4 * numbers);
  std::uint32_t* word = &words_[start];
  std::uint64_t rows = 1;
  for (const std::int64_t side : shape.first(shape.size() - 1)) rows *= side;
  *word++ = label | static_cast<std::uint32_t>(words_.size() - start) << 16;
  *word++ = lane_bits(rows, shape.back(), threads_);
  *word++ = static_cast<std::uint32_t>(rows);
  for (const std::int64_t side : shape.subspan(1)) *word++ = static_cast<std::uint32_t>(side);
  for (const LoopOperand& operand : operands) {
    const std::byte* address = operand.memory;
    if (operand.allocation == nullptr) {
      std::memcpy(&words_[next_number], operand.number.data(), sizeof(operand.number));
      address = table_address_ + 4 * std::exchange(next_number, next_number + 4);
    }
    const int item_bits = std::countr_zero(operand.type().bytes());
    const std::uint64_t first =
        ((reinterpret_cast<std::uintptr_t>(address) - lowest_address) >> item_bits) + operand.first;
    *word++ = static_cast<std::uint32_t>(first);
    *word++ = static_cast<std::uint32_t>(first >> 32);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) *word++ = static_cast<std::uint32_t>(operand.strides[axis]);
  }
}

void StatementQueue::plan() {
  about_to_block();
  const auto forms = map_list(forms_, [](const KnownForm& known) { return known.form.get(); });
  const Kernel kernel = statement_kernel(forms, table_, all_memory_, threads_);
  Arguments arguments = kernel.traced().arguments;
  arguments.buffers.push_back(report_.range());
  PlannedLaunch planned;
  plan_launch(planned, stream_.shared, kernel, threads_, arguments, {}, Building::Now);
  planned.build_programs();
  if (in_flight_.size() == most_kernels_in_flight) {
    stream_.queue->finish();
    in_flight_.clear();
  }
  in_flight_.push_back(planned.kernels[0]);
  planned_ = std::move(planned);
}

// If the kernel cannot be built, the statements stay, and each later use of the device tries again.
void StatementQueue::launch() {
  if (planned_.dispatches.empty()) plan();
  words_[0] = static_cast<std::uint32_t>(words_.size());
  stream_.queue->upload(table_.range().allocation->address(0), std::as_bytes(std::span(words_)));
  profiled(stream_, Activity::Kernel, "statements", threads_, [&] { stream_.queue->launch(planned_.dispatches[0]); });
  ++stream_.shared.launches;
  words_.resize(first_statement_word);
  held_.clear();
  batch_ = new_batch_number();
}

}  // namespace treadle::lazy::eager
