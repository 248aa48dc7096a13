#include "primitives/common/readers.hpp"

#include "base/lists.hpp"

namespace treadle::primitives {

Digest key_of(std::string_view name, const std::vector<DType>& types) {
  Digest key = Digest().add(name).add(types.size());
  for (const DType type : types) key.add(static_cast<std::uint64_t>(type));
  return key;
}

Digest key_of(std::string_view name, const Function& inner) {
  return Digest(inner.digest()).add(name).add(inner.captures().buffers.size()).add(inner.captures().scalars.size());
}

std::pair<Digest, Arguments> key_of(std::string_view name, const std::vector<Buffer<>>& columns) {
  Digest key = Digest().add(name);
  Arguments captures;
  for (const Buffer<>& column : columns)
    key.add(captures.position_of(column.range())).add(static_cast<std::uint64_t>(column.type()));
  return {key, std::move(captures)};
}

std::pair<Digest, Arguments> key_of(std::string_view name, const std::vector<Function>& inners) {
  Digest key = Digest().add(name);
  Arguments captures;
  for (const Function& inner : inners) {
    key.add(key_of("", inner));
    for (const BufferRange& buffer : inner.captures().buffers) key.add(captures.position_of(buffer));
    for (const Param& scalar : inner.captures().scalars) key.add(captures.position_of(scalar));
  }
  return {key, std::move(captures)};
}

Function masked_reader(const Source& source, const TypedMonoid& op) {
  if (!source.is_filtered()) return source.reader();
  const auto masked = [&](const Value<>& index) {
    const Tuple item = source.reader()({index});
    return joined(select(item.back(), sublist(item, 0, item.size() - 1), constants(op.identity)), {item.back()});
  };
  Digest key = key_of("masked", source.reader());
  for (const Scalar value : op.identity) key.add(value.bits);
  return Function::cached(key, source.reader().captures(), {DType::UIndex}, masked);
}

void store_item(const std::vector<Buffer<>>& columns, const Value<>& place, const Tuple& item) {
  for (std::size_t k = 0; k < columns.size(); ++k) columns[k].view().unchecked().store(place, item[k]);
}

Source stand_in(std::uint64_t count, const std::vector<DType>& types) {
  const auto zeros = [&](const Value<>&) { return map_list(types, [](DType type) { return cast(0, type); }); };
  return {count, Function::cached(key_of("stand_in", types), {}, {DType::UIndex}, zeros), false};
}

std::vector<DType> writer_inputs(const std::vector<DType>& input, const std::vector<DType>& result) {
  return joined(joined({DType::UIndex, DType::UIndex}, input), result);
}

unsigned register_words(const std::vector<DType>& types, unsigned words_a_bool) {
  unsigned words = 0;
  for (const DType type : types) words += type == DType::Bool ? words_a_bool : (size_of(type) + 3) / 4;
  return std::max(words, 1U);
}

unsigned item_bytes(const std::vector<DType>& types) {
  unsigned bytes = 0;
  for (const DType type : types) bytes += size_of(type);
  return bytes;
}

}  // namespace treadle::primitives
