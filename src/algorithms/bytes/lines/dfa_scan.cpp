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

/// Runs from `at` to an entry that stops it, and leaves `at` in that line. `visit` sees each entry at its offset.
Word run_dfa(const Text& text, const In<std::uint32_t>& dfa, const Word& first_row, Var<UIndex>& at,
             const std::function<void(const Word& entry)>& visit = {}) {
  Var<UIndex> row(first_row);
  Var<std::uint32_t> entry(0);
  loop_([&] {
    entry = dfa[row + text.class_of_byte_at(at.get())];
    if (visit) visit(entry.get());
    if_(entry >= Dfa::stops || at + 1 == text.size(), [&] {
      if_(entry != Dfa::must_decode, [] { break_(); });
      const Text::Character character = text.character_from(at.get());
      entry = dfa[row + character.symbol_class];
      if (visit) visit(entry.get());
      if_(entry >= Dfa::stops || at + character.length >= text.size(), [] { break_(); });
      at += character.length - 1;
    });
    // Only a DFA that is visited goes on after it accepts.
    row = visit ? entry % Dfa::accepts : entry.get();
    at += 1;
  });
  return entry.get();
}

/// Where a match starts, it sets `lengths` to 1 more than the class of the symbol before, and elsewhere to 0. Gives
/// whether the DFA had every entry.
Value<bool> find_starts(const Text& text, const In<std::uint32_t>& dfa, const Stretch& line,
                        const InOut<std::uint32_t>& lengths) {
  for_(line.begin, minimum(line.end + 1, text.size()), [&](const Place& at) { lengths.store(at, 0); });
  Var<UIndex> at(line.end);
  Var<std::uint32_t> entry(0);
  while_([&] { return entry < Dfa::stops; },
         [&] {
           const Text::Character character = text.character_before(at.get(), line.begin);
           entry = dfa[entry % Dfa::accepts + character.symbol_class];
           if_((entry & Dfa::accepts) != 0 && at != line.end,
               [&] { lengths.store(at.get(), character.symbol_class + 1); });
           at -= character.length;
         });
  return entry != Dfa::missing;
}

/// Turns what find_starts() has left into lengths. Gives whether the DFA had every entry, and took linear time.
Value<bool> find_ends(const Text& text, const In<std::uint32_t>& dfa, const Stretch& line,
                      const InOut<std::uint32_t>& lengths) {
  Var<UIndex> begin(line.begin);
  Var<UIndex> steps(0);
  while_([&] { return begin < line.end; },
         [&] {
           const Word before = lengths[begin.get()];
           if_(before == 0, [&] {
             begin += 1;
             continue_();
           });
           Var<UIndex> at(begin.get());
           Var<UIndex> end(begin.get());
           const auto note_end = [&](const Word& entry) {
             end = select((entry & Dfa::accepts) != 0, at.get(), end.get());
           };
           const Word last = run_dfa(text, dfa, dfa[before - 1], at, note_end);
           steps += (at - begin) / most_steps_a_byte;
           if_(last == Dfa::missing || steps > line.end - line.begin, [] { break_(); });
           lengths.store(begin.get(), cast<std::uint32_t>(end - begin));
           begin = maximum(begin + 1, end.get());
         });
  return begin >= line.end;
}

}  // namespace

Undecided scan_with_dfa(Stream& stream, const Text& text, const Buffer<std::uint32_t>& any_match,
                        const Buffer<std::uint32_t>& probes, const Buffer<std::uint32_t>& marks) {
  const Undecided undecided(stream.device(), text);
  const bool has_probes = probes.size() > 1;
  KernelCall call("mark_lines");
  call.with(text, any_match, probes, marks, undecided, has_probes).launch(stream, text.pieces(), text.workgroup(), [&] {
    if_(global_index<UIndex>() >= extent<UIndex>(), [] { return_(); });
    const Stretch piece = text.piece(global_index<UIndex>());
    Text::clear_marks(marks, piece);
    Text::clear_marks(undecided.marks, piece);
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
             const Word entry = run_dfa(text, any_match.view().unchecked(), 0U, at);
             Var<UIndex> next(at + 1);
             if_(text.byte_at(at.get()) != '\n' + 0, [&] { next = text.after_line_end(at.get(), text.size()); });
             if_((entry & Dfa::accepts) != 0, [&] { Text::mark(marks, line.get()); });
             if_(entry == Dfa::missing || entry < Dfa::stops, [&] {
               Text::mark(undecided.marks, line.get());
               left += cast<std::uint32_t>(next - line);
             });
             line = next;
           });
    undecided.bytes.store(global_index<UIndex>(), left);
  });
  return undecided;
}

Undecided measure_with_dfas(Stream& stream, const Text& text, const Buffer<std::uint32_t>& starts,
                            const Buffer<std::uint32_t>& ends, const Buffer<std::uint32_t>& marks,
                            const Buffer<std::uint32_t>& lengths) {
  const Undecided undecided(stream.device(), text);
  KernelCall call("measure_lines");
  call.with(text, starts, ends, marks, lengths, undecided).launch(stream, text.pieces(), text.workgroup(), [&] {
    if_(global_index<UIndex>() >= extent<UIndex>(), [] { return_(); });
    const Stretch piece = text.piece(global_index<UIndex>());
    Text::clear_marks(undecided.marks, piece);
    Var<std::uint32_t> left(0);
    text.for_each_marked_line(marks, piece, [&](const Stretch& line) {
      const InOut<std::uint32_t> own = lengths.view().unchecked();
      const Value<bool> has_starts = find_starts(text, starts.view().unchecked(), line, own);
      if_(!and_(has_starts, [&] { return find_ends(text, ends.view().unchecked(), line, own); }), [&] {
        Text::mark(undecided.marks, line.begin);
        left += cast<std::uint32_t>(line.end + 1 - line.begin);
      });
    });
    undecided.bytes.store(global_index<UIndex>(), left);
  });
  return undecided;
}

}  // namespace treadle::bytes::lines
