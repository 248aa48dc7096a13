// The engine beneath scans and all that compacts.
#pragma once

#include "treadle/primitives/scan.hpp"

namespace treadle::primitives {

struct ScanJob {
  std::string_view name;
  Count count;
  /// Gives an index's values and then, if `filtered`, whether its result is wanted. The first values, as many as `op`
  /// takes, are scanned whether it is or not.
  Function reader;
  bool filtered = false;
  TypedMonoid op;
  bool inclusive = true;
  /// Takes the rank, the index, the reader's values and the result.
  Function writer;
  /// Receives the number of wanted results.
  std::optional<Buffer<>> kept{};

  /// The job's state is what passes between items: the scanned values and then, if filtered, how many were kept.
  std::vector<Scalar> identity() const;
  Tuple combine(const Tuple& earlier, const Tuple& later) const;
  Tuple state_of(const Tuple& item) const;

  /// What the writer takes after the rank and the index, given the state up to and after the item.
  Tuple writer_values(const Tuple& item, const Tuple& before, const Tuple& after) const;
};

void run_scan(Stream& stream, const ScanJob& job, const ScanOptions& options);

}  // namespace treadle::primitives
