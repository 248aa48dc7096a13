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
     [](const Array& data, const bytes::Offsets& offsets) { return bytes::histogram(data, offsets); }},
    {"bytes.statistics", byte_statistics},
    {"bytes.sliding_entropy", bytes::sliding_entropy},
    {"bytes.block_entropy", bytes::block_entropy},
    {"bytes.encode", encode_bytes},
    {"bytes.decode", decode_bytes},
    {"bytes.validate_utf8",
     [](const Array& data, const bytes::Offsets& offsets) { return bytes::validate_utf8(data, offsets); }},
    {"bytes.byte_swap", bytes::byte_swap},
    {"bytes.compare", bytes::compare},
    {"bytes.count", bytes::count},
    {"bytes.hash", bytes::hash},
    {"bytes.hmac", bytes::hmac},
    {"bytes.rolling_hash", bytes::rolling_hash},
};

}  // namespace
}  // namespace treadle::table
