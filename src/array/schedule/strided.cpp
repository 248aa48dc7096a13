// A view's arithmetic on positions. Below 2^31 it is done in 32 bits, with each division as a product and a shift.
#include <bit>

#include "array/schedule/program.hpp"
#include "treadle/lang/operators.hpp"

namespace treadle::lazy {

std::uint32_t add_strided(FusedProgram& program, std::uint32_t input, const Layout& layout, std::int64_t span) {
  std::int64_t size = 1;
  for (const std::int64_t side : layout.sides) size *= side;
  const bool narrow = std::max(size, span) < 1LL << 31;
  Instruction instruction = {.op = Instruction::Op::Strided,
                             .type = narrow ? DType::U32 : DType::U64,
                             .inputs = {input},
                             .first_scalar = static_cast<std::uint32_t>(program.scalars.size()),
                             .axes = 1ULL << layout.sides.size()};
  const auto add = [&](std::uint64_t number) {
    program.scalars.emplace_back(narrow ? Scalar(static_cast<std::uint32_t>(number)) : Scalar(number));
  };
  add(layout.offset);
  for (std::size_t axis = layout.sides.size(); axis-- > 0;) {
    const auto side = static_cast<std::uint64_t>(layout.sides[axis]);
    if (axis != 0) add(side);
    if (axis != 0 && narrow) {
      const auto shift = static_cast<unsigned>(std::bit_width(side - 1));
      add((((1ULL << shift) - side) << 32) / side + 1);
      add(shift);
    }
    if (layout.strides[axis] == 0) continue;
    instruction.axes |= 1ULL << (layout.sides.size() - 1 - axis);
    add(layout.strides[axis]);
  }
  // An Index argument this large makes the launch's Index wide.
  if (!narrow) program.scalars.push_back(Param::index(std::max(size, span)));
  return program.add(std::move(instruction));
}

Value<Index> strided_position(const Value<>& position, std::uint64_t axes, std::span<const Param> scalars) {
  auto next = scalars.begin();
  const auto take = [&] { return (next++)->get(); };
  Value<> sum = take();
  Value<> rest = cast(position, sum.type());
  for (; axes > 1; axes >>= 1) {
    Value<> coordinate = rest;
    if (axes > 3) {
      const Value<> side = take();
      if (side.type() == DType::U32) {
        const Value<> product = multiply_high(rest, take()) + rest;
        rest = product >> take();
      } else {
        rest = rest / side;
      }
      coordinate = coordinate - rest * side;
    }
    if ((axes & 1) != 0) sum = sum + coordinate * take();
  }
  return cast<Index>(sum);
}

}  // namespace treadle::lazy
