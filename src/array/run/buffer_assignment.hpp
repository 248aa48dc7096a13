// Chooses the memory for the results of the steps in one launch.
//
// A result takes over an operand's memory (buffer donation) only if that operand will be gone once the step has run.
// The scheduler arranges for that, but it is checked here by counting: every reference to the node must come from a
// node that these steps free. So a reference that the scheduler could not see, such as another thread's, costs a copy
// and no more.
#pragma once

#include <unordered_map>

#include "array/schedule/schedule.hpp"

namespace treadle::lazy {

class BufferAssignment {
 public:
  /// `steps` are assigned in order, and their nodes stay pending until commit().
  BufferAssignment(std::span<const Step> steps, const Slots& slots, Stream& stream)
      : steps_(steps), slots_(slots), stream_(stream) {}

  const Slots& slots() const { return slots_; }

  /// Gives the next step its memory, with any copy that it starts from enqueued. A result for which `place` gives a
  /// buffer takes that.
  void assign_next(const std::function<std::optional<Buffer<>>(const Node&)>& place = nullptr);
  /// Whether the next step would start from a copy.
  bool next_needs_copy();
  /// Takes back the last assignment, which made no copy.
  void undo_last() { outputs_.pop_back(); }

  /// One for each of the step's results.
  const std::vector<Buffer<>>& outputs_of(std::size_t step) const { return outputs_[step]; }
  /// Of a node that is stored or that an assigned step makes, or of a contiguous view of a stored one.
  Buffer<> items_of(Node& node) const;
  /// One for each Load and Store of one of the step's programs.
  std::vector<Buffer<>> buffers_of(const FusedProgram& program, std::size_t step) const;

  /// After the launch: makes the results Stored.
  void commit() const;
  /// After a launch that threw. The operands live on, and must not pass for whole if it had begun to overwrite them.
  void poison_overwritten(const std::exception& error) const;

 private:
  Buffer<> allocate(ItemType type, std::int64_t items) const;
  std::optional<Buffer<>> made_earlier(const Node& node) const;
  void release_operands_through(std::size_t step);
  bool is_donatable(Node& node);
  Buffer<> donated(const Buffer<>& memory);
  std::optional<Buffer<>> donor_for(const Step& step, const Node& result);
  bool may_overwrite(const Step& step, Node& input);
  Buffer<> overwritten(const Step& step, Node& input);

  std::span<const Step> steps_;
  const Slots& slots_;
  Stream& stream_;
  std::vector<std::vector<Buffer<>>> outputs_;
  /// For each node, how many references to it the first `released_steps_` steps drop.
  std::unordered_map<const Node*, long> released_;
  std::size_t released_steps_ = 0;
  /// Operands' memory that holds outputs, and its count of writes before the launch.
  std::vector<std::pair<std::shared_ptr<Allocation>, std::uint64_t>> donated_;
};

}  // namespace treadle::lazy
