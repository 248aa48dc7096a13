#include "ops/image/image_pass.hpp"

#include <cmath>
#include <limits>

#include "base/lists.hpp"
#include "ops/elementwise/kinds.hpp"
#include "ops/signal/coefficients.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/lang/math.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/elementwise.hpp"

namespace treadle::ops {
namespace {

using image::Summation;

/// The rounding errors of a longer mean in f32 could add up to over 1e-5.
constexpr std::size_t most_f32_weights = 1024;

/// The image is the first input, and `weights_of` gives the filter its weights.
Array run_filter(const char* caller, std::vector<Array> inputs, std::size_t weights, const image::Filter& filter,
                 const std::function<Buffer<>(Stream&, const StageData&)>& weights_of) {
  const auto work = [filter, weights_of](Stream& stream, const StageData& data) {
    image::Filter whole = filter;
    whole.weights = weights_of(stream, data);
    image::correlate(stream, data.inputs[0], whole, data.sink.value());
  };
  const Stage::Output output = {inputs[0].shape(), inputs[0].dtype()};
  return run_stage({.name = caller,
                    .inputs = std::move(inputs),
                    .outputs = {output},
                    .work = work,
                    .writes_to_sink = true,
                    .source_copies = 10,
                    .passes = 2 + static_cast<double>(weights) / 16})[0];
}

/// Real floats, summed in the weights' type.
Array filter_floats(const char* caller, const Array& x, const Array& weights, const image::Filter& filter) {
  return run_filter(caller, {x, weights}, weights.size(), filter,
                    [](Stream&, const StageData& data) { return data.inputs[1]; });
}

/// SciPy's order. Along one axis it pairs weights that are within `tolerance` of a symmetry.
Summation summation_of(const image::Filter& filter, const std::vector<double>& weights, double tolerance) {
  // Only its filters over several axes skip zeros.
  if (filter.skips_zeros) return Summation::InOrder;
  const auto mirrors = [&](double sign) {
    const auto matches = [&](double a, double b) { return std::abs(a - sign * b) <= tolerance; };
    return weights.size() % 2 == 1 &&
           std::equal(weights.begin(), weights.begin() + std::ssize(weights) / 2, weights.rbegin(), matches);
  };
  if (mirrors(1)) return Summation::Symmetric;
  return mirrors(-1) ? Summation::Antisymmetric : Summation::LastFirst;
}

// A sum that is whole but for rounding is truncated to one level or the next by its last bit, so the order matters.
Array filter_integers(const char* caller, const Array& x, const std::vector<double>& weights, image::Filter filter) {
  filter.summation = summation_of(filter, weights, std::numeric_limits<double>::epsilon());
  return run_filter(caller, {x.dtype() == bool_ ? astype(x, uint8) : x}, weights.size(), filter,
                    [weights](Stream& stream, const StageData&) { return stream.upload(weights); });
}

/// Gives `pass` each part of the image. The constant beyond the edges is real.
Array by_parts(const Array& x, const image::Filter& filter,
               const std::function<Array(const Array&, const image::Filter&)>& pass) {
  if (!x.dtype().is_complex) return pass(x, filter);
  image::Filter imaginary = filter;
  imaginary.constant = 0;
  return make_complex(pass(real(x), filter), pass(imag(x), imaginary));
}

/// For terms of both signs, which may cancel or overflow: they are summed as widely as the device can, in SciPy's
/// order. `known` has the weights if the host does.
Array filter_widely(const char* caller, const Array& x, const Array& weights, const std::vector<double>& known,
                    image::Filter filter) {
  filter.summation = summation_of(filter, known, 0);
  const Array wide = astype(weights, x.place().default_float());
  return by_parts(astype(x, working_type(x.dtype())), filter,
                  [&](const Array& part, const image::Filter& own) { return filter_floats(caller, part, wide, own); });
}

/// A mean of finite numbers is finite, though rounding may take one of the largest floats over the edge.
Array kept_finite(const Array& means, const Array& sums) {
  static const Formula bounded("mean", [](const Value<>& mean, const Value<>& sum) {
    const Scalar largest(mean.type(), Scalar::highest(mean.type()).bits - 1);
    return select(isinf(mean) && isfinite(sum), copysign(cast(largest, mean.type()), mean), mean);
  });
  return bounded(means, sums);
}

}  // namespace

Array filter_image(const char* caller, const Array& x, const Array& weights, const image::Filter& filter) {
  if (weights.dtype().is_complex) {
    const ItemType type = promote_types(x.dtype(), complex64);
    const Array floats = astype(x, {x.place().default_float().part, x.dtype().is_complex});
    const Array turned = filter_image(caller, floats, imag(weights), filter);
    const Array straight = filter_image(caller, floats, real(weights), filter);
    const Array sums =
        x.dtype().is_complex ? straight + make_complex(-imag(turned), real(turned)) : make_complex(straight, turned);
    return type == complex128 ? sums : astype(sums, type);
  }
  if (!is_inexact(x.dtype())) return filter_integers(caller, x, doubles_on_host(weights), filter);
  return filter_widely(caller, x, weights, {}, filter);
}

Array filter_image(const char* caller, const Array& x, const std::vector<double>& weights,
                   const image::Filter& filter) {
  if (!is_inexact(x.dtype())) return filter_integers(caller, x, weights, filter);
  return filter_widely(caller, x, held_as(x.place().default_float().part, weights, x), weights, filter);
}

Array average_image(const char* caller, const Array& x, const std::vector<double>& weights, double total,
                    const image::Filter& filter) {
  if (!is_inexact(x.dtype())) {
    image::Filter divided = filter;
    divided.divisor = total;
    return filter_integers(caller, x, weights, divided);
  }
  // With weights that add up to less than 1, no partial sum overflows. A power of two scales them exactly.
  const double scale = std::ldexp(0.5, -std::ilogb(total));
  const std::vector<double> scaled = map_list(weights, [&](double weight) { return weight * scale; });
  const ItemType type = working_type(x.dtype());
  const Array held = held_as(weights.size() > most_f32_weights ? x.place().default_float().part : type.part, scaled, x);
  const auto means = [&](const Array& part, const image::Filter& own) {
    const Array sums = filter_floats(caller, part, held, own);
    // Dividing last keeps the mean of equal whole numbers whole.
    return kept_finite(total == 1 ? sums * 2 : sums / (total * scale), sums);
  };
  return by_parts(astype(x, type), filter, means);
}

Array like_image(const Array& filtered, const Array& x) {
  return filtered.dtype().is_complex ? filtered : astype(filtered, x.dtype());
}

}  // namespace treadle::ops
