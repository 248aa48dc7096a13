#include "treadle/ops/similarity.hpp"

#include "base/text.hpp"
#include "ops/bytes/batch.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/promotion.hpp"

namespace treadle::bytes {

namespace {

using PairWork = std::function<void(Stream&, const Messages&, const Messages&, const Buffer<>& results)>;

Array for_each_pair(const Batch& first, const Batch& second, ItemType type, double passes, const PairWork& work) {
  const auto pairs = static_cast<std::int64_t>(pair_count(first.count(), second.count()));
  std::vector<Array> inputs;
  const auto on_both = [work, others = second.add_to(inputs)](Stream& stream, const Messages& messages,
                                                              const StageData& given) {
    work(stream, messages, others(stream, given), given.outputs[0]);
  };
  const bool is_single = first.shape().empty() && second.shape().empty();
  return first.run({{is_single ? Shape{} : Shape{pairs}, type}}, passes, on_both, inputs)[0];
}

}  // namespace

Array distance(const Array& a, const Array& b, Metric metric, const Offsets& a_offsets, const Offsets& b_offsets) {
  const auto work = [metric](Stream& stream, const Messages& first, const Messages& second, const Buffer<>& results) {
    distance(stream, first, second, metric, results.reinterpret<std::uint64_t>());
  };
  return for_each_pair({"distance", a, a_offsets}, {"distance", b, b_offsets}, int64,
                       metric == Metric::Hamming ? 2 : 64, work);
}

Array jaro_winkler(const Array& a, const Array& b, const Offsets& a_offsets, const Offsets& b_offsets,
                   double prefix_weight) {
  require_prefix_weight(prefix_weight);
  const auto work = [=](Stream& stream, const Messages& first, const Messages& second, const Buffer<>& results) {
    jaro_winkler(stream, first, second, prefix_weight, results);
  };
  const ItemType type = common_place("jaro_winkler", std::array{a, b}).default_float();
  return for_each_pair({"jaro_winkler", a, a_offsets}, {"jaro_winkler", b, b_offsets}, type, 16, work);
}

Array simhash(const Array& data, unsigned n, const Offsets& offsets) {
  const Batch batch("simhash", data, offsets);
  require_shingle_length(n);
  return batch.run({{batch.shape(), uint64}}, 32,
                   [n](Stream& stream, const Messages& messages, const StageData& given) {
                     simhash(stream, messages, n, Buffer<std::uint64_t>(given.outputs[0]));
                   })[0];
}

Array minhash(const Array& data, unsigned n, const Offsets& offsets, std::int64_t permutations, std::uint64_t seed) {
  const Batch batch("minhash", data, offsets);
  require_shingle_length(n);
  if (permutations < 1 || permutations > 1 << 16)
    throw ArgumentError(concat("minhash: takes from 1 to 65536 permutations, not ", permutations));
  const auto work = [=](Stream& stream, const Messages& messages, const StageData& given) {
    minhash(stream, messages, n, seed, Buffer<std::uint32_t>(given.outputs[0]));
  };
  return batch.run({{batch.shape({permutations}), uint32}}, static_cast<double>(permutations), work)[0];
}

Ngrams<Array> ngram_counts(const Array& data, unsigned n, const Offsets& offsets) {
  const Batch batch("ngram_counts", data, offsets);
  require_ngram_length(n);
  const auto work = [n](Stream& stream, const Messages& messages, const StageData& given) {
    const auto to = [&](unsigned k) { return given.outputs[k].reinterpret<std::uint64_t>(); };
    ngram_counts(stream, messages, n, {to(0), to(1), to(2)});
  };
  const Shape& room = data.capacity();
  const auto made = batch.run({{room, uint64}, {room, int64}, {{batch.count() + 1}, int64}}, 16, work);
  const Array distinct = astype(strided_view(made[2], {}, {}, batch.count()), uint64);
  return {first_items(made[0], distinct), first_items(made[1], distinct), made[2]};
}

}  // namespace treadle::bytes
