// Python's objects as the table's data, and back.
#pragma once

#include <array>

#include "array_object.hpp"
#include "treadle/ops/table.hpp"

namespace treadle::python {

/// The commonest first.
inline constexpr std::array item_types = {float32,  float64,       int64,       int32,     bool_,     uint8,
                                          uint32,   uint64,        int8,        int16,     uint16,    float16,
                                          bfloat16, float8_e4m3fn, float8_e5m2, complex64, complex128};

/// A function of the package's Python source.
nb::object package_function(const char* module, const char* name);

/// Takes anything that NumPy would as a dtype.
ItemType item_type_from(nb::handle dtype);
nb::object dtype_object(ItemType type);

/// The arguments of one call. Arrays that are made for it follow the others to their device, and an integer too large
/// for 64 bits is a float beside floats.
struct Arguments {
  std::string_view caller;
  std::span<PyObject* const> objects;

  table::Datum datum(nb::handle object, table::Takes takes, bool takes_list = false) const;
  /// An array of anything that asarray() takes.
  table::Datum array(nb::handle object) const;

 private:
  table::Datum integer(nb::handle object) const;
  table::Datum list(nb::handle object, table::Takes takes) const;
  table::Datum subscripts(nb::handle key) const;
  table::Datum subscript(nb::handle object, bool reads_scalars) const;
  table::Datum other(nb::handle object) const;
};

/// A list becomes a tuple, a reference an Array, and a value a Scalar.
nb::object object_of(table::Datum&& datum);

}  // namespace treadle::python
