#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace support {

/// Integers over the whole of T's range, or floats in [0, 1).
template <class T>
std::vector<T> random_items(std::size_t count, std::uint64_t seed = 1) {
  std::mt19937_64 random(seed);
  std::vector<T> items(count);
  for (T& item : items) {
    if constexpr (std::is_floating_point_v<T>) {
      item = static_cast<T>(static_cast<double>(random() >> 40) * 0x1p-24);
    } else {
      item = static_cast<T>(random());
    }
  }
  return items;
}

/// Names the first item for which `agree(actual, expected)` fails, instead of printing both lists.
template <class A, class B, class Agree>
testing::AssertionResult items_agree(const std::vector<A>& actual, const std::vector<B>& expected, const Agree& agree) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " items, not " << expected.size();
  }
  for (std::size_t k = 0; k < actual.size(); ++k) {
    if (agree(actual[k], expected[k])) continue;
    return testing::AssertionFailure() << "item " << k << " of " << actual.size() << " is "
                                       << testing::PrintToString(actual[k]) << ", not "
                                       << testing::PrintToString(expected[k]);
  }
  return testing::AssertionSuccess();
}

template <class T>
testing::AssertionResult same_items(const std::vector<T>& actual, const std::vector<T>& expected) {
  return items_agree(actual, expected, std::equal_to<>());
}

/// Each differs by at most `absolute` + `relative` * |expected|.
template <class T>
testing::AssertionResult near_items(const std::vector<T>& actual, const std::vector<double>& expected, double absolute,
                                    double relative = 0) {
  return items_agree(actual, expected,
                     [&](double a, double b) { return std::abs(a - b) <= absolute + relative * std::abs(b); });
}

/// Whether `action` throws an E whose message holds `words`.
template <class E, class Action>
testing::AssertionResult throws(const std::string& words, const Action& action) {
  try {
    action();
  } catch (const E& error) {
    if (std::string(error.what()).find(words) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the message was: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace support
