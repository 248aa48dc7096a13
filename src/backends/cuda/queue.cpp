#include "backends/cuda/objects.hpp"

namespace treadle::cuda {
namespace {

DevicePointer pointer_to(backend::Address address) {
  return static_cast<const CudaStorage*>(address.storage)->pointer + address.offset;
}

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
    const auto& program = *static_cast<const CudaProgram*>(dispatch.program);
    values_.clear();
    for (const backend::Address& buffer : dispatch.buffers) values_.push_back(pointer_to(buffer));
    values_.insert(values_.end(), dispatch.parameters.begin(), dispatch.parameters.end());
    arguments_.clear();
    for (std::uint64_t& value : values_) arguments_.push_back(&value);
    const Current current(context_);
    check(api_.cuLaunchKernel(program.function, dispatch.workgroups, 1, 1, program.threads, 1, 1, 0, stream_,
                              arguments_.data(), nullptr),
          "launch a kernel");
  }

  void follow(backend::Queue& earlier) override {
    const Current current(context_);
    check(api_.cuEventRecord(followed_, static_cast<CudaQueue&>(earlier).stream_), "order two streams");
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
  // Kept between launches, which then allocate nothing.
  std::vector<std::uint64_t> values_;
  std::vector<void*> arguments_;
};

}  // namespace

std::unique_ptr<backend::Queue> make_queue(Handle context) { return std::make_unique<CudaQueue>(context); }

}  // namespace treadle::cuda
