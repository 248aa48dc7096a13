// Each function of the stand-in driver succeeds and does nothing, unless driver.cpp defines it.
#include "backends/cuda/api.hpp"

#define TREADLE_SUCCEED(name, ...) \
  extern "C" [[gnu::weak]] treadle::cuda::Status name() { return 0; }
TREADLE_DRIVER_FUNCTIONS(TREADLE_SUCCEED)
TREADLE_CUDA_ONLY_FUNCTIONS(TREADLE_SUCCEED)
