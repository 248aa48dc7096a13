// What the forms of the matrix product share.
#pragma once

#include "algorithms/linalg/product_factor.hpp"
#include "treadle/primitives/sink.hpp"

namespace treadle::linalg {

/// What becomes of a product's items.
class Destination {
 public:
  enum class Use : std::uint8_t { Store, Subtract };

  Destination(const Matrices& matrices, Use use) : matrices_(matrices), target_(matrices), use_(use) {}
  /// The sink takes items of `type`, at their positions in `geometry`, which has no buffer and leaves no gaps.
  Destination(std::string_view caller, const Matrices& geometry, const Sink& sink, DType type);

  /// Whether the sink stores to any of the buffer.
  bool overlaps(const Buffer<>& buffer) const;
  void add_to(KernelCall& call) const;

  /// The longest run of a row, up to `wanted`, that write() may be given.
  unsigned run(unsigned wanted) const { return has_runs(matrices_, wanted) ? wanted : 1; }
  /// The narrowest type in which sums of `summed` may reach write() with no change to the result.
  DType first_rounding(DType summed) const { return writer_ && size_of(type_) == 2 ? type_ : summed; }
  const Placing& placing() const { return target_; }
  void write(const Position& position, const std::vector<Item>& run) const;

 private:
  Matrices matrices_;
  MatrixArgument target_;
  Use use_ = Use::Store;
  std::optional<Function> writer_;
  DType type_ = DType::F32;
};

/// The part of a product that a workgroup or a thread computes.
struct ProductPart {
  Position matrix;
  Position row;
  Position column;
  Position first;  ///< Of its piece's range of the depth.
  Position depth;  ///< Of its piece, and at least 1.
  Cursor left;     ///< Where that piece starts in each factor.
  Cursor right;
  Position target;  ///< Where its matrix starts in the destination.
};

/// The depth is cut into pieces, and each piece of each product is one matrix of the destination.
struct ProductJob {
  ProductJob(const Factor& left, const Factor& right, std::uint64_t piece_depth, Destination destination);
  void add_to(KernelCall& call) const { call.with(left, right, piece_depth, destination); }

  DType type() const { return left.form.type; }
  /// How many parts of this shape cover it.
  std::uint64_t count(unsigned rows, unsigned columns) const;
  ProductPart part(const Position& number, const Operand& rows, const Operand& columns) const;
  /// Writes a run of a row from a place within the part, unless that is past an edge.
  void write(const ProductPart& part, const Position& row, const Position& column, const std::vector<Item>& run) const;

  const Factor& left;
  const Factor& right;
  Param piece_depth;
  Destination destination;
};

/// Launches a thread for each of `count` items, or on the CPU a workgroup for each `sequential_run` of them.
void launch_items(Stream& stream, KernelCall& call, std::uint64_t count,
                  const std::function<void(const Position&)>& body, unsigned sequential_run = 256);

/// A product, in the tiled form that suits the device. It is not empty, and nor is its depth.
void multiply_factors(Stream& stream, const Factor& left, const Factor& right, const Destination& destination);

/// Pieces of the depth start at multiples of this.
inline constexpr unsigned piece_multiple = 128;

/// For GPUs: each thread sums a block of a tile in registers, from slices of both factors in Shared memory.
void multiply_in_tiles(Stream& stream, const ProductJob& job);
/// On the tile level, for factors that suits_tensor_cores(). It takes an f32 as TF32.
bool suits_tensor_cores(const Target& target, const Factor& left, const Factor& right, bool allows_tf32);
void multiply_on_tensor_cores(Stream& stream, const ProductJob& job);
/// For the CPU: one thread a tile, with loops that a C compiler vectorises.
void multiply_in_cache(Stream& stream, const ProductJob& job);
/// For the CPU too, if one factor has only a few lines.
void multiply_thin(Stream& stream, const ProductJob& job);

}  // namespace treadle::linalg
