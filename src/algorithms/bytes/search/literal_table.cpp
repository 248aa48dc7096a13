#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "algorithms/bytes/search/literals.hpp"
#include "base/lists.hpp"
#include "primitives/common/policy.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::bytes {
namespace {

constexpr std::uint8_t any_case = 0xdf;
constexpr std::uint32_t longest_anchor = 8;

bool is_solid(const MaskedByte& byte) { return (byte.mask & any_case) == any_case; }

std::optional<MaskedByte> as_masked_byte(const ByteSet& set) {
  const MaskedByte hull = masked_hull(set);
  unsigned count = 0;
  set.for_each([&](unsigned /*byte*/) { ++count; });
  return count == 256U >> std::popcount(hull.mask) ? std::optional(hull) : std::nullopt;
}

/// Stops just past the limit on the length.
bool append_fixed(std::vector<MaskedByte>& bytes, const Expression& expression) {
  if (expression.is_test() || expression.kind == Expression::Kind::Choice) return false;
  if (expression.least != expression.most) return false;
  if (expression.kind == Expression::Kind::OneOf) {
    const std::optional<MaskedByte> byte = as_masked_byte(expression.set);
    if (byte) bytes.push_back(*byte);
    return byte.has_value();
  }
  for (std::uint32_t copy = 0; copy < expression.least && bytes.size() <= Patterns::most_bytes; ++copy) {
    const std::size_t before = bytes.size();
    for (const Expression& part : expression.parts) {
      if (!append_fixed(bytes, part)) return false;
    }
    if (bytes.size() == before) break;
  }
  return true;
}

std::uint32_t longest_solid_run(const FixedString& string) {
  std::uint32_t longest = 0;
  std::uint32_t run = 0;
  for (const MaskedByte& byte : string.bytes) {
    run = is_solid(byte) ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return std::min(longest, longest_anchor);
}

/// A longer anchor raises fewer false alarms, but each length is one more hash at every offset.
AnchorShapes shapes_for(const std::vector<FixedString>& strings) {
  AnchorShapes shapes;
  std::uint32_t possible = 0;
  for (const FixedString& string : strings) {
    possible |= 1U << longest_solid_run(string);
    if (std::ranges::any_of(string.bytes, [](MaskedByte byte) { return byte.mask == any_case; })) {
      shapes.mask = any_case * 0x01010101U;
    }
  }
  for (std::uint32_t length = 1; length <= longest_anchor; ++length) {
    const bool is_worthwhile = shapes.lengths.empty() || length >= 2 * shapes.lengths.back();
    if (((possible >> length) & 1) != 0 && is_worthwhile) shapes.lengths.push_back(length);
  }
  return shapes;
}

std::uint32_t packed_word(const FixedString& string, std::size_t at, std::uint8_t MaskedByte::* field) {
  std::uint32_t word = 0;
  for (std::size_t k = at; k < std::min(at + 4, string.bytes.size()); ++k) {
    word |= std::uint32_t{string.bytes[k].*field} << (8 * (k - at));
  }
  return word;
}

struct Anchor {
  std::uint32_t offset = 0;
  std::uint32_t length = 0;
  std::uint32_t hash = 0;
};

template <class Visit>
void for_each_anchor(const FixedString& string, const AnchorShapes& shapes, const Visit& visit,
                     std::uint32_t length = 0) {
  if (length == 0) length = *(std::ranges::upper_bound(shapes.lengths, longest_solid_run(string)) - 1);
  std::uint32_t run = 0;
  for (std::uint32_t end = 1; end <= string.bytes.size(); ++end) {
    run = is_solid(string.bytes[end - 1]) ? run + 1 : 0;
    if (run < length) continue;
    const std::uint32_t at = end - length;
    visit(Anchor{at, length,
                 shapes.hash(length, packed_word(string, at, &MaskedByte::value),
                             packed_word(string, at + 4, &MaskedByte::value))});
  }
}

/// What many of the strings hold is likely to be common in the data too, and would make a bucket long.
std::vector<Anchor> rarest_anchors(const std::vector<FixedString>& strings, const AnchorShapes& shapes) {
  std::size_t bytes = 64;
  for (const FixedString& string : strings) bytes += string.bytes.size();
  const unsigned bits = std::min<unsigned>(std::bit_width(bytes) + 1, 24);
  std::vector<std::uint32_t> uses(std::size_t{1} << bits);
  for (const FixedString& string : strings) {
    for_each_anchor(string, shapes, [&](const Anchor& anchor) { ++uses[anchor.hash >> (32 - bits)]; });
  }
  return map_list(strings, [&](const FixedString& string) {
    Anchor best;
    double least = HUGE_VAL;
    for_each_anchor(string, shapes, [&](const Anchor& anchor) {
      double share = 1;
      for (std::uint32_t k = 0; k < anchor.length; ++k) share *= share_of(string.bytes[anchor.offset + k].value);
      const double cost = uses[anchor.hash >> (32 - bits)] * std::pow(share, 1.0 / anchor.length);
      if (cost < least) best = anchor;
      least = std::min(least, cost);
    });
    return best;
  });
}

/// A guess at the share of offsets that have it.
double anchor_share(const FixedString& string, const Anchor& anchor) {
  double share = 1;
  for (std::uint32_t at = anchor.offset; at < anchor.offset + anchor.length; ++at) {
    const bool repeats = at > anchor.offset && string.bytes[at].value == string.bytes[at - 1].value;
    share *= repeats ? 0.7 : share_of(string.bytes[at].value);
  }
  return share;
}

/// Where many strings have one anchor, such as the zeros between wildcards, each takes a shorter one if that is rarer.
void thin_crowds(const std::vector<FixedString>& strings, AnchorShapes& shapes, std::vector<Anchor>& anchors) {
  constexpr std::uint32_t crowd = 16;
  std::unordered_map<std::uint32_t, std::uint32_t> uses;
  for (const Anchor& anchor : anchors) ++uses[anchor.hash];
  for (std::size_t k = 0; k < strings.size(); ++k) {
    Anchor& chosen = anchors[k];
    if (uses[chosen.hash] <= crowd) continue;
    const auto keep_rarer = [&](const Anchor& other) {
      if (anchor_share(strings[k], other) < anchor_share(strings[k], chosen)) chosen = other;
    };
    for (const std::uint32_t length : {4U, 2U, 1U}) {
      if (length < chosen.length) for_each_anchor(strings[k], shapes, keep_rarer, length);
    }
    find_or_append(shapes.lengths, chosen.length);
  }
  std::ranges::sort(shapes.lengths);
}

void append_filter(std::vector<std::uint32_t>& words, LiteralTable& table, const std::vector<Anchor>& anchors,
                   const DeviceProperties& device) {
  if (anchors.size() <= 2 && table.shapes.lengths.size() == 1) {
    table.few_hashes = map_list(anchors, [](const Anchor& anchor) { return Param(anchor.hash); });
    words.resize(1);
    return;
  }
  const std::uint64_t most = std::min<std::uint64_t>(
      device.target.shared_bytes,
      primitives::DevicePolicy<unsigned>{.parallel = 32 << 10, .sequential = 1 << 20}.on(device));
  // With 128 bits for each anchor, under 1% of offsets pass by chance.
  table.filter_bits = std::bit_width(std::clamp<std::uint64_t>(4 * std::bit_ceil(anchors.size()), 1024, most / 4)) - 1;
  words.resize(std::size_t{1} << table.filter_bits);
  for (const Anchor& anchor : anchors) {
    words[anchor.hash >> (32 - table.filter_bits)] |= 1U << ((anchor.hash >> (27 - table.filter_bits)) % 32);
  }
}

}  // namespace

std::optional<std::vector<MaskedByte>> as_fixed_string(const Expression& expression) {
  std::vector<MaskedByte> bytes;
  if (!append_fixed(bytes, expression) || std::ranges::none_of(bytes, is_solid)) return std::nullopt;
  return bytes;
}

LiteralTable literal_table(Stream& stream, const std::vector<FixedString>& strings) {
  LiteralTable table;
  table.shapes = shapes_for(strings);
  std::vector<Anchor> anchors = rarest_anchors(strings, table.shapes);
  thin_crowds(strings, table.shapes, anchors);
  std::vector<std::uint32_t> words;
  append_filter(words, table, anchors, stream.device().properties());

  const std::uint32_t shift = 32 - std::bit_width(2 * strings.size());
  table.bucket_shift = Param(shift);
  std::vector<std::uint32_t> order(strings.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t k) { return anchors[k].hash >> shift; });

  const std::size_t bounds = words.size();
  const std::size_t buckets = std::size_t{1} << (32 - shift);
  auto entry = static_cast<std::uint32_t>(round_up(bounds + buckets + 1, LiteralTable::EntryWords));
  words.resize(entry + strings.size() * LiteralTable::EntryWords);
  auto next = order.begin();
  for (std::size_t bucket = 0; bucket <= buckets; ++bucket) {
    words[bounds + bucket] = entry;
    std::uint32_t turns = 0;
    for (; next != order.end() && anchors[*next].hash >> shift == bucket; ++next, entry += LiteralTable::EntryWords) {
      const FixedString& string = strings[*next];
      const Anchor& anchor = anchors[*next];
      const auto length = static_cast<std::uint32_t>(string.bytes.size());
      words[entry + LiteralTable::Hash] = anchor.hash;
      words[entry + LiteralTable::Number] = string.pattern;
      words[entry + LiteralTable::Sizes] =
          length | (anchor.offset << LiteralTable::size_bits) | (anchor.length << (2 * LiteralTable::size_bits));
      words[entry + LiteralTable::Text] = static_cast<std::uint32_t>(words.size());
      for (std::size_t at = 0; at < length; at += 4) {
        words.push_back(packed_word(string, at, &MaskedByte::value));
        words.push_back(packed_word(string, at, &MaskedByte::mask));
      }
      turns += 32 + length / 4;
    }
    table.most_turns = std::max(table.most_turns, turns);
  }
  table.words = stream.upload(words);
  return table;
}

}  // namespace treadle::bytes
