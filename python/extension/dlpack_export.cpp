#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "dlpack.hpp"
#include "treadle/array/evaluate.hpp"
#include "treadle/runtime/native.hpp"

namespace treadle::python::dlpack {
namespace {

/// What the consumer asks for.
struct Request {
  std::int32_t device_type;
  std::int32_t device_index;
  /// -1 if it needs no ordering.
  std::intptr_t stream;
  std::optional<bool> copy;
  bool is_versioned;
};

/// Keeps the memory and the layout until the consumer is done.
struct Loan {
  Loan(const Tensor& tensor, ItemType type, const Request& request)
      : buffer(tensor.buffer()),
        shape(tensor.shape().begin(), tensor.shape().end() - (type.is_complex ? 1 : 0)),
        strides(tensor.strides()),
        stream(request.stream) {
    for (std::int64_t& stride : strides) stride /= type.parts();
    // Consumers ignore an offset.
    void* data = tensor.size() == 0 ? nullptr : native::address_of(buffer.slice(tensor.offset()));
    view = {data,           request.device_type, request.device_index, static_cast<std::int32_t>(shape.size()),
            Type::of(type), shape.data(),        strides.data(),       0};
  }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;

  // The consumer may still have work queued. Only the default stream is sure to exist by now.
  ~Loan() {
    try {
      if (stream == 0 || stream == 1) native::take_back(buffer, std::bit_cast<void*>(stream));
    } catch (const std::exception&) {
      return;
    }
  }

  Buffer<> buffer;
  Shape shape;
  Shape strides;
  std::intptr_t stream;
  View view{};
  bool is_read_only = false;
  bool is_copy = false;
};

std::unique_ptr<Loan> lend_copy(const ArrayRef& array, const Request& request) {
  const Device device = array.materialize();
  const Buffer<> items = array.value().buffer();
  const Buffer<> copy(device, items.type(), items.size());
  stream_of(device).copy(copy, items);
  const Shape sides = array.shape();
  Tensor::Shape shape(sides.begin(), sides.end());
  if (array.dtype().is_complex) shape.push_back(2);
  auto loan = std::make_unique<Loan>(Tensor(copy, shape), array.dtype(), request);
  loan->is_copy = true;
  return loan;
}

/// Null if the memory is read-only and the consumer cannot be told so.
std::unique_ptr<Loan> lend_memory(const ArrayRef& array, const Request& request) {
  const ArrayLayout layout = array.layout();
  const bool is_writable = array.is_writable() && layout.is_nested();
  // PyTorch ends the process at a negative stride. The copy is read-only, since a write to it would be lost.
  const bool is_reversed = std::ranges::any_of(layout.merged().strides, [](std::int64_t stride) { return stride < 0; });
  if (is_reversed && !request.copy) {
    std::unique_ptr<Loan> loan = lend_copy(array, request);
    loan->is_read_only = true;
    return loan;
  }
  auto loan = std::make_unique<Loan>(array.share(), array.dtype(), request);
  const Access access = access_to(loan->buffer);
  loan->is_read_only = !is_writable || access != Access::Writable;
  if (is_writable || request.is_versioned) return loan;
  return access == Access::ReadOnly || request.copy == false ? nullptr : lend_copy(array, request);
}

std::unique_ptr<Loan> lend(const ArrayRef& array, const Request& request) {
  auto loan = request.copy == true ? lend_copy(array, request) : lend_memory(array, request);
  if (!loan) return nullptr;
  Stream& stream = stream_of(native::device_of(loan->buffer));
  const bool is_host = native::handle_of(stream) == nullptr;
  // This wait can be interrupted, and that of hand_over() cannot.
  if (is_host) synchronize();
  if (is_host || request.stream != -1) native::hand_over(stream, loan->buffer, std::bit_cast<void*>(request.stream));
  return loan;
}

template <class Managed>
nb::object capsule_of(std::unique_ptr<Loan> loan, Managed managed) {
  managed.view = loan->view;
  managed.context = loan.release();
  managed.deleter = [](Managed* self) {
    delete static_cast<Loan*>(self->context);
    delete self;
  };
  return nb::steal(PyCapsule_New(new Managed(managed), Managed::fresh, [](PyObject* capsule) {
    // A consumer that takes it renames it.
    if (PyCapsule_IsValid(capsule, Managed::fresh) == 0) return;
    auto* unused = static_cast<Managed*>(PyCapsule_GetPointer(capsule, Managed::fresh));
    unused->deleter(unused);
  }));
}

nb::object export_capsule(nb::handle array, std::int32_t device_type, std::int32_t device_index, std::intptr_t stream,
                          std::optional<bool> copy, bool is_versioned) {
  std::unique_ptr<Loan> loan = ArrayObject::from(array).with_reference(
      [&](const ArrayRef& x) { return lend(x, {device_type, device_index, stream, copy, is_versioned}); });
  if (!loan) {
    PyErr_SetString(PyExc_BufferError,
                    "__dlpack__: the array's memory is read-only, which a consumer from before DLPack 1 cannot be "
                    "told; give it the array's copy()");
    throw ErrorIsSet();
  }
  if (!is_versioned) return capsule_of(std::move(loan), Legacy());
  const std::uint64_t flags =
      (loan->is_copy ? Versioned::is_copied : 0) | (loan->is_read_only ? Versioned::is_read_only : 0);
  return capsule_of(std::move(loan), Versioned{1, 0, nullptr, nullptr, flags, {}});
}

/// Shares the array's memory for as long as the array lasts. Gives its address, its strides in items, and whether it is
/// read-only.
nb::tuple export_address(nb::handle array, std::intptr_t stream) {
  const std::unique_ptr<Loan> loan =
      ArrayObject::from(array).with_reference([&](const ArrayRef& x) { return lend(x, {0, 0, stream, false, true}); });
  loan->strides.resize(loan->shape.size());
  return nb::make_tuple(std::bit_cast<std::uintptr_t>(loan->view.data), loan->strides, loan->is_read_only);
}

Place location_of(nb::handle array) {
  return ArrayObject::from(array).with_reference([](const ArrayRef& reference) {
    return reference.place().device() ? reference.place() : Place(reference.materialize());
  });
}

}  // namespace

void bind_export(nb::module_& module) {
  module.def("export_capsule", export_capsule, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("export_address", export_address);
  module.def("location", location_of);
}

}  // namespace treadle::python::dlpack
