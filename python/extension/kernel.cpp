// Python's kernels: tracing one, and launching it on arrays and numbers.
#include <nanobind/stl/array.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "array_object.hpp"
#include "language.hpp"
#include "treadle/array/stage.hpp"

namespace treadle::python {
namespace {

/// Equal for two lists of arguments only if one trace serves both.
nb::bytes kinds_of(const nb::tuple& arguments) {
  std::vector<std::uint64_t> kinds;
  kinds.reserve(2 * arguments.size());
  for (const nb::handle object : arguments) {
    kinds.push_back(std::bit_cast<std::uintptr_t>(object.type().ptr()));
    if (const ArrayObject* array = ArrayObject::of(object)) {
      const ItemType type = array->dtype();
      kinds.push_back(array->ndim() << 16 | type.parts() << 8 | static_cast<unsigned>(type.part));
    } else if (std::int64_t number = 0; PyLong_Check(object.ptr())) {
      kinds.push_back(nb::try_cast(object, number) ? 1 : 0);
    }
  }
  return nb::bytes(kinds.data(), kinds.size() * sizeof(std::uint64_t));
}

void add_numbers(table::List& given, nb::handle object) {
  const bool is_pythons = PyLong_Check(object.ptr()) || PyFloat_Check(object.ptr()) || PyComplex_Check(object.ptr());
  const nb::object number = is_pythons ? nb::borrow(object) : object.attr("item")();
  if (!PyComplex_Check(number.ptr())) return given.push_back({number_from(number)});
  given.push_back({Scalar(PyComplex_RealAsDouble(number.ptr()))});
  given.push_back({Scalar(PyComplex_ImagAsDouble(number.ptr()))});
}

/// An array that has other than one axis is followed by its lengths.
void launch_on_objects(const Kernel& kernel, const std::vector<std::uint64_t>& sides, const nb::tuple& objects) {
  const Count count = sides.size() == 1 ? Count(sides[0]) : Grid{sides.at(0), sides.at(1), sides.at(2)};
  table::List given;
  given.reserve(objects.size());
  for (const nb::handle object : objects) {
    if (const ArrayObject* array = ArrayObject::of(object)) {
      given.push_back(array->datum());
    } else {
      add_numbers(given, object);
    }
  }
  released([&] {
    std::vector<KernelArgument> arguments;
    arguments.reserve(kernel.code().signature.size());
    for (table::Datum& argument : given) {
      if (const Scalar* number = argument.get_if<Scalar>()) {
        arguments.emplace_back(*number);
        continue;
      }
      const ArrayRef reference = ArrayObject::reference_in(std::move(argument));
      arguments.emplace_back(reference);
      if (reference.ndim() == 1) continue;
      for (const std::int64_t length : reference.shape()) arguments.emplace_back(Scalar(length));
    }
    launch(kernel, count, arguments);
  });
}

}  // namespace

void bind_kernel(nb::module_& module) {
  module.def("kinds_of", kinds_of);
  nb::class_<Kernel>(module, "Traced")
      .def("__init__",
           [](Kernel* kernel, const std::string& name, std::array<std::uint32_t, 3> shape, const nb::callable& body) {
             new (kernel) Kernel({}, name, Workgroup::of_shape(shape[0], shape[1], shape[2]), [&] { body(); });
           })
      .def("with_names", &Kernel::with_names)
      .def("text", &Kernel::text)
      .def("launch", launch_on_objects);
}

}  // namespace treadle::python
