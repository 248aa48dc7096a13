#pragma once

#include <numeric>

#include "support/devices.hpp"

namespace support {

/// Arrays on the test's device, made of the array layer's own blocks.
class OnArrays : public OnDevice {
 protected:
  using Values = std::vector<std::int32_t>;

  td::Array upload(const Values& items, td::Shape shape = {}) const {
    if (shape.empty()) shape = {std::ssize(items)};
    return td::Array::from_host(std::as_bytes(std::span(items)), td::int32, shape, device);
  }

  static Values ramp(std::size_t count) {
    Values items(count);
    std::iota(items.begin(), items.end(), 0);
    return items;
  }

  static td::Array number(std::int32_t value) { return td::Array::constant({value, {}}, td::int32); }
  static Values read(const td::Array& array) { return array.to_vector<std::int32_t>(); }
  static td::Array total(const td::Array& array) { return td::reduce_over("sum", {array}, {0}, td::Monoid::sum())[0]; }
  static td::Array running(const td::Array& array) { return td::scan_over("cumsum", {array}, 0, td::Monoid::sum())[0]; }

  static std::size_t steps(const std::vector<td::Array>& arrays) { return std::stoul(td::explain(arrays)); }

  td::Counters spent(const std::function<void()>& work) const {
    const td::Counters before = device.counters();
    work();
    const td::Counters after = device.counters();
    return {.launches = after.launches - before.launches,
            .compiles = after.compiles - before.compiles,
            .readbacks = after.readbacks - before.readbacks};
  }

  using Number = const td::Value<>&;
  const td::Formula plus{"add", [](Number a, Number b) { return a + b; }};
  const td::Formula times{"multiply", [](Number a, Number b) { return a * b; }};
  const td::Formula divides{"divides", [](Number a, Number b) { return b % a == 0; }};
};

}  // namespace support

#define ARRAY_SUITE(Suite)                                                      \
  class Suite : public support::OnArrays {};                                    \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(support::device_names()), \
                           [](const auto& instance) { return support::test_suffix(instance.param); })
