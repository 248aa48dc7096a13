#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "treadle/ir/function.hpp"

namespace treadle {

/// The form in which a device takes its kernels.
enum class Dialect : std::uint8_t {
  Ir,  ///< Run as it is.
  C,
  Cuda,
  Hip,
  Wgsl,          ///< As wgpu accepts it.
  StandardWgsl,  ///< As browsers do.
};

/// What the compiler knows of a device.
struct Target {
  Dialect dialect = Dialect::Ir;
  std::uint32_t subgroup_size = 1;           ///< 1 without subgroups. 0 until the runtime has measured it.
  std::uint32_t max_workgroup_size = 1024;   ///< In threads.
  std::uint64_t shared_bytes = 48 << 10;     ///< Of all Shared arrays of a workgroup.
  std::uint32_t max_bindings = 256;          ///< Of buffers' segments in one dispatch.
  std::uint64_t segment_bytes = 1ULL << 62;  ///< The most that one binding holds; a power of two.
  bool has_f64 = true;                       ///< Without it, a kernel that uses f64 is refused.
  bool has_i64 = true;                       ///< Without it, 64-bit integers are emulated.
  bool has_atomics64 = true;                 ///< Without it, a kernel that uses them is refused.
  /// NVIDIA's instructions for matrices, asynchronous copies and minima that keep NaN, from compute capability 8.0.
  /// Without them all are lowered.
  bool has_tensor_cores = false;
  /// Whether multiply_add() is fused, and fast::exp2 and fast::divide are within 2 ULP. Some maths is then shorter.
  bool has_shortcuts = false;
  std::uint64_t loop_turns = 0;  ///< If not 0, the device silently ends all of a thread's loops after so many turns.
  /// Whether a WebGPU driver compiles a kernel again at each launch if its parameters alone decide a branch.
  bool compiles_parameters_in = false;

  bool is_wgsl() const { return dialect == Dialect::Wgsl || dialect == Dialect::StandardWgsl; }
};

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
  bool wide_index = false;          ///< Whether Index has 64 bits.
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
