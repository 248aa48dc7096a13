#pragma once

#include "treadle/primitives/monoid.hpp"
#include "treadle/primitives/sink.hpp"
#include "treadle/primitives/tile_shape.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle {

/// For the scans, and for the selections and reductions that are built on one.
struct ScanOptions {
  /// Floats get the same bits on every run with one device and one tile. This keeps them the same after tuning too, by
  /// passing over a tuned tile.
  bool repeatable = false;
  /// In place of the device's default. Both numbers are powers of two.
  std::optional<TileShape> tile{};
  /// For tests: some of the tiles tell the others nothing, so that those must work it out for themselves.
  bool withhold_totals = false;
};

/// Gives the sink, for each kept item, the combination of the kept items up to and including it. It takes one pass over
/// the source, and scratch memory of under 1% of it.
///
/// The sink may write the very buffer that an unfiltered source reads, item for item. Any other overlap is an
/// ArgumentError.
void inclusive_scan(Stream& stream, const Source& source, const Sink& sink, const Monoid& op = Monoid::sum(),
                    const ScanOptions& options = {});

/// The same, leaving each item itself out. The first result is the identity.
void exclusive_scan(Stream& stream, const Source& source, const Sink& sink, const Monoid& op = Monoid::sum(),
                    const ScanOptions& options = {});

}  // namespace treadle
