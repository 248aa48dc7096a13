#include "backends/webgpu/queue.hpp"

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

  std::unique_ptr<backend::Mark> mark() override {
    const std::scoped_lock lock(context_.mutex);
    return shared_.marks.make();
  }

  void wait_for(backend::Mark& /*mark*/) override {}

  void hold(bool held) override { held_ = held; }

 private:
  void start_long_batch() {
    if (batch_.is_long() && !held_) batch_.submit();
  }

  SharedQueue& shared_;
  Context& context_;
  Batch& batch_;
  bool held_ = false;
};

}  // namespace

std::unique_ptr<backend::Queue> make_queue(SharedQueue& shared) { return std::make_unique<WebGpuQueue>(shared); }

}  // namespace treadle::webgpu
