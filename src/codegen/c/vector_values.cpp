#include "codegen/c/vector_values.hpp"

#include <algorithm>

#include "lang/trace.hpp"

namespace treadle::codegen {
namespace {

using enum ir::Op;
using passes::LaneShape;

std::string_view signed_name(DType type) { return size_of(type) == 8 ? "i64" : "i32"; }
std::string_view unsigned_name(DType type) { return size_of(type) == 8 ? "u64" : "u32"; }

std::string both(const std::string& a, const std::string& b) {
  if (a == "1" || b == "1") return a == "1" ? b : a;
  return concat(a, " && ", b);
}

std::string in_last_lane(const std::string& text) { return concat("IN_LANE(LANES - 1, ", text, ")"); }

}  // namespace

std::string VectorValuePrinter::symbol(std::string_view prefix, ir::Id id) const {
  return concat(prefix, id, is_second_vector && id >= loop->shapes.loop ? "b" : "");
}

std::string VectorValuePrinter::scalar(ir::Id id) const {
  return is_second_vector && !has_no_statement(function[id].op) ? symbol("v", id) : ScalarCPrinter::name(id);
}

std::string VectorValuePrinter::name(ir::Id id) const {
  const bool is_own_scalar = first_serial_node != 0 && id >= first_serial_node;
  if (spelling == Spelling::Scalar || is_own_scalar) return scalar(id);
  return spelling == Spelling::Vector ? vector(id) : in_lane(id);
}

std::string VectorValuePrinter::filled(Spelling wanted, std::string_view pattern, const ir::Node& node) const {
  const ScopedValue spelled(spelling, wanted);
  return fill(pattern, node);
}

std::string VectorValuePrinter::vector_type(DType type) const {
  if (type == DType::Bool) return loop->has_wide_lanes ? "i64v" : "i32v";
  return concat(name_of(type), "v");
}

std::string VectorValuePrinter::stride(ir::Id id) const {
  const std::optional<std::int64_t> known = facts(id).stride;
  return known ? concat("(", unsigned_name(function[id].type), ")",
                        literal({DType::I64, static_cast<std::uint64_t>(*known)}))
               : symbol("s", id);
}

std::string VectorValuePrinter::vector(ir::Id id) const {
  const DType type = function[id].type;
  std::string first = scalar(id);
  if (facts(id).is_varying()) return first;
  if (facts(id).is_linear())
    return concat("(", vector_type(type), ")RAMP(", unsigned_name(type), "v, ", first, ", ", stride(id), ")");
  std::string splat = concat("SPLAT(", vector_type(type), type == DType::Bool ? ", -" : ", ", first, ")");
  if (facts(id).is_uniform()) return splat;
  return concat("(", symbol("a", id), " ? ", splat, " : BY_LANE(", vector_type(type), ", -", in_lane(id), "))");
}

std::string VectorValuePrinter::in_lane(ir::Id id) const {
  const ir::Node& node = function[id];
  const ScopedValue spelled(spelling, Spelling::Lane);
  switch (facts(id).shape) {
    case LaneShape::Uniform: return scalar(id);
    case LaneShape::Linear: return concat("(", name_of(node.type), ")(", scalar(id), " + _lane * ", stride(id), ")");
    case LaneShape::RangeTest: return concat("(", expression(node), ")");
    default: {
      const std::string lane = symbol(first_serial_node != 0 ? "c" : "v", id) + "[_lane]";
      return node.type == DType::Bool ? concat("(", lane, " != 0)") : lane;
    }
  }
}

std::string VectorValuePrinter::by_lane(const ir::Node& node) const {
  const ScopedValue spelled(spelling, Spelling::Lane);
  return concat("BY_LANE(", vector_type(node.type), node.type == DType::Bool ? ", -(bool)(" : ", (", expression(node),
                "))");
}

std::string VectorValuePrinter::as_mask(const std::string& comparison, DType compared) const {
  const std::string mask = vector_type(DType::Bool);
  if (size_of(compared) == (loop->has_wide_lanes ? 8 : 4)) return concat("(", mask, ")(", comparison, ")");
  return concat("({ const __auto_type _narrow = ", comparison, "; BY_LANE(", mask, ", _narrow[_lane]); })");
}

std::string VectorValuePrinter::blended(DType type, const std::string& mask, const std::string& chosen,
                                        const std::string& other) const {
  const bool is_narrower = loop->has_wide_lanes && size_of(type) == 4;
  return concat("({ const __auto_type _mask = ", is_narrower ? concat("TRUNCATED(i32v, i32, ", mask, ")") : mask,
                "; BLEND(", vector_type(type), ", _mask, ", chosen, ", ", other, "); })");
}

bool VectorValuePrinter::takes_narrow_form(ir::Id id) const {
  const ir::Node& node = function[id];
  if (!facts(id).is_varying()) return false;
  if (node.op == FloatToHalf) return true;
  if (!loop->has_wide_lanes || node.type != DType::Bool) return false;
  if (ir::is_comparison(node.op)) return size_of(function[node.operands[0]].type) == 4;
  const auto is_narrow = [&](ir::Id k) { return narrow_forms.contains(k); };
  return (node.op == And || node.op == Or || node.op == Not) && std::ranges::all_of(node.operands, is_narrow);
}

std::string VectorValuePrinter::narrow_expression(const ir::Node& node) const {
  const ScopedValue spelled(spelling, Spelling::Vector);
  if (node.op == FloatToHalf) return fill("TO_HALVES(u16v, $0)", node);
  if (ir::is_comparison(node.op)) return concat("(i32v)(", comparison(node), ")");
  if (node.op == Not) return "~" + symbol("n", node.operands[0]);
  return concat(symbol("n", node.operands[0]), node.op == And ? " & " : " | ", symbol("n", node.operands[1]));
}

bool VectorValuePrinter::has_clear_top_bit(ir::Id id) const {
  const ir::Node& node = function[id];
  if (node.op == Constant) return node.immediate >> (bits_of(node.type) - 1) == 0;
  return node.op == And && function.constant(node.operands[1]) && has_clear_top_bit(node.operands[1]);
}

// The language tests a float's bits, since drivers fold `x != x`. A C compiler does not, and that is one instruction.
std::optional<ir::Id> VectorValuePrinter::tested_for_nan(const ir::Node& comparison) const {
  if (comparison.op != Less && comparison.op != LessEqual) return std::nullopt;
  const ir::Node& magnitude = function[comparison.operands[comparison.op == Less ? 1 : 0]];
  if (magnitude.op != And || function[magnitude.operands[0]].op != Bitcast) return std::nullopt;
  const ir::Id number = function[magnitude.operands[0]].operands[0];
  const DType type = function[number].type;
  const auto is_constant = [&](ir::Id id, std::uint64_t bits) {
    return function.constant(id) == Scalar(magnitude.type, bits);
  };
  const bool is_test = is_float(type) && is_constant(magnitude.operands[1], (1ULL << (bits_of(type) - 1)) - 1) &&
                       is_constant(comparison.operands[comparison.op == Less ? 0 : 1], Scalar::highest(type).bits);
  return is_test ? std::optional(number) : std::nullopt;
}

// Before AVX-512, x86 compares only signed integers. Maths functions compare many magnitudes, for which that serves.
std::string VectorValuePrinter::comparison(const ir::Node& node) const {
  if (const std::optional<ir::Id> number = tested_for_nan(node)) {
    return concat(vector(*number), node.op == Less ? " != " : " == ", vector(*number));
  }
  const DType type = function[node.operands[0]].type;
  const bool may_be_signed = is_unsigned(type) && size_of(type) >= 4 && (node.op == Less || node.op == LessEqual) &&
                             std::ranges::all_of(node.operands, [&](ir::Id k) { return has_clear_top_bit(k); });
  if (!may_be_signed) return expression(node);
  const std::string as_signed = concat("(", signed_name(type), "v)");
  return fill(concat(as_signed, node.op == Less ? "$0 < " : "$0 <= ", as_signed, "$1"), node);
}

std::string VectorValuePrinter::conversion(const ir::Node& cast) const {
  const ir::Id operand = cast.operands[0];
  const DType from = function[operand].type;
  const std::string type = vector_type(cast.type);
  if (from == DType::Bool && size_of(cast.type) >= 4)
    return blended(cast.type, vector(operand), concat("SPLAT(", type, ", 1)"), concat("SPLAT(", type, ", 0)"));
  if (from == DType::Bool || cast.type == DType::Bool) return by_lane(cast);
  if (is_float(from) != is_float(cast.type)) return fill(concat("__builtin_convertvector($0, ", type, ")"), cast);
  if (size_of(from) == size_of(cast.type)) return fill(concat("(", type, ")$0"), cast);
  if (size_of(from) < size_of(cast.type)) return by_lane(cast);
  if (is_float(from)) return with_rounding_kept(cast, fill("__builtin_convertvector($0, f32v)", cast));
  if (cast.type == DType::U16 && narrow_forms.contains(operand)) return symbol("n", operand);
  return fill(concat("TRUNCATED(", type, ", $t, $0)"), cast);
}

std::string VectorValuePrinter::selection(const ir::Node& select) const {
  const ir::Id condition = select.operands[0];
  if (facts(condition).is_uniform()) return scalar(condition) + fill(" ? $1 : $2", select);
  const std::string type = vector_type(select.type);
  std::string blend =
      narrow_forms.contains(condition) && size_of(select.type) == 4
          ? fill(concat("BLEND(", type, ", ", symbol("n", condition), ", $1, $2)"), select)
          : blended(select.type, vector(condition), vector(select.operands[1]), vector(select.operands[2]));
  const ir::Node& test = function[condition];
  if (!is_float(select.type) || test.op != Less) return blend;
  const bool is_least = test.operands[0] == select.operands[1] && test.operands[1] == select.operands[2];
  const bool is_greatest = test.operands[0] == select.operands[2] && test.operands[1] == select.operands[1];
  if (!is_least && !is_greatest) return blend;
  return concat("INSTRUCTION(", type, is_least ? ", minp" : ", maxp", select.type == DType::F32 ? "s" : "d",
                fill(", $1, $2, ", select), blend, ")");
}

std::string VectorValuePrinter::from_halves(const ir::Node& node) const {
  if (narrow_forms.contains(node.operands[0])) return concat("FROM_HALVES(f32v, ", symbol("n", node.operands[0]), ")");
  const ir::Node& bits = function[node.operands[0]];
  const bool is_widened = bits.op == Cast && function[bits.operands[0]].type == DType::U16;
  return is_widened ? fill("FROM_HALVES(f32v, $0)", bits) : fill("FROM_HALVES(f32v, TRUNCATED(u16v, u16, $0))", node);
}

std::string VectorValuePrinter::vector_expression(const ir::Node& node) const {
  const ScopedValue spelled(spelling, Spelling::Vector);
  const DType from = function[node.operands[0]].type;
  const std::string type = vector_type(node.type);
  if (ir::is_comparison(node.op) && from != DType::Bool) return as_mask(comparison(node), from);
  switch (node.op) {
    case Equal: return fill("~($0 ^ $1)", node);
    case NotEqual: return fill("$0 ^ $1", node);
    case MultiplyHigh: return from == DType::U64 ? fill("HIGH_PRODUCTS($0, $1)", node) : by_lane(node);
    case Not: return fill("~$0", node);
    case Bitcast: return fill(concat("(", type, ")$0"), node);
    case Cast: return conversion(node);
    case Select: return selection(node);
    case HalfToFloat: return from_halves(node);
    case Min:
    case Max: {
      const std::string first = vector(node.operands[node.op == Min ? 0 : 1]);
      const std::string second = vector(node.operands[node.op == Min ? 1 : 0]);
      std::string blend = fill(concat("BLEND(", type, ", $0 < $1, ", first, ", ", second, ")"), node);
      if (size_of(node.type) != 4) return blend;
      return concat("INSTRUCTION(", type, node.op == Min ? ", pmin" : ", pmax", is_signed(node.type) ? "sd" : "ud",
                    fill(", $0, $1, ", node), blend, ")");
    }
    case Abs:
      return fill(concat("(", type, ")((", unsigned_name(from), "v)$0 & (", unsigned_name(from), ")-1 >> 1)"), node);
    case ShiftLeft:
    case ShiftRight: {
      const ir::Id places = node.operands[1];
      return fill(node.op == ShiftLeft ? "$0 << " : "$0 >> ", node) +
             (facts(places).is_uniform() ? scalar(places) : concat("BY_LANE(", type, ", ", in_lane(places), ")"));
    }
    case MultiplyAdd: {
      const std::string operands = fill(concat(node.type == DType::F32 ? "s" : "d", ", $0, $1, $2"), node);
      const ScopedValue by_lanes(spelling, Spelling::Lane);
      return concat("FUSED(", type, ", ", operands, ", ", expression(node), ")");
    }
    case Variable:
    case Read:
    case Negate:
    case Add:
    case Subtract:
    case Multiply:
    case Divide:
    case Remainder:
    case And:
    case Or:
    case Xor: return expression(node);
    default: return by_lane(node);
  }
}

std::string VectorValuePrinter::stride_expression(const ir::Node& node) const {
  std::string a = stride(node.operands[0]);
  const std::string b = stride(node.operands.back());
  const auto first = [&](std::string_view pattern) { return filled(Spelling::Scalar, pattern, node); };
  switch (node.op) {
    case Add: return concat(a, " + ", b);
    case Subtract: return concat(a, " - ", b);
    case Multiply: return facts(node.operands[0]).is_uniform() ? b + first(" * $0") : a + first(" * $1");
    case ShiftLeft: return a + first(" << $1");
    case Select: return concat(first("$0 ? "), stride(node.operands[1]), " : ", b);
    case Negate: return "-" + a;
    default: return a;
  }
}

std::string VectorValuePrinter::signed_stride(ir::Id id) const {
  return concat("(i64)(", signed_name(function[id].type), ")", stride(id));
}

/// Whether a value does not wrap around between the first lane and the last.
std::string VectorValuePrinter::is_steady(ir::Id id) const {
  if (!facts(id).is_linear() || id == loop->shapes.loop) return "1";
  const std::string falls = concat("(", in_last_lane(in_lane(id)), " < ", scalar(id), ")");
  if (facts(id).stride) return facts(id).stride < 0 ? falls : "!" + falls;
  const std::int64_t largest = passes::largest_steady_stride(function[id].type);
  return concat(stride(id), " + ", largest, " <= ", 2 * largest, " && ", falls, " == (", signed_stride(id), " < 0)");
}

// Without a wrap a comparison is monotonic in the lane, so what holds at both ends holds in between.
std::string VectorValuePrinter::agreement(ir::Id id) const {
  const ir::Node& node = function[id];
  std::string test = "1";
  for (const ir::Id used : node.operands)
    test = both(test, facts(used).shape == LaneShape::RangeTest ? symbol("a", used) : is_steady(used));
  if (!ir::is_comparison(node.op)) return test;
  return both(test, concat(scalar(id), " == ", in_last_lane(in_lane(id))));
}

bool VectorValuePrinter::is_reversed(const ir::Node& access) const {
  return passes::byte_stride(function, loop->shapes, access) == -static_cast<std::int64_t>(size_of(access.type));
}

std::string VectorValuePrinter::consecutive_if(const ir::Node& access, const std::string& mask) const {
  const ir::Id index = access.operands[0];
  if (!facts(index).is_linear()) return "0";
  const ir::Memory& memory = function.memory_of(access);
  std::string test = mask.empty() ? "1" : concat("ALL(", mask, ")");
  // Only in a buffer can the items on both sides of a wrap be in range.
  if (memory.space == ir::Space::Buffer && size_of(function[index].type) == 4) test = both(test, is_steady(index));
  if (!facts(index).stride)
    return both(test, concat(stride(index), " == ", size_of(access.type) / size_of(memory.type)));
  const bool is_forward = passes::byte_stride(function, loop->shapes, access) == size_of(access.type);
  return is_forward || is_reversed(access) ? test : "0";
}

bool VectorValuePrinter::is_strided(const ir::Node& access, const std::string& mask) const {
  const ir::Id index = access.operands[0];
  return mask.empty() && facts(index).is_linear() && !facts(index).stride && size_of(function[index].type) == 8;
}

std::string VectorValuePrinter::strided(const ir::Node& access, std::string_view before, std::string_view after) const {
  return concat(filled(Spelling::Scalar, "FROM_ADDRESS(&$m[$0], ", access), "(", before, "_first[_lane * ",
                signed_stride(access.operands[0]), "]", after, "))");
}

std::string VectorValuePrinter::vector_load(const ir::Node& load, const std::string& mask) const {
  const std::string type = vector_type(load.type);
  const std::string address = concat("&", memory_name(load.immediate), "[");
  const ir::Id index = load.operands[0];
  // An inactive lane reads item 0, which exists since some lane is active.
  const std::string kept = mask.empty() ? "" : concat(" & ", mask, "[_lane]");
  std::string gathered =
      concat("BY_LANE(", type, ", LOAD(", name_of(load.type), ", ", address, in_lane(index), kept, "]))");
  if (is_strided(load, mask))
    gathered = strided(load, concat("BY_LANE(", type, ", LOAD(", name_of(load.type), ", &"), "))");
  if (facts(index).is_linear() && !facts(index).stride && mask.empty())
    gathered = concat(stride(index), " == 0 ? SPLAT(", type, ", ", expression(load), ") : ", gathered);
  const std::string test = consecutive_if(load, mask);
  if (test == "0") return gathered;
  const std::string whole =
      is_reversed(load) ? concat("REVERSED(", type, ", LOAD(", type, ", ", address, in_last_lane(in_lane(index)), "]))")
                        : concat("LOAD(", type, ", ", address, scalar(index), "])");
  return test == "1" ? whole : concat(test, " ? ", whole, " : ", gathered);
}

std::string VectorValuePrinter::whole_store(const ir::Node& store) const {
  const std::string address = concat("STORE(&", memory_name(store.immediate), "[");
  const std::string items = vector(store.operands[1]);
  if (!is_reversed(store)) return concat(address, scalar(store.operands[0]), "], ", items, ")");
  return concat(address, in_last_lane(in_lane(store.operands[0])), "], REVERSED(", vector_type(store.type), ", ", items,
                "))");
}

}  // namespace treadle::codegen
