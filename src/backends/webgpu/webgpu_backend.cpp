#include "treadle/base/error.hpp"
#include "treadle/runtime/backend.hpp"

#ifdef TREADLE_HAS_WEBGPU
#include "backends/webgpu/adapters.hpp"
#include "backends/webgpu/queue.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/codegen/source.hpp"
#endif

namespace treadle::webgpu {
namespace {

#ifdef TREADLE_HAS_WEBGPU

std::vector<WGPUBindGroupLayoutEntry> layout_entries(const ir::Function& lowered) {
  std::vector<WGPUBindGroupLayoutEntry> entries;
  const auto add = [&](WGPUBufferBindingType type) {
    WGPUBindGroupLayoutEntry entry{};
    entry.binding = static_cast<std::uint32_t>(entries.size());
    entry.visibility = WGPUShaderStage_Compute;
    entry.buffer.type = type;
    entries.push_back(entry);
  };
  add(WGPUBufferBindingType_Uniform);
  const std::vector<ir::MemoryUse> uses = ir::memory_uses(lowered);
  for (std::size_t k = 0; k < uses.size(); ++k) {
    if (lowered.memories[k].space != ir::Space::Buffer) continue;
    add(uses[k].written || uses[k].atomic ? WGPUBufferBindingType_Storage : WGPUBufferBindingType_ReadOnlyStorage);
  }
  return entries;
}

class WebGpuDriver : public backend::Driver {
 public:
  WebGpuDriver(const Adapter& adapter, const Capabilities& capabilities)
      : properties_(capabilities.properties),
        context_(adapter.handle, capabilities.limits, capabilities.features),
        queue_(context_, capabilities.has_timestamps) {}

  DeviceProperties properties() const override { return properties_; }

  std::unique_ptr<backend::Storage> allocate(std::uint64_t bytes) override {
    const std::scoped_lock lock(context_.mutex);
    auto storage = std::make_unique<WebGpuStorage>();
    storage->buffer =
        context_.make_buffer(bytes, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst);
    return storage;
  }

  // wgpu-native does not hand out machine code; the Vulkan driver keeps a cache of its own.
  std::unique_ptr<backend::Program> compile(const ir::Function& lowered, const backend::CodeCache& /*cache*/) override {
    const std::string source = generate_source(lowered, Dialect::Wgsl);
    const std::string symbol = entry_point(lowered);
    const std::string doing = concat("compile kernel ", lowered.name);
    WGPUDevice device = context_.device();
    const std::scoped_lock lock(context_.mutex);

    const WGPUShaderSourceWGSL text = {{nullptr, WGPUSType_ShaderSourceWGSL}, view_of(source)};
    const WGPUShaderModuleDescriptor module_descriptor = {&text.chain, {}};
    const Owned<WGPUShaderModule> module(wgpu().DeviceCreateShaderModule(device, &module_descriptor));
    context_.check(doing);

    auto program = std::make_unique<WebGpuProgram>();
    const std::vector<WGPUBindGroupLayoutEntry> entries = layout_entries(lowered);
    const WGPUBindGroupLayoutDescriptor group_descriptor = {nullptr, {}, entries.size(), entries.data()};
    program->layout.reset(wgpu().DeviceCreateBindGroupLayout(device, &group_descriptor));
    WGPUBindGroupLayout group = program->layout.get();
    const WGPUPipelineLayoutDescriptor layout_descriptor = {nullptr, {}, 1, &group};
    const Owned<WGPUPipelineLayout> layout(wgpu().DeviceCreatePipelineLayout(device, &layout_descriptor));
    context_.check(doing);

    const WGPUComputePipelineDescriptor descriptor = {
        nullptr, {}, layout.get(), {nullptr, module.get(), view_of(symbol), 0, nullptr}};
    program->pipeline.reset(wgpu().DeviceCreateComputePipeline(device, &descriptor));
    context_.check(doing);
    return program;
  }

  std::unique_ptr<backend::Queue> make_queue() override { return webgpu::make_queue(queue_); }

 private:
  DeviceProperties properties_;
  Context context_;
  SharedQueue queue_;
};

std::vector<DeviceInfo> list() {
  return map_list(adapters(), [](const Adapter& adapter) { return adapter.info; });
}

std::unique_ptr<backend::Driver> open(unsigned index, const DeviceOptions& options) {
  const Adapter& adapter = adapters().at(index);
  return std::make_unique<WebGpuDriver>(adapter, capabilities_of(adapter, options));
}

#else

std::vector<DeviceInfo> list() { throw DeviceError("Treadle was built without wgpu-native's headers"); }
// Never reached, since there is no device to open, but a back end must have it.
std::unique_ptr<backend::Driver> open(unsigned /*index*/, const DeviceOptions& /*options*/) { return nullptr; }

#endif

backend::Backend describe() {
  return {.name = "webgpu",
          .rank = 3,
          .remedy =
              "It needs wgpu-native 27 at build and at run time (make demo fetches it) and a Vulkan driver (Debian, "
              "Ubuntu: apt install libvulkan1 mesa-vulkan-drivers).",
          .list = list,
          .open = open};
}

const backend::Registration registration(describe);

}  // namespace
}  // namespace treadle::webgpu
