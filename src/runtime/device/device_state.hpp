#pragma once

#include <atomic>
#include <unordered_map>

#include "base/atomic_shared.hpp"
#include "base/background.hpp"
#include "base/fork.hpp"
#include "base/lru_cache.hpp"
#include "runtime/device/disk_cache.hpp"
#include "runtime/device/tuned_choices.hpp"
#include "runtime/memory/foreign_memory.hpp"
#include "runtime/memory/pool.hpp"
#include "runtime/stream/backlog.hpp"
#include "treadle/runtime/kernel.hpp"

namespace treadle {

class Ledger;
class ProfileLog;

/// One variant of a kernel, lowered. Its program exists once `building` is done.
struct CompiledKernel {
  std::unique_ptr<backend::Program> program;
  std::vector<std::uint32_t> bindings;  ///< The variant's bindings that it takes, in order.
  std::vector<ir::Parameter> parameters;
  std::unique_ptr<BackgroundTask> building;
  bool is_stand_in = false;  ///< It is interpreted until the real one has been built.
};

/// Where the kernels of a device opened with these options are kept between processes.
std::filesystem::path cache_folder(const DeviceOptions& options);

class DeviceState {
 public:
  DeviceState(std::unique_ptr<backend::Driver> driver, const DeviceInfo& info, DeviceOptions options);

  /// How many kernels stay in memory, as traced and as compiled. Each costs up to a few hundred KB, and on the CPU five
  /// of the process's 65,530 mappings. One that is dropped comes back from the disk cache.
  static constexpr std::size_t most_kernels = 512;

  /// Whether a fork has taken it from this process. Its driver must then not be called, even to free anything.
  bool is_lost() const {
    return generation_ != fork_generation() && (!properties.survives_fork || was_forked_mid_call());
  }
  /// Throws DeviceError if it is lost.
  void require_usable() const;

  /// Whoever launches it holds it until that work is done.
  std::shared_ptr<const CompiledKernel> compiled(const Kernel& kernel, const Variant& variant);
  /// The same if it has been lowered, and otherwise null.
  std::shared_ptr<const CompiledKernel> find_compiled(const Kernel& kernel, const Variant& variant);
  /// The same kernel for the driver's interpreter, ready to run. Null if the driver has none.
  std::shared_ptr<const CompiledKernel> interpreted(const Kernel& kernel, const Variant& variant);

  std::string message_of(std::uint32_t error_code);

  /// Held from order_use() until the work is on its queue. Otherwise another stream could follow that queue too soon.
  Mutex submitting;
  const std::unique_ptr<backend::Driver> driver;
  const DeviceOptions options;
  DeviceProperties properties;
  bool is_shared = false;  ///< It is what its name alone opens, with no options and no application's device behind it.
  const DiskCache disk;
  TunedChoices tuned{disk};
  LruCache<Kernel> traced{most_kernels};  ///< By a KernelCall's key.
  Pool pool;
  ForeignMemory foreign;
  Backlog backlog;  ///< Under `submitting`.
  /// Waits for other libraries' streams on behalf of memory that they give back. Under `submitting`.
  std::shared_ptr<backend::Queue> returns;
  std::weak_ptr<Ledger> ledger;
  AtomicShared<ProfileLog> profile;
  std::atomic<std::uint64_t> streams = 0;
  std::atomic<std::uint64_t> launches = 0;
  std::atomic<std::uint64_t> compiles = 0;
  std::atomic<std::uint64_t> disk_hits = 0;
  std::atomic<std::uint64_t> readbacks = 0;
  std::atomic<std::uint64_t> readback_bytes = 0;
  std::atomic<std::uint64_t> copied_bytes = 0;

 private:
  std::shared_ptr<CompiledKernel> describe(const ir::Function& lowered);
  std::string kept_on_disk(const Digest& key, const std::function<std::string()>& build);

  const unsigned generation_ = fork_generation();
  LruCache<std::shared_ptr<const CompiledKernel>> compiled_{most_kernels};
  Mutex mutex_;  ///< Guards the messages.
  std::unordered_map<std::uint32_t, std::string> messages_;
};

/// Makes `queue` wait for work on the memory from any other. The device's backlog is launched first, unless the work
/// is to join it and so stays behind it anyway. The caller holds DeviceState::submitting.
void order_use(Allocation& memory, const std::shared_ptr<backend::Queue>& queue, bool joins_backlog = false);

/// A block on loan from its device's pool, or from another library.
class Allocation {
 public:
  Allocation(std::shared_ptr<DeviceState> device, std::uint64_t bytes);
  Allocation(std::shared_ptr<DeviceState> device, Block foreign);
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  backend::Address address(std::uint64_t offset) const {
    const std::uint64_t segment_bytes = device->properties.target.binding.segment_bytes;
    return {block.segments[offset / segment_bytes].get(), offset % segment_bytes};
  }

  const std::shared_ptr<DeviceState> device;
  Block block;
  const std::shared_ptr<Poison>& poison = block.poison;
  bool was_used = false;  ///< By work that ran, as against work that was recorded. Under DeviceState::submitting.
  std::atomic<std::uint64_t> writes = 0;  ///< The launches and transfers so far that write to it.
  const bool is_foreign = false;
  /// Host code outside Treadle may touch it whenever no call is running.
  std::atomic<bool> is_shared_with_host = false;
};

}  // namespace treadle
