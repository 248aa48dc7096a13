#include "entropy/chunks.hpp"

#include <algorithm>
#include <vector>

#include "io/progress.hpp"
#include "treadle/algorithms/bytes/entropy.hpp"

namespace treadle::cli {
namespace {

// A chunk's first window is counted from nothing, so long windows get long chunks to share that cost.
std::uint64_t windows_a_chunk(const Windows& windows) {
  const std::uint64_t advance = std::clamp<std::uint64_t>(windows.length, 4 << 20, 64 << 20);
  return std::max<std::uint64_t>(advance / windows.stride, 1);
}

/// Reads on until `chunk` holds `size` bytes or the input ends. It grows in steps, since the input may be far shorter.
void extend(std::vector<std::uint8_t>& chunk, std::size_t size, Input& input) {
  while (chunk.size() < size) {
    const std::size_t held = chunk.size();
    const std::size_t wanted = std::min<std::size_t>(size - held, 1 << 20);
    chunk.resize(held + wanted);
    const std::size_t count = input.read(std::span(chunk).subspan(held));
    if (count < wanted) return chunk.resize(held + count);
  }
}

void discard(std::uint64_t count, Input& input, Progress& progress) {
  std::vector<std::uint8_t> unused(std::min<std::uint64_t>(count, 1 << 20));
  while (count > 0) {
    const std::size_t read = input.read(std::span(unused).first(std::min<std::uint64_t>(count, unused.size())));
    if (read == 0) return;
    count -= read;
    progress.show(input.bytes_read());
  }
}

}  // namespace

void stream_entropies(Input& input, const Windows& windows, const Device& device,
                      const std::function<void(std::span<const float>)>& receive) {
  const std::uint64_t count = windows_a_chunk(windows);
  const std::uint64_t chunk_size = windows.end_of(count - 1);
  const std::uint64_t advance = windows.begin_of(count);
  const std::uint64_t overlap = chunk_size - std::min(advance, chunk_size);

  Stream stream(device);
  Progress progress(input.expected_size());
  std::vector<std::uint8_t> chunk;
  chunk.reserve(chunk_size);
  std::vector<float> values;
  for (extend(chunk, chunk_size, input); chunk.size() >= windows.length; extend(chunk, chunk_size, input)) {
    // A stride past the chunk's end gives the same one window as any other.
    const std::uint64_t stride = std::min(windows.stride, chunk_size);
    const Buffer<float> entropies = bytes::sliding_entropy(stream, stream.upload(chunk), windows.length, stride);
    values.resize(entropies.size());
    stream.read(entropies, values);
    receive(values);
    progress.show(input.bytes_read());
    if (chunk.size() < chunk_size) return;

    chunk.erase(chunk.begin(), chunk.end() - static_cast<std::ptrdiff_t>(overlap));
    discard(advance - (chunk_size - overlap), input, progress);
  }
}

}  // namespace treadle::cli
