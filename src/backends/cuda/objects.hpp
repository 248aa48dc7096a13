// Owners of the driver's objects.
#pragma once

#include "backends/cuda/api.hpp"
#include "treadle/codegen/source.hpp"
#include "treadle/runtime/backend.hpp"

namespace treadle::cuda {

/// Makes a context current for a scope, and leaves any other that the application had. A thread that had none keeps
/// this one, as it would after a call to the CUDA runtime, which makes the next scope free.
class Current {
 public:
  explicit Current(Handle context) {
    driver().cuCtxGetCurrent(&other_);
    if (other_ != context) driver().cuCtxSetCurrent(context);
    if (other_ == context) other_ = nullptr;
  }
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current() {
    if (other_ != nullptr) driver().cuCtxSetCurrent(other_);
  }

 private:
  Handle other_ = nullptr;
};

struct CudaStorage : backend::Storage {
  CudaStorage(Handle context, std::uint64_t bytes) : context(context) {
    const Current current(context);
    check(driver().cuMemAlloc_v2(&pointer, bytes), "allocate");
  }
  ~CudaStorage() override {
    const Current current(context);
    driver().cuCtxSynchronize();
    driver().cuMemFree_v2(pointer);
  }

  Handle context;
  DevicePointer pointer = 0;
};

struct CudaProgram : backend::Program {
  CudaProgram(Handle context, const std::string& cubin, const ir::Function& lowered)
      : context(context),
        threads(lowered.workgroup_size),
        shared_bytes(static_cast<unsigned>(dynamic_shared_bytes(lowered))) {
    const Current current(context);
    check(driver().cuModuleLoadData(&module, cubin.data()), "load a kernel");
    check(driver().cuModuleGetFunction(&function, module, entry_point(lowered).c_str()), "find a kernel");
    check(driver().cuFuncSetAttribute(function, max_dynamic_shared_bytes, static_cast<int>(shared_bytes)),
          "reserve shared memory");
  }
  ~CudaProgram() override {
    const Current current(context);
    driver().cuModuleUnload(module);
  }

  Handle context;
  unsigned threads;
  unsigned shared_bytes;
  Handle module = nullptr;
  Handle function = nullptr;
};

inline DevicePointer pointer_to(backend::Address address) {
  return static_cast<const CudaStorage*>(address.storage)->pointer + address.offset;
}

/// A dispatch as the driver takes it. Used again, it allocates nothing.
struct KernelArguments {
  /// The result points into this object.
  KernelNodeParams set(const backend::Dispatch& dispatch) {
    values.clear();
    for (const backend::Address& buffer : dispatch.buffers) values.push_back(pointer_to(buffer));
    values.insert(values.end(), dispatch.parameters.begin(), dispatch.parameters.end());
    pointers.clear();
    for (std::uint64_t& value : values) pointers.push_back(&value);
    const auto& program = *static_cast<const CudaProgram*>(dispatch.program);
    return {
        program.function, {dispatch.workgroups, 1, 1}, {program.threads, 1, 1}, program.shared_bytes, pointers.data()};
  }

  std::vector<std::uint64_t> values;
  std::vector<void*> pointers;
};

std::unique_ptr<backend::Queue> make_queue(Handle context);
Handle stream_of(backend::Queue& queue);

std::unique_ptr<backend::Sequence> make_graph(Handle context, std::span<const backend::Dispatch> dispatches);

}  // namespace treadle::cuda
