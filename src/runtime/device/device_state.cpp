#include "runtime/device/device_state.hpp"

#include <utility>

#include "base/system.hpp"
#include "base/system/path.hpp"
#include "base/text.hpp"
#include "runtime/device/registry.hpp"
#include "runtime/kernel/kernel_traced.hpp"
#include "runtime/stream/profile_log.hpp"
#include "treadle/base/byte_count.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace {

DeviceProperties properties_of(const backend::Driver& driver, const DeviceInfo& info, const DeviceOptions& options) {
  DeviceProperties properties = driver.properties();
  static_cast<DeviceInfo&>(properties) = info;
  Target& target = properties.target;
  if (options.subgroup_size == 1U) target.subgroup_size = 1;
  if (options.subgroup_size && options.subgroup_size != target.subgroup_size) {
    throw ArgumentError(
        concat(info.name, " cannot have subgroups of ", *options.subgroup_size,
               "; the interpreter takes any power of two up to 128, vulkan any size that its GPU has, and "
               "every device 1"));
  }
  if (options.standard_limits && !target.binding.by_words) {
    throw ArgumentError(concat("standard_limits is for WebGPU, not for ", info.name));
  }
  if (options.segment_bytes && target.binding.segment_bytes == BindingModel().segment_bytes) {
    throw ArgumentError(concat("segment_bytes is for WebGPU and Vulkan, not for ", info.name));
  }
  if (options.checking && !properties.finds_faults) {
    throw ArgumentError(concat("checking is for the interpreter, not for ", info.name));
  }
  if (const auto bytes = options.segment_bytes) {
    if (!std::has_single_bit(*bytes) || *bytes < 4096 || *bytes > target.binding.segment_bytes) {
      throw ArgumentError(
          concat("segment_bytes is ", *bytes, ", not a power of two from 4096 to ", target.binding.segment_bytes));
    }
    target.binding.segment_bytes = *bytes;
  }
  return properties;
}

std::uint64_t memory_limit(const DeviceOptions& options, const DeviceProperties& properties) {
  std::uint64_t limit = options.memory_limit.value_or(~0ULL);
  if (const auto text = options.memory_limit ? std::nullopt : system::environment("TREADLE_MEMORY_LIMIT")) {
    const std::optional<std::uint64_t> bytes = parse_byte_count(*text);
    if (!bytes) throw ArgumentError(concat("TREADLE_MEMORY_LIMIT is '", *text, "', not a number of bytes such as 4G"));
    limit = *bytes;
  }
  return std::min<std::uint64_t>(limit, properties.memory_bytes != 0 ? properties.memory_bytes : 1ULL << 40);
}

Digest key_of(const Kernel& kernel, const Variant& variant) {
  Digest key = kernel.traced().digest;
  key.add(variant.count_type ? size_of(*variant.count_type) : 0)
      .add(4 * variant.count_axes + (variant.small_sizes ? 2 : 0) + (variant.wide_index ? 1 : 0));
  if (variant.small_scalars != 0) key.add(variant.small_scalars);
  for (const Variant::Buffer& buffer : variant.buffers) {
    key.add(buffer.bindings << 2 | (buffer.aligned ? 2 : 0) | (buffer.aliased ? 1 : 0));
  }
  for (const std::uint16_t binding : variant.bindings) key.add(binding);
  return key;
}

}  // namespace

std::filesystem::path cache_folder(const DeviceOptions& options) {
  if (options.cache_folder) return system::path_of(*options.cache_folder);
  if (const auto folder = system::environment("TREADLE_CACHE_DIR")) return system::path_of(*folder);
  const auto user_folder = system::user_cache_folder();
  if (!user_folder) return "";
  std::filesystem::path folder = *user_folder / "treadle";
  // This folder is Treadle's own, so it may be closed to others. What they left in it fails the checks of each entry.
  std::error_code stays_unused;
  if (!system::is_private(folder))
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all, stays_unused);
  return folder;
}

DeviceState::DeviceState(std::unique_ptr<backend::Driver> driver, const DeviceInfo& info, DeviceOptions options)
    : driver(std::move(driver)),
      options(std::move(options)),
      properties(properties_of(*this->driver, info, this->options)),
      disk(cache_folder(this->options), this->options.cache_bytes),
      pool(*this->driver, properties, memory_limit(this->options, properties), !this->options.checking) {}

void DeviceState::require_usable() const {
  if (!is_lost()) return;
  // After a fork in the middle of a call, this throws with that reason.
  const ForkGuard guard;
  throw DeviceError(concat(properties.name, ": ", lost_to_fork));
}

std::shared_ptr<const CompiledKernel> DeviceState::compiled(const Kernel& kernel, const Variant& variant) {
  const Digest key = key_of(kernel, variant);
  if (auto found = compiled_.find(key)) return std::move(*found);
  // Other threads go on launching meanwhile. If one lowers the same kernel, the first to finish is kept.
  const auto began = ProfileLog::Clock::now();
  Variant chosen = variant;
  chosen.optimize = options.optimize;
  if (options.on_compile) options.on_compile(kernel.code(), properties.target, chosen);
  ir::Function lowered = lower(kernel.code(), properties.target, chosen, options.on_pass);
  const std::shared_ptr<CompiledKernel> result = describe(lowered);
  // It is counted for the call that needed it, and not for one during which it happens to finish.
  ++compiles;
  result->building = std::make_unique<BackgroundTask>([this, own = result.get(), lowered = std::move(lowered), began] {
    own->program = driver->compile(lowered, std::bind_front(&DeviceState::kept_on_disk, this));
    if (const auto log = profile.load()) log->add_compile(lowered.name, began);
  });
  return compiled_.keep(key, result);
}

std::shared_ptr<const CompiledKernel> DeviceState::find_compiled(const Kernel& kernel, const Variant& variant) {
  return compiled_.find(key_of(kernel, variant)).value_or(nullptr);
}

std::shared_ptr<const CompiledKernel> DeviceState::interpreted(const Kernel& kernel, const Variant& variant) {
  const Digest key = key_of(kernel, variant).add("interpreted");
  if (auto found = compiled_.find(key)) return std::move(*found);
  const ir::Function lowered = lower(kernel.code(), with_dialect(properties.target, Dialect::Ir), variant);
  const std::shared_ptr<CompiledKernel> result = describe(lowered);
  result->program = driver->interpret(lowered);
  if (!result->program) return nullptr;
  result->building = std::make_unique<BackgroundTask>([] {});
  result->building->finish();
  result->is_stand_in = true;
  return compiled_.keep(key, result);
}

std::shared_ptr<CompiledKernel> DeviceState::describe(const ir::Function& lowered) {
  auto result = std::make_shared<CompiledKernel>();
  result->parameters = lowered.parameters;
  for (const ir::Memory& memory : lowered.memories) {
    if (memory.space == ir::Space::Buffer) result->bindings.push_back(memory.argument);
  }
  const std::scoped_lock lock(mutex_);
  for (const std::string& message : lowered.messages) messages_.try_emplace(ir::error_code(message), message);
  return result;
}

std::string DeviceState::kept_on_disk(const Digest& key, const std::function<std::string()>& build) {
  if (auto kept = disk.find(key)) {
    ++disk_hits;
    return std::move(*kept);
  }
  std::string built = build();
  disk.keep(key, built);
  return built;
}

std::string DeviceState::message_of(std::uint32_t error_code) {
  const std::scoped_lock lock(mutex_);
  const auto found = messages_.find(error_code);
  return found == messages_.end() ? "a kernel wrote outside its buffers" : found->second;
}

Allocation::Allocation(std::shared_ptr<DeviceState> device, std::uint64_t bytes) : device(std::move(device)) {
  this->device->require_usable();
  this->device->foreign.release_finished();
  block = this->device->pool.take(bytes);
  if (block.poison.use_count() != 1 || !block.poison->is_certainly_sound()) block.poison = std::make_shared<Poison>();
}

Allocation::Allocation(std::shared_ptr<DeviceState> device, Block foreign)
    : device(std::move(device)), block(std::move(foreign)), was_used(true), is_foreign(true) {
  block.poison = std::make_shared<Poison>();
  this->device->foreign.release_finished();
}

Allocation::~Allocation() {
  if (device->is_lost()) {
    abandon(std::pair(device, std::move(block)));
  } else if (is_foreign) {
    device->foreign.retire(std::move(block));
  } else {
    device->pool.give_back(std::move(block));
  }
}

void order_use(Allocation& memory, const std::shared_ptr<backend::Queue>& queue, bool joins_backlog) {
  Block& block = memory.block;
  const bool is_same_queue = !block.last_queue.owner_before(queue) && !queue.owner_before(block.last_queue);
  if (!joins_backlog || (!is_same_queue && !block.last_queue.expired())) memory.device->backlog.launch_all();
  if (is_same_queue) return;
  const std::shared_ptr<backend::Queue> earlier = std::exchange(block.last_queue, queue).lock();
  if (earlier) queue->follow(*earlier);
}

}  // namespace treadle
