#include "treadle/runtime/count.hpp"

#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle {

Count::Count(const Grid& grid) : sides_{grid.x, grid.y, grid.z}, capacity_(0), is_grid_(true) {
  if (__builtin_mul_overflow(grid.x, grid.y, &capacity_) || __builtin_mul_overflow(capacity_, grid.z, &capacity_)) {
    throw ArgumentError(concat("a launch covers at most 2^48 items, not ", grid.x, " x ", grid.y, " x ", grid.z));
  }
}

Count::Count(const Buffer<>& on_device, std::uint64_t capacity) : Count(capacity) { take(on_device, 1); }

Count::Count(const Buffer<>& on_device, const Grid& capacity) : Count(capacity) { take(on_device, 3); }

void Count::take(const Buffer<>& on_device, std::uint64_t numbers) {
  if (on_device.size() != numbers || (on_device.type() != DType::U32 && on_device.type() != DType::U64)) {
    throw ArgumentError(concat(numbers == 1 ? "a count on the device is one" : "a grid on the device is three",
                               " u32 or u64, not ", on_device.size(), " of ", name_of(on_device.type())));
  }
  on_device_ = on_device;
}

}  // namespace treadle
