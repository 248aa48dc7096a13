#include "treadle/lang/record.hpp"

#include <numeric>

#include "base/lists.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "ir/rules.hpp"
#include "lang/indexing.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::lang {
namespace {

Value<> bits_in(const Value<>& value) {
  return value.type() == DType::Bool ? cast(value, DType::U8) : bitcast(value, bits_type(value.type()));
}

/// `into`, which lies at byte `into_at`, with the bytes that it shares with `from`, at `from_at`, replaced by those.
Value<> overlaid(const Value<>& into, std::size_t into_at, const Value<>& from, std::size_t from_at) {
  const DType type = into.type();
  const std::size_t first = std::max(into_at, from_at);
  const std::size_t end = std::min(into_at + size_of(type), from_at + size_of(from.type()));
  if (first >= end) return into;
  const Value<> moved = cast(bits_in(from) >> (8 * (first - from_at)), type) << (8 * (first - into_at));
  const std::uint64_t mask = low_bits(8 * (end - first)) << (8 * (first - into_at));
  return (into & (low_bits(bits_of(type)) & ~mask)) | moved;
}

/// The index of an item's first piece. One that is out of range must not wrap back into it.
Value<> first_piece(const MemoryRef& memory, const Operand& index, unsigned count) {
  const Value<> item = index_into(memory, index, 1);
  if (memory.bounds == Bounds::Unchecked) return item * count;
  return minimum(item, cast(memory.size(index.where) / count, item.type())) * count;
}

unsigned run_of(const MemoryRef& memory, std::size_t pieces) {
  return std::gcd(static_cast<unsigned>(pieces), 16 / size_of(memory.type));
}

}  // namespace

Tuple read_bytes(const Tuple& pieces, std::size_t offset, DType type, std::size_t count) {
  const unsigned piece_bytes = size_of(pieces[0].type());
  return make_list(count, [&](std::size_t k) {
    const std::size_t at = offset + k * size_of(type);
    Value<> bits = cast(0, bits_type(type));
    for (std::size_t piece = at / piece_bytes; piece * piece_bytes < at + size_of(type); ++piece) {
      bits = overlaid(bits, at, pieces[piece], piece * piece_bytes);
    }
    return type == DType::Bool ? cast(bits, type) : bitcast(bits, type);
  });
}

Tuple with_bytes(Tuple pieces, std::size_t offset, const Tuple& values) {
  const unsigned piece_bytes = size_of(pieces[0].type());
  for (const Value<>& value : values) {
    const std::size_t end = offset + size_of(value.type());
    for (std::size_t piece = offset / piece_bytes; piece * piece_bytes < end; ++piece) {
      pieces[piece] = overlaid(pieces[piece], piece * piece_bytes, value, offset);
    }
    offset = end;
  }
  return pieces;
}

Tuple load_pieces(const MemoryRef& memory, const Operand& index, unsigned count) {
  const Value<> first = first_piece(memory, index, count);
  const unsigned run = run_of(memory, count);
  Tuple pieces;
  for (unsigned k = 0; k < count; k += run) {
    pieces = joined(std::move(pieces), memory.load(ir::Op::Load, {first + k, index.where}, memory.type, run));
  }
  return pieces;
}

void store_pieces(const MemoryRef& memory, const Operand& index, const Tuple& pieces, std::size_t offset,
                  std::size_t bytes) {
  const Value<> first = first_piece(memory, index, pieces.size());
  const std::size_t begin = offset / size_of(memory.type);
  const std::size_t end = ceil_div(offset + bytes, size_of(memory.type));
  const unsigned run = run_of(memory, std::gcd(pieces.size(), std::gcd(begin, end)));
  for (std::size_t k = begin; k < end; k += run) {
    memory.store(ir::Op::Store, {first + k, index.where}, sublist(pieces, k, run));
  }
}

std::string name_of(const std::type_info& type) { return system::demangled(type.name()); }

Tuple require_lanes(const Tuple& lanes, std::size_t count) {
  if (lanes.size() == count) return lanes;
  ir::reject(lanes.empty() ? Where::current() : origin_of(lanes[0]),
             concat("expected ", count, " values but got ", lanes.size()));
}

}  // namespace treadle::lang
