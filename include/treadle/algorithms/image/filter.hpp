// Weighted sums of each item's neighbours, in f32 or f64.
#pragma once

#include "treadle/primitives/sink.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::image {

/// What lies past the ends of `a b c d`.
enum class Boundary : std::uint8_t {
  Reflect,   ///< d c b a | a b c d | d c b a
  Mirror,    ///< d c b | a b c d | c b a
  Nearest,   ///< a a | a b c d | d d
  Wrap,      ///< a b c d | a b c d | a b c d
  Constant,  ///< k k | a b c d | k k, where k is Filter::constant
};

/// One axis of a row-major array, and of the weights that slide along it.
struct FilterAxis {
  std::uint64_t items = 1;
  std::uint64_t weights = 1;
  std::uint64_t centre = 0;  ///< The weight that falls on the item itself.
};

/// A box of weights, and the shape of the array that it slides over.
struct Filter {
  std::vector<FilterAxis> axes;  ///< The slowest first.
  Buffer<> weights;              ///< Of the items' type, in row-major order.
  Boundary boundary = Boundary::Reflect;
  double constant = 0;  ///< For Boundary::Constant.
};

/// Gives the sink each item's weighted sum. Weights that span only one axis are the fastest. Over several, a weight of
/// 0 leaves its item out, even a NaN.
void correlate(Stream& stream, const Buffer<>& items, const Filter& filter, const Sink& sink);

}  // namespace treadle::image
