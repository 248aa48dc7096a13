// Every array operation by name, with dynamically typed arguments, for front ends in other languages.
#pragma once

#include <variant>

#include "treadle/ops/indexing.hpp"

namespace treadle::table {

struct Datum;
using List = std::vector<Datum>;

/// An argument or a result: nothing, a real number (bool, int64, uint64 or float64), a complex one, text, a type, a
/// place, an array, a list of these, a slice or an ellipsis. A number serves as a weak array, one item as a list of
/// one, and nothing as a new axis.
struct Datum {
  std::variant<std::monostate, Scalar, HostNumber, std::string, ItemType, Place, Array, List, Slice, Ellipsis> held;

  template <class T>
  T* get_if() {
    return std::get_if<T>(&held);
  }
  bool is_nothing() const { return held.index() == 0; }
};

/// What a parameter takes, for a front end that would make the same object into one thing or another.
enum class Takes : std::uint8_t {
  Other,
  Array,
  Arrays,
  Subscripts,
  Type,
  Place,
  Target,  ///< An array that the operation changes, in its Datum. Only a first parameter is one.
};

struct Operation {
  static constexpr std::size_t most_parameters = 12;
  using Function = void (*)();

  std::string_view name;
  std::span<const Takes> parameters;
  Function function;
  Datum (*adaptor)(const Operation& operation, Datum* arguments);

  /// Takes an argument for each parameter, and may move from them. Throws TypeError for one of the wrong kind.
  Datum operator()(std::span<Datum> arguments) const;
};

/// Throws UnsupportedError if there is none of that name.
const Operation& operation(std::string_view name);

/// In alphabetical order.
std::vector<std::string_view> operation_names();

}  // namespace treadle::table
