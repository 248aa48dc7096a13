// Owners of the driver's objects.
#pragma once

#include "backends/cuda/api.hpp"
#include "backends/cuda/tensor_maps.hpp"
#include "ir/matrix_forms.hpp"
#include "treadle/codegen/source.hpp"
#include "treadle/runtime/backend.hpp"

namespace treadle::cuda {

/// An open device, with the driver that it belongs to.
struct Context {
  const DriverApi& api;
  Handle handle = nullptr;
};

/// Makes a context current for a scope, and leaves any other that the application had. A thread that had none keeps
/// this one, as it would after a call to the CUDA runtime, which makes the next scope free.
class Current {
 public:
  explicit Current(Context context) : api_(context.api) {
    api_.cuCtxGetCurrent(&other_);
    if (other_ != context.handle) api_.cuCtxSetCurrent(context.handle);
    if (other_ == context.handle) other_ = nullptr;
  }
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current() {
    if (other_ != nullptr) api_.cuCtxSetCurrent(other_);
  }

 private:
  const DriverApi& api_;
  Handle other_ = nullptr;
};

/// A module, stream, event or graph, which a constructor that throws midway still releases.
class Owned {
 public:
  Owned(Context context, Status (*destroy)(Handle)) : context_(context), destroy_(destroy) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (handle_ == nullptr) return;
    const Current current(context_);
    destroy_(handle_);
  }

  Handle get() const { return handle_; }
  /// For the call that makes it.
  Handle* place() { return &handle_; }

 private:
  Context context_;
  Status (*destroy_)(Handle);
  Handle handle_ = nullptr;
};

struct CudaStorage : backend::Storage {
  CudaStorage(Context context, std::uint64_t bytes) : context(context) {
    const Current current(context);
    context.api.check(context.api.cuMemAlloc_v2(&pointer, bytes), "allocate");
  }
  CudaStorage(Context context, const void* address, std::shared_ptr<void> owner)
      : context(context), pointer(reinterpret_cast<DevicePointer>(address)), owner(std::move(owner)) {}
  ~CudaStorage() override {
    if (owner) return;
    const Current current(context);
    context.api.cuCtxSynchronize();
    context.api.cuMemFree_v2(pointer);
  }

  void* address() const override { return std::bit_cast<void*>(pointer); }

  Context context;
  DevicePointer pointer = 0;
  std::optional<std::shared_ptr<void>> owner;  ///< Of another library's memory.
};

struct CudaProgram : backend::Program {
  CudaProgram(Context context, const std::string& code, const ir::Function& lowered)
      : context(context),
        threads(ir::launched_threads(lowered)),
        shared_bytes(context.api.platform == Platform::Cuda ? static_cast<unsigned>(dynamic_shared_bytes(lowered)) : 0),
        tensor_maps(lowered) {
    const Current current(context);
    context.api.check(context.api.cuModuleLoadData(module.place(), code.data()), "load a kernel");
    context.api.check(context.api.cuModuleGetFunction(&function, module.get(), entry_point(lowered).c_str()),
                      "find a kernel");
    if (shared_bytes == 0) return;
    context.api.check(
        context.api.cuFuncSetAttribute(function, max_dynamic_shared_bytes, static_cast<int>(shared_bytes)),
        "reserve shared memory");
  }

  Context context;
  unsigned threads;
  unsigned shared_bytes;
  TensorMapMaker tensor_maps;
  Owned module{context, context.api.cuModuleUnload};
  Handle function = nullptr;
};

inline DevicePointer pointer_to(backend::Address address) {
  return static_cast<const CudaStorage*>(address.storage)->pointer + address.offset;
}

/// A dispatch as the driver takes it. Used again, it allocates nothing unless the kernel has tensor maps.
struct KernelArguments {
  void gather(const backend::Dispatch& dispatch) {
    values.clear();
    for (const backend::Address& buffer : dispatch.buffers) values.push_back(pointer_to(buffer));
    values.insert(values.end(), dispatch.parameters.begin(), dispatch.parameters.end());
  }

  /// The result points into this object. The program's context is current.
  KernelNodeParams set(const backend::Dispatch& dispatch) {
    gather(dispatch);
    const auto& program = *static_cast<const CudaProgram*>(dispatch.program);
    program.tensor_maps.make(program.context.api, values, maps);
    pointers.clear();
    for (std::uint64_t& value : values) pointers.push_back(&value);
    for (TensorMap& map : maps) pointers.push_back(&map);
    return {
        program.function, {dispatch.workgroups, 1, 1}, {program.threads, 1, 1}, program.shared_bytes, pointers.data()};
  }

  std::vector<std::uint64_t> values;
  std::vector<TensorMap> maps;
  std::vector<void*> pointers;
};

class Staging;

/// Over a stream of its own, unless it is given one. `staging` may be null.
std::unique_ptr<backend::Queue> make_queue(Context context, Staging* staging, Handle adopted = nullptr);
Handle stream_of(backend::Queue& queue);

/// CUDA only.
std::unique_ptr<backend::Sequence> make_graph(Context context, std::span<const backend::Dispatch> dispatches);

}  // namespace treadle::cuda
