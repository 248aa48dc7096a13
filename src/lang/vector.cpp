#include "treadle/lang/vector.hpp"

#include <algorithm>
#include <cmath>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/rules.hpp"

namespace treadle::lang {
namespace {

std::size_t literal_lane(const Tuple& lanes, const Operand& lane) {
  const auto number = lane.literal.adapted(DType::U64);
  if (!number || number->bits >= lanes.size()) {
    ir::reject(lane.where, concat("a vector of ", lanes.size(), " lanes has no lane ", lane.literal.text()));
  }
  return number->bits;
}

Value<bool> is_lane(const Operand& lane, unsigned number) { return binary(ir::Op::Equal, lane, number, lane.where); }

struct ScaledLanes {
  Tuple lanes;
  Value<> length;  ///< Of the scaled lanes.
  Value<> undo;    ///< The factor that takes the scaling back.
};

// Scaling by a power of two is exact, so a vector of ordinary size gets the plain formula's result.
ScaledLanes scale_for_squaring(const Tuple& lanes, const Where& where) {
  const DType type = lanes.at(0).type();
  if (!is_float(type)) ir::reject(where, concat("the length of a vector needs floats, not ", name_of(type)));
  const DType wide = type == DType::F64 ? type : DType::F32;
  const int reach = wide == DType::F64 ? 500 : 50;
  const Tuple widened = map_list(lanes, [&](const Value<>& lane) { return cast(lane, wide); });
  Value<> largest = abs(widened[0]);
  for (const Value<>& lane : widened) largest = maximum(largest, abs(lane));

  const Value<bool> huge = largest > std::ldexp(1.0, reach);
  const Value<bool> tiny = largest < std::ldexp(1.0, -reach);
  const auto factor = [&](int exponent) {
    const Value<> one = cast(1, wide);
    return opaque(select(huge, std::ldexp(1.0, exponent), select(tiny, std::ldexp(1.0, -exponent), one)));
  };
  const int exponent = wide == DType::F64 ? 600 : 90;
  const Value<> scale = factor(-exponent);
  const Tuple scaled = map_list(widened, [&](const Value<>& lane) { return opaque(lane * scale); });
  return {scaled, sqrt(sum_lanes(each_lane(ir::Op::Multiply, scaled, scaled, where), where)), factor(exponent)};
}

}  // namespace

Tuple make_lanes(std::initializer_list<Operand> operands, std::optional<DType> type) {
  const auto* traced = std::ranges::find(operands, false, &Operand::is_literal);
  const Operand& model = traced == operands.end() ? *operands.begin() : *traced;
  return map_list(operands, [&](const Operand& operand) { return operand.as(type ? *type : model.type()); });
}

Value<> extract_lane(const Tuple& lanes, const Operand& lane) {
  if (lane.is_literal) return lanes[literal_lane(lanes, lane)];
  Value<> result(Scalar(lanes.at(0).type(), 0), lane.where);
  for (unsigned k = 0; k < lanes.size(); ++k) result = select(is_lane(lane, k), lanes[k], result, lane.where);
  return result;
}

Tuple insert_lane(const Tuple& lanes, const Operand& lane, const Operand& value) {
  const Value<> inserted = value.as(lanes.at(0).type());
  return make_list(lanes.size(), [&](unsigned k) {
    if (lane.is_literal) return k == literal_lane(lanes, lane) ? inserted : lanes[k];
    return select(is_lane(lane, k), inserted, lanes[k], lane.where);
  });
}

Tuple each_lane(ir::Op op, const Tuple& a, const Tuple& b, const Where& where) {
  if (a.size() != b.size()) {
    ir::reject(where, concat(ir::info(op).name, ": vectors of ", a.size(), " and ", b.size(), " lanes"));
  }
  return make_list(a.size(), [&](unsigned k) { return binary(op, a[k], b[k], where); });
}

Value<> fold_lanes(ir::Op op, const Tuple& lanes, const Where& where) {
  Value<> result = lanes.at(0);
  for (std::size_t k = 1; k < lanes.size(); ++k) result = binary(op, result, lanes[k], where);
  return result;
}

Value<> sum_lanes(const Tuple& lanes, const Where& where) { return fold_lanes(ir::Op::Add, lanes, where); }

Tuple swizzled(const Tuple& lanes, std::initializer_list<Operand> picks) {
  if (picks.size() == 0) ir::reject(origin_of(lanes.at(0)), "swizzle: a vector has at least one lane");
  return map_list(picks, [&](const Operand& pick) { return extract_lane(lanes, pick); });
}

Tuple swizzled(const Tuple& lanes, std::string_view letters, const Where& where) {
  constexpr std::string_view known = "xyzwrgba";
  if (letters.empty() || letters.find_first_not_of(known) != std::string_view::npos) {
    ir::reject(where, concat("swizzle: '", letters, "' is not made of the letters xyzw or rgba"));
  }
  return map_list(letters, [&](char letter) { return extract_lane(lanes, {known.find(letter) % 4, where}); });
}

Tuple select_lanes(const Tuple& conditions, const Tuple& chosen, const Tuple& otherwise, const Where& where) {
  if (conditions.size() != chosen.size() || chosen.size() != otherwise.size()) {
    ir::reject(where, concat("select: vectors of ", conditions.size(), ", ", chosen.size(), " and ", otherwise.size(),
                             " lanes"));
  }
  return make_list(chosen.size(), [&](unsigned k) { return select(conditions[k], chosen[k], otherwise[k], where); });
}

Tuple cross_of(const Tuple& a, const Tuple& b, const Where& where) {
  if (a.size() != 3 || b.size() != 3) {
    ir::reject(where, concat("cross: takes vectors of 3 lanes, not ", a.size(), " and ", b.size()));
  }
  const auto product = [&](unsigned k, unsigned other) {
    return binary(ir::Op::Multiply, a[k % 3], b[other % 3], where);
  };
  return make_list(3, [&](unsigned k) {
    const Value<> forward = product(k + 1, k + 2);
    return forward - product(k + 2, k + 1);
  });
}

Value<> length_of(const Tuple& lanes, const Where& where) {
  const ScaledLanes scaled = scale_for_squaring(lanes, where);
  return cast(scaled.length * scaled.undo, lanes[0].type());
}

Tuple normalized(const Tuple& lanes, const Where& where) {
  const ScaledLanes scaled = scale_for_squaring(lanes, where);
  const Value<> divisor = select(scaled.length == 0, 1, scaled.length);
  return map_list(scaled.lanes, [&](const Value<>& lane) { return cast(lane / divisor, lanes[0].type()); });
}

}  // namespace treadle::lang
