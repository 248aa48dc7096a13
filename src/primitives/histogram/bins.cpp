#include <cmath>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/evaluate.hpp"
#include "primitives/common/bisection.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/indexing.hpp"
#include "primitives/common/readers.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/histogram.hpp"
#include "treadle/primitives/workgroup_sort.hpp"

namespace treadle {
namespace {

using BinFinder = std::function<Tuple(const Value<>&, DeviceKind)>;

[[noreturn]] void refuse_bin_range(Scalar low, Scalar high, std::string_view problem) {
  throw ArgumentError(concat("Bins::even: the range from ", low.text(), " to ", high.text(), " ", problem));
}

/// The integer of 32 or else 64 bits that holds both bounds and every value of `type`.
DType type_for_bounds(DType type, Scalar low, Scalar high) {
  for (const DType wide : {DType::U32, DType::I32, DType::U64, DType::I64}) {
    const std::array held = {low, high, Scalar::lowest(type), Scalar::highest(type)};
    if (std::ranges::all_of(held, [&](Scalar number) { return number.adapted(wide).has_value(); })) return wide;
  }
  refuse_bin_range(low, high, concat("must be integers that fit one 64-bit type with values of ", name_of(type)));
}

// The bin is offset * count / width. That ratio is held with two words of fraction, rounded up, whose error is too
// small to reach the next whole number, so nothing is divided on the device.
BinFinder even_integer_bins(DType type, std::uint64_t count, Scalar low, Scalar high) {
  __extension__ using TwoWords = unsigned __int128;
  const DType wide = type_for_bounds(type, low, high);
  const DType word = bits_type(wide);
  const unsigned bits = bits_of(word);
  const Scalar first = ir::convert(low, wide);
  const Scalar end = ir::convert(high, wide);
  if (is_signed(wide) ? first.as_signed() >= end.as_signed() : first.bits >= end.bits) {
    refuse_bin_range(low, high, "is empty");
  }
  const std::uint64_t width = (end.bits - first.bits) & low_bits(bits);
  const TwoWords rest = TwoWords{count % width} << bits;
  const auto upper = static_cast<std::uint64_t>(rest / width);
  const auto lower = static_cast<std::uint64_t>((((rest % width) << bits) + width - 1) / width);
  return [=](const Value<>& value, DeviceKind) -> Tuple {
    const auto argument = [&](std::uint64_t number) { return Param(Scalar(word, number)).get(); };
    const Value<> offset = cast(value, word) - argument(first.bits);
    const Value<> fraction = argument(upper);
    const Value<bool> carries = multiply_high(offset, argument(lower)) > ~(offset * fraction);
    const Value<> bin = offset * argument(count / width) + multiply_high(offset, fraction) + cast(carries, word);
    return {cast(bin, DType::U32), offset < argument(width)};
  };
}

/// What numpy.linspace gives.
Buffer<> even_edges(const Device& device, DType type, std::uint64_t count, Scalar low, Scalar high) {
  const double step = (high.as_double() - low.as_double()) / static_cast<double>(count);
  if (!std::isfinite(step) || step <= 0) refuse_bin_range(low, high, "is empty or not finite");
  std::vector<std::uint8_t> bytes((count + 1) * size_of(type));
  double previous = -std::numeric_limits<double>::infinity();
  for (std::uint64_t k = 0; k <= count; ++k) {
    // NumPy rounds the product, so it must not be fused with the sum.
    const volatile double offset = static_cast<double>(k) * step;
    const Scalar edge = ir::convert(k == count ? high.as_double() : offset + low.as_double(), type);
    if (!std::isfinite(edge.as_double()) || edge.as_double() <= previous) {
      refuse_bin_range(low, high, concat("has no ", count + 1, " distinct edges in ", name_of(type)));
    }
    previous = edge.as_double();
    std::memcpy(&bytes[k * size_of(type)], &edge.bits, size_of(type));
  }
  return Stream(device).upload(bytes).reinterpret(type);
}

/// At least the gap between floats of this size, and at least the least normal one.
double spacing_at(double size, DType type) {
  const DTypeInfo& format = info_of(is_float(type) ? type : DType::F64);
  return std::max(std::ldexp(size, -format.fraction_bits), std::ldexp(1.0, 1 - format.exponent_bias()));
}

/// Bisects the edges, unless `guess` is given and right. It compares bits, since a driver may flush subnormals.
Tuple bin_between(const Buffer<>& edges, const Param& bins, DeviceKind device, const Value<>& value,
                  const Value<>& guess = {}) {
  const auto edge = [&](const Operand& k) { return radix_of(edges.view().unchecked()[k]); };
  const Value<> count = bins.get();
  const Value<> key = radix_of(value);
  const Value<bool> inside = edge(0) <= key && key <= edge(count) && !isnan(value);
  const auto search = primitives::bisection_for(device);
  Var<std::uint32_t> bin(guess.empty() ? Value<>(0U) : minimum(guess, count - 1));
  if_(guess.empty() ? inside : inside && (key < edge(bin) || edge(bin + 1) <= key),
      [&] { bin = search(Value<>(1U), count, [&](const Value<>& k) { return edge(k) <= key; }) - 1; });
  return {bin.get(), inside};
}

}  // namespace

Bins::Bins(std::uint64_t count, std::optional<DType> type) : count_(count), type_(type) {
  if (count == 0 || count > 1ULL << 31) throw ArgumentError(concat("Bins: ", count, " bins, not from 1 to 2^31"));
}

Bins Bins::integers(std::uint64_t count) {
  Bins bins(count, std::nullopt);
  bins.find_ = [count](const Value<>& value, DeviceKind) -> Tuple {
    const Value<> bin = cast(value, DType::U32);
    if (!is_signed(value.type()) && Scalar::highest(value.type()).bits < count) return {bin, Value<bool>(true)};
    return {bin, primitives::is_within(value, Param::uindex(count).get())};
  };
  return bins;
}

Bins Bins::even(const Device& device, DType type, std::uint64_t count, Scalar low, Scalar high) {
  Bins bins(count, type);
  if (type == DType::Bool || type == DType::UIndex) {
    throw ArgumentError(concat("Bins::even: takes integers of a fixed width or floats, not ", name_of(type)));
  }
  if (is_integer(type)) {
    bins.find_ = even_integer_bins(type, count, low, high);
    return bins;
  }
  const Buffer<> edges = even_edges(device, type, count, low, high);
  const DType real = type == DType::F64 ? type : DType::F32;
  const Scalar scale = ir::convert(static_cast<double>(count) / (high.as_double() - low.as_double()), real);
  // Only a value near an edge needs to be compared with it. An edge, the offset and the scale each have a rounding or
  // two at the size of the larger bound, and a driver may flush subnormals.
  const double size = std::max(std::abs(low.as_double()), std::abs(high.as_double()));
  const double doubt = 16 * spacing_at(size, type);
  const bool has_exact_scale = scale.as_double() >= spacing_at(0, real);
  const Param clearance(ir::convert(has_exact_scale ? 0.5 - doubt * scale.as_double() : 0.0, real));
  const Param first(ir::convert(low, real));
  const Param factor(scale);
  const Param bin_count(static_cast<std::uint32_t>(count));
  bins.cached_as_ = {Digest().add("even_bins"), {{edges.range()}, {clearance, first, factor, bin_count}}};
  bins.find_ = [=](const Value<>& value, DeviceKind kind) {
    const Value<> place = (cast(value, real) - first.get()) * factor.get();
    const Value<> guess = cast(place, DType::U32);
    const Value<bool> is_clear =
        isfinite(place) && place > 0 && guess < bin_count.get() && abs(place - floor(place) - 0.5) < clearance.get();
    TupleVar found({guess, Value<bool>(true)});
    if_(!is_clear, [&] { found.set(bin_between(edges, bin_count, kind, value, guess)); });
    return found.get();
  };
  return bins;
}

Bins Bins::between(const Buffer<>& edges) {
  if (edges.size() < 2) throw ArgumentError(concat("Bins::between: ", edges.size(), " edges; a bin takes two"));
  Bins bins(edges.size() - 1, edges.type());
  bins.edges_ = edges;
  const Param bin_count(static_cast<std::uint32_t>(bins.count_));
  bins.cached_as_ = {Digest().add("bins_between"), {{edges.range()}, {bin_count}}};
  bins.find_ = [=](const Value<>& value, DeviceKind kind) { return bin_between(edges, bin_count, kind, value); };
  return bins;
}

Function Bins::finder(std::string_view caller, const std::vector<DType>& types, DeviceKind device) const {
  if (types.size() != 1 || (type_ ? types[0] != *type_ : is_float(types[0]))) {
    throw ArgumentError(concat(caller, ": the values are ", primitives::types_text(types), " and the bins are for ",
                               type_ ? name_of(*type_) : "integers"));
  }
  const auto find = [&](const Value<>& value) { return find_(value, device); };
  if (!cached_as_) return {types, find};
  const Digest key = primitives::key_of("", types).add(cached_as_->first).add(static_cast<std::uint64_t>(device));
  return Function::cached(key, cached_as_->second, types, find);
}

}  // namespace treadle
