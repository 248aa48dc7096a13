// The constants that say which form an operation on tiles or matrices has.
#pragma once

#include "treadle/ir/function.hpp"

namespace treadle::ir {

/// The type in which a product of `factors` is summed.
constexpr DType type_of_sums(DType factors) {
  if (size_of(factors) >= 4) return factors;
  return is_float(factors) ? DType::F32 : DType::I32;
}

/// Whether Op::MatrixProduct takes it. It takes an f32 as TF32.
constexpr bool is_matrix_factor(DType type) {
  return (is_float(type) && size_of(type) <= 4) || (is_integer(type) && size_of(type) == 1);
}

inline constexpr unsigned most_pipeline_stages = 8;
inline constexpr unsigned most_tile_items_a_thread = 256;

/// The flags of an Op::TileProduct.
struct TileFactors {
  static constexpr std::uint32_t a_transposed = 1;
  static constexpr std::uint32_t b_transposed = 2;
  static constexpr std::uint32_t allows_tf32 = 4;
  static constexpr std::uint32_t all = 7;
};

/// Of an Op::WarpgroupProduct. Each instruction takes a descriptor or four words of a, and then a descriptor of b.
struct alignas(8) WarpgroupForm {
  DType factors = DType::F16;
  bool a_in_registers = false;
  bool a_along_depth = true;  ///< Whether a stored row runs along the depth.
  bool b_along_depth = true;
  bool starts_at_zero = false;  ///< If so, it takes no sums.
  std::array<std::uint8_t, 3> unused{};
};

/// Of a cooperative matrix.
struct CooperativeForm {
  enum class Use : std::uint8_t { Left, Right, Sums };

  DType type = DType::F32;
  std::uint8_t side = 16;
  Use use = Use::Sums;
  bool column_major = false;  ///< In memory.

  std::uint32_t bits() const { return std::bit_cast<std::uint32_t>(*this); }
  static CooperativeForm from_bits(std::uint64_t bits) {
    return std::bit_cast<CooperativeForm>(static_cast<std::uint32_t>(bits));
  }
};

/// What an Op::StageBarrier does to a barrier object. A phase of one ends once all its arrivals and bytes have come.
enum class StageAction : std::uint8_t {
  Create,  ///< For so many arrivals a phase.
  Destroy,
  Arrive,
  ArriveAsTeam,  ///< Once, when all 32 threads have come.
  ArriveInPair,  ///< The same, at this object and at its like in the other workgroup of a pair.
  Expect,        ///< So many more bytes.
  Wait,          ///< For the end of the latest phase that has this parity.
  // The rest are for a kernel whose launch adds a warpgroup that only fills stages. They ignore the object.
  MeetAll,   ///< A barrier that includes those threads, which Op::Barrier does not.
  MeetPair,  ///< The same for both workgroups of a pair. Workgroups 2k and 2k + 1 then run at one time.
  BecomeProducer,
  BecomeConsumer,
};

/// Whether the function has an Op::StageBarrier that does it.
inline bool does(const Function& function, StageAction action) {
  return function.any_node([&](const Node& node) {
    return node.op == Op::StageBarrier && static_cast<StageAction>(function[node.operands[1]].immediate) == action;
  });
}

inline constexpr unsigned warpgroup_threads = 128;
/// How many threads a launch of the function gives each workgroup.
inline std::uint32_t launched_threads(const Function& lowered) {
  return lowered.workgroup_size + (does(lowered, StageAction::BecomeProducer) ? warpgroup_threads : 0);
}

/// Hopper's instructions find a tile in panels of columns that are at most so many bytes wide.
inline constexpr unsigned tile_panel_bytes = 128;

}  // namespace treadle::ir
