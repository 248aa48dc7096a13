#include "backends/vulkan/commands.hpp"

#include <cstring>

namespace treadle::vulkan {
namespace {

constexpr Flags own_stages = compute_stage | transfer_stage;
constexpr Flags own_writes = shader_write | transfer_write;
constexpr Flags own_accesses = own_writes | shader_read | transfer_read;

}  // namespace

Commands::Commands(const Context& context, const ArgumentChannel& arguments, Handle buffer, Company company)
    : vk_(context.vk),
      arguments_(arguments),
      buffer_(buffer),
      company_(context.handles.is_adopted ? Company::Application : company) {
  if (company_ == Company::Own) barrier(own_stages, own_writes, own_stages, own_accesses);
  if (company_ == Company::Application) barrier(all_commands, memory_write, own_stages, own_accesses);
}

void Commands::barrier(Flags earlier_stages, Flags earlier_accesses, Flags later_stages, Flags later_accesses) const {
  const GlobalBarrier accesses = {.earlier = earlier_accesses, .later = later_accesses};
  vk_.CmdPipelineBarrier(buffer_, earlier_stages, later_stages, 0, 1, &accesses, 0, nullptr, 0, nullptr);
}

void Commands::follow_last_command() {
  if (std::exchange(has_command_, true)) barrier(own_stages, own_writes, own_stages, own_accesses);
}

void Commands::finish() const {
  if (company_ == Company::Application) {
    barrier(own_stages, own_writes, all_commands | host_stage, memory_read | memory_write | host_read);
  } else if (has_copy_) {
    barrier(transfer_stage, transfer_write, host_stage, host_read);
  }
}

void Commands::dispatch(const backend::Dispatch& dispatch) {
  const auto& program = *static_cast<const VulkanProgram*>(dispatch.program);
  if (std::exchange(pipeline_, program.pipeline.get()) != program.pipeline.get()) {
    vk_.CmdBindPipeline(buffer_, compute_bind_point, pipeline_);
  }
  pass_arguments(program.arguments, dispatch);
  follow_last_command();
  vk_.CmdDispatch(buffer_, dispatch.workgroups, 1, 1);
}

void Commands::pass_arguments(const spirv::ArgumentLayout& layout, const backend::Dispatch& dispatch) {
  if (layout.bytes == 0) return;
  bytes_.assign(layout.bytes + sizeof(U64), {});
  for (std::size_t k = 0; k < layout.fields.size(); ++k) {
    const U64 value =
        k < layout.buffers ? device_address_of(dispatch.buffers[k]) : dispatch.parameters[k - layout.buffers];
    std::memcpy(&bytes_[layout.fields[k].offset], &value, size_of(layout.fields[k].type));
  }
  U32 pushed = layout.pushed_bytes;
  if (layout.spills()) {
    const U64 offset = U64{spills_++ % 2} * most_spilled_bytes;
    vk_.CmdUpdateBuffer(buffer_, arguments_.spilled.buffer(), offset, layout.bytes - pushed, &bytes_[pushed]);
    has_command_ = true;
    const U64 address = arguments_.spilled.address() + offset;
    std::memcpy(&bytes_[pushed], &address, sizeof address);
    pushed += sizeof address;
  }
  vk_.CmdPushConstants(buffer_, arguments_.layout.get(), compute_shader, 0, pushed, bytes_.data());
}

void Commands::copy(BufferPlace to, BufferPlace from, U64 bytes) {
  follow_last_command();
  has_copy_ = true;
  const BufferCopy region = {.from = from.offset, .to = to.offset, .bytes = bytes};
  vk_.CmdCopyBuffer(buffer_, from.buffer, to.buffer, 1, &region);
}

void Commands::write_timestamp(Handle pool, U32 query) const {
  vk_.CmdResetQueryPool(buffer_, pool, query, 1);
  vk_.CmdWriteTimestamp(buffer_, last_stage, pool, query);
}

}  // namespace treadle::vulkan
