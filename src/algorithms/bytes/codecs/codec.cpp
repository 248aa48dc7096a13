#include "algorithms/bytes/codecs/codec.hpp"

#include <utility>

#include "treadle/lang/threads.hpp"

namespace treadle::bytes {

Byte Cursor::operator[](int distance) const {
  const auto steps = static_cast<unsigned>(std::abs(distance));
  if (steps == 0) return cast<std::uint32_t>(data.unchecked()[at]);
  const Value<bool> inside = distance < 0 ? at - message.begin >= steps : message.end - at > steps;
  const Value<UIndex> there = select(inside, distance < 0 ? at - steps : at + steps, at);
  return select(inside, cast<std::uint32_t>(data.unchecked()[there]), 0);
}

// Entries are worked out, since software Vulkan takes many seconds to compile a long Table.
Codec::Lookup::Lookup(const std::vector<std::int8_t>& entries)
    : entries_(Shared<std::int8_t>(entries.size()).unchecked()) {
  for_({local_index(), entries.size(), workgroup_size()}, [&](const Word& k) {
    Word entry = 0;
    for (std::uint32_t end = 0; end < entries.size();) {
      const std::uint32_t begin = end++;
      const std::uint32_t slope = end < entries.size() && entries[end] == entries[begin] + 1 ? 1 : 0;
      while (end < entries.size() && std::cmp_equal(entries[end] - entries[end - 1], slope)) ++end;
      entry = select(k >= begin, slope * k + (static_cast<std::uint8_t>(entries[begin]) - slope * begin), entry);
    }
    entries_.store(k, cast<std::int8_t>(entry));
  });
  shared_barrier();
}

std::vector<std::int8_t> places_in(std::string_view alphabet, bool either_case, std::int8_t otherwise) {
  std::vector<std::int8_t> places(256, otherwise);
  for (std::uint32_t place = 0; place < alphabet.size(); ++place) {
    const auto character = static_cast<std::uint8_t>(alphabet[place]);
    places[character] = static_cast<std::int8_t>(place);
    if (either_case && character >= 'A') places[character ^ 0x20] = static_cast<std::int8_t>(place);
  }
  return places;
}

}  // namespace treadle::bytes
