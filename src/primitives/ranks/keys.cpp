#include "primitives/ranks/keys.hpp"

#include "treadle/primitives/workgroup_sort.hpp"

namespace treadle::primitives {

Value<> item_of_key(const Value<>& key, DType type) {
  if (type == DType::Bool) return key != 0;
  const Value<> bits = cast(key, bits_type(type));
  const std::uint64_t sign = 1ULL << (bits_of(type) - 1);
  if (is_float(type)) return bitcast(select(bits >= sign, bits ^ sign, ~bits), type);
  return bitcast(is_signed(type) ? bits ^ sign : bits, type);
}

Value<> key_of_item(const Value<>& item) {
  if (!is_float(item.type())) return radix_of(item);
  const Value<> bits = bitcast(item, bits_type(item.type()));
  const std::uint64_t sign = 1ULL << (bits_of(item.type()) - 1);
  // GCC would turn selects into branches, and then not make vectors of the loop.
  const auto spread_sign = [&](const Value<>& word) { return -(word >> (bits_of(item.type()) - 1)); };
  const Value<> infinity(Scalar(bits.type(), Scalar::highest(item.type()).bits));
  return (bits ^ (spread_sign(bits) | sign)) | spread_sign(infinity - (bits & (sign - 1)));
}

void sort_by_network(Tuple& keys) {
  const std::size_t size = keys.size();
  for (std::size_t run = 1; run < size; run *= 2) {
    for (std::size_t apart = run; apart > 0; apart /= 2) {
      for (std::size_t low = apart % run; low + apart < size; ++low) {
        const std::size_t high = low + apart;
        if ((low - apart % run) / apart % 2 != 0 || low / (2 * run) != high / (2 * run)) continue;
        const Value<> lesser = minimum(keys[low], keys[high]);
        keys[high] = maximum(keys[low], keys[high]);
        keys[low] = lesser;
      }
    }
  }
}

}  // namespace treadle::primitives
