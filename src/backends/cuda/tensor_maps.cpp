#include "backends/cuda/tensor_maps.hpp"

#include <map>

#include "base/lists.hpp"
#include "ir/evaluate.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::cuda {

TensorMapMaker::TensorMapMaker(const ir::Function& lowered) {
  const std::vector<std::size_t> positions = map_list(
      lowered.memories, [&](const ir::Memory& memory) { return memory.space == ir::Space::Buffer ? buffers_++ : 0; });
  std::map<ir::Id, std::size_t> known;
  const std::function<std::size_t(ir::Id)> step_of = [&](ir::Id id) {
    if (const auto found = known.find(id); found != known.end()) return found->second;
    const ir::Node& node = lowered[id];
    steps_.push_back({node.op, node.type, node.immediate, map_list(node.operands, step_of)});
    return known[id] = steps_.size() - 1;
  };
  for (const ir::Node& node : lowered.nodes) {
    if (node.op != ir::Op::TensorMap) continue;
    recipes_.push_back(
        {positions[node.immediate], size_of(lowered.memory_of(node).type), map_list(node.operands, step_of)});
  }
}

std::vector<std::uint64_t> TensorMapMaker::evaluate(std::span<const std::uint64_t> arguments) const {
  std::vector<std::uint64_t> values(steps_.size());
  for (std::size_t k = 0; k < steps_.size(); ++k) {
    const Step& step = steps_[k];
    if (step.op == ir::Op::Constant) {
      values[k] = step.immediate;
    } else if (step.op == ir::Op::Parameter) {
      values[k] = arguments[buffers_ + step.immediate] & low_bits(bits_of(step.type));
    } else {
      const auto column = [&](std::size_t n) { return &values[step.operands[n < step.operands.size() ? n : 0]]; };
      ir::evaluate(step.op, steps_[step.operands[0]].type, step.type, {column(0), column(1), column(2)},
                   {&values[k], 1});
    }
  }
  return values;
}

void TensorMapMaker::make(const DriverApi& api, std::span<const std::uint64_t> arguments,
                          std::vector<TensorMap>& maps) const {
  constexpr std::size_t first_axis = 4;
  constexpr std::array item_types = {0, 1, 2, 4};  // The unsigned integers, by the logarithm of their size.
  constexpr int promote_to_128_bytes = 2;
  maps.assign(recipes_.size(), {});
  const std::vector<std::uint64_t> values = evaluate(arguments);
  for (std::size_t k = 0; k < recipes_.size(); ++k) {
    const Recipe& recipe = recipes_[k];
    const auto operand = [&](std::size_t n) { return values[recipe.operands[n]]; };
    // The kernel works this out too, and then copies in another way.
    if (operand(1) == 0) continue;
    const auto axes = static_cast<unsigned>((recipe.operands.size() - first_axis) / 2);
    std::array<std::uint64_t, 5> lengths{};
    std::array<std::uint64_t, 5> strides{};
    for (std::size_t axis = 0; axis < axes; ++axis) {
      lengths[axis] = operand(first_axis + 2 * axis);
      strides[axis] = operand(first_axis + 2 * axis + 1) * recipe.item_bytes;
    }
    const std::array<unsigned, 5> box = {static_cast<unsigned>(operand(3)), static_cast<unsigned>(operand(2)), 1, 1, 1};
    const std::array<unsigned, 5> steps = {1, 1, 1, 1, 1};
    const int swizzle = std::countr_zero(box[0] * recipe.item_bytes / 16);
    api.check(api.cuTensorMapEncodeTiled(
                  &maps[k], item_types.at(std::countr_zero(recipe.item_bytes)), axes,
                  std::bit_cast<void*>(arguments[recipe.buffer] + operand(0) * recipe.item_bytes), lengths.data(),
                  &strides[1], box.data(), steps.data(), 0, swizzle, promote_to_128_bytes, 0),
              "describe a tensor");
  }
}

}  // namespace treadle::cuda
