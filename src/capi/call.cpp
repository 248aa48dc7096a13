#include "base/text.hpp"
#include "capi/arguments.hpp"
#include "capi/handles.hpp"
#include "capi/results.hpp"
#include "capi/status.hpp"

namespace treadle::capi {
namespace {

void check_argument_count(const table::Operation& operation, std::size_t count) {
  const std::size_t most = operation.parameters.size();
  if (count > most) throw TypeError(concat(operation.signature(), " takes ", most, " arguments, not ", count));
  for (std::size_t k = count; k < most; ++k) {
    if (operation.parameters[k].is_optional) continue;
    throw TypeError(concat(operation.signature(), " lacks its argument ", operation.parameter_names()[k]));
  }
}

/// A handle is a value, so the operation writes to a base of its own, which then replaces the slot's array.
table::Datum change_target(const table::Operation& operation, table::List& arguments, Slot& target) {
  const std::scoped_lock lock(target.mutex);
  const ArrayRef reference(detach(target.array));
  arguments[0].held = reference;
  table::Datum result = operation(arguments);
  target.array = reference;
  return result;
}

table::Datum run_operation(const table::Operation& operation, std::span<const treadle_value> values) {
  check_argument_count(operation, values.size());
  const bool has_target = !values.empty() && operation.parameters[0].takes == table::Takes::Target;
  table::List arguments(operation.parameters.size());
  for (std::size_t k = has_target ? 1 : 0; k < values.size(); ++k) arguments[k] = datum_from(values[k], operation.name);
  if (!has_target) return operation(arguments);
  if (values[0].kind != TREADLE_ARRAY) throw TypeError(concat(operation.name, ": can only change an array"));
  return change_target(operation, arguments, *slot_of(values[0].as.array, operation.name));
}

}  // namespace

extern "C" treadle_status treadle_call(const char* name, const treadle_value* arguments, size_t count,
                                       treadle_value* result) {
  return guarded([&] {
    require(name, "treadle_call", "the name");
    require(arguments, name, "the arguments", count);
    table::Datum made = run_operation(table::operation(name), {arguments, count});
    if (result != nullptr) *result = result_from(std::move(made));
  });
}

}  // namespace treadle::capi
