// Finds the cheapest work to run so that nothing pending needs an array's memory any more.
//
// Take `total = (u * u).sum(); u[0] = 1`. The write could overwrite the memory of u, but the pending product reads it.
// Storing the product would cost as much as copying u. Nobody holds it, though, so the search goes on to its readers,
// and finds that running the sum is enough.
#pragma once

#include "array/schedule/fusion.hpp"

namespace treadle::lazy {

struct ReaderSearch {
  const Readiness& ready;
  /// What the schedule is for. Like an array that is held, each of these must be stored itself.
  std::span<const NodePtr> targets{};
  /// The Update or Stage that is to overwrite the array. It does not count as a reader, and nothing is chosen that may
  /// depend on it.
  const Node* writer = nullptr;
  std::uint64_t most_bytes = 0;
  bool ignores_unread_counts = false;  ///< An array whose length is still on the device counts as empty.
};

/// Results of up to this many bytes are worth computing early to free the array.
inline std::uint64_t small_beside(const Node& array) {
  return array.kind == Kind::Stored ? array.buffer().bytes() / 4 : array.bytes() / 4;
}

/// Nodes to store, in order, after which no live node reads `source`. Nothing if `source` is itself still wanted, or if
/// they would take more than `most_bytes`.
std::optional<std::vector<NodePtr>> readers_to_run(Node& source, const ReaderSearch& search);

}  // namespace treadle::lazy
