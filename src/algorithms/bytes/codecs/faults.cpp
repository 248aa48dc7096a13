#include "algorithms/bytes/codecs/faults.hpp"

#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::bytes {

Faults::Faults(Stream& stream, const Messages& messages, const Pieces& pieces)
    : pieces_(pieces), messages_(Param::uindex(messages.count())) {
  if (pieces.capacity() >= minor)
    throw UnsupportedError("a codec takes under 128 GiB at once, counting 64 bytes a message");
  words_ = Buffer<std::uint32_t>(stream.device(), messages.count() + pieces.capacity());
  fill(stream, words_.slice(0, messages.count()), none);
}

void Faults::report(const Piece& piece, const Word& place) const {
  words_.store(messages_.get() + piece.number, place % minor);
  words_.view().atomic_min(piece.message, cast<std::uint32_t>(piece.number) | (place & minor));
}

void Faults::store_first(Stream& stream, const Buffer<std::int64_t>& offsets) const {
  KernelCall("first_faults").with(*this, pieces_, offsets).launch(stream, offsets.size(), {}, [&] {
    const Value<UIndex> message = global_index<UIndex>();
    if_(message >= extent<UIndex>(), [] { return_(); });
    const Word first = words_[message];
    if_(first == none, [&] { offsets.store(message, -1); }).else_([&] {
      const Value<UIndex> piece = first % minor;
      const Value<UIndex> before = (piece - pieces_.first_of(message)) * codec_piece_bytes;
      offsets.store(message, cast<std::int64_t>(before + words_[messages_.get() + piece]));
    });
  });
}

}  // namespace treadle::bytes
