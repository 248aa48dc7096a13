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

  /// Null if it holds another kind.
  template <class T>
  T* get_if() {
    return std::get_if<T>(&held);
  }
  bool is_nothing() const { return held.index() == 0; }
};

/// What a parameter takes, or each item of its lists.
enum class Takes : std::uint8_t {
  Other,  ///< One of several kinds.
  Truth,
  Integer,
  Real,
  Text,
  Type,
  Place,
  Array,
  Target,  ///< An array that the operation changes, in its Datum. Only a first parameter is one.
  Subscript,
};

/// All that a parameter's type says of its argument.
struct Form {
  Takes takes = Takes::Other;
  std::uint8_t list_depth = 0;  ///< 1 for a list, and 2 for a list of lists.
  bool is_optional = false;     ///< Whether it takes nothing.
};

/// One row of the table. It lasts until the process ends.
struct Operation {
  /// No row has more, so a caller may keep its arguments in an array.
  static constexpr std::size_t most_parameters = 12;
  using Function = void (*)();

  /// Python's, without `treadle.`: "sum", "linalg.qr".
  std::string_view name;
  std::span<const Form> parameters;
  /// The names of the parameters, and of the results if there are several: "x, mode -> q, r".
  std::string_view names;
  /// For the table's own use: the C++ function, and what converts its arguments and results.
  Function function;
  Datum (*adaptor)(const Operation& operation, Datum* arguments);

  /// One for each of `parameters`.
  std::vector<std::string_view> parameter_names() const;
  /// "linalg.qr(x: array, mode: text) -> q, r". Brackets mean a list, and a question mark that it is optional.
  std::string signature() const;

  /// Takes an argument for each parameter, and may move from them. Throws TypeError for one of the wrong kind.
  Datum operator()(std::span<Datum> arguments) const;
};

/// Throws UnsupportedError if there is none of that name.
const Operation& operation(std::string_view name);

/// In alphabetical order.
std::vector<std::string_view> operation_names();

}  // namespace treadle::table
