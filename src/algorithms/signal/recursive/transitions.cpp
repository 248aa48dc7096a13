#include "algorithms/signal/recursive/transitions.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "algorithms/signal/recursive/cascade.hpp"

namespace treadle::signal {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The matrix whose columns are the states one sample after each in turn has been `one`.
template <class Real>
std::vector<Real> step_matrix(const Cascade& cascade, const Numbers& numbers, double one,
                              const std::function<Real(double)>& convert) {
  const CascadeStep<Real> step(cascade, numbers, convert);
  const std::size_t parts = numbers.parts();
  const std::size_t side = cascade.states() * parts;
  const auto columns = make_list(side, [&](unsigned column) {
    return step(make_list(parts + side, [&](unsigned k) { return convert(k == parts + column ? one : 0); }));
  });
  return make_list(side * side, [&](unsigned k) { return columns[k % side][parts + k / side]; });
}

Transition one_sample(const Cascade& cascade, const Numbers& numbers, unsigned terms) {
  return {cascade.states() * numbers.parts(),
          step_matrix<Expansion>(cascade, numbers, 1, [&](double number) { return Expansion(number, terms); }),
          step_matrix<double>(cascade, numbers, infinity, std::identity())};
}

/// Whether a double word holds an entry of this size, with room for what cancels in a sum.
bool is_in_range(double size, DType type) {
  const double limit = type == DType::F32 ? 0x1p78 : 0x1p760;
  return size == 0 || (size >= 1 / limit && size <= limit);
}

}  // namespace

Transition Transition::operator*(const Transition& other) const {
  Transition product = {side, std::vector(side * side, Expansion(0, entries[0].size())),
                        std::vector<double>(side * side)};
  for (std::size_t left = 0; left < side * side; ++left) {
    if (infinities[left] == 0) continue;
    for (std::size_t column = 0; column < side; ++column) {
      const std::size_t right = left % side * side + column;
      const std::size_t own = left / side * side + column;
      if (other.infinities[right] == 0) continue;
      product.infinities[own] += infinities[left] * other.infinities[right];
      product.entries[own].add_product(entries[left], other.entries[right]);
    }
  }
  for (Expansion& entry : product.entries) entry.normalize();
  return product;
}

// Squaring loses about the cube of the amplification in precision. Two terms are enough for most filters.
std::optional<Transitions> Transitions::find(const Cascade& cascade, const Numbers& numbers, std::uint64_t length,
                                             double limit) {
  const double limit_of_two_terms = numbers.type == DType::F32 ? 0x1p20 : 0x1p10;
  const auto squares = [&](unsigned terms, double bound) -> std::optional<Transitions> {
    Transitions found(cascade.sections());
    found.append(one_sample(cascade, numbers, terms));
    const auto suits = [&](double peak) { return is_in_range(peak, numbers.type); };
    // A state takes a few samples to reach later sections, so only a section's own peak can be judged early.
    const auto grows_too_far = [&] {
      for (std::size_t k = 0; k < found.peaks_.size(); k += found.sections_ + 1) {
        if (found.peaks_[k] > bound) return true;
      }
      return false;
    };
    for (std::uint64_t samples = 2; samples <= length && !grows_too_far(); samples *= 2)
      found.append(found.powers_.back() * found.powers_.back());
    if (std::ranges::all_of(found.peaks_, suits) && found.amplification() <= bound) return found;
    return std::nullopt;
  };
  std::optional<Transitions> found = squares(2, std::min(limit, limit_of_two_terms));
  if (!found && limit > limit_of_two_terms) found = squares(Expansion::most_terms, limit);
  return found;
}

const Transition& Transitions::over(std::uint64_t samples) const { return powers_.at(std::countr_zero(samples)); }

std::uint64_t Transitions::memory() const {
  constexpr double forgotten = 0.25;
  std::size_t level = sizes_.size();
  while (level > 0 && amplification(sizes_[level - 1]) <= forgotten) --level;
  return std::uint64_t{1} << level;
}

void Transitions::append(Transition power) {
  Sizes& sizes = sizes_.emplace_back(peaks_.size());
  const std::size_t each = power.side / sections_;
  for (std::size_t k = 0; k < power.entries.size(); ++k) {
    const std::size_t pair = k / power.side / each * sections_ + k % power.side / each;
    const double entry = power.entries[k][0];
    sizes[pair] = std::max(sizes[pair], std::isnan(entry) ? infinity : std::abs(entry));
    // Over no samples, each state stays as it is.
    peaks_[pair] = std::max({peaks_[pair], sizes[pair], k % (power.side + 1) == 0 ? 1.0 : 0.0});
  }
  powers_.push_back(std::move(power));
}

double Transitions::amplification(const Sizes& sizes) const {
  double most = 0;
  for (std::size_t row = 0; row < sections_; ++row) {
    for (std::size_t column = 0; column <= row; ++column) {
      double sum = 0;
      for (std::size_t k = column; k <= row; ++k) sum += peaks_[row * sections_ + k] * sizes[k * sections_ + column];
      if (sum != 0) most = std::max(most, sum / peaks_[row * sections_ + column]);
    }
  }
  return most;
}

}  // namespace treadle::signal
