#include "backends/webgpu/queue.hpp"

#include <chrono>

namespace treadle::webgpu {
namespace {

WGPUBuffer buffer_at(backend::Address address) {
  return static_cast<const WebGpuStorage*>(address.storage)->buffer.get();
}

class WebGpuQueue : public backend::Queue {
 public:
  explicit WebGpuQueue(SharedQueue& shared) : shared_(shared), context_(shared.context), batch_(shared.batch) {}

  void upload(backend::Address to, std::span<const std::byte> bytes) override {
    const std::scoped_lock lock(context_.mutex);
    shared_.transfers.upload(buffer_at(to), to.offset, bytes);
  }

  void download(backend::Address from, std::span<std::byte> bytes) override {
    const std::scoped_lock lock(context_.mutex);
    shared_.transfers.download(buffer_at(from), from.offset, bytes);
  }

  void copy(backend::Address to, backend::Address from, std::uint64_t bytes) override {
    const std::scoped_lock lock(context_.mutex);
    batch_.copy(buffer_at(to), to.offset, buffer_at(from), from.offset, bytes);
    start_long_batch();
  }

  void launch(const backend::Dispatch& dispatch) override {
    const std::scoped_lock lock(context_.mutex);
    batch_.dispatch(dispatch);
    start_long_batch();
  }

  void follow(backend::Queue& /*earlier*/) override {}

  void flush() override {
    const std::scoped_lock lock(context_.mutex);
    batch_.submit();
  }

  void finish() override {
    const std::scoped_lock lock(context_.mutex);
    batch_.wait(batch_.submit());
  }

  // Without timestamps the host's clock serves, between two waits.
  void start_timer() override {
    if (!shared_.has_timestamps) finish();
    started_ = Clock::now();
    timing_ = true;
    if (!shared_.has_timestamps) return;
    const std::scoped_lock lock(context_.mutex);
    if (!queries_) {
      const WGPUQuerySetDescriptor descriptor = {nullptr, {}, WGPUQueryType_Timestamp, 2};
      queries_.reset(wgpu().DeviceCreateQuerySet(context_.device(), &descriptor));
      ticks_ = context_.make_buffer(256, WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc);
    }
    batch_.write_timestamp(queries_.get(), 0);
  }

  double stop_timer() override {
    timing_ = false;
    if (!shared_.has_timestamps) {
      finish();
      return std::chrono::duration<double>(Clock::now() - started_).count();
    }
    const std::scoped_lock lock(context_.mutex);
    batch_.write_timestamp(queries_.get(), 1);
    batch_.resolve_timestamps(queries_.get(), 2, ticks_.get());
    std::array<std::uint64_t, 2> ticks{};
    shared_.transfers.download(ticks_.get(), 0, std::as_writable_bytes(std::span(ticks)));
    return static_cast<double>(ticks[1] - ticks[0]) * wgpu().QueueGetTimestampPeriod(context_.queue()) / 1e9;
  }

 private:
  using Clock = std::chrono::steady_clock;

  // Timed work stays in one submission, so that the gaps between submissions are not counted.
  void start_long_batch() {
    if (batch_.is_long() && !timing_) batch_.submit();
  }

  SharedQueue& shared_;
  Context& context_;
  Batch& batch_;
  bool timing_ = false;
  Clock::time_point started_;
  Owned<WGPUQuerySet> queries_;
  Owned<WGPUBuffer> ticks_;
};

}  // namespace

std::unique_ptr<backend::Queue> make_queue(SharedQueue& shared) { return std::make_unique<WebGpuQueue>(shared); }

}  // namespace treadle::webgpu
