#include "ops/bytes/batch.hpp"

#include "base/text.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/base/error.hpp"

namespace treadle::bytes {

void require_bytes(std::string_view caller, const Array& data) {
  if (data.dtype() != uint8) throw TypeError(concat(caller, ": takes uint8, not ", data.dtype().name()));
  if (data.ndim() != 1) {
    throw ArgumentError(concat(caller, ": takes one axis, not the shape ", shape_text(data.shape())));
  }
}

Batch::Batch(std::string name, Array data, Offsets offsets, bool thread_each)
    : name_(std::move(name)), data_(std::move(data)), offsets_(std::move(offsets)), thread_each_(thread_each) {
  require_bytes(name_, data_);
  if (!offsets_) return;
  if (offsets_->ndim() != 1 || offsets_->size() == 0) {
    throw ArgumentError(concat(name_,
                               ": offsets have one axis and one more entry than there are messages, not the shape ",
                               shape_text(offsets_->shape())));
  }
  if (is_float(offsets_->dtype().part) || offsets_->dtype() == bool_) {
    throw TypeError(concat(name_, ": offsets are integers, not ", offsets_->dtype().name()));
  }
}

Shape Batch::shape(Shape each) const {
  if (offsets_) each.insert(each.begin(), count());
  return each;
}

Place Batch::place() const { return common_place(name_, std::array{data_, offsets_.value_or(data_)}); }

std::function<Messages(Stream&, const StageData&)> Batch::add_to(std::vector<Array>& inputs) const {
  const std::size_t first = inputs.size();
  const bool counted = data_.is_counted();
  const std::uint64_t room = data_.capacity()[0];
  const std::uint64_t entries = offsets_ ? offsets_->size() : 0;
  inputs.push_back(data_);
  if (counted) inputs.push_back(item_count(data_));
  if (offsets_) inputs.push_back(*offsets_);
  return [=, last = inputs.size() - 1](Stream& stream, const StageData& given) {
    const Counted data = {given.inputs[first].slice(0, room), counted ? Count(given.inputs[first + 1], room) : room};
    return Messages(stream, data, entries == 0 ? std::nullopt : std::optional(given.inputs[last].slice(0, entries)));
  };
}

std::vector<Array> Batch::run(std::vector<Stage::Output> outputs, double passes, Work work,
                              std::vector<Array> others) const {
  const auto on_messages = [messages = add_to(others), work = std::move(work)](Stream& stream, const StageData& given) {
    work(stream, messages(stream, given), given);
  };
  return run_stage({.name = name_,
                    .inputs = std::move(others),
                    .outputs = std::move(outputs),
                    .work = on_messages,
                    .passes = passes,
                    .threads = thread_each_ ? static_cast<std::uint64_t>(count()) : 0});
}

}  // namespace treadle::bytes
