#include "algorithms/bytes/lines/dfa.hpp"
#include "algorithms/bytes/lines/probes.hpp"
#include "algorithms/bytes/lines/scans.hpp"
#include "algorithms/bytes/search/syntax/factor.hpp"
#include "base/lists.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::bytes::lines {
namespace {

using Place = Text::Place;

/// The first offset from `begin` on that passes a probe, or else any from `end` on.
Place next_alarm(const Text& text, const In<std::uint32_t>& probes, const Place& begin, const Place& end) {
  return text.find(begin, end, longest_factor + 4, [&](const Place& block) {
    Var<std::uint32_t> first(Text::none);
    for_({Place(0), probes.size<UIndex>() - 1, tests_a_probe * ByteTestWords, Unroll::Never}, [&](const Place& probe) {
      const auto words = make_list(tests_a_probe * ByteTestWords, [&](unsigned k) { return probes[probe + k]; });
      const auto misses = [&](const Place& at) {
        Word any = 0;
        for (unsigned k = 0; k < words.size(); k += ByteTestWords) {
          const Place first = at + words[k + Distance] / 4 * 4;
          const Word skipped = words[k + Distance] % 4 * 8;
          const Word bytes = (text.word_at(first) >> skipped) | (text.word_at(first + 4) << 1 << (31 - skipped));
          any = any | ((bytes & words[k + Mask]) ^ words[k + Wanted]);
        }
        return any;
      };
      first = minimum(first.get(), text.first_in_block(block, misses));
    });
    return first.get();
  });
}

/// Runs from a line's start to an entry that is no row's, and leaves `at` in that line.
Word run_dfa(const Text& text, const In<std::uint32_t>& dfa, Var<UIndex>& at) {
  Var<UIndex> row(0);
  Var<std::uint32_t> entry(0);
  loop_([&] {
    entry = dfa[row + text.class_of_byte_at(at.get())];
    if_(entry >= dfa.size<UIndex>() || at + 1 == text.size(), [&] {
      if_(entry != Dfa::must_decode, [] { break_(); });
      const Text::Character character = text.character_from(at.get());
      entry = dfa[row + character.symbol_class];
      if_(entry >= dfa.size<UIndex>() || at + character.length >= text.size(), [] { break_(); });
      at += character.length - 1;
    });
    row = entry;
    at += 1;
  });
  return entry.get();
}

}  // namespace

Buffer<std::uint32_t> scan_with_dfa(Stream& stream, const Text& text, const Buffer<std::uint32_t>& dfa,
                                    const Buffer<std::uint32_t>& probes, const Buffer<std::uint32_t>& marks) {
  const Buffer<std::uint32_t> undecided(stream.device(), text.pieces());
  const bool has_probes = probes.size() > 1;
  KernelCall call("mark_lines");
  call.with(text, dfa, probes, marks, undecided, has_probes).launch(stream, text.pieces(), text.workgroup(), [&] {
    if_(global_index<UIndex>() >= extent<UIndex>(), [] { return_(); });
    const Stretch piece = text.piece(global_index<UIndex>());
    for_(piece.begin / 32, (piece.end + 31) / 32, [&](const Place& k) { marks.view().unchecked().store(k, 0); });
    Var<UIndex> line(0);
    if_(piece.begin != 0, [&] { line = text.after_line_end(piece.begin - 1, piece.end); });
    Var<UIndex> end(piece.end);
    if (has_probes) if_(line < piece.end, [&] { end = text.after_line_end(piece.end - 1, text.size()); });
    Var<std::uint32_t> left(0);
    while_([&] { return line < piece.end; },
           [&] {
             if (has_probes) {
               Var<UIndex> alarm(next_alarm(text, probes.view().unchecked(), line.get(), end.get()));
               if_(alarm >= minimum(end.get(), text.size()), [] { break_(); });
               const auto is_inside = [&] { return text.byte_at(alarm - 1) != '\n' + 0; };
               while_([&] { return and_(alarm > line, is_inside); }, [&] { alarm -= 1; });
               line = alarm;
             }
             Var<UIndex> at(line.get());
             const Word entry = run_dfa(text, dfa.view().unchecked(), at);
             Var<UIndex> next(at + 1);
             if_(text.byte_at(at.get()) != '\n' + 0, [&] { next = text.after_line_end(at.get(), text.size()); });
             if_(entry != Dfa::failed, [&] {
               marks.store(line / 32, marks[line / 32] | (1U << cast<std::uint32_t>(line.get())));
               left += select(entry == Dfa::matched, 0, cast<std::uint32_t>(next - line));
             });
             line = next;
           });
    undecided.store(global_index<UIndex>(), left);
  });
  return undecided;
}

}  // namespace treadle::bytes::lines
