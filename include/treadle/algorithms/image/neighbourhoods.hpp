// Extremes and ranks among each item's neighbours. The image is padded already, so every neighbour exists.
#pragma once

#include "treadle/primitives/monoid.hpp"
#include "treadle/primitives/sink.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::image {

/// The result at some coordinates is made of the items at sum(coordinate * stride) + offset, for each of the offsets.
struct Neighbourhood {
  /// Up to so many neighbours are held in registers, and their number is compiled in.
  static constexpr std::size_t most_unrolled = 49;

  std::vector<std::uint64_t> sides;  ///< Of the results, the slowest first. There is at least one.
  std::vector<std::uint64_t> strides;
  std::vector<std::uint64_t> offsets;
};

/// Gives the sink the combination of each result's neighbours, in order. `heights` has a number for each offset, which
/// is first added to that neighbour.
void combine_neighbours(Stream& stream, const Source& items, const Neighbourhood& neighbourhood, const Monoid& op,
                        const Sink& sink, const std::optional<Buffer<>>& heights = {});

/// Gives the sink the neighbour that has this rank in ascending order, where NaN is greatest. Beyond most_unrolled
/// neighbours, each is read up to once for each bit of an item.
void rank_neighbours(Stream& stream, const Source& items, const Neighbourhood& neighbourhood, std::uint64_t rank,
                     const Sink& sink);

}  // namespace treadle::image
