#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace treadle::cli {

enum class Format : std::uint8_t { Text, Json, Csv };

/// One value of a record, fit for every format.
struct Field {
  /// Any bytes, which outlive it.
  Field(const std::string& bytes) : bytes(bytes) {}
  Field(std::string_view bytes) : bytes(bytes) {}
  Field(std::uint64_t number);
  /// NaN is JSON's null, and empty in CSV.
  explicit Field(double number);

  std::string_view bytes;
  std::array<char, 32> digits{};
  std::optional<std::size_t> digit_count;  ///< If it is a number.
};

/// Writes records to standard output: as a JSON object a line, as CSV under a header, or as text with colons between.
class Records {
 public:
  Records(Format format, std::vector<std::string_view> keys);

  void write(std::initializer_list<Field> fields);

 private:
  Format format_;
  std::vector<std::string_view> keys_;
  std::string line_;
};

/// Throws if standard output has not taken all that was written to it.
void flush_output();

}  // namespace treadle::cli
