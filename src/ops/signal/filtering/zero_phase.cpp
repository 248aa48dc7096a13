#include <numeric>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/shaping/strided.hpp"
#include "ops/signal/coefficients.hpp"
#include "ops/signal/samples.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/manipulation.hpp"
#include "treadle/ops/signal.hpp"

namespace treadle::signal {
namespace {

/// A filter that has long been given ones.
struct SteadyState {
  SteadyState(std::string_view caller, ops::Polynomial b, ops::Polynomial a) {
    const auto total = [](const ops::Polynomial& terms) {
      return std::accumulate(terms.begin(), terms.end(), std::complex<long double>(),
                             [](auto sum, auto term) { return sum + std::complex<long double>(term); });
    };
    if (a[0] == 0.0) throw ArgumentError(concat(caller, ": a[0] must not be 0"));
    if (total(a) == 0.0L) throw ArgumentError(concat(caller, ": a filter with a pole at 1 has no steady state"));
    gain = std::complex<double>(total(b) / total(a));
    const std::size_t length = std::max(a.size(), b.size());
    a.resize(length);
    b.resize(length);
    states.resize(length - 1);
    std::complex<double> later = 0;
    for (std::size_t k = length - 1; k > 0; --k) states[k - 1] = later += (b[k] - gain * a[k]) / a[0];
  }

  std::complex<double> gain;
  ops::Polynomial states;
};

/// `filter` takes samples with time last, and their first.
Array forwards_and_back(std::string_view caller, const Array& x, ItemType coefficients, std::int64_t axis,
                        std::string_view padding, std::int64_t width,
                        const std::function<Array(const Array&, const Array&)>& filter) {
  if (padding == "none") width = 0;
  const std::int64_t length = x.shape()[resolve_axis(caller, axis, x.ndim())];
  if (width < 0 || length <= width)
    throw ArgumentError(
        concat(caller, ": padlen is ", width, ", and must be from 0 to below the ", length, " samples"));
  const std::size_t last = x.ndim() - 1;
  const Array samples = moveaxis(astype(x, ops::sample_type(x.dtype(), coefficients, x.place())), axis, -1);
  Array result = ops::extended(caller, samples, width, padding);
  for (int pass = 0; pass < 2; ++pass) result = flip(filter(result, ops::sliced(result, last, {0, 1})), -1);
  return moveaxis(ops::sliced(result, last, {width, width + length}), -1, axis);
}

}  // namespace

Array filtfilt(const Array& b, const Array& a, const Array& x, std::int64_t axis, std::string_view padding,
               std::optional<std::int64_t> width) {
  if (b.ndim() > 1 || a.ndim() > 1 || b.size() == 0 || a.size() == 0)
    throw ArgumentError("filtfilt: b and a must have one axis, and at least one item");
  const SteadyState steady("filtfilt", ops::complex_on_host(b), ops::complex_on_host(a));
  const auto filter = [&](const Array& samples, const Array& first) {
    return lfilter_with_state(b, a, samples, -1, ops::held_like(steady.states, samples) * first).first;
  };
  return forwards_and_back("filtfilt", x, promote_types(b.dtype(), a.dtype()), axis, padding,
                           width.value_or(3 * std::max(a.size(), b.size())), filter);
}

Array sosfiltfilt(const Array& sections, const Array& x, std::int64_t axis, std::string_view padding,
                  std::optional<std::int64_t> width) {
  if (sections.ndim() == 0 || sections.ndim() > 2 || sections.shape().back() != 6 || sections.size() == 0)
    throw ArgumentError(
        concat("sosfiltfilt: the sections have the shape ", shape_text(sections.shape()), ", not (n, 6)"));
  const ops::Polynomial all = ops::complex_on_host(sections);
  ops::Polynomial states;
  std::complex<double> level = 1;
  std::int64_t zeros = 0;
  std::int64_t poles = 0;
  for (std::size_t k = 0; k < all.size(); k += 6) {
    const SteadyState steady("sosfiltfilt", sublist(all, k, 3), sublist(all, k + 3, 3));
    for (const std::complex<double>& state : steady.states) states.push_back(level * state);
    level *= steady.gain;
    zeros += all[k + 2] == 0.0 ? 1 : 2;
    poles += all[k + 5] == 0.0 ? 1 : 2;
  }
  const auto filter = [&](const Array& samples, const Array& first) {
    Shape shape(x.ndim() + 1, 1);
    shape.front() = sections.size() / 6;
    shape.back() = 2;
    return sosfilt_with_state(sections, samples, -1, reshape(ops::held_like(states, samples), shape) * first).first;
  };
  return forwards_and_back("sosfiltfilt", x, sections.dtype(), axis, padding,
                           width.value_or(3 * (std::max(zeros, poles) + 1)), filter);
}

}  // namespace treadle::signal
