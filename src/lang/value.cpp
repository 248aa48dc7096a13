#include "treadle/lang/value.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/rules.hpp"
#include "lang/trace.hpp"

namespace treadle {

Value<Any>::Value(Scalar constant, const Where& where)
    : Value(Trace::current(where).emit(
          {.op = ir::Op::Constant, .type = constant.type, .immediate = constant.bits, .where = where})) {}

std::uint32_t Value<Any>::checked_assignment(const Value& other) const {
  Trace* trace = Trace::newest();
  return trace == nullptr ? other.branch_assignment_ : trace->check_assignment(*this, other);
}

Value<> Operand::as(DType wanted) const {
  if (is_literal) {
    if (const auto adapted = literal.adapted(wanted)) return Value<>(*adapted, where);
    ir::reject(where, concat("the literal ", literal.text(), " is not a value of ", name_of(wanted)));
  }
  if (value.type() == wanted || value.empty()) return value;
  if (value.type() == DType::UIndex && wanted == DType::Index) {
    return Trace::current(where).emit({.op = ir::Op::Position, .type = wanted, .where = where}, {value});
  }
  const bool wants_position = wanted == DType::Index || wanted == DType::UIndex;
  if (wants_position && (value.type() == DType::U32 || value.type() == DType::Index)) return cast(*this, wanted);
  ir::reject(where, concat("expected ", name_of(wanted), " but got ", name_of(value.type()),
                           wanted == DType::Bool ? "; compare it with 0" : "; convert it with cast()"));
}

Tuple constants(const std::vector<Scalar>& numbers, const Where& where) {
  return map_list(numbers, [&](Scalar number) { return Value<>(number, where); });
}

std::vector<DType> types_of(const Tuple& values) {
  return map_list(values, [](const Value<>& value) { return value.type(); });
}

}  // namespace treadle
