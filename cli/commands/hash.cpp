#include <unistd.h>

#include <iostream>

#include "commands/commands.hpp"
#include "io/text.hpp"
#include "treadle/algorithms/bytes/hashes.hpp"

namespace treadle::cli {
namespace {

/// As sha256sum prints it: a line whose name has escapes starts with a backslash.
std::string checksum_line(const std::string& digest, const std::string& path) {
  std::string name;
  for (const char c : path) {
    switch (c) {
      case '\\': name += "\\\\"; break;
      case '\n': name += "\\n"; break;
      case '\r': name += "\\r"; break;
      default: name += c;
    }
  }
  static const bool on_terminal = isatty(STDOUT_FILENO) != 0;
  if (on_terminal) name = printable(name);
  return (name == path ? "" : "\\") + digest + "  " + name + '\n';
}

}  // namespace

int run_hash(const HashOptions& options) {
  const std::string& algorithm = options.algorithm;
  const std::size_t size = bytes::digest_bytes(algorithm);
  Stream stream(device_for(options.feed, bytes::is_serial_hash(algorithm) ? std::nullopt : std::optional(250e6)));
  Records records(options.format, {"file", "size", "algorithm", "digest"});
  Feed feed(options.feed, stream.device());
  bytes::Hasher hasher(algorithm);
  while (const Chunk* chunk = feed.next()) {
    if (chunk->position == 0) hasher = bytes::Hasher(algorithm);
    if (!chunk->is_last) {
      hasher.add(stream, chunk->on_device);
      // Uploads would otherwise run ahead of the hashing, and fill the device.
      stream.synchronize();
      continue;
    }
    if (chunk->is_part() && !chunk->files[0].failure.empty()) continue;
    Buffer<std::uint8_t> rows(stream.device(), size * chunk->files.size());
    if (chunk->is_part()) {
      rows = hasher.finish(stream, chunk->on_device);
    } else {
      bytes::hash(stream, {stream, chunk->on_device, stream.upload(chunk->offsets)}, algorithm, rows);
    }
    const std::vector<std::uint8_t> digests = stream.download(rows);
    for (std::size_t k = 0; k < chunk->files.size(); ++k) {
      const ChunkFile& file = chunk->files[k];
      if (!file.failure.empty()) continue;
      const std::string digest = hex_digits(std::span(digests).subspan(k * size, size));
      if (options.format == Format::Text) {
        std::cout << checksum_line(digest, file.path);
      } else {
        records.write({file.path, chunk->size_of(k), algorithm, digest});
      }
    }
  }
  return feed.has_failed() ? trouble_status : EXIT_SUCCESS;
}

}  // namespace treadle::cli
