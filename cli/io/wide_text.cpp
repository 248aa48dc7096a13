#include "io/wide_text.hpp"

#include <iconv.h>

#include <cerrno>
#include <memory>

namespace treadle::cli {

unsigned code_unit_bytes(Input& input) {
  using namespace std::string_view_literals;
  if (input.comes_next("\xff\xfe\0\0"sv) || input.comes_next("\0\0\xfe\xff"sv)) return 4;
  return input.comes_next("\xff\xfe") || input.comes_next("\xfe\xff") ? 2 : 1;
}

std::optional<std::string> wide_text_as_utf8(std::string_view text, unsigned unit_bytes) {
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", unit_bytes == 2 ? "UTF-16" : "UTF-32"),
                                                          iconv_close);
  std::string converted(text.size() + text.size() / 2, '\0');
  // NOLINTBEGIN(misc-const-correctness): iconv takes them as they are.
  char* from = const_cast<char*>(text.data());  // NOLINT(cppcoreguidelines-pro-type-const-cast): it only reads.
  char* to = converted.data();
  // NOLINTEND(misc-const-correctness)
  std::size_t unread = text.size();
  std::size_t room = converted.size();
  iconv(converter.get(), &from, &unread, &to, &room);
  if (unread != 0 && errno != EINVAL) return std::nullopt;
  converted.resize(converted.size() - room);
  return converted;
}

std::string read_text(Input& input, unsigned most_mib) {
  const unsigned unit_bytes = code_unit_bytes(input);
  std::string text = input.read_rest(std::uint64_t{most_mib} << 20);
  if (!input.has_ended() || text.size() > std::uint64_t{most_mib} << 20) {
    throw std::runtime_error(input.name() + " has over " + std::to_string(most_mib) + " MiB");
  }
  if (unit_bytes == 1) return text;
  std::optional<std::string> converted = wide_text_as_utf8(text, unit_bytes);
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
