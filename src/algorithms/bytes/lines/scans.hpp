// The two kernels that match lines.
#pragma once

#include "algorithms/bytes/lines/nfa.hpp"
#include "algorithms/bytes/lines/text.hpp"

namespace treadle::bytes::lines {

/// Marks the lines that match, and those that leave the DFA's table. Gives, for each piece, the bytes in the latter.
/// `probes` has one spare word at its end.
Buffer<std::uint32_t> scan_with_dfa(Stream& stream, const Text& text, const Buffer<std::uint32_t>& dfa,
                                    const Buffer<std::uint32_t>& probes, const Buffer<std::uint32_t>& marks);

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

/// Clears the marks of lines that do not match, in the pieces for which `undecided` is not 0.
void decide_with_nfa(Stream& stream, const Text& text, const NfaTable& nfa, const Buffer<std::uint32_t>& undecided,
                     const Buffer<std::uint32_t>& marks);

/// What LineMatcher::measure_matches() does.
void measure_with_nfa(Stream& stream, const Text& text, const NfaTable& nfa, const Buffer<std::uint32_t>& marks,
                      const Buffer<std::uint32_t>& lengths);

}  // namespace treadle::bytes::lines
