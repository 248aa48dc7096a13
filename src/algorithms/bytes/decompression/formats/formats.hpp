// Each format traces a whole decoder.
#pragma once

#include "algorithms/bytes/decompression/formats/deflate.hpp"

namespace treadle::bytes::decompression {

void decode_deflate(Decoder& decoder, DeflateBlocks& blocks);
void decode_zlib(Decoder& decoder, DeflateBlocks& blocks);
void decode_gzip(Decoder& decoder, DeflateBlocks& blocks, const Checksum& crc);
void decode_lz4_block(Decoder& decoder);
void decode_lz4_frames(Decoder& decoder);

void decode_snappy(Decoder& decoder);
void decode_snappy_chunks(Decoder& decoder, const Checksum& crc);
/// Unless `sharing_threads` is 0, the workgroup has so many, and each keeps some tables in shared memory.
void decode_zstd(Decoder& decoder, const Scratch& scratch, unsigned sharing_threads);

/// For each thread.
unsigned zstd_scratch_words(bool on_cpu);
unsigned zstd_shared_bytes();

// LZ4 and Zstandard both have frames that start with a magic number, and the same skippable frames between them.

/// The step of Phase::Header, which passes over a skippable frame or else goes on with `read_header`.
void read_frame_magic(Decoder& decoder, std::uint32_t magic, const Body& read_header);
/// The step of Phase::NextFrame.
void look_for_frame(Decoder& decoder, std::uint32_t magic);

}  // namespace treadle::bytes::decompression
