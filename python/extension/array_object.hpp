#pragma once

#include <variant>

#include "interpreter_lock.hpp"
#include "treadle/array/shortcuts.hpp"
#include "treadle/ops/table.hpp"

namespace treadle::python {

/// What a treadle.Array holds: a reference or, in a Scalar, a value. A scalar that the host has computed holds its
/// number, and makes the value only if that is asked for. Python's lock guards it.
class ArrayObject {
 public:
  explicit ArrayObject(ArrayRef reference) : held_(std::move(reference)) {}
  explicit ArrayObject(Array scalar) : held_(std::move(scalar)) {}
  explicit ArrayObject(KnownNumber number) : number_(std::move(number)), has_value_(false) {}
  ArrayObject(const ArrayObject&) = delete;
  ArrayObject& operator=(const ArrayObject&) = delete;
  ~ArrayObject();

  /// Null if `object` is something else.
  static ArrayObject* of(nb::handle object);
  /// Throws TypeError if it is.
  static ArrayObject& from(nb::handle object);
  static nb::object wrap(ArrayRef reference);
  /// `value` has no axes, and is not in shared memory.
  static nb::object wrap_scalar(Array value);

  static nb::object wrap_scalar(KnownNumber number);
  /// A scalar if it has no axes, and otherwise an array with a base of its own.
  static nb::object wrap_result(Array value);

  const table::Operation::Operand& held() const {
    if (!std::exchange(has_value_, true)) held_ = number_->array();
    return held_;
  }
  bool is_scalar() const { return std::holds_alternative<Array>(held_); }
  /// Null for a scalar.
  const ArrayRef* reference() const { return std::get_if<ArrayRef>(&held_); }
  /// Null unless it is a scalar whose number the host knows. That then never changes.
  const KnownNumber* known_number() const {
    if (number_) return &*number_;
    return is_scalar() ? look_for_number() : nullptr;
  }
  ItemType dtype() const {
    return number_ ? number_->type : std::visit([](const auto& held) { return held.dtype(); }, held_);
  }
  std::size_t ndim() const { return is_scalar() ? 0 : reference()->ndim(); }
  table::Datum datum() const {
    return std::visit([](const auto& own) { return table::Datum{own}; }, held());
  }

  /// Gives what `work` makes of the reference, without Python's lock. That of a scalar is read-only.
  template <class Work>
  auto with_reference(const Work& work) const {
    table::Datum held = datum();
    return released([&] { return work(reference_in(std::move(held))); });
  }
  /// The same for a datum() of one. It may wait for the array layer's lock, so the caller must not hold Python's.
  static ArrayRef reference_in(table::Datum held);

  nb::object shape() const;
  /// Of a scalar. It waits for the device the first time, and from then on the scalar holds the number itself.
  HostNumber number();

  /// From now on it is the other array, as NumPy's is after an assignment to its shape or flags.
  void rebind(const ArrayObject& other);

  /// NumPy's `base`: the array that owns the items of this view, or None.
  nb::object owner() const { return owner_.is_valid() ? owner_ : nb::none(); }
  /// Sets that of a new array, or of each in a tuple, if it is a view of `source`.
  static void note_views(nb::handle made, nb::handle source);

 private:
  const KnownNumber* look_for_number() const;

  mutable table::Operation::Operand held_;
  mutable std::optional<KnownNumber> number_;
  mutable bool has_value_ = true;
  mutable nb::object shape_;  ///< Once it has been asked for.
  nb::object owner_;
};

/// Adds Array, and Scalar with its subclasses.
void bind_arrays(nb::module_& module);

}  // namespace treadle::python
