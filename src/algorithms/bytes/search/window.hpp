// Data is searched a window at a time, so that offsets in kernels have 32 bits and scratch memory is bounded. A window
// owns the hits that end in one stretch, and also holds the bytes on each side that are needed to find them.
#pragma once

#include "algorithms/bytes/pieces.hpp"
#include "algorithms/bytes/search/syntax/factor.hpp"

namespace treadle::bytes {

using Offset = Value<std::uint64_t>;

/// What a window holds after its own stretch.
constexpr std::uint32_t lookahead = longest_factor;

/// Offsets in a window.
struct Part {
  Word begin;
  Word end;
};

/// A batch, or one chunk of a long message.
struct Chunk {
  Messages messages;
  std::uint32_t overlap;
  std::uint64_t position = 0;  ///< Of its first byte, as hits count.
  bool is_first = true;
  bool is_last = true;
};

class Window {
 public:
  /// Owns the hits that end after `from` and at most at `to`, in the chunk.
  Window(const Chunk& chunk, std::uint64_t from, std::uint64_t to);

  std::uint64_t held_bytes() const { return data_.size(); }
  std::uint64_t owned_bytes() const { return to_.number().bits - from_.number().bits; }
  /// Whether nothing follows it, in this chunk or another.
  bool ends_message() const { return to_.number().bits == data_.size(); }
  void add_to(KernelCall& call) const { call.with(data_, offsets_, origin_, position_, from_, to_); }

  // The rest are for kernels.

  In<std::uint8_t> data() const { return data_.view(); }
  Word byte_at(const Word& at) const { return cast<std::uint32_t>(data().unchecked()[at]); }
  /// `at` is a multiple of 4. Bytes past the end are 0.
  Word word_at(const Word& at) const;
  /// How much of the data is in use.
  Word length() const;
  Word from() const { return from_.get(); }
  Word to() const { return to_.get(); }
  Value<bool> is_first() const { return from() == 0; }
  Value<bool> is_last() const { return to() == data().size<UIndex>(); }
  /// One of the equal pieces of its own stretch, cut off at length().
  Part piece(const Word& number, std::uint32_t size) const;
  /// The message that holds a byte, cut off at the window's ends. No search reaches such a false end.
  Part message_at(const Word& at) const;

  Offset reported(const Word& at) const { return position_.get() + cast<std::uint64_t>(at); }
  Word unreported(const Offset& offset) const { return cast<std::uint32_t>(offset - position_.get()); }

 private:
  Window(const Chunk& chunk, std::uint64_t origin, std::uint64_t from, std::uint64_t to);
  Word offset_of(const Value<UIndex>& message) const;

  Buffer<std::uint8_t> data_;
  Buffer<std::uint64_t> offsets_;
  Param origin_;
  Param position_;
  Param from_;
  Param to_;
};

/// In order. Each owns a multiple of `piece` bytes, and at most `most` if that is more.
void for_each_window(const Stream& stream, const Chunk& chunk, std::uint32_t piece, std::uint64_t most,
                     const std::function<void(const Window&)>& visit);

/// For kernels in which each thread goes through many bytes.
Workgroup long_threads(const Stream& stream, std::uint32_t threads = 128);

}  // namespace treadle::bytes
