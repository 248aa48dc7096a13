#include <nanobind/stl/array.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "array_object.hpp"
#include "language.hpp"
#include "treadle/array/stage.hpp"

namespace treadle::python {
namespace {

void launch_on_objects(const Kernel& kernel, const std::vector<std::uint64_t>& sides, const nb::list& objects) {
  const Count count = sides.size() == 1 ? Count(sides[0]) : Grid{sides.at(0), sides.at(1), sides.at(2)};
  table::List given;
  for (const nb::handle object : objects) {
    const ArrayObject* array = ArrayObject::of(object);
    given.push_back(array != nullptr ? array->datum() : table::Datum{number_from(object)});
  }
  released([&] {
    std::vector<KernelArgument> arguments;
    for (table::Datum& argument : given) {
      const Scalar* number = argument.get_if<Scalar>();
      arguments.push_back(number != nullptr ? KernelArgument(*number) : ArrayObject::reference_in(std::move(argument)));
    }
    launch(kernel, count, arguments);
  });
}

}  // namespace

void bind_kernel(nb::module_& module) {
  nb::class_<Kernel>(module, "Traced")
      .def("__init__",
           [](Kernel* kernel, const std::string& name, std::array<std::uint32_t, 3> shape, const nb::callable& body) {
             new (kernel) Kernel({}, name, Workgroup::of_shape(shape[0], shape[1], shape[2]), [&] { body(); });
           })
      .def("text", &Kernel::text)
      .def("launch", launch_on_objects);
}

}  // namespace treadle::python
