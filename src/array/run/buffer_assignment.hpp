// Chooses the memory for the results of the steps in one launch.
//
// A result takes over an operand's memory (buffer donation) only if that operand will be gone once the step has run.
// The scheduler arranges for that, but it is checked here by counting: every reference to the node must come from a
// node that these steps free. So a reference that the scheduler could not see, such as another thread's, costs a copy
// and no more.
#pragma once

#include "array/schedule/schedule.hpp"

namespace treadle::lazy {

/// Finds which nodes will be gone once some results are stored and let go of their operands.
class Liveness {
 public:
  /// A result that something else holds, such as its slot, is never walked through.
  void release_operands_of(const Node& result);
  /// Whether all of the node's owners, but for so many, will have let go of it.
  bool will_be_dead(const Node& node, long other_owners) const;

 private:
  const std::uint64_t walk_ = Mark::new_walk();  ///< A node's mark counts the references that are dropped.
};

class BufferAssignment {
 public:
  /// `steps` are assigned in order, and their nodes stay pending until commit().
  BufferAssignment(std::span<const Step> steps, const Slots& slots, Stream& stream)
      : steps_(steps), slots_(slots), stream_(stream) {}

  const Slots& slots() const { return slots_; }

  Buffer<> allocate(ItemType type, std::int64_t items) const;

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
  SmallList<Buffer<>, 8> buffers_of(const FusedProgram& program, std::size_t step) const;

  /// What the launch did with the results of steps that are Step::is_internal.
  enum class Internal : std::uint8_t { Stored, Dropped };
  /// After the launch: makes the results Stored.
  void commit(Internal internal = Internal::Stored) const;
  /// After a launch that threw. The operands live on, and must not pass for whole if it had begun to overwrite them.
  void poison_overwritten(const std::exception& error) const;

 private:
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
  Liveness liveness_;  ///< After the first `released_steps_` steps.
  std::size_t released_steps_ = 0;
  /// Operands' memory that holds outputs, and its count of writes before the launch.
  std::vector<std::pair<std::shared_ptr<Allocation>, std::uint64_t>> donated_;
};

}  // namespace treadle::lazy
