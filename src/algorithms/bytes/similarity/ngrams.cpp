// Sorts each message's n-grams, and measures the runs.
#include "algorithms/bytes/pieces.hpp"
#include "base/text.hpp"
#include "primitives/common/bisection.hpp"
#include "treadle/algorithms/bytes/similarity.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/segmented.hpp"
#include "treadle/primitives/select.hpp"
#include "treadle/primitives/sorted.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::bytes {

void require_ngram_length(unsigned n) {
  if (n < 1 || n > 8) throw ArgumentError(concat("ngram_counts: n is from 1 to 8, not ", n));
}

void ngram_counts(Stream& stream, const Messages& messages, unsigned n, const Ngrams<Buffer<std::uint64_t>>& results) {
  require_ngram_length(n);
  const std::uint64_t room = messages.data().size();
  const Buffer<std::uint64_t>& offsets = messages.offsets();
  require_results("ngram_counts", results.grams, room);
  require_results("ngram_counts", results.counts, room);
  require_results("ngram_counts", results.offsets, offsets.size());
  if (room == 0) return fill(stream, results.offsets, 0);

  const Device& device = stream.device();
  const Buffer<std::uint64_t> firsts(device, offsets.size());
  const auto grams_in = [&](const Value<UIndex>& k) {
    return maximum(maximum(offsets.view().clipped()[k + 1], offsets[k]) - offsets[k], n - 1) - (n - 1);
  };
  exclusive_scan(stream, Source::generate(offsets.size(), grams_in), firsts);
  const Count total(firsts.slice(messages.count()), room);

  const Buffer<> grams(device, n <= 4 ? DType::U32 : DType::U64, room);
  const Buffer<> owners(device, offsets.size() >> 32 == 0 ? DType::U32 : DType::U64, room);
  KernelCall("ngrams").with(messages.data(), offsets, firsts, grams, owners, n).launch(stream, total, {}, [&] {
    if_(global_index<UIndex>() >= extent<UIndex>(), [] { return_(); });
    const Value<std::uint64_t> rank = cast<std::uint64_t>(global_index<UIndex>());
    const Value<> owner = primitives::bisect(Value<UIndex>(0), firsts.view().size() - 1,
                                             [&](const Value<>& k) { return firsts[k + 1] <= rank; });
    const Value<UIndex> at = cast<UIndex>(offsets[owner] + (rank - firsts[owner]));
    Value<> gram = cast(Word(0), grams.type());
    for (unsigned k = 0; k < n; ++k) gram = (gram << 8) | cast(messages.data()[at + k], grams.type());
    grams.store(global_index<UIndex>(), gram);
    owners.store(global_index<UIndex>(), cast(owner, owners.type()));
  });
  const Buffer<> sorted(device, grams.type(), room);
  segmented_sort(stream, Counted{grams, total}, firsts, sorted, {.end_bit = 8 * n});

  const Buffer<> run_owners(device, owners.type(), room);
  const Buffer<std::uint64_t> runs(device, 1);
  const Source items = Source::zip({owners, sorted}).first(total).map([](const Tuple& item) {
    return Tuple{item[0], cast<std::uint64_t>(item[1])};
  });
  run_length_encode(stream, items, Sink::zip({run_owners, results.grams, results.counts}).counting(runs), DType::U64);
  lower_bound(stream, Counted{run_owners, Count(runs, room)},
              Source::generate(offsets.size(), [&](const Value<UIndex>& k) { return cast(k, owners.type()); }),
              results.offsets);
}

}  // namespace treadle::bytes
