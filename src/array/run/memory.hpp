#pragma once

#include "array/record/node.hpp"

namespace treadle::lazy {

/// Of integers. Nothing if one is too large for an int64.
std::optional<IntegerRange> range_of(std::span<const std::byte> items, DType type);

/// The same bytes as items of another type, which must divide them. The result has one axis, unless the type is the
/// same. It shares the array's memory, and so evaluates all of it.
Array reinterpreted(const Array& array, ItemType type);
/// The same for a buffer, which is copied only if it is not aligned to such items.
Buffer<> same_bytes_as(const Buffer<>& items, ItemType type);

/// Makes the array a Stored node of consecutive memory that another library may write, and gives that memory. The
/// caller holds the graph's lock.
Buffer<> make_shared_memory(Array& array);

}  // namespace treadle::lazy
