#pragma once

#include <array>

#include "treadle/array/array.hpp"
#include "treadle/lang/function.hpp"

namespace treadle {

/// An elementwise operation in the kernel language, which fuses with its neighbours. It is traced once for each
/// combination of types, so keep one that is used often.
///
///     static const Formula gain("gain", [](const Value<>& x, const Value<>& g) { return x * g + 1; });
///     Array y = gain(x, g);
class Formula {
 public:
  /// `body` takes each operand's parts in turn, with no promotion. It gives one value, or the two of a complex number.
  /// It may call check(), and any host number that it captures is compiled in.
  Formula(std::string name, Callable body);

  /// The operands broadcast. Counted ones that share a count stay counted; any other count is read back.
  Array operator()(std::span<const Array> operands) const;
  template <class... Others>
  Array operator()(const Array& first, const Others&... others) const {
    const std::array<Array, 1 + sizeof...(Others)> operands = {first, others...};
    return (*this)(std::span<const Array>(operands));
  }

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// The shape that both broadcast to. Throws ArgumentError, starting with `caller`, if there is none.
Shape broadcast_together(std::string_view caller, const Shape& a, const Shape& b);

/// The place of work on all of these: the one device that any is fixed to, or "auto". Throws ArgumentError, starting
/// with `caller`, if there are two.
Place common_place(std::string_view caller, std::span<const Array> arrays);

}  // namespace treadle
