#include "algorithms/bytes/thread_histogram.hpp"

#include "primitives/common/policy.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::bytes {

ThreadHistogram::ThreadHistogram(std::uint32_t threads, unsigned counter_bits)
    : threads_(threads),
      counter_bits_(counter_bits),
      words_(Shared<std::uint32_t>(std::uint64_t{8} * counter_bits * threads).unchecked()) {
  for_(0, 8 * counter_bits, [&](const Value<std::uint32_t>& word) { words_.store(word * threads + local_index(), 0); });
}

unsigned ThreadHistogram::bits_for(const DeviceProperties& device, std::uint64_t most) {
  const unsigned narrowest = most <= 1 << 8 ? 8 : 16;
  return primitives::DevicePolicy<unsigned>{.parallel = most <= 1 << 16 ? narrowest : 32, .sequential = 32}.on(device);
}

std::uint32_t ThreadHistogram::threads_for(const DeviceProperties& device, unsigned counter_bits) {
  const auto room = static_cast<std::uint32_t>(std::min<std::uint64_t>(device.target.shared_bytes, 32 << 10));
  return primitives::workgroup_threads(device, std::bit_floor(room / 32 / counter_bits));
}

Value<std::uint32_t> ThreadHistogram::word_of(const Byte& byte) const {
  return byte / (32 / counter_bits_) * threads_ + local_index();
}

Value<std::uint32_t> ThreadHistogram::shift_of(const Byte& byte) const {
  return byte % (32 / counter_bits_) * counter_bits_;
}

Value<std::uint32_t> ThreadHistogram::count_in(const Value<std::uint32_t>& word, const Byte& byte) const {
  return (word >> shift_of(byte)) & low_bits(counter_bits_);
}

// No other thread touches these words. An atomic is used because it is one instruction that need not wait for the
// last, where a load and a store would.
Value<std::uint32_t> ThreadHistogram::add(const Byte& byte, const Operand& times) const {
  return count_in(words_.atomic_add(word_of(byte), times.as(DType::U32) << shift_of(byte)), byte);
}

Value<std::uint32_t> ThreadHistogram::remove(const Byte& byte) const {
  const Value<std::uint32_t> minus_one = ~0U << shift_of(byte);
  return count_in(words_.atomic_add(word_of(byte), minus_one) + minus_one, byte);
}

Value<std::uint32_t> ThreadHistogram::operator[](const Byte& byte) const {
  return count_in(words_[word_of(byte)], byte);
}

}  // namespace treadle::bytes
