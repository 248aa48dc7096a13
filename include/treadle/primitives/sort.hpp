// Stable radix sort. Floats come in NumPy's order: -0 and 0 are equal, and so are all NaNs, which are greatest.
#pragma once

#include "treadle/primitives/sink.hpp"
#include "treadle/primitives/tile_shape.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle {

/// By default a sort ascends, by all bits of its key.
struct SortOptions {
  /// Equal keys still keep their order.
  bool descending = false;
  /// Only these bits of a key count, after it is turned into an unsigned integer of the same order. Each 8 take a pass.
  unsigned begin_bit = 0;
  std::optional<unsigned> end_bit{};  ///< One past the last. The default is the key's width.
  /// In place of the device's default. The threads are 1 or a multiple of 32.
  std::optional<TileShape> tile{};
};

/// Sorts the source's kept items by their first value; the others move with it. The sink gets each as its input and its
/// result, with its place as both rank and index. It may write what the source reads.
///
/// Scratch is one copy of the items and at most 15% more for items of 4 bytes or more. A sink that is a function
/// has nowhere for them to rest, so then a sort of three passes or more takes two copies.
void sort(Stream& stream, const Source& items, const Sink& sink, const SortOptions& options = {});

/// In place. The keys and the values of sort_pairs() have one size, and do not overlap.
void sort(Stream& stream, const Buffer<>& keys, const SortOptions& options = {});
void sort(Stream& stream, const Counted& keys, const SortOptions& options = {});
void sort_pairs(Stream& stream, const Buffer<>& keys, const Buffer<>& values, const SortOptions& options = {});
/// In place, where each key is followed by its value. `count` is of pairs, and by default all.
void sort_interleaved(Stream& stream, const Buffer<>& pairs, const SortOptions& options = {},
                      const std::optional<Count>& count = {});

/// Stores the indices that would sort the keys, as the integers that `indices` holds.
void argsort(Stream& stream, const Source& keys, const Buffer<>& indices, const SortOptions& options = {});

}  // namespace treadle
