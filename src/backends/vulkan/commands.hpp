#pragma once

#include "backends/vulkan/memory_block.hpp"
#include "backends/vulkan/programs.hpp"
#include "backends/vulkan/storage.hpp"

namespace treadle::vulkan {

/// What all dispatches of a device pass their arguments through.
struct ArgumentChannel {
  explicit ArgumentChannel(const Context& context)
      : layout(make_pipeline_layout(context)), spilled(context, 2ULL * most_spilled_bytes, MemoryUse::Device) {}

  Owned layout;
  /// Arguments past the push constants are written here by a command, and so need no memory that must outlive a
  /// recording. Dispatches take turns at its halves, so that each such write can share its predecessor's barrier.
  MemoryBlock spilled;
};

/// What else may be running on the queue when a command buffer starts.
enum class Company : std::uint8_t {
  None,         ///< The host has seen all earlier work finish, and the submission makes its writes visible.
  Own,          ///< Treadle's commands.
  Application,  ///< Any commands, and any may follow.
};

/// Records into a command buffer that has been begun. Each command waits for the one before it, and the first for its
/// company. After finish(), the host can read what was copied. Each barrier at an end adds microseconds to a short
/// call.
class Commands {
 public:
  Commands(const Context& context, const ArgumentChannel& arguments, Handle buffer, Company company);

  Handle buffer() const { return buffer_; }

  void dispatch(const backend::Dispatch& dispatch);
  void copy(BufferPlace to, BufferPlace from, U64 bytes);
  void write_timestamp(Handle pool, U32 query) const;
  void finish() const;

 private:
  void barrier(Flags earlier_stages, Flags earlier_accesses, Flags later_stages, Flags later_accesses) const;
  void follow_last_command();
  void pass_arguments(const spirv::ArgumentLayout& layout, const backend::Dispatch& dispatch);

  const DeviceApi& vk_;
  const ArgumentChannel& arguments_;
  Handle buffer_;
  Company company_;
  Handle pipeline_ = nullptr;
  bool has_command_ = false;
  bool has_copy_ = false;
  U32 spills_ = 0;
  std::vector<std::byte> bytes_;  ///< Of a dispatch's arguments.
};

}  // namespace treadle::vulkan
