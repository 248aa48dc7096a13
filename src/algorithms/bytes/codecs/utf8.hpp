#pragma once

#include "algorithms/bytes/codecs/codec.hpp"

namespace treadle::bytes {

/// What starts at one byte of UTF-8.
struct Utf8Sequence {
  Value<bool> continues;  ///< The byte is not the first of its sequence.
  Value<bool> bad;        ///< It starts an ill-formed sequence, or continues none.
  Word code;
};

Utf8Sequence read_utf8(const Cursor& cursor);
void put_utf8(const CodecOutput& output, const Word& code);

}  // namespace treadle::bytes
