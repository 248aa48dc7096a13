// Control flow that depends on a kernel's values. A host `if` or `for` specialises or unrolls instead.
#pragma once

#include <functional>
#include <string>

#include "treadle/lang/operators.hpp"

namespace treadle {

/// Code to trace. It is called once, at once.
using Body = std::function<void()>;

/// What if_() gives.
class Branch {
 public:
  /// Runs where the condition does not hold. It must follow its if_() directly.
  void else_(const Body& body, const Where& where = Where::current()) const;

 private:
  friend Branch if_(const Operand& condition, const Body& body);
  explicit Branch(std::uint32_t node) : node_(node) {}

  std::uint32_t node_;
};

/// Runs `body` in the threads where the bool holds. A Value that is made inside ends there; carry it out in a Var.
Branch if_(const Operand& condition, const Body& body);

/// A branch of switch_(). Labels take the value's type, and one that comes twice throws KernelError.
struct Case {
  Case(Literal label, Body body) : labels{label}, body(std::move(body)) {}
  Case(std::initializer_list<Literal> labels, Body body) : labels(labels), body(std::move(body)) {}

  std::vector<Literal> labels;
  Body body;
};

/// Runs the one case that has the integer among its labels, or else `otherwise`. No case falls through, and break_()
/// still leaves the loop around it.
void switch_(const Operand& value, const std::vector<Case>& cases, const Body& otherwise = nullptr);

/// && and || that run their right side only where the left does not decide.
Value<bool> and_(const Operand& left, const std::function<Value<>()>& right);
Value<bool> or_(const Operand& left, const std::function<Value<>()>& right);

/// The counter values begin, begin + step, ... up to end, or with a negative step down to it, and without it. The
/// counter never wraps. Its type is that of the traced bounds, or u32 if all are literals; a negative bound widens a
/// u32 to Index.
struct Range {
  Operand begin;
  Operand end;
  Operand step = 1;
  Unroll unroll = Unroll::IfSmall;
};

/// Gives `body` the counter. The bounds are worked out once, before the first turn.
void for_(const Range& range, const std::function<void(const Value<>&)>& body);
inline void for_(const Operand& begin, const Operand& end, const std::function<void(const Value<>&)>& body) {
  for_({begin, end}, body);
}

/// Repeats until break_().
void loop_(const Body& body, const Where& where = Where::current());
/// `condition` gives a bool, and runs before each turn.
void while_(const std::function<Value<>()>& condition, const Body& body, const Where& where = Where::current());

/// These act on the innermost loop. Outside any, the kernel is refused with KernelError.
void break_(const Where& where = Where::current());
void continue_(const Where& where = Where::current());
/// Ends the thread.
void return_(const Where& where = Where::current());

/// Where `condition` is false, the stream's next read or wait throws ExecutionError with `message`. The thread goes on.
void check(const Operand& condition, const std::string& message);

namespace lang {

/// While it lives, float arithmetic is traced as relaxed() traces it.
class RelaxedScope {
 public:
  explicit RelaxedScope(const Where& where = Where::current());
  RelaxedScope(const RelaxedScope&) = delete;
  RelaxedScope& operator=(const RelaxedScope&) = delete;
  ~RelaxedScope() { relaxed_ = outer_; }

 private:
  bool& relaxed_;
  bool outer_;
};

}  // namespace lang

/// Traces `body` and gives its result. WebGPU's drivers may reassociate, contract and fold its float arithmetic, which
/// saves the integer instruction a result that keeps it as written. Other devices compute the same either way.
template <class Traced>
auto relaxed(const Traced& body, const Where& where = Where::current()) {
  const lang::RelaxedScope scope(where);
  return body();
}

/// Traces `body` with every float result opaque, so that it stays as written even where a caller asks for relaxed().
void strictly(const Body& body, const Where& where = Where::current());

}  // namespace treadle
