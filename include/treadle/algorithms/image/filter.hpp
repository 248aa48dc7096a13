// Weighted sums of each item's neighbours.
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

/// The order of a sum's terms. In all but the first, each product and sum is rounded, as in SciPy, and every device
/// gives the same bits. The last three are for weights along one axis.
enum class Summation : std::uint8_t {
  Any,        ///< The fastest.
  InOrder,    ///< That of the weights.
  LastFirst,  ///< The last weight, and then the others in order.
  Symmetric,  ///< The middle of an odd number of weights, and then each earlier one times the sum of a pair of items.
  Antisymmetric,  ///< The same with each pair's difference.
};

/// A box of weights, and the shape of the array that it slides over.
struct Filter {
  std::vector<FilterAxis> axes;  ///< The slowest first.
  /// f32 or f64, in row-major order. Sums are in this type. For integer items, f64 is emulated where a device lacks it.
  Buffer<> weights;
  Boundary boundary = Boundary::Reflect;
  double constant = 0;  ///< For Boundary::Constant.
  /// Whether a weight of 0 leaves its item out, even a NaN or an infinity.
  bool skips_zeros = true;
  Summation summation = Summation::Any;
  double divisor = 1;  ///< Of each sum. It is a normal number.
};

/// Gives the sink each item's weighted sum, in the items' type, which is any but bool. An integer is truncated, and
/// wraps. Weights that span only one axis are the fastest.
void correlate(Stream& stream, const Buffer<>& items, const Filter& filter, const Sink& sink);

}  // namespace treadle::image
