#include "runtime/memory/transfers.hpp"

namespace treadle {
namespace {

/// The bytes of a buffer from `done` on that lie in one segment.
std::uint64_t piece_size(const BufferRange& buffer, std::uint64_t done) {
  const std::uint64_t segment_bytes = buffer.allocation->device->properties.target.binding.segment_bytes;
  return std::min(buffer.bytes() - done, segment_bytes - (buffer.offset + done) % segment_bytes);
}

backend::Address address_in(const BufferRange& buffer, std::uint64_t done) {
  return buffer.allocation->address(buffer.offset + done);
}

}  // namespace

void upload_to(backend::Queue& queue, const BufferRange& to, std::span<const std::byte> bytes) {
  for (std::uint64_t done = 0; done < bytes.size(); done += piece_size(to, done)) {
    queue.upload(address_in(to, done), bytes.subspan(done, piece_size(to, done)));
  }
}

void download_from(backend::Queue& queue, const BufferRange& from, std::span<std::byte> bytes) {
  for (std::uint64_t done = 0; done < bytes.size(); done += piece_size(from, done)) {
    queue.download(address_in(from, done), bytes.subspan(done, piece_size(from, done)));
  }
}

void copy_between(backend::Queue& queue, const BufferRange& to, const BufferRange& from) {
  for (std::uint64_t done = 0; done < to.bytes();) {
    const std::uint64_t piece = std::min(piece_size(to, done), piece_size(from, done));
    queue.copy(address_in(to, done), address_in(from, done), piece);
    done += piece;
  }
}

}  // namespace treadle
