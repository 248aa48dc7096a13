// Inside this file time is the last axis, and so are a row's states.
#include <complex>
#include <limits>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/shaping/strided.hpp"
#include "ops/signal/coefficients.hpp"
#include "ops/signal/convolution.hpp"
#include "ops/signal/samples.hpp"
#include "treadle/algorithms/signal/fft.hpp"
#include "treadle/algorithms/signal/recursive_filter.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/signal.hpp"

namespace treadle::signal {
namespace {

using ops::Polynomial;

/// More states than this in one kernel crowd a thread's registers.
constexpr std::int64_t sections_a_pass = 8;
constexpr std::size_t most_fed_taps = 32;

Shape with_last_side(Shape shape, std::int64_t side) {
  shape.back() = side;
  return shape;
}

/// Appends a section. a[0] is 1.
void add_section(Cascade& cascade, Polynomial b, Polynomial a) {
  b.resize(cascade.order + 1);
  a.resize(cascade.order + 1);
  for (const std::complex<double>& z : joined(b, sublist(a, 1))) cascade.coefficients.push_back({z.real(), z.imag()});
}

Filtered through(std::string name, const Cascade& cascade, const Array& x, const Array& state) {
  const ItemType type = x.dtype();
  const std::uint64_t rows = ops::items_between(x.shape(), 0, x.ndim() - 1);
  const auto work = [=](Stream& stream, const StageData& data) {
    const Sink results = type.is_complex ? complex_sink(data.outputs[0]) : Sink(data.outputs[0]);
    recursive_filter(stream, cascade, data.sources[0], rows, results, data.inputs[0], data.outputs[1]);
  };
  const std::vector<Array> outputs = run_stage({.name = std::move(name),
                                                .sources = {{x}},
                                                .inputs = {state},
                                                .outputs = {{x.shape(), type}, {state.shape(), type}},
                                                .work = work,
                                                .passes = 3 + static_cast<double>(cascade.states())});
  return {outputs[0], outputs[1]};
}

/// The numerator alone. The state adds to the start of the full convolution, whose end is the next state.
Filtered fed_forward(const Polynomial& b, const Array& x, const Array& state, bool is_at_rest) {
  const std::size_t last = x.ndim() - 1;
  const std::int64_t length = x.shape().back();
  const Shape shape = with_last_side(x.shape(), length + state.shape().back());
  if (x.size() == 0) return {x, state};
  const Array taps = ops::with_ndim(ops::held_like(b, x), x.ndim());
  const ops::Crop all = {Shape(x.ndim()), with_last_side(shape, length + std::ssize(b) - 1)};
  Array full = ops::resized(ops::convolved_directly(x, taps, all), last, shape.back());
  if (!is_at_rest) full = full + ops::resized(state, last, shape.back());
  return {ops::sliced(full, last, {0, length}), ops::sliced(full, last, {length})};
}

Filtered rational_filter(const Polynomial& b, const Polynomial& a, const Array& x, const Array& state,
                         bool is_at_rest) {
  if (a.size() == 1) return fed_forward(b, x, state, is_at_rest);
  if (b.size() <= std::max(a.size(), most_fed_taps)) {
    Cascade cascade = {std::max(a.size(), b.size()) - 1};
    add_section(cascade, b, a);
    return through("lfilter", cascade, x, state);
  }
  // The states of a long numerator and of the denominator add up.
  const auto [fed, fed_state] = fed_forward(b, x, state, is_at_rest);
  const Array rest = zeros(with_last_side(x.shape(), std::ssize(a) - 1), x.dtype(), x.place());
  const auto [results, own_state] = rational_filter({1}, a, fed, rest, true);
  const std::size_t last = x.ndim() - 1;
  const Array after = fed_state + ops::resized(own_state, last, state.shape().back());
  // A serial filter pads the denominator with zeros, which carry a result that is not finite into every state.
  const Array is_number = isfinite(ops::sliced(own_state, last, {0, 1}));
  return {results, where(is_number, after, std::numeric_limits<double>::quiet_NaN())};
}

/// `x` in the type of the results, with time last.
Array filter_input(std::string_view name, const Array& x, std::int64_t axis, ItemType coefficients,
                   const std::optional<Array>& state) {
  resolve_axis(name, axis, x.ndim());
  if (state) coefficients = promote_types(coefficients, state->dtype());
  return moveaxis(astype(x, ops::sample_type(x.dtype(), coefficients, x.place())), axis, -1);
}

[[noreturn]] void refuse_state(std::string_view name, const Array& state, const Shape& wanted) {
  throw ArgumentError(
      concat(name, ": the state zi has the shape ", shape_text(state.shape()), ", not ", shape_text(wanted)));
}

}  // namespace

Filtered lfilter_with_state(const Array& b, const Array& a, const Array& x, std::int64_t axis,
                            const std::optional<Array>& state) {
  if (b.ndim() > 1 || a.ndim() > 1 || b.size() == 0 || a.size() == 0)
    throw ArgumentError("lfilter: b and a must have one axis, and at least one item");
  Polynomial numerator = ops::complex_on_host(b);
  Polynomial denominator = ops::complex_on_host(a);
  const std::complex<double> leading = denominator[0];
  if (leading == 0.0) throw ArgumentError("lfilter: a[0] must not be 0");
  if (denominator.size() > Cascade::most_states + 1)
    throw UnsupportedError(
        concat("lfilter: a denominator's order is at most ", Cascade::most_states, ", not ", a.size() - 1));
  for (std::complex<double>& z : numerator) z /= leading;
  for (std::complex<double>& z : denominator) z /= leading;

  const Array input = filter_input("lfilter", x, axis, promote_types(b.dtype(), a.dtype()), state);
  const std::size_t time = resolve_axis("lfilter", axis, x.ndim());
  Shape shape = x.shape();
  shape[time] = std::max(b.size(), a.size()) - 1;
  const auto spreads = [](std::int64_t own, std::int64_t wanted) { return own == wanted || own == 1; };
  if (state && (!std::ranges::equal(state->shape(), shape, spreads) || state->shape()[time] != shape[time]))
    refuse_state("lfilter", *state, shape);
  const Array before =
      state ? broadcast_to(astype(*state, input.dtype()), shape) : zeros(shape, input.dtype(), x.place());
  const auto [results, after] = rational_filter(numerator, denominator, input, moveaxis(before, axis, -1), !state);
  return {moveaxis(results, -1, axis), moveaxis(after, -1, axis)};
}

Filtered sosfilt_with_state(const Array& sections, const Array& x, std::int64_t axis,
                            const std::optional<Array>& state) {
  if (sections.ndim() == 0 || sections.ndim() > 2 || sections.shape().back() != 6 || sections.size() == 0)
    throw ArgumentError(concat("sosfilt: the sections have the shape ", shape_text(sections.shape()), ", not (n, 6)"));
  const Polynomial all = ops::complex_on_host(sections);
  const std::int64_t count = sections.size() / 6;
  Array results = filter_input("sosfilt", x, axis, sections.dtype(), state);
  const auto time = static_cast<std::int64_t>(resolve_axis("sosfilt", axis, x.ndim())) + 1;
  Shape shape = joined({count}, x.shape());
  shape[time] = 2;
  if (state && state->shape() != shape) refuse_state("sosfilt", *state, shape);
  const Array before =
      moveaxis(state ? astype(*state, results.dtype()) : zeros(shape, results.dtype(), x.place()), {0, time}, {-2, -1});

  std::vector<Array> after;
  for (std::int64_t first = 0; first < count; first += sections_a_pass) {
    const std::int64_t end = std::min(first + sections_a_pass, count);
    Cascade cascade = {.sum = Cascade::Sum::StateLast};
    for (std::int64_t k = first; k < end; ++k) {
      if (all[6 * k + 3] != 1.0) throw ArgumentError(concat("sosfilt: a0 of section ", k, " must be 1"));
      add_section(cascade, sublist(all, 6 * k, 3), sublist(all, 6 * k + 3, 3));
    }
    std::tie(results, after.emplace_back()) =
        through("sosfilt", cascade, results, ops::sliced(before, x.ndim() - 1, {first, end}));
  }
  return {moveaxis(results, -1, axis), moveaxis(concatenate(after, -2), {-2, -1}, {0, time})};
}

}  // namespace treadle::signal
