#pragma once

#include "algorithms/bytes/words.hpp"
#include "treadle/algorithms/bytes/messages.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::bytes {

/// Some bytes, by their positions in the data.
struct Stretch {
  Value<UIndex> begin;
  Value<UIndex> end;
};

/// In a kernel that lists the offsets: where a message lies.
Stretch stretch_of(const Messages& messages, const Value<UIndex>& message);

/// Throws ArgumentError, starting with `caller`, unless a buffer for results has `wanted` items.
void require_results(std::string_view caller, const Buffer<>& results, std::uint64_t wanted);

/// Software Vulkan takes many seconds to compile long unrolled code, so kernels have a short form for it.
inline bool wants_short_code(const Stream& stream) {
  return stream.device().properties().target.tuning.compiles_slowly;
}

struct Piece : Stretch {
  Value<UIndex> number;
  Value<UIndex> message;
  Stretch whole;        ///< Its message.
  Value<UIndex> first;  ///< The number of that message's first piece.
  Value<UIndex> count;  ///< Of that message's pieces.
};

/// Cuts each message into pieces of one size and a last that may be shorter, so that work is shared out evenly however
/// long the messages are. An empty message has one piece.
class Pieces {
 public:
  Pieces(Stream& stream, const Messages& messages, std::uint32_t size);

  /// At least as many as there are.
  std::uint64_t capacity() const { return messages_.data().size() / size_ + messages_.count(); }
  void add_to(KernelCall& call) const { call.with(messages_.data(), messages_.offsets(), firsts_, size_); }

  /// In a kernel: the number of a message's first piece, or for the message after the last, how many there are.
  Value<UIndex> first_of(const Value<UIndex>& message) const;
  /// In a kernel: how many there are.
  Value<UIndex> count() const { return first_of(messages_.offsets().view().size<UIndex>() - 1); }
  /// In a kernel: one of them.
  Piece at(const Value<UIndex>& number) const;
  /// The same, but it ends the thread if there is no such piece.
  Piece claim(const Value<UIndex>& number) const;

 private:
  Value<UIndex> count_in(const Stretch& message) const;

  Messages messages_;
  std::uint32_t size_;
  std::optional<Buffer<std::uint64_t>> firsts_;  ///< One message needs none.
};

}  // namespace treadle::bytes
