#include "backends/webgpu/driver.hpp"

#include "backends/webgpu/binding.hpp"
#include "base/text.hpp"
#include "treadle/codegen/source.hpp"

namespace treadle::webgpu {
namespace {

std::vector<WGPUBindGroupLayoutEntry> layout_entries(const ir::Function& lowered) {
  std::vector<WGPUBindGroupLayoutEntry> entries;
  const auto add = [&](WGPUBufferBindingType type) {
    WGPUBindGroupLayoutEntry entry{};
    entry.binding = static_cast<std::uint32_t>(entries.size());
    entry.visibility = WGPUShaderStage_Compute;
    entry.buffer.type = type;
    entry.buffer.hasDynamicOffset = type == WGPUBufferBindingType_Uniform ? 1 : 0;
    entries.push_back(entry);
  };
  add(WGPUBufferBindingType_Uniform);
  for (const bool is_written : written_bindings(lowered)) {
    add(is_written ? WGPUBufferBindingType_Storage : WGPUBufferBindingType_ReadOnlyStorage);
  }
  return entries;
}

}  // namespace

WebGpuDriver::WebGpuDriver(std::unique_ptr<Context> context, const Capabilities& capabilities)
    : properties_(capabilities.properties), counts_loops_(capabilities.counts_loops), context_(std::move(context)) {
  const std::scoped_lock lock(*context_);
  queue_ = std::make_unique<SharedQueue>(*context_, capabilities);
}

std::unique_ptr<backend::Storage> WebGpuDriver::allocate(std::uint64_t bytes) {
  const std::scoped_lock lock(context());
  auto storage = std::make_unique<WebGpuStorage>();
  storage->buffer = context_->make_buffer(bytes, storage->usage);
  return storage;
}

// wgpu-native does not hand out machine code; the Vulkan driver keeps a cache of its own.
std::unique_ptr<backend::Program> WebGpuDriver::compile(const ir::Function& lowered,
                                                        const backend::CodeCache& /*cache*/) {
  const std::string source = generate_source(lowered, Dialect::Wgsl);
  const std::string symbol = entry_point(lowered);
  const std::string doing = concat("compile kernel ", lowered.name);
  const Api& wgpu = context_->wgpu;
  WGPUDevice device = context_->device();
  const std::scoped_lock lock(context());

  WGPUShaderSourceWGSL text = {{nullptr, WGPUSType_ShaderSourceWGSL}, view_of(source)};
  const WGPUShaderModuleDescriptor module_descriptor = {&text.chain, {}};
  // Lowering has guarded the accesses. wgpu would clamp each again.
  const auto checks = counts_loops_ ? WGPUShaderRuntimeChecks_ForceLoopBounding : WGPUShaderRuntimeChecks_None;
  const auto module = own(wgpu, wgpu.DeviceCreateShaderModuleTrusted(device, &module_descriptor, checks));
  context_->check(doing);

  auto program = std::make_unique<WebGpuProgram>();
  const std::vector<WGPUBindGroupLayoutEntry> entries = layout_entries(lowered);
  const WGPUBindGroupLayoutDescriptor group_descriptor = {nullptr, {}, entries.size(), entries.data()};
  program->layout = own(wgpu, wgpu.DeviceCreateBindGroupLayout(device, &group_descriptor));
  WGPUBindGroupLayout group = program->layout.get();
  const WGPUPipelineLayoutDescriptor layout_descriptor = {nullptr, {}, 1, &group, 0};
  const auto layout = own(wgpu, wgpu.DeviceCreatePipelineLayout(device, &layout_descriptor));
  context_->check(doing);

  const WGPUComputePipelineDescriptor descriptor = {
      nullptr, {}, layout.get(), {nullptr, module.get(), view_of(symbol), 0, nullptr}};
  program->pipeline = own(wgpu, wgpu.DeviceCreateComputePipeline(device, &descriptor));
  context_->check(doing);
  return program;
}

std::unique_ptr<backend::Sequence> WebGpuDriver::make_sequence(std::span<const backend::Dispatch> /*dispatches*/) {
  return webgpu::make_sequence(context());
}

}  // namespace treadle::webgpu
