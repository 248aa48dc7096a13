#include "treadle/ops/table.hpp"

#include <algorithm>
#include <unordered_map>

#include "array/record/node.hpp"
#include "array/record/reference.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/shaping/memory_order.hpp"
#include "ops/table/row.hpp"
#include "treadle/base/error.hpp"

namespace treadle::table {
namespace {

std::unordered_map<std::string_view, Operation>& rows_by_name() {
  static std::unordered_map<std::string_view, Operation> rows;
  return rows;
}

std::string form_text(Form form) {
  constexpr std::array words = {"other", "truth",  "integer", "real",   "text",
                                "dtype", "device", "array",   "target", "subscript"};
  return concat(std::string(form.list_depth, '['), words.at(static_cast<std::size_t>(form.takes)),
                std::string(form.list_depth, ']'), form.is_optional ? "?" : "");
}

/// Those of the references, or none if row-major order suits them all.
std::vector<ArrayLayout> layouts_if_transposed(std::span<Datum> arguments) {
  const auto is_transposed = [](Datum& argument) {
    const ArrayRef* reference = argument.get_if<ArrayRef>();
    return reference != nullptr && !reference->has_axes_in_order();
  };
  std::vector<ArrayLayout> layouts;
  if (std::ranges::none_of(arguments, is_transposed)) return layouts;
  for (Datum& argument : arguments) {
    if (const ArrayRef* reference = argument.get_if<ArrayRef>()) layouts.push_back(reference->layout());
  }
  return layouts;
}

/// What scripts/generate.py makes Python's functions from.
auto documented_operations() {
  using Text = std::string_view;
  std::vector<std::tuple<Text, Text, Text, std::vector<std::string>, std::string>> described;
  for (const Text name : operation_names()) {
    const Operation& row = operation(name);
    if (row.doc.empty()) continue;
    described.emplace_back(name, row.names, row.doc, map_list(row.parameters, form_text), form_text(row.result));
  }
  return described;
}

const Rows own_rows = {{"documented_operations", documented_operations, "-> (name, names, doc, forms, result)..."}};

}  // namespace

Rows::Rows(ResultTraits traits, std::initializer_list<Row> rows) {
  for (Operation row : std::vector<Operation>(rows.begin(), rows.end())) {
    row.traits = traits;
    if (!rows_by_name().emplace(row.name, row).second) throw Error(concat("two operations are named ", row.name));
  }
}

std::vector<std::string_view> Operation::parameter_names() const {
  std::vector<std::string_view> found;
  for_each_parameter_name(names, [&](std::string_view one) { found.push_back(one); });
  return found;
}

std::string Operation::signature() const {
  const std::vector<std::string_view> named = parameter_names();
  const auto entry = [&](std::size_t k) { return concat(named[k], ": ", form_text(parameters[k])); };
  const std::string_view results = names.substr(std::min(names.find("->"), names.size()));
  return concat(name, "(", join(make_list(named.size(), entry)), results.empty() ? ")" : ") ", results);
}

Datum Operation::operator()(std::span<Datum> arguments) const {
  if (arguments.size() != parameters.size()) {
    throw TypeError(concat(name, ": takes ", parameters.size(), " arguments, not ", arguments.size()));
  }
  const std::vector<ArrayLayout> order =
      traits.keeps_order ? layouts_if_transposed(arguments) : std::vector<ArrayLayout>();
  Datum result = adaptor(*this, arguments.data());
  if (const auto* array = result.get_if<Array>()) {
    if (!order.empty()) return {ops::in_order_of(*array, order)};
    if (traits.stays_array && array->ndim() == 0) return {ArrayRef(detach(*array))};
  }
  return result;
}

Array Operation::apply(std::span<const Operand> operands) const {
  if (!takes_only_arrays || operands.size() != parameters.size()) {
    throw TypeError(concat(signature(), " cannot be applied to ", operands.size(), " arrays"));
  }
  // Reading each reference and recording the result would otherwise take the lock in turn.
  std::optional<lazy::GraphLock> lock(std::in_place);
  std::array<Array, 2> copies;
  const auto value = [&](std::size_t k) -> const Array& {
    const auto* reference = std::get_if<ArrayRef>(&operands[k]);
    if (reference == nullptr) return std::get<Array>(operands[k]);
    return reference->is_view() ? copies.at(k) = reference->value() : reference->base()->value();
  };
  const Array* first = &value(0);
  const Array* last = operands.size() == 1 ? first : &value(1);
  // The operation may wait for a count, and other threads must be able to record meanwhile.
  if (first->is_counted() || last->is_counted()) {
    copies = {Array(*first), Array(*last)};
    first = &copies.front();
    last = &copies.back();
    lock.reset();
  }
  return operands.size() == 1 ? reinterpret_cast<Unary>(function)(*first)
                              : reinterpret_cast<Binary>(function)(*first, *last);
}

const Operation& operation(std::string_view name) {
  const auto found = rows_by_name().find(name);
  if (found == rows_by_name().end()) throw UnsupportedError(concat("Treadle has no operation named ", name));
  return found->second;
}

std::vector<std::string_view> operation_names() {
  std::vector<std::string_view> names;
  for (const auto& [name, row] : rows_by_name()) names.push_back(name);
  std::ranges::sort(names);
  return names;
}

}  // namespace treadle::table
