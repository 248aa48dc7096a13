#include "treadle/lang/variable.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/rules.hpp"
#include "lang/trace.hpp"
#include "treadle/lang/composite_variable.hpp"

namespace treadle {
namespace {

void require_size(const Tuple& values, std::size_t size, const Where& where) {
  if (values.size() != size) ir::reject(where, concat("expected a tuple of ", size, " values but got ", values.size()));
}

}  // namespace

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

Variable::Variable(const Value<>& initial, const Where& where)
    : storage_(std::make_shared<Value<>>(declare_variable(initial, where))), where_(where) {}

// NOLINTNEXTLINE(performance-move-constructor-init, cert-oop11-cpp): the source keeps its storage, to be assigned to.
Variable::Variable(Variable&& other) noexcept : storage_(other.storage_), where_(other.where_) {
  was_moved_from_ = std::exchange(other.was_moved_from_, true);
}

void Variable::write(const Operand& value) {
  if (std::exchange(was_moved_from_, false) && storage_.use_count() > 1) {
    const std::shared_ptr<Value<>> targets = std::exchange(storage_, std::make_shared<Value<>>(*storage_));
    // Constructed afresh, since this is not an assignment that the kernel's author wrote.
    std::construct_at(targets.get(), declare_variable(read(value.where), value.where));
  }
  write_variable(*storage_, value);
}

void Variable::update(ir::Op op, const Operand& value) {
  write({binary(op, read(value.where), value, value.where), value.where});
}

Variables::Variables(const Tuple& initial, const Where& where) {
  for (const Value<>& value : initial) variables_.emplace_back(value, where);
}

Variables::Variables(Variables&& other) noexcept
    : variables_(std::move_iterator(other.variables_.begin()), std::move_iterator(other.variables_.end())) {}

Tuple Variables::read(const Where& where) const {
  return map_list(variables_, [&](const Variable& variable) { return variable.read(where); });
}

void Variables::write(const Tuple& values, const Where& where) {
  require_size(values, variables_.size(), where);
  for (std::size_t k = 0; k < values.size(); ++k) variables_[k].write({values[k], where});
}

}  // namespace lang

TupleVar::TupleVar(const Tuple& initial, const Where& where)
    : slots_(map_list(initial, [&](const Value<>& value) { return lang::declare_variable(value, where); })) {}

Tuple TupleVar::get(const Where& where) const {
  return map_list(slots_, [&](const Value<>& slot) { return lang::read_variable(slot, where); });
}

void TupleVar::set(const Tuple& values, const Where& where) {
  require_size(values, slots_.size(), where);
  for (std::size_t k = 0; k < slots_.size(); ++k) lang::write_variable(slots_[k], {values[k], where});
}

}  // namespace treadle
