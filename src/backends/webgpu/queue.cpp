#include "backends/webgpu/queue.hpp"
#include "treadle/base/error.hpp"

namespace treadle::webgpu {
namespace {

/// An application's buffer may lack the usage, and a command that failed would take its whole batch with it.
WGPUBuffer buffer_at(backend::Address address, WGPUBufferUsage usage) {
  const auto& storage = *static_cast<const WebGpuStorage*>(address.storage);
  if ((storage.usage & usage) != usage) {
    throw ArgumentError("a wrapped buffer needs CopySrc usage to be copied or read, and CopyDst to be copied into");
  }
  return storage.buffer.get();
}

class WebGpuQueue : public backend::Queue {
 public:
  explicit WebGpuQueue(SharedQueue& shared) : shared_(shared), context_(shared.context), batch_(shared.batch) {}

  void upload(backend::Address to, std::span<const std::byte> bytes) override {
    const bool is_ragged = (to.offset | bytes.size()) % 4 != 0;
    std::unique_lock turn(shared_.uploading, std::defer_lock);
    if (bytes.size() > Transfers::small_upload) turn.lock();
    const std::scoped_lock lock(context_);
    shared_.transfers.upload(buffer_at(to, WGPUBufferUsage_CopyDst | (is_ragged ? WGPUBufferUsage_CopySrc : 0)),
                             to.offset, bytes);
  }

  void download(backend::Address from, std::span<std::byte> bytes) override {
    const std::scoped_lock lock(context_);
    shared_.transfers.download(buffer_at(from, WGPUBufferUsage_CopySrc), from.offset, bytes);
  }

  void copy(backend::Address to, backend::Address from, std::uint64_t bytes) override {
    const std::scoped_lock lock(context_);
    batch_.copy(buffer_at(to, WGPUBufferUsage_CopyDst), to.offset, buffer_at(from, WGPUBufferUsage_CopySrc),
                from.offset, bytes);
    start_long_batch();
  }

  void launch(const backend::Dispatch& dispatch) override {
    const std::scoped_lock lock(context_);
    batch_.dispatch(dispatch);
    start_long_batch();
  }

  void follow(backend::Queue& /*earlier*/) override {}

  void flush() override {
    const std::scoped_lock lock(context_);
    batch_.flush();
  }

  void finish() override {
    const std::scoped_lock lock(context_);
    batch_.flush();
    batch_.wait();
  }

  std::unique_ptr<backend::Mark> mark() override {
    const std::scoped_lock lock(context_);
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
