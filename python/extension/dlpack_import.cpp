#include <nanobind/stl/vector.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "convert.hpp"
#include "dlpack.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/runtime/native.hpp"

namespace treadle::python::dlpack {
namespace {

/// A producer's deleter may need Python's lock and may call Treadle, so none runs where the memory falls out of use.
struct Finished {
  std::mutex mutex;
  std::vector<std::function<void()>> deleters;
  std::atomic<bool> has_any = false;
};

Finished& finished() {
  static Finished& all = *new Finished();
  return all;
}

void delete_later(std::function<void()> deleter) {
  const std::scoped_lock lock(finished().mutex);
  finished().deleters.push_back(std::move(deleter));
  if (finished().has_any.exchange(true) || Py_IsInitialized() == 0) return;
  Py_AddPendingCall([](void*) { return release_borrowed(), 0; }, nullptr);
}

[[noreturn]] void refuse(const std::string& reason) {
  PyErr_SetString(PyExc_BufferError, ("from_dlpack: " + reason).c_str());
  throw ErrorIsSet();
}

/// The view, which lives as long as the memory.
template <class Managed>
std::shared_ptr<View> take_from(nb::handle capsule) {
  auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), Managed::fresh));
  if constexpr (std::is_same_v<Managed, Versioned>) {
    if (managed->major != 1) refuse("the capsule is of DLPack " + std::to_string(managed->major) + ", not 1");
  }
  PyCapsule_SetName(capsule.ptr(), Managed::used);
  return {&managed->view, [managed](View*) {
            if (managed->deleter != nullptr) delete_later([managed] { managed->deleter(managed); });
          }};
}

// DLPack keeps the flags in this place in all its versions.
Access stated_access(nb::handle capsule) {
  const auto* managed = static_cast<const Versioned*>(PyCapsule_GetPointer(capsule.ptr(), Versioned::fresh));
  return (managed->flags & Versioned::is_read_only) != 0 ? Access::ReadOnly : Access::Writable;
}

ItemType item_type_of_view(const View& view) {
  for (const ItemType type : item_types) {
    if (Type::of(type) == view.type) return type;
  }
  refuse("Treadle has no type with DLPack's code " + std::to_string(static_cast<int>(view.type.kind)) + ", " +
         std::to_string(view.type.bits) + " bits and " + std::to_string(view.type.lanes) + " lanes");
}

/// The span of memory that a view touches, in parts of items, and its layout there.
struct Extent {
  Extent(const View& view, ItemType type) : shape(view.shape, view.shape + view.ndim) {
    const Shape sides(shape.begin(), shape.end());
    strides = view.strides != nullptr ? Shape(view.strides, view.strides + view.ndim) : row_major_strides(sides);
    for (std::int64_t& stride : strides) stride *= type.parts();
    if (type.is_complex) {
      shape.push_back(2);
      strides.push_back(1);
    }
    if (std::ranges::count(shape, 0) != 0) return;
    size = 1;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const std::uint64_t reach = (shape[axis] - 1) * std::abs(strides[axis]);
      size += reach;
      if (strides[axis] < 0) origin += reach;
    }
    start = static_cast<std::byte*>(view.data) + view.byte_offset - origin * size_of(type.part);
  }

  Tensor::Shape shape;
  Shape strides;
  std::byte* start = nullptr;
  std::uint64_t size = 0;
  std::uint64_t origin = 0;
};

/// Our work follows that on `producers_stream`, unless that is null.
nb::object import_view(std::shared_ptr<View> view, Access access, const Place& place, bool may_copy,
                       void* producers_stream) {
  const ItemType type = item_type_of_view(*view);
  const Extent extent(*view, type);
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(extent.start) % size_of(type.part) == 0;
  if (!is_aligned && !may_copy) refuse("the items are not aligned to their size, so they need a copy");
  return ArrayObject::wrap(released([&] {
    Stream& stream = stream_of(place.device().value());
    const Buffer<> items = is_aligned ? native::wrap(stream, extent.start, type.part, extent.size, std::move(view))
                                      : Buffer<>(stream.device(), type.part, extent.size);
    if (!is_aligned) stream.write_bytes(items, {extent.start, items.bytes()});
    if (is_aligned) note_access(items, access);
    if (producers_stream != nullptr) native::take_back(items, producers_stream);
    const Tensor tensor(items, extent.shape, extent.strides, extent.origin);
    if (!is_aligned) return ArrayRef(Array::adopt(tensor, type.is_complex));
    const ArrayRef shared(Array::borrow(tensor, type.is_complex));
    return access == Access::ReadOnly ? shared.read_only() : shared;
  }));
}

nb::object import_capsule(nb::handle capsule, const Place& place, bool is_host, bool may_copy) {
  const bool is_versioned = PyCapsule_IsValid(capsule.ptr(), Versioned::fresh) != 0;
  if (!is_versioned && PyCapsule_IsValid(capsule.ptr(), Legacy::fresh) == 0) {
    refuse("__dlpack__ gave something other than an unused DLPack capsule");
  }
  const Access access = is_versioned ? stated_access(capsule) : Access::Unstated;
  return import_view(is_versioned ? take_from<Versioned>(capsule) : take_from<Legacy>(capsule), access, place,
                     is_host && may_copy, nullptr);
}

/// For memory on a GPU that `owner` keeps. No strides stand for row-major order.
nb::object import_address(nb::handle owner, std::uintptr_t address, nb::handle dtype, Shape shape, Shape strides,
                          bool is_read_only, const Place& place, std::uintptr_t stream) {
  View view = {std::bit_cast<void*>(address),
               0,
               0,
               static_cast<std::int32_t>(shape.size()),
               Type::of(item_type_from(dtype)),
               shape.data(),
               strides.empty() ? nullptr : strides.data(),
               0};
  PyObject* kept = owner.inc_ref().ptr();
  const auto let_go = [kept](View*) { delete_later([kept] { Py_DECREF(kept); }); };
  return import_view({&view, let_go}, is_read_only ? Access::ReadOnly : Access::Writable, place, false,
                     std::bit_cast<void*>(stream));
}

}  // namespace

void release_borrowed() {
  if (!finished().has_any) return;
  std::vector<std::function<void()>> deleters;
  {
    const std::scoped_lock lock(finished().mutex);
    deleters.swap(finished().deleters);
    finished().has_any = false;
  }
  const nb::error_scope kept;
  for (const std::function<void()>& deleter : deleters) deleter();
}

void bind_import(nb::module_& module) {
  module.def("import_capsule", import_capsule);
  module.def("import_address", import_address);
  module.def("stream_handle", [](const Place& place) {
    return released(
        [&] { return reinterpret_cast<std::uintptr_t>(native::handle_of(stream_of(place.device().value()))); });
  });
}

}  // namespace treadle::python::dlpack
