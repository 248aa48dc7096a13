#include "numbers.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "convert.hpp"
#include "errors.hpp"

namespace treadle::python {
namespace {

/// The type of one of NumPy's scalars. Their subclasses may mean something else, and get none.
const ItemType* type_in_numpy(PyObject* object) {
  // Python's lock guards it. A static initialiser could deadlock, since an import lets go of that lock.
  static std::array<PyObject*, item_types.size()> classes{};
  if (classes.back() == nullptr) {
    const nb::module_ numpy = nb::module_::import_("numpy");
    for (std::size_t at = 0; at < classes.size(); ++at) {
      const std::string name(item_types[at] == bool_ ? "bool_" : item_types[at].name());
      classes[at] = nb::getattr(numpy, name.c_str(), nb::none()).release().ptr();
    }
  }
  const auto* found = std::ranges::find(classes, reinterpret_cast<PyObject*>(Py_TYPE(object)));
  return found != classes.end() ? &item_types.at(found - classes.begin()) : nullptr;
}

const KnownNumber* number_in_numpy(PyObject* object, KnownNumber& storage) {
  const ItemType* type = type_in_numpy(object);
  if (type == nullptr) return nullptr;
  Py_buffer item;
  if (PyObject_GetBuffer(object, &item, PyBUF_SIMPLE) != 0) throw ErrorIsSet();
  const std::size_t part = size_of(type->part);
  storage.type = *type;
  storage.is_weak = false;
  storage.value = {{type->part, 0}, {type->part, 0}};
  std::memcpy(&storage.value.real.bits, item.buf, part);
  if (type->is_complex) std::memcpy(&storage.value.imag.bits, static_cast<const std::byte*>(item.buf) + part, part);
  PyBuffer_Release(&item);
  return &storage;
}

}  // namespace

const KnownNumber* number_of(PyObject* object, KnownNumber& storage) {
  if (const ArrayObject* array = ArrayObject::of(object)) return array->known_number();
  Scalar number;
  if (PyFloat_CheckExact(object)) {
    number = PyFloat_AS_DOUBLE(object);
  } else if (PyLong_CheckExact(object)) {
    int overflow = 0;
    number = static_cast<std::int64_t>(PyLong_AsLongLongAndOverflow(object, &overflow));
    if (overflow != 0) return nullptr;
  } else if (PyBool_Check(object)) {
    number = object == Py_True;
  } else if (PyComplex_CheckExact(object)) {
    storage = {complex128, true, {PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object)}};
    return &storage;
  } else {
    return number_in_numpy(object, storage);
  }
  storage.type = number.type;
  storage.is_weak = true;
  storage.value = {number, Scalar(number.type, 0)};
  return &storage;
}

}  // namespace treadle::python
