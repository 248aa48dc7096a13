// Forward complex transforms of many lines. Every kind of Fourier transform is one of these with its own reader and
// writer, and a long one is several short ones.
#pragma once

#include "algorithms/signal/butterfly.hpp"
#include "primitives/common/function_key.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::signal {

using primitives::FunctionKey;
using primitives::SizeArgument;

/// Names a line. It has two numbers so that a loop over neighbouring columns needs no division.
struct Line {
  Value<UIndex> row;
  Value<UIndex> column;
};

/// Traced code that gives a line's point.
class PointReader {
 public:
  using Read = std::function<Complex<>(const Line&, const Value<UIndex>&)>;

  /// `key` lists all that `read` depends on.
  PointReader(const FunctionKey& key, const Read& read);
  Complex<> operator()(const Line& line, const Operand& point) const;
  template <class Call>
  void add_to(Call& call) const {
    call.with(function_);
  }

 private:
  Function function_;
};

/// Traced code that takes one.
class PointWriter {
 public:
  using Write = std::function<void(const Line&, const Value<UIndex>&, const Complex<>&)>;

  PointWriter(const FunctionKey& key, DType type, const Write& write);
  void operator()(const Line& line, const Operand& point, const Complex<>& z) const;
  template <class Call>
  void add_to(Call& call) const {
    call.with(function_);
  }

 private:
  Function function_;
};

/// Inside traced code: the line with this number in row-major order.
Line numbered_line(const Value<UIndex>& number, const SizeArgument& columns);

/// Where points lie in an array of the shape (rows, length, columns).
struct PointPositions {
  PointPositions(std::uint64_t length, std::uint64_t columns)
      : row_items(Param::uindex(length * columns)), columns(columns) {}

  Value<UIndex> of(const Line& line, const Value<UIndex>& point) const;
  template <class Call>
  void add_to(Call& call) const {
    call.with(row_items, columns);
  }

  Param row_items;
  SizeArgument columns;
};

/// With fewer columns, neighbouring threads do better to go along a line.
inline constexpr std::uint64_t least_columns_across = 4;

struct Lines {
  DType type;
  std::uint64_t rows;
  std::uint64_t columns;
  std::uint64_t length;
  PointReader read;
  PointWriter write;
  /// Whether neighbours in memory are one point of neighbouring columns, rather than a line's points.
  bool reads_across = columns >= least_columns_across;
  bool writes_across = reads_across;
  /// Each point is two real samples, and their length + 1 results are written.
  bool holds_pairs = false;
  /// The first length + 1 points of a Hermitian sequence are read, and each point that is written is two real results.
  bool gives_pairs = false;
  /// If not 0, written row r is the sum of the squared magnitudes of so many rows, read from r * summed on. The lines
  /// must fit one launch.
  std::uint32_t summed = 0;

  std::uint64_t count() const { return rows * columns; }
  /// Adds all but the numbers of rows, columns and summed rows, which a kernel takes as arguments.
  void add_to(KernelCall& call) const;
};

/// Scratch memory for all points of some lines.
struct LineStore {
  LineStore(const Device& device, const Lines& lines, std::uint64_t length);

  Buffer<> parts;
  PointPositions positions;
  PointReader read;
  PointWriter write;
};

Complex<> load_point(const Buffer<>& parts, const Value<UIndex>& position);
void store_point(const Buffer<>& parts, const Value<UIndex>& position, const Complex<>& z);

void transform_lines(Stream& stream, const Lines& lines);

/// Whether transform_lines() takes one launch.
bool fit_one_launch(const Device& device, const Lines& lines);

// The forms that it chooses between.

/// A workgroup's threads transform a few lines through shared memory, which holds this many points. It
/// leaves `gives_pairs` to the reader.
std::uint64_t workgroup_points(const Target& target, DType type);
void transform_in_workgroups(Stream& stream, const Lines& lines);
/// One CPU thread transforms a few lines in its cache, each in a lane of its vectors.
void transform_in_lanes(Stream& stream, const Lines& lines);
/// Bluestein's convolution with a chirp, for a length with a large prime factor.
void transform_by_chirp(Stream& stream, const Lines& lines);

}  // namespace treadle::signal
