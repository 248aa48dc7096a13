#include "primitives/sort/sort_options.hpp"

#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/workgroup_sort.hpp"

namespace treadle::primitives {

SortOptions checked_options(std::string_view caller, const Source& items, SortOptions options) {
  check_fixed_widths(caller, items);
  const DType key = items.types()[0];
  const unsigned end_bit = options.end_bit.value_or(bits_of(key));
  if (options.begin_bit > end_bit || end_bit > bits_of(key)) {
    throw ArgumentError(
        concat(caller, ": bits ", options.begin_bit, " to ", end_bit, " are not within a key of ", name_of(key)));
  }
  const std::optional<TileShape>& tile = options.tile;
  if (tile && (tile->size() == 0 || (tile->threads != 1 && tile->threads % 32 != 0))) {
    throw ArgumentError(concat(caller, ": a tile of ", tile->threads, " threads with ", tile->items,
                               " items each; neither may be 0, and the threads must be 1 or a multiple of 32"));
  }
  options.end_bit = end_bit;
  return options;
}

KeyOrder::KeyOrder(const SortOptions& options)
    : begin_bit_(options.begin_bit), bits_(options.end_bit.value_or(0) - begin_bit_), descending_(options.descending) {}

Value<> KeyOrder::of(const Value<>& key) const {
  const Value<> radix = radix_of(key);
  return cast((descending_ ? ~radix : radix) >> begin_bit_, bits_ > 32 ? DType::U64 : DType::U32) & low_bits(bits_);
}

}  // namespace treadle::primitives
