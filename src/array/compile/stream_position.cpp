#include "array/compile/call_trace.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/lang/operators.hpp"

namespace treadle {

using lazy::CallTrace;

StreamPosition::StreamPosition(std::uint64_t start)
    : state_(std::make_shared<State>(start, CallTrace::number_of_own())) {}

std::uint64_t StreamPosition::get() const { return state_->position; }
void StreamPosition::set(std::uint64_t position) { state_->position = position; }

void StreamPosition::belongs_to(const Array& key) const {
  CallTrace* trace = CallTrace::own();
  if (trace == nullptr) return;
  const auto lock = lazy::lock_graph();
  trace->note_stream(state_, *key.node());
}

Array StreamPosition::operand_for(const Array& key) const {
  static const Formula shifted("random", [](const Value<>& traced, const Value<>& shift) { return traced + shift; });
  Array position = Array::constant({get(), {}}, uint64);
  if (CallTrace::own() == nullptr) return position;
  belongs_to(key);
  const auto lock = lazy::lock_graph();
  const std::optional<Array> shift = CallTrace::own()->shift_of_stream(*key.node());
  return shift ? shifted(position, *shift) : position;
}

}  // namespace treadle
