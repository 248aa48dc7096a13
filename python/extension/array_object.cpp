#include "array_object.hpp"

#include "convert.hpp"
#include "dlpack.hpp"
#include "operators.hpp"
#include "treadle/base/error.hpp"

namespace treadle::python {
namespace {

struct ScalarObject : ArrayObject {
  using ArrayObject::ArrayObject;
};

/// Each kind of number has a class, since Python's `numbers` module classifies by class.
enum class NumberKind : std::uint8_t { Bool, Integer, Real, Complex };

template <NumberKind Kind>
struct ScalarOf : ScalarObject {
  using ScalarObject::ScalarObject;
};

PyTypeObject* array_type = nullptr;
PyTypeObject* scalar_type = nullptr;
template <NumberKind Kind>
PyTypeObject* scalar_type_of = nullptr;

template <class Object, class Held>
nb::object make_instance(PyTypeObject* type, Held held) {
  nb::object object = nb::inst_alloc(reinterpret_cast<PyObject*>(type));
  new (nb::inst_ptr<Object>(object)) Object(std::move(held));
  nb::inst_mark_ready(object);
  return object;
}

template <NumberKind Kind>
nb::object make_scalar(Array value) {
  return make_instance<ScalarOf<Kind>>(scalar_type_of<Kind>, std::move(value));
}

PyTypeObject* as_type(nb::handle type) { return reinterpret_cast<PyTypeObject*>(type.ptr()); }

template <NumberKind Kind>
void bind_scalar(nb::module_& module, const char* name) {
  scalar_type_of<Kind> = as_type(nb::class_<ScalarOf<Kind>, ScalarObject>(module, name, nb::is_final()));
}

}  // namespace

// Letting go of an array never takes the array layer's lock, so Python's can stay held.
ArrayObject::~ArrayObject() {
  held_ = Array();
  dlpack::release_borrowed();
}

ArrayObject* ArrayObject::of(nb::handle object) {
  const PyTypeObject* type = Py_TYPE(object.ptr());
  const bool is_ours = type == array_type || type->tp_base == scalar_type;
  return is_ours && nb::inst_ready(object) ? nb::inst_ptr<ArrayObject>(object) : nullptr;
}

nb::object ArrayObject::wrap(ArrayRef reference) {
  return make_instance<ArrayObject>(array_type, std::move(reference));
}

nb::object ArrayObject::wrap_scalar(Array value) {
  const ItemType type = value.dtype();
  if (type.is_complex) return make_scalar<NumberKind::Complex>(std::move(value));
  if (is_float(type.part)) return make_scalar<NumberKind::Real>(std::move(value));
  return type == bool_ ? make_scalar<NumberKind::Bool>(std::move(value))
                       : make_scalar<NumberKind::Integer>(std::move(value));
}

ArrayRef ArrayObject::reference_in(table::Datum held) {
  const Array* scalar = held.get_if<Array>();
  return scalar != nullptr ? ArrayRef(*scalar).read_only() : std::move(*held.get_if<ArrayRef>());
}

nb::object ArrayObject::shape() const {
  if (shape_.is_valid()) return shape_;
  if (ndim() == 0) return nb::tuple();
  const Shape sides = with_reference([](const ArrayRef& x) { return x.shape(); });
  const auto tuple = nb::steal(PyTuple_New(std::ssize(sides)));
  for (std::size_t axis = 0; axis < sides.size(); ++axis) {
    PyTuple_SET_ITEM(tuple.ptr(), axis, PyLong_FromLongLong(sides[axis]));
  }
  return shape_ = tuple;
}

void ArrayObject::rebind(const ArrayObject& other) {
  if (is_scalar() || other.is_scalar()) throw TypeError("a scalar cannot be changed");
  held_ = other.held_;
  shape_ = nb::object();
}

void ArrayObject::note_views(nb::handle made, nb::handle source) {
  const ArrayObject* parent = of(source);
  if (parent == nullptr || parent->is_scalar()) return;
  if (PyTuple_Check(made.ptr())) {
    for (const nb::handle item : made) note_views(item, source);
  } else if (ArrayObject* view = of(made); view != nullptr && !view->is_scalar()) {
    if (!std::get<ArrayRef>(view->held_).shares_base_with(std::get<ArrayRef>(parent->held_))) return;
    view->owner_ = parent->owner_.is_valid() ? parent->owner_ : nb::borrow(source);
  }
}

void bind_arrays(nb::module_& module) {
  std::vector<PyType_Slot> slots = operator_slots();
  slots.push_back({});
  nb::class_<ArrayObject> array(
      module, "Array", nb::type_slots(slots.data()), nb::is_weak_referenceable(),
      "An n-dimensional array. Operations on it are recorded, and run together, fused, when a result is needed.\n\n"
      "Its slices, transposes and reshapes are views, as NumPy's are. asarray() makes one.");
  array_type = as_type(array);
  array
      .def_prop_ro("shape", &ArrayObject::shape,
                   "The length of each axis. That of a masked array is read from the device.")
      .def_prop_ro(
          "dtype", [](const ArrayObject& self) { return dtype_object(self.dtype()); }, "The items' type.")
      .def_prop_ro("ndim", &ArrayObject::ndim, "The number of axes.")
      .def_prop_ro(
          "size",
          [](const ArrayObject& self) { return self.with_reference([](const ArrayRef& x) { return x.size(); }); },
          "The number of items.")
      .def_prop_ro(
          "device",
          [](const ArrayObject& self) { return self.with_reference([](const ArrayRef& x) { return x.place(); }); },
          "Where its work runs.");
  module.def("base_of", &ArrayObject::owner);
  module.def("rebind", [](ArrayObject& self, const ArrayObject& other) { self.rebind(other); });
  scalar_type = as_type(nb::class_<ScalarObject, ArrayObject>(
      module, "Scalar", "One number, which never changes. It stays on the device until it is read."));
  bind_scalar<NumberKind::Bool>(module, "BoolScalar");
  bind_scalar<NumberKind::Integer>(module, "IntegerScalar");
  bind_scalar<NumberKind::Real>(module, "RealScalar");
  bind_scalar<NumberKind::Complex>(module, "ComplexScalar");
}

}  // namespace treadle::python
