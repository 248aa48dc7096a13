#include "convert.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "treadle/base/error.hpp"

namespace treadle::python {
namespace {

using table::Datum;
using table::Takes;

/// For each of item_types: its dtype, and its class, such as treadle.float32.
std::array<PyObject*, item_types.size()> dtype_objects{};
std::array<PyObject*, item_types.size()> type_objects{};

/// The operations that only compare their operands.
constexpr std::array<std::string_view, 8> comparing = {"equal",   "not_equal",     "less", "less_equal",
                                                       "greater", "greater_equal", "isin", "searchsorted"};

nb::object as_dtype(nb::handle dtype) { return package_function("treadle._dtypes", "as_dtype")(dtype); }

void find_dtype_objects() {
  if (dtype_objects.back() != nullptr) return;
  for (std::size_t at = 0; at < item_types.size(); ++at) {
    const std::string_view name = item_types[at].name();
    const nb::object type = nb::getattr(nb::module_::import_("treadle"), nb::str(name.data(), name.size()));
    type_objects[at] = type.inc_ref().ptr();
    dtype_objects[at] = as_dtype(nb::str(name.data(), name.size())).release().ptr();
  }
}

bool is_sequence(nb::handle object) { return PyTuple_Check(object.ptr()) || PyList_Check(object.ptr()); }

bool is_inexact(nb::handle object) {
  if (const ArrayObject* array = ArrayObject::of(object)) return is_float(array->dtype().part);
  const nb::object kind = nb::getattr(object, "kind", nb::none());
  return PyFloat_Check(object.ptr()) || kind.equal(nb::str("f")) || kind.equal(nb::str("c"));
}

bool holds_array(nb::handle object) {
  if (!is_sequence(object)) return ArrayObject::of(object) != nullptr;
  const std::span items(PySequence_Fast_ITEMS(object.ptr()), PySequence_Fast_GET_SIZE(object.ptr()));
  return std::ranges::any_of(items, [](PyObject* item) { return ArrayObject::of(item) != nullptr; });
}

bool is_integer_scalar(PyObject* object) {
  const ArrayObject* array = ArrayObject::of(object);
  return array != nullptr && array->is_scalar() && is_integer(array->dtype().part);
}

/// A view's offset must be known on the host, and a write waits for its indices anyway. Only a read that gives a copy
/// can leave a scalar index on the device.
bool needs_host_integers(std::string_view caller, nb::handle indexed, std::span<PyObject* const> entries) {
  const ArrayObject* array = ArrayObject::of(indexed);
  if (caller != "getitem" || array == nullptr) return true;
  const auto is_whole_number = [](PyObject* entry) { return PyLong_CheckExact(entry) || is_integer_scalar(entry); };
  const auto is_array = [](PyObject* entry) { return ArrayObject::of(entry) != nullptr && !is_integer_scalar(entry); };
  const bool gives_scalar = entries.size() == array->ndim() && std::ranges::all_of(entries, is_whole_number);
  return !gives_scalar && std::ranges::none_of(entries, is_array);
}

/// One that is too large is clamped, as Python's own slices do.
std::optional<std::int64_t> slice_bound(PyObject* bound) {
  if (bound == Py_None) return std::nullopt;
  const std::int64_t number = PyNumber_AsSsize_t(bound, nullptr);
  if (PyErr_Occurred() != nullptr) throw ErrorIsSet();
  return std::max<std::int64_t>(number, -PY_SSIZE_T_MAX);
}

nb::object number_object(Scalar number) {
  if (number.type == DType::Bool) return nb::bool_(number.bits != 0);
  if (is_float(number.type)) return nb::float_(number.as_double());
  return is_signed(number.type) ? nb::int_(number.as_signed()) : nb::int_(number.bits);
}

}  // namespace

nb::object package_function(const char* module, const char* name) { return nb::module_::import_(module).attr(name); }

ItemType item_type_from(nb::handle dtype) {
  find_dtype_objects();
  if (const auto* type = std::ranges::find(type_objects, dtype.ptr()); type != type_objects.end()) {
    return item_types.at(type - type_objects.begin());
  }
  const auto* found = std::ranges::find(dtype_objects, dtype.ptr());
  if (found == dtype_objects.end()) found = std::ranges::find(dtype_objects, as_dtype(dtype).ptr());
  return item_types.at(found - dtype_objects.begin());
}

nb::object dtype_object(ItemType type) {
  find_dtype_objects();
  return nb::borrow(dtype_objects.at(std::ranges::find(item_types, type) - item_types.begin()));
}

Datum Arguments::datum(nb::handle object, Takes takes, bool takes_list) const {
  if (takes == Takes::Subscript) return subscripts(object);
  if (object.is_none()) return {};
  if (takes == Takes::Type) return {item_type_from(object)};
  if (const ArrayObject* array = ArrayObject::of(object)) return array->datum();
  PyObject* pointer = object.ptr();
  // NumPy's float64 derives from float, and is not weak.
  if (PyFloat_CheckExact(pointer)) return {Scalar(PyFloat_AS_DOUBLE(pointer))};
  if (PyBool_Check(pointer)) return {Scalar(pointer == Py_True)};
  if (PyLong_Check(pointer)) return integer(object);
  if (PyComplex_CheckExact(pointer)) {
    return {HostNumber{PyComplex_RealAsDouble(pointer), PyComplex_ImagAsDouble(pointer)}};
  }
  if (takes == Takes::Array && takes_list && is_sequence(object)) return list(object, Takes::Array);
  if (takes == Takes::Array) return array(object);
  return is_sequence(object) ? list(object, Takes::Other) : other(object);
}

Datum Arguments::array(nb::handle object) const {
  const nb::object device = std::ranges::any_of(objects, holds_array) ? nb::object(nb::str("auto")) : nb::none();
  const nb::object made = package_function("treadle._conversion", "asarray")(object, nb::arg("device") = device);
  return ArrayObject::of(made)->datum();
}

Datum Arguments::integer(nb::handle object) const {
  int overflow = 0;
  const std::int64_t number = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
  if (overflow == 0) return {Scalar(number)};
  const std::uint64_t large = PyLong_AsUnsignedLongLong(object.ptr());
  if (PyErr_Occurred() == nullptr) return {Scalar(large)};
  PyErr_Clear();
  if (std::ranges::none_of(objects, is_inexact)) {
    // Every other integer compares with it as with an infinity.
    if (std::ranges::count(comparing, caller) != 0) return {Scalar(overflow * std::numeric_limits<double>::infinity())};
    throw OverflowError(std::string(caller) + ": a Python integer is too large for 64 bits");
  }
  return {Scalar(static_cast<double>(nb::float_(object)))};
}

Datum Arguments::list(nb::handle object, Takes takes) const {
  // A list may hold itself.
  if (Py_EnterRecursiveCall(" in an argument") != 0) throw ErrorIsSet();
  const std::unique_ptr<PyObject, void (*)(PyObject*)> leave(Py_None, [](PyObject*) { Py_LeaveRecursiveCall(); });
  table::List items;
  for (const nb::handle item : object) items.push_back(datum(item, takes));
  return {std::move(items)};
}

Datum Arguments::subscripts(nb::handle key) const {
  PyObject* const only = key.ptr();
  const std::span<PyObject* const> entries =
      PyTuple_Check(only) ? std::span<PyObject* const>(PySequence_Fast_ITEMS(only), PyTuple_GET_SIZE(only))
                          : std::span(&only, 1);
  const bool reads_scalars =
      std::ranges::any_of(entries, is_integer_scalar) && needs_host_integers(caller, objects[0], entries);
  table::List items;
  items.reserve(entries.size());
  for (const nb::handle entry : entries) items.push_back(subscript(entry, reads_scalars));
  return {std::move(items)};
}

Datum Arguments::subscript(nb::handle object, bool reads_scalars) const {
  if (object.ptr() == Py_Ellipsis) return {ellipsis};
  if (PySlice_Check(object.ptr())) {
    const auto* slice = reinterpret_cast<PySliceObject*>(object.ptr());
    return {Slice{slice_bound(slice->start), slice_bound(slice->stop), slice_bound(slice->step).value_or(1)}};
  }
  if (PyLong_CheckExact(object.ptr()) || (reads_scalars && is_integer_scalar(object.ptr()))) {
    const std::int64_t index = PyNumber_AsSsize_t(object.ptr(), PyExc_IndexError);
    if (PyErr_Occurred() != nullptr) throw ErrorIsSet();
    return {Scalar(index)};
  }
  if (object.is_none() || ArrayObject::of(object) != nullptr) return datum(object, Takes::Array);
  return datum(package_function("treadle._conversion", "as_index")(object), Takes::Array);
}

Datum Arguments::other(nb::handle object) const {
  if (nb::isinstance<nb::str>(object)) {
    Py_ssize_t size = 0;
    const char* text = PyUnicode_AsUTF8AndSize(object.ptr(), &size);
    if (text == nullptr) throw ErrorIsSet();
    return {std::string(text, size)};
  }
  if (nb::isinstance<nb::bytes>(object)) {
    const auto bytes = nb::borrow<nb::bytes>(object);
    return {std::string(bytes.c_str(), bytes.size())};
  }
  if (nb::isinstance<Place>(object)) return {nb::cast<Place>(object)};
  if (PyRange_Check(object.ptr())) return list(object, Takes::Other);
  // NumPy's numbers and arrays, as sizes or axes.
  if (nb::hasattr(object, "tolist")) return datum(object.attr("tolist")(), Takes::Other);
  if (PyIndex_Check(object.ptr()) != 0) return integer(nb::int_(object));
  if (nb::hasattr(object, "itemsize")) return {item_type_from(object)};
  throw TypeError(std::string(caller) + ": cannot take an argument of type " + nb::inst_name(object).c_str());
}

nb::object object_of(Datum&& datum) {
  if (auto* reference = datum.get_if<ArrayRef>()) return ArrayObject::wrap(std::move(*reference));
  if (auto* scalar = datum.get_if<Array>()) return ArrayObject::wrap_scalar(std::move(*scalar));
  if (const Scalar* number = datum.get_if<Scalar>()) return number_object(*number);
  if (const HostNumber* parts = datum.get_if<HostNumber>()) {
    return nb::steal(PyComplex_FromDoubles(parts->real.as_double(), parts->imag.as_double()));
  }
  if (const std::string* text = datum.get_if<std::string>()) return nb::str(text->data(), text->size());
  if (const ItemType* type = datum.get_if<ItemType>()) return dtype_object(*type);
  if (const Place* place = datum.get_if<Place>()) return nb::cast(*place, nb::rv_policy::copy);
  if (datum.is_nothing()) return nb::none();
  nb::list items;
  for (Datum& item : *datum.get_if<table::List>()) items.append(object_of(std::move(item)));
  return nb::tuple(items);
}

}  // namespace treadle::python
