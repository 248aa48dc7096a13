#pragma once

#include "treadle/runtime/kernel_call.hpp"

namespace treadle::primitives {

/// A Count as an argument, for a kernel whose own extent is something else.
class CountArgument {
 public:
  explicit CountArgument(const Count& count)
      : capacity_(Param::uindex(count.capacity())), on_device_(count.on_device()) {}

  void add_to(KernelCall& call) const { call.with(capacity_, on_device_); }

  Value<UIndex> get() const {
    if (!on_device_) return capacity_.get();
    const Value<std::uint64_t> count = cast<std::uint64_t>(on_device_->view().unchecked()[0]);
    const Value<std::uint64_t> capacity = cast<std::uint64_t>(capacity_.get());
    check(count <= capacity, "a count on the device is above its capacity, and was clamped to it");
    return cast<UIndex>(minimum(count, capacity));
  }

 private:
  Param capacity_;
  std::optional<Buffer<>> on_device_;
};

/// The narrower of u32 and u64 that holds every number up to `most`.
constexpr DType counting_type(std::uint64_t most) { return most >> 32 == 0 ? DType::U32 : DType::U64; }

}  // namespace treadle::primitives
