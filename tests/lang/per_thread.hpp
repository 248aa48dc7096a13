#pragma once

#include "support/checks.hpp"
#include "support/devices.hpp"

namespace per_thread {

using Word = td::Value<std::uint32_t>;
using Words = std::vector<std::uint32_t>;

/// Runs `count` threads. Each gets its number, and a function that appends a u32 to its own results. Results that a
/// thread does not reach are 0.
using Emit = std::function<void(const td::Operand&)>;
inline std::vector<Words> run(td::Stream& stream, std::uint32_t count, std::uint32_t workgroup,
                              const std::function<void(const Word&, const Emit&)>& body) {
  constexpr std::uint32_t most_results = 32;
  const td::Buffer<std::uint32_t> buffer = stream.upload(Words(std::size_t{count} * most_results));
  std::uint32_t results = 0;
  const td::Kernel kernel({}, "per_thread", {workgroup}, [&] {
    body(td::cast<std::uint32_t>(td::global_index()), [&](const td::Operand& value) {
      buffer.store(td::global_index() * most_results + results++, td::cast<std::uint32_t>(value));
    });
  });
  stream.launch(kernel, count);
  const Words all = stream.download(buffer);
  std::vector<Words> rows;
  for (auto row = all.begin(); row != all.end(); row += most_results) rows.emplace_back(row, row + results);
  return rows;
}

/// Whether each thread's results are what `expected` gives for its number.
inline testing::AssertionResult agree(const std::vector<Words>& rows,
                                      const std::function<Words(std::uint32_t)>& expected) {
  std::vector<Words> wanted(rows.size());
  for (std::uint32_t thread = 0; thread < rows.size(); ++thread) wanted[thread] = expected(thread);
  return support::same_items(rows, wanted);
}

}  // namespace per_thread
