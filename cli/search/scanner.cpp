#include "search/scanner.hpp"

#include <algorithm>
#include <bit>

#include "io/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::cli {
namespace {

/// A search takes longer with more room, so that grows as it is needed.
constexpr std::uint64_t first_hit_room = 1 << 14;
constexpr std::uint64_t most_hit_room = 1 << 20;

/// On the CPU, unused room costs next to nothing, and searching again for lack of it costs much.
std::uint64_t first_room_on(const Device& device) {
  return device.properties().kind == DeviceKind::Cpu ? most_hit_room : first_hit_room;
}

}  // namespace

Scanner::Scanner(Stream& stream, const bytes::Patterns& patterns)
    : stream_(stream),
      patterns_(patterns),
      fresh_(patterns),
      searcher_(fresh_),
      hits_(bytes::hit_buffers(stream.device(), first_room_on(stream.device()))) {}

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
  // Each pattern's hits come in order or nearly, which suits a merge sort.
  std::ranges::stable_sort(hits);
  return hits;
}

std::optional<std::vector<Hit>> Scanner::scan_batch(const Chunk& chunk) {
  const bytes::Messages files(stream_, chunk.on_device, stream_.upload(chunk.offsets));
  while (true) {
    bytes::search(stream_, files, patterns_, hits_);
    std::optional<std::vector<Hit>> hits = listed();
    if (hits || total_ > most_hit_room) return hits;
  }
}

void Scanner::scan(const Buffer<std::uint8_t>& data, std::uint64_t position, bool is_last, const Receive& receive) {
  if (position == 0) searcher_ = fresh_;
  constexpr std::uint64_t least_step = 16;
  std::uint64_t step = std::max(std::bit_ceil(data.size()), least_step);
  for (std::uint64_t begin = 0;;) {
    const std::uint64_t end = std::min(begin + overlap() + step, data.size());
    bytes::Searcher advanced = searcher_;
    advanced.search(stream_, data.slice(begin, end - begin), is_last && end == data.size(), hits_);
    if (const std::optional<std::vector<Hit>> hits = listed()) {
      searcher_ = advanced;
      // A hit that ends with these bytes may wait for the next, to see what follows it.
      const bool has_ended = is_last && end == data.size();
      if (!receive(*hits, position + end - (has_ended ? 0 : overlap())) || end == data.size()) return;
      begin = end - overlap();
      if (total_ < most_hit_room / 4 && step < data.size()) step *= 2;
    } else if (total_ > most_hit_room) {
      if (step == least_step) {
        throw ArgumentError("the patterns have " + grouped(total_) + " hits in " + counted(end - begin, "byte") +
                            "; search for fewer at once");
      }
      step = std::max(step / std::bit_ceil(total_ / most_hit_room + 1), least_step);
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
