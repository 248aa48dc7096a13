#include "algorithms/signal/cascade.hpp"

#include <cmath>
#include <limits>

#include "base/lists.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::signal {
namespace {

using Coefficient = Cascade::Coefficient;

/// Lets each state decay on its own, sample by sample. Squaring the matrix of one sample would be quicker, but for
/// close poles it cancels away every digit.
class Silence {
 public:
  Silence(const Cascade& cascade, const Numbers& numbers)
      : factors_(step_factors(cascade, numbers.type)),
        order_(cascade.order),
        parts_(numbers.parts()),
        columns_(cascade.states(), std::vector<Coefficient>(cascade.states())) {
    for (std::size_t k = 0; k < columns_.size(); ++k) columns_[k][k].real = 1;
  }

  Decay after(std::uint64_t samples) {
    const auto add = [](const Coefficient& c, const Coefficient& a, const Coefficient& b) {
      return Coefficient{a.real * b.real - a.imag * b.imag + c.real, a.real * b.imag + a.imag * b.real + c.imag};
    };
    for (; elapsed_ < samples; ++elapsed_) {
      for (std::vector<Coefficient>& states : columns_)
        cascade_step<Coefficient>(factors_, order_, states, {}, {}, add);
    }
    const std::size_t side = columns_.size() * parts_;
    return {samples, side, make_list(side * side, [&](unsigned k) { return entry(k / side, k % side); })};
  }

 private:
  double entry(std::size_t row, std::size_t column) const {
    const Coefficient& z = columns_[column / parts_][row / parts_];
    if (row % parts_ == column % parts_) return z.real;
    return row % parts_ == 1 ? z.imag : -z.imag;
  }

  std::vector<Coefficient> factors_;
  std::size_t order_;
  std::size_t parts_;
  std::vector<std::vector<Coefficient>> columns_;
  std::uint64_t elapsed_ = 0;
};

/// Only the diagonal is the same however the gain is spread over the sections.
double amplification(const Decay& decay) {
  double most = 0;
  for (std::size_t k = 0; k < decay.side; ++k) {
    const double own = std::abs(decay.matrix[k * (decay.side + 1)]);
    most = std::isnan(own) ? std::numeric_limits<double>::infinity() : std::max(most, own);
  }
  return most;
}

std::vector<double> matrix_product(const std::vector<double>& a, const std::vector<double>& b, std::size_t side) {
  std::vector<double> product(a.size());
  for (std::size_t row = 0; row < side; ++row) {
    for (std::size_t k = 0; k < side; ++k) {
      for (std::size_t column = 0; column < side; ++column)
        product[row * side + column] += a[row * side + k] * b[k * side + column];
    }
  }
  return product;
}

/// Each round of the scan makes a state the sum of so many times more chunks.
constexpr std::uint64_t scan_fan = 4;

/// For each round, the decay over 1, 2, ... below scan_fan times its distance.
Buffer<> upload_powers(Stream& stream, const Decay& decay, std::uint64_t chunks, DType type) {
  std::vector<double> powers;
  std::vector<double> power = decay.matrix;
  for (std::uint64_t distance = 1; distance < chunks; distance *= scan_fan) {
    const std::vector<double> base = power;
    for (std::uint64_t k = 1; k < scan_fan; ++k) {
      powers = joined(std::move(powers), power);
      power = matrix_product(power, base, decay.side);
    }
  }
  if (type == DType::F64) return stream.upload(powers);
  return stream.upload(map_list(powers, [](double entry) { return static_cast<float>(entry); }));
}

}  // namespace

std::vector<Coefficient> step_factors(const Cascade& cascade, DType type) {
  return make_list(cascade.coefficients.size(), [&](unsigned k) {
    const double sign = k % (2 * cascade.order + 1) > cascade.order ? -1 : 1;
    const auto rounded = [&](double part) { return sign * (type == DType::F32 ? static_cast<float>(part) : part); };
    return Coefficient{rounded(cascade.coefficients[k].real), rounded(cascade.coefficients[k].imag)};
  });
}

Decay choose_decay(const Cascade& cascade, const Numbers& numbers, std::uint64_t shortest, std::uint64_t longest) {
  Silence silence(cascade, numbers);
  Decay best = silence.after(shortest);
  for (std::uint64_t samples = 2 * shortest; samples <= longest && amplification(best) > 2; samples *= 2) {
    Decay longer = silence.after(samples);
    if (amplification(longer) < amplification(best)) best = std::move(longer);
  }
  return best;
}

// A Monoid would have to carry the matrix with each state, and a scanned item has room for only five states so.
Buffer<> scan_states(Stream& stream, const Decay& decay, Buffer<> own, std::uint64_t chunks) {
  const std::uint64_t side = decay.side;
  const std::uint64_t each = (scan_fan - 1) * side * side;
  const Buffer<> powers = upload_powers(stream, decay, chunks, own.type());
  Buffer<> next(stream.device(), own.type(), own.size());
  for (std::uint64_t distance = 1, first = 0; distance < chunks; distance *= scan_fan, first += each) {
    const auto widened = [&](const Value<Index>& index) {
      const InOut<> states = own.view().unchecked();
      const Value<Index> part = index % side;
      const Value<Index> chunk = index / side % Param::index(chunks).get();
      Var<> sum(states[index]);
      for (std::uint64_t k = 1; k < scan_fan; ++k) {
        const Value<Index> back = Param::index(k * distance).get();
        const Value<Index> row = Param::index(first + (k - 1) * side * side).get() + part * side;
        if_(back <= chunk, [&] {
          for_(0, static_cast<std::uint32_t>(side), [&](const Value<>& column) {
            const Value<> state = states[index - part - back * side + column];
            // An unstable filter's powers overflow, and yet it stays at rest until it is struck.
            sum = select(state == 0, sum, multiply_add(powers.view().unchecked()[row + column], state, sum));
          });
        });
      }
      return sum.get();
    };
    transform(stream, Source::generate(own.size(), widened), next);
    std::swap(own, next);
  }
  return own;
}

}  // namespace treadle::signal
