// Inputs too large for the test suite: past 2^32 items, and thousands of scans in a row. The last needs 40 GiB.
#include <cstdio>

#include "measure/program.hpp"
#include "treadle/treadle.hpp"

namespace td = treadle;

namespace {

using Items = td::Buffer<std::uint32_t>;
constexpr std::uint64_t two_to_32 = 1ULL << 32;

td::Source ramp(std::uint64_t count) {
  return td::Source::generate(count, [](const td::Value<>& i) { return td::cast<std::uint32_t>(i); });
}

std::uint64_t count_where(td::Stream& stream, std::uint64_t items, const td::Callable& holds) {
  const td::Buffer<std::uint64_t> count(stream.device(), 1);
  td::reduce(stream,
             td::Source::generate(items, holds).map([](const td::Value<>& v) { return td::cast<std::uint64_t>(v); }),
             count);
  return stream.download(count)[0];
}

bool scans_past_32_bits(td::Stream& stream) {
  const Items items(stream.device(), two_to_32 + 1);
  td::fill(stream, items, 0);
  td::fill(stream, items.slice(1, 1), 1);
  td::fill(stream, items.slice(two_to_32), 1);
  td::inclusive_scan(stream, items, items);
  return stream.download(items.slice(two_to_32 - 1)) == std::vector{1U, 2U};
}

bool finds_the_end_of_a_ramp(td::Stream& stream) {
  const td::Buffer<std::uint64_t> index(stream.device(), 1);
  td::argmax(stream, ramp(two_to_32), td::Sink::zip({index, Items(stream.device(), 1)}));
  return stream.download(index)[0] == two_to_32 - 1;
}

bool selects_past_32_bits(td::Stream& stream) {
  const Items items(stream.device(), two_to_32 + 10);
  const td::Buffer<std::uint64_t> kept(stream.device(), 1);
  td::select(stream, ramp(items.size()).filter([](const td::Value<>& v) { return v != 5; }),
             td::Sink(items).counting(kept));
  return stream.download(kept)[0] == two_to_32 + 8 && stream.download(items.slice(two_to_32 + 7, 1))[0] == 9;
}

// An odd multiplier shuffles the u32 values; the two further keys repeat 0 and the multiplier.
bool sorts_past_32_bits(td::Stream& stream) {
  constexpr std::uint32_t multiplier = 2654435761;
  const Items items(stream.device(), two_to_32 + 2);
  td::sort(stream, ramp(items.size()).map([](const td::Value<>& v) { return v * multiplier; }), items);
  return count_where(stream, items.size(), [&](const td::Value<td::Index>& i) {
           const td::Value<td::Index> repeats = td::cast<td::Index>(i > 0) + td::cast<td::Index>(i > multiplier + 1);
           return items[i] != td::cast<std::uint32_t>(i - repeats);
         }) == 0;
}

// Each key comes 2^16 times, and the first two once more.
bool sorts_narrow_keys_past_32_bits(td::Stream& stream) {
  const td::Buffer<std::uint16_t> items(stream.device(), two_to_32 + 2);
  td::sort(stream, ramp(items.size()).map([](const td::Value<>& v) { return td::cast<std::uint16_t>(v); }), items);
  return count_where(stream, items.size(), [&](const td::Value<td::Index>& i) {
           const td::Value<td::Index> repeats = td::cast<td::Index>(i >= 65536) + td::cast<td::Index>(i >= 131073);
           return items[i] != td::cast<std::uint16_t>((i - repeats) >> 16);
         }) == 0;
}

bool sums_300_million_ones(td::Stream& stream) {
  const td::Buffer<float> sum(stream.device(), 1);
  td::reduce(stream, td::Source::generate(300000000, [](const td::Value<>&) { return td::param(1.0F); }), sum);
  return stream.download(sum)[0] == 3e8F;
}

bool scans_right_every_time(td::Stream& stream) {
  const Items ones(stream.device(), 1000000);
  const Items wrong = stream.upload(std::vector{0U});
  td::fill(stream, ones, 1);
  const td::Sink compare = [&](const td::SinkItem& item) {
    td::if_(item.result[0] != td::cast<std::uint32_t>(item.index) + 1, [&] { wrong.view().atomic_add(0, 1); });
  };
  for (int run = 0; run < 20000; ++run)
    td::inclusive_scan(stream, ones, compare, td::Monoid::sum(), {.withhold_totals = run % 2 == 1});
  return stream.download(wrong)[0] == 0;
}

bool report(td::Stream& stream) {
  bool all_right = true;
  for (const auto& [name, is_right] : {std::pair("scan of 2^32 + 1 items", &scans_past_32_bits),
                                       {"argmax of a ramp of 2^32", &finds_the_end_of_a_ramp},
                                       {"select from 2^32 + 10 items", &selects_past_32_bits},
                                       {"sort of 2^32 + 2 u16 keys", &sorts_narrow_keys_past_32_bits},
                                       {"f32 sum of 3e8 ones", &sums_300_million_ones},
                                       {"20,000 scans, half with totals withheld", &scans_right_every_time},
                                       {"sort of 2^32 + 2 u32 keys", &sorts_past_32_bits}}) {
    const bool right = is_right(stream);
    std::printf("%s: %s\n", name, right ? "right" : "WRONG");
    std::fflush(stdout);
    all_right &= right;
  }
  return all_right;
}

}  // namespace

int main(int argc, char** argv) { return td::measure::run_on_named_device(argc, argv, report); }
