// Three doubling steps give each item the combination of the last 8. Its running total is then that and the running
// total 8 places back, so neighbouring items never wait for each other.
#include "primitives/scan/block_scan.hpp"

#include "base/lists.hpp"
#include "primitives/reduce/folds.hpp"
#include "treadle/lang/control.hpp"

namespace treadle::primitives {

bool suits_block_scan(const TypedMonoid& op) {
  // A sum or a maximum is a few instructions, and integer operations have little latency.
  return op.function.size() >= 8 && std::ranges::any_of(op.identity, is_float, &Scalar::type);
}

void scan_in_blocks(const TypedMonoid& op, const Function& reader, const Function& writer, bool inclusive,
                    const Value<UIndex>& first, const Value<UIndex>& end, const Tuple& prefix) {
  constexpr unsigned lanes = 8;
  constexpr unsigned block = 256;
  const Tuple identity = constants(op.identity);
  // Each level starts with `lanes` identities. The first holds the items, and the last their running totals.
  const std::vector<LocalTuples> levels =
      make_list(4, [&](unsigned) { return LocalTuples(op.identity, lanes + block); });
  for (const LocalTuples& level : levels) count_to(lanes, [&](const Value<>& k) { level.store(k, identity); });
  TupleVar blocks(identity);
  for_({first, end, block, Unroll::Never}, [&](const Value<UIndex>& start) {
    const Value<UIndex> size = minimum(end - start, block);
    const auto for_each_item = [&](const std::function<void(const Value<UIndex>&)>& body) {
      for_({lanes, size + lanes, 1, Unroll::Never}, body);
    };
    for_each_item([&](const Value<UIndex>& k) { levels[0].store(k, reader({start + k - lanes})); });
    for_each_item([&](const Value<UIndex>& k) { levels[1].store(k, op(levels[0][k - 1], levels[0][k])); });
    for_each_item([&](const Value<UIndex>& k) { levels[2].store(k, op(levels[1][k - 2], levels[1][k])); });
    for_each_item([&](const Value<UIndex>& k) {
      levels[3].store(k, op(levels[3][k - lanes], op(levels[2][k - 4], levels[2][k])));
    });
    const Tuple base = op(prefix, blocks.get());
    for_each_item([&](const Value<UIndex>& k) {
      const Value<UIndex> index = start + k - lanes;
      writer(joined(joined({index, index}, levels[0][k]), op(base, levels[3][inclusive ? k : k - 1])));
    });
    blocks.set(op(blocks.get(), levels[3][size + (lanes - 1)]));
  });
}

}  // namespace treadle::primitives
