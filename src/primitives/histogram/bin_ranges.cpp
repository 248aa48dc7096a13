#include "primitives/histogram/bin_ranges.hpp"

#include "base/lists.hpp"
#include "primitives/common/count_argument.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/primitives/workgroup.hpp"

namespace treadle::primitives {

// Fewer bins fit a workgroup's own memory, and more cores would gain less than they lose by all reading everything.
bool suits_bin_ranges(const Device& device, std::uint64_t bins) {
  return is_sequential(device) && bins > 1 << 16 && core_count(device.properties()) <= 4;
}

void add_by_bin_ranges(Stream& stream, const Source& binned, const Buffer<>& totals) {
  constexpr std::uint32_t batch = 1024;
  const std::uint64_t ranges = core_count(stream.device().properties());
  const Param width(static_cast<std::uint32_t>(ceil_div(totals.size(), ranges)));
  const CountArgument count(binned.count());
  KernelCall("histogram_by_ranges").with(binned.reader(), totals, width, count).launch(stream, ranges, {1, 1}, [&] {
    const Value<> first_bin = cast<std::uint32_t>(workgroup_index<UIndex>()) * width.get();
    const Value<UIndex> end = count.get();
    const SharedTuples own(binned.types(), batch);
    const InOut<> sums = totals.view().unchecked();
    for_({0, end, batch}, [&](const Value<UIndex>& start) {
      // Whose an item is cannot be predicted, so each is stored, and overwritten unless it is this core's.
      Var<UIndex> kept(0);
      for_(start, minimum(start + batch, end), [&](const Value<>& index) {
        const Tuple item = binned.reader()({index});
        own.store(kept, sublist(item, 0, 2));
        kept += opaque(cast<std::uint32_t>(item[2] && item[0] - first_bin < width.get()));
      });
      for_(0, kept, [&](const Value<>& k) {
        const Tuple item = own[k];
        sums.store(item[0], sums[item[0]] + cast(item[1], sums.type()));
      });
    });
  });
}

}  // namespace treadle::primitives
