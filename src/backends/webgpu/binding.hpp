// How a dispatch is put into a compute pass.
#pragma once

#include "backends/webgpu/context.hpp"

namespace treadle::webgpu {

/// The room that its parameters take in a uniform buffer.
std::uint64_t uniform_bytes_of(const backend::Dispatch& dispatch);
void append_parameters(std::vector<std::uint32_t>& uniforms, const backend::Dispatch& dispatch);

/// Binds its buffers, and its parameters from an offset in `uniforms`.
Owned<WGPUBindGroup> bind_group(Context& context, const backend::Dispatch& dispatch, WGPUBuffer uniforms,
                                std::uint64_t offset);

void add_dispatch(const Context& context, WGPUComputePassEncoder pass, const backend::Dispatch& dispatch,
                  WGPUBindGroup group);

/// One that can also be put into an application's encoder.
std::unique_ptr<backend::Sequence> make_sequence(Context& context);

}  // namespace treadle::webgpu
