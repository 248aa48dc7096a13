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
  /// In bytes, of a key of its own.
  unsigned shortest_key = 0;
  unsigned longest_key = 0;
};

const std::vector<HashRow>& hash_rows() {
  static const std::vector<HashRow> rows = {{"adler32", 4, adler32()},
                                            {"crc32", 4, {}, false, hash_crc32},
                                            {"fnv1a32", 4, fnv1a32()},
                                            {"fnv1a64", 8, fnv1a64()},
                                            {"xxh64", 8, xxh64()},
                                            {"xxh3_64", 8, xxh3(8)},
                                            {"xxh3_128", 16, xxh3(16)},
                                            {"siphash13", 8, siphash(1, 3), false, nullptr, 16, 16},
                                            {"siphash24", 8, siphash(2, 4), false, nullptr, 16, 16},
                                            {"md5", 16, md5(), true},
                                            {"sha1", 20, sha1(), true},
                                            {"sha224", 28, sha224(), true},
                                            {"sha256", 32, sha256(), true},
                                            {"sha384", 48, sha384(), true},
                                            {"sha512", 64, sha512(), true},
                                            {"sha3_224", 28, sha3(28), true},
                                            {"sha3_256", 32, sha3(32), true},
                                            {"sha3_384", 48, sha3(48), true},
                                            {"sha3_512", 64, sha3(64), true},
                                            {"blake2b", 64, blake2b(), true, nullptr, 0, 64},
                                            {"blake2s", 32, blake2s(), true, nullptr, 0, 32},
                                            {"blake3", 32, {}, false, hash_blake3}};
  return rows;
}

const HashRow& hash_named(std::string_view name) {
  const std::vector<HashRow>& rows = hash_rows();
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

std::vector<std::string> hash_names() {
  std::vector<std::string> names;
  for (const HashRow& row : hash_rows()) {
    if (row.shortest_key == 0) names.emplace_back(row.name);
  }
  return names;
}

void require_key(std::string_view algorithm, std::uint64_t key_bytes) {
  const HashRow& row = hash_named(algorithm);
  if (key_bytes >= row.shortest_key && key_bytes <= row.longest_key) return;
  if (row.longest_key == 0)
    throw ArgumentError(concat("hash: ", algorithm, " takes no key; SipHash and BLAKE2 do, and so does hmac"));
  throw ArgumentError(concat("hash: ", algorithm, " takes a key of ", row.shortest_key == 0 ? "up to " : "",
                             row.longest_key, " bytes, not ", key_bytes));
}

void require_hmac(std::string_view algorithm) {
  if (hash_named(algorithm).has_hmac) return;
  throw ArgumentError(concat("hmac: takes MD5, a SHA or a BLAKE2, not ", algorithm));
}

void hash(Stream& stream, const Messages& messages, std::string_view algorithm, const Buffer<std::uint8_t>& digests) {
  const HashRow& row = hash_named(algorithm);
  require_key(algorithm, 0);
  require_results("hash", digests, messages.count() * row.digest_bytes);
  if (messages.count() == 0) return;
  const Buffer<std::uint32_t> words = digests.reinterpret<std::uint32_t>();
  if (row.serial) return hash_serially(stream, messages, row.name, *row.serial, words);
  row.parallel(stream, messages, words);
}

void keyed_hash(Stream& stream, const Messages& messages, const Buffer<std::uint8_t>& key, std::string_view algorithm,
                const Buffer<std::uint8_t>& digests) {
  if (key.size() == 0) return hash(stream, messages, algorithm, digests);
  require_key(algorithm, key.size());
  const HashRow& row = hash_named(algorithm);
  require_results("hash", digests, messages.count() * row.digest_bytes);
  if (messages.count() == 0) return;
  hash_serially(stream, messages, row.name, row.serial.value(), digests.reinterpret<std::uint32_t>(),
                KeyBlock{key, Param(0U)});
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
