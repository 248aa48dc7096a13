#pragma once

#include <numeric>

#include "support/checks.hpp"
#include "support/devices.hpp"

namespace sample_kernels {

using Word = td::Value<std::uint32_t>;
using Words = std::vector<std::uint32_t>;

inline Words ramp(std::size_t count, std::uint32_t first = 0) {
  Words items(count);
  std::iota(items.begin(), items.end(), first);
  return items;
}

/// Adds a number to each of the launch's items.
template <class T = std::uint32_t>
td::Kernel add() {
  return {"add", [](const td::InOut<T>& items, const td::Value<T>& amount) {
            const auto i = td::global_index();
            td::if_(i < td::extent(), [&] { items.store(i, items[i] + amount); });
          }};
}

inline testing::AssertionResult adds_correctly(const td::Device& device, std::size_t count = 1000,
                                               std::uint32_t amount = 5) {
  td::Stream stream(device);
  const td::Buffer<std::uint32_t> items = stream.upload(ramp(count));
  stream.launch(add(), count, items, amount);
  return support::same_items(stream.download(items), ramp(count, amount));
}

}  // namespace sample_kernels
