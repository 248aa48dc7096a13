// The eager operations without the cost of making Arrays, for front ends whose programs loop over single items.
//
// Each gives false, and does nothing, unless the operation would run at once anyway (see set_eager_limit()). The result
// is then the same.
#pragma once

#include <atomic>
#include <functional>

#include "treadle/array/reference.hpp"

namespace treadle {

/// What an Array that has a known_number() stands for.
struct KnownNumber {
  ItemType type = float64;
  bool is_weak = false;
  HostNumber value{};
  Place place = Place::automatic();

  Array array() const;
};

/// An elementwise function of one or two arrays, such as add(). For each list of types it is called once, to learn
/// which formula it applies, so that choice must not depend on the values. Any thread may use it.
class Shortcut {
 public:
  using Function = std::function<Array(std::span<const Array>)>;

  /// One of the three is set.
  struct Operand {
    const KnownNumber* number = nullptr;
    const ArrayRef* array = nullptr;
    const Array* scalar = nullptr;  ///< It has no axes, and its number is not known.
  };

  explicit Shortcut(Function function) : function_(std::move(function)) {}
  Shortcut(const Shortcut&) = delete;
  Shortcut& operator=(const Shortcut&) = delete;
  ~Shortcut();

  /// For operands that are all numbers.
  bool apply(std::span<const Operand> operands, KnownNumber& result) const;
  /// For any others. The arrays among them have one shape, which has axes.
  bool apply(std::span<const Operand> operands, Array& result) const;
  /// Likewise, with the result written to the first operand, whose type it must have.
  bool apply_in_place(std::span<const Operand> operands) const;

 private:
  struct Form;

  /// For arrays that are large or pending. The caller holds the graph's lock.
  bool record(std::span<const Operand> operands, Array& result) const;
  Form* form_for(std::span<const Operand> operands) const;
  Form* learn_form(std::span<const Operand> operands, std::uint32_t key) const;

  Function function_;
  mutable std::atomic<Form*> forms_ = nullptr;
};

/// As ArrayRef::item_at(), and an assignment to that item. They throw IndexError as it does.
bool read_item(const ArrayRef& x, std::span<const std::int64_t> coordinates, KnownNumber& item);
bool write_item(const ArrayRef& x, std::span<const std::int64_t> coordinates, const KnownNumber& item);
/// As `x[indices]`, and an assignment of one number to that.
bool read_items(const ArrayRef& x, const ArrayRef& indices, Array& items);
bool write_items(const ArrayRef& x, const ArrayRef& indices, const KnownNumber& item);

/// Whether its items are in the host's memory, so that evaluating it would do nothing.
bool is_at_hand(const ArrayRef& x);

}  // namespace treadle
