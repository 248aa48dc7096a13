#include "treadle/lang/control.hpp"

#include <set>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/rules.hpp"
#include "lang/failure.hpp"
#include "lang/trace.hpp"
#include "treadle/lang/front_end.hpp"

namespace treadle {
namespace {

bool is_negative_literal(const Operand& bound) { return bound.is_literal && bound.literal.as_double() < 0; }

DType counter_type(const Range& range) {
  DType type = DType::U32;
  for (const Operand* bound : {&range.begin, &range.end, &range.step}) {
    if (!bound->is_literal && (type == DType::U32 || bound->type() == DType::UIndex)) type = bound->type();
  }
  const bool is_below_zero = is_negative_literal(range.begin) || is_negative_literal(range.end);
  return type == DType::U32 && is_below_zero ? DType::Index : type;
}

void jump(ir::Op op, const Where& where) { Trace::current(where).emit({.op = op, .where = where}); }

void require_last_statement(Trace& trace, ir::Id branch, const Where& where) {
  if (!trace.is_last_statement(branch)) ir::reject(where, "else_() does not follow its if_() directly");
}

}  // namespace

namespace lang {

void trace_at(const Where& where) { Trace::current(where).pinned = where; }

void keep_loops_from_unused_items() {
  const bool loops = Trace::current().function.any_node([](const ir::Node& node) { return ir::is_loop(node.op); });
  if (loops) check(true, "this check cannot fail");
}

OpenBlock::OpenBlock(const Value<>& owner, std::size_t block, const Where& where) : owner_(owner), counter_(owner) {
  Trace::current(where).enter_block(Trace::position_of(owner), block);
}

OpenBlock OpenBlock::of_if(const Operand& condition) {
  const Where& where = condition.where;
  Trace& trace = Trace::current(where);
  return {trace.emit({.op = ir::Op::If, .blocks = {{}, {}}, .where = where}, {condition.as(DType::Bool)}), 0, where};
}

OpenBlock OpenBlock::of_else(const OpenBlock& branch, const Where& where) {
  require_last_statement(Trace::current(where), Trace::position_of(branch.owner_), where);
  return {branch.owner_, 1, where};
}

OpenBlock OpenBlock::of_for(const Range& range) {
  const Where& where = range.begin.where;
  Trace& trace = Trace::current(where);
  if (range.step.is_literal && range.step.literal.as_double() == 0) ir::reject(where, "for_: the step is 0");
  const DType type = counter_type(range);
  const auto counting_up = [&](const Tuple& bounds) {
    const ir::Node loop = {.op = ir::Op::For,
                           .type = type,
                           .immediate = static_cast<std::uint64_t>(range.unroll),
                           .blocks = std::vector<ir::Block>(1),
                           .where = where};
    return OpenBlock(trace.emit(loop, bounds), 0, where);
  };
  const Value<> begin = range.begin.as(type);
  const Value<> end = range.end.as(type);
  const bool may_count_down = range.step.is_literal ? is_negative_literal(range.step) : is_signed(range.step.type());
  if (!may_count_down || !is_integer(type)) return counting_up({begin, end, range.step.as(type)});

  // A loop of the IR counts up. Inverting every bit reverses the order of the integers, and cannot overflow.
  const Value<> step = range.step.as(range.step.type());
  const Value<> inverted = select(step < 0, ~cast(0, type), 0);
  OpenBlock block = counting_up({begin ^ inverted, end ^ inverted, cast(abs(step), type)});
  block.counter_ = block.owner_ ^ inverted;
  return block;
}

OpenBlock OpenBlock::of_loop(const Where& where) {
  return {Trace::current(where).emit({.op = ir::Op::Loop, .blocks = std::vector<ir::Block>(1), .where = where}), 0,
          where};
}

void OpenBlock::close(const Where& where) const {
  Trace::current(where).leave_block(Trace::position_of(owner_), where);
}

}  // namespace lang

Branch if_(const Operand& condition, const Body& body) {
  const lang::OpenBlock block = lang::OpenBlock::of_if(condition);
  body();
  block.close(condition.where);
  return Branch(Trace::position_of(block.counter()));
}

void Branch::else_(const Body& body, const Where& where) const {
  Trace& trace = Trace::current(where);
  require_last_statement(trace, node_, where);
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
  const lang::OpenBlock block = lang::OpenBlock::of_for(range);
  body(block.counter());
  block.close(range.begin.where);
}

void loop_(const Body& body, const Where& where) {
  const lang::OpenBlock block = lang::OpenBlock::of_loop(where);
  body();
  block.close(where);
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

void lang::check_with_values(const Operand& condition, const std::string& format, const Tuple& values) {
  Trace& trace = Trace::current(condition.where);
  if_({!condition.as(DType::Bool), condition.where}, [&] {
    Tuple words;
    for (const Value<>& value : values) words = joined(std::move(words), pack_words({value}));
    trace.emit({.op = ir::Op::Fail, .immediate = trace.message(format), .where = condition.where}, words);
  });
}

void check(const Operand& condition, const std::string& message) { lang::check_with_values(condition, message, {}); }

bool lang::exchange_relaxed(bool relaxes) { return std::exchange(Trace::current().relaxed, relaxes); }

lang::RelaxedScope::RelaxedScope(const Where& where)
    : relaxed_(Trace::current(where).relaxed), outer_(std::exchange(relaxed_, true)) {}

void strictly(const Body& body, const Where& where) {
  const ScopedValue strict(Trace::current(where).strict, true);
  body();
}

}  // namespace treadle
