#include "algorithms/bytes/codecs/codec.hpp"

namespace treadle::bytes {

Byte Cursor::operator[](int distance) const {
  const auto steps = static_cast<unsigned>(std::abs(distance));
  if (steps == 0) return cast<std::uint32_t>(data.unchecked()[at]);
  const Value<bool> inside = distance < 0 ? at - message.begin >= steps : message.end - at > steps;
  const Value<Index> there = select(inside, distance < 0 ? at - steps : at + steps, at);
  return select(inside, cast<std::uint32_t>(data.unchecked()[there]), 0);
}

std::vector<std::uint32_t> places_in(std::string_view alphabet, bool either_case, std::uint32_t otherwise) {
  std::vector<std::uint32_t> places(256, otherwise);
  for (std::uint32_t place = 0; place < alphabet.size(); ++place) {
    const auto character = static_cast<std::uint8_t>(alphabet[place]);
    places[character] = place;
    if (either_case && character >= 'A') places[character ^ 0x20] = place;
  }
  return places;
}

}  // namespace treadle::bytes
