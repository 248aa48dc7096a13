#include "transfers.hpp"

#include "convert.hpp"

namespace treadle::python {
namespace {

class HostBytes {
 public:
  HostBytes(nb::handle object, int flags) {
    if (PyObject_GetBuffer(object.ptr(), &view_, flags) != 0) throw ErrorIsSet();
  }
  HostBytes(const HostBytes&) = delete;
  HostBytes& operator=(const HostBytes&) = delete;
  ~HostBytes() { PyBuffer_Release(&view_); }

  std::span<std::byte> span() const {
    return {static_cast<std::byte*>(view_.buf), static_cast<std::size_t>(view_.len)};
  }

 private:
  Py_buffer view_{};
};

/// As a kernel's argument, a number needs no memory and follows its neighbours to any device.
Array constant_of(std::span<const std::byte> item, ItemType type, const Place& place) {
  HostNumber number{{type.part, 0}, {type.part, 0}};
  std::memcpy(&number.real.bits, item.data(), size_of(type.part));
  if (type.is_complex) std::memcpy(&number.imag.bits, &item[size_of(type.part)], size_of(type.part));
  return Array::constant(number, type, place);
}

nb::object upload(nb::handle items, nb::handle dtype, const nb::tuple& sizes, const Place& place, bool is_index) {
  const HostBytes bytes(items, PyBUF_SIMPLE);
  const ItemType type = item_type_from(dtype);
  Shape shape;
  for (const nb::handle size : sizes) shape.push_back(nb::cast<std::int64_t>(size));
  return ArrayObject::wrap(released([&] {
    if (shape.empty() && bytes.span().size() == type.bytes()) return ArrayRef(constant_of(bytes.span(), type, place));
    return ArrayRef((is_index ? Array::from_host_indices : Array::from_host)(bytes.span(), type, shape, place));
  }));
}

void download(nb::handle array, nb::handle items) {
  const HostBytes bytes(items, PyBUF_WRITABLE);
  table::Datum held = ArrayObject::from(array).datum();
  released([&] { Array(std::move(*held.array())).read(bytes.span()); });
}

}  // namespace

void bind_transfers(nb::module_& module) {
  module.def("upload", upload, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg() = false);
  module.def("download", download);
}

}  // namespace treadle::python
