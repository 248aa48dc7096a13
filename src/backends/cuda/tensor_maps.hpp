#pragma once

#include <span>

#include "backends/cuda/api.hpp"
#include "treadle/ir/function.hpp"

namespace treadle::cuda {

/// CUtensorMap: how the copy engine finds the tiles of a tensor.
struct alignas(64) TensorMap {
  std::array<std::uint64_t, 16> words;
};

/// Makes the maps that a kernel takes after its parameters, from the operands of its Op::TensorMap nodes.
class TensorMapMaker {
 public:
  explicit TensorMapMaker(const ir::Function& lowered);

  /// `arguments` are a dispatch's addresses and then its parameters.
  void make(const DriverApi& api, std::span<const std::uint64_t> arguments, std::vector<TensorMap>& maps) const;

 private:
  /// A node, with operands that are positions in steps_.
  struct Step {
    ir::Op op;
    DType type;
    std::uint64_t immediate;
    std::vector<std::size_t> operands;
  };
  struct Recipe {
    std::size_t buffer;
    unsigned item_bytes;
    std::vector<std::size_t> operands;
  };

  std::vector<std::uint64_t> evaluate(std::span<const std::uint64_t> arguments) const;

  std::size_t buffers_ = 0;
  std::vector<Step> steps_;
  std::vector<Recipe> recipes_;
};

}  // namespace treadle::cuda
