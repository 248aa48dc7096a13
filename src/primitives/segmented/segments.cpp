#include "primitives/segmented/segments.hpp"

#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::primitives {

Segments::Segments(std::string_view caller, const Source& offsets, const Count& items)
    : caller_(caller),
      offsets_(offsets),
      offset_count_(offsets.count()),
      items_(items),
      item_capacity_(Param::uindex(items.capacity())) {
  check_unfiltered(caller, offsets);
  if (offsets.types().size() != 1 || !is_integer(offsets.types()[0])) {
    throw ArgumentError(concat(caller, ": an offset is one integer, not ", types_text(offsets.types())));
  }
  if (offsets.count().capacity() == 0) {
    throw ArgumentError(concat(caller, ": no offsets; there is one more of them than there are segments"));
  }
}

Value<UIndex> Segments::offset(const Value<>& k) const {
  return minimum(cast<UIndex>(offsets_.reader()({k})[0]), item_capacity_.get());
}

void Segments::check_each(Stream& stream, const Visit& visit, const Body& on_fault) const {
  const std::string problem = concat(caller_, ": the offsets do not ascend from 0 to the number of items");
  const auto require = [&](const Value<bool>& holds) {
    check(holds, problem);
    if (on_fault) if_(!holds, on_fault);
  };
  transform(stream, offsets_, [&](const SinkItem& item) {
    const Value<>& begin = item.input[0];
    const Value<UIndex> index = item.index;
    require(index != 0 || begin == 0);
    if_(index < count(), [&] {
      require(begin <= offsets_.reader()({index + 1})[0]);
      if (visit) visit(index, offset(index), offset(index + 1));
    }).else_([&] { require(cast<std::uint64_t>(begin) == cast<std::uint64_t>(items_.get())); });
  });
}

}  // namespace treadle::primitives
