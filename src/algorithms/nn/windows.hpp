// Windows that slide over a batch of images, whose axes are image, row, column and channel.
#pragma once

#include "algorithms/linalg/product_job.hpp"
#include "primitives/common/divisor.hpp"

namespace treadle::nn {

using linalg::Item;
using linalg::Position;
using linalg::Word;

struct WindowAxis {
  std::uint64_t pixels;  ///< Of the image.
  std::uint64_t taps;    ///< Of the window.
  std::uint64_t stride;
  std::uint64_t padding;  ///< On each side.
  std::uint64_t dilation;

  /// From a window's first tap to past its last.
  std::uint64_t reach() const { return (taps - 1) * dilation + 1; }
  /// How many windows fit, given that one does.
  std::uint64_t windows() const { return (pixels + 2 * padding - reach()) / stride + 1; }
};

struct Windows {
  std::uint64_t images;
  WindowAxis down;
  WindowAxis across;
  std::uint64_t channels;

  std::uint64_t count() const { return images * down.windows() * across.windows(); }
  std::uint64_t taps() const { return down.taps * across.taps; }
};

/// Windows as kernels see them.
class WindowArgument {
 public:
  explicit WindowArgument(const Windows& windows);
  void add_to(KernelCall& call) const;

  /// A window's image, and its first tap in the coordinates of the padded image.
  struct Corner {
    Position image;
    Position top;
    Position left;
  };
  struct Tap {
    Value<bool> exists;  ///< Whether it is in the image, and not in its padding.
    Position start;      ///< Of its pixel's channels, if it does.
  };

  Corner corner(const Position& window) const;
  Tap tap(const Corner& corner, const Position& row, const Position& column) const;

  Position tap_rows() const { return down_.taps.get(); }
  Position tap_columns() const { return across_.taps.get(); }
  Position channels() const { return channels_.get(); }

 private:
  struct Axis {
    Axis(const WindowAxis& axis, std::uint64_t count);
    void add_to(KernelCall& call) const { call.with(pixels, taps, stride, padding, dilation, windows); }

    Param pixels;
    Param taps;
    Param stride;
    Param padding;
    Param dilation;
    primitives::Divisor windows;
  };

  Axis down_;
  Axis across_;
  Param channels_;
};

// These give the sink each item of the result at its row-major position. Nothing is empty, and all items are floats.

enum class Pooling : std::uint8_t {
  Maximum,
  Mean,          ///< Padding counts as zeros.
  MeanOfPixels,  ///< Padding does not count.
};
/// A thread takes all of a window, so that should be small.
void pool(Stream& stream, const Buffer<>& images, const Windows& windows, Pooling pooling, const Sink& sink);

/// The axes of `weights` are row, column, channel of a group, and output channel.
void convolve(Stream& stream, const Buffer<>& images, const Windows& windows, const Buffer<>& weights,
              std::uint64_t groups, const Sink& sink);
/// The same with a loop for each item, for groups of up to 8 output channels, which would leave most of a product's
/// tile empty.
void convolve_directly(Stream& stream, const Buffer<>& images, const Windows& windows, const Buffer<>& weights,
                       std::uint64_t groups, const Sink& sink);

}  // namespace treadle::nn
