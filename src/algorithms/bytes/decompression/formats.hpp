// Each format traces a whole decoder.
#pragma once

#include "algorithms/bytes/decompression/deflate.hpp"

namespace treadle::bytes::decompression {

void decode_deflate(Decoder& decoder, DeflateBlocks& blocks);
void decode_zlib(Decoder& decoder, DeflateBlocks& blocks);
void decode_gzip(Decoder& decoder, DeflateBlocks& blocks, const Checksum& crc);
void decode_lz4_block(Decoder& decoder);
void decode_lz4_frames(Decoder& decoder);

}  // namespace treadle::bytes::decompression
