// Python's functions of numbers, as elementwise operations and as the operators of reductions and scans.
//
// Each is traced here and now, so that the array layer never calls Python while it holds its own lock.
#include "treadle/array/formula.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "array_object.hpp"
#include "language.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/lang/front_end.hpp"

namespace treadle::python {
namespace {

Function traced_function(const std::vector<std::string_view>& type_names, const nb::callable& body) {
  std::vector<DType> types(type_names.size());
  std::ranges::transform(type_names, types.begin(), dtype_from);
  return {types, [&](const Tuple& inputs) {
            auto results = nb::cast<Tuple>(body(inputs));
            lang::keep_loops_from_unused_items();
            return results;
          }};
}

/// Gives what `work` makes of the arrays' values, without Python's lock.
template <class Work>
nb::list on_arrays(const nb::list& objects, const Work& work) {
  table::List given;
  for (const nb::handle object : objects) given.push_back(ArrayObject::from(object).datum());
  std::vector<Array> results = released([&] {
    std::vector<Array> arrays;
    for (table::Datum& held : given) arrays.push_back(ArrayObject::reference_in(std::move(held)).value());
    return work(arrays);
  });
  nb::list wrapped;
  for (Array& result : results) wrapped.append(ArrayObject::wrap_result(std::move(result)));
  return wrapped;
}

/// Inlines the function, and keeps `count` of its results from `first`.
Callable results_of(const Function& function, std::ptrdiff_t first, std::ptrdiff_t count) {
  return [=](const Tuple& inputs) {
    const Tuple all = function(inputs);
    return Tuple(all.begin() + first, all.begin() + first + count);
  };
}

Monoid monoid_of(const Function& function, const nb::list& identity) {
  std::vector<Scalar> numbers;
  for (const nb::handle number : identity) numbers.push_back(number_from(number));
  return {numbers, results_of(function, 0, std::ssize(numbers))};
}

}  // namespace

void bind_formula(nb::module_& module) {
  nb::class_<Function>(module, "Function")
      .def("__init__", [](Function* function, const std::vector<std::string_view>& types,
                          const nb::callable& body) { new (function) Function(traced_function(types, body)); })
      .def("formula", [](const Function& function, const std::string& name, std::ptrdiff_t first,
                         std::ptrdiff_t count) { return Formula(name, results_of(function, first, count)); })
      .def("reduce",
           [](const Function& function, const std::string& name, const nb::list& arrays, std::size_t axis,
              const nb::list& identity) {
             const Monoid op = monoid_of(function, identity);
             return on_arrays(arrays,
                              [&](const std::vector<Array>& items) { return reduce_over(name, items, {axis}, op); });
           })
      .def("scan", [](const Function& function, const std::string& name, const nb::list& arrays, std::size_t axis,
                      const nb::list& identity) {
        const Monoid op = monoid_of(function, identity);
        return on_arrays(arrays, [&](const std::vector<Array>& items) { return scan_over(name, items, axis, op); });
      });
  nb::class_<Formula>(module, "Elementwise").def("__call__", [](const Formula& formula, const nb::list& operands) {
    return nb::object(on_arrays(
        operands, [&](const std::vector<Array>& arrays) { return std::vector{formula(std::span(arrays))}; })[0]);
  });
}

}  // namespace treadle::python
