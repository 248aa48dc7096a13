#include "treadle/primitives/workgroup.hpp"

#include "base/lists.hpp"
#include "treadle/lang/control.hpp"

namespace treadle {

SharedTuples::SharedTuples(const std::vector<DType>& types, std::uint64_t count, const Where& where)
    : columns_(map_list(types, [&](DType type) { return Shared<>(type, count, where).unchecked(); })) {}

Tuple SharedTuples::operator[](const Operand& index) const {
  return map_list(columns_, [&](const InOut<>& column) { return column[index]; });
}

void SharedTuples::store(const Operand& index, const Tuple& values) const {
  for (std::size_t k = 0; k < columns_.size(); ++k) columns_[k].store(index, values.at(k));
}

Value<> workgroup_broadcast(const Value<>& value) {
  const Shared<> slot(value.type(), 1);
  if_(local_index() == 0, [&] { slot.store(0, value); });
  return slot.load_uniform(0);
}

ScanResult subgroup_exclusive_scan(const Tuple& values, const Tuple& identity, const Combine& combine) {
  const Tuple inclusive = subgroup_inclusive_scan(values, combine);
  return {select(subgroup_lane() == 0, identity, subgroup_shuffle(inclusive, subgroup_lane() - 1)),
          subgroup_shuffle(inclusive, subgroup_size() - 1)};
}

std::vector<Tuple> subgroup_transpose(std::vector<Tuple> rows) {
  for (unsigned bit = 1; bit < rows.size(); bit *= 2) {
    const Value<bool> upper = (subgroup_lane() & bit) != 0;
    for (unsigned low = 0; low < rows.size(); ++low) {
      if ((low & bit) != 0) continue;
      const Tuple traded = subgroup_shuffle(select(upper, rows[low], rows[low | bit]), subgroup_lane() ^ bit);
      rows[low] = select(upper, traded, rows[low]);
      rows[low | bit] = select(upper, rows[low | bit], traded);
    }
  }
  return rows;
}

ScanResult scan_subgroups(const WorkgroupShape& shape, const Tuple& values, const Tuple& identity,
                          const Combine& combine) {
  const std::uint32_t count = shape.subgroups();
  if (count == 1) return {identity, values};
  const SharedTuples partials(types_of(values), count);
  const Value<std::uint32_t> own = subgroup_index();
  const auto share = [&](const Tuple& partial) {
    // The first barrier is for a call inside a loop, whose last turn may still be reading.
    shared_barrier();
    if_(subgroup_lane() == 0, [&] { partials.store(own, partial); });
    shared_barrier();
  };
  share(values);

  if (count <= shape.subgroup) {
    const Tuple scanned = subgroup_inclusive_scan(partials[minimum(subgroup_lane(), count - 1)], combine);
    return {select(own == 0, identity, subgroup_shuffle(scanned, own - 1)), subgroup_shuffle(scanned, count - 1)};
  }
  Tuple scanned = values;
  for (std::uint32_t distance = 1; distance < count; distance *= 2) {
    scanned = select(own >= distance, combine(partials[own - minimum(own, distance)], scanned), scanned);
    share(scanned);
  }
  return {select(own == 0, identity, partials[own - minimum(own, 1)]), partials[count - 1]};
}

ScanResult workgroup_exclusive_scan(const WorkgroupShape& shape, const Tuple& values, const Tuple& identity,
                                    const Combine& combine) {
  const ScanResult inner = subgroup_exclusive_scan(values, identity, combine);
  const ScanResult outer = scan_subgroups(shape, inner.total, identity, combine);
  return {combine(outer.before, inner.before), outer.total};
}

}  // namespace treadle
