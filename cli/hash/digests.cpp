#include "hash/digests.hpp"

#include <iostream>

#include "feed/walk.hpp"
#include "io/records.hpp"
#include "io/text.hpp"
#include "treadle/algorithms/bytes/hashes.hpp"
#include "treadle/vendor/digests.hpp"

namespace treadle::cli {
namespace {

void digest_on_host(const FeedOptions& options, HostDigest& digest, const VisitDigest& visit) {
  // It stays in a core's cache between being read and being hashed.
  std::vector<std::uint8_t> block(128 << 10);
  walk(options.paths, options.walks_folders, [&](const std::string& path, std::error_code failure) {
    std::uint64_t size = 0;
    try {
      if (failure) throw std::system_error(failure, "cannot read " + printable(path));
      Input input(path);
      if (input.is_output()) throw std::runtime_error(input.name() + " is also the output");
      while (const std::size_t count = input.read(block)) digest.add(std::span(block).first(count));
      size = input.bytes_read();
    } catch (const std::runtime_error& error) {
      std::cerr << "treadle: " << error.what() << '\n';
      digest.finish();
      visit(path, 0, "");
      return true;
    }
    visit(path, size, hex_digits(digest.finish()));
    if (size > block.size()) flush_output();
    return true;
  });
}

void digest_on_device(const FeedOptions& options, const std::string& algorithm, const VisitDigest& visit) {
  const std::size_t size = bytes::digest_bytes(algorithm);
  Stream stream(device_for(options, bytes::is_serial_hash(algorithm) ? std::nullopt : std::optional(250e6)));
  Feed feed(options, stream.device());
  bytes::Hasher hasher(algorithm);
  while (const Chunk* chunk = feed.next()) {
    if (chunk->position == 0) hasher = bytes::Hasher(algorithm);
    if (!chunk->is_last) {
      hasher.add(stream, chunk->on_device);
      // Uploads would otherwise run ahead of the hashing, and fill the device.
      stream.synchronize();
      continue;
    }
    if (chunk->is_part() && !chunk->files[0].failure.empty()) {
      visit(chunk->files[0].path, 0, "");
      continue;
    }
    Buffer<std::uint8_t> rows(stream.device(), size * chunk->files.size());
    if (chunk->is_part()) {
      rows = hasher.finish(stream, chunk->on_device);
    } else {
      bytes::hash(stream, {stream, chunk->on_device, stream.upload(chunk->offsets)}, algorithm, rows);
    }
    const std::vector<std::uint8_t> digests = stream.download(rows);
    for (std::size_t k = 0; k < chunk->files.size(); ++k) {
      const ChunkFile& file = chunk->files[k];
      visit(file.path, chunk->size_of(k),
            file.failure.empty() ? hex_digits(std::span(digests).subspan(k * size, size)) : "");
    }
  }
}

}  // namespace

void for_each_digest(const FeedOptions& options, const std::string& algorithm, const VisitDigest& visit) {
  const std::string device = device_name(options);
  std::optional<HostDigest> digest = device == "auto" || device == "cpu" ? HostDigest::find(algorithm) : std::nullopt;
  digest ? digest_on_host(options, *digest, visit) : digest_on_device(options, algorithm, visit);
}

}  // namespace treadle::cli
