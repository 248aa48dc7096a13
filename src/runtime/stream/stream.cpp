#include "treadle/runtime/stream.hpp"

#include "base/system.hpp"
#include "base/text.hpp"
#include "lang/trace.hpp"
#include "runtime/kernel/argument_binding.hpp"
#include "runtime/memory/transfers.hpp"
#include "runtime/plan/capture.hpp"
#include "runtime/stream/profile_log.hpp"
#include "runtime/stream/stream_state.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle {
namespace {

void check_transfer(StreamState& stream, std::string_view caller, const BufferRange& buffer, std::size_t host_bytes) {
  stream.require_running(caller);
  stream.accept(buffer, caller);
  if (host_bytes != buffer.bytes()) {
    throw ArgumentError(concat(caller, ": the buffer has ", buffer.bytes(), " bytes and the host's side ", host_bytes));
  }
}

/// The buffer's bytes if they are in the host's memory. The checker keeps track of each access, so its are not given.
std::span<std::byte> bytes_on_host(const BufferRange& buffer) {
  const DeviceState& device = *buffer.allocation->device;
  const bool is_host = device.properties.target.execution != Execution::Parallel;
  if (!is_host || device.options.checking || buffer.size == 0) return {};
  auto* start = static_cast<std::byte*>(buffer.allocation->block.segments[0]->address());
  return start == nullptr ? std::span<std::byte>() : std::span(start + buffer.offset, buffer.bytes());
}

/// The other device gets a stream of its own, which follows all earlier work on its buffer.
void copy_through_host(Stream& stream, const Buffer<>& to, const Buffer<>& from) {
  stream.state().require_running("a copy between devices");
  const Device target(to.range().allocation->device);
  const Device origin(from.range().allocation->device);
  if (target != stream.device()) stream.state().accept(from.range(), "copy");
  Stream other(target == stream.device() ? origin : target);
  Stream& reader = origin == stream.device() ? stream : other;
  Stream& writer = origin == stream.device() ? other : stream;
  if (const std::span<std::byte> bytes = bytes_on_host(from.range()); !bytes.empty()) {
    reader.state().verify(from);
    return writer.write_bytes(to, bytes);
  }
  if (const std::span<std::byte> bytes = bytes_on_host(to.range()); !bytes.empty()) {
    writer.clear_poison(to);
    writer.state().queue->finish();
    return reader.read_bytes(from, bytes);
  }
  const Buffer<> bytes_to = to.reinterpret(DType::U8);
  const Buffer<> bytes_from = from.reinterpret(DType::U8);
  std::vector<std::byte> staged(std::min<std::uint64_t>(to.bytes(), 32 << 20));
  for (std::uint64_t done = 0; done < to.bytes(); done += staged.size()) {
    const auto piece = std::span(staged).first(std::min<std::uint64_t>(staged.size(), to.bytes() - done));
    reader.read_bytes(bytes_from.slice(done, piece.size()), piece);
    writer.write_bytes(bytes_to.slice(done, piece.size()), piece);
  }
}

void copy_by_kernel(Stream& stream, const Buffer<>& to, const Buffer<>& from) {
  const DType bits = integer_type(std::min(size_of(to.type()), 4U), false);
  const Buffer<> target = to.reinterpret(bits);
  const Buffer<> origin = from.reinterpret(bits);
  const unsigned run = 16 / size_of(bits);
  const Workgroup workgroup = {256, std::uint64_t{256} * run};
  KernelCall call("copy");
  call.streaming(target, {workgroup.items, workgroup.items}).streaming(origin, {workgroup.items, workgroup.items});
  call.launch(stream, target.size(), workgroup, [&] {
    target.view().clipped().store_run(global_index<UIndex>() * run,
                                      origin.view().clipped().load_run(global_index<UIndex>() * run, run));
  });
}

}  // namespace

Stream::Stream(const Device& device) {
  device.state()->require_usable();
  state_ = std::make_unique<StreamState>(device);
}

Stream::Stream(std::unique_ptr<StreamState> state) : state_(std::move(state)) {}
Stream::Stream(Stream&&) noexcept = default;
Stream& Stream::operator=(Stream&&) noexcept = default;

Stream::~Stream() {
  if (state_ && state_->shared.is_lost()) abandon(std::move(state_));
}

const Device& Stream::device() const { return state_->device; }

void Stream::write_bytes(const Buffer<>& to, std::span<const std::byte> bytes) {
  check_transfer(*state_, "write", to.range(), bytes.size());
  if (Capture* capture = Capture::current()) capture->add_upload(to.range());
  state_->order({&to.range(), 1}, {&writing, 1});
  profiled(*state_, Activity::Upload, "upload", bytes.size(), [&] { upload_to(*state_->queue, to.range(), bytes); });
}

std::shared_ptr<std::byte> Stream::allocate_staging(std::uint64_t bytes) const {
  bytes = std::max<std::uint64_t>(bytes, 1);
  std::shared_ptr<std::byte> memory = state_->shared.driver->allocate_staging(bytes);
  if (!memory) memory = system::allocate_pages(bytes);
  if (!memory) throw OutOfMemoryError("the host is out of memory");
  // The driver must outlive its memory.
  return {memory.get(), [memory, owner = device()](std::byte*) mutable { memory.reset(); }};
}

void Stream::read_bytes(const Buffer<>& from, std::span<std::byte> bytes) {
  check_transfer(*state_, "read", from.range(), bytes.size());
  state_->order({&from.range(), 1}, {}, {.reads_back = true});
  profiled(*state_, Activity::Download, "download", bytes.size(), [&] {
    if (bytes.empty()) state_->queue->finish();
    download_from(*state_->queue, from.range(), bytes);
  });
  ++state_->shared.readbacks;
  state_->shared.readback_bytes += bytes.size();
  state_->raise_failure();
  if (Capture* capture = Capture::current()) capture->add_read(from.range(), bytes);
}

void Stream::clear_poison(const Buffer<>& buffer) {
  check_transfer(*state_, "clear_poison", buffer.range(), buffer.bytes());
  state_->order({&buffer.range(), 1}, {&writing, 1});
}

void Stream::copy(const Buffer<>& to, const Buffer<>& from) {
  const BufferRange& target = to.range();
  const BufferRange& origin = from.range();
  const bool between_devices =
      target.allocation && origin.allocation && target.allocation->device != origin.allocation->device;
  if (!between_devices) {
    state_->accept(target, "copy");
    state_->accept(origin, "copy");
  }
  if (to.type() != from.type() || to.size() != from.size()) {
    throw ArgumentError(concat("copy: from ", from.size(), " items of ", name_of(from.type()), " to ", to.size(),
                               " of ", name_of(to.type())));
  }
  if (between_devices) return copy_through_host(*this, to, from);
  if (target.overlaps(origin)) throw ArgumentError("copy: the buffers overlap");
  state_->shared.copied_bytes += to.bytes();
  const std::uint32_t alignment = device().properties().copy_alignment;
  Capture* capture = Capture::of(*state_);
  if (capture != nullptr) capture->add_copied_bytes(to.bytes());
  if (state_->recording != nullptr || capture != nullptr ||
      (target.offset | origin.offset | to.bytes()) % alignment != 0 ||
      (alignment > 1 && target.allocation == origin.allocation)) {
    return copy_by_kernel(*this, to, from);
  }
  const std::array both = {target, origin};
  auto in_order = state_->order(both, {&writing, 1});
  profiled(*state_, Activity::Copy, "copy", to.bytes(), [&] {
    state_->unfinished.submit([&] { copy_between(*state_->queue, target, origin); },
                              [&] { return with_touches({}, both, {&writing, 1}); }, state_->has_brief_work);
  });
  state_->end_work(std::move(in_order), both);
}

void Stream::launch_with(const Kernel& kernel, const Count& count, const std::vector<Argument>& arguments) {
  state_->launch(kernel, count, bind_arguments(kernel.traced(), arguments), kernel.traced().footprints);
}

void Stream::flush() {
  state_->shared.require_usable();
  state_->launch_backlog();
  state_->queue->flush();
}

void Stream::synchronize() {
  state_->require_running("synchronize");
  state_->raise_failure(state_->finish());
  state_->raise_deferred_failure();
}

Event Stream::record() {
  state_->require_running("record");
  state_->launch_backlog();
  Event event(device(), state_->queue->mark());
  flush();
  return event;
}

void Stream::wait(const Event& event) {
  state_->require_running("wait");
  state_->launch_backlog();
  if (event.device_ != device()) return event.synchronize();
  state_->queue->wait_for(*event.mark_);
}

double Stream::time(const std::function<void()>& work) {
  state_->require_running("time");
  Capture::abandon("it times its work");
  state_->launch_backlog();
  const ScopedValue builds_at_once(state_->building, Building::Now);
  const auto release = [](backend::Queue* queue) { queue->hold(false); };
  const std::unique_ptr<backend::Queue, decltype(release)> held(state_->queue.get());
  held->hold(true);
  const std::unique_ptr<backend::Mark> begin = held->mark();
  work();
  const std::unique_ptr<backend::Mark> end = held->mark();
  synchronize();
  return end->seconds_since(*begin);
}

}  // namespace treadle
