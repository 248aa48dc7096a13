#include "search/scanner.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "io/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::cli {
namespace {

/// A search takes longer with more room, so that grows as it is needed.
constexpr std::uint64_t first_hit_room = 1 << 14;
constexpr std::uint64_t most_hit_room = 1 << 20;
constexpr std::uint64_t least_step = 16;

/// For data in which a search of so many bytes has had too many hits.
std::uint64_t smaller_step(std::uint64_t step, std::uint64_t hits, std::uint64_t bytes) {
  if (step == least_step) {
    throw ArgumentError("the patterns have " + grouped(hits) + " hits in " + counted(bytes, "byte") +
                        "; search for fewer at once");
  }
  return std::max(step / std::bit_ceil(hits / most_hit_room + 1), least_step);
}

/// A bucket sort by the ends, which are mostly spread evenly. Where they crowd, each pattern's hits are in order or
/// nearly, which suits a merge sort.
std::vector<Hit> sorted(const std::vector<Hit>& hits) {
  if (hits.empty()) return {};
  const auto [first, last] = std::ranges::minmax(hits, {}, &Hit::end);
  const auto shift = std::bit_width((last.end - first.end) / hits.size());
  const auto bucket_of = [&, lowest = first.end](const Hit& hit) { return (hit.end - lowest) >> shift; };
  std::vector<std::uint32_t> places(hits.size() + 1);
  for (const Hit& hit : hits) ++places[bucket_of(hit) + 1];
  std::partial_sum(places.begin(), places.end(), places.begin());
  std::vector<Hit> all(hits.size());
  for (const Hit& hit : hits) all[places[bucket_of(hit)]++] = hit;
  auto begin = all.begin();
  for (const std::uint32_t place : places) {
    const auto end = all.begin() + place;
    end - begin > 32 ? std::stable_sort(begin, end) : std::sort(begin, end);
    begin = end;
  }
  return all;
}

}  // namespace

Scanner::Scanner(Stream& stream, const bytes::Patterns& patterns)
    : stream_(stream),
      patterns_(patterns),
      options_{.sorts = false},
      fresh_(patterns, options_),
      searcher_(fresh_),
      hits_(bytes::hit_buffers(stream.device(), first_hit_room)) {}

std::optional<std::vector<Hit>> Scanner::listed() {
  total_ = stream_.download(hits_.total)[0];
  if (total_ > hits_.end.size()) {
    hits_ = bytes::hit_buffers(stream_.device(), std::min(std::bit_ceil(2 * total_), most_hit_room));
    return std::nullopt;
  }
  std::vector<Hit> hits(total_);
  if (hits.empty()) return hits;
  const std::vector<std::int64_t> ends = stream_.download(hits_.end.slice(0, total_));
  const std::vector<std::int64_t> starts = stream_.download(hits_.start.slice(0, total_));
  const std::vector<std::int32_t> patterns = stream_.download(hits_.pattern.slice(0, total_));
  for (std::size_t k = 0; k < hits.size(); ++k) {
    hits[k] = {static_cast<std::uint64_t>(ends[k]), static_cast<std::uint64_t>(starts[k]),
               static_cast<std::uint32_t>(patterns[k])};
  }
  return hits;
}

Scanner::Attempt Scanner::attempt(const Buffer<std::uint8_t>& data, bool is_last) {
  bytes::Searcher advanced = searcher_;
  advanced.search(stream_, data, is_last, hits_);
  return {std::move(advanced), listed()};
}

std::optional<Scanner::Attempt> Scanner::join() { return ahead_.valid() ? std::optional(ahead_.get()) : std::nullopt; }

std::optional<std::vector<Hit>> Scanner::scan_batch(const Chunk& chunk) {
  join();
  const bytes::Messages files(stream_, chunk.on_device, stream_.upload(chunk.offsets));
  while (true) {
    bytes::search(stream_, files, patterns_, hits_, options_);
    if (const std::optional<std::vector<Hit>> hits = listed()) return sorted(*hits);
    if (total_ > most_hit_room) return std::nullopt;
  }
}

void Scanner::scan(const Buffer<std::uint8_t>& data, std::uint64_t position, bool is_last, const Receive& receive,
                   const Chunk* following) {
  std::optional<Attempt> early = join();
  if (position == 0) {
    searcher_ = fresh_;
    early.reset();
  }
  std::uint64_t step = std::max(std::bit_ceil(data.size()), least_step);
  for (std::uint64_t begin = 0;;) {
    const std::uint64_t end = std::min(begin + overlap() + step, data.size());
    const bool has_ended = is_last && end == data.size();
    const auto [advanced, hits] = early ? std::move(*early) : attempt(data.slice(begin, end - begin), has_ended);
    early.reset();
    if (hits) {
      searcher_ = advanced;
      if (end == data.size() && following != nullptr) {
        ahead_ = std::async(std::launch::async, &Scanner::attempt, this, following->on_device, following->is_last);
      }
      // A hit that ends with these bytes may wait for the next, to see what follows it.
      if (!receive(sorted(*hits), position + end - (has_ended ? 0 : overlap())) || end == data.size()) return;
      begin = end - overlap();
      if (total_ < most_hit_room / 4 && step < data.size()) step *= 2;
    } else if (total_ > most_hit_room) {
      step = smaller_step(step, total_, end - begin);
    }
  }
}

std::uint64_t Scanner::count(const Buffer<std::uint8_t>& data, std::uint64_t position, bool is_last) {
  if (position == 0) searcher_ = fresh_;
  const bytes::HitBuffers none = bytes::hit_buffers(stream_.device(), 0);
  searcher_.search(stream_, data, is_last, none);
  return stream_.download(none.total)[0];
}

}  // namespace treadle::cli
