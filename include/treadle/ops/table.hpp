// Every array operation by name, with dynamically typed arguments, for front ends in other languages.
#pragma once

#include <variant>

#include "treadle/ops/indexing.hpp"

namespace treadle::table {

struct Datum;
using List = std::vector<Datum>;

/// An argument or a result: nothing, a real number (bool, int64, uint64 or float64), a complex one, text, a type, a
/// place, an array, a list of these, a slice, an ellipsis or a reference. A number serves as a weak array, a reference
/// as its value, an array as a reference to a base of its own, one item as a list of one, and nothing as a new axis.
struct Datum {
  std::variant<std::monostate, Scalar, HostNumber, std::string, ItemType, Place, Array, List, Slice, Ellipsis, ArrayRef>
      held;

  /// Null if it holds another kind.
  template <class T>
  T* get_if() {
    return std::get_if<T>(&held);
  }
  /// Replaces a reference by its value. Null if it holds neither that nor an array.
  Array* array();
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
  Target,  ///< A reference that the operation writes through. Only a first parameter is one.
  Subscript,
};

/// All that a parameter's type says of its argument.
struct Form {
  Takes takes = Takes::Other;
  std::uint8_t list_depth = 0;  ///< 1 for a list, and 2 for a list of lists.
  bool is_optional = false;     ///< Whether it takes nothing.
};

/// What NumPy makes of a row's results, for front ends that have references and scalars. A result that is an ArrayRef
/// is never a scalar, and may be a view of an argument. One that is an Array is a scalar if it has no axes.
struct ResultTraits {
  bool keeps_order = false;  ///< Its axes are laid out as those of the references among the arguments are.
  bool stays_array = false;  ///< It is a reference even with no axes.
};

/// One row of the table. It lasts until the process ends.
struct Operation {
  /// No row has more, so a caller may keep its arguments in an array.
  static constexpr std::size_t most_parameters = 12;
  using Function = void (*)();

  /// Python's, without `treadle.`: "sum", "linalg.qr".
  std::string_view name;
  std::span<const Form> parameters;
  /// The names of the parameters, and of the results if there are several: "x, mode -> q, r". A row with a docstring
  /// writes them as a Python function does, with defaults: "x, /, axis=None, *, keepdims=False". It may add `out`,
  /// which the front end handles and is not one of `parameters`.
  std::string_view names;
  /// For the table's own use: the C++ function, and what converts its arguments and results.
  Function function;
  Datum (*adaptor)(const Operation& operation, Datum* arguments);
  ResultTraits traits{};
  bool takes_only_arrays = false;  ///< One or two of them, and it gives one.
  /// If there is one, Python's function of this name is generated from the row.
  std::string_view doc{};
  Form result{};

  /// One for each of `parameters`.
  std::vector<std::string_view> parameter_names() const;
  /// "linalg.qr(x: array, mode: text) -> q, r". Brackets mean a list, and a question mark that it is optional.
  std::string signature() const;

  /// Takes an argument for each parameter, and may move from them. Throws TypeError for one of the wrong kind.
  Datum operator()(std::span<Datum> arguments) const;

  /// The same at less cost, for a row that takes only arrays. It ignores `traits`.
  using Operand = std::variant<Array, ArrayRef>;
  Array apply(std::span<const Operand> operands) const;
};

/// Throws UnsupportedError if there is none of that name.
const Operation& operation(std::string_view name);

/// In alphabetical order.
std::vector<std::string_view> operation_names();

}  // namespace treadle::table
