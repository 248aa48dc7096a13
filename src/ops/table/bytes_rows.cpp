#include "ops/table/row.hpp"
#include "treadle/ops/bytes.hpp"

namespace treadle::table {
namespace {

std::vector<Array> byte_statistics(const Array& data, const bytes::Offsets& offsets) {
  const bytes::Statistics<Array> s = bytes::statistics(data, offsets);
  return {s.entropy, s.chi_square, s.mean, s.variance, s.standard_deviation, s.serial_correlation};
}

std::vector<Array> encode_bytes(const Array& data, const std::string& codec, const bytes::Offsets& offsets,
                                std::uint32_t wrap, bool pads) {
  const auto made = bytes::transcode_checked(data, {.codec = codec, .wrap = wrap, .pads = pads}, offsets);
  return {made.data, made.offsets};
}

std::vector<Array> decode_bytes(const Array& data, const std::string& codec, const bytes::Offsets& offsets,
                                bool checked) {
  const bytes::Coding coding = {.codec = codec, .decodes = true};
  const auto made = checked ? bytes::transcode_checked(data, coding, offsets) : bytes::transcode(data, coding, offsets);
  return {made.data, made.offsets, made.first_bad};
}

const Rows bytes_rows = {
    {"bytes.histogram",
     [](const Array& data, const bytes::Offsets& offsets) { return bytes::histogram(data, offsets); }, "data, offsets"},
    {"bytes.statistics", byte_statistics,
     "data, offsets -> entropy, chi_square, mean, variance, standard_deviation, serial_correlation"},
    {"bytes.sliding_entropy", bytes::sliding_entropy, "data, window, stride"},
    {"bytes.block_entropy", bytes::block_entropy, "data, block"},
    {"bytes.encode", encode_bytes, "data, codec, offsets, wrap, pads -> data, offsets"},
    {"bytes.decode", decode_bytes, "data, codec, offsets, checked -> data, offsets, first_bad"},
    {"bytes.validate_utf8",
     [](const Array& data, const bytes::Offsets& offsets) { return bytes::validate_utf8(data, offsets); },
     "data, offsets"},
    {"bytes.extract", bytes::extract, "data, start, end -> data, offsets"},
    {"bytes.byte_swap", bytes::byte_swap, "data, width"},
    {"bytes.compare", bytes::compare, "a, b"},
    {"bytes.count", bytes::count, "data, value, offsets"},
    {"bytes.hash", bytes::hash, "data, algorithm, offsets"},
    {"bytes.keyed_hash", bytes::keyed_hash, "data, key, algorithm, offsets"},
    {"bytes.hmac", bytes::hmac, "data, key, algorithm, offsets"},
    {"bytes.rolling_hash", bytes::rolling_hash, "data, window, base"},
};

}  // namespace
}  // namespace treadle::table
