#include "primitives/sort/constant_digits.hpp"

#include "primitives/common/policy.hpp"
#include "primitives/common/readers.hpp"
#include "treadle/primitives/reduce.hpp"

namespace treadle::primitives {

ConstantDigits::ConstantDigits(Stream& stream, const Source& items, const std::vector<RadixDigit>& digits,
                               unsigned resting_passes)
    : bits_of_pairs_(digits.size()) {
  const DeviceProperties& device = stream.device().properties();
  // With fewer passes the extra read would cost more than a few percent. It needs a binding, and browsers have few.
  const std::size_t least_passes = DevicePolicy<std::size_t>{.parallel = 5, .sequential = 4}.on(device);
  if (digits.size() < least_passes || !is_integer(items.types()[0]) || device.target.binding.max_bindings < 16) return;
  const auto bits_of_pass = [&](unsigned pass) {
    return digits[pass].mask.number().bits << digits[pass].shift.number().bits;
  };
  // The first pass brings the items from their source, and so always runs.
  for (unsigned end = resting_passes; end > 2; end -= 2)
    bits_of_pairs_[end - 2] = bits_of_pairs_[end - 1] = bits_of_pass(end - 2) | bits_of_pass(end - 1);

  const auto both_ways = [&](const Value<>& index) {
    const Value<> bits = bitcast(items.reader()({index})[0], bits_type(items.types()[0]));
    return Tuple{bits, ~bits};
  };
  const Source ones_and_zeros(
      items.count(),
      Function::cached(key_of("both_ways", items.reader()), items.reader().captures(), {DType::UIndex}, both_ways),
      false);
  const Monoid either({0, 0}, [](const Tuple& both) { return Tuple{both[0] | both[2], both[1] | both[3]}; });
  const Buffer<std::uint64_t>& varying = varying_.emplace(stream.device(), 1);
  reduce(
      stream, ones_and_zeros,
      [&](const SinkItem& seen) { varying.store(0, cast<std::uint64_t>(seen.result[0] & seen.result[1])); },
      either.commutative());
}

void ConstantDigits::prepare(unsigned pass) { pair_ = Param(bits_of_pairs_[pass]); }

void ConstantDigits::add_to(KernelCall& call) const {
  call.with(varying_);
  if (varying_) call.with(pair_);
}

void ConstantDigits::unless_skipped(const Body& body) const {
  if (!varying_) return body();
  if_(pair_.get() == 0 || (varying_->view().unchecked()[0] & pair_.get()) != 0, body);
}

}  // namespace treadle::primitives
