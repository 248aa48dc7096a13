#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "treadle/passes/target.hpp"

namespace treadle {

/// Primitives choose their form by it, and "auto" its device.
enum class DeviceKind : std::uint8_t {
  Gpu,
  EmulatedGpu,  ///< Runs a GPU's workgroups in software: lavapipe, the interpreter.
  Cpu,
};

/// What is known of a device without opening it.
struct DeviceInfo {
  std::string name{};         ///< What Device() takes, such as "cuda:0".
  std::string description{};  ///< Such as "NVIDIA H100".
  DeviceKind kind = DeviceKind::Gpu;
  bool survives_fork = false;  ///< As its back end says.
  /// For a back end's list: why it cannot run kernels, if it cannot. It keeps its index, and is reported as missing.
  std::string obstacle{};
  /// Its back end's Backend::rank, unless "auto" never picks it.
  std::optional<int> rank{};
};

/// A back end that lists no device on this machine, or one device that cannot run kernels.
struct MissingBackend {
  std::string name;
  std::string reason;  ///< What its driver or loader said.
  std::string remedy;  ///< What to install.
};

/// What `treadle devices` prints.
struct DeviceList {
  std::vector<DeviceInfo> devices;  ///< The one that "auto" picks comes first.
  std::vector<MissingBackend> missing;
};

/// Asks each back end for its devices, without opening them.
DeviceList list_devices();

/// What is known of a device once it is open.
struct DeviceProperties : DeviceInfo {
  Target target;                   ///< Its features, and its limits on a kernel.
  std::uint64_t memory_bytes = 0;  ///< 0 if the driver does not tell.
  /// About how many threads run at once.
  std::uint64_t resident_threads = 1;
  std::uint64_t max_dispatch = 0x7fffffff;  ///< Workgroups. A launch of more takes several dispatches.
  /// Whether a workgroup that has started keeps running while another waits for it.
  bool forward_progress = true;
  std::uint32_t copy_alignment = 1;  ///< Bytes, of the driver's own copy.
  /// Whether the back end itself watches any kernel for faults, as the interpreter does.
  bool finds_faults = false;
};

/// Most of these make a device stand in for a smaller or a different one.
struct DeviceOptions {
  /// On the interpreter any power of two up to 128, and on Vulkan any that the GPU has. 1 turns subgroups off anywhere.
  std::optional<std::uint32_t> subgroup_size{};
  /// WebGPU as a browser gives it by default: 8 bindings of 128 MiB, 16 KiB of workgroup memory, 256 threads, and no
  /// f64, i64 or subgroups.
  bool standard_limits = false;
  /// On WebGPU and Vulkan: a lower limit on one segment of a buffer. A power of two, 4,096 or more.
  std::optional<std::uint64_t> segment_bytes{};
  /// Makes UIndex 64 bits wide whatever the sizes.
  bool wide_index = false;
  /// In bytes. The default is TREADLE_MEMORY_LIMIT, or what the device has.
  std::optional<std::uint64_t> memory_limit{};
  /// The default is TREADLE_CACHE_DIR, or "treadle" in the user's cache folder. Empty turns the disk cache off.
  std::optional<std::string> cache_folder{};
  /// The most that the disk cache holds. What was used longest ago goes first.
  std::uint64_t cache_bytes = 1ULL << 30;
  /// On the interpreter: a launch fails at an access out of range, a data race or a read of unwritten memory.
  bool checking = false;
  /// If not, kernels are only lowered to what the device has. That tells a fault of the optimiser from any other.
  bool optimize = true;
  /// Receives each line that a kernel prints, in place of standard output. It must not use the device.
  std::function<void(const std::string& line)> on_print{};
  /// Is shown each kernel after each pass of the compiler. ir::to_text() gives a listing.
  PassObserver on_pass{};
  /// Called before each kernel is lowered, with what lower() is given.
  std::function<void(const ir::Function&, const Target&, const Variant&)> on_compile{};
};

/// Running totals since the device was opened.
struct Counters {
  std::uint64_t launches = 0;
  std::uint64_t compiles = 0;   ///< Kernels made ready that were not in memory.
  std::uint64_t disk_hits = 0;  ///< Of those, the ones whose machine code was on disk.
  std::uint64_t readbacks = 0;  ///< Reads to the host, each of which waited.
  std::uint64_t readback_bytes = 0;
  std::uint64_t copied_bytes = 0;  ///< By Stream::copy() within the device.
  std::uint64_t bytes_in_use = 0;  ///< Now, and next the most since reset_peak_bytes().
  std::uint64_t peak_bytes = 0;
  std::uint64_t pooled_bytes = 0;  ///< Free, and kept for reuse.
  std::uint64_t limit_bytes = 0;   ///< On those in use and those pooled together.
};

class DeviceState;

/// A handle to an open device. Copies share it, and any thread may use it.
class Device {
 public:
  /// The device that TREADLE_DEVICE names, or "auto".
  Device();
  /// "auto", "cuda", "vulkan", "webgpu", "cpu" or "interpreter", with an optional ":index". One name always gives one
  /// device. Throws ArgumentError for another name, and DeviceError, with what to install, if the device is missing.
  explicit Device(std::string_view name);
  /// Opens it anew, with buffers and kernels of its own.
  Device(std::string_view name, const DeviceOptions& options);

  /// They never change, and last as long as the device.
  const DeviceProperties& properties() const;
  /// In full, such as "cuda:0", even if it was opened as "auto".
  const std::string& name() const { return properties().name; }
  /// A snapshot, which waits for no work.
  Counters counters() const;

  /// Gives the pool's free memory back to the driver.
  void trim() const;
  /// Makes Counters::peak_bytes start again from the bytes in use.
  void reset_peak_bytes() const;

  /// Whether they share buffers. A device that was opened anew equals no other.
  bool operator==(const Device&) const = default;

  /// For the runtime's own use.
  explicit Device(std::shared_ptr<DeviceState> state) : state_(std::move(state)) {}
  const std::shared_ptr<DeviceState>& state() const { return state_; }

 private:
  std::shared_ptr<DeviceState> state_;
};

}  // namespace treadle
