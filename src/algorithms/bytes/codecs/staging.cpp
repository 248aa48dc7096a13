#include "algorithms/bytes/codecs/staging.hpp"

#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::bytes {
namespace {

constexpr unsigned staged_run = 4;

}  // namespace

Staging::Staging(const Value<std::uint64_t>& first_bit, const Value<std::uint64_t>& end_bit, std::uint64_t most_bytes)
    : words_(round_up(ceil_div(most_bytes, 4), staged_run) + std::uint64_t{2} * staged_run),
      origin_(first_bit & ~std::uint64_t{32 * staged_run - 1}),
      first_(cast<std::uint32_t>(first_bit - origin_) / 32),
      last_(minimum(cast<std::uint32_t>(end_bit - origin_) / 32, cast<std::uint32_t>(words_.size<UIndex>() - 1))) {
  for_each_run([&](const Word& first) {
    words_.unchecked().store_run(first, Vector<std::uint32_t>(Tuple(staged_run, Word(0))));
  });
  shared_barrier();
}

void Staging::for_each_run(const std::function<void(const Word&)>& visit) const {
  for_({local_index() * staged_run, last_ + 1, workgroup_size() * staged_run}, visit);
}

void Staging::store(const InOut<std::uint32_t>& output) const {
  shared_barrier();
  const Value<UIndex> base = cast<UIndex>(origin_ >> 5);
  for_each_run([&](const Word& first) {
    if_(first > first_ && first + staged_run <= last_, [&] {
      output.store_run(base + first, words_.unchecked().load_run(first, staged_run));
    }).else_([&] {
      for_({maximum(first, first_), minimum(first + staged_run, last_ + 1)}, [&](const Word& k) {
        const Word word = words_[k];
        if_(k != first_ && k != last_, [&] { output.store(base + k, word); });
        if_((k == first_ || k == last_) && word != 0, [&] { output.atomic_or(base + k, word); });
      });
    });
  });
}

}  // namespace treadle::bytes
