// Owners of the driver's objects.
#pragma once

#include "backends/cuda/api.hpp"
#include "treadle/runtime/backend.hpp"

namespace treadle::cuda {

/// Makes a context current for a scope, and leaves the application's own as it was.
class Current {
 public:
  explicit Current(Handle context) { driver().cuCtxPushCurrent_v2(context); }
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current() {
    Handle popped = nullptr;
    driver().cuCtxPopCurrent_v2(&popped);
  }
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
  CudaProgram(Handle context, const std::string& cubin, const std::string& symbol, unsigned threads)
      : context(context), threads(threads) {
    const Current current(context);
    check(driver().cuModuleLoadData(&module, cubin.data()), "load a kernel");
    check(driver().cuModuleGetFunction(&function, module, symbol.c_str()), "find a kernel");
  }
  ~CudaProgram() override {
    const Current current(context);
    driver().cuModuleUnload(module);
  }

  Handle context;
  unsigned threads;
  Handle module = nullptr;
  Handle function = nullptr;
};

std::unique_ptr<backend::Queue> make_queue(Handle context);

}  // namespace treadle::cuda
