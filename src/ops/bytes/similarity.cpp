#include "treadle/ops/similarity.hpp"

#include "ops/bytes/batch.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/ops/promotion.hpp"

namespace treadle::bytes {

Array distance(const Array& a, const Array& b, Metric metric, const Offsets& a_offsets, const Offsets& b_offsets) {
  const Batch first("distance", a, a_offsets);
  const Batch second("distance", b, b_offsets);
  const auto pairs = static_cast<std::int64_t>(pair_count(first.count(), second.count()));
  std::vector<Array> inputs;
  const auto work = [metric, others = second.add_to(inputs)](Stream& stream, const Messages& messages,
                                                             const StageData& given) {
    distance(stream, messages, others(stream, given), metric, given.outputs[0].reinterpret<std::uint64_t>());
  };
  return first.run({{a_offsets || b_offsets ? Shape{pairs} : Shape{}, int64}}, metric == Metric::Hamming ? 2 : 64, work,
                   inputs)[0];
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
