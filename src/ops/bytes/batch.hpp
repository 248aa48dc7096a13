#pragma once

#include "treadle/array/stage.hpp"
#include "treadle/ops/bytes.hpp"

namespace treadle::bytes {

/// Throws unless it is uint8 with one axis.
void require_bytes(std::string_view caller, const Array& data);

/// Data and its offsets, on their way to an algorithm that takes Messages.
class Batch {
 public:
  using Work = std::function<void(Stream&, const Messages&, const StageData&)>;

  /// With `thread_each`, the work cannot share one message among threads.
  Batch(std::string name, Array data, Offsets offsets, bool thread_each = false);

  std::int64_t count() const { return offsets_ ? offsets_->size() - 1 : 1; }
  /// The shape of a result that has the shape `each` for one message.
  Shape shape(Shape each = {}) const;
  Place place() const;
  /// Adds its arrays to a stage's inputs, and gives what makes Messages of them in that stage's work.
  std::function<Messages(Stream&, const StageData&)> add_to(std::vector<Array>& inputs) const;
  /// `others` are the first of the work's inputs.
  std::vector<Array> run(std::vector<Stage::Output> outputs, double passes, Work work,
                         std::vector<Array> others = {}) const;

 private:
  std::string name_;
  Array data_;
  Offsets offsets_;
  bool thread_each_;
};

}  // namespace treadle::bytes
