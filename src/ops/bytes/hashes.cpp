#include "treadle/algorithms/bytes/hashes.hpp"

#include "ops/bytes/batch.hpp"
#include "treadle/algorithms/bytes/entropy.hpp"

namespace treadle::bytes {

namespace {

using KeyedHash = void(Stream&, const Messages&, const Buffer<std::uint8_t>&, std::string_view,
                       const Buffer<std::uint8_t>&);

Array hash_with_key(const char* caller, KeyedHash* keyed, const Array& data, const Array& key,
                    std::string_view algorithm, const Offsets& offsets) {
  const Batch batch(caller, data, offsets, true);
  require_bytes(caller, key);
  const auto work = [keyed, name = std::string(algorithm), size = key.size()](Stream& stream, const Messages& messages,
                                                                              const StageData& given) {
    keyed(stream, messages, Buffer<std::uint8_t>(given.inputs[0].slice(0, size)), name,
          Buffer<std::uint8_t>(given.outputs[0]));
  };
  return batch.run({{{batch.count(), digest_bytes(algorithm)}, uint8}}, 16, work, {key})[0];
}

}  // namespace

Array hash(const Array& data, std::string_view algorithm, const Offsets& offsets) {
  require_key(algorithm, 0);
  const bool serial = is_serial_hash(algorithm);
  const Batch batch("hash", data, offsets, serial);
  const auto work = [name = std::string(algorithm)](Stream& stream, const Messages& messages, const StageData& given) {
    hash(stream, messages, name, Buffer<std::uint8_t>(given.outputs[0]));
  };
  return batch.run({{{batch.count(), digest_bytes(algorithm)}, uint8}}, serial ? 16 : 4, work)[0];
}

Array keyed_hash(const Array& data, const Array& key, std::string_view algorithm, const Offsets& offsets) {
  require_key(algorithm, key.size());
  return hash_with_key("hash", keyed_hash, data, key, algorithm, offsets);
}

Array hmac(const Array& data, const Array& key, std::string_view algorithm, const Offsets& offsets) {
  require_hmac(algorithm);
  return hash_with_key("hmac", hmac, data, key, algorithm, offsets);
}

Array rolling_hash(const Array& data, std::uint64_t window, std::uint32_t base) {
  require_bytes("rolling_hash", data);
  const std::uint64_t size = data.size();
  const auto windows = static_cast<std::int64_t>(window_count(size, window));
  const auto work = [=](Stream& stream, const StageData& given) {
    rolling_hash(stream, Buffer<std::uint8_t>(given.inputs[0].slice(0, size)), Buffer<std::uint32_t>(given.outputs[0]),
                 window, base);
  };
  return run_stage(
      {.name = "rolling_hash", .inputs = {data}, .outputs = {{{windows}, uint32}}, .work = work, .passes = 4})[0];
}

}  // namespace treadle::bytes
