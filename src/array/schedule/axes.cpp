// On a GPU, positions below 2^31 are handled in 32 bits, with each division as a product and a shift.
#include "array/schedule/axes.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/lists.hpp"
#include "treadle/lang/operators.hpp"

namespace treadle::lazy {
namespace {

using Op = Instruction::Op;

constexpr std::int64_t narrow_span = std::int64_t{1} << 31;

/// Appends an instruction's scalars to its program.
class ScalarWriter {
 public:
  ScalarWriter(FusedProgram& program, std::uint32_t instruction, std::int64_t span, bool has_32_bits)
      : program_(program), instruction_(program.instructions[instruction]) {
    instruction_.type = has_32_bits ? DType::U32 : DType::U64;
    // A UIndex argument this large makes the launch's UIndex wide.
    if (span >= narrow_span) program_.scalars.push_back(Param::uindex(span));
    program_.scalars.reserve(16);
    instruction_.first_scalar = static_cast<std::uint32_t>(program.scalars.size());
  }

  void add(std::uint64_t number) {
    program_.scalars.emplace_back(is_narrow() ? Scalar(static_cast<std::uint32_t>(number)) : Scalar(number));
  }

  void add_divisor(std::uint64_t divisor) {
    add(divisor);
    if (!is_narrow()) return;
    const auto shift = static_cast<unsigned>(std::bit_width(divisor - 1));
    add((((1ULL << shift) - divisor) << 32) / divisor + 1);
    add(shift);
  }

  void finish(std::uint64_t axes) {
    instruction_.axes = axes;
    program_.digest.add(axes << 1 | (is_narrow() ? 0 : 1));
  }

 private:
  bool is_narrow() const { return instruction_.type == DType::U32; }

  FusedProgram& program_;
  Instruction& instruction_;
};

/// Takes the scalars that a ScalarWriter appended, in their order.
class ScalarReader {
 public:
  explicit ScalarReader(std::span<const Value<>> scalars) : next_(scalars.begin()) {}

  Value<> take() { return *next_++; }

  /// The quotient and the remainder by the next divisor.
  std::pair<Value<>, Value<>> divide(const Value<>& number) {
    const Value<> divisor = take();
    Value<> quotient;
    if (divisor.type() == DType::U32) {
      const Value<> product = multiply_high(number, take()) + number;
      quotient = product >> take();
    } else {
      quotient = number / divisor;
    }
    return {quotient, number - quotient * divisor};
  }

 private:
  std::span<const Value<>>::iterator next_;
};

/// The union of `steps` and those of a shape, if each still divides the next.
std::optional<Shape> refined(Shape steps, const Shape& shape) {
  steps.reserve(4);
  std::int64_t step = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; step *= shape[axis]) find_or_append(steps, step);
  std::ranges::sort(steps);
  const auto is_cut_across = [](std::int64_t inner, std::int64_t outer) { return outer % inner != 0; };
  if (std::ranges::adjacent_find(steps, is_cut_across) != steps.end()) return std::nullopt;
  return steps;
}

/// How far a layout moves for one step of an axis that refines its own.
std::int64_t stride_for(const ArrayLayout& layout, std::int64_t step) {
  std::size_t axis = layout.shape.size() - 1;
  for (; axis != 0 && step >= layout.shape[axis]; --axis) step /= layout.shape[axis];
  return step * layout.strides[axis];
}

/// The same positions in the same order, with an axis cut in two wherever its steps add up to one of `inner`'s.
ArrayLayout cut_for(const ArrayLayout& outer, const ArrayLayout& inner) {
  const Shape steps = row_major_strides(inner.shape);
  ArrayLayout cut = {.offset = outer.offset};
  for (std::size_t axis = 0; axis < outer.shape.size(); ++axis) {
    const std::int64_t stride = outer.strides[axis];
    std::int64_t length = outer.shape[axis];
    for (const std::int64_t step : steps) {
      const std::int64_t part = stride != 0 && step % stride == 0 ? step / std::abs(stride) : 1;
      if (part == 1 || part >= length || length % part != 0) continue;
      cut.append(length / part, part * stride);
      length = part;
    }
    cut.append(length, stride);
  }
  return cut;
}

bool is_large_transpose(const ArrayLayout& layout) {
  const std::size_t axes = layout.shape.size();
  return axes >= 2 && std::abs(layout.strides[axes - 2]) == 1 && layout.strides.back() != 0 &&
         std::min(layout.shape[axes - 2], layout.shape.back()) >= 256;
}

}  // namespace

std::size_t ProgramAxes::frame_for(std::uint32_t input, const ArrayLayout& layout) {
  for (std::size_t k = 0; k < frames_.size(); ++k) {
    if (frames_[k].input != input || frames_[k].located) continue;
    if (layout.shape.size() == 1) return k;
    if (std::optional<Shape> steps = refined(frames_[k].steps, layout.shape)) {
      frames_[k].steps = std::move(*steps);
      return k;
    }
  }
  const std::uint32_t instruction = program_.add({.op = Op::Coordinates, .inputs = {input}});
  frames_.push_back({input, instruction, refined({}, layout.shape).value()});
  return frames_.size() - 1;
}

std::uint32_t ProgramAxes::add_map(std::size_t frame, const ArrayLayout& layout) {
  for (const Map& known : maps_) {
    if (known.frame == frame && known.layout == layout) return known.instruction;
  }
  program_.weight += 4 * static_cast<unsigned>(layout.shape.size());
  pending_scalars_ += 4 * layout.shape.size();
  const std::uint32_t instruction = program_.add({.op = Op::Affine, .inputs = {frames_[frame].instruction}});
  maps_.reserve(4);
  return maps_.emplace_back(Map{frame, instruction, layout}).instruction;
}

std::uint32_t ProgramAxes::map(std::uint32_t input, const ArrayLayout& layout) {
  // The four items that a thread takes together then share the arithmetic and the load.
  if (!splits_loops_ && input == 0 && layout.strides.back() == 0 && layout.shape.back() % 4 == 0) {
    if (quarter_ == 0) quarter_ = program_.add({.op = Op::Quarter, .inputs = {input}});
    ArrayLayout quarters = layout;
    quarters.shape.back() /= 4;
    return add_map(frame_for(quarter_, quarters), quarters);
  }
  return add_map(frame_for(input, layout), layout);
}

ProgramAxes::Located ProgramAxes::locate(const ArrayLayout& layout, std::int64_t size) {
  const std::uint32_t coordinates = program_.add({.op = Op::Locate, .inputs = {0}});
  frames_.push_back({.input = 0, .instruction = coordinates, .steps = {}, .located = layout, .span = size});
  return {coordinates, add_map(frames_.size() - 1, layout.inverse())};
}

std::optional<ProgramAxes::Composed> ProgramAxes::compose(std::uint32_t position, std::int64_t offset,
                                                          const ArrayLayout& next) {
  const auto first = std::ranges::find(maps_, position, &Map::instruction);
  if (first == maps_.end()) return std::nullopt;
  ArrayLayout shifted = first->layout;
  shifted.offset += offset;
  std::optional<ArrayLayout> both = shifted.through(next);
  if (!both && !frames_[first->frame].located) both = cut_for(shifted, next).through(next);
  if (!both) return std::nullopt;
  const std::int64_t lowest = both->lowest();
  both->offset -= lowest;
  const std::int64_t span = both->highest() + 1;
  const std::size_t frame = first->frame;
  if (frames_[frame].located) return Composed{add_map(frame, *both), lowest, span};
  const std::uint32_t input = frames_[frame].input;
  return Composed{both->is_contiguous() && (input == 0 || input != quarter_) ? input : map(input, both->merged()),
                  lowest, span};
}

Instruction::Repetition ProgramAxes::repetition_of(std::uint32_t position) const {
  const auto map = std::ranges::find(maps_, position, &Map::instruction);
  if (map == maps_.end() || !is_own(frames_[map->frame]) || frames_[map->frame].located || map->layout.offset != 0)
    return {};
  const auto& [shape, strides, offset] = map->layout;
  const std::size_t axis = std::ranges::find(strides, 0) - strides.begin();
  if (axis > 1 || axis == shape.size() || shape.size() > axis + 2) return {};
  const bool has_inner = shape.size() == axis + 2;
  const std::int64_t inner = has_inner ? shape.back() : 1;
  if ((has_inner && strides.back() != 1) || (axis == 1 && strides[0] != inner)) return {};
  return {shape[axis] * (frames_[map->frame].input == 0 ? 1 : 4), inner};
}

void ProgramAxes::drop_unused_maps() {
  SmallList<bool, 128> is_used;
  while (is_used.size() < program_.instructions.size()) is_used.push_back(false);
  for (const std::uint32_t result : program_.results) is_used[result] = true;
  for (std::size_t k = is_used.size(); k-- > 0;) {
    Instruction& instruction = program_.instructions[k];
    if (!is_used[k] && (instruction.op == Op::Affine || instruction.op == Op::Coordinates))
      instruction = {.op = Op::Zero};
    for (const std::uint32_t input : instruction.inputs) is_used[input] = true;
  }
  std::erase_if(maps_, [&](const Map& map) { return !is_used[map.instruction]; });
}

// A position that a gather has read follows no pattern, so its divisions stay in the loop.
bool ProgramAxes::is_narrow(const Frame& frame) const {
  return frame.span < narrow_span && (!splits_loops_ || program_.instructions[frame.input].op == Op::Clamp);
}

void ProgramAxes::finish_frame(const Frame& frame) {
  if (program_.instructions[frame.instruction].op == Op::Zero) return;
  ScalarWriter scalars(program_, frame.instruction, frame.span, is_narrow(frame));
  if (!frame.located) {
    for (std::size_t k = 1; k < frame.steps.size(); ++k) scalars.add_divisor(frame.steps[k] / frame.steps[k - 1]);
    return scalars.finish(1ULL << frame.steps.size());
  }
  const ArrayLayout& layout = *frame.located;
  const std::vector<std::size_t> by_stride = layout.axes_by_stride();
  std::uint64_t axes = 1ULL << by_stride.size();
  scalars.add(layout.lowest());
  for (std::size_t k = 0; k < by_stride.size(); ++k) {
    if (const std::int64_t stride = std::abs(layout.strides[by_stride[k]]); stride != 1) {
      axes |= 1ULL << k;
      scalars.add_divisor(stride);
    }
    scalars.add(layout.shape[by_stride[k]] - 1);
  }
  scalars.finish(axes);
}

void ProgramAxes::finish_map(const Map& map) {
  const Frame& frame = frames_[map.frame];
  const Shape strides = frame.located
                            ? Shape(map.layout.strides.rbegin(), map.layout.strides.rend())
                            : map_list(frame.steps, [&](std::int64_t step) { return stride_for(map.layout, step); });
  ScalarWriter scalars(program_, map.instruction, frame.span, is_narrow(frame));
  std::uint64_t axes = 1ULL << strides.size();
  scalars.add(map.layout.offset);
  for (std::size_t k = 0; k < strides.size(); ++k) {
    if (strides[k] == 0) continue;
    axes |= 1ULL << k;
    scalars.add(strides[k]);
  }
  scalars.finish(axes);
  if (is_own(frame)) program_.instructions[map.instruction].step = strides[0];
  if (is_own(frame) && frame.input != 0 && strides[0] != 0) program_.rows.length = 1;
  if (frame.input == 0 && !frame.located && is_large_transpose(map.layout))
    program_.transposed_row = map.layout.shape.back();
}

void ProgramAxes::note_rows(const Frame& frame) {
  Rows& rows = program_.rows;
  for (const std::int64_t step : frame.located ? frame.located->strides : frame.steps) {
    if (splits_loops_) find_or_append(rows.steps, std::abs(step));
  }
  if (!frame.located) {
    const std::int64_t length = frame.steps.size() > 1 ? frame.steps[1] * (frame.input == 0 ? 1 : 4) : 0;
    // The rows of a Locate cannot be cut shorter.
    rows.length = rows.locate && length % rows.length != 0 ? 1 : std::gcd(rows.length, length);
    return;
  }
  const ArrayLayout& layout = *frame.located;
  const std::vector<std::size_t> axes = layout.axes_by_stride();
  const std::int64_t length = axes.size() > 1 ? std::abs(layout.strides[axes[axes.size() - 2]]) : frame.span;
  const std::int64_t first = layout.lowest() % length;
  const std::int64_t end = first + layout.shape[axes.back()];
  const auto is_whole_rows = [&](std::size_t axis) { return layout.strides[axis] % length == 0; };
  const bool has_rows = std::abs(layout.strides[axes.back()]) == 1 && end <= length && !rows.locate &&
                        rows.length % length == 0 && std::all_of(axes.begin(), axes.end() - 1, is_whole_rows);
  rows = {has_rows ? length : 1, frame.instruction, first, end, std::move(rows.steps)};
}

void ProgramAxes::finish() {
  if (frames_.empty()) return;
  drop_unused_maps();
  for (Frame& frame : frames_) frame.steps.clear();
  for (const Map& map : maps_) {
    Frame& frame = frames_[map.frame];
    if (!frame.located) frame.steps = refined(std::move(frame.steps), map.layout.shape).value();
    frame.span = std::max({frame.span, map.layout.size(), map.layout.highest() + 1});
  }
  for (const Frame& frame : frames_) {
    finish_frame(frame);
    if (is_own(frame)) note_rows(frame);
  }
  for (const Map& map : maps_) finish_map(map);
}

Tuple emit_coordinates(const Value<>& position, std::uint64_t axes, std::span<const Value<>> scalars, DType type) {
  ScalarReader next(scalars);
  Tuple coordinates = {cast(position, type)};
  for (; axes > 3; axes >>= 1) {
    const auto [outer, inner] = next.divide(coordinates.back());
    coordinates.back() = inner;
    coordinates.push_back(outer);
  }
  return coordinates;
}

// The coordinates count from the lowest position, and are clamped so that they are safe to read at.
Tuple emit_located(const Value<>& position, std::uint64_t axes, std::span<const Value<>> scalars) {
  ScalarReader next(scalars);
  const Value<> lowest = next.take();
  Value<bool> is_inside = cast(position, lowest.type()) >= lowest;
  Value<> rest = cast(position, lowest.type()) - lowest;
  Tuple values;
  for (; axes > 1; axes >>= 1) {
    Value<> coordinate = std::exchange(rest, cast(0, lowest.type()));
    if ((axes & 1) != 0) std::tie(coordinate, rest) = next.divide(coordinate);
    const Value<> last = next.take();
    is_inside = is_inside && coordinate <= last;
    values.push_back(minimum(coordinate, last));
  }
  values.push_back(is_inside && rest == 0);
  return {values.rbegin(), values.rend()};
}

Value<UIndex> emit_affine(const Tuple& coordinates, std::uint64_t axes, std::span<const Value<>> scalars) {
  ScalarReader next(scalars);
  Value<> sum = next.take();
  for (auto coordinate = coordinates.end() - (std::bit_width(axes) - 1); axes > 1; axes >>= 1, ++coordinate) {
    if ((axes & 1) != 0) sum = sum + *coordinate * next.take();
  }
  return cast<UIndex>(sum);
}

Value<UIndex> emit_along_row(const Value<UIndex>& first, std::int64_t step, const Value<>& offset,
                             std::span<const Value<>> scalars) {
  if (step == 0) return first;
  if (step == -1) return first - offset;
  if (step > 0 && step <= longest_fixed_step) return first + offset * step;
  // A negative stride wraps around in its own type.
  const Value<>& stride = scalars[1];
  return cast<UIndex>(cast(first, stride.type()) + cast(offset, stride.type()) * stride);
}

}  // namespace treadle::lazy
