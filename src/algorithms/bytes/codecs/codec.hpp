// A codec is a rule that says, for one byte of input, which bits it adds to the output.
#pragma once

#include <memory>

#include "algorithms/bytes/pieces.hpp"
#include "treadle/algorithms/bytes/codecs.hpp"

namespace treadle::bytes {

/// The bytes of input that one thread takes.
inline constexpr std::uint32_t codec_piece_bytes = 64;

/// A byte of a message, and the way to its neighbours.
struct Cursor {
  In<std::uint8_t> data;
  Stretch message;
  Value<UIndex> at;

  /// 0 outside the message.
  Byte operator[](int distance) const;
  Cursor moved(const Value<UIndex>& to) const { return {data, message, to}; }
};

inline Value<bool> is_character(const Byte& byte, char character) { return byte == static_cast<unsigned>(character); }

/// Where a rule's results go. Rules run twice: once to be measured, and once to write.
struct CodecOutput {
  /// Appends the lowest `bits` of a value, highest first. A message's last bits are dropped unless they fill a byte.
  std::function<void(const Word& value, unsigned bits)> put;
  /// The byte is bad where the condition holds.
  std::function<void(const Value<bool>&)> refuse;
  /// The same for a byte that is only out of place. It is blamed if no byte is bad in itself.
  std::function<void(const Value<bool>&)> misplace;
  /// Of the message's output, how many bits are still to come, up to 2^16, and how many there are, modulo 2^32. They
  /// are not known when measuring, so only faults may depend on them.
  std::function<Word()> bits_to_come;
  Word total_bits;
};

/// What a whole piece gives, if it is `plain`.
struct Shortcut {
  Value<bool> plain;
  Tuple words;  ///< Highest bit first.
  Word bits;    ///< How many of theirs count: all, or under 32 fewer. The others are 0.
};

struct Codec {
  /// `in` bytes of input give at most `out`, and a message at most `extra` more.
  struct Growth {
    unsigned in = 1;
    unsigned out = 1;
    unsigned extra = 0;
  };
  /// The table in shared memory, which the whole workgroup makes. Entries lie in a few stretches, each constant or
  /// counting up. On CUDA and HIP each is a byte, so no two of ASCII's wait for one bank.
  class Lookup {
   public:
    explicit Lookup(const std::vector<std::int8_t>& entries);
    /// With its sign extended.
    Word operator[](const Word& k) const { return cast<std::uint32_t>(cast<std::int32_t>(entries_[k])); }

   private:
    InOut<std::int8_t> entries_;
  };

  Growth growth;
  /// What the rules can look up.
  std::vector<std::int8_t> table;
  /// It runs in a loop over bytes, so continue_() ends it.
  std::function<void(const Cursor&, const Lookup&, const CodecOutput&)> rule;
  /// Optional: the rule for all bytes of a piece at once.
  std::function<Shortcut(const std::vector<Byte>&, const Lookup&)> shortcut{};
};

/// Each byte's place in an alphabet, or `otherwise`.
std::vector<std::int8_t> places_in(std::string_view alphabet, bool either_case, std::int8_t otherwise);

/// For an alphabet of 16, 32 or 64 characters.
Codec radix_encoder(std::string_view alphabet, const Coding& coding);
Codec radix_decoder(std::string_view alphabet);
Codec percent_encoder();
Codec percent_decoder();
Codec backslash_u_encoder();
Codec backslash_u_decoder();

}  // namespace treadle::bytes
