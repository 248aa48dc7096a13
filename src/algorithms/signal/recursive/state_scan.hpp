#pragma once

#include "algorithms/signal/recursive/transitions.hpp"

namespace treadle::signal {

/// The inclusive scan of state[c] = transition * state[c - 1] + own[c] over each row of `chunks` states, in a fixed
/// order. The states are double words: a buffer has all their high words, and then all their low ones. It overwrites
/// `own`.
Buffer<> scan_states(Stream& stream, const Transitions& transitions, std::uint64_t chunk, Buffer<> own,
                     std::uint64_t chunks);

}  // namespace treadle::signal
