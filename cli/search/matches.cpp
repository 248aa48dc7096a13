#include "search/matches.hpp"

#include <algorithm>
#include <utility>

#include "io/text.hpp"

namespace treadle::cli {
namespace {

constexpr std::uint64_t shown_bytes = 200;
/// A match that is longer may have begun in bytes that are gone, so its end is shown.
constexpr std::uint64_t recalled_bytes = 16 << 10;
/// That, and the time that a hit waits: LongestMatches::reach, and the overlap of two chunks.
constexpr std::uint64_t kept_bytes = 2 * recalled_bytes;

}  // namespace

LongestMatches::LongestMatches(std::vector<bool> may_grow)
    : may_grow_(std::move(may_grow)),
      held_for_(std::ranges::count(may_grow_, true) == 0 ? 0 : reach),
      latest_(may_grow_.size()) {}

void LongestMatches::add(std::span<const Hit> hits, std::uint64_t reached,
                         const std::function<void(const Hit&)>& settled) {
  if (held_for_ == 0) return static_cast<void>(std::ranges::for_each(hits, settled));
  const auto settle_before = [&](std::uint64_t offset) {
    for (; !waiting_.empty(); waiting_.pop_front(), ++passed_) {
      const std::optional<Hit>& first = waiting_.front();
      if (first && first->end + held_for_ >= offset) return;
      if (first) settled(*first);
    }
  };
  for (const Hit& hit : hits) {
    settle_before(hit.end);
    waiting_.emplace_back(hit);
    const std::uint64_t latest = std::exchange(latest_[hit.pattern], passed_ + waiting_.size());
    if (!may_grow_[hit.pattern] || latest <= passed_) continue;
    std::optional<Hit>& earlier = waiting_[latest - passed_ - 1];
    if (earlier && hit.start <= earlier->start) earlier.reset();
  }
  settle_before(reached);
}

void Excerpts::show(std::string_view text, std::uint64_t position) {
  text_ = text;
  if (position == 0) {
    counted_to_ = 0;
    line_ = 1;
  }
  // A part that could not be read has no bytes, so all that were kept still serve.
  position_ = text.empty() ? ~0ULL : position;
}

void Excerpts::keep(bool counts_lines) {
  const std::uint64_t size = std::min<std::uint64_t>(text_.size(), kept_bytes);
  if (counts_lines) count_lines_to(position_ + text_.size() - size);
  earlier_ = text_.substr(text_.size() - size);
  earlier_position_ = position_ + text_.size() - size;
}

void Excerpts::prefetch(std::span<const Hit> hits) const {
  for (const Hit& hit : hits) {
    if (hit.start >= position_ && hit.start - position_ < text_.size())
      __builtin_prefetch(&text_[hit.start - position_]);
  }
}

std::array<std::string_view, 2> Excerpts::parts_of(std::uint64_t begin, std::uint64_t end) const {
  const std::uint64_t middle = std::clamp(position_, begin, end);
  return {begin < middle ? std::string_view(earlier_).substr(begin - earlier_position_, middle - begin) : "",
          middle < end ? text_.substr(middle - position_, end - middle) : ""};
}

void Excerpts::count_lines_to(std::uint64_t offset) {
  if (offset <= counted_to_) return;
  for (const std::string_view part : parts_of(counted_to_, offset)) line_ += count_line_feeds(part);
  counted_to_ = offset;
}

std::uint64_t Excerpts::line_of(const Hit& hit) {
  count_lines_to(hit.end - 1);
  return line_;
}

std::string Excerpts::bytes_at(std::uint64_t begin, std::uint64_t end) const {
  const auto [kept, rest] = parts_of(begin, end);
  std::string bytes = std::string(kept).append(rest);
  for (std::size_t at = bytes.find('\\'); at != std::string::npos; at = bytes.find('\\', at + 2))
    bytes.insert(at, 1, '\\');
  return printable(bytes);
}

std::string_view Excerpts::text_of(const Hit& hit) {
  const std::uint64_t length = hit.end - hit.start;
  if (length > recalled_bytes) return escaped_ = "..." + bytes_at(hit.end - shown_bytes, hit.end);
  if (length > shown_bytes) return escaped_ = bytes_at(hit.start, hit.start + shown_bytes) + "...";
  const auto [kept, rest] = parts_of(hit.start, hit.end);
  if (kept.empty() && is_printable_ascii(rest) && rest.find('\\') == std::string_view::npos) return rest;
  return escaped_ = bytes_at(hit.start, hit.end);
}

}  // namespace treadle::cli
