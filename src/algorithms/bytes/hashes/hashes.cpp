#include "treadle/algorithms/bytes/hashes.hpp"

#include "algorithms/bytes/hashes/parallel_hashes.hpp"
#include "algorithms/bytes/hashes/serial_hash.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::bytes {
namespace {

struct HashRow {
  std::string_view name;
  unsigned digest_bytes;
  std::optional<SerialHash> serial;
  bool has_hmac = false;
  void (*parallel)(Stream&, const Messages&, const Buffer<std::uint32_t>&) = nullptr;
};

const HashRow& hash_named(std::string_view name) {
  static const std::vector<HashRow> rows = {{"crc32", 4, {}, false, hash_crc32},
                                            {"fnv1a32", 4, fnv1a32()},
                                            {"fnv1a64", 8, fnv1a64()},
                                            {"xxh64", 8, xxh64()},
                                            {"md5", 16, md5(), true},
                                            {"sha1", 20, sha1(), true},
                                            {"sha256", 32, sha256(), true},
                                            {"sha384", 48, sha384(), true},
                                            {"sha512", 64, sha512(), true},
                                            {"blake3", 32, {}, false, hash_blake3}};
  const auto found = std::ranges::find(rows, name, &HashRow::name);
  if (found != rows.end()) return *found;
  const auto names = map_list(rows, [](const HashRow& row) { return std::string(row.name); });
  throw ArgumentError(concat("there is no hash named '", name, "'; there are ", join(names)));
}

}  // namespace

const SerialHash* serial_hash_named(std::string_view name) {
  const std::optional<SerialHash>& serial = hash_named(name).serial;
  return serial ? &*serial : nullptr;
}

unsigned digest_bytes(std::string_view algorithm) { return hash_named(algorithm).digest_bytes; }

bool is_serial_hash(std::string_view algorithm) { return hash_named(algorithm).serial.has_value(); }

void require_hmac(std::string_view algorithm) {
  if (hash_named(algorithm).has_hmac) return;
  throw ArgumentError(concat("hmac: takes md5, sha1, sha256, sha384 or sha512, not ", algorithm));
}

void hash(Stream& stream, const Messages& messages, std::string_view algorithm, const Buffer<std::uint8_t>& digests) {
  const HashRow& row = hash_named(algorithm);
  require_results("hash", digests, messages.count() * row.digest_bytes);
  if (messages.count() == 0) return;
  const Buffer<std::uint32_t> words = digests.reinterpret<std::uint32_t>();
  if (row.serial) return hash_serially(stream, messages, row.name, *row.serial, words);
  row.parallel(stream, messages, words);
}

void hmac(Stream& stream, const Messages& messages, const Buffer<std::uint8_t>& key, std::string_view algorithm,
          const Buffer<std::uint8_t>& digests) {
  require_hmac(algorithm);
  const HashRow& row = hash_named(algorithm);
  require_results("hmac", digests, messages.count() * row.digest_bytes);
  if (messages.count() == 0) return;
  Buffer<std::uint8_t> short_key = key;
  if (key.size() > row.serial->block_bytes) {
    short_key = Buffer<std::uint8_t>(stream.device(), row.digest_bytes);
    hash(stream, Messages(stream, key), algorithm, short_key);
  }
  const auto keyed = [&](const Messages& from, std::uint32_t mask, const Buffer<std::uint8_t>& to) {
    hash_serially(stream, from, row.name, *row.serial, to.reinterpret<std::uint32_t>(),
                  KeyBlock{short_key, Param(mask)});
  };
  const Buffer<std::uint8_t> inner(stream.device(), digests.size());
  keyed(messages, 0x36363636, inner);
  const Buffer<std::uint64_t> offsets(stream.device(), messages.count() + 1);
  const auto offset = [&](const Value<>& k) { return cast<std::uint64_t>(k) * param(std::uint64_t{row.digest_bytes}); };
  transform(stream, Source::generate(offsets.size(), offset), offsets);
  keyed(Messages(stream, inner, offsets), 0x5c5c5c5c, digests);
}

}  // namespace treadle::bytes
