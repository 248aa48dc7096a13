#pragma once

#include "treadle/lang/control.hpp"
#include "treadle/lang/memory.hpp"

namespace treadle::bytes {

using Byte = Value<std::uint32_t>;

/// The bytes of some words, lowest first.
std::vector<Byte> bytes_of(const Tuple& words);

/// Calls `visit` with each byte from `begin` below `end`, which are in range. With `by_words`, as suits a GPU, all but
/// the ends are loaded 16 at a time.
void for_each_byte(const In<std::uint8_t>& data, const Value<UIndex>& begin, const Value<UIndex>& end, bool by_words,
                   const std::function<void(const Byte&)>& visit);

}  // namespace treadle::bytes
