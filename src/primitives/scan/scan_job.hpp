// The engine beneath scans and all that compacts or works by runs.
#pragma once

#include "treadle/primitives/scan.hpp"

namespace treadle::primitives {

/// What an item's flag does.
enum class Flags : std::uint8_t {
  None,
  Count,     ///< Flags are counted.
  Segments,  ///< They are counted, and the scan starts afresh after each.
};

/// Flags an item when it differs from a neighbour, or has none.
struct NeighbourTest {
  bool with_next = true;  ///< Otherwise with the one before.
  /// Takes the reader's values for the earlier item and then for the later. Gives whether they belong together.
  Function together;
};

struct ScanJob {
  std::string_view name;
  Count count;
  /// Gives an index's values and then its flag, if it has one that no `neighbour` test supplies. The first values, as
  /// many as `op` takes, are scanned.
  Function reader;
  TypedMonoid op;
  Flags flags = Flags::None;
  std::optional<NeighbourTest> neighbour{};
  /// Whether only flagged items are written, each at its rank among them.
  bool compacts = false;
  bool inclusive = true;
  /// Takes the rank, the index, the reader's values and the result. If the job has flags and does not compact, the
  /// item's flag and the number of flags before it, as a rank_type(), follow.
  Function writer;
  /// Receives the number of flags, or of items if there are no flags.
  std::optional<Buffer<>> kept{};

  bool has_flags() const { return flags != Flags::None; }
  bool flags_last() const { return neighbour && neighbour->with_next; }
  DType rank_type() const;

  /// The job's state is what passes between items: the scanned values and then the number of flags, if any.
  std::vector<Scalar> identity() const;
  Tuple combine(const Tuple& earlier, const Tuple& later) const;

  /// The items of a run from `first`, with their flags, given what the reader gave for them. The very last item
  /// is left for the caller to flag, if flags_last().
  std::vector<Tuple> flagged(std::vector<Tuple> run, const Value<UIndex>& first) const;
  Tuple state_of(const Tuple& item) const;
  /// combine(before, state_of(item)), in fewer steps.
  Tuple advance(const Tuple& before, const Tuple& item) const;
  /// What the writer takes after the rank and the index, given the state before the item.
  Tuple writer_values(const Tuple& item, const Tuple& before) const;
};

void run_scan(Stream& stream, const ScanJob& job, const ScanOptions& options);

}  // namespace treadle::primitives
