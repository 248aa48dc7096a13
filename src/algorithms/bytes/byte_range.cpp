#include "algorithms/bytes/byte_range.hpp"

#include "base/lists.hpp"

namespace treadle::bytes {

std::vector<Byte> bytes_of(const Tuple& words) {
  return make_list(4 * words.size(), [&](unsigned k) -> Byte { return (words[k / 4] >> (8 * (k % 4))) & 255; });
}

void for_each_byte(const In<std::uint8_t>& data, const Value<UIndex>& begin, const Value<UIndex>& end, bool by_words,
                   const std::function<void(const Byte&)>& visit) {
  const auto singly = [&](const Value<UIndex>& from, const Value<UIndex>& to) {
    for_({from, to, 1, Unroll::Never}, [&](const Value<>& k) { visit(cast<std::uint32_t>(data.unchecked()[k])); });
  };
  if (!by_words) return singly(begin, end);
  const Value<UIndex> first_whole = minimum(ceil_div(begin, 16) * 16, end);
  const Value<UIndex> wholes = (end - first_whole) / 16;
  singly(begin, first_whole);
  for_({0, wholes, 1, Unroll::Never}, [&](const Value<UIndex>& k) {
    for (const Byte& byte : bytes_of(data.unchecked().load_words(first_whole + 16 * k, 4).lanes())) visit(byte);
  });
  singly(first_whole + 16 * wholes, end);
}

}  // namespace treadle::bytes
