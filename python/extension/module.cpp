#include <nanobind/stl/string.h>

#include "call.hpp"
#include "dlpack.hpp"
#include "errors.hpp"
#include "language.hpp"
#include "operators.hpp"
#include "transfers.hpp"
#include "treadle/array/evaluate.hpp"

namespace treadle::python {
namespace {

void bind_device(nb::module_& module) {
  nb::class_<Place>(module, "Device", nb::is_final(),
                    "Where an array's work runs: 'cuda', 'webgpu', 'cpu' or 'interpreter', with an optional ':index',\n"
                    "or 'auto', which chooses for each graph. A name serves wherever a Device does.")
      .def(
          "__init__", [](Place* place, const std::string& name) { released([&] { new (place) Place(name); }); },
          nb::arg("name"))
      .def_prop_ro("name", &Place::name, "Such as 'cuda:0' or 'auto'.");
}

nb::object shape_of(const ArrayObject& self) {
  const auto sizes = [](const Shape& shape) {
    const auto tuple = nb::steal(PyTuple_New(shape.size()));
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      PyTuple_SET_ITEM(tuple.ptr(), axis, PyLong_FromLongLong(shape[axis]));
    }
    return tuple;
  };
  return sizes(self.read([](const Array& value) { return value.shape(); }));
}

void bind_array(nb::module_& module) {
  std::vector<PyType_Slot> slots = operator_slots();
  slots.push_back({});
  nb::class_<ArrayObject> array(
      module, "Array", nb::type_slots(slots.data()), nb::is_final(), nb::is_weak_referenceable(),
      "An n-dimensional array. Operations on it are recorded, and run together, fused, when a result is needed.\n\n"
      "It is a value: writing to it changes no slice or copy of it. asarray() makes one.");
  ArrayObject::type = reinterpret_cast<PyTypeObject*>(array.ptr());
  array.def_prop_ro("shape", shape_of, "The length of each axis. That of a masked array is read from the device.")
      .def_prop_ro(
          "dtype", [](const ArrayObject& self) { return dtype_object(self.value().dtype()); }, "The items' type.")
      .def_prop_ro(
          "ndim", [](const ArrayObject& self) { return self.value().ndim(); }, "The number of axes.")
      .def_prop_ro(
          "size", [](const ArrayObject& self) { return self.read([](const Array& value) { return value.size(); }); },
          "The number of items.")
      .def_prop_ro(
          "device", [](const ArrayObject& self) { return self.read([](const Array& value) { return value.place(); }); },
          "Where its work runs.");
}

}  // namespace
}  // namespace treadle::python

// NOLINTNEXTLINE: the macro is nanobind's.
NB_MODULE(_core, module) {
  using namespace treadle::python;
  // The package's own modules keep these types alive to the end.
  nb::set_leak_warnings(false);
  bind_errors(module);
  bind_device(module);
  bind_array(module);
  bind_table(module);
  bind_transfers(module);
  bind_language(module);
  bind_kernel(module);
  dlpack::bind_export(module);
  dlpack::bind_import(module);
  module.attr("version") = TREADLE_VERSION;
  treadle::set_interruption_check(check_signals);
  pause_signal_checks_at_forks();
}
