#pragma once

#include "primitives/scan/scan_job.hpp"

namespace treadle::primitives {

/// A workgroup's work on one tile of a scan, in the form that suits the device.
class TileScanner {
 public:
  TileScanner() = default;
  TileScanner(const TileScanner&) = delete;
  TileScanner& operator=(const TileScanner&) = delete;
  virtual ~TileScanner() = default;

  /// Takes up the tile and gives its total state. Of the last tile's total, only the number kept has a meaning.
  virtual Tuple scan(const Value<UIndex>& tile) = 0;
  /// Calls the job's writer for the tile that was taken up, given the state before it.
  virtual void write(const Tuple& prefix) = 0;
  /// The total of another whole tile, with the very bits that its scan() gives.
  virtual Tuple total_of(const Value<UIndex>& tile) = 0;
};

TileShape default_scan_shape(const DeviceProperties& device, const ScanJob& job);

/// The sequential form for a workgroup of one thread, and otherwise the striped one.
std::unique_ptr<TileScanner> make_scanner(const DeviceProperties& device, const ScanJob& job, const TileShape& shape);
std::unique_ptr<TileScanner> make_sequential_scanner(const ScanJob& job, std::uint64_t tile_size);
std::unique_ptr<TileScanner> make_striped_scanner(const DeviceProperties& device, const ScanJob& job,
                                                  const TileShape& shape);

}  // namespace treadle::primitives
