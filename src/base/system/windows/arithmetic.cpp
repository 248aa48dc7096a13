// Replaces the functions of MinGW's C library that IEEE 754 defines exactly and that it gets wrong. The interpreter and
// constant folding rely on them.
#include <emmintrin.h>

#include <cmath>

#include "base/system/windows/windows.hpp"

namespace treadle::system {
namespace {

/// A function of the Universal C Runtime, which is part of Windows 10 and later.
template <class Function>
Function* from_universal_runtime(const char* name) {
  HMODULE runtime = LoadLibraryExW(L"ucrtbase.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
  void* function = runtime == nullptr ? nullptr : find_symbol(runtime, name);
  if (function == nullptr) throw std::system_error(last_error(), "Treadle needs ucrtbase.dll");
  return reinterpret_cast<Function*>(function);
}

}  // namespace
}  // namespace treadle::system

// MinGW's adds up partial products, and rounds each sum.
extern "C" double fma(double a, double b, double c) {
  static auto* const fused = treadle::system::from_universal_runtime<double(double, double, double)>("fma");
  return fused(a, b, c);
}

extern "C" float fmaf(float a, float b, float c) {
  static auto* const fused = treadle::system::from_universal_runtime<float(float, float, float)>("fmaf");
  return fused(a, b, c);
}

// MinGW's rounds to the x87's 64 bits first.
extern "C" double sqrt(double x) { return _mm_cvtsd_f64(_mm_sqrt_sd(_mm_setzero_pd(), _mm_set_sd(x))); }
