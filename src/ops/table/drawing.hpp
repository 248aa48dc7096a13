#pragma once

#include "treadle/ops/random.hpp"

namespace treadle::table {

using random::Generator;

/// A generator's method as a function of its state, which gives the draws and the next counter.
template <auto method>
struct Drawing;

template <class... Parameters, Array (Generator::*method)(Parameters...)>
struct Drawing<method> {
  static std::pair<Array, std::uint64_t> call(const Array& key, std::uint64_t counter, Parameters... arguments) {
    Generator generator(key, counter);
    Array drawn = (generator.*method)(arguments...);
    return {std::move(drawn), generator.counter()};
  }
};

}  // namespace treadle::table
