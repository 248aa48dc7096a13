// Runs any codec: each piece's output is measured, scans turn the sizes into places, and each piece is written there.
#include "algorithms/bytes/codecs/bit_writer.hpp"
#include "algorithms/bytes/codecs/faults.hpp"
#include "algorithms/bytes/codecs/staging.hpp"
#include "base/text.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/scan.hpp"

namespace treadle::bytes {
namespace {

Codec codec_for(const Coding& coding) {
  static const std::vector<std::pair<std::string_view, std::string_view>> alphabets = {
      {"base64", "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"},
      {"base64url", "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"},
      {"base32", "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"},
      {"hex", "0123456789abcdef"}};
  for (const auto& [name, alphabet] : alphabets) {
    if (name == coding.codec) return coding.decodes ? radix_decoder(alphabet) : radix_encoder(alphabet, coding);
  }
  if (coding.codec != "percent" && coding.codec != "backslash-u") {
    throw ArgumentError(concat("the codec is 'base64', 'base64url', 'base32', 'hex', 'percent' or 'backslash-u', not '",
                               coding.codec, "'"));
  }
  if (coding.wrap != 0) throw ArgumentError(concat("encode: ", coding.codec, " cannot be wrapped into lines"));
  if (coding.codec == "percent") return coding.decodes ? percent_decoder() : percent_encoder();
  return coding.decodes ? backslash_u_decoder() : backslash_u_encoder();
}

/// The most that so many pieces give. The last may start an escape that the next ends.
std::uint64_t room_for_pieces(const Coding& coding, std::uint32_t pieces) {
  return transcoded_room(coding, std::uint64_t{pieces} * codec_piece_bytes + 16, pieces);
}

/// As many as leave every device's shared memory room for their output and a table.
std::uint32_t writers_together(const Coding& coding) {
  std::uint32_t threads = 256;
  while (room_for_pieces(coding, threads) > 14 << 10) threads /= 2;
  return threads;
}

class Transcoder {
 public:
  Transcoder(Stream& stream, const Messages& messages, const Coding& coding)
      : stream_(stream),
        messages_(messages),
        coding_(coding),
        codec_(codec_for(coding)),
        pieces_(stream, messages, codec_piece_bytes),
        writers_(writers_together(coding)) {
    // One allocation takes one of WebGPU's few bindings.
    const std::uint64_t ranks = pieces_.capacity() + 1;
    const Buffer<std::uint64_t> both(stream.device(), ranks + ceil_div(pieces_.capacity(), writers_) + 1);
    ranks_ = both.slice(0, ranks);
    bounds_ = both.slice(ranks);
    if (wants_short_code(stream)) codec_.shortcut = nullptr;
  }

  void add_to(KernelCall& call) const {
    call.with(pieces_, std::hash<std::string>()(coding_.codec), coding_.decodes, coding_.wrap, coding_.pads);
  }

  void measure() const {
    const Buffer<std::uint32_t> sizes(stream_.device(), ranks_.size());
    KernelCall("measure_pieces").with(*this, sizes).launch(stream_, sizes.size(), {}, [&] {
      const Codec::Lookup table(codec_.table);
      sizes.view().clipped().store(global_index<UIndex>(), 0);
      const Piece piece = pieces_.claim(global_index<UIndex>());
      Var<std::uint32_t> size(0);
      const auto ignore = [](const Value<bool>&) {};
      const CodecOutput output = {[&](const Word&, unsigned bits) { size += bits; }, ignore, ignore,
                                  [] { return Word(0); }, 0};
      apply(piece, table, output, true, [&](const Shortcut& all) { size = all.bits; });
      sizes.store(piece.number, size);
    });
    exclusive_scan(stream_, Source(sizes).map([](const Value<>& size) { return cast<std::uint64_t>(size); }), ranks_);
  }

  void place_messages(const Buffer<std::uint64_t>& offsets) const {
    const Buffer<std::uint64_t> lengths(stream_.device(), offsets.size());
    KernelCall("measure_messages").with(pieces_, ranks_, lengths).launch(stream_, lengths.size(), {}, [&] {
      const Value<UIndex> message = global_index<UIndex>();
      if_(message >= extent<UIndex>(), [] { return_(); });
      const Value<UIndex> next = minimum(message + 1, extent<UIndex>() - 1);
      lengths.store(message, (ranks_[pieces_.first_of(next)] - ranks_[pieces_.first_of(message)]) >> 3);
    });
    exclusive_scan(stream_, lengths, offsets);
  }

  void place_workgroups(const Buffer<std::uint64_t>& offsets, const Buffer<std::uint32_t>& words) const {
    KernelCall call("place_workgroups");
    call.with(pieces_, writers_, ranks_, bounds_, offsets, words).launch(stream_, bounds_.size(), {}, [&] {
      if_(global_index<UIndex>() >= extent<UIndex>(), [] { return_(); });
      Var<std::uint64_t> bit(offsets[offsets.view().size<UIndex>() - 1] << 3);
      if_(global_index<UIndex>() * writers_ < pieces_.count(), [&] {
        const Piece piece = pieces_.at(global_index<UIndex>() * writers_);
        bit = minimum(first_bit_of(piece, offsets.view()), offsets[piece.message + 1] << 3);
      });
      bounds_.store(global_index<UIndex>(), bit);
      // Several may start in one word.
      words.view().clipped().atomic_store(bit >> 5, 0);
    });
  }

  void write(const TranscodedBuffers& results) const {
    const Buffer<std::uint32_t> words = results.data.reinterpret<std::uint32_t>();
    place_workgroups(results.offsets, words);
    const Faults faults(stream_, messages_, pieces_);
    KernelCall call("write_pieces");
    call.with(*this, ranks_, bounds_, results.offsets, words, faults);
    call.launch(stream_, pieces_.capacity(), {writers_}, [&] {
      const Codec::Lookup table(codec_.table);
      const Staging staging(bounds_[workgroup_index<UIndex>()], bounds_[workgroup_index<UIndex>() + 1],
                            room_for_pieces(coding_, writers_));
      if_(global_index<UIndex>() < pieces_.count(),
          [&] { write_piece(pieces_.at(global_index<UIndex>()), table, results.offsets.view(), staging, faults); });
      staging.store(words.view());
    });
    faults.store_first(stream_, results.first_bad);
  }

 private:
  /// Gives `take` the piece's output if the shortcut is allowed and applies, and otherwise runs the rule.
  void apply(const Piece& piece, const Codec::Lookup& table, const CodecOutput& output, const Value<bool>& allowed,
             const std::function<void(const Shortcut&)>& take, Var<std::uint32_t>* place = nullptr) const {
    const In<std::uint8_t> data = messages_.data().view();
    const Body by_rule = [&] {
      for_(piece.begin, piece.end, [&](const Value<UIndex>& at) {
        if (place != nullptr) *place = cast<std::uint32_t>(at - piece.begin);
        codec_.rule({data, piece.whole, at}, table, output);
      });
    };
    if (!codec_.shortcut) return by_rule();
    const Shortcut shortcut =
        codec_.shortcut(bytes_of(load_block(data, piece.begin, piece.end, codec_piece_bytes / 4)), table);
    if_(shortcut.plain && allowed, [&] { take(shortcut); }).else_(by_rule);
  }

  Value<std::uint64_t> first_bit_of(const Piece& piece, const In<std::uint64_t>& offsets) const {
    return (offsets[piece.message] << 3) + (ranks_[piece.number] - ranks_[piece.first]);
  }

  void write_piece(const Piece& piece, const Codec::Lookup& table, const In<std::uint64_t>& offsets,
                   const Staging& staging, const Faults& faults) const {
    const Value<std::uint64_t> start = ranks_[piece.first];
    const Value<std::uint64_t> own = ranks_[piece.number];
    const Value<std::uint64_t> end = ranks_[piece.first + piece.count];
    BitWriter writer(staging.words(), cast<std::uint32_t>(first_bit_of(piece, offsets) - staging.origin()),
                     cast<std::uint32_t>(minimum(offsets[piece.message + 1] - (staging.origin() >> 3), 1 << 16)));
    Var<std::uint32_t> to_come(cast<std::uint32_t>(minimum(end - own, 1 << 16)));
    Var<std::uint32_t> place(0);
    Var<std::uint32_t> fault(Faults::none);
    const auto put = [&](const Word& value, unsigned bits) {
      writer.put(value, bits);
      to_come -= bits;
    };
    const auto blame = [&](std::uint32_t rank) {
      return
          [&, rank](const Value<bool>& bad) { fault = minimum(fault.get(), select(bad, place | rank, Faults::none)); };
    };
    const CodecOutput output = {put, blame(0), blame(Faults::minor), [&] { return to_come.get(); },
                                cast<std::uint32_t>(end - start)};
    // A message's last bits may be dropped or misplaced, which only the rule sees to.
    apply(
        piece, table, output, to_come > 8 * codec_piece_bytes,
        [&](const Shortcut& all) { writer.put_only(all.words, all.bits); }, &place);
    writer.flush();
    if_(fault != Faults::none, [&] { faults.report(piece, fault.get()); });
  }

  Stream& stream_;
  const Messages& messages_;
  const Coding& coding_;
  Codec codec_;
  Pieces pieces_;
  std::uint32_t writers_;
  Buffer<std::uint64_t> ranks_;   ///< The bits that all earlier pieces give.
  Buffer<std::uint64_t> bounds_;  ///< The bit at which each workgroup of writers starts, and where the last ends.
};

}  // namespace

std::uint64_t transcoded_room(const Coding& coding, std::uint64_t bytes, std::uint64_t messages) {
  const Codec::Growth growth = codec_for(coding).growth;
  const std::uint64_t room = ceil_div(bytes * growth.out, growth.in) + messages * growth.extra;
  return round_up(coding.wrap == 0 ? room : room + room / coding.wrap + messages, 16);
}

void transcode(Stream& stream, const Messages& messages, const Coding& coding, const TranscodedBuffers& results) {
  require_results("transcode", results.data, transcoded_room(coding, messages.data().size(), messages.count()));
  require_results("transcode", results.offsets, messages.count() + 1);
  require_results("transcode", results.first_bad, messages.count());
  const Transcoder transcoder(stream, messages, coding);
  transcoder.measure();
  transcoder.place_messages(results.offsets);
  transcoder.write(results);
}

}  // namespace treadle::bytes
