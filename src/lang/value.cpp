#include "treadle/lang/value.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/rules.hpp"
#include "lang/trace.hpp"

namespace treadle {

Value<Any>::Value(Scalar constant, const Where& where)
    : Value(Trace::current(where).emit(
          {.op = ir::Op::Constant, .type = constant.type, .immediate = constant.bits, .where = where})) {}

Value<> Operand::as(DType wanted) const {
  if (is_literal) {
    if (const auto adapted = literal.adapted(wanted)) return Value<>(*adapted, where);
    ir::reject(where, concat("the literal ", literal.text(), " is not a value of ", name_of(wanted)));
  }
  if (value.type() == wanted || value.empty()) return value;
  if (value.type() == DType::U32 && wanted == DType::Index) return cast(*this, wanted);
  ir::reject(where, concat("expected ", name_of(wanted), " but got ", name_of(value.type()),
                           wanted == DType::Bool ? "; compare it with 0" : "; convert it with cast()"));
}

namespace lang {

Value<> declare_variable(const Value<>& initial, const Where& where) {
  return Trace::current(where).emit({.op = ir::Op::Variable, .type = initial.type(), .where = where}, {initial});
}

Value<> read_variable(const Value<>& variable, const Where& where) {
  return Trace::current(where).emit({.op = ir::Op::Read, .type = variable.type(), .where = where}, {variable});
}

void write_variable(const Value<>& variable, const Operand& value) {
  Trace::current(value.where)
      .emit({.op = ir::Op::Write, .type = variable.type(), .where = value.where},
            {variable, value.as(variable.type())});
}

void update_variable(const Value<>& variable, ir::Op op, const Operand& value) {
  write_variable(variable, {binary(op, read_variable(variable, value.where), value, value.where), value.where});
}

}  // namespace lang

TupleVar::TupleVar(const Tuple& initial, const Where& where)
    : slots_(map_list(initial, [&](const Value<>& value) { return lang::declare_variable(value, where); })) {}

Tuple TupleVar::get(const Where& where) const {
  return map_list(slots_, [&](const Value<>& slot) { return lang::read_variable(slot, where); });
}

void TupleVar::set(const Tuple& values, const Where& where) {
  if (values.size() != slots_.size()) {
    ir::reject(where, concat("expected a tuple of ", slots_.size(), " values but got ", values.size()));
  }
  for (std::size_t k = 0; k < slots_.size(); ++k) lang::write_variable(slots_[k], {values[k], where});
}

Tuple constants(const std::vector<Scalar>& numbers, const Where& where) {
  return map_list(numbers, [&](Scalar number) { return Value<>(number, where); });
}

std::vector<DType> types_of(const Tuple& values) {
  return map_list(values, [](const Value<>& value) { return value.type(); });
}

}  // namespace treadle
