// Kernels on vectors of four lanes. A buffer of vectors holds each as four consecutive items, and every other buffer
// holds one item for each vector. Sizes or types that do not match are an ArgumentError.
#pragma once

#include <treadle/treadle.hpp>

namespace vectors {

namespace td = treadle;

inline constexpr unsigned lane_count = 4;

/// Constructs (x, 2x, 3x, 4x) from each x, and adds a broadcast `offset`.
void make_ramps(td::Stream& stream, const td::Buffer<float>& x, float offset, const td::Buffer<float>& ramps);

/// Exchanges each vector's lane 0 with the lane that `lanes` names: an extract and an insert at a constant lane, and
/// both at one that is known only at run time. A lane that does not exist reads as 0 and takes nothing.
void move_to_front(td::Stream& stream, const td::Buffer<float>& vectors, const td::Buffer<std::uint32_t>& lanes);

/// Splits each vector into its direction and its length.
void normalize(td::Stream& stream, const td::Buffer<float>& vectors, const td::Buffer<float>& directions,
               const td::Buffer<float>& lengths);

/// These two take signed or unsigned integers, which wrap, or floats.
void dot(td::Stream& stream, const td::Buffer<>& a, const td::Buffer<>& b, const td::Buffer<>& products);
void horizontal_sum(td::Stream& stream, const td::Buffer<>& vectors, const td::Buffer<>& sums);

}  // namespace vectors
