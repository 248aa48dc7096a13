#include "subscripts.hpp"

#include <algorithm>
#include <array>

#include "call.hpp"
#include "numbers.hpp"

namespace treadle::python {
namespace {

/// Gives false for anything but an int of 64 bits, or a scalar whose number is known.
bool take_integer(PyObject* object, std::int64_t& number) {
  if (PyLong_CheckExact(object)) {
    int overflow = 0;
    number = PyLong_AsLongLongAndOverflow(object, &overflow);
    return overflow == 0 && number != INT64_MIN;
  }
  // A scalar that is still on the device may be able to stay there.
  KnownNumber storage;
  const KnownNumber* known = number_of(object, storage);
  const auto whole =
      known != nullptr && is_integer(known->type.part) ? known->value.real.adapted(DType::I64) : std::nullopt;
  if (whole) number = whole->as_signed();
  return whole && number != INT64_MIN;
}

bool take_bound(PyObject* object, std::optional<std::int64_t>& bound) {
  return object == Py_None || take_integer(object, bound.emplace());
}

class BasicKey {  // NOLINT(*-member-init): only the entries that are in use are written, and read.
 public:
  /// Gives false if the key holds anything else.
  bool take(PyObject* const& key) {
    const std::span<PyObject* const> entries =
        PyTuple_CheckExact(key) ? std::span<PyObject* const>(PySequence_Fast_ITEMS(key), PyTuple_GET_SIZE(key))
                                : std::span(&key, 1);
    if (entries.size() > most_entries) return false;
    return std::ranges::all_of(entries,
                               [&](PyObject* entry) { return take_entry(entry, subscripts_[size_++].subscript); });
  }

  std::span<const Subscript> subscripts() const { return {&subscripts_[0].subscript, size_}; }
  bool selects_item_of(const ArrayRef& x) const { return integers_ == size_ && size_ == x.ndim(); }
  std::span<const std::int64_t> coordinates() const { return {coordinates_.data(), size_}; }

 private:
  static constexpr std::size_t most_entries = 8;

  /// These subscripts hold no array, so they need not be destroyed.
  union Entry {
    Entry() {}   // NOLINT(modernize-use-equals-default): that would delete it.
    ~Entry() {}  // NOLINT(modernize-use-equals-default)
    Subscript subscript;
  };

  bool take_entry(PyObject* entry, Subscript& subscript) {
    if (PySlice_Check(entry)) {
      const auto* given = reinterpret_cast<PySliceObject*>(entry);
      Slice& slice = std::construct_at(&subscript, Slice())->slice;
      return take_bound(given->start, slice.start) && take_bound(given->stop, slice.stop) &&
             (given->step == Py_None || take_integer(given->step, slice.step));
    }
    if (entry == Py_None) return std::construct_at(&subscript, NewAxis()), true;
    if (entry == Py_Ellipsis) return std::construct_at(&subscript, ellipsis), true;
    if (!take_integer(entry, coordinates_[integers_])) return false;
    std::construct_at(&subscript, coordinates_[integers_++]);
    return true;
  }

  std::array<Entry, most_entries> subscripts_;
  std::array<std::int64_t, most_entries> coordinates_;
  std::size_t size_ = 0;
  std::size_t integers_ = 0;
};

const ArrayRef* reference_in(PyObject* object) { return ArrayObject::of(object)->reference(); }

/// Both objects' references, if the key is an array too.
std::optional<std::pair<ArrayRef, ArrayRef>> array_and_indices(PyObject* self, PyObject* key) {
  if (ArrayObject::of(key) == nullptr || reference_in(self) == nullptr || reference_in(key) == nullptr)
    return std::nullopt;
  return std::pair(*reference_in(self), *reference_in(key));
}

}  // namespace

nb::object try_get_items(PyObject* self, PyObject* key) {
  if (const auto both = array_and_indices(self, key)) {
    Array items;
    if (!released_if_blocking([&] { return read_items(both->first, both->second, items); })) return {};
    return ArrayObject::wrap_result(std::move(items));
  }
  BasicKey basic;
  if (reference_in(self) == nullptr || !basic.take(key)) return {};
  const ArrayRef x = *reference_in(self);
  if (basic.selects_item_of(x)) {
    KnownNumber item;
    if (released_if_blocking([&] { return read_item(x, basic.coordinates(), item); }))
      return ArrayObject::wrap_scalar(std::move(item));
    return ArrayObject::wrap_scalar(released_if_blocking([&] { return x.item_at(basic.coordinates()); }));
  }
  nb::object view = ArrayObject::wrap(released_if_blocking([&] { return x.at_basic(basic.subscripts()); }));
  ArrayObject::note_views(view, self);
  return view;
}

bool try_set_items(PyObject* self, PyObject* key, PyObject* values) {
  if (reference_in(self) == nullptr) return false;
  const ArrayRef x = *reference_in(self);
  KnownNumber storage;
  const KnownNumber* item = number_of(values, storage);
  // One of NumPy's scalars must fit an array of integers, as Python's numbers must.
  if (item == &storage && !storage.is_weak && storage.type != x.dtype()) return false;
  if (const auto both = array_and_indices(self, key))
    return item != nullptr && released_if_blocking([&] { return write_items(x, both->second, *item); });
  BasicKey basic;
  if (!basic.take(key)) return false;
  if (item != nullptr && basic.selects_item_of(x) &&
      released_if_blocking([&] { return write_item(x, basic.coordinates(), *item); }))
    return true;
  table::Operation::Operand operand;
  if (!take_operand(values, operand)) return false;
  released_if_blocking([&] {
    const table::Operation::Operand held = std::move(operand);
    x.require_writable("assignment");
    const ArrayRef part = x.at_basic(basic.subscripts());
    const auto* reference = std::get_if<ArrayRef>(&held);
    if (reference == nullptr) return part.set_all(std::get<Array>(held));
    // Python ends `x[a:b] += 1` by assigning the changed view to itself.
    if (!part.is_same_as(*reference)) part.set_all(reference->value());
  });
  return true;
}

}  // namespace treadle::python
