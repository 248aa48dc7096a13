#include "primitives/common/packing.hpp"

#include "base/lists.hpp"
#include "ir/loop_marks.hpp"
#include "lang/trace.hpp"
#include "treadle/lang/control.hpp"

namespace treadle::primitives {

InOut<> packed_array(DType type, std::uint64_t room) { return Local<>(type, room + ir::packing_slack).unchecked(); }

Tuple pack(const Value<UIndex>& count, const std::vector<InOut<>>& arrays,
           const std::function<FlaggedValue(const Value<UIndex>& k)>& value_at) {
  auto sizes = make_list(arrays.size(), [](unsigned) { return Var<std::uint32_t>(0); });
  for_({0, count, 1, Unroll::Never}, [&](const Value<UIndex>& k) {
    Trace::current().function.nodes[Trace::position_of(k)].immediate = ir::packing_iterations;
    const FlaggedValue own = value_at(k);
    for (std::size_t side = 0; side < arrays.size(); ++side) {
      const Value<std::uint32_t> size = sizes[side].get();
      arrays[side].store(size, own.value);
      sizes[side] = size + cast<std::uint32_t>(own.flags[side]);
    }
  });
  return map_list(sizes, [](const Var<std::uint32_t>& size) { return Value<>(size.get()); });
}

}  // namespace treadle::primitives
