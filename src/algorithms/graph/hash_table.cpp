// Open addressing with double hashing, at most half full.
#include "treadle/algorithms/graph/hash_table.hpp"

#include <bit>

#include "algorithms/graph/vertices.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/bits.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::graph {
namespace {

/// Within the capacity each probe ends the search with a chance of a half or more, so only an overfull table takes all.
constexpr std::uint32_t most_probes = 128;

}  // namespace

HashTable::HashTable(Stream& stream, std::uint64_t capacity, DType key_type)
    : capacity_(static_cast<std::uint32_t>(capacity)) {
  if (capacity > 1 << 29) throw ArgumentError(concat("HashTable: holds at most 2^29 keys, not ", capacity));
  if (key_type != DType::U32 && key_type != DType::U64) throw TypeError("HashTable: keys are u32 or u64");
  if (key_type == DType::U64 && !stream.device().properties().target.has_atomics64) {
    throw UnsupportedError(concat("HashTable: u64 keys need 64-bit atomics, which ", stream.device().name(), " lacks"));
  }
  cells_ = Buffer<>(stream.device(), key_type, std::bit_ceil(2 * capacity) + 2);
  clear(stream);
}

void HashTable::clear(Stream& stream) const { fill(stream, cells_, 0); }

HashTable::Entry HashTable::probe(const Value<>& key, bool inserts) const {
  const InOut<> cells = cells_.view();
  const Vertex size = cast<std::uint32_t>(cells.size()) - 2;
  const Value<> mark = maximum(key, 1);
  const Vertex hash = cast<std::uint32_t>(scrambled(key));
  const Vertex step = scrambled(hash) | 1;
  Var<std::uint32_t> slot(size + 1);
  Var<bool> is_new(false);
  for_({0, most_probes, 1, Unroll::Never}, [&](const Vertex& turn) {
    const Vertex at = select(key == 0, size, (hash + turn * step) & (size - 1));
    Var<> held(cells.atomic_load(at));
    if (inserts) {
      if_(held == 0, [&] { held = cells.atomic_compare_exchange(at, 0, mark); });
      is_new = held == 0;
    }
    if_(held == mark || is_new, [&] { slot = at; });
    if_(held == mark || held == 0, [] { break_(); });
  });
  return {slot <= size, is_new.get(), slot.get()};
}

HashTable::Entry HashTable::insert(const Operand& key) const {
  const Entry entry = probe(key.as(cells_.type()), true);
  Var<bool> fits(entry.found);
  if_(entry.is_new, [&] {
    fits = cast<std::uint32_t>(cells_.view().atomic_add(cells_.view().size<UIndex>() - 1, 1)) < capacity_.get();
  });
  check(fits, "the hash table is full");
  return entry;
}

HashTable::Entry HashTable::find(const Operand& key) const { return probe(key.as(cells_.type()), false); }

Value<bool> HashTable::is_used(const Operand& slot) const { return cells_.view().atomic_load(slot) != 0; }

Value<> HashTable::key_at(const Operand& slot) const {
  return select(slot.as(DType::UIndex) + 2 == cells_.view().size(), 0, cells_.view().atomic_load(slot));
}

}  // namespace treadle::graph
