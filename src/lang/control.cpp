#include "treadle/lang/control.hpp"

#include <set>

#include "base/text.hpp"
#include "ir/rules.hpp"
#include "lang/trace.hpp"

namespace treadle {
namespace {

DType counter_type(const Range& range) {
  std::optional<DType> type;
  for (const Operand* bound : {&range.begin, &range.end, &range.step}) {
    if (!bound->is_literal && (!type || bound->type() == DType::Index)) type = bound->type();
  }
  return type.value_or(DType::U32);
}

void jump(ir::Op op, const Where& where) { Trace::current(where).emit({.op = op, .where = where}); }

}  // namespace

Branch if_(const Operand& condition, const Body& body) {
  Trace& trace = Trace::current(condition.where);
  const ir::Id node = trace.id_of(
      trace.emit({.op = ir::Op::If, .blocks = {{}, {}}, .where = condition.where}, {condition.as(DType::Bool)}));
  trace.fill_block(node, 0, body);
  return Branch(node);
}

void Branch::else_(const Body& body, const Where& where) const {
  Trace& trace = Trace::current(where);
  if (!trace.is_last_statement(node_)) ir::reject(where, "else_() does not follow its if_() directly");
  trace.fill_block(node_, 1, body);
}

void switch_(const Operand& value, const std::vector<Case>& cases, const Body& otherwise) {
  if (!is_integer(value.type()))
    ir::reject(value.where, concat("switch_: takes an integer, not ", name_of(value.type())));
  const Value<> key = value.as(value.type());
  std::set<std::uint64_t> seen;
  // The branches stand side by side, since hundreds within each other would pass what compilers can nest.
  Value<bool> matched = false;
  for (const Case& each : cases) {
    Value<bool> matches = false;
    for (const Literal& label : each.labels) {
      matches = matches || key == Operand(label.number, label.where);
      if (!seen.insert(label.number.adapted(key.type()).value_or(Scalar()).bits).second) {
        ir::reject(label.where, concat("switch_: the label ", label.number.text(), " comes twice"));
      }
    }
    if_({matches, value.where}, each.body);
    matched = matched || matches;
  }
  if (otherwise) if_({!matched, value.where}, otherwise);
}

Value<bool> and_(const Operand& left, const std::function<Value<>()>& right) {
  Var<bool> result(left);
  if_(left, [&] { result = Operand(right(), left.where); });
  return result.get(left.where);
}

Value<bool> or_(const Operand& left, const std::function<Value<>()>& right) {
  Var<bool> result(left);
  if_({!left.as(DType::Bool), left.where}, [&] { result = Operand(right(), left.where); });
  return result.get(left.where);
}

void for_(const Range& range, const std::function<void(const Value<>&)>& body) {
  const Where& where = range.begin.where;
  Trace& trace = Trace::current(where);
  if (range.step.is_literal && range.step.literal.as_double() <= 0) {
    ir::reject(where, concat("for_: the step is ", range.step.literal.text(), "; it must be positive"));
  }
  const DType type = counter_type(range);
  const Value<> counter = trace.emit({.op = ir::Op::For,
                                      .type = type,
                                      .immediate = static_cast<std::uint64_t>(range.unroll),
                                      .blocks = std::vector<ir::Block>(1),
                                      .where = where},
                                     {range.begin.as(type), range.end.as(type), range.step.as(type)});
  trace.fill_block(trace.id_of(counter), 0, [&] { body(counter); });
}

void loop_(const Body& body, const Where& where) {
  Trace& trace = Trace::current(where);
  const Value<> loop = trace.emit({.op = ir::Op::Loop, .blocks = std::vector<ir::Block>(1), .where = where});
  trace.fill_block(trace.id_of(loop), 0, body);
}

void while_(const std::function<Value<>()>& condition, const Body& body, const Where& where) {
  loop_(
      [&] {
        if_({!Value<bool>(condition(), where), where}, [&] { break_(where); });
        body();
      },
      where);
}

void break_(const Where& where) { jump(ir::Op::Break, where); }
void continue_(const Where& where) { jump(ir::Op::Continue, where); }
void return_(const Where& where) { jump(ir::Op::Return, where); }

void check(const Operand& condition, const std::string& message) {
  Trace& trace = Trace::current(condition.where);
  if_({!condition.as(DType::Bool), condition.where},
      [&] { trace.emit({.op = ir::Op::Fail, .immediate = trace.message(message), .where = condition.where}); });
}

void strictly(const Body& body, const Where& where) {
  const ScopedValue strict(Trace::current(where).strict, true);
  body();
}

}  // namespace treadle
