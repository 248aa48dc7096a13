// The types are made through CPython's own interface. nanobind keeps a table of all its instances, which would cost as
// much as an operation on scalars does.
#include "array_object.hpp"

#include <structmember.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "convert.hpp"
#include "dlpack.hpp"
#include "errors.hpp"
#include "operators.hpp"
#include "treadle/base/error.hpp"

namespace treadle::python {
namespace {

struct Instance {
  PyObject head;
  PyObject* weak_references;
  alignas(ArrayObject) std::array<std::byte, sizeof(ArrayObject)> object;
};

/// Each kind of number has a class, since Python's `numbers` module classifies by class.
enum NumberKind : std::uint8_t { Bool, Integer, Real, Complex };

PyTypeObject* array_type = nullptr;
PyTypeObject* scalar_type = nullptr;
std::array<PyTypeObject*, 4> scalar_types{};

PyTypeObject* class_of(ItemType type) {
  if (is_float(type.part)) return scalar_types[type.is_complex ? Complex : Real];
  return scalar_types[type == bool_ ? Bool : Integer];
}

ArrayObject& object_in(PyObject* instance) {
  return *std::launder(reinterpret_cast<ArrayObject*>(reinterpret_cast<Instance*>(instance)->object.data()));
}

template <class Held>
nb::object make_instance(PyTypeObject* type, Held&& held) {
  Instance* instance = PyObject_New(Instance, type);
  if (instance == nullptr) throw ErrorIsSet();
  instance->weak_references = nullptr;
  new (instance->object.data()) ArrayObject(std::forward<Held>(held));
  return nb::steal(&instance->head);
}

void deallocate(PyObject* self) {
  if (reinterpret_cast<Instance*>(self)->weak_references != nullptr) PyObject_ClearWeakRefs(self);
  object_in(self).~ArrayObject();
  PyTypeObject* type = Py_TYPE(self);
  PyObject_Free(self);
  Py_DECREF(type);
}

template <auto Get>
PyObject* getter(PyObject* self, void* /*closure*/) {
  return guarded([&] { return Get(object_in(self)); });
}

nb::object shape_of(const ArrayObject& self) { return self.shape(); }
nb::object dtype_of_items(const ArrayObject& self) { return dtype_object(self.dtype()); }
nb::object ndim_of(const ArrayObject& self) { return nb::int_(self.ndim()); }

nb::object size_of_array(const ArrayObject& self) {
  return nb::int_(self.is_scalar() ? 1 : self.with_reference([](const ArrayRef& x) { return x.size(); }));
}

nb::object device_of(const ArrayObject& self) {
  return nb::cast(self.with_reference([](const ArrayRef& x) { return x.place(); }), nb::rv_policy::move);
}

PyObject* transpose_of(PyObject* self, void* /*closure*/) {
  return guarded([&] {
    if (object_in(self).is_scalar()) return nb::borrow(self);
    const ArrayRef x = *object_in(self).reference();
    nb::object view = ArrayObject::wrap(released_if_blocking([&] {
      ArrayLayout layout = x.layout();
      std::ranges::reverse(layout.shape);
      std::ranges::reverse(layout.strides);
      return x.with_layout(std::move(layout));
    }));
    ArrayObject::note_views(view, self);
    return view;
  });
}

int set_shape(PyObject* self, PyObject* shape, void* /*closure*/) {
  const nb::object done = nb::steal(guarded([&] {
    if (shape == nullptr) throw TypeError("cannot delete an array's shape");
    return package_function("treadle._methods.array", "set_shape")(nb::handle(self), nb::handle(shape));
  }));
  return done.is_valid() ? 0 : -1;
}

nb::object python_number(PyObject* scalar) {
  ArrayObject& self = object_in(scalar);
  const HostNumber number = self.number();
  return self.dtype().is_complex ? object_of({number}) : object_of({number.real});
}

template <PyObject* (*Convert)(PyObject*)>
PyObject* converted(PyObject* scalar) {
  return guarded([&] { return nb::steal(Convert(python_number(scalar).ptr())); });
}

PyObject* as_index(PyObject* scalar) {
  return guarded([&] {
    const ItemType type = object_in(scalar).dtype();
    if (is_integer(type.part)) return python_number(scalar);
    throw TypeError("only an array of integers converts to an index, not one of " + std::string(type.name()));
  });
}

int truth_of(PyObject* scalar) {
  const nb::object truth = nb::steal(guarded([&] {
    const auto [real, imag] = object_in(scalar).number();
    return nb::bool_(is_float(real.type) ? real.as_double() != 0 || imag.as_double() != 0 : real.bits != 0);
  }));
  return truth.is_valid() ? static_cast<int>(truth.is(Py_True)) : -1;
}

/// `type(s)(2)` is how generic code makes a number of the same kind.
PyObject* new_scalar(PyTypeObject* type, PyObject* arguments, PyObject* /*keywords*/) {
  constexpr std::array widest = {"bool", "int64", "float64", "complex128"};
  return guarded([&] {
    const char* name = widest.at(std::ranges::find(scalar_types, type) - scalar_types.begin());
    return package_function("treadle", name)(*nb::borrow<nb::tuple>(arguments));
  });
}

PyTypeObject* add_type(nb::module_& module, const char* name, PyTypeObject* base, unsigned flags,
                       std::vector<PyType_Slot> slots) {
  slots.insert(slots.end(), {slot(Py_tp_dealloc, deallocate), {}});
  PyType_Spec spec = {name, sizeof(Instance), 0, Py_TPFLAGS_DEFAULT | flags, slots.data()};
  PyObject* type = PyType_FromSpecWithBases(&spec, reinterpret_cast<PyObject*>(base));
  if (type == nullptr) throw nb::python_error();
  module.attr(std::strrchr(name, '.') + 1) = nb::handle(type);
  return reinterpret_cast<PyTypeObject*>(type);
}

PyType_Slot documentation(const char* text) { return {Py_tp_doc, const_cast<char*>(text)}; }

}  // namespace

// Letting go of an array never takes the array layer's lock, so Python's can stay held.
// NOLINTNEXTLINE(bugprone-exception-escape): an empty Array is made without allocating.
ArrayObject::~ArrayObject() {
  if (!has_value_) return;
  held_.emplace<Array>();
  dlpack::release_borrowed();
}

ArrayObject* ArrayObject::of(nb::handle object) {
  const PyTypeObject* type = Py_TYPE(object.ptr());
  return type == array_type || type->tp_base == scalar_type ? &object_in(object.ptr()) : nullptr;
}

ArrayObject& ArrayObject::from(nb::handle object) {
  if (ArrayObject* array = of(object)) return *array;
  throw TypeError(std::string("a treadle.Array is needed, not a ") + nb::inst_name(object).c_str());
}

nb::object ArrayObject::wrap(ArrayRef reference) { return make_instance(array_type, std::move(reference)); }

nb::object ArrayObject::wrap_scalar(Array value) {
  PyTypeObject* type = class_of(value.dtype());
  return make_instance(type, std::move(value));
}

nb::object ArrayObject::wrap_scalar(KnownNumber number) {
  PyTypeObject* type = class_of(number.type);
  return make_instance(type, std::move(number));
}

nb::object ArrayObject::wrap_result(Array value) {
  return value.ndim() == 0 ? wrap_scalar(std::move(value)) : wrap(ArrayRef(std::move(value)));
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

const KnownNumber* ArrayObject::look_for_number() const {
  const Array value = std::get<Array>(held_);
  const auto known = released_if_blocking([&] { return value.known_number(); });
  if (known && !number_) number_.emplace(value.dtype(), false, *known, value.place());
  return known ? &*number_ : nullptr;
}

HostNumber ArrayObject::number() {
  if (const KnownNumber* known = known_number()) return known->value;
  const Array lazy = std::get<Array>(held_);
  const ItemType type = lazy.dtype();
  const std::size_t part = size_of(type.part);
  alignas(16) std::array<std::byte, 16> item{};
  released([&] { lazy.read(std::span(item).first(type.bytes())); });
  HostNumber number = {{type.part, 0}, {type.part, 0}};
  std::memcpy(&number.real.bits, item.data(), part);
  std::memcpy(&number.imag.bits, &item[part], part);
  held_ = Array::constant(number, type, lazy.place());
  return number;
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
    if (!view->reference()->shares_base_with(*parent->reference())) return;
    view->owner_ = parent->owner_.is_valid() ? parent->owner_ : nb::borrow(source);
  }
}

void bind_arrays(nb::module_& module) {
  static std::array properties = {
      PyGetSetDef{"shape", getter<shape_of>, set_shape,
                  "The length of each axis. That of a masked array is read from the device.", nullptr},
      PyGetSetDef{"dtype", getter<dtype_of_items>, nullptr, "The items' type.", nullptr},
      PyGetSetDef{"ndim", getter<ndim_of>, nullptr, "The number of axes.", nullptr},
      PyGetSetDef{"size", getter<size_of_array>, nullptr, "The number of items.", nullptr},
      PyGetSetDef{"T", transpose_of, nullptr, "The array with its axes reversed.", nullptr},
      PyGetSetDef{"device", getter<device_of>, nullptr, "Where its work runs.", nullptr},
      PyGetSetDef{}};
  static std::array members = {
      PyMemberDef{"__weaklistoffset__", T_PYSSIZET, offsetof(Instance, weak_references), READONLY, nullptr},
      PyMemberDef{}};
  constexpr unsigned as_base = Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION;
  std::vector<PyType_Slot> slots = operator_slots();
  slots.insert(slots.end(),
               {{Py_tp_getset, properties.data()},
                {Py_tp_members, members.data()},
                documentation("An n-dimensional array. Operations on it are recorded, and run together, fused, when a "
                              "result is needed.\n\n"
                              "Its slices, transposes and reshapes are views, as NumPy's are. asarray() makes one.")});
  array_type = add_type(module, "treadle.Array", nullptr, as_base, slots);
  scalar_type = add_type(module, "treadle.Scalar", array_type, as_base,
                         {slot(Py_nb_bool, truth_of), slot(Py_nb_int, converted<PyNumber_Long>),
                          slot(Py_nb_float, converted<PyNumber_Float>), slot(Py_nb_index, as_index),
                          documentation("One number, which never changes. It stays on the device until it is read.")});
  constexpr std::array names = {"treadle._core.BoolScalar", "treadle._core.IntegerScalar", "treadle._core.RealScalar",
                                "treadle._core.ComplexScalar"};
  for (std::size_t kind = 0; kind < names.size(); ++kind) {
    scalar_types.at(kind) = add_type(module, names.at(kind), scalar_type, 0, {slot(Py_tp_new, new_scalar)});
  }
  module.def("rebind",
             [](nb::handle self, nb::handle other) { ArrayObject::from(self).rebind(ArrayObject::from(other)); });
  module.def("base_of", [](nb::handle self) { return ArrayObject::from(self).owner(); });
  module.def("number_in", [](nb::handle scalar) {
    if (!ArrayObject::from(scalar).is_scalar()) throw TypeError("number_in: takes a scalar");
    return python_number(scalar.ptr());
  });
}

}  // namespace treadle::python
