// The elementwise work that is fused into one side of a kernel.
#pragma once

#include "array/schedule/slots.hpp"

namespace treadle::lazy {

/// The positions that a program runs over.
struct IterationSpace {
  std::int64_t extent = 0;
  Slot count{};  ///< If only the device knows how many of them are in use.
};

struct Instruction {
  enum class Op : std::uint8_t {
    // These give a position.
    Origin,  ///< The program's own.
    Zero,
    Shift,    ///< Its input plus a scalar.
    Quarter,  ///< Its input over 4.
    Affine,   ///< A scalar, plus its input's coordinates times scalar strides.
    Clamp,    ///< Its input, an integer, or a scalar if that is less.
    // These give coordinates, for an Affine. axes.hpp explains them.
    Coordinates,  ///< Those of its input, a row-major position.
    Locate,       ///< Whether a nested layout has its input, a position, and then the coordinates there.
    // These give an item.
    Choose,    ///< Its second input if its first, a Locate, found the position, and otherwise its third.
    Load,      ///< At its input, from `items` of `slot` that start at `offset`.
    Constant,  ///< The number of `slot`.
    Nothing,   ///< Zeros, for an array without items.
    Apply,     ///< Its formula.
    Result,    ///< A stage's, from its part number `offset` on.
    // These give nothing.
    Keep,   ///< Drops the position unless its input is true.
    Store,  ///< Its first input, into `items` of the step's `result` that start at `offset`, at any second input.
  };

  using Inputs = SmallList<std::uint32_t, 4>;

  Op op;
  ItemType type = DType::UIndex;
  Inputs inputs{};
  Slot slot{};
  std::shared_ptr<const TracedFormula> formula{};
  std::int64_t offset = 0;
  std::int64_t items = 0;
  std::uint32_t result = 0;
  std::uint32_t first_scalar = 0;
  /// A bit for each axis, under a leading 1. Affine: whether its stride is not 0, innermost first. Locate: whether its
  /// stride is not 1, the largest stride first.
  std::uint64_t axes = 0;
  /// Of an Affine on the program's own axes: what it adds from one position to the next, within a row.
  std::optional<std::int64_t> step{};

  /// Of a Load that repeats its items as the result of a reduction is broadcast: the program's positions have the shape
  /// (outer, length, inner), and it reads item (outer, inner).
  struct Repetition {
    std::int64_t length = 0;
    std::int64_t inner = 0;

    bool operator==(const Repetition&) const = default;
  } repetition{};

  /// Each such instruction takes the next of its program's buffers.
  bool accesses_memory() const { return op == Op::Load || op == Op::Store; }
};

/// How a program's positions fall into rows, within which every Affine on its own axes is linear.
struct Rows {
  std::int64_t length = 0;  ///< Any divisor serves too, and 0 means any length. It is 1 if there are no such rows.
  /// For a program with a Locate: that instruction, and the columns in which it may find a position.
  std::optional<std::uint32_t> locate{};
  std::int64_t first_column = 0;
  std::int64_t end_column = 0;
  /// The positions that one step along each of its own axes spans.
  Shape steps{};
};

/// A source's reader, which gives `results`, or a sink's writer, which stores.
struct FusedProgram {
  IterationSpace space;
  std::vector<Instruction> instructions;
  std::vector<std::uint32_t> results;
  std::vector<Param> scalars;  ///< Those of a Constant are placeholders, which scalars_for() fills in.
  Digest digest;               ///< Of its code, without sizes, scalars or buffers.
  unsigned weight = 0;
  unsigned buffers = 0;
  bool filtered = false;
  bool reports = false;
  Rows rows;
  std::int64_t transposed_row = 0;  ///< The length of its rows, if it reads a large matrix down its columns.
  std::vector<Slot> computed;       ///< The pending nodes whose work it holds, each after its operands.
  /// Those of them that it computes at its own position, each with its instruction.
  std::vector<std::pair<Slot, std::uint32_t>> own_items;

  /// Appends an instruction that takes the scalars from `instruction.first_scalar` on, and gives its number.
  std::uint32_t add(Instruction&& instruction);
  /// Tells programs apart that emit different code.
  Digest key() const;
  std::vector<Param> scalars_for(const Slots& slots) const;
};

/// The program as a traced function of a position and then `results`. `buffers` has an entry for each Load and Store.
Function function_of(const FusedProgram& program, const Slots& slots, std::span<const Buffer<>> buffers,
                     const std::vector<DType>& results);

/// A buffer that a Load or a Store accesses, from item `first` on if that is not empty.
struct AccessedMemory {
  Buffer<> buffer;
  Value<> first{};
  Tuple* held = nullptr;  ///< If set, the item is here, in registers, and the buffer is not touched.
};
/// The type by which programs access such items. A complex64 is moved as one u64, so that its accesses merge and stream
/// as a real number's do.
constexpr DType accessed_type(ItemType type) { return type == complex64 ? DType::U64 : buffer_type(type); }
Buffer<> as_accessed(const Buffer<>& buffer, ItemType type);
/// For memory of that type. The position is in range.
Tuple load_item(const InOut<>& memory, ItemType type, const Value<>& position);
void write_item(const InOut<>& memory, ItemType type, const Value<>& position, const Tuple& item);
/// What set_relaxed_floats() last set.
bool is_relaxing_floats();
/// A position as the start of some consecutive ones within a row, and an offset from it.
struct RowPosition {
  Value<> start;
  Value<> offset;
  bool is_located = false;  ///< What the program's Locate says of them all.
  /// An instruction whose item is at hand, and that item.
  std::optional<std::pair<std::uint32_t, Tuple>> known{};
};
/// Emits the program into the code being traced, with values for its scalars, and gives its results.
Tuple emit_program(const FusedProgram& program, std::span<const Value<>> scalars,
                   std::span<const AccessedMemory> memory, const Tuple& inputs, const RowPosition* in_row = nullptr);

}  // namespace treadle::lazy
