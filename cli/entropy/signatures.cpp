#include "entropy/signatures.hpp"

#include <algorithm>

#include "treadle/algorithms/bytes/packs.hpp"

namespace treadle::cli {
namespace {

constexpr std::size_t signature_chunk_bytes = 4 << 20;
/// Over twice the plot's width.
constexpr std::size_t distinct_offsets = 2048;

}  // namespace

Signatures::Signatures(const Device& device)
    : stream_(device), patterns_(bytes::pack("signatures")), scanner_(stream_, patterns_) {}

void Signatures::add(std::span<const std::uint8_t> bytes) {
  held_.insert(held_.end(), bytes.begin(), bytes.end());
  if (held_.size() < signature_chunk_bytes) return;
  scan(false);
  position_ += held_.size() - scanner_.overlap();
  held_.erase(held_.begin(), held_.end() - static_cast<std::ptrdiff_t>(scanner_.overlap()));
}

void Signatures::scan(bool is_last) {
  scanner_.scan(stream_.upload(held_), position_, is_last, [&](std::span<const Hit> hits, std::uint64_t /*reached*/) {
    for (const Hit& hit : hits) note(hit);
    return true;
  });
}

void Signatures::note(const Hit& hit) {
  Sightings& kind = kinds_[patterns_.list()[hit.pattern].name];
  ++kind.count;
  kind.offsets.push_back(hit.start);
  if (kind.offsets.size() < 2 * distinct_offsets) return;
  std::ranges::sort(kind.offsets);
  const std::uint64_t width = hit.end / distinct_offsets + 1;
  kind.offsets.erase(std::ranges::unique(kind.offsets, {}, [&](std::uint64_t at) { return at / width; }).begin(),
                     kind.offsets.end());
}

std::vector<Sightings> Signatures::finish() {
  scan(true);
  std::vector<Sightings> found;
  for (auto& [name, kind] : kinds_) {
    kind.name = name;
    std::ranges::sort(kind.offsets);
    found.push_back(std::move(kind));
  }
  std::ranges::stable_sort(found, {}, [](const Sightings& kind) { return kind.offsets[0]; });
  return found;
}

}  // namespace treadle::cli
