#include "io/records.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <iostream>

#include "io/text.hpp"

namespace treadle::cli {

Field::Field(double number) {
  std::array<char, 32> text{};
  digits.emplace(text.data(), std::isnan(number) ? text.data() : std::to_chars(text.begin(), text.end(), number).ptr);
}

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
    if (field.digits) {
      line_ += *field.digits;
      if (field.digits->empty() && format_ == Format::Json) line_ += "null";
    } else if (format_ == Format::Text) {
      append_printable(line_, field.bytes);
    } else {
      line_ += format_ == Format::Json ? json_string(field.bytes) : csv_cell(field.bytes);
    }
    ++key;
  }
  std::cout << line_.append(format_ == Format::Json ? "}\n" : "\n");
}

void flush_output() {
  if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
}

}  // namespace treadle::cli
