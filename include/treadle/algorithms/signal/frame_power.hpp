// The heart of Welch's method: power spectra of overlapping frames, summed without storing the frames.
#pragma once

#include "treadle/primitives/source.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::signal {

/// The frames of a row-major array of the shape (channels, samples).
struct Frames {
  /// How many consecutive frames make one sum.
  static constexpr std::uint64_t group_size = 16;

  std::uint64_t channels = 1;
  std::uint64_t samples = 1;
  std::uint64_t length = 1;  ///< Samples in a frame. It is at most `samples`.
  std::uint64_t step = 1;    ///< Samples from the start of one frame to the next.
  /// Each frame is padded with zeros to this length.
  std::uint64_t padded = length;
  /// Only the first padded / 2 + 1 frequencies are wanted.
  bool onesided = true;

  /// The whole frames of one channel, and their groups, the last of which may be short.
  std::uint64_t count() const { return (samples - length) / step + 1; }
  std::uint64_t groups() const { return (count() + group_size - 1) / group_size; }
  std::uint64_t frequencies() const { return onesided ? padded / 2 + 1 : padded; }
};

/// Each of these has an item for each frame of each channel.
struct FrameTrends {
  /// A frame loses its pivot and then this. Apart, the two keep a small signal on a large offset.
  std::optional<Source> level{};
  /// It also loses this times each sample's distance from the frame's middle.
  std::optional<Source> slope{};
  /// A bool. The other frames count as zeros, whatever they hold.
  std::optional<Source> kept{};
  /// A number near the frame's mean. By default it is the frame's first sample.
  std::optional<Source> pivot{};
};

/// Writes to `sums`, of the shape (channels, groups, frequencies), the squared magnitudes of the frames' transforms,
/// summed over each group. The samples are f32 or f64, real or complex. `window` is `padded` real numbers of their
/// type.
void sum_frame_powers(Stream& stream, const Source& samples, const Frames& frames, const Buffer<>& window,
                      const FrameTrends& trends, const Buffer<>& sums);

}  // namespace treadle::signal
