#include "primitives/cpu_sort/distribution.hpp"

#include "primitives/reduce/folds.hpp"
#include "treadle/lang/control.hpp"

namespace treadle::primitives {
namespace {

/// A power of two, which fills a network. A network is quickest for 256 items, and a move into 256 buckets, whose ends
/// then stay in the first-level cache. Up to 2^21 items, more of both are still cheaper than moving the items twice.
/// Up to 2,048 items, buckets of 256 would leave lanes of the network idle.
Value<std::uint32_t> bucket_size(const Value<std::uint32_t>& size) {
  const Value<std::uint32_t> bits = width_of(maximum(size, 1 << 16) - 1);
  return select(size <= 2048, 64, 1U << select(bits > 21, bits - 8, maximum(minimum(bits - 8, 10), bits - 10)));
}

}  // namespace

Distribution::Word Distribution::cell_bits(const Word& size) {
  return minimum(maximum(width_of(size), 10) - 4, most_cell_bits);
}

void Distribution::for_each_chunk(const Value<UIndex>& begin, const Value<UIndex>& end,
                                  const std::function<void(const Value<UIndex>&, const Value<UIndex>&)>& body) const {
  for_({begin, end, chunk, Unroll::Never}, [&](const Value<UIndex>& first) {
    const Value<UIndex> size = minimum(end - first, chunk);
    count_to(size, [&](const Value<UIndex>& k) { chunk_.store(k, cell_of_(first + k)); });
    body(first, size);
  });
}

void Distribution::count(const Value<UIndex>& begin, const Value<UIndex>& end) const {
  count_to(cells_, [&](const Value<UIndex>& cell) { counts_.store(cell, 0); });
  for_each_chunk(begin, end, [&](const Value<UIndex>&, const Value<UIndex>& size) {
    count_to(size, [&](const Value<UIndex>& k) { counts_.store(chunk_[k], counts_[chunk_[k]] + 1); });
  });
}

Value<UIndex> Distribution::plan(const Word& size) const {
  const Word wanted = bucket_size(size);
  Var<std::uint32_t> bucket(0);
  Var<std::uint32_t> start(0);
  Var<std::uint32_t> end(0);
  starts_.store(0, 0);
  count_to(cells_, [&](const Value<UIndex>& cell) {
    const Word count = counts_[cell];
    if_(end - start + count > wanted && end != start && count != 0, [&] {
      bucket += 1;
      start = end;
      starts_.store(bucket, start);
    });
    end += count;
    bucket_of_.store(cell, cast<std::uint16_t>(bucket));
  });
  const Value<UIndex> buckets = cast<UIndex>(bucket) + 1;
  starts_.store(buckets, size);
  count_to(buckets, [&](const Value<UIndex>& k) { next_.store(k, starts_[k]); });
  return buckets;
}

void Distribution::skip(const Value<UIndex>& cell, const Word& items) const {
  const Value<> bucket = bucket_of_[cell];
  next_.store(bucket, next_[bucket] + items);
}

void Distribution::move(const Value<UIndex>& begin, const Value<UIndex>& end,
                        const std::function<void(const Value<UIndex>&, const Value<UIndex>&)>& put) const {
  // A processor holds back a load that has often met a recent store until it has the address of every earlier store.
  // In one loop, each item's load of its bucket's end would thus wait for the place of the item before.
  for_each_chunk(begin, end, [&](const Value<UIndex>& first, const Value<UIndex>& size) {
    count_to(size, [&](const Value<UIndex>& k) {
      const Value<> bucket = bucket_of_[chunk_[k]];
      const Word place = next_[bucket];
      next_.store(bucket, place + 1);
      places_.store(k, place);
    });
    count_to(size, [&](const Value<UIndex>& k) { put(first + k, cast<UIndex>(places_[k])); });
  });
}

}  // namespace treadle::primitives
