#include "workloads.hpp"

#include <algorithm>
#include <bit>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <random>

namespace race {
namespace {

Words random_words(std::size_t count, std::uint64_t seed = 1) {
  Words words(count);
  for (std::uint32_t& word : words) {
    // SplitMix64.
    std::uint64_t mixed = seed += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    word = static_cast<std::uint32_t>(((mixed ^ (mixed >> 27)) * 0x94d049bb133111eb) >> 32);
  }
  return words;
}

Columns random(std::size_t items) { return {random_words(items)}; }
Columns random_pairs(std::size_t items) { return {random_words(items), random_words(items, 2)}; }
Columns random_u64(std::size_t items) { return {random_words(2 * items)}; }
Columns all_equal(std::size_t items) { return {Words(items, 0x2a2a2a2a)}; }
Columns random_bytes(std::size_t bytes) { return random(bytes / 4); }
Columns equal_bytes(std::size_t bytes) { return all_equal(bytes / 4); }

// Small whole numbers of both signs, so that every order of addition gives the same sums.
Columns whole_floats(std::size_t items) {
  Columns columns = random(items);
  for (std::uint32_t& word : columns[0]) word = std::bit_cast<std::uint32_t>(static_cast<float>(word % 201) - 100);
  return columns;
}

Columns runs_of_16(std::size_t items) {
  Columns columns = random(items);
  for (std::size_t k = 0; k < items; ++k) columns[0][k] = columns[0][k / 16 * 16];
  return columns;
}

Columns runs_with_values(std::size_t items) {
  Columns columns = runs_of_16(items);
  columns.push_back(random_words(items, 2));
  return columns;
}

// Each bit is set in one key of 16.
Columns skewed(std::size_t items) {
  Columns columns = random(items);
  for (std::uint32_t& word : columns[0])
    word &= word * 0x9e3779b1 & std::rotl(word * 0x85ebca6b, 13) & std::rotl(word * 0xc2b2ae35, 19);
  return columns;
}

// The machine's C and C++ headers, repeated.
Columns text(std::size_t items) {
  std::string all;
  for (const auto& entry : std::filesystem::recursive_directory_iterator("/usr/include")) {
    if (!entry.is_regular_file() || all.size() > 32 << 20) continue;
    std::ifstream file(entry.path(), std::ios::binary);
    all.append(std::istreambuf_iterator<char>(file), {});
  }
  Columns columns = {Words(items)};
  auto* bytes = reinterpret_cast<char*>(columns[0].data());
  for (std::size_t done = 0; done < 4 * items; done += all.size()) all.copy(bytes + done, 4 * items - done);
  return columns;
}

// Random steps, which cover about the whole range of a word.
Words ascending_words(std::size_t count, std::uint64_t seed) {
  Words words = random_words(count, seed);
  std::uint64_t sum = 0;
  for (std::uint32_t& word : words)
    word = static_cast<std::uint32_t>(std::min<std::uint64_t>((sum += word) * 2 / count, ~0U));
  return words;
}

// A search is slow enough that a sixteenth as many needles will do.
Columns needles_and_sorted(std::size_t items) { return {random_words(items / 16), ascending_words(items, 2)}; }
Columns values_and_edges(std::size_t items) { return {random_words(items), ascending_words(many_bins + 1, 2)}; }
Columns sorted_halves(std::size_t items) { return {ascending_words(items / 2, 1), ascending_words(items / 2, 2)}; }

Columns items_and_permutation(std::size_t items) {
  Words order(items);
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::shuffle(order, std::mt19937_64(1));
  return {random_words(items), order};
}

std::vector<std::size_t> twice_as_long(std::size_t words) { return {2 * words}; }
std::vector<std::size_t> top_items(std::size_t /*words*/) { return {top_count}; }
std::vector<std::size_t> wide_bins(std::size_t /*words*/) { return {many_bins}; }
std::vector<std::size_t> one_column(std::size_t words) { return {words}; }
std::vector<std::size_t> two_columns(std::size_t words) { return {words, words}; }
std::vector<std::size_t> one_word(std::size_t /*words*/) { return {1}; }
std::vector<std::size_t> byte_bins(std::size_t /*words*/) { return {256}; }
std::vector<std::size_t> windows(std::size_t words) { return {4 * words - 255}; }

template <class T>
void scan_as(td::Stream& stream, const Resident& r) {
  td::inclusive_scan(stream, r.in[0].reinterpret<T>(), r.out[0].reinterpret<T>());
}

void entropy(td::Stream& stream, const Resident& r) {
  td::bytes::sliding_entropy(stream, r.in[0].reinterpret<std::uint8_t>(), r.out[0].reinterpret<float>(), 256);
}

void count_bytes(td::Stream& stream, const Resident& r) {
  td::histogram(stream, r.in[0].reinterpret<std::uint8_t>(), td::Bins::integers(256), r.out[0]);
}

void sort_keys(td::Stream& stream, const Resident& r) { td::sort(stream, r.in[0], r.out[0]); }

td::Source even_items(const Resident& r) {
  return td::Source(r.in[0]).filter([](const td::Value<>& v) { return v % 2 == 0; });
}

void count_top_bits(td::Stream& stream, const Resident& r) {
  const td::Source bins = td::Source(r.in[0]).map([](const td::Value<>& v) { return v >> (32 - many_bins_log2); });
  td::histogram(stream, bins, td::Bins::integers(many_bins), r.out[0]);
}

td::Sink counted_pairs(const Resident& r) { return td::Sink::zip({r.out[0], r.out[1]}).counting(r.count); }

}  // namespace

const std::vector<Workload>& workloads() {
  using Stream = td::Stream;
  static const std::vector<Workload> table = {
      {"copy", "copy", random, one_column, [](Stream& s, const Resident& r) { td::transform(s, r.in[0], r.out[0]); }},
      {"reduce", "reduce", random, one_word, [](Stream& s, const Resident& r) { td::reduce(s, r.in[0], r.out[0]); }},
      {"scan", "scan", random, one_column, scan_as<std::uint32_t>},
      {"scan_f32", "scan_f32", whole_floats, one_column, scan_as<float>, 1e-7},
      {"scan_u64", "scan_u64", random_u64, one_column, scan_as<std::uint64_t>},
      {"select", "select", random, one_column,
       [](Stream& s, const Resident& r) { td::select(s, even_items(r), td::Sink(r.out[0]).counting(r.count)); }},
      {"run_length", "run_length", runs_of_16, two_columns,
       [](Stream& s, const Resident& r) { td::run_length_encode(s, r.in[0], counted_pairs(r)); }},
      {"reduce_by_key", "reduce_by_key", runs_with_values, two_columns,
       [](Stream& s, const Resident& r) { td::reduce_by_key(s, r.in[0], r.in[1], counted_pairs(r)); }},
      {"histogram", "histogram", random_bytes, byte_bins, count_bytes},
      {"histogram_equal", "histogram", equal_bytes, byte_bins, count_bytes},
      {"histogram_bins", "histogram_bins", random, wide_bins, count_top_bits},
      {"histogram_edges", "histogram_edges", values_and_edges, wide_bins,
       [](Stream& s, const Resident& r) { td::histogram(s, r.in[0], td::Bins::between(r.in[1]), r.out[0]); }},
      {"search", "search", needles_and_sorted, one_column,
       [](Stream& s, const Resident& r) { td::lower_bound(s, r.in[1], r.in[0], r.out[0]); }},
      {"merge", "merge", sorted_halves, twice_as_long,
       [](Stream& s, const Resident& r) { td::merge(s, r.in[0], r.in[1], r.out[0]); }},
      {"gather", "gather", items_and_permutation, one_column,
       [](Stream& s, const Resident& r) { td::gather(s, r.in[0], r.in[1], r.out[0]); }},
      {"scatter", "scatter", items_and_permutation, one_column,
       [](Stream& s, const Resident& r) { td::scatter(s, r.in[0], r.in[1], r.out[0]); }},
      {"partition", "partition", random, one_column,
       [](Stream& s, const Resident& r) { td::partition(s, even_items(r), r.out[0]); }},
      {"top_k", "top_k", random, top_items,
       [](Stream& s, const Resident& r) { td::top_k(s, r.in[0], top_count, r.out[0]); }},
      {"transpose", "transpose", random, one_column,
       [](Stream& s, const Resident& r) {
         td::transpose(s, r.in[0], r.in[0].size() / matrix_columns, matrix_columns, r.out[0]);
       }},
      {"sort_keys", "sort_keys", random, one_column, sort_keys},
      {"sort_keys_skewed", "sort_keys", skewed, one_column, sort_keys},
      {"sort_keys_equal", "sort_keys", all_equal, one_column, sort_keys},
      {"sort_pairs", "sort_pairs", random_pairs, two_columns,
       [](Stream& s, const Resident& r) {
         td::sort(s, td::Source::zip({r.in[0], r.in[1]}), td::Sink::zip({r.out[0], r.out[1]}));
       }},
      {"entropy", "entropy", random, windows, entropy, 1e-6},
      {"entropy_text", "entropy", text, windows, entropy, 1e-6},
      {"entropy_equal", "entropy", all_equal, windows, entropy, 1e-6},
  };
  return table;
}

}  // namespace race
