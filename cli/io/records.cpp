#include "io/records.hpp"

#include <charconv>
#include <cmath>
#include <iostream>

#include "io/text.hpp"

namespace treadle::cli {

Field::Field(std::uint64_t number)
    : digit_count(std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr - digits.data()) {}

Field::Field(double number)
    : digit_count(std::isnan(number)
                      ? 0
                      : std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr - digits.data()) {}

Records::Records(Format format, std::vector<std::string_view> keys) : format_(format), keys_(std::move(keys)) {
  if (format != Format::Csv) return;
  for (const std::string_view key : keys_) std::cout << key << (key == keys_.back() ? '\n' : ',');
}

void Records::write(std::initializer_list<Field> fields) {
  line_.clear();
  auto key = keys_.begin();
  for (const Field& field : fields) {
    const bool is_first = key == keys_.begin();
    if (!is_first) line_ += format_ == Format::Text ? ':' : ',';
    if (format_ == Format::Json) line_.append(is_first ? "{\"" : "\"").append(*key).append("\":");
    if (field.digit_count) {
      line_.append(field.digits.data(), *field.digit_count);
      if (field.digit_count == 0U && format_ == Format::Json) line_ += "null";
    } else if (format_ == Format::Text) {
      append_printable(line_, field.bytes);
    } else {
      line_ += format_ == Format::Json ? json_string(field.bytes) : csv_cell(field.bytes);
    }
    ++key;
  }
  if (format_ == Format::Json) line_ += '}';
  line_ += '\n';
  std::cout.write(line_.data(), static_cast<std::streamsize>(line_.size()));
}

void flush_output() {
  if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
}

}  // namespace treadle::cli
