#include "backends/cuda/staging.hpp"

namespace treadle::cuda {
namespace {

/// Copying this much takes about as long as waiting for an idle stream.
constexpr std::size_t largest_copied_upload = 128 << 10;
constexpr std::size_t most_copied_bytes = 4 << 20;

class CudaMark : public backend::Mark {
 public:
  CudaMark(Context context, Handle stream) : context_(context) {
    const Current current(context_);
    api_.check(api_.cuEventCreate(event_.place(), 0), "make an event");
    api_.check(api_.cuEventRecord(event(), stream), "record an event");
  }

  bool is_done() override {
    const Current current(context_);
    const Status status = api_.cuEventQuery(event());
    if (status != not_ready) api_.check(status, "ask after an event");
    return status != not_ready;
  }

  void wait() override {
    const Current current(context_);
    api_.check(api_.cuEventSynchronize(event()), "wait for an event");
  }

  double seconds_since(backend::Mark& earlier) override {
    const Current current(context_);
    float milliseconds = 0;
    api_.check(api_.cuEventElapsedTime(&milliseconds, static_cast<CudaMark&>(earlier).event(), event()),
               "read a timer");
    return milliseconds / 1e3;
  }

  Handle event() const { return event_.get(); }

 private:
  Context context_;
  const DriverApi& api_ = context_.api;
  Owned event_{context_, api_.cuEventDestroy_v2};
};

class CudaQueue : public backend::Queue {
 public:
  CudaQueue(Context context, Staging* staging, Handle adopted)
      : context_(context), staging_(staging), stream_(adopted) {
    const Current current(context_);
    if (adopted == nullptr) {
      api_.check(api_.cuStreamCreate(own_stream_.place(), stream_non_blocking), "make a stream");
      stream_ = own_stream_.get();
    }
    api_.check(api_.cuEventCreate(followed_.place(), event_without_timing), "make an event");
  }

  // An asynchronous copy may read its source at any later time, even from pageable memory, as it does where the GPU
  // shares the host's page tables. So a small upload is made from a private copy, and a large one is waited for.
  void upload(backend::Address to, std::span<const std::byte> bytes) override {
    if (is_staged(bytes)) return finish(), staging_->upload(pointer_to(to), bytes);
    const bool waits = bytes.size() > largest_copied_upload || copied_bytes_ > most_copied_bytes;
    if (!waits) {
      bytes = copied_uploads_.emplace_back(bytes.begin(), bytes.end());
      copied_bytes_ += std::max<std::size_t>(bytes.size(), 256);
    }
    const Current current(context_);
    api_.check(api_.cuMemcpyHtoDAsync_v2(pointer_to(to), bytes.data(), bytes.size(), stream_), "upload");
    if (waits) finish();
  }

  void download(backend::Address from, std::span<std::byte> bytes) override {
    if (is_staged(bytes)) return finish(), staging_->download(bytes, pointer_to(from));
    const Current current(context_);
    api_.check(api_.cuMemcpyDtoHAsync_v2(bytes.data(), pointer_to(from), bytes.size(), stream_), "download");
    finish();
  }

  void copy(backend::Address to, backend::Address from, std::uint64_t bytes) override {
    const Current current(context_);
    api_.check(api_.cuMemcpyDtoDAsync_v2(pointer_to(to), pointer_to(from), bytes, stream_), "copy");
  }

  void launch(const backend::Dispatch& dispatch) override {
    const Current current(context_);
    const KernelNodeParams kernel = arguments_.set(dispatch);
    api_.check(api_.cuLaunchKernel(kernel.function, kernel.grid[0], 1, 1, kernel.block[0], 1, 1, kernel.shared_bytes,
                                   stream_, kernel.arguments, nullptr),
               "launch a kernel");
  }

  void* native_handle() override { return stream_; }

  void follow(backend::Queue& earlier) override { order(stream_of(earlier), stream_); }
  void follow_native(void* stream) override { order(stream, stream_); }
  void lead_native(void* stream) override { order(stream_, stream); }

  void finish() override {
    const Current current(context_);
    api_.check(api_.cuStreamSynchronize(stream_), "finish its work");
    copied_uploads_.clear();
    copied_bytes_ = 0;
  }

  std::unique_ptr<backend::Mark> mark() override { return std::make_unique<CudaMark>(context_, stream_); }

  void wait_for(backend::Mark& mark) override {
    const Current current(context_);
    api_.check(api_.cuStreamWaitEvent(stream_, static_cast<CudaMark&>(mark).event(), 0), "wait for an event");
  }

 private:
  bool is_staged(std::span<const std::byte> host) const {
    return staging_ != nullptr && staging_->is_worth_using(host);
  }

  void order(Handle earlier, Handle later) {
    const Current current(context_);
    api_.check(api_.cuEventRecord(followed_.get(), earlier), "order two streams");
    api_.check(api_.cuStreamWaitEvent(later, followed_.get(), 0), "order two streams");
  }

  Context context_;
  const DriverApi& api_ = context_.api;
  Staging* staging_;
  Owned own_stream_{context_, api_.cuStreamDestroy_v2};
  Handle stream_;
  Owned followed_{context_, api_.cuEventDestroy_v2};
  KernelArguments arguments_;
  std::vector<std::vector<std::byte>> copied_uploads_;  ///< Since the last wait.
  std::size_t copied_bytes_ = 0;
};

}  // namespace

std::unique_ptr<backend::Queue> make_queue(Context context, Staging* staging, Handle adopted) {
  return std::make_unique<CudaQueue>(context, staging, adopted);
}

Handle stream_of(backend::Queue& queue) { return queue.native_handle(); }

}  // namespace treadle::cuda
