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
  bool is_copy;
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
};

Tensor compact_copy(const Array& array) {
  const Buffer<> items = array.buffer();
  const Buffer<> copy(native::device_of(items), items.type(), items.size());
  stream_of(native::device_of(items)).copy(copy, items);
  Tensor::Shape shape(array.shape().begin(), array.shape().end());
  if (array.dtype().is_complex) shape.push_back(2);
  return {copy, shape};
}

/// Whether two items may share memory, as in a broadcast or in sliding windows, so that a write to one changes both.
bool has_overlap(const Tensor& tensor) {
  if (tensor.size() == 0) return false;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> axes;
  for (std::size_t axis = 0; axis < tensor.rank(); ++axis) {
    if (tensor.shape()[axis] > 1) axes.emplace_back(std::abs(tensor.strides()[axis]), tensor.shape()[axis]);
  }
  std::ranges::sort(axes);
  std::uint64_t reach = 0;
  for (const auto& [stride, side] : axes) {
    if (stride <= reach) return true;
    reach += stride * (side - 1);
  }
  return false;
}

/// How an array lies in memory before it is shared.
struct Storage {
  explicit Storage(const Tensor& tensor)
      : access(access_to(tensor.buffer())),
        overlaps(has_overlap(tensor)),
        is_reversed(std::ranges::any_of(tensor.strides(), [](std::int64_t stride) { return stride < 0; })) {}

  Access access;
  bool overlaps;
  bool is_reversed;
};

/// Null if the memory is read-only and the consumer cannot be told so.
std::unique_ptr<Loan> shared_loan(Array& array, const Request& request) {
  const Storage storage(array.tensor());
  if (storage.access == Access::ReadOnly && !request.is_versioned) return nullptr;
  // PyTorch ends the process at a negative stride.
  if (storage.is_reversed || (storage.overlaps && !request.is_versioned))
    array = Array::adopt(compact_copy(array), array.dtype().is_complex).to_device(array.place());
  auto loan = std::make_unique<Loan>(array.share(), array.dtype(), request);
  loan->is_read_only = storage.overlaps || storage.access != Access::Writable;
  return loan;
}

std::unique_ptr<Loan> lend(Array& array, const Request& request) {
  auto loan = request.is_copy ? std::make_unique<Loan>(compact_copy(array), array.dtype(), request)
                              : shared_loan(array, request);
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

nb::object export_capsule(ArrayObject& array, std::int32_t device_type, std::int32_t device_index, std::intptr_t stream,
                          bool is_copy, bool is_versioned) {
  std::unique_ptr<Loan> loan = array.change(
      [&](Array& value) { return lend(value, {device_type, device_index, stream, is_copy, is_versioned}); });
  if (!loan) {
    PyErr_SetString(PyExc_BufferError,
                    "__dlpack__: the array's memory is read-only, which a consumer from before DLPack 1 cannot be "
                    "told; give it the array's copy()");
    throw ErrorIsSet();
  }
  if (!is_versioned) return capsule_of(std::move(loan), Legacy());
  const std::uint64_t flags = (is_copy ? Versioned::is_copied : 0) | (loan->is_read_only ? Versioned::is_read_only : 0);
  return capsule_of(std::move(loan), Versioned{1, 0, nullptr, nullptr, flags, {}});
}

Place location_of(const ArrayObject& array) {
  return array.read([](const Array& value) {
    return value.place().device() ? value.place() : Place(native::device_of(value.tensor().buffer()));
  });
}

}  // namespace

void bind_export(nb::module_& module) {
  module.def("export_capsule", export_capsule);
  module.def("location", location_of);
}

}  // namespace treadle::python::dlpack
