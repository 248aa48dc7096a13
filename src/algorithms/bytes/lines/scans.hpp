// The kernels that match lines.
#pragma once

#include "algorithms/bytes/lines/nfa.hpp"
#include "algorithms/bytes/lines/text.hpp"

namespace treadle::bytes::lines {

/// The lines that DFAs leave to the NFA.
struct Undecided {
  Undecided(const Device& device, const Text& text) : marks(device, text.mark_words()), bytes(device, text.pieces()) {}

  void add_to(KernelCall& call) const { call.with(marks, bytes); }

  Buffer<std::uint32_t> marks;
  Buffer<std::uint32_t> bytes;  ///< In those of each piece.
};

/// Marks the lines that match. `probes` has one spare word at its end.
Undecided scan_with_dfa(Stream& stream, const Text& text, const Buffer<std::uint32_t>& any_match,
                        const Buffer<std::uint32_t>& probes, const Buffer<std::uint32_t>& marks);

/// What LineMatcher::measure_matches() does. One DFA finds where matches start, and the other runs from those in turn.
Undecided measure_with_dfas(Stream& stream, const Text& text, const Buffer<std::uint32_t>& starts,
                            const Buffer<std::uint32_t>& ends, const Buffer<std::uint32_t>& marks,
                            const Buffer<std::uint32_t>& lengths);

/// A reversed NFA on a device.
struct NfaTable {
  NfaTable(Stream& stream, const Nfa& nfa, const Alphabet& alphabet);

  void add_to(KernelCall& call) const { call.with(words, nodes, start, sides); }

  /// The nodes, of four words each; the Side of each class; and for each set, a bit for each class.
  Buffer<std::uint32_t> words;
  Param nodes;
  Param start;
  Param sides;  ///< Where those start.
};

/// Adds the marks of the undecided lines that match.
void decide_with_nfa(Stream& stream, const Text& text, const NfaTable& nfa, const Buffer<std::uint32_t>& undecided,
                     const Buffer<std::uint32_t>& marks);

/// What LineMatcher::measure_matches() does, for any line.
void measure_with_nfa(Stream& stream, const Text& text, const NfaTable& nfa, const Buffer<std::uint32_t>& marks,
                      const Buffer<std::uint32_t>& lengths);

}  // namespace treadle::bytes::lines
