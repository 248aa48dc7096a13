#include <algorithm>

#include "primitives/any_type.hpp"

namespace {

DEVICE_SUITE(Histogram);

template <class Total, class T>
void expect_bin_counts(td::Stream& stream, const std::vector<T>& values, std::size_t bins) {
  std::vector<Total> expected(bins);
  for (const T value : values) {
    if (static_cast<std::uint64_t>(value) < bins) ++expected[value];
  }
  const td::Buffer<Total> counts = stream.upload(std::vector<Total>(bins, 7));
  td::histogram(stream, stream.upload(values), td::Bins::integers(bins), counts);
  EXPECT_TRUE(support::same_items(stream.download(counts), expected));
}

void expect_counts_in(td::Stream& stream, td::DType type, const any_type::Column& values, const td::Bins& bins,
                      const std::function<std::int64_t(any_type::Exact)>& bin_of) {
  std::vector<std::uint32_t> expected(bins.count());
  for (const any_type::Exact value : values) {
    if (const std::int64_t bin = bin_of(value); bin >= 0 && bin < std::ssize(expected)) ++expected[bin];
  }
  const td::Buffer<std::uint32_t> counts(stream.device(), bins.count());
  td::histogram(stream, numbers::upload(stream, values, type), bins, counts);
  EXPECT_TRUE(support::same_items(stream.download(counts), expected));
}

std::int64_t bin_by_edges(const any_type::Column& edges, any_type::Exact value) {
  if (value == edges.back()) return std::ssize(edges) - 2;
  return std::ranges::upper_bound(edges, value, any_type::precedes) - edges.begin() - 1;
}

// The values are those at and just below each edge.
void expect_even_integer_bins(td::Stream& stream, td::DType type, std::int64_t count, numbers::Wide low,
                              numbers::Wide high) {
  any_type::Column values = numbers::edge_values(type);
  for (std::int64_t k = 0; k <= count; ++k) {
    const numbers::Wide edge = low + (k * (high - low) + count - 1) / count;
    values.insert(values.end(), {numbers::wrapped(edge, type), numbers::wrapped(edge - 1, type)});
  }
  const auto bound = [](numbers::Wide number) {
    return td::Scalar(number < 0 ? td::DType::I64 : td::DType::U64, static_cast<std::uint64_t>(number));
  };
  expect_counts_in(
      stream, type, values, td::Bins::even(stream.device(), type, count, bound(low), bound(high)),
      [&](any_type::Exact value) {
        const numbers::Wide offset = static_cast<numbers::Wide>(value) - low;
        return offset < 0 || offset >= high - low ? -1 : static_cast<std::int64_t>(offset * count / (high - low));
      });
}

void expect_even_float_bins(td::Stream& stream, td::DType type, std::size_t count, double low, double high) {
  any_type::Column edges;
  any_type::Column values = numbers::edge_values(type);
  for (std::size_t k = 0; k <= count; ++k) {
    const volatile double offset = static_cast<double>(k) * ((high - low) / static_cast<double>(count));
    const any_type::Exact edge = numbers::rounded(k == count ? high : offset + low, type);
    edges.push_back(edge);
    for (const any_type::Exact nudge : {0.0L, 0x1p-52L, -0x1p-52L, 0x1p-23L, -0x1p-23L, 0x1p-10L, -0x1p-10L}) {
      values.push_back(numbers::rounded(edge * (1 + nudge), type));
    }
  }
  expect_counts_in(stream, type, values, td::Bins::even(stream.device(), type, count, low, high),
                   [&](any_type::Exact value) { return bin_by_edges(edges, value); });
}

void expect_bins_between(td::Stream& stream, td::DType type) {
  any_type::Column edges = any_type::random_edge_values(type, 20, 2);
  std::erase_if(edges, [](any_type::Exact edge) { return std::isnan(edge); });
  std::ranges::sort(edges);
  expect_counts_in(stream, type, any_type::random_edge_values(type, 3000),
                   td::Bins::between(numbers::upload(stream, edges, type)),
                   [&](any_type::Exact value) { return bin_by_edges(edges, value); });
}

template <class Weight>
void expect_weighted(td::Stream& stream, const std::vector<Weight>& weights, std::uint32_t bins) {
  std::vector<std::uint32_t> values = support::random_items<std::uint32_t>(weights.size(), 3);
  std::vector<Weight> expected(bins);
  for (std::size_t k = 0; k < values.size(); ++k) {
    values[k] %= k % 2 == 0 ? bins + 2 : 3;
    if (values[k] < bins) expected[values[k]] += weights[k];
  }
  const td::Buffer<Weight> sums(stream.device(), bins);
  td::weighted_histogram(stream, stream.upload(values), stream.upload(weights), td::Bins::integers(bins), sums);
  EXPECT_TRUE(support::same_items(stream.download(sums), expected));
}

TEST_P(Histogram, CountsBytesAroundEveryTileBoundary) {
  // From here on a device takes its long tiles.
  const int filling = static_cast<int>(128 * device.properties().resident_threads);
  for (const std::size_t size : {0, 1, 4095, 4096, 16385, 32768, 32769, 262144, filling + 300001}) {
    expect_bin_counts<std::uint32_t>(stream, support::random_items<std::uint8_t>(size), 256);
  }
  expect_bin_counts<std::uint32_t>(stream, std::vector<std::uint8_t>(100000, 255), 256);
}

TEST_P(Histogram, CountsIntoMillionsOfBinsHoweverSkewed) {
  std::vector<std::int32_t> values = support::random_items<std::int32_t>(30001);
  for (std::int32_t& value : values) value %= 2100000;
  expect_bin_counts<std::uint64_t>(stream, values, 2000000);
  for (std::int32_t& value : values) value = value % 3 * 65536;
  expect_bin_counts<std::uint64_t>(stream, values, 200000);
}

TEST_P(Histogram, PutsTheEndsOfInt16InTheRightBins) {
  const td::Buffer<std::uint32_t> counts(device, 100);
  td::histogram(stream, stream.upload(std::vector<std::int16_t>{-32768, 0, 32766, 32767}),
                td::Bins::even(device, td::DType::I16, 100, -32768, 32767), counts);
  std::vector<std::uint32_t> expected(100);
  expected[0] = expected[50] = expected[99] = 1;
  EXPECT_EQ(stream.download(counts), expected);
}

TEST_P(Histogram, HasNumPysEdgesForFloats) { expect_even_float_bins(stream, td::DType::F32, 1000, -0.3, 7.1); }

TEST_P(Histogram, TakesTheCallersEdgesAndReportsThoseOutOfOrder) {
  expect_bins_between(stream, td::DType::F32);
  const td::Buffer<float> edges = stream.upload(std::vector<float>{0, 2, 1});
  td::histogram(stream, edges, td::Bins::between(edges), td::Buffer<std::uint32_t>(device, 2));
  EXPECT_TRUE(support::throws<td::ExecutionError>("not in order", [&] { stream.synchronize(); }));
}

TEST_P(Histogram, CarriesBetweenTheWordsOfWideWeights) {
  expect_weighted(stream, support::random_items<std::uint64_t>(20001), 100);
}

TEST_P(Histogram, SumsFloatWeights) {
  std::vector<float> weights = support::random_items<float>(3001);
  for (float& weight : weights) weight = std::floor(weight * 64) / 4 - 8;
  for (const std::uint32_t bins : {100, 5000, 100000}) expect_weighted(stream, weights, bins);
}

TEST_P(Histogram, SumsFloatWeightsToTheLastBitWithScratchForTheBinsAlone) {
  constexpr std::uint32_t count = 1 << 18;
  const td::Source values = td::Source::generate(count, [](auto k) { return td::cast<std::uint32_t>(k) % 2; });
  const td::Source weights = td::Source::generate(count, [](auto) { return 0.1F; });
  const td::Buffer<float> sums(device, 2);
  const td::Plan plan(device, [&](td::Stream& recorder) {
    td::weighted_histogram(recorder, values, weights, td::Bins::integers(2), sums);
  });
  plan.replay(stream);
  EXPECT_EQ(stream.download(sums), std::vector(2, 0.1F * count / 2));
  EXPECT_LE(plan.scratch_bytes(), 256);
}

TEST_P(Histogram, AFloatBinKeepsGrowingFarBeyondItsWeights) {
  // The first weights are so large that each later one alone would be rounded away.
  constexpr std::uint32_t count = 1 << 17;
  for (const std::uint32_t bins : {1, 1000, 1 << 15}) {
    const auto bin_of = [&](auto k) { return td::cast<std::uint32_t>(k) % td::param(bins); };
    const auto weight_of = [&](auto k) { return td::select(k < td::param(bins), 0x1p24F, 0.5F); };
    const td::Buffer<float> sums(device, bins);
    td::weighted_histogram(stream, td::Source::generate(count, bin_of), td::Source::generate(count, weight_of),
                           td::Bins::integers(bins), sums);
    std::vector<double> exact(bins, 0x1p24);
    for (std::uint32_t k = bins; k < count; ++k) exact[k % bins] += 0.5;
    EXPECT_TRUE(support::same_items(stream.download(sums), std::vector<float>(exact.begin(), exact.end()))) << bins;
  }
}

TEST_P(Histogram, FloatBinsOverflowAndTakeNaNAsAPlainSumDoes) {
  const auto values = stream.upload(std::vector{0, 0, 1, 1, 2, 2, 3, 3});
  const auto weights = stream.upload(std::vector<float>{3e38, 3e38, -INFINITY, 1, INFINITY, -INFINITY, NAN, 1});
  const td::Buffer<float> sums(device, 4);
  td::weighted_histogram(stream, values, weights, td::Bins::integers(4), sums);
  const std::vector<float> found = stream.download(sums);
  EXPECT_EQ(found[0], INFINITY);
  EXPECT_EQ(found[1], -INFINITY);
  EXPECT_TRUE(std::isnan(found[2]) && std::isnan(found[3]));
}

TEST_P(Histogram, AScatterSumsHalvesInAWiderTypeAmongFewTargetsOrMany) {
  for (const std::size_t size : {3, 1 << 17}) {
    const td::Buffer<> targets = numbers::upload(stream, std::vector<numbers::Exact>(size, 8), td::DType::F16);
    const td::Source values = td::Source::generate(8000, [](auto) { return td::cast(0.375, td::DType::F16); });
    td::scatter(stream, values, td::Source::generate(8000, [](auto) { return 1U; }), targets, td::Monoid::sum());
    const td::Buffer<float> widened(device, 3);
    td::transform(stream, td::Source(targets.slice(0, 3)).map([](auto x) { return td::cast<float>(x); }), widened);
    EXPECT_EQ(stream.download(widened), (std::vector<float>{8, 3008, 8})) << size;
  }
}

TEST_P(Histogram, ReplaysOnAFilteredSubRangeWithItsCountOnTheDevice) {
  const std::vector<std::uint8_t> bytes = support::random_items<std::uint8_t>(50003);
  const td::Buffer<std::uint32_t> count(device, 1);
  const td::Source odd =
      td::Source(stream.upload(bytes).slice(3)).first({count, 50000}).filter([](auto v) { return v % 2 == 1; });
  const td::Buffer<std::uint32_t> counts = stream.upload(std::vector(202, 9U));
  const td::Plan plan(
      device, [&](td::Stream& recorder) { td::histogram(recorder, odd, td::Bins::integers(200), counts.slice(1)); });
  for (const std::uint32_t size : {50000, 0, 17000}) {
    stream.write<std::uint32_t>(count, std::vector{size});
    plan.replay(stream);
    std::vector<std::uint32_t> expected(202);
    expected.front() = expected.back() = 9;
    for (const std::uint8_t byte : std::span(bytes).subspan(3, size)) {
      if (byte < 200) expected[byte + 1] += byte % 2;
    }
    EXPECT_TRUE(support::same_items(stream.download(counts), expected));
  }
}

TEST(HistogramOnTheInterpreter, BinsEveryType) {
  td::Stream stream(support::test_device("interpreter"));
  for (const td::DType type : any_type::all) {
    SCOPED_TRACE(td::name_of(type));
    expect_bins_between(stream, type);
    if (td::is_float(type)) {
      expect_even_float_bins(stream, type, 37, -1.1, 2.3);
      continue;
    }
    expect_counts_in(stream, type, numbers::edge_values(type), td::Bins::integers(40),
                     [](any_type::Exact value) { return value < 40 ? static_cast<std::int64_t>(value) : -1; });
    if (type == td::DType::Bool) continue;
    const numbers::Wide lowest = td::Scalar::lowest(type).as_signed();
    const numbers::Wide highest = td::Scalar::highest(type).bits;
    expect_even_integer_bins(stream, type, 999, lowest, highest + (td::size_of(type) < 8 ? 1 : 0));
    expect_even_integer_bins(stream, type, 7, lowest + 1, highest);
    expect_even_integer_bins(stream, type, 300, 3, 100);
  }
}

TEST(HistogramOnTheInterpreter, WeighsAtEveryNumberOfBins) {
  td::Stream stream(support::test_device("interpreter"));
  for (const std::uint32_t bins : {1, 257, 4096, 4097, 8192, 8193}) {
    SCOPED_TRACE(bins);
    expect_weighted(stream, support::random_items<std::uint32_t>(9001), bins);
    expect_weighted(stream, support::random_items<std::uint64_t>(9001), bins);
    expect_weighted(stream, std::vector<std::int32_t>(999, -3), bins);
  }
  expect_weighted(stream, support::random_items<std::uint8_t>(999), 10);
  expect_weighted(stream, std::vector(999, 0.25), 10);
}

TEST(HistogramOnTheInterpreter, GivesAFunctionEachBin) {
  td::Stream stream(support::test_device("interpreter"));
  const td::Buffer<float> shares(stream.device(), 2);
  td::histogram(stream, stream.upload(std::vector{1, 0, 1, 1}), td::Bins::integers(2),
                [&](const td::SinkItem& bin) { shares.store(bin.rank, td::cast<float>(bin.result[0]) / 4); });
  EXPECT_EQ(stream.download(shares), (std::vector{0.25F, 0.75F}));
}

TEST(HistogramOnTheInterpreter, RefusesBadArgumentsBeforeWriting) {
  const td::Device device = support::test_device("interpreter");
  td::Stream stream(device);
  const td::Buffer<std::uint32_t> counts = stream.upload(std::vector(4, 9U));
  const td::Buffer<float> floats(device, 3);
  const td::Buffer<std::uint32_t> words(device, 5);
  const td::Bins four = td::Bins::integers(4);
  const std::vector<std::pair<std::string, std::function<void()>>> mistakes = {
      {"bins are for integers", [&] { td::histogram(stream, floats, four, counts); }},
      {"room for 4", [&] { td::histogram(stream, words, td::Bins::integers(5), counts); }},
      {"overlaps", [&] { td::histogram(stream, counts, four, counts); }},
      {"counts of f32", [&] { td::histogram(stream, words, four, floats); }},
      {"5 and 3 items", [&] { td::weighted_histogram(stream, words, floats, four, counts); }},
      {"belongs to", [&] { td::histogram(stream, td::Buffer<int>(support::test_device("cpu"), 1), four, counts); }},
      {"0 bins", [] { td::Bins::integers(0); }},
      {"is empty", [&] { td::Bins::even(device, td::DType::I8, 4, 3, 3); }},
      {"must be integers", [&] { td::Bins::even(device, td::DType::I8, 4, 0.5, 3); }},
      {"not finite", [&] { td::Bins::even(device, td::DType::F32, 4, 0, INFINITY); }},
      {"distinct edges", [&] { td::Bins::even(device, td::DType::F16, 5000, 1, 2); }},
  };
  for (const auto& [message, call] : mistakes) EXPECT_TRUE(support::throws<td::ArgumentError>(message, call));
  EXPECT_EQ(stream.download(counts), std::vector(4, 9U));
}

TEST(HistogramOnWebGpu, StreamsAcrossBindings) {
  td::Stream stream(support::open_device("webgpu_standard", {.segment_bytes = 1 << 15}));
  expect_bin_counts<std::uint32_t>(stream, support::random_items<std::uint8_t>(400001), 256);
}

}  // namespace
