#include "random/outcome.hpp"

#include <sstream>

namespace random_kernels {
namespace {

td::Buffer<> upload(td::Stream& stream, td::DType type, const std::vector<std::uint64_t>& items) {
  const unsigned width = size_of(type);
  std::vector<std::byte> bytes(items.size() * width);
  for (std::size_t k = 0; k < items.size(); ++k) std::memcpy(&bytes[k * width], &items[k], width);
  td::Buffer<> buffer(stream.device(), type, items.size());
  stream.write_bytes(buffer, bytes);
  return buffer;
}

std::vector<std::uint64_t> download(td::Stream& stream, const td::Buffer<>& buffer) {
  const unsigned width = size_of(buffer.type());
  std::vector<std::byte> bytes(buffer.bytes());
  stream.read_bytes(buffer, bytes);
  std::vector<std::uint64_t> items(buffer.size());
  for (std::size_t k = 0; k < items.size(); ++k) std::memcpy(&items[k], &bytes[k * width], width);
  return items;
}

td::Count count_of(const RandomKernel& drawn, td::Stream& stream) {
  const auto [x, y, z] = drawn.count;
  const bool flat = drawn.capacity.y == 1;
  if (!drawn.count_type) return flat ? td::Count(x) : td::Count(drawn.count);
  if (flat) return {upload(stream, *drawn.count_type, {x}), drawn.capacity.x};
  return {upload(stream, *drawn.count_type, {x, y, z}), drawn.capacity};
}

bool same(td::DType type, std::uint64_t a, std::uint64_t b) {
  return a == b || (is_nan({type, a}) && is_nan({type, b}));
}

// WGSL allows 2.5 ULP in a division, and a square root is the quotient of 1 and a value that is 2 ULP off.
bool within_few_ulp(td::DType type, std::uint64_t a, std::uint64_t b) {
  if (is_nan({type, a}) || is_nan({type, b})) return false;
  const std::uint64_t ulp = size_of(type) == 2 ? 1 : 4;
  const std::uint64_t larger = std::max(a & ~sign_bit(type), b & ~sign_bit(type));
  const bool may_flush = type == td::DType::F32 || type == td::DType::BF16;
  return larger <= (may_flush ? least_normal(type) + ulp : 0) || std::max(a, b) - std::min(a, b) <= ulp;
}

std::string number_text(td::DType type, std::uint64_t bits) {
  std::ostringstream text;
  text << td::Scalar(type, bits).text() << " (0x" << std::hex << bits << ")";
  return text.str();
}

std::string site_text(const RandomKernel& drawn, std::uint32_t site) {
  if (site == 0 || site >= drawn.sites.size()) return "nothing that the kernel logs";
  return std::string(name_of(drawn.sites[site].type)) + " from `" + drawn.sites[site].operation + "` (site " +
         std::to_string(site) + ")";
}

/// The operands of the entry at `place`, with the values that its thread last logged for them.
std::string operands_text(const RandomKernel& drawn, const std::vector<LogEntry>& log, std::size_t place) {
  std::string text;
  char name = 'a';
  for (const std::uint32_t site : drawn.sites[log[place].site].operands) {
    text += std::string("\n  ") + name++ + ": " + site_text(drawn, site);
    std::size_t earlier = place;
    while (earlier >= drawn.threads && log[earlier].site != site) earlier -= drawn.threads;
    if (log[earlier].site == site) text += " = " + number_text(drawn.sites[site].type, log[earlier].bits);
  }
  return text;
}

std::string entry_difference(const RandomKernel& drawn, const LogEntry& actual, const std::vector<LogEntry>& log,
                             std::size_t place) {
  const LogEntry& expected = log[place];
  if (actual.site != expected.site) {
    return "control flow differs: it is " + site_text(drawn, actual.site) + ", not " + site_text(drawn, expected.site);
  }
  const Site& site = drawn.sites[expected.site];
  if (same(site.type, actual.bits, expected.bits)) return {};
  if (site.leeway == Leeway::FewUlp && within_few_ulp(site.type, actual.bits, expected.bits)) return {};
  if (site.leeway == Leeway::Unfused && same(site.type, actual.bits, log[place - drawn.threads].bits)) return {};
  return site_text(drawn, expected.site) + " is " + number_text(site.type, actual.bits) + ", not " +
         number_text(site.type, expected.bits) + operands_text(drawn, log, place);
}

}  // namespace

Outcome run(const RandomKernel& drawn, const td::Device& device) {
  td::Stream stream(device);
  Outcome outcome;
  outcome.log.resize(std::size_t{log_length + 1} * drawn.threads);
  const td::Buffer<> log(device, td::DType::U32, outcome.log.size() * 4);
  stream.write_bytes(log, std::as_bytes(std::span(outcome.log)));
  std::vector<td::Buffer<>> wholes;
  std::vector<td::Buffer<>> parts = {log};
  for (const Contents& contents : drawn.buffers) {
    wholes.push_back(upload(stream, contents.type, contents.items));
    parts.push_back(wholes.back().slice(contents.first, contents.size));
  }
  std::vector<td::Stream::Argument> arguments(parts.begin(), parts.end());
  arguments.insert(arguments.end(), drawn.scalars.begin(), drawn.scalars.end());
  stream.launch_with(*drawn.kernel, count_of(drawn, stream), arguments);

  stream.read_bytes(log, std::as_writable_bytes(std::span(outcome.log)));
  outcome.log.resize(std::size_t{log_length} * drawn.threads);
  for (const td::Buffer<>& whole : wholes) outcome.buffers.push_back(download(stream, whole));
  return outcome;
}

std::string first_difference(const RandomKernel& drawn, const Outcome& actual, const Outcome& expected) {
  for (std::size_t place = 0; place < expected.log.size(); ++place) {
    const std::string difference = entry_difference(drawn, actual.log[place], expected.log, place);
    if (difference.empty()) continue;
    return "value " + std::to_string(place / drawn.threads) + " of thread " + std::to_string(place % drawn.threads) +
           ": " + difference;
  }
  for (std::size_t b = 0; b < drawn.buffers.size(); ++b) {
    const Contents& contents = drawn.buffers[b];
    for (std::size_t k = 0; k < contents.items.size(); ++k) {
      if (actual.buffers[b][k] == expected.buffers[b][k]) continue;
      return "item " + std::to_string(static_cast<std::int64_t>(k - contents.first)) + " of argument " +
             std::to_string(b + 1) + ", which holds " + std::to_string(contents.size) + " " +
             std::string(name_of(contents.type)) + " from item " + std::to_string(contents.first) +
             " of its allocation, is " + number_text(contents.type, actual.buffers[b][k]) + ", not " +
             number_text(contents.type, expected.buffers[b][k]);
    }
  }
  return {};
}

}  // namespace random_kernels
