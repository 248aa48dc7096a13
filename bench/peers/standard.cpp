// The standard library's side of each race, or a plain loop where it has none. All run on one core.
#include <algorithm>
#include <array>
#include <chrono>
#include <map>
#include <memory>
#include <numeric>
#include <span>

#include "contender.hpp"
#include "measure/reference.hpp"

namespace race {
namespace {

/// Writes to columns as long as the input, and gives the length that it used.
using Algorithm = std::size_t (*)(const Columns& in, Columns& out);

template <class T>
std::size_t scan_as(const Columns& in, Columns& out) {
  const auto* items = reinterpret_cast<const T*>(in[0].data());
  const std::size_t count = 4 * in[0].size() / sizeof(T);
  std::inclusive_scan(items, items + count, reinterpret_cast<T*>(out[0].data()));
  return in[0].size();
}

std::size_t sum_runs(const Columns& in, Columns& out) {
  std::size_t runs = 0;
  for (std::size_t k = 0; k < in[0].size(); ++k) {
    if (k == 0 || in[0][k] != in[0][k - 1]) {
      out[0][runs] = in[0][k];
      out[1][runs++] = 0;
    }
    out[1][runs - 1] += in.size() > 1 ? in[1][k] : 1;
  }
  return runs;
}

std::size_t sort_pairs(const Columns& in, Columns& out) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs(in[0].size());
  for (std::size_t k = 0; k < pairs.size(); ++k) pairs[k] = {in[0][k], in[1][k]};
  std::ranges::stable_sort(pairs, [](const auto& a, const auto& b) { return a.first < b.first; });
  for (std::size_t k = 0; k < pairs.size(); ++k) std::tie(out[0][k], out[1][k]) = pairs[k];
  return pairs.size();
}

std::size_t sliding_entropy(const Columns& in, Columns& out) {
  constexpr std::size_t window = 256;
  const std::span bytes(reinterpret_cast<const std::uint8_t*>(in[0].data()), 4 * in[0].size());
  out[0].resize(bytes.size() - window + 1);
  treadle::measure::running_entropy(bytes, {reinterpret_cast<float*>(out[0].data()), out[0].size()}, window);
  return out[0].size();
}

std::size_t count_top_bits(const Columns& in, Columns& out) {
  out[0].assign(many_bins, 0);
  for (const std::uint32_t item : in[0]) ++out[0][item >> (32 - many_bins_log2)];
  return many_bins;
}

std::size_t count_between_edges(const Columns& in, Columns& out) {
  const Words& edges = in[1];
  out[0].assign(many_bins, 0);
  // Searches in order stay in the cache, which more than pays for the sort.
  Words items = in[0];
  std::ranges::sort(items);
  for (const std::uint32_t item : items) {
    if (item < edges.front() || item > edges.back()) continue;
    ++out[0][std::upper_bound(edges.begin(), edges.end() - 1, item) - edges.begin() - 1];
  }
  return many_bins;
}

std::size_t search(const Columns& in, Columns& out) {
  std::ranges::transform(in[0], out[0].begin(), [&](std::uint32_t needle) {
    return static_cast<std::uint32_t>(std::ranges::lower_bound(in[1], needle) - in[1].begin());
  });
  return in[0].size();
}

std::size_t merge(const Columns& in, Columns& out) {
  out[0].resize(in[0].size() + in[1].size());
  std::ranges::merge(in[0], in[1], out[0].begin());
  return out[0].size();
}

std::size_t gather(const Columns& in, Columns& out) {
  std::ranges::transform(in[1], out[0].begin(), [&](std::uint32_t index) { return in[0][index]; });
  return in[1].size();
}

std::size_t scatter(const Columns& in, Columns& out) {
  for (std::size_t k = 0; k < in[0].size(); ++k) out[0][in[1][k]] = in[0][k];
  return in[0].size();
}

std::size_t partition(const Columns& in, Columns& out) {
  const auto is_even = [](std::uint32_t item) { return item % 2 == 0; };
  std::ranges::partition_copy(in[0], out[0].begin(), out[0].begin() + std::ranges::count_if(in[0], is_even), is_even);
  return in[0].size();
}

std::size_t top_k(const Columns& in, Columns& out) {
  std::partial_sort_copy(in[0].begin(), in[0].end(), out[0].begin(), out[0].begin() + top_count, std::greater<>());
  return top_count;
}

std::size_t transpose(const Columns& in, Columns& out) {
  const std::size_t rows = in[0].size() / matrix_columns;
  for (std::size_t column = 0; column < matrix_columns; ++column) {
    for (std::size_t row = 0; row < rows; ++row) out[0][column * rows + row] = in[0][row * matrix_columns + column];
  }
  return in[0].size();
}

struct Peer {
  std::size_t outputs;
  Algorithm algorithm;
};

const std::map<std::string, Peer>& peers() {
  static const std::map<std::string, Peer> table = {
      {"copy",
       {1,
        [](const Columns& in, Columns& out) -> std::size_t {
          return std::ranges::copy(in[0], out[0].begin()).out - out[0].begin();
        }}},
      {"reduce",
       {1,
        [](const Columns& in, Columns& out) -> std::size_t {
          out[0][0] = std::reduce(in[0].begin(), in[0].end());
          return 1;
        }}},
      {"scan", {1, scan_as<std::uint32_t>}},
      {"scan_f32", {1, scan_as<float>}},
      {"scan_u64", {1, scan_as<std::uint64_t>}},
      {"select",
       {1,
        [](const Columns& in, Columns& out) -> std::size_t {
          return std::ranges::copy_if(in[0], out[0].begin(), [](std::uint32_t item) { return item % 2 == 0; }).out -
                 out[0].begin();
        }}},
      {"run_length", {2, sum_runs}},
      {"reduce_by_key", {2, sum_runs}},
      {"histogram",
       {1,
        [](const Columns& in, Columns& out) -> std::size_t {
          std::array<std::uint32_t, 256> counts{};
          for (const std::byte byte : std::as_bytes(std::span(in[0]))) ++counts[static_cast<std::size_t>(byte)];
          std::ranges::copy(counts, out[0].begin());
          return counts.size();
        }}},
      {"histogram_bins", {1, count_top_bits}},
      {"histogram_edges", {1, count_between_edges}},
      {"search", {1, search}},
      {"merge", {1, merge}},
      {"gather", {1, gather}},
      {"scatter", {1, scatter}},
      {"partition", {1, partition}},
      {"top_k", {1, top_k}},
      {"transpose", {1, transpose}},
      {"sort_keys",
       {1,
        [](const Columns& in, Columns& out) {
          out[0] = in[0];
          std::ranges::sort(out[0]);
          return out[0].size();
        }}},
      {"sort_pairs", {2, sort_pairs}},
      {"entropy", {1, sliding_entropy}},
  };
  return table;
}

}  // namespace

Contender standard_contender(const std::string& workload, const Columns& input) {
  const Peer& peer = peers().at(workload);
  const auto out = std::make_shared<Columns>(peer.outputs, Words(input[0].size()));
  const auto length = std::make_shared<std::size_t>();
  const auto time = [=, &peer, &input](unsigned calls) {
    const auto start = std::chrono::steady_clock::now();
    for (unsigned k = 0; k < calls; ++k) *length = peer.algorithm(input, *out);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  const auto output = [=] {
    for (Words& column : *out) column.resize(*length);
    return std::move(*out);
  };
  return {time, output};
}

}  // namespace race
