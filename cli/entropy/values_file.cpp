#include "entropy/values_file.hpp"

#include <array>
#include <bit>
#include <charconv>

namespace treadle::cli {
namespace {

// Format 1.0. Its length is the same for any count, so the true one can replace it once the input has ended.
std::string npy_header(std::uint64_t count) {
  static_assert(std::endian::native == std::endian::little);
  constexpr char text_size = 128 - 10;
  std::string text = "{'descr': '<f4', 'fortran_order': False, 'shape': (" + std::to_string(count) + ",), }";
  text.resize(text_size - 1, ' ');
  return std::string{'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, text_size, 0} + text + '\n';
}

}  // namespace

ValuesFile::ValuesFile(const std::filesystem::path& path, const Windows& windows)
    : output_(path), windows_(windows), is_npy_(path.extension() == ".npy") {
  output_.write(is_npy_ ? npy_header(0) : "offset,entropy\n");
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
    output_.write(npy_header(count_));
  }
  output_.close();
}

}  // namespace treadle::cli
