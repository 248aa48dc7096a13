#include "primitives/common/indexing.hpp"

#include "base/lists.hpp"
#include "primitives/common/count_argument.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::primitives {

FlaggedItem item_of(const Source& source, const Value<>& index) {
  const Tuple item = source.reader()({index});
  if (!source.is_filtered()) return {item, true};
  return {sublist(item, 0, item.size() - 1), item.back()};
}

Source flagged_source(const Count& count, const std::function<FlaggedItem(const Value<>&)>& item) {
  const auto flag_last = [&](const Value<>& index) {
    const FlaggedItem flagged = item(index);
    return joined(flagged.values, {flagged.kept});
  };
  return {count, Function({DType::UIndex}, flag_last), true};
}

Value<bool> is_within(const Value<>& index, const Value<UIndex>& size) {
  if (size_of(index.type()) == 8) return cast<std::uint64_t>(index) < cast<std::uint64_t>(size);
  const Value<bool> below = cast<UIndex>(index) < size;
  return is_signed(index.type()) ? below && index >= 0 : below;
}

Count tiles_in_use(Stream& stream, const Count& items, std::uint64_t tile_size) {
  const std::uint64_t most = ceil_div(items.capacity(), tile_size);
  if (!items.on_device()) return most;
  const Buffer<std::uint64_t> tiles(stream.device(), 1);
  const auto count = [&](const Value<>&) {
    return cast<std::uint64_t>(ceil_div(CountArgument(items).get(), tile_size));
  };
  transform(stream, Source::generate(1, count), tiles);
  return {tiles, most};
}

}  // namespace treadle::primitives
