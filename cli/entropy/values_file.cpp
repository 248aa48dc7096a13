#include "entropy/values_file.hpp"

#include <array>
#include <charconv>

#include "treadle/ops/npy.hpp"

namespace treadle::cli {

ValuesFile::ValuesFile(const std::filesystem::path& path, const Windows& windows)
    : output_(path), windows_(windows), is_npy_(path.extension() == ".npy") {
  output_.write(is_npy_ ? npy_header(float32, {0}) : "offset,entropy\n");
}

void ValuesFile::add(std::span<const float> values) {
  if (is_npy_) {
    output_.write({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  } else {
    add_rows(values);
  }
  count_ += values.size();
}

void ValuesFile::add_rows(std::span<const float> values) {
  std::string rows;
  const auto append = [&rows](auto number, char after) {
    std::array<char, 32> digits{};
    rows.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
    rows += after;
  };
  for (std::size_t k = 0; k < values.size(); ++k) {
    append(windows_.begin_of(count_ + k), ',');
    append(values[k], '\n');
    if (rows.size() < 1 << 16) continue;
    output_.write(rows);
    rows.clear();
  }
  output_.write(rows);
}

void ValuesFile::close() {
  if (is_npy_) {
    output_.rewind();
    output_.write(npy_header(float32, {static_cast<std::int64_t>(count_)}));
  }
  output_.close();
}

}  // namespace treadle::cli
