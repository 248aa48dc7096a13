#include "backends/vulkan/memory_block.hpp"

#include "treadle/base/arithmetic.hpp"

namespace treadle::vulkan {

MemoryBlock::MemoryBlock(const Context& context, U64 bytes, MemoryUse use) : context_(context) {
  const DeviceApi& vk = context.vk;
  const Flags usage =
      transfer_source | transfer_destination | (use == MemoryUse::Device ? storage_usage | address_usage : 0);
  buffer_ = context.make(vk.CreateBuffer, vk.DestroyBuffer, BufferCreateInfo{.bytes = bytes, .usage = usage},
                         "make a buffer");
  allocate(use);
  check(vk.BindBufferMemory(context.device, buffer(), memory_.get(), 0), "give a buffer its memory");
  if (use == MemoryUse::Device) {
    address_ = address_of(context, buffer());
    return;
  }
  void* start = nullptr;
  check(vk.MapMemory(context.device, memory_.get(), 0, whole_size, 0, &start), "map staging memory");
  mapped_ = static_cast<std::byte*>(start);
}

void MemoryBlock::allocate(MemoryUse use) {
  MemoryRequirements needs;
  context_.vk.GetBufferMemoryRequirements(context_.device, buffer(), &needs);
  const MemoryProperties& memory = context_.adapter.memory;
  const MemoryAllocateFlagsInfo flags = {.flags = use == MemoryUse::Device ? allocate_with_address : 0};
  Result result = out_of_device_memory;
  Handle allocation = nullptr;
  for (const U32 type : memory_types_for(context_.adapter, use)) {
    if ((needs.types >> type & 1) == 0 || needs.bytes > memory.heaps.at(memory.types.at(type).heap).bytes) continue;
    const MemoryAllocateInfo info = {.link = {.next = &flags}, .bytes = needs.bytes, .type = type};
    result = context_.vk.AllocateMemory(context_.device, &info, nullptr, &allocation);
    if (result != out_of_device_memory) break;
  }
  check(result, "allocate");
  memory_ = {allocation, {context_.device, context_.vk.FreeMemory}};
}

// Where memory is not coherent, the driver flushes each cache line of the range.
void MemoryBlock::invalidate(U64 bytes) const {
  constexpr U64 largest_non_coherent_atom = 256;
  const MappedMemoryRange range = {.memory = memory_.get(), .bytes = round_up(bytes, largest_non_coherent_atom)};
  check(context_.vk.InvalidateMappedMemoryRanges(context_.device, 1, &range), "read staging memory");
}

U64 address_of(const Context& context, Handle buffer) {
  const BufferDeviceAddressInfo info = {.buffer = buffer};
  return context.vk.GetBufferDeviceAddress(context.device, &info);
}

}  // namespace treadle::vulkan
