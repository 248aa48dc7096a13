// Eager operations on a device, which wait in a table until one launch runs them all.
//
// They count as given to the stream when they are added: the table is the device's Backlog, so whatever else touches
// the device's memory launches it first.
#pragma once

#include "array/eager/operands.hpp"
#include "array/eager/statement_kernel.hpp"
#include "runtime/stream/stream_state.hpp"

namespace treadle::lazy::eager {

class StatementQueue : public Backlog::Deferred {
 public:
  /// Null if the device cannot run statements, as when its memory has no addresses. The stream outlives the queue.
  static std::unique_ptr<StatementQueue> make(Stream& stream);

  StatementQueue(Stream& stream, Buffer<> all_memory);
  StatementQueue(const StatementQueue&) = delete;
  StatementQueue& operator=(const StatementQueue&) = delete;
  ~StatementQueue() override;

  const Device& device() const { return stream_.device; }

  /// Of a buffer of such items on its device. It waits for any work on that which may fail, and gives no address if
  /// a statement cannot use the buffer.
  Memory memory_of(const Buffer<>& buffer, ItemType type) const;

  /// The shape has the form's number of axes. Gives false if the kernel had to start again with no forms, since it had
  /// too many.
  bool add(const std::shared_ptr<const StatementForm>& form, std::span<const std::int64_t> shape,
           std::span<const LoopOperand> operands);

 private:
  struct KnownForm {
    std::shared_ptr<const StatementForm> form;
    std::uint64_t used_at;
  };

  void launch() override;
  bool learn(const std::shared_ptr<const StatementForm>& form);
  void append(std::uint32_t label, std::span<const std::int64_t> shape, std::span<const LoopOperand> operands);
  void hold(Allocation& memory);
  void plan();

  StreamState& stream_;
  const Buffer<> all_memory_;
  const Buffer<std::uint32_t> table_;
  const Buffer<> report_;  ///< A launch needs one, though this never writes to it.
  const std::byte* table_address_;
  const std::uint32_t threads_;

  // DeviceState::submitting guards the rest.
  std::vector<std::uint32_t> words_;
  std::vector<std::shared_ptr<backend::Storage>> held_;  ///< The pool might otherwise free it before the launch.
  std::uint64_t batch_ = 0;
  std::uint64_t statements_ = 0;
  std::vector<KnownForm> forms_;
  PlannedLaunch planned_;  ///< It has no dispatch once the forms have changed.
  std::vector<std::shared_ptr<const CompiledKernel>> in_flight_;
};

}  // namespace treadle::lazy::eager
