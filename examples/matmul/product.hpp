#pragma once

#include <treadle/treadle.hpp>

namespace matmul {

/// What one workgroup computes, and how. The first five are powers of two from 16, and `depth` and `columns` are at
/// most threads().
struct Tiling {
  unsigned rows = 128;
  unsigned columns = 128;
  unsigned depth = 32;  ///< Of the slices of both factors that Shared memory holds.
  unsigned team_rows = 64;
  unsigned team_columns = 64;
  unsigned stages = 3;  ///< How many slices it holds. All but one are on their way.

  unsigned threads() const { return rows / team_rows * (columns / team_columns) * treadle::team_size; }

  static Tiling for_device(const treadle::Device& device);
};

/// A matrix product in f16 or bf16, summed in f32.
class Product {
 public:
  Product(treadle::DType type, const Tiling& tiling);

  /// c = a * b, for row-major matrices: `a` has `rows` x `depth` items. Each side is a multiple of the tiling's.
  void run(treadle::Stream& stream, const treadle::Buffer<>& a, const treadle::Buffer<>& b, const treadle::Buffer<>& c,
           std::uint64_t rows, std::uint64_t columns, std::uint64_t depth) const;

 private:
  Tiling tiling_;
  treadle::Kernel kernel_;
};

}  // namespace matmul
