#include "io/wide_text.hpp"

#include <stdexcept>

namespace treadle::cli {
namespace {

bool is_high_surrogate(char32_t unit) { return unit >> 10 == 0xd800 >> 10; }
bool is_low_surrogate(char32_t unit) { return unit >> 10 == 0xdc00 >> 10; }

void append_utf8(std::string& text, char32_t point) {
  if (point < 0x80) return text.push_back(static_cast<char>(point));
  int continuations = 1;
  while (point >> (6 + 5 * continuations) != 0) ++continuations;
  text.push_back(static_cast<char>(0xff80 >> continuations | point >> (6 * continuations)));
  while (continuations-- > 0) text.push_back(static_cast<char>(0x80 | (point >> (6 * continuations) & 0x3f)));
}

}  // namespace

unsigned code_unit_bytes(Input& input) {
  using namespace std::string_view_literals;
  if (input.comes_next("\xff\xfe\0\0"sv) || input.comes_next("\0\0\xfe\xff"sv)) return 4;
  return input.comes_next("\xff\xfe") || input.comes_next("\xfe\xff") ? 2 : 1;
}

std::optional<std::string> wide_text_as_utf8(std::string_view text, unsigned unit_bytes, std::size_t most_malformed) {
  const bool is_little_endian = text.starts_with('\xff');
  const std::size_t units = text.size() / unit_bytes;
  const auto unit = [&](std::size_t index) {
    char32_t value = 0;
    for (unsigned k = 0; k < unit_bytes; ++k) {
      const std::uint8_t byte = text[index * unit_bytes + (is_little_endian ? unit_bytes - 1 - k : k)];
      value = value << 8 | byte;
    }
    return value;
  };
  std::string converted;
  converted.reserve(units);
  for (std::size_t index = 1; index < units; ++index) {
    char32_t point = unit(index);
    if (unit_bytes == 2 && is_high_surrogate(point)) {
      if (index + 1 == units) break;
      if (is_low_surrogate(unit(index + 1))) point = 0x10000 + (point % 0x400 << 10) + unit(++index) % 0x400;
    }
    if (is_high_surrogate(point) || is_low_surrogate(point) || point > 0x10ffff) {
      if (most_malformed-- == 0) return std::nullopt;
      point = 0xfffd;
    }
    append_utf8(converted, point);
  }
  return converted;
}

std::string read_text(Input& input, unsigned most_mib) {
  const unsigned unit_bytes = code_unit_bytes(input);
  std::string text = input.read_rest(std::uint64_t{most_mib} << 20);
  if (!input.has_ended() || text.size() > std::uint64_t{most_mib} << 20) {
    throw std::runtime_error(input.name() + " has over " + std::to_string(most_mib) + " MiB");
  }
  if (unit_bytes == 1) return text;
  std::optional<std::string> converted = wide_text_as_utf8(text, unit_bytes, 0);
  if (converted && text.size() % unit_bytes == 0) return std::move(*converted);
  throw std::runtime_error(input.name() + " starts as UTF-" + std::to_string(8 * unit_bytes) + " and is not");
}

WideOffsets::WideOffsets(std::string utf8, unsigned unit_bytes)
    : utf8_(std::move(utf8)), unit_bytes_(unit_bytes), at_steps_{unit_bytes} {
  for (std::uint64_t end = step; end <= utf8_.size(); end += step) {
    at_steps_.push_back(at_steps_.back() + wide_size(end - step, end));
  }
}

std::uint64_t WideOffsets::wide_size(std::uint64_t begin, std::uint64_t end) const {
  std::uint64_t size = 0;
  for (const std::uint8_t byte : std::string_view(utf8_).substr(begin, end - begin)) {
    if (byte >> 6 != 2) size += byte >= 0xf0 ? 4 : unit_bytes_;
  }
  return size;
}

std::uint64_t WideOffsets::of(std::uint64_t offset) const {
  return at_steps_[offset / step] + wide_size(offset / step * step, offset);
}

}  // namespace treadle::cli
