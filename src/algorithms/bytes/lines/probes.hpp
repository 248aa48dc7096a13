// A prefilter that vector instructions can run. A probe tests three bytes at fixed distances, and every match passes
// at least one of a few probes somewhere, so the automaton skips the lines that pass none.
#pragma once

#include "algorithms/bytes/lines/syntax.hpp"

namespace treadle::bytes::lines {

/// The words of one test, which the byte at `Distance` passes if (byte & Mask) == Wanted. Those two fill every byte of
/// their words.
enum ByteTest : std::uint8_t { Distance, Mask, Wanted, ByteTestWords };

constexpr unsigned tests_a_probe = 3;

/// The tests of each probe in turn. There are none if they would let too many lines pass.
std::vector<std::uint32_t> probes_for(const SyntaxTree& tree);

}  // namespace treadle::bytes::lines
