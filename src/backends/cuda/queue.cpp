#include "backends/cuda/objects.hpp"

namespace treadle::cuda {
namespace {

class CudaQueue : public backend::Queue {
 public:
  explicit CudaQueue(Handle context) : context_(context) {
    const Current current(context_);
    check(api_.cuStreamCreate(&stream_, stream_non_blocking), "make a stream");
    check(api_.cuEventCreate(&followed_, event_without_timing), "make an event");
    check(api_.cuEventCreate(&started_, 0), "make an event");
    check(api_.cuEventCreate(&stopped_, 0), "make an event");
  }
  ~CudaQueue() override {
    const Current current(context_);
    for (Handle event : {followed_, started_, stopped_}) api_.cuEventDestroy_v2(event);
    api_.cuStreamDestroy_v2(stream_);
  }

  void upload(backend::Address to, std::span<const std::byte> bytes) override {
    const Current current(context_);
    check(api_.cuMemcpyHtoDAsync_v2(pointer_to(to), bytes.data(), bytes.size(), stream_), "upload");
    // The driver has staged pageable memory by now, but reads pinned memory later.
    unsigned flags = 0;
    if (api_.cuMemHostGetFlags(&flags, const_cast<std::byte*>(bytes.data())) == 0) finish();
  }

  void download(backend::Address from, std::span<std::byte> bytes) override {
    const Current current(context_);
    check(api_.cuMemcpyDtoHAsync_v2(bytes.data(), pointer_to(from), bytes.size(), stream_), "download");
    finish();
  }

  void copy(backend::Address to, backend::Address from, std::uint64_t bytes) override {
    const Current current(context_);
    check(api_.cuMemcpyDtoDAsync_v2(pointer_to(to), pointer_to(from), bytes, stream_), "copy");
  }

  void launch(const backend::Dispatch& dispatch) override {
    const KernelNodeParams kernel = arguments_.set(dispatch);
    const Current current(context_);
    check(api_.cuLaunchKernel(kernel.function, kernel.grid[0], 1, 1, kernel.block[0], 1, 1, kernel.shared_bytes,
                              stream_, kernel.arguments, nullptr),
          "launch a kernel");
  }

  Handle stream() const { return stream_; }

  void follow(backend::Queue& earlier) override {
    const Current current(context_);
    check(api_.cuEventRecord(followed_, stream_of(earlier)), "order two streams");
    check(api_.cuStreamWaitEvent(stream_, followed_, 0), "order two streams");
  }

  void finish() override {
    const Current current(context_);
    check(api_.cuStreamSynchronize(stream_), "finish its work");
  }

  void start_timer() override {
    const Current current(context_);
    check(api_.cuEventRecord(started_, stream_), "start a timer");
  }

  double stop_timer() override {
    const Current current(context_);
    check(api_.cuEventRecord(stopped_, stream_), "stop a timer");
    finish();
    float milliseconds = 0;
    check(api_.cuEventElapsedTime(&milliseconds, started_, stopped_), "read a timer");
    return milliseconds / 1e3;
  }

 private:
  const DriverApi& api_ = driver();
  Handle context_;
  Handle stream_ = nullptr;
  Handle followed_ = nullptr;
  Handle started_ = nullptr;
  Handle stopped_ = nullptr;
  KernelArguments arguments_;
};

}  // namespace

std::unique_ptr<backend::Queue> make_queue(Handle context) { return std::make_unique<CudaQueue>(context); }

Handle stream_of(backend::Queue& queue) { return static_cast<CudaQueue&>(queue).stream(); }

}  // namespace treadle::cuda
