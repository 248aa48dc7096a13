#include "algorithms/bytes/search/literals.hpp"
#include "base/lists.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::bytes {
namespace {

class LiteralScan {
 public:
  LiteralScan(const Window& window, const LiteralTable& table, bool on_cpu)
      : window_(window), table_(table), on_cpu_(on_cpu), words_(table.words.view().unchecked()), filter_(words_) {
    if (!table.few_hashes.empty() || on_cpu) return;
    const std::uint32_t size = 1U << table.filter_bits;
    const Shared<std::uint32_t> shared(size);
    for_({4 * local_index(), size, 4 * workgroup_size()},
         [&](const Word& k) { shared.unchecked().store_run(k, words_.load_run(k, 4)); });
    shared_barrier();
    filter_ = shared.unchecked();
  }

  /// Emits the hits whose anchors start in a part, which starts at a multiple of `block`.
  void scan(const Part& part, unsigned block, const Finder::Emit& emit) const {
    for_({part.begin, part.end, block, Unroll::Never}, [&](const Word& at) {
      const Tuple halves = on_cpu_ ? candidates_by_loop(at, block) : candidates_unrolled(at, block);
      Var<std::uint32_t> low(halves[0]);
      Var<std::uint32_t> high(halves[1]);
      while_([&] { return (low | high) != 0; },
             [&] {
               const Word k = select(low != 0, trailing_zeros(low.get()), 32 + trailing_zeros(high.get()));
               high = select(low != 0, high.get(), high & (high - 1));
               low &= low - 1;
               look_up(at + k, emit);
             });
    });
  }

 private:
  /// A bit for each of the 4 offsets in the first of three words.
  Word candidates_in(const Word& first, const Word& second, const Word& third) const {
    Word bits = may_be_anchor(first, second);
    for (unsigned k = 1; k < 4; ++k) {
      const auto from = [&](const Word& low, const Word& high) { return (low >> (8 * k)) | (high << (32 - 8 * k)); };
      bits = bits | (may_be_anchor(from(first, second), from(second, third)) << k);
    }
    return bits;
  }

  /// Two words of such bits, for a block.
  Tuple candidates_unrolled(const Word& at, unsigned block) const {
    const Tuple words = load_block(window_.data(), at, length_, block / 4 + 4);
    Tuple halves(2, Word(0));
    for (unsigned k = 0; k + 4 < words.size(); ++k) {
      halves[k / 8] = halves[k / 8] | (candidates_in(words[k], words[k + 1], words[k + 2]) << (4 * k % 32));
    }
    return halves;
  }

  /// The same in the form that a C compiler vectorises.
  Tuple candidates_by_loop(const Word& at, unsigned block) const {
    return make_list(2, [&](unsigned half) -> Value<> {
      const unsigned size = std::clamp(block, 32 * half, 32 * half + 32) - 32 * half;
      Var<std::uint32_t> bits(static_cast<std::uint32_t>(low_bits(size)));
      if_(at + block + 8 <= length_, [&] {
        bits = 0;
        for_({Value<UIndex>(0), size / 4, 1, Unroll::Never}, [&](const Value<UIndex>& k) {
          const auto word = [&](unsigned later) {
            return window_.data().unchecked().load_words(cast<UIndex>(at) + 4 * (k + 8 * half + later), 1)[0];
          };
          bits |= candidates_in(word(0), word(1), word(2)) << (4 * cast<std::uint32_t>(k));
        });
      });
      return bits.get();
    });
  }

  /// 1 or 0.
  Word may_be_anchor(const Word& low, const Word& high) const {
    Word found = 0;
    for (const std::uint32_t length : table_.shapes.lengths) {
      const Word hash = table_.shapes.hash(length, low, high);
      for (const Param& known : table_.few_hashes) found = found | cast<std::uint32_t>(hash == known.get());
      if (!table_.few_hashes.empty()) continue;
      found = found | (filter_[hash >> (32 - table_.filter_bits)] >> (hash >> (27 - table_.filter_bits)));
    }
    return found & 1;
  }

  /// Bytes past the end are 0.
  Word unaligned_word(const Word& at) const {
    const In<std::uint8_t> data = window_.data().unchecked();
    Var<std::uint32_t> word(0);
    if_(at + 8 <= length_, [&] {
      word = bits_from(data.load_words(at / 4 * 4, 1)[0], data.load_words(at / 4 * 4 + 4, 1)[0], at % 4 * 8);
    }).else_([&] {
      for_({at, minimum(at + 4, length_), 1, Unroll::Never},
           [&](const Word& k) { word |= window_.byte_at(k) << (8 * (k - at)); });
    });
    return word.get();
  }

  void look_up(const Word& at, const Finder::Emit& emit) const {
    const Word low = unaligned_word(at);
    const Word high = unaligned_word(at + 4);
    const std::vector<std::uint32_t>& lengths = table_.shapes.lengths;
    // One copy of the comparison serves all lengths.
    for_({0, lengths.size(), 1, lengths.size() == 1 ? Unroll::IfSmall : Unroll::Never}, [&](const Word& shape) {
      Word hash = 0;
      Word length = 0;
      for (std::uint32_t k = 0; k < lengths.size(); ++k) {
        hash = select(shape == k, table_.shapes.hash(lengths[k], low, high), hash);
        length = select(shape == k, lengths[k], length);
      }
      const Word bucket = (1U << table_.filter_bits) + (hash >> table_.bucket_shift.get());
      for_({words_[bucket], words_[bucket + 1], LiteralTable::EntryWords + 0}, [&](const Word& place) {
        const Vector<std::uint32_t> entry = words_.load_run(place, LiteralTable::EntryWords);
        if_(entry[LiteralTable::Hash + 0] == hash &&
                (entry[LiteralTable::Sizes + 0] >> (2 * LiteralTable::size_bits)) == length,
            [&] { compare(at, entry, emit); });
      });
    });
  }

  void compare(const Word& anchor, const Vector<std::uint32_t>& entry, const Finder::Emit& emit) const {
    const Word sizes = entry[LiteralTable::Sizes + 0];
    const Word length = sizes % (1U << LiteralTable::size_bits);
    const Word offset = (sizes >> LiteralTable::size_bits) % (1U << LiteralTable::size_bits);
    const Word start = anchor - offset;
    const Word end = start + length;
    Var<bool> agrees(anchor >= offset && end > window_.from() && end <= minimum(window_.to(), length_));
    Var<std::uint32_t> done(0);
    while_([&] { return agrees && done < length; },
           [&] {
             const Vector<std::uint32_t> text = words_.load_run(entry[LiteralTable::Text + 0] + done / 2, 2);
             agrees = (unaligned_word(start + done) & text[1]) == text[0];
             done += 4;
           });
    if_(and_(agrees, [&] { return end <= window_.message_at(start).end; }),
        [&] { emit({entry[LiteralTable::Number + 0], window_.reported(start), window_.reported(end)}); });
  }

  const Window& window_;
  const LiteralTable& table_;
  bool on_cpu_;
  In<std::uint32_t> words_;
  In<std::uint32_t> filter_;
  Word length_ = window_.length();
};

}  // namespace

void find_literals(Stream& stream, const Chunk& chunk, const LiteralTable& table, const SearchOptions& options,
                   HitList& hits) {
  const DeviceProperties& device = stream.device().properties();
  std::uint32_t piece = options.piece_bytes;
  const std::uint64_t turns = table.shapes.lengths.size() * (table.most_turns + 16ULL);
  while (device.target.quirks.loop_turns != 0 && piece > 16 && piece * turns > device.target.quirks.loop_turns)
    piece /= 2;
  const unsigned block = wants_short_code(stream) ? 16 : std::min(piece, 64U);
  const Workgroup workgroup = long_threads(stream, 256);
  for_each_window(stream, chunk, piece, options.window_bytes, [&](const Window& window) {
    const auto body = [&](const Finder::Claim& claim, const Finder::Emit& emit) {
      const LiteralScan scan(window, table, workgroup.threads == 1);
      const Word begin = claim() * piece;
      scan.scan({begin, minimum(begin + piece, window.length())}, block, emit);
    };
    hits.add({KernelCall("find_literals").with(window, table, piece), ceil_div(window.held_bytes(), piece), workgroup,
              body});
  });
}

}  // namespace treadle::bytes
