#pragma once

#include "treadle/primitives/sink.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle {

/// Says which bin a value falls in. One that falls in none, as NaN always does, is left out. There are from 1 to
/// 2^31 bins.
class Bins {
 public:
  /// Each integer from 0 to below `count` is a bin of its own.
  static Bins integers(std::uint64_t count);

  /// `count` bins of one width, for values of `type`. For integers they cover [low, high) and are exact. For floats
  /// they are NumPy's: each edge is rounded to `type`, and the last bin includes `high`. Those edges are uploaded
  /// here, so make the bins once for many calls.
  static Bins even(const Device& device, DType type, std::uint64_t count, Scalar low, Scalar high);

  /// Bin k is [edges[k], edges[k + 1]), and the last includes its end. The edges have the values' type. If they are
  /// out of order, the stream's next read or wait throws.
  static Bins between(const Buffer<>& edges);

  std::uint64_t count() const { return count_; }
  /// The caller's own, if it gave any.
  const std::optional<Buffer<>>& edges() const { return edges_; }

  /// Traces the function from a value to its bin, as a u32, and whether it has one. Throws ArgumentError, starting with
  /// `caller`, if the bins do not suit the values. Edges are searched in the way that suits `device`.
  Function finder(std::string_view caller, const std::vector<DType>& types, DeviceKind device = DeviceKind::Gpu) const;

 private:
  Bins(std::uint64_t count, std::optional<DType> type);

  std::uint64_t count_;
  std::optional<DType> type_;  ///< Any integer or bool if absent.
  std::optional<Buffer<>> edges_;
  std::function<Tuple(const Value<>&, DeviceKind)> find_;
  /// Names `find_` and lists all that it captures, if it is long enough that tracing it for each call would show.
  std::optional<std::pair<Digest, Arguments>> cached_as_;
};

/// Gives the sink, for each bin, the number of kept values in it. A buffer holds integers of 32 or 64 bits, wide enough
/// for the source's count, and a function gets u64.
void histogram(Stream& stream, const Source& values, const Bins& bins, const Sink& sink);

/// Gives the sink, for each bin, the sum of its values' weights, in the weights' type. Both sources have one count.
/// Floats narrower than f64 are summed in higher precision, in 8 bytes of scratch memory for each bin. Integers of
/// under 32 bits, and f64 on a device without 64-bit atomics, are sorted by bin, which takes two copies of both
/// sources.
void weighted_histogram(Stream& stream, const Source& values, const Source& weights, const Bins& bins,
                        const Sink& sink);

}  // namespace treadle
