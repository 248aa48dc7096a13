// What the forms of the matrix product share.
#pragma once

#include "algorithms/linalg/arguments.hpp"

namespace treadle::linalg {

/// What becomes of a product's items.
class Destination {
 public:
  enum class Use : std::uint8_t { Store, Subtract };

  Destination(const Matrices& matrices, Use use) : matrices_(matrices), target_(matrices), use_(use) {}
  /// `writer` is a Sink's, over a source of one bool. It takes items of `type`, at their positions in `geometry`.
  Destination(const Matrices& geometry, Function writer, DType type)
      : matrices_(geometry), target_(geometry), writer_(std::move(writer)), type_(type) {}

  void add_to(KernelCall& call) const;

  /// The longest run of a row, up to `wanted`, that write() may be given.
  unsigned run(unsigned wanted) const { return has_runs(matrices_, wanted) ? wanted : 1; }
  const Placing& placing() const { return target_; }
  void write(const Position& position, const std::vector<Item>& run) const;

 private:
  Matrices matrices_;
  MatrixArgument target_;
  Use use_ = Use::Store;
  std::optional<Function> writer_;
  DType type_ = DType::F32;
};

/// A factor as lines that run along the depth: the left one's rows, or the right one's columns.
struct Factor {
  explicit Factor(const Matrices& lines);
  void add_to(KernelCall& call) const { call.with(lines, along_depth); }
  /// `wanted` if so many neighbouring items can be loaded at once, or else 1.
  unsigned run(unsigned wanted) const;

  Matrices matrices;
  MatrixArgument lines;
  bool along_depth;  ///< Whether neighbours in memory are of one line.
};

/// The part of a product that a workgroup or a thread computes.
struct ProductPart {
  Position row;
  Position column;
  Position depth;  ///< Of its piece, and at least 1.
  Position left;   ///< Where that piece starts in each factor.
  Position right;
  Position target;  ///< Where its matrix starts in the destination.
};

/// The depth is cut into pieces, and each piece of each product is one matrix of the destination.
struct ProductJob {
  ProductJob(const Matrices& a, const Matrices& b, std::uint64_t piece_depth, Destination destination);
  void add_to(KernelCall& call) const { call.with(left, right, piece_depth, destination); }

  DType type() const { return left.matrices.items.type(); }
  /// How many parts of this shape cover it.
  std::uint64_t count(unsigned rows, unsigned columns) const;
  ProductPart part(const Position& number, unsigned rows, unsigned columns) const;
  /// Writes a run of a row from a place within the part, unless that is past an edge.
  void write(const ProductPart& part, const Position& row, const Position& column, const std::vector<Item>& run) const;

  Factor left;
  Factor right;
  Param piece_depth;
  Destination destination;
};

/// For GPUs: each thread sums a block of a tile in registers, from slices of both factors in Shared memory.
void multiply_in_tiles(Stream& stream, const ProductJob& job);
/// The same with cooperative matrices. It takes 16-bit floats with runs of 8.
void multiply_on_tensor_cores(Stream& stream, const ProductJob& job);
/// For the CPU: one thread a tile, with loops that a C compiler vectorises.
void multiply_in_cache(Stream& stream, const ProductJob& job);

}  // namespace treadle::linalg
