#include "algorithms/bytes/hashes/serial_hash.hpp"

#include "base/lists.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::bytes {
namespace {

/// The blocks that a thread takes in one launch. A block is under 128 loop turns, and GPUs have watchdogs.
std::uint64_t blocks_a_launch(const DeviceProperties& device, unsigned block_bytes) {
  if (device.target.quirks.loop_turns != 0) return device.target.quirks.loop_turns / 128;
  return (device.kind == DeviceKind::Gpu ? 32 << 20 : 1 << 30) / block_bytes;
}

Tuple digest_words(const Tuple& state, bool big_endian) {
  Tuple words;
  for (const Value<>& number : state) {
    const unsigned count = size_of(number.type()) / 4;
    for (unsigned k = 0; k < count; ++k) {
      const Word word = cast<std::uint32_t>(number >> (32 * (big_endian ? count - 1 - k : k)));
      words.push_back(big_endian ? swap_bytes(word) : word);
    }
  }
  return words;
}

class SerialHasher {
 public:
  SerialHasher(const Messages& messages, const SerialHash& hash, const std::optional<KeyBlock>& key_block,
               const std::optional<Continuation>& continuation)
      : messages_(messages), hash_(hash), key_block_(key_block), continuation_(continuation) {}

  bool ends() const { return !continuation_ || continuation_->is_last; }
  Value<std::uint64_t> bytes_before() const {
    return continuation_ ? continuation_->before.get() : Value<std::uint64_t>(0);
  }

  std::uint64_t most_blocks() const {
    return std::max<std::uint64_t>(ceil_div(messages_.data().size() + added_bytes(), hash_.block_bytes), 1);
  }
  Value<UIndex> blocks_of(const Stretch& message) const {
    return maximum(ceil_div(message.end - message.begin + added_bytes(), hash_.block_bytes), 1);
  }

  MessageBlock load(const Stretch& message, const Value<UIndex>& number) const {
    const unsigned size = hash_.block_bytes;
    const Value<UIndex> length = message.end - message.begin + key_bytes();
    const Value<UIndex> offset = number * size;
    TupleVar words(Tuple(size / 4, Word(0)));
    const Body from_data = [&] {
      words.set(block_at(messages_.data().view(), message.begin + offset - key_bytes(), message.end));
    };
    if (key_block_) {
      if_(number == 0, [&] { words.set(load_key()); }).else_(from_data);
    } else {
      from_data();
    }
    const Word own_key =
        key_block_ ? select(key_block_->mask.get() == 0, cast<std::uint32_t>(key_block_->key.view().size()), 0)
                   : Word(0);
    const auto words_before_end = [this, end = message.end](const Word& bytes, unsigned count) {
      return load_block(messages_.data().view(), end - bytes, end, count);
    };
    return {words.get(),
            cast<std::uint32_t>(minimum(maximum(length, offset) - offset, size)),
            number == length / size,
            number + 1 == blocks_of(message) && ends(),
            bytes_before() + cast<std::uint64_t>(length),
            bytes_before() + cast<std::uint64_t>(offset),
            own_key,
            words_before_end};
  }

 private:
  unsigned key_bytes() const { return key_block_ ? hash_.block_bytes : 0; }
  unsigned added_bytes() const { return key_bytes() + (ends() ? hash_.trailer_bytes : 0); }

  Tuple block_at(const In<std::uint8_t>& data, const Value<UIndex>& at, const Value<UIndex>& end) const {
    return sublist(load_block(data, at, end, (hash_.block_bytes + 15) / 16 * 4), 0, hash_.block_bytes / 4);
  }

  Tuple load_key() const {
    const In<std::uint8_t> key = key_block_->key.view();
    return map_list(block_at(key, 0, key.size()),
                    [&](const Value<>& word) -> Value<> { return word ^ key_block_->mask.get(); });
  }

  const Messages& messages_;
  const SerialHash& hash_;
  const std::optional<KeyBlock>& key_block_;
  const std::optional<Continuation>& continuation_;
};

}  // namespace

void hash_serially(Stream& stream, const Messages& messages, std::string_view name, const SerialHash& hash,
                   const Buffer<std::uint32_t>& digests, const std::optional<KeyBlock>& key_block,
                   const std::optional<Continuation>& continuation) {
  const SerialHasher hasher(messages, hash, key_block, continuation);
  const std::uint64_t step = blocks_a_launch(stream.device().properties(), hash.block_bytes);
  const std::size_t numbers = hash.initial.size();
  const std::uint64_t row = digests.size() / messages.count();
  const Buffer<> states = continuation ? continuation->state
                                       : Buffer<>(stream.device(), hash.initial[0].type,
                                                  numbers * (hasher.most_blocks() > step ? messages.count() : 1));
  for (std::uint64_t done = 0; done < hasher.most_blocks(); done += step) {
    const Param first = Param::uindex(done);
    KernelCall call(name);
    call.with(std::hash<std::string_view>()(name), messages.data(), messages.offsets(), key_block, continuation, states,
              digests, first);
    call.launch(stream, messages.count(), {64}, [&] {
      const Value<UIndex> message = global_index<UIndex>();
      const Stretch bytes = stretch_of(messages, message);
      const Value<UIndex> blocks = hasher.blocks_of(bytes);
      if_(message >= extent<UIndex>() || first.get() >= blocks, [] { return_(); });
      TupleVar state(constants(hash.initial));
      if_(first.get() != 0 || hasher.bytes_before() != 0,
          [&] { state.set(make_list(numbers, [&](unsigned k) { return states[message * numbers + k]; })); });
      const Value<UIndex> end = minimum(blocks, first.get() + step);
      for_(first.get(), end, [&](const Value<UIndex>& k) {
        state.set(hash.absorb(state.get(), hasher.load(bytes, k), wants_short_code(stream)));
      });
      const Tuple last = state.get();
      if_(end == blocks && hasher.ends(), [&] {
        const Tuple words = digest_words(last, hash.big_endian);
        for (unsigned k = 0; k < row; ++k) digests.store(message * row + k, words[k]);
      }).else_([&] {
        for (unsigned k = 0; k < numbers; ++k) states.store(message * numbers + k, last[k]);
      });
    });
  }
}

}  // namespace treadle::bytes
