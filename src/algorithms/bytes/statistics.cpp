#include "treadle/algorithms/bytes/statistics.hpp"

#include <limits>
#include <utility>

#include "algorithms/bytes/pieces.hpp"
#include "algorithms/bytes/tally.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/lang/math.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::bytes {
namespace {

/// The most bytes whose products with their neighbours sum within 32 bits.
constexpr std::uint32_t tally_bytes = 1 << 16;
/// A row of tallies may have this column after its counts: the sum of each byte times the next.
constexpr unsigned products_column = 256;
constexpr unsigned first_byte_column = 257;
constexpr unsigned last_byte_column = 258;

/// Counts up to 16 bytes, and gives the sum of their products.
Word tally_run(const In<std::uint8_t>& data, const Piece& piece, const Value<UIndex>& at,
               const InOut<std::uint32_t>& counts) {
  const std::vector<Byte> run = bytes_of(load_block(data, at, piece.end, 4));
  const Value<UIndex> end = minimum(at + 16, piece.end);
  const auto byte_at = [&](const Value<UIndex>& k) { return cast<std::uint32_t>(data.unchecked()[k]); };
  Word products = byte_at(end - 1) * byte_at(select(end == piece.whole.end, piece.whole.begin, end));
  for (unsigned k = 1; k < 16; ++k) products = products + run[k - 1] * run[k];
  for (const Byte& byte : run) counts.atomic_add(byte, 1);
  if_(end != at + 16, [&] { counts.atomic_subtract(0, cast<std::uint32_t>(at + 16 - end)); });
  return products;
}

void tally(Stream& stream, const Messages& messages, const Buffer<std::uint64_t>& tallies, unsigned columns) {
  const Buffer<std::uint32_t> words = tallies.reinterpret<std::uint32_t>();
  fill(stream, words, 0);
  const Pieces pieces(stream, messages, tally_bytes);
  const std::uint32_t threads = primitives::workgroup_threads(stream.device().properties(), 256);
  KernelCall("tally_bytes").with(pieces, words, columns).launch(stream, pieces.capacity(), {threads, 1}, [&] {
    const Piece piece = pieces.claim(workgroup_index<UIndex>());
    const InOut<std::uint32_t> counts = Shared<std::uint32_t>(columns).unchecked();
    for_({local_index(), columns, threads}, [&](const Word& column) { counts.store(column, 0); });
    shared_barrier();
    Var<std::uint32_t> products(0);
    for_({piece.begin + 16 * local_index(), piece.end, 16 * threads},
         [&](const Value<UIndex>& at) { products += tally_run(messages.data().view(), piece, at, counts); });
    if (columns > products_column) counts.atomic_add(products_column, products);
    shared_barrier();
    for_({local_index(), columns, threads},
         [&](const Word& column) { add_to_tally(words.view(), piece.message * columns + column, counts[column]); });
  });
}

Statistics<Value<>> statistics_of_row(const In<std::uint64_t>& tallies, const Value<UIndex>& row, DType type) {
  Var<std::uint64_t> length(0);
  Var<std::uint64_t> sum(0);
  Var<std::uint64_t> squares(0);
  for_(0, 256, [&](const Byte& byte) {
    const Value<std::uint64_t> count = tallies[row + byte];
    length += count;
    sum += count * cast<std::uint64_t>(byte);
    squares += count * cast<std::uint64_t>(byte * byte);
  });
  const Value<> n = cast(length, type);
  const Value<> mean = cast(sum, type) / n;
  Var<> entropy(cast(Word(0), type));
  Var<> misfit(entropy.get());
  Var<> spread(entropy.get());
  for_(0, 256, [&](const Byte& byte) {
    const Value<std::uint64_t> count = tallies[row + byte];
    const Value<> excess = cast(cast<std::int64_t>(256 * count - length), type);
    const Value<> deviation = cast(byte, type) - mean;
    misfit += excess * excess;
    spread += cast(count, type) * deviation * deviation;
    // A device's division may be inexact, and constant and even data are to give exactly 0 and 8.
    const Value<> share = select(excess == 0, 1.0 / 256, cast(count, type) / n);
    if_(count != 0 && count != length, [&] { entropy -= share * log2(share); });
  });
  const Value<bool> varies = entropy > 0;
  const Value<> variance = select(varies, spread / n, 0);
  // This form subtracts the two large sums as integers.
  const Value<> correlation = 1 - cast(squares - tallies[row + products_column], type) / spread;
  const auto where = [](const Value<bool>& defined, const Value<>& value) -> Value<> {
    return select(defined, value, std::numeric_limits<float>::quiet_NaN());
  };
  const Value<bool> any = length != 0;
  return {entropy.get(),        where(any, misfit / (256 * n)), where(any, mean),
          where(any, variance), where(any, sqrt(variance)),     where(varies, correlation)};
}

template <class T>
std::vector<T> fields_of(const Statistics<T>& s) {
  return {s.entropy, s.chi_square, s.mean, s.variance, s.standard_deviation, s.serial_correlation};
}

void statistics_of_rows(Stream& stream, const Buffer<std::uint64_t>& tallies, std::uint64_t count,
                        const Statistics<Buffer<>>& results) {
  const std::vector<Buffer<>> columns = fields_of(results);
  for (const Buffer<>& column : columns) require_results("statistics", column, count);
  KernelCall("byte_statistics").with(tallies, columns).launch(stream, count, {64}, [&] {
    const Value<UIndex> message = global_index<UIndex>();
    if_(message >= extent<UIndex>(), [] { return_(); });
    const Tuple values =
        fields_of(statistics_of_row(tallies.view(), message * (products_column + 1), results.mean.type()));
    for (std::size_t k = 0; k < values.size(); ++k) columns[k].store(message, values[k]);
  });
}

}  // namespace

void histogram(Stream& stream, const Messages& messages, const Buffer<std::uint64_t>& counts) {
  require_results("histogram", counts, 256 * messages.count());
  tally(stream, messages, counts, 256);
}

void statistics(Stream& stream, const Messages& messages, const Statistics<Buffer<>>& results) {
  const Buffer<std::uint64_t> tallies(stream.device(), (products_column + 1) * messages.count());
  tally(stream, messages, tallies, products_column + 1);
  statistics_of_rows(stream, tallies, messages.count(), results);
}

RunningStatistics::RunningStatistics(Stream& stream) : tallies_(stream.device(), last_byte_column + 1) {
  fill(stream, tallies_, 0);
}

void RunningStatistics::add(Stream& stream, const Buffer<std::uint8_t>& chunk) {
  if (chunk.size() == 0) return;
  const Buffer<std::uint64_t> own(stream.device(), products_column + 1);
  tally(stream, Messages(stream, chunk), own, products_column + 1);
  const Param is_first(std::uint32_t{std::exchange(is_empty_, false)});
  KernelCall("add_tallies").with(tallies_, own, chunk, is_first).launch(stream, 1, {1}, [&] {
    for_(0, products_column + 1, [&](const Word& column) { tallies_.store(column, tallies_[column] + own[column]); });
    const Value<std::uint64_t> first = cast<std::uint64_t>(chunk[0]);
    const Value<std::uint64_t> last = cast<std::uint64_t>(chunk[chunk.view().size<UIndex>() - 1]);
    if_(is_first.get() != 0, [&] { tallies_.store(first_byte_column, first); });
    // Each sum pairs its own last byte with its own first. This cuts both rings, and joins them into one.
    tallies_.store(products_column, tallies_[products_column] +
                                        (tallies_[last_byte_column] - last) * (first - tallies_[first_byte_column]));
    tallies_.store(last_byte_column, last);
  });
}

void RunningStatistics::get(Stream& stream, const Statistics<Buffer<>>& results) const {
  statistics_of_rows(stream, tallies_, 1, results);
}

}  // namespace treadle::bytes
