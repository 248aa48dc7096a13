#include "backends/vulkan/programs.hpp"

#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::vulkan {
namespace {

class PipelineBuilder {
 public:
  PipelineBuilder(const Context& context, Handle layout, const ir::Function& lowered)
      : context_(context),
        layout_(layout),
        code_(spirv::emit(lowered, context.capabilities.spirv)),
        entry_point_(entry_point(lowered)),
        doing_(concat("compile kernel ", lowered.name)),
        subgroup_size_(spirv::uses_subgroups(lowered) ? context.capabilities.properties.target.subgroup_size : 0) {}

  Digest key() const {
    const Properties2& device = context_.adapter.properties;
    Digest key;
    key.add("vulkan").add(std::string_view(device.pipeline_cache_id.data(), device.pipeline_cache_id.size()));
    return key.add(device.vendor)
        .add(device.device)
        .add(device.driver_version)
        .add(subgroup_size_)
        .add(spirv::bytes_of(code_));
  }

  Owned make_cache(std::string_view contents) const {
    return context_.make(vk_.CreatePipelineCache, vk_.DestroyPipelineCache,
                         PipelineCacheCreateInfo{.bytes = contents.size(), .data = contents.data()}, doing_);
  }

  std::string contents_of(Handle cache) const {
    std::size_t bytes = 0;
    check(vk_.GetPipelineCacheData(context_.device, cache, &bytes, nullptr), doing_);
    std::string contents(bytes, '\0');
    check(vk_.GetPipelineCacheData(context_.device, cache, &bytes, contents.data()), doing_);
    contents.resize(bytes);
    return contents;
  }

  Owned build(Handle cache) const {
    const Owned module = context_.make(vk_.CreateShaderModule, vk_.DestroyShaderModule,
                                       ShaderModuleCreateInfo{.bytes = 4 * code_.size(), .code = code_.data()}, doing_);
    ComputePipelineCreateInfo info = {
        .stage = {.stage = compute_shader, .module = module.get(), .entry_point = entry_point_.c_str()},
        .layout = layout_};
    const RequiredSubgroupSizeCreateInfo size = {.size = subgroup_size_};
    if (subgroup_size_ != 0) {
      info.stage.flags = require_full_subgroups;
      if (context_.capabilities.pins_subgroups) info.stage.link.next = &size;
    }
    Handle pipeline = nullptr;
    check(vk_.CreateComputePipelines(context_.device, cache, 1, &info, nullptr, &pipeline), doing_);
    return {pipeline, {context_.device, vk_.DestroyPipeline}};
  }

 private:
  const Context& context_;
  const DeviceApi& vk_ = context_.vk;
  Handle layout_;
  std::vector<U32> code_;
  std::string entry_point_;
  std::string doing_;
  U32 subgroup_size_;  ///< 0 if any will do.
};

}  // namespace

Owned make_pipeline_layout(const Context& context) {
  const PushConstantRange range = {.stages = compute_shader, .bytes = context.capabilities.spirv.push_bytes};
  return context.make(context.vk.CreatePipelineLayout, context.vk.DestroyPipelineLayout,
                      PipelineLayoutCreateInfo{.range_count = 1, .ranges = &range}, "make a pipeline layout");
}

std::unique_ptr<VulkanProgram> compile_program(const Context& context, Handle layout, const ir::Function& lowered,
                                               const backend::CodeCache& cache) {
  auto program = std::make_unique<VulkanProgram>(spirv::ArgumentLayout(lowered, context.capabilities.spirv.push_bytes));
  if (program->arguments.bytes > most_spilled_bytes) {
    throw UnsupportedError(concat("kernel ", lowered.name, " has ", byte_size(program->arguments.bytes),
                                  " of arguments, and Vulkan allows ", byte_size(most_spilled_bytes)));
  }
  // Linux's drivers time a submission as a whole, and AMD's may allow it two seconds. NVIDIA's own preempts it instead.
  program->may_run_long = context.adapter.driver.id != nvidia_driver && lowered.any_node([](const ir::Node& node) {
    return node.op == ir::Op::Loop || node.op == ir::Op::For;
  });
  const PipelineBuilder builder(context, layout, lowered);
  const std::string kept = cache(builder.key(), [&] {
    const Owned fresh = builder.make_cache("");
    program->pipeline = builder.build(fresh.get());
    return builder.contents_of(fresh.get());
  });
  if (!program->pipeline) program->pipeline = builder.build(builder.make_cache(kept).get());
  return program;
}

}  // namespace treadle::vulkan
