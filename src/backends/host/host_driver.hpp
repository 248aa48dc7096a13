// What the CPU back end and the interpreter share: host memory, and a queue with a thread of its own.
#pragma once

#include "treadle/runtime/backend.hpp"

namespace treadle::host {

struct HostDispatch {
  std::vector<void*> buffers;
  std::vector<std::uint64_t> parameters;
  std::uint32_t workgroups = 0;
  bool is_brief = false;  ///< It is not worth sharing out among threads.
};

class HostProgram : public backend::Program {
 public:
  /// Runs the dispatch to its end. Gives the message of a fault, if it finds one.
  virtual std::string run(const HostDispatch& dispatch) const = 0;
  /// The machine code, if it has any. It runs the workgroups from `first` to below `end`.
  using Entry = void (*)(void* const* buffers, const std::uint64_t* parameters, std::uint32_t first, std::uint32_t end,
                         std::uint32_t workgroups);
  virtual Entry entry() const { return nullptr; }
  /// Whether it needs so little stack that an application's thread may run it.
  virtual bool fits_any_stack() const { return false; }
};

class HostDriver : public backend::Driver {
 public:
  std::unique_ptr<backend::Storage> allocate(std::uint64_t bytes) override;
  std::unique_ptr<backend::Storage> wrap(void* address, std::shared_ptr<void> owner) override;
  std::unique_ptr<backend::Queue> make_queue() override;
};

/// The memory of a storage that a HostDriver made.
std::byte* bytes_of(backend::Storage& storage);

}  // namespace treadle::host
