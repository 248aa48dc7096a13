#pragma once

#include "treadle/algorithms/linalg/matrices.hpp"
#include "treadle/array/stage.hpp"

namespace treadle::linalg {

/// A Stage that reads matrices where they lie, and makes results for each of them in row-major order.
class MatrixStage {
 public:
  struct Operands {
    std::vector<Matrices> inputs;
    std::vector<Matrices> outputs;
    /// False if the interpreter was asked for by name, since it is there to run our own kernels.
    bool may_use_lapack;

    /// Nothing if it has no items.
    std::optional<Matrices> output(std::size_t k) const {
      return outputs[k].rows * outputs[k].columns == 0 ? std::nullopt : std::optional(outputs[k]);
    }
  };

  /// `x` is the first input, and gives the batch. The work takes as long as `cost` passes over it for each row or
  /// column of its shorter side.
  MatrixStage(std::string_view name, const Array& x, double cost);

  /// It broadcasts to the batch.
  void add_input(const Array& x);
  /// `sides` are those of a matrix, of a vector, which the work sees as one row, or none.
  void add_output(const Shape& sides, ItemType type);

  std::vector<Array> run(std::function<void(Stream&, const Operands&)> work);

 private:
  Shape batch_;
  Stage stage_;
  Operands layouts_;
};

/// The greatest of some uint32, or 0. It waits.
std::uint32_t greatest_flag(const Array& flags);

}  // namespace treadle::linalg
