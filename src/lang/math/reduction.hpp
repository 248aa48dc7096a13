#pragma once

#include "lang/math/support.hpp"

namespace treadle::lang {

/// An angle as a whole number of quarter turns, of which only the two lowest bits count, and a rest of about an eighth
/// of a turn at most.
struct ReducedAngle {
  Value<> quarters;  ///< In the format's word.
  Value<> rest;
};

/// Both take the bits of a float without its sign, and give the rest in the argument's unit. The result means nothing
/// for NaN and infinity.
ReducedAngle reduce_radians(const FloatFormat& format, const Value<>& magnitude);
ReducedAngle reduce_half_turns(const FloatFormat& format, const Value<>& magnitude);

}  // namespace treadle::lang
