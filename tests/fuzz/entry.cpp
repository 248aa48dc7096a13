// libFuzzer's way in to the target that TREADLE_FUZZ_TARGET names.
#include <cstdint>

#include "fuzz/targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  fuzz::TREADLE_FUZZ_TARGET({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
