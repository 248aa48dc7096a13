// A window's hash is the hash of all up to its end, less that of all before it moved up by the window's length.
#include "algorithms/bytes/pieces.hpp"
#include "treadle/algorithms/bytes/entropy.hpp"
#include "treadle/algorithms/bytes/hashes.hpp"
#include "treadle/primitives/scan.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::bytes {

void rolling_hash(Stream& stream, const Buffer<std::uint8_t>& data, const Buffer<std::uint32_t>& hashes,
                  std::uint64_t window, std::uint32_t base) {
  require_results("rolling_hash", hashes, window_count(data.size(), window));
  if (hashes.size() == 0) return;
  const Buffer<std::uint32_t> prefixes(stream.device(), data.size() + 1);
  fill(stream, prefixes.slice(0, 1), 0);
  const Buffer<std::uint32_t> ends = prefixes.slice(1);
  // An item is some bytes' hash, and the base to the power of their number.
  const Monoid append({0U, 1U}, [](const Tuple& x) { return Tuple{x[0] * x[3] + x[2], x[1] * x[3]}; });
  const auto digit = [&](const Value<>& byte) { return Tuple{cast<std::uint32_t>(byte), param(base)}; };
  inclusive_scan(
      stream, Source(data).map(digit), [&](const SinkItem& item) { ends.store(item.rank, item.result[0]); }, append);

  std::uint32_t power = 1;
  for (unsigned bit = 64; bit-- > 0;) power *= power * ((window >> bit) % 2 == 1 ? base : 1);
  const Source pairs = Source::zip({prefixes.slice(0, hashes.size()), prefixes.slice(window)});
  transform(stream, pairs.map([&](const Value<>& before, const Value<>& all) { return all - before * param(power); }),
            hashes);
}

}  // namespace treadle::bytes
