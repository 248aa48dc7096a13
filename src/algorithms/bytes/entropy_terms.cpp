#include "algorithms/bytes/entropy_terms.hpp"

#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::bytes {
namespace {

constexpr unsigned fraction_bits = 27;

// Squaring a number in [1, 2) doubles its logarithm, so each squaring yields the next bit. Numbers that differ by a
// power of two get the same fraction, which makes the entropy of an even spread exact.
Value<std::uint32_t> fixed_log2(const Value<std::uint32_t>& number) {
  const Value<std::uint32_t> zeros = leading_zeros(number | 1);
  Value<std::uint32_t> mantissa = number << zeros;
  Value<std::uint32_t> logarithm = 31 - zeros;
  for (unsigned bit = 0; bit < fraction_bits; ++bit) {
    const Value<std::uint32_t> square = multiply_high(mantissa, mantissa);
    logarithm = 2 * logarithm + (square >> 31);
    mantissa = square << (1 - (square >> 31));
  }
  return logarithm;
}

}  // namespace

EntropyTerms::EntropyTerms(std::uint32_t window) : window_(window), reciprocal_(ceil_div(1ULL << 63, window)) {}

EntropyTerms::EntropyTerms(Stream& stream, std::uint32_t window) : EntropyTerms(window) {
  if (window > longest_tabled_window) return;
  const Buffer<std::uint32_t> steps(stream.device(), window);
  const Source computed =
      Source::generate(window, [&](const Value<UIndex>& count) { return step(cast<std::uint32_t>(count)); });
  transform(stream, computed, steps);
  steps_ = steps;
}

Buffer<std::uint32_t> EntropyTerms::table(Stream& stream, std::uint32_t window) {
  const EntropyTerms terms(window);
  const Buffer<std::uint32_t> all(stream.device(), std::uint64_t{window} + 1);
  const auto term = [&](const Value<UIndex>& count) { return terms.term(cast<std::uint32_t>(count)); };
  transform(stream, Source::generate(all.size(), term), all);
  return all;
}

Value<std::uint32_t> EntropyTerms::term(const Value<std::uint32_t>& count) const {
  // A share of 1 wraps to 0, where the logarithm is 0 anyway.
  const Value<std::uint32_t> share = cast<std::uint32_t>((cast<std::uint64_t>(count) * reciprocal_.get()) >> 31);
  return multiply_high(share, fixed_log2(window_.get()) - fixed_log2(count));
}

Value<std::uint32_t> EntropyTerms::step(const Value<std::uint32_t>& count) const {
  return steps_ ? steps_->view().unchecked()[count] : term(count + 1) - term(count);
}

In<std::uint32_t> EntropyTerms::share_steps(std::uint32_t room) const {
  const InOut<std::uint32_t> shared = Shared<std::uint32_t>(room).unchecked();
  for_({local_index(), window_.get(), workgroup_size()},
       [&](const Value<>& count) { shared.store(count, step(count)); });
  shared_barrier();
  return shared;
}

Value<float> EntropyTerms::in_bits(const Value<std::uint32_t>& sum) {
  // The sum is below 2^31, and processors convert signed integers faster.
  return cast<float>(cast<std::int32_t>(sum)) * (1.0 / (1 << fraction_bits));
}

}  // namespace treadle::bytes
