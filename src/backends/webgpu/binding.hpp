// How a dispatch is put into a compute pass.
#pragma once

#include "backends/webgpu/context.hpp"

namespace treadle::webgpu {

/// The room that its parameters take in a uniform buffer.
std::uint64_t uniform_bytes_of(const backend::Dispatch& dispatch);
void append_parameters(std::vector<std::uint32_t>& uniforms, const backend::Dispatch& dispatch);

/// Binds its buffers, and `uniforms` for its parameters. The group serves any dispatch of that program on those
/// buffers.
Owned<WGPUBindGroup> bind_group(Context& context, const backend::Dispatch& dispatch, WGPUBuffer uniforms);

/// Its parameters start at byte `offset` of the group's uniforms.
void add_dispatch(const Context& context, WGPUComputePassEncoder pass, const backend::Dispatch& dispatch,
                  WGPUBindGroup group, std::uint32_t offset);

/// One that can also be put into an application's encoder.
std::unique_ptr<backend::Sequence> make_sequence(Context& context);

}  // namespace treadle::webgpu
