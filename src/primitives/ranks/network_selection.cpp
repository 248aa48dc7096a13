// A thread sorts a short line in its registers, and then has every rank.
#include <bit>

#include "base/lists.hpp"
#include "primitives/ranks/rank_job.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::primitives {
namespace {

void select_in_registers(const RankJob& job, unsigned size, const Value<UIndex>& line) {
  const auto key_at = job.keys_of(line);
  const Value<UIndex> last = job.length() - 1;
  Value<bool> has_nan = false;
  Tuple keys = make_list(size, [&](unsigned k) -> Value<> {
    const Value<> key = key_at(minimum(last, k));
    has_nan = has_nan || job.is_nan(key);
    return select(last >= k, key, Scalar::highest(job.key_type()));
  });
  sort_by_network(keys);
  for_({0, job.rank_count(), 1, Unroll::Never}, [&](const Value<UIndex>& number) {
    const Value<UIndex> slot = number * job.line_count() + line;
    const Value<std::uint32_t> rank = cast<std::uint32_t>(job.rank_at(slot));
    RankedKey found = {keys[0], Value<std::uint32_t>(0)};
    for (unsigned k = 1; k < size; ++k) found.key = select(rank >= k, keys[k], found.key);
    for (const Value<>& key : keys) found.below = found.below + cast<std::uint32_t>(key < found.key);
    job.write(slot, found, has_nan);
  });
}

}  // namespace

void select_by_network(Stream& stream, const RankJob& job) {
  // Lines are padded to a few sizes, so that a new length seldom needs a new kernel.
  const auto size = static_cast<unsigned>(std::bit_ceil(std::max<std::uint64_t>(job.capacity(), 8)));
  KernelCall("select_by_network").with(job, size).launch(stream, job.lines(), {128}, [&] {
    job.unless_empty([&] {
      if_(global_index<UIndex>() < extent<UIndex>(), [&] { select_in_registers(job, size, global_index<UIndex>()); });
    });
  });
}

}  // namespace treadle::primitives
