// Algorithms on arrays of uint8 with one axis. docs/reference/bytes.md is their manual.
//
// `offsets` cut the data into messages: they ascend from 0 to its length, and results gain a first axis with an entry
// for each message. A length that is on the device stays there, unless a function says that it reads it.
#pragma once

#include "treadle/algorithms/bytes/codecs.hpp"
#include "treadle/algorithms/bytes/statistics.hpp"
#include "treadle/array/array.hpp"

namespace treadle::bytes {

/// Integers along one axis. With none the data is one message.
using Offsets = std::optional<Array>;

/// How often each of the 256 values occurs, as int64.
Array histogram(const Array& data, const Offsets& offsets = {});
/// In the default float.
Statistics<Array> statistics(const Array& data, const Offsets& offsets = {});
/// The Shannon entropy of each window that starts at a multiple of `stride`, in bits a byte, as float32. It reads the
/// length.
Array sliding_entropy(const Array& data, std::uint64_t window, std::uint64_t stride = 1);
/// The same for consecutive blocks, the last of which may be short.
Array block_entropy(const Array& data, std::uint64_t block);

/// Encodes or decodes without waiting: bad input shows only in `first_bad`. Offsets are int64.
Transcoded<Array> transcode(const Array& data, const Coding& coding, const Offsets& offsets = {});
/// The same, but if input can be bad it waits, and throws ArgumentError with the offset of the first bad byte.
Transcoded<Array> transcode_checked(const Array& data, const Coding& coding, const Offsets& offsets = {});
/// transcode_checked() of one message, with padding and no line ends. Coding names the codecs.
Array encode(const Array& data, std::string_view codec);
Array decode(const Array& data, std::string_view codec);
/// The offset of the first sequence that is not well-formed, or -1, as int64.
Array validate_utf8(const Array& data, const Offsets& offsets = {});

/// The stretches data[start[k]:end[k]] as a batch: its data and its int64 offsets. They may overlap and come in any
/// order. It waits for their total length, and throws IndexError if one is not within the data.
std::pair<Array, Array> extract(const Array& data, const Array& start, const Array& end);
/// Reverses each group of `width` bytes, which divides the length. It reads the length.
Array byte_swap(const Array& data, std::int64_t width);
/// The first offset at which the two differ or only one has ended, or -1, as int64. It reads the lengths.
Array compare(const Array& a, const Array& b);
/// How many bytes equal `value`, as int64.
Array count(const Array& data, std::uint8_t value, const Offsets& offsets = {});

/// A row of digest bytes for each message, and one row without offsets. treadle/algorithms/bytes/hashes.hpp names the
/// algorithms.
Array hash(const Array& data, std::string_view algorithm, const Offsets& offsets = {});
/// The same for SipHash and BLAKE2, with a key of their own.
Array keyed_hash(const Array& data, const Array& key, std::string_view algorithm, const Offsets& offsets = {});
/// The same with a key of uint8, as in RFC 2104, for MD5 and the SHAs.
Array hmac(const Array& data, const Array& key, std::string_view algorithm, const Offsets& offsets = {});
/// Each window's bytes as the digits of a number in `base`, highest first, as uint32. It reads the length.
Array rolling_hash(const Array& data, std::uint64_t window, std::uint32_t base = 16777619);

}  // namespace treadle::bytes
