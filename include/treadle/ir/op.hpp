#pragma once

#include <cstdint>
#include <string_view>

namespace treadle::ir {

/// What a node does. `immediate` is the node's field of that name.
enum class Op : std::uint8_t {
  // Leaves
  Constant,    ///< immediate: the bits.
  Parameter,   ///< immediate: an index into Function::parameters.
  Input,       ///< immediate: which input of an inlinable function.
  Size,        ///< The number of items in memory `immediate`.
  LocalIndex,  ///< The thread's number in its workgroup.
  WorkgroupSize,
  WorkgroupIndex,
  GlobalIndex,
  Extent,    ///< The number of items that the launch covers.
  GridSide,  ///< The launch's side along axis `immediate`.
  SubgroupSize,
  SubgroupLane,
  DispatchIndex,  ///< The workgroup's number in one dispatch of a launch. Made by lowering.
  DispatchSize,

  // Arithmetic, with the results that docs/reference/kernels.md defines. immediate, where may_round(): an Evaluation.
  Negate,
  Not,
  Abs,
  Sqrt,
  Floor,
  Ceil,
  Trunc,
  Rint,
  PopCount,
  LeadingZeros,
  TrailingZeros,
  ReverseBits,
  Opaque,
  Cast,
  Bitcast,
  Position,     ///< A UIndex that is within the launch's sizes, as an i64.
  HalfToFloat,  ///< From the bits in a u32, and the next one back. Made by lowering.
  FloatToHalf,
  FloatsToHalves,  ///< Rounds two f32, and packs them in a u32 with the first low. Made by lowering, as is the next.
  FloatsToBFloats,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  MultiplyHigh,
  Min,
  Max,
  And,
  Or,
  Xor,
  ShiftLeft,
  ShiftRight,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  MultiplyAdd,
  Select,
  FastSin,  ///< From here to FastDivide: the hardware's approximations, of f32 only.
  FastCos,
  FastExp,
  FastExp2,
  FastLog,
  FastLog2,
  FastTanh,
  FastRsqrt,
  FastPow,
  FastDivide,
  Extract,  ///< Lane `immediate` of a load or a ballot.

  // Variables
  Variable,  ///< (initial value)
  Read,      ///< (variable)
  Write,     ///< (variable, value)

  // Accesses to memory `immediate`: (index, values...)
  Load,
  Store,
  /// Each thread of a team names 16 bytes of workgroup memory: thread 8q + r, row r of square q. In lane q, thread
  /// 4r + k gets word k of that row.
  MatrixLoad,
  MatrixLoadTransposed,  ///< The same, with each square of 16-bit items transposed.
  Address,               ///< Of a run of 16 bytes in a buffer, for an AsyncCopy or a TileCopy.
  AsyncCopy,   ///< (index, address, bytes); fills 16 bytes of workgroup memory from there, and then with zeros.
  AsyncStore,  ///< One item of such a copy. Made by lowering, for the interpreter.
  /// (row, column, stage, rows, columns); the index of an item in workgroup memory that holds a tile of those constant
  /// sides for each stage. Each aligned run of 16 bytes is consecutive, and lowering chooses the rest of the layout.
  TilePlace,
  /// (place, address, pipeline, and each axis's length, stride and corner); fills the tile of that place from a window
  /// of the tensor at that address.
  TileCopy,
  // From here to CooperativeStore they are made by lowering.
  SharedAddress,  ///< As NVIDIA's instructions take it.
  /// (offset, whether it is valid, box rows, box columns, and each axis's length and stride); the address of a tensor's
  /// description for a TensorCopy. The host evaluates the operands, so they depend only on parameters.
  TensorMap,
  TensorCopy,        ///< (index, map, address of a StageBarrier, whether it serves a pair, coordinates...)
  StageBarrier,      ///< (index, a constant StageAction, its number)
  CooperativeLoad,   ///< (index, row stride, a constant CooperativeForm); an opaque matrix that a subgroup holds.
  CooperativeStore,  ///< (index, row stride, matrix)
  UniformLoad,       ///< A load from workgroup memory between two barriers.
  AtomicLoad,
  AtomicStore,
  AtomicAdd,
  AtomicMin,
  AtomicMax,
  AtomicAnd,
  AtomicOr,
  AtomicXor,
  AtomicExchange,
  AtomicCompareExchange,  ///< (index, expected, desired)

  // Collectives
  Shuffle,  ///< (value, lane)
  Ballot,   ///< (condition); four u32 lanes.
  Match,    ///< (value); the lanes that agree in its lowest `immediate` bits, as a ballot.
  /// (four words of a, four of b transposed, eight items of c); eight lanes. immediate: the factors' DType.
  MatrixProduct,
  /// (constant rows, constant TileFactors, a TilePlace of b, one of a or else the thread's items of it, its items of
  /// c); its items of a b + c.
  TileProduct,
  /// (constant stages, a TilePlace in each memory that workgroups 2k and 2k + 1 fill alike); gives what names the
  /// pipeline in the next two, and in a TileCopy.
  StartPipeline,
  CommitStage,  ///< (pipeline); ends the copies that fill its next stage.
  TakeStage,    ///< (pipeline); gives up the stage that was taken last, and waits for the next to be full.
  // From here to CooperativeItems they are made by lowering.
  WarpgroupProduct,    ///< (each instruction's factors..., sums...); immediate: a WarpgroupForm.
  AsyncFence,          ///< Orders the thread's accesses to workgroup memory with a WarpgroupProduct's or TensorCopy's.
  CooperativeMatrix,   ///< (the thread's words or sums, or nothing for zeros); immediate: a CooperativeForm.
  CooperativeProduct,  ///< (a, b, c); immediate: the CooperativeForm of c.
  CooperativeItems,    ///< (matrix); the thread's sums.
  Barrier,             ///< immediate: a Fence.

  // Control
  If,    ///< (condition); two blocks. immediate: a Likelihood.
  Loop,  ///< One block, repeated until a Break.
  For,   ///< (begin, end, step); one block. The node's value is the counter. immediate: an Unroll.
  Break,
  Continue,
  Return,
  CommitCopies,
  WaitForCopies,  ///< immediate: how many groups may still be pending.
  Print,          ///< (words...); a line in the format Function::messages[immediate].
  Fail,           ///< (words...); sets the error word to Function::messages[immediate], a format if it has words.
};

/// The six groups of Op.
enum class OpKind : std::uint8_t { Leaf, Arithmetic, Variable, Access, Collective, Control };

/// The operand types that an arithmetic operation takes.
enum class Domain : std::uint8_t { Anything, Numbers, Integers, Floats, F32, Bits };

/// What is fixed about an operation.
struct OpInfo {
  std::string_view name;  ///< In the .tir format.
  OpKind kind;
  std::uint8_t operands;  ///< Stores take one more for each further lane, and a Print what its format needs.
  Domain domain = Domain::Anything;
  bool has_value = true;    ///< Whether other nodes may take it as an operand.
  bool commutes = false;    ///< Whether its two operands may change places.
  bool takes_more = false;  ///< Whether `operands` is only the least number.
};

/// A row of a static table.
const OpInfo& info(Op op);

/// Whether the result depends on the operands alone and nothing else happens.
inline bool is_pure(Op op) { return op <= Op::Extract; }
/// Whether its `immediate` is a memory. The next three are kinds of access.
inline bool is_access(Op op) { return op >= Op::Load && op <= Op::AtomicCompareExchange; }
inline bool is_atomic(Op op) { return op >= Op::AtomicLoad && op <= Op::AtomicCompareExchange; }
inline bool is_store(Op op) { return op == Op::Store || op == Op::AtomicStore || op == Op::AsyncStore; }
inline bool writes_memory(Op op) {
  using enum Op;
  return is_store(op) || op == AsyncCopy || op == TileCopy || op == TensorCopy || op == StageBarrier ||
         op == CooperativeStore || (is_atomic(op) && op != AtomicLoad);
}
/// Whether it is an access that does not itself load or store values of its type.
inline bool is_special_access(Op op) {
  return op >= Op::MatrixLoad && op <= Op::CooperativeStore && op != Op::AsyncStore;
}
/// Whether a team of 32 threads does it together.
inline bool is_matrix_op(Op op) {
  return op == Op::MatrixLoad || op == Op::MatrixLoadTransposed || op == Op::MatrixProduct;
}
/// Whether its `immediate` is an index into Function::messages.
inline bool has_message(Op op) { return op == Op::Print || op == Op::Fail; }
/// Whether only lower() makes it, so that no kernel holds it as written.
inline bool is_lowered_only(Op op) {
  using enum Op;
  return op == DispatchIndex || op == DispatchSize || (op >= HalfToFloat && op <= FloatsToBFloats) ||
         op == AsyncStore || (op >= SharedAddress && op <= CooperativeStore) ||
         (op >= WarpgroupProduct && op <= CooperativeItems);
}
/// Families that passes treat alike. There is no "greater": its operands change places.
inline bool is_comparison(Op op) { return op >= Op::Equal && op <= Op::LessEqual; }
inline bool is_shift(Op op) { return op == Op::ShiftLeft || op == Op::ShiftRight; }
inline bool is_approximation(Op op) { return op >= Op::FastSin && op <= Op::FastDivide; }
/// Whether a float result of it may be rounded, so that rearranging it can change its value.
inline bool may_round(Op op) {
  return op == Op::Sqrt || op == Op::Cast || op == Op::MultiplyAdd || (op >= Op::Add && op <= Op::Divide);
}
inline bool is_loop(Op op) { return op == Op::Loop || op == Op::For; }
inline bool is_jump(Op op) { return op == Op::Break || op == Op::Continue || op == Op::Return; }

/// The arithmetic by which AtomicAdd to AtomicXor combine an item with their operand.
Op arithmetic_of(Op atomic);

/// What a driver may do with a float operation.
enum class Evaluation : std::uint8_t {
  AsWritten,
  Relaxed,  ///< It may reassociate, contract and fold it, as a C compiler's fast math does.
};

/// How often an If's condition holds.
enum class Likelihood : std::uint8_t {
  Unknown,
  Rare,           ///< It changes no result.
  Shortcut,       ///< The condition counts as false on a target without Target::has_shortcuts.
  AfterShortcut,  ///< There it counts as true.
};

/// Which threads a barrier joins and which memory it orders among them.
enum class Fence : std::uint8_t { AllMemory, SharedMemory };

}  // namespace treadle::ir

namespace treadle {

/// Whether the compiler unrolls a loop whose bounds are constants.
enum class Unroll : std::uint8_t { IfSmall, Always, Never };

/// What an access does when its index is out of range.
enum class Bounds : std::uint8_t {
  Checked,    ///< A load gives 0 and a store is dropped.
  Unchecked,  ///< The kernel promises that it never happens. The interpreter throws if it does.
  Clipped,    ///< As Checked, and the kernel means it, so the checker does not report it.
};

}  // namespace treadle
