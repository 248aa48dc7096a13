#include "backends/webgpu/binding.hpp"

#include <cstring>

#include "base/lists.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::webgpu {
namespace {

WGPUBindGroupEntry buffer_entry(std::size_t binding, WGPUBuffer buffer, std::uint64_t size) {
  return {nullptr, static_cast<std::uint32_t>(binding), buffer, 0, size, nullptr, nullptr};
}

class EncodableSequence : public backend::Sequence {
 public:
  explicit EncodableSequence(Context& context) : context_(context) {}

  bool encode(void* encoder, std::span<const backend::Dispatch> dispatches) override {
    std::vector<std::uint32_t> parameters;
    for (const backend::Dispatch& dispatch : dispatches) append_parameters(parameters, dispatch);
    const std::scoped_lock lock(context_);
    if (parameters != parameters_) bind(dispatches, std::move(parameters));
    const Api& wgpu = context_.wgpu;
    const auto pass = own(wgpu, wgpu.CommandEncoderBeginComputePass(static_cast<WGPUCommandEncoder>(encoder), nullptr));
    std::uint32_t offset = 0;
    for (std::size_t k = 0; k < dispatches.size(); ++k) {
      add_dispatch(context_, pass.get(), dispatches[k], groups_[k].get(), offset);
      offset += static_cast<std::uint32_t>(uniform_bytes_of(dispatches[k]));
    }
    wgpu.ComputePassEncoderEnd(pass.get());
    context_.check("encode a plan");
    return true;
  }

 private:
  // New values get a new buffer, since nothing tells when the application has submitted what reads the old one.
  void bind(std::span<const backend::Dispatch> dispatches, std::vector<std::uint32_t> parameters) {
    const std::uint64_t bytes = 4 * parameters.size();
    const Owned<WGPUBuffer> uniforms = context_.make_buffer(bytes, WGPUBufferUsage_Uniform, true);
    std::memcpy(context_.wgpu.BufferGetMappedRange(uniforms.get(), 0, bytes), parameters.data(), bytes);
    context_.wgpu.BufferUnmap(uniforms.get());
    groups_ = map_list(
        dispatches, [&](const backend::Dispatch& dispatch) { return bind_group(context_, dispatch, uniforms.get()); });
    parameters_ = std::move(parameters);
  }

  Context& context_;
  std::vector<std::uint32_t> parameters_;
  std::vector<Owned<WGPUBindGroup>> groups_;
};

}  // namespace

std::uint64_t uniform_bytes_of(const backend::Dispatch& dispatch) {
  constexpr std::uint64_t alignment = 256;
  return round_up(4 * dispatch.parameters.size() + 1, alignment);
}

void append_parameters(std::vector<std::uint32_t>& uniforms, const backend::Dispatch& dispatch) {
  const std::size_t end = uniforms.size() + uniform_bytes_of(dispatch) / 4;
  for (const std::uint64_t parameter : dispatch.parameters) uniforms.push_back(static_cast<std::uint32_t>(parameter));
  uniforms.resize(end);
}

Owned<WGPUBindGroup> bind_group(Context& context, const backend::Dispatch& dispatch, WGPUBuffer uniforms) {
  std::vector entries = {buffer_entry(0, uniforms, uniform_bytes_of(dispatch))};
  for (const backend::Address& address : dispatch.buffers) {
    WGPUBuffer buffer = static_cast<const WebGpuStorage*>(address.storage)->buffer.get();
    entries.push_back(buffer_entry(entries.size(), buffer, WGPU_WHOLE_SIZE));
  }
  WGPUBindGroupLayout layout = static_cast<const WebGpuProgram*>(dispatch.program)->layout.get();
  const WGPUBindGroupDescriptor descriptor = {nullptr, {}, layout, entries.size(), entries.data()};
  auto group = own(context.wgpu, context.wgpu.DeviceCreateBindGroup(context.device(), &descriptor));
  context.check("bind a kernel's buffers");
  return group;
}

void add_dispatch(const Context& context, WGPUComputePassEncoder pass, const backend::Dispatch& dispatch,
                  WGPUBindGroup group, std::uint32_t offset) {
  constexpr std::uint64_t longest_grid_side = 65535;
  const Api& wgpu = context.wgpu;
  wgpu.ComputePassEncoderSetPipeline(pass, static_cast<const WebGpuProgram*>(dispatch.program)->pipeline.get());
  wgpu.ComputePassEncoderSetBindGroup(pass, 0, group, 1, &offset);
  const std::uint64_t rows = ceil_div(dispatch.workgroups, longest_grid_side);
  wgpu.ComputePassEncoderDispatchWorkgroups(pass, static_cast<std::uint32_t>(ceil_div(dispatch.workgroups, rows)),
                                            static_cast<std::uint32_t>(rows), 1);
}

std::unique_ptr<backend::Sequence> make_sequence(Context& context) {
  return std::make_unique<EncodableSequence>(context);
}

}  // namespace treadle::webgpu
