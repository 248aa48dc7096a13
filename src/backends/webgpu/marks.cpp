#include "backends/webgpu/marks.hpp"

#include <chrono>

namespace treadle::webgpu {

class Marks::WebGpuMark : public backend::Mark {
 public:
  WebGpuMark(Marks& marks, std::uint32_t index, std::optional<double> time)
      : marks_(marks), queries_(marks.queries_), index_(index), submission_(marks.batch_.watch()), time_(time) {}

  bool is_done() override {
    const std::scoped_lock lock(marks_.context_);
    return marks_.batch_.is_done(*submission_);
  }

  void wait() override {
    const std::scoped_lock lock(marks_.context_);
    if (!marks_.batch_.is_done(*submission_)) marks_.batch_.wait(submission_->index, [&] { return submission_->done; });
  }

  double seconds_since(backend::Mark& earlier) override {
    const std::scoped_lock lock(marks_.context_);
    return time() - static_cast<WebGpuMark&>(earlier).time();
  }

 private:
  double time() {
    if (!time_) time_ = marks_.read(queries_->get(), index_);
    return *time_;
  }

  Marks& marks_;
  std::shared_ptr<Owned<WGPUQuerySet>> queries_;
  std::uint32_t index_;
  std::shared_ptr<const Batch::Submission> submission_;
  std::optional<double> time_;
};

std::unique_ptr<backend::Mark> Marks::make() {
  if (!has_timestamps_) {
    batch_.submit();
    batch_.wait();
    const std::chrono::duration<double> now = std::chrono::steady_clock::now().time_since_epoch();
    return std::make_unique<WebGpuMark>(*this, 0, now.count());
  }
  constexpr std::uint32_t queries_a_set = 256;
  const auto index = static_cast<std::uint32_t>(made_ % queries_a_set);
  if (index == 0) {
    const WGPUQuerySetDescriptor descriptor = {nullptr, {}, WGPUQueryType_Timestamp, queries_a_set};
    queries_ =
        std::make_shared<Owned<WGPUQuerySet>>(own(wgpu_, wgpu_.DeviceCreateQuerySet(context_.device(), &descriptor)));
    context_.check("make timestamps");
  }
  ++made_;
  batch_.write_timestamp(queries_->get(), index);
  return std::make_unique<WebGpuMark>(*this, index, std::nullopt);
}

double Marks::read(WGPUQuerySet queries, std::uint32_t index) {
  if (!resolved_) resolved_ = context_.make_buffer(256, WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc);
  batch_.resolve_timestamp(queries, index, resolved_.get());
  std::uint64_t tick = 0;
  transfers_.download(resolved_.get(), 0, std::as_writable_bytes(std::span(&tick, 1)));
  // A double would not hold the ticks themselves exactly.
  if (!first_tick_) first_tick_ = tick;
  const auto ticks = static_cast<std::int64_t>(tick - *first_tick_);
  return static_cast<double>(ticks) * wgpu_.QueueGetTimestampPeriod(context_.queue()) / 1e9;
}

}  // namespace treadle::webgpu
