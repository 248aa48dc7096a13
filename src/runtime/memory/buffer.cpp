#include "treadle/runtime/buffer.hpp"

#include "base/text.hpp"
#include "runtime/device/device_state.hpp"
#include "treadle/base/error.hpp"

namespace treadle {

void lang::check_slice(std::uint64_t first, std::uint64_t size, std::uint64_t whole) {
  if (first > whole) throw ArgumentError(concat("slice: item ", first, " is past the buffer's ", whole));
  if (size > whole - first) {
    throw ArgumentError(concat("slice: ", size, " items from ", first, " do not fit in the buffer's ", whole));
  }
}

Buffer<Any>::Buffer(const Device& device, DType type, std::uint64_t size) {
  if (type == DType::UIndex) throw ArgumentError("no buffer holds UIndex; use Index");
  const std::uint64_t bytes = lang::pieces_in(size, size_of(type));
  range_ = {std::make_shared<Allocation>(device.state(), bytes), type, 0, size};
}

Buffer<> Buffer<Any>::slice(std::uint64_t first, std::uint64_t size) const {
  lang::check_slice(first, size, range_.size);
  Buffer part = *this;
  // An empty slice at the end would point past the last segment.
  part.range_.offset = size == 0 ? 0 : range_.offset + first * size_of(type());
  part.range_.size = size;
  return part;
}

Buffer<> Buffer<Any>::reinterpret(DType type) const {
  if (type == DType::UIndex || bytes() % size_of(type) != 0 || range_.offset % size_of(type) != 0) {
    throw ArgumentError(concat("reinterpret: ", bytes(), " bytes from byte ", range_.offset, " are not whole items of ",
                               name_of(type)));
  }
  Buffer other = *this;
  other.range_.type = type;
  other.range_.size = bytes() / size_of(type);
  return other;
}

void Buffer<Any>::require_type(DType wanted) const {
  if (type() != wanted) throw ArgumentError(concat("the buffer holds ", name_of(type()), ", not ", name_of(wanted)));
}

}  // namespace treadle
