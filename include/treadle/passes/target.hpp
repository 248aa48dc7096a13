#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "treadle/ir/function.hpp"

namespace treadle {

/// The form in which a device takes its kernels. Only the code generator tells them apart.
enum class Dialect : std::uint8_t {
  Ir,  ///< The back end interprets or translates it.
  C,
  Cuda,
  Hip,
  Wgsl,          ///< As wgpu accepts it.
  StandardWgsl,  ///< As browsers do.
  Spirv,         ///< For Vulkan 1.3. It is binary.
};

/// How a workgroup runs.
enum class Execution : std::uint8_t {
  Interpreted,  ///< The back end takes every type and operation, and checks each access itself.
  Serial,       ///< One host thread does all its work, so no barrier, subgroup call or thread number remains.
  Parallel,
};

/// The operations that a target need not have. Lowering builds each from others if it is missing.
struct Instructions {
  bool approximations = false;    ///< Op::FastSin to Op::FastDivide.
  bool half_conversions = false;  ///< Op::HalfToFloat and Op::FloatToHalf.
  bool reverse_bits = false;
  bool match = false;
  bool wrapping_shuffle = false;  ///< Op::Shuffle takes its lane modulo the subgroup's size.
  bool opaque_words = false;      ///< Op::Opaque of a u32.
  bool narrow_memory = true;      ///< Loads and stores of 8 and 16 bits. Without them, buffers are bound as words.
  bool vector_accesses = false;   ///< Loads and stores of 1, 2 or 4 words, on an aligned buffer of any type.
  bool vector_atomics = false;    ///< The same for atomic loads and stores.
  bool shared_vectors = false;    ///< Unchecked loads and stores of 2 or 4 items of a Shared array of u32.
  /// The size in bytes of the widest float that Op::AtomicAdd takes in each space: 0, 4 or 8.
  std::uint8_t buffer_float_adds = 0;
  std::uint8_t shared_float_adds = 0;
};

/// The matrix hardware that tiles use, beyond what Target::has_tensor_cores gives.
struct MatrixUnits {
  bool warpgroups = false;  ///< Hopper's products by four warps (wgmma), and its copies of whole tiles (TMA).
  bool fp8 = false;         ///< Op::MatrixProduct takes the 8-bit floats.
  /// Of the square cooperative matrices that multiply f16 and sum in f32, or 0 if there are none.
  std::uint8_t cooperative_side = 0;
  bool cooperative_bf16 = false;
  /// Whether each thread holds the same items of one as of a Matrix, in the order of NVIDIA's driver. Vulkan does not
  /// say, so the runtime tests the claim.
  bool cooperative_like_teams = false;
};

/// How a dispatch is given its buffers, parameters and workgroups.
struct BindingModel {
  /// Whether a binding is a whole segment, seen as words, and parameters are words too. Otherwise it is an address.
  bool by_words = false;
  bool folds_grid = false;                   ///< Into two dimensions, so that a few workgroups too many may run.
  std::uint32_t max_bindings = 256;          ///< Of buffers' segments in one dispatch.
  std::uint64_t segment_bytes = 1ULL << 62;  ///< The most that one allocation of the driver holds; a power of two.
};

/// Where a driver departs from the IR's meaning. Each of these but the last switches on a pass that works around it.
struct Quirks {
  bool varies_subgroups = false;           ///< It may choose their size and shape anew for each kernel.
  bool distrusts_writable_loads = false;   ///< It refuses a barrier that depends on a load from a writable binding.
  bool rejects_constant_overflow = false;  ///< It refuses constant expressions that overflow or index out of range.
  bool rearranges_floats = false;          ///< It reassociates and contracts float arithmetic.
  bool folds_floats = false;               ///< It takes x * 0, x - x and x / x for constants.
  bool folds_conversions = false;          ///< It drops a conversion that rounds if another undoes it.
  bool ignores_nan = false;                ///< It assumes that no float is NaN, infinite or a negative zero.
  bool approximates_division = false;      ///< Its f32 quotients and roots may be a few ULP off.
  bool approximates_f64_division = false;
  bool misrounds_f64 = false;         ///< Its Op::Rint and Op::Trunc of an f64 may be wrong.
  bool confuses_comparisons = false;  ///< It settles an unsigned comparison by a signed one of the same operands.
  bool assumes_positive_abs = false;  ///< Even of the lowest integer.
  bool loses_extended_sign = false;   ///< It takes an i32 that it has extended for positive.
  bool misreverses_bits = false;      ///< Of a 64-bit integer that it has shifted left.
  /// It compiles a kernel again at each launch if its parameters alone decide a branch.
  bool compiles_parameters_in = false;
  std::uint64_t loop_turns = 0;     ///< If not 0, it silently ends all of a thread's loops after so many turns.
  bool flushes_subnormals = false;  ///< On a GPU, it may take a subnormal float for 0.
};

/// What decides only speed.
struct Tuning {
  bool vectorizes_loops = false;    ///< Its compiler vectorises loops over threads, if their bodies are simple.
  bool is_shader_compiler = false;  ///< It budgets registers by itself, whatever Workgroup::residents asks.
  bool spares_registers = false;    ///< A thread may hold over a hundred sums without spilling.
  bool compiles_slowly = false;     ///< Long unrolled code takes it many seconds.
  bool waits_slowly = false;        ///< Each wait for the device costs a submission, so one should serve for two.
};

/// The parts of a Target as every device that takes a dialect has them.
struct DialectDefaults {
  Execution execution = Execution::Parallel;
  Instructions instructions{};
  BindingModel binding{};
  Quirks quirks{};
  Tuning tuning{};
};
const DialectDefaults& defaults_of(Dialect dialect);

/// What the compiler knows of a device: its capabilities, binding model, quirks and tuning. The dialect that it is
/// initialised with gives the later parts their first values, which a back end then adjusts.
struct Target {
  Dialect dialect = Dialect::Ir;

  std::uint32_t subgroup_size = 1;          ///< 1 without subgroups. 0 until the runtime has measured it.
  std::uint32_t max_workgroup_size = 1024;  ///< In threads.
  std::uint64_t shared_bytes = 48 << 10;    ///< Of all Shared arrays of a workgroup.
  bool has_f64 = true;                      ///< Without it, a kernel that uses f64 is refused.
  bool has_i64 = true;                      ///< Without it, 64-bit integers are emulated.
  bool has_atomics64 = true;                ///< Without it, a kernel that uses them is refused.
  /// NVIDIA's instructions for matrices, asynchronous copies and minima that keep NaN, from compute capability 8.0.
  /// Without them all are lowered.
  bool has_tensor_cores = false;
  /// Whether multiply_add() is fused, and fast::exp2 and fast::divide are within 2 ULP. Some maths is then shorter.
  bool has_shortcuts = false;
  MatrixUnits matrices{};
  Execution execution = defaults_of(dialect).execution;
  Instructions instructions = defaults_of(dialect).instructions;

  BindingModel binding = defaults_of(dialect).binding;
  Quirks quirks = defaults_of(dialect).quirks;
  Tuning tuning = defaults_of(dialect).tuning;

  bool is_interpreted() const { return execution == Execution::Interpreted; }
};

/// Whether the target has matrix hardware for tiles of `type`. That of f32 is TF32. The interpreter runs the kernels
/// that CUDA would.
bool has_matrix_units(const Target& target, DType type);

/// A target with the same limits and `has_` features, and all else as `dialect` gives it.
Target with_dialect(const Target& target, Dialect dialect);

/// A common device that takes the dialect, for compiling with none at hand. docs/reference/command.md gives each one's
/// figures.
Target typical_target(Dialect dialect);

/// The facts about one dispatch that its code is specialised on.
struct Variant {
  /// How the dispatch is given one buffer.
  struct Buffer {
    bool aligned = true;   ///< It starts at a multiple of 16 bytes.
    bool aliased = false;  ///< It overlaps another argument, and one of the two is written.
    /// The dispatch's bindings that hold its consecutive segments.
    std::uint16_t first_binding = 0;
    std::uint16_t bindings = 1;

    bool operator==(const Buffer&) const = default;
  };

  /// The kernel's arguments, then the count if it is on the device, then the report of failures and prints.
  std::vector<Buffer> buffers;
  /// Which binding each entry of the ranges above stands for. Buffers that share a segment share its binding.
  std::vector<std::uint16_t> bindings;
  std::optional<DType> count_type;  ///< U32 or U64 if the count is on the device.
  std::uint8_t count_axes = 1;      ///< Of a count on the device: 1 or 3.
  bool wide_index = false;          ///< Whether UIndex has 64 bits.
  /// Up to this, sums of a few positions still fit 32 bits.
  static constexpr std::uint64_t largest_small = 1 << 29;
  bool small_sizes = false;         ///< Whether the launch's threads and each buffer's items are no more than that.
  std::uint64_t small_scalars = 0;  ///< Bit k: whether scalar k is an Index or a UIndex of no greater magnitude.
  bool optimize = true;             ///< If not, only the passes that the target needs are run.

  /// Positions in `buffers`. The second needs a `count_type`.
  std::uint32_t report() const { return static_cast<std::uint32_t>(buffers.size() - 1); }
  std::uint32_t count_buffer() const { return report() - 1; }

  bool operator==(const Variant&) const = default;
};

/// Is shown the function as traced, and then after each pass.
using PassObserver = std::function<void(std::string_view pass, const ir::Function& function)>;

/// Optimises a kernel and rewrites all that the target lacks. In the result each buffer's `argument` is a binding, and
/// parameters are u32 or u64. Throws UnsupportedError if the kernel needs more than the target has.
ir::Function lower(const ir::Function& kernel, const Target& target, const Variant& variant,
                   const PassObserver& observer = nullptr);

}  // namespace treadle
