// Makes a C++ function a row of the table. Functions with one signature share an adaptor, so a row compiles to little.
#pragma once

#include <algorithm>
#include <array>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "treadle/ops/table.hpp"

namespace treadle::table {

/// An argument on its way to a parameter. Each conversion throws TypeError, with the operation's name, if it cannot.
/// A parameter of this type takes an array, and lets the row tell a reference from a value.
struct Given {
  Datum& datum;
  std::string_view caller;

  [[noreturn]] void refuse(std::string_view wanted) const;
  Array& array() const;
  ArrayRef& reference() const;
  /// Throws OverflowError if the type cannot hold it.
  std::uint64_t integer_bits(DType type) const;
  double real() const;
  bool truth() const;
  const std::string& text() const;
  ItemType type() const;
  /// Nothing gives the default.
  Place place() const;
  Subscript subscript() const;
  List& list() const;
};

/// How a parameter's type is made from an argument. Specialise it for a type that is missing.
template <class T>
struct Parameter {
  static decltype(auto) from(const Given& given) {
    if constexpr (std::is_same_v<T, Array>) {
      return given.array();
    } else if constexpr (std::is_same_v<T, ArrayRef>) {
      return given.reference();
    } else if constexpr (std::is_same_v<T, Given>) {
      return Given(given);
    } else if constexpr (std::is_same_v<T, bool>) {
      return given.truth();
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(given.integer_bits(dtype_of<T>));
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(given.real());
    } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>) {
      return given.text();
    } else if constexpr (std::is_same_v<T, ItemType>) {
      return given.type();
    } else if constexpr (std::is_same_v<T, Place>) {
      return given.place();
    } else if constexpr (std::is_same_v<T, Subscript>) {
      return given.subscript();
    } else {
      static_assert(std::is_same_v<T, Datum>, "this type needs a specialisation of Parameter");
      return (given.datum);
    }
  }
};

template <class T>
struct Parameter<std::optional<T>> {
  static std::optional<T> from(const Given& given) {
    if (given.datum.is_nothing()) return std::nullopt;
    return T(Parameter<T>::from(given));
  }
};

template <class T>
struct Parameter<std::vector<T>> {
  static std::vector<T> from(const Given& given) {
    List& list = given.list();
    std::vector<T> items;
    items.reserve(list.size());
    for (Datum& item : list) items.emplace_back(Parameter<T>::from({item, given.caller}));
    return items;
  }
};

template <class T>
struct Parameter<std::span<const T>> : Parameter<std::vector<T>> {};

template <>
struct Parameter<Scalar> {
  static Scalar from(const Given& given) {
    if (given.datum.get_if<Scalar>() == nullptr) given.refuse("a real number");
    return *given.datum.get_if<Scalar>();
  }
};

template <>
struct Parameter<Axes> : Parameter<std::optional<Shape>> {};

template <class T>
constexpr Form form_of = [] {
  if (std::is_same_v<T, bool>) return Form{Takes::Truth};
  if (std::is_integral_v<T>) return Form{Takes::Integer};
  if (std::is_floating_point_v<T> || std::is_same_v<T, Scalar>) return Form{Takes::Real};
  if (std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>) return Form{Takes::Text};
  if (std::is_same_v<T, ItemType>) return Form{Takes::Type};
  if (std::is_same_v<T, Place>) return Form{Takes::Place, 0, true};
  if (std::is_same_v<T, Array> || std::is_same_v<T, ArrayRef> || std::is_same_v<T, Given>) return Form{Takes::Array};
  if (std::is_same_v<T, Subscript>) return Form{Takes::Subscript};
  if (std::is_same_v<T, Axes>) return Form{Takes::Integer, 1, true};
  return Form{Takes::Other, 0, std::is_same_v<T, Datum>};
}();
template <class T>
constexpr Form form_of<std::optional<T>> = {form_of<T>.takes, form_of<T>.list_depth, true};
template <class T>
constexpr Form form_of<std::vector<T>> = {form_of<T>.takes, form_of<T>.list_depth + 1};
template <class T>
constexpr Form form_of<std::span<const T>> = form_of<std::vector<T>>;
template <class T>
constexpr Form form_of<std::pair<T, T>> = form_of<std::vector<T>>;
template <class T, std::size_t Count>
constexpr Form form_of<std::array<T, Count>> = form_of<std::vector<T>>;

/// Gives `visit` the name of each parameter in Operation::names.
template <class Visit>
constexpr void for_each_parameter_name(std::string_view names, const Visit& visit) {
  std::string_view rest = names.substr(0, names.find("->"));
  while (!rest.empty()) {
    std::size_t end = 0;
    for (int depth = 0; end < rest.size() && (depth != 0 || rest[end] != ','); ++end) {
      if (rest[end] == '(' || rest[end] == '[') ++depth;
      if (rest[end] == ')' || rest[end] == ']') --depth;
    }
    std::string_view name = rest.substr(0, end);
    name.remove_prefix(std::min(name.find_first_not_of(" */"), name.size()));
    name = name.substr(0, name.find_first_of(":= "));
    if (!name.empty() && name != "out") visit(name);
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
}

/// Operation::names, which does not compile unless it has a name for each of `Count` parameters.
template <std::size_t Count>
struct Names {
  consteval Names(const char* names) : text(names) {
    std::size_t count = 0;
    for_each_parameter_name(text, [&](std::string_view /*name*/) { ++count; });
    if (count != Count) throw std::logic_error("a row must name each of its parameters");
  }

  std::string_view text;
};

template <class Result, class... Parameters>
Names<sizeof...(Parameters)> names_for(Result (*function)(Parameters...));

/// A result as a Datum. Vectors, pairs, tuples and std::arrays become lists.
template <class T>
Datum datum_of(T result) {
  if constexpr (std::is_same_v<T, Datum>) {
    return result;
  } else if constexpr (std::is_same_v<T, bool>) {
    return {Scalar(result)};
  } else if constexpr (std::is_integral_v<T>) {
    return {Scalar(std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>{result})};
  } else if constexpr (std::is_floating_point_v<T>) {
    return {Scalar(double{result})};
  } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>) {
    return {std::string(std::move(result))};
  } else if constexpr (requires { result.has_value(); }) {
    return result ? datum_of(std::move(*result)) : Datum{};
  } else if constexpr (requires { result.begin(); }) {
    List list;
    for (auto& item : result) list.push_back(datum_of(std::move(item)));
    return {std::move(list)};
  } else if constexpr (requires { sizeof(std::tuple_size<T>); }) {
    return std::apply([](auto&... items) { return Datum{List{datum_of(std::move(items))...}}; }, result);
  } else {
    return {std::move(result)};
  }
}

using Unary = Array (*)(const Array&);
using Binary = Array (*)(const Array&, const Array&);

/// A name, a function or a lambda that captures nothing, the names of its parameters, and perhaps a docstring.
/// A first parameter of `ArrayRef&` is a target.
struct Row : Operation {
  template <class Result, class... Parameters>
  Row(std::string_view name, Result (*function)(Parameters...), decltype(names_for(function)) names,
      std::string_view docstring = {})
      : Operation{name, forms<Parameters...>, names.text, reinterpret_cast<Function>(function),
                  adapt<Result, Parameters...>} {
    static_assert(sizeof...(Parameters) <= most_parameters);
    takes_only_arrays = std::is_same_v<decltype(function), Unary> || std::is_same_v<decltype(function), Binary>;
    doc = docstring;
    result = form_of<Result>;
  }
  template <class Lambda>
    requires std::is_class_v<Lambda>
  Row(std::string_view name, Lambda lambda, decltype(names_for(+lambda)) names, std::string_view docstring = {})
      : Row(name, +lambda, names, docstring) {}

 private:
  template <class... Parameters>
  static constexpr std::array<Form, sizeof...(Parameters)> forms = {
      std::is_same_v<Parameters, ArrayRef&> ? Form{Takes::Target} : form_of<std::remove_cvref_t<Parameters>>...};

  template <class Result, class... Parameters>
  static Datum adapt(const Operation& operation, [[maybe_unused]] Datum* arguments) {
    const auto call = [&]<std::size_t... At>(std::index_sequence<At...>) -> Result {
      return reinterpret_cast<Result (*)(Parameters...)>(operation.function)(
          Parameter<std::remove_cvref_t<Parameters>>::from({arguments[At], operation.name})...);
    };
    if constexpr (std::is_void_v<Result>) {
      call(std::index_sequence_for<Parameters...>());
      return {};
    } else {
      return datum_of(call(std::index_sequence_for<Parameters...>()));
    }
  }
};

/// An object of this type at namespace scope adds its rows to the table. No two rows may have one name.
struct Rows {
  Rows(std::initializer_list<Row> rows) : Rows({}, rows) {}
  Rows(ResultTraits traits, std::initializer_list<Row> rows);
};

}  // namespace treadle::table
