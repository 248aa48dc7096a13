#include "base/text.hpp"
#include "ops/table/row.hpp"
#include "treadle/base/error.hpp"

namespace treadle::table {
namespace {

Array weak_array(Scalar number) {
  if (number.type == DType::Bool) return number.bits != 0;
  if (is_float(number.type)) return number.as_double();
  if (is_signed(number.type)) return number.as_signed();
  return number.bits;
}

/// Spares this unit <complex>.
struct ComplexParts {
  using value_type = double;
  HostNumber parts;
  double real() const { return parts.real.as_double(); }
  double imag() const { return parts.imag.as_double(); }
};

/// The number that a datum is, or that an array with no axes holds. Reading that waits.
std::optional<Scalar> number_in(Datum& datum) {
  if (const Scalar* number = datum.get_if<Scalar>()) return *number;
  const Array* array = datum.array();
  if (array == nullptr || array->ndim() != 0 || array->dtype().is_complex) return std::nullopt;
  Scalar number(array->dtype().part, 0);
  array->read(std::as_writable_bytes(std::span(&number.bits, 1)).first(size_of(number.type)));
  return number;
}

}  // namespace

Array* Datum::array() {
  if (const ArrayRef* reference = get_if<ArrayRef>()) held = reference->value();
  return get_if<Array>();
}

void Given::refuse(std::string_view wanted) const {
  constexpr std::array kinds = {"none",     "",       "a complex number", "text",        "a dtype", "a device",
                                "an array", "a list", "a slice",          "an ellipsis", "an array"};
  const Scalar* number = datum.get_if<Scalar>();
  std::string found(kinds[datum.held.index()]);
  if (number != nullptr) found = concat(is_float(number->type) ? "the float " : "", number->text());
  throw TypeError(concat(caller, ": expected ", wanted, ", not ", found));
}

Array& Given::array() const {
  if (const Scalar* real = datum.get_if<Scalar>()) datum.held = weak_array(*real);
  if (const HostNumber* parts = datum.get_if<HostNumber>()) datum.held = Array(ComplexParts{*parts});
  Array* array = datum.array();
  if (array == nullptr) refuse("an array");
  return *array;
}

ArrayRef& Given::reference() const {
  if (datum.get_if<ArrayRef>() == nullptr) datum.held = ArrayRef(std::move(array()));
  return *datum.get_if<ArrayRef>();
}

std::uint64_t Given::integer_bits(DType type) const {
  const std::optional<Scalar> number = number_in(datum);
  if (!number || is_float(number->type)) refuse("an integer");
  if (number->type == DType::Bool) return number->bits;
  if (const std::optional<Scalar> adapted = number->adapted(type)) return adapted->bits;
  if (is_unsigned(type) && is_signed(number->type) && number->as_signed() < 0) {
    throw ArgumentError(concat(caller, ": expected an integer that is not negative, not ", number->text()));
  }
  throw OverflowError(concat(caller, ": ", number->text(), " is out of bounds for ", ItemType(type).name()));
}

double Given::real() const {
  const std::optional<Scalar> number = number_in(datum);
  if (!number) refuse("a real number");
  return number->as_double();
}

bool Given::truth() const {
  const std::optional<Scalar> number = number_in(datum);
  if (!number || is_float(number->type)) refuse("a bool");
  return number->bits != 0;
}

const std::string& Given::text() const {
  const std::string* text = datum.get_if<std::string>();
  if (text == nullptr) refuse("text");
  return *text;
}

ItemType Given::type() const {
  const ItemType* type = datum.get_if<ItemType>();
  if (type == nullptr) refuse("a dtype");
  return *type;
}

Place Given::place() const {
  if (datum.is_nothing()) return {};
  if (const std::string* name = datum.get_if<std::string>()) return Place(*name);
  const Place* place = datum.get_if<Place>();
  if (place == nullptr) refuse("a device");
  return *place;
}

Subscript Given::subscript() const {
  if (datum.is_nothing()) return newaxis;
  if (const Slice* slice = datum.get_if<Slice>()) return *slice;
  if (datum.get_if<Ellipsis>() != nullptr) return ellipsis;
  if (const Array* indices = datum.array()) return *indices;
  const Scalar* number = datum.get_if<Scalar>();
  if (number == nullptr || is_float(number->type)) {
    throw IndexError("only integers, slices, ellipsis, newaxis and arrays of integers or bools are valid indices");
  }
  if (number->type == DType::Bool) return number->bits != 0;
  if (!number->adapted(DType::I64)) throw IndexError(concat("index ", number->text(), " is out of bounds"));
  return number->as_signed();
}

List& Given::list() const {
  if (datum.get_if<List>() == nullptr) {
    List one;
    one.push_back(std::move(datum));
    datum.held = std::move(one);
  }
  return *datum.get_if<List>();
}

}  // namespace treadle::table
