#include <nanobind/stl/array.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "array_object.hpp"
#include "language.hpp"
#include "treadle/array/stage.hpp"

namespace treadle::python {
namespace {

void launch_on_objects(const Kernel& kernel, const std::vector<std::uint64_t>& sides, const nb::list& objects) {
  std::vector<ArrayObject*> arrays;
  std::vector<KernelArgument> arguments;
  for (const nb::handle object : objects) {
    ArrayObject* array = ArrayObject::of(object);  // NOLINT(misc-const-correctness): the launch changes it.
    if (array != nullptr) arrays.push_back(array);
    arguments.push_back(array != nullptr ? KernelArgument(nullptr) : number_from(object));
  }
  const Count count = sides.size() == 1 ? Count(sides[0]) : Grid{sides.at(0), sides.at(1), sides.at(2)};
  ArrayObject::change_all(arrays, [&](const std::vector<Array*>& values) {
    auto next = values.begin();
    for (KernelArgument& argument : arguments) {
      if (std::holds_alternative<Array*>(argument)) argument = *next++;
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
