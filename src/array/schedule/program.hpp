// The elementwise work that is fused into one side of a kernel.
#pragma once

#include "array/record/node.hpp"

namespace treadle::lazy {

/// The positions that a program runs over.
struct IterationSpace {
  std::int64_t extent = 0;
  Node* count = nullptr;  ///< If only the device knows how many of them are in use.
};

struct Instruction {
  enum class Op : std::uint8_t {
    // These give a position.
    Origin,  ///< The program's own.
    Zero,
    Shift,    ///< Its input plus a scalar.
    Quarter,  ///< Its input over 4.
    Strided,  ///< Its input taken apart into coordinates, which are multiplied by strides.
    Clamp,    ///< Its input, an integer, or a scalar if that is less.
    // These give an item.
    Load,  ///< At its input, from `items` of `node` that start at `offset`.
    Constant,
    Nothing,  ///< Zeros, for an array without items.
    Apply,    ///< The formula of `node`.
    Result,   ///< A stage's, from its part number `offset` on.
    // These give nothing.
    Keep,   ///< Drops the position unless its input is true.
    Store,  ///< Into the step's result number `offset`.
  };

  Op op;
  ItemType type = DType::Index;
  std::vector<std::uint32_t> inputs{};
  Node* node = nullptr;
  std::int64_t offset = 0;
  std::int64_t items = 0;
  std::uint32_t first_scalar = 0;
  /// Strided: a bit for each axis whose stride is not 0, innermost first, under a leading 1.
  std::uint64_t axes = 0;
};

/// A source's reader, which gives `results`, or a sink's writer, which stores.
struct FusedProgram {
  IterationSpace space;
  std::vector<Instruction> instructions;
  std::vector<std::uint32_t> results;
  std::vector<Param> scalars;
  Digest digest;  ///< Of its code, without sizes, scalars or buffers.
  unsigned weight = 0;
  unsigned buffers = 0;
  bool filtered = false;
  bool reports = false;
  std::int64_t transposed_row = 0;  ///< The length of its rows, if it reads a large matrix down its columns.
  std::vector<Node*> computed;      ///< The pending nodes whose work it holds, each after its operands.

  /// Appends an instruction that takes the scalars from `instruction.first_scalar` on, and gives its number.
  std::uint32_t add(Instruction instruction);
};

/// The program as a traced function of a position and then `results`. `buffers` has an entry for each Load and Store.
Function function_of(const FusedProgram& program, const std::vector<Buffer<>>& buffers,
                     const std::vector<DType>& results);

/// Adds an instruction that turns the position `input` by a merged layout, whose offset makes no position negative.
std::uint32_t add_strided(FusedProgram& program, std::uint32_t input, const Layout& layout, std::int64_t span);
/// What that instruction computes.
Value<Index> strided_position(const Value<>& position, std::uint64_t axes, std::span<const Param> scalars);

}  // namespace treadle::lazy
