// Runs arithmetic on numbers of any type, so that one table of operators serves them all.
#pragma once

#include <cmath>
#include <cstring>

#include "support/devices.hpp"

namespace numbers {

/// Holds every value of every type.
using Exact = long double;
__extension__ using Wide = __int128;

inline Exact wrapped(Wide value, td::DType type) {
  const Wide range = Wide{1} << td::bits_of(type);
  const Wide low = value & (range - 1);
  return static_cast<Exact>(td::is_signed(type) && low >= range / 2 ? low - range : low);
}

inline Exact rounded(Exact value, td::DType type) {
  if (td::size_of(type) > 2) return type == td::DType::F32 ? static_cast<float>(value) : static_cast<double>(value);
  if (!std::isfinite(value) || value == 0) return value;
  const bool brain = type == td::DType::BF16;
  const Exact unit = std::ldexp(1.0L, std::max(std::ilogb(value), brain ? -126 : -14) - (brain ? 7 : 10));
  const Exact nearest = std::nearbyint(value / unit) * unit;
  return std::abs(nearest) >= (brain ? 0x1p128L : 65536) ? nearest * INFINITY : nearest;
}

/// Whether the device may take the number for 0.
inline bool may_flush(const td::Device& device, Exact value, td::DType type) {
  return support::may_flush(device) && value != 0 && std::abs(value) < (type == td::DType::F64 ? 0x1p-1022 : 0x1p-126);
}

inline bool identical(Exact a, Exact b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

inline td::Scalar scalar_of(Exact value, td::DType type) {
  if (type == td::DType::F16) return td::Half(static_cast<double>(value));
  if (type == td::DType::BF16) return td::BFloat16(value);
  if (type == td::DType::F32) return static_cast<float>(value);
  if (type == td::DType::F64) return static_cast<double>(value);
  return {type, static_cast<std::uint64_t>(static_cast<Wide>(value)) & (~0ULL >> (64 - td::bits_of(type)))};
}

inline Exact from_word(std::uint64_t word, td::DType type) {
  if (type == td::DType::F16) return static_cast<float>(std::bit_cast<td::Half>(static_cast<std::uint16_t>(word)));
  if (type == td::DType::BF16) return std::bit_cast<float>(static_cast<std::uint32_t>(word << 16));
  if (type == td::DType::F32) return std::bit_cast<float>(static_cast<std::uint32_t>(word));
  if (type == td::DType::F64) return std::bit_cast<double>(word);
  return wrapped(word, td::is_signed(type) ? td::DType::I64 : td::DType::U64);
}

inline td::Buffer<> upload(td::Stream& stream, const std::vector<Exact>& values, td::DType type) {
  std::vector<std::uint8_t> bytes(values.size() * td::size_of(type));
  for (std::size_t k = 0; k < values.size(); ++k) {
    const td::Scalar scalar = scalar_of(values[k], type);
    std::memcpy(&bytes[k * td::size_of(type)], &scalar.bits, td::size_of(type));
  }
  return stream.upload(bytes).reinterpret(type);
}

/// Runs `function` on each row of the columns, in one kernel, and gives each row's results. Integers come back through
/// 64 bits, which shows up a narrow one that was not wrapped.
inline std::vector<std::vector<Exact>> evaluate(td::Stream& stream, td::DType type,
                                                const std::vector<std::vector<Exact>>& columns,
                                                const td::Callable& function) {
  std::vector<td::Buffer<>> inputs;
  inputs.reserve(columns.size());
  for (const std::vector<Exact>& column : columns) inputs.push_back(upload(stream, column, type));
  const td::Source source = td::Source::zip(inputs).map(function);
  const std::vector<td::DType> types = source.types();
  const std::size_t rows = columns[0].size();
  const td::Buffer<std::uint64_t> words(stream.device(), rows * types.size());
  const td::Kernel kernel({}, "evaluate", {64}, [&] {
    const auto row = td::global_index();
    td::if_(row >= td::extent(), [] { td::return_(); });
    const td::Tuple results = source.reader()({row});
    for (std::size_t k = 0; k < types.size(); ++k) {
      const td::Value<> bits = td::is_float(types[k]) ? td::bitcast(results[k], td::bits_type(types[k])) : results[k];
      words.view().unchecked().store(row * types.size() + k, td::cast<std::uint64_t>(bits));
    }
  });
  stream.launch(kernel, rows);
  std::vector<std::vector<Exact>> results(rows);
  std::size_t k = 0;
  for (const std::uint64_t word : stream.download(words)) {
    results[k / types.size()].push_back(from_word(word, types[k % types.size()]));
    ++k;
  }
  return results;
}

/// The values of `type` at which operators and casts change their behaviour.
inline std::vector<Exact> edge_values(td::DType type) {
  if (type == td::DType::Bool) return {0, 1};
  std::vector<Exact> values;
  if (td::is_float(type)) {
    const std::vector<Exact> ordinary = {0, 1, 0.5, 1.5, 2.5, 0.1, 3, 1e8, 0x1.0000008p24, 0x1.fffffffffffffp51};
    const std::vector<Exact> near_f16_limits = {65504, 65519.9, 65520, 0x1p-24, 0x1.8p-24, 0x1p-25, 0x1.0020000001p0};
    const std::vector<Exact> near_word_limits = {127.9, 128, 255.5, 256, 32768, 0x1.fffffp30, 0x1p31, 0x1.00000001cp31};
    const std::vector<Exact> near_long_limits = {0x1p32, 0x1.23456p40, 0x1p63, 0x1.8p63, 0x1p64};
    const std::vector<Exact> extreme = {0x1p126, 0x1p-140, 1e300, 0x1p-1070, INFINITY, NAN};
    for (const auto& sizes : {ordinary, near_f16_limits, near_word_limits, near_long_limits, extreme}) {
      for (const Exact size : sizes) values.insert(values.end(), {rounded(size, type), -rounded(size, type)});
    }
    return values;
  }
  const Wide half = Wide{1} << (td::bits_of(type) - 1);
  for (const Wide size :
       std::initializer_list<Wide>{0, 1, 2, 7, 31, 32, 33, 64, 768, 65520, 100000007, 0xffffffff, 0x100000000,
                                   0x1000001000000001, 0x123456789abcdef1, half - 1, half}) {
    values.insert(values.end(), {wrapped(size, type), wrapped(-size, type)});
  }
  return values;
}

/// Two columns that hold every pair of the values.
inline std::vector<std::vector<Exact>> all_pairs(const std::vector<Exact>& values) {
  std::vector<std::vector<Exact>> columns(2);
  for (const Exact a : values) {
    columns[0].insert(columns[0].end(), values.size(), a);
    columns[1].insert(columns[1].end(), values.begin(), values.end());
  }
  return columns;
}

}  // namespace numbers
