// Lets one test body work on items of any type, which the host holds as exact numbers.
#pragma once

#include "lang/numbers.hpp"
#include "support/checks.hpp"

namespace any_type {

using numbers::Exact;
using Column = std::vector<Exact>;

inline const std::vector<td::DType> all = {td::DType::Bool, td::DType::I8,  td::DType::U8,  td::DType::I16,
                                           td::DType::U16,  td::DType::I32, td::DType::U32, td::DType::I64,
                                           td::DType::U64,  td::DType::F16, td::DType::F32, td::DType::F64};

inline Column download(td::Stream& stream, const td::Buffer<>& buffer) {
  const std::vector<std::uint8_t> bytes = stream.download(buffer.reinterpret<std::uint8_t>());
  const td::DType type = buffer.type();
  Column values(buffer.size());
  for (std::size_t k = 0; k < values.size(); ++k) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[k * td::size_of(type)], td::size_of(type));
    values[k] = td::is_float(type) ? numbers::from_word(word, type) : numbers::wrapped(word, type);
  }
  return values;
}

/// Drawn from the values at which the type's behaviour changes, so there are many repeats.
inline Column random_edge_values(td::DType type, std::size_t count, std::uint64_t seed = 1) {
  const Column choices = numbers::edge_values(type);
  Column values;
  values.reserve(count);
  for (const std::uint32_t draw : support::random_items<std::uint32_t>(count, seed)) {
    values.push_back(choices[draw % choices.size()]);
  }
  return values;
}

/// NumPy's order.
inline bool precedes(Exact a, Exact b) { return a < b || (std::isnan(b) && !std::isnan(a)); }

inline testing::AssertionResult holds(td::Stream& stream, const td::Buffer<>& buffer, const Column& expected) {
  return support::items_agree(download(stream, buffer), expected, numbers::identical);
}

inline td::Count count_on_device(td::Stream& stream, std::size_t count, std::size_t capacity) {
  return {stream.upload(std::vector{static_cast<std::uint32_t>(count)}), capacity};
}

}  // namespace any_type
