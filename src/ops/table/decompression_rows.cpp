#include "ops/table/row.hpp"
#include "treadle/ops/decompression.hpp"

namespace treadle::table {
namespace {

std::vector<Array> decompress_bytes(const Array& data, std::string_view format, const bytes::Offsets& offsets,
                                    const std::optional<Array>& sizes, std::uint64_t max_size,
                                    std::optional<std::uint64_t> max_total, bool checked) {
  const auto run = checked ? bytes::decompress_checked : bytes::try_decompress;
  const bytes::Decompressed<Array> made = run(data, format, offsets, {sizes, max_size, max_total});
  return {made.data, made.offsets, made.faults, made.consumed};
}

const Rows decompression_rows = {
    {"bytes.decompress", decompress_bytes,
     "data, format, offsets, sizes, max_size, max_total, checked -> data, offsets, faults, consumed"}};

}  // namespace
}  // namespace treadle::table
