#pragma once

#include "backends/vulkan/context.hpp"
#include "treadle/runtime/backend.hpp"

namespace treadle::vulkan {

struct VulkanProgram : backend::Program {
  explicit VulkanProgram(spirv::ArgumentLayout arguments) : arguments(std::move(arguments)) {}

  spirv::ArgumentLayout arguments;
  Owned pipeline;
  /// Whether a few of its workgroups may take much of the time that the system allows one submission.
  bool may_run_long = false;
};

/// The most bytes of a dispatch's arguments that can lie in memory: what one vkCmdUpdateBuffer writes.
inline constexpr U32 most_spilled_bytes = 64 << 10;

/// The layout of every pipeline: push constants and nothing else.
Owned make_pipeline_layout(const Context& context);

/// Each kernel has a pipeline cache of its own on disk, so that entries come and go as other back ends' do.
std::unique_ptr<VulkanProgram> compile_program(const Context& context, Handle layout, const ir::Function& lowered,
                                               const backend::CodeCache& cache);

}  // namespace treadle::vulkan
