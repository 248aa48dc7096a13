// A program's axes, and its accesses as affine maps of their coordinates.
//
// A kernel runs over flat positions. Each strided access would have to divide that position by its own lengths, so the
// accesses on one position share one set of axes: the coarsest that refines all their shapes. The position is divided
// once, and each access is then a sum of coordinates times strides. For example, in `a[:, :, None] + b[:, None, :]` the
// merged shapes are (I*J, K) and (I, J, K), and both use the axes (I, J, K). A reshape that cuts across those axes, or
// a position that a gather has read, gets axes of its own.
#pragma once

#include "array/schedule/program.hpp"

namespace treadle::lazy {

/// Adds Coordinates, Locate and Affine instructions to a program. They get their numbers from finish().
class ProgramAxes {
 public:
  /// With `splits_loops`, positions are divided as such, and not by products and shifts: the CPU's compiler then takes
  /// the divisions out of its loops.
  ProgramAxes(FusedProgram& program, bool splits_loops) : program_(program), splits_loops_(splits_loops) {}

  /// The position that `layout` gives for the row-major position `input`. The layout is merged, and its lowest position
  /// is 0 or more.
  std::uint32_t map(std::uint32_t input, const ArrayLayout& layout);

  /// The inverse, for a nested and merged layout in an array of `size` items.
  struct Located {
    std::uint32_t coordinates;  ///< Its first value is whether the layout has the program's position.
    std::uint32_t position;     ///< The row-major position in the layout's shape. It is in range even if it has not.
  };
  Located locate(const ArrayLayout& layout, std::int64_t size);

  /// What map() or locate() gave, plus `offset`, and then through `next`, as one map with no further division.
  struct Composed {
    std::uint32_t position;
    std::int64_t offset;  ///< To be added to it.
    std::int64_t span;    ///< It is below this.
  };
  std::optional<Composed> compose(std::uint32_t position, std::int64_t offset, const ArrayLayout& next);

  /// Of what map() gave for the program's own position. Its length is 0 if it has no such form.
  Instruction::Repetition repetition_of(std::uint32_t position) const;

  /// About how many scalars finish() will add.
  std::size_t pending_scalars() const { return pending_scalars_; }

  /// Merges the axes and drops the maps that nothing uses. The program's results and stores must be in it.
  void finish();

 private:
  struct Frame {
    std::uint32_t input;
    std::uint32_t instruction;
    /// The positions that one step along each axis spans, ascending from 1. Each divides the next.
    Shape steps;
    std::optional<ArrayLayout> located{};
    std::int64_t span = 0;  ///< No position that it or one of its maps meets reaches this.
  };

  struct Map {
    std::size_t frame;
    std::uint32_t instruction;
    ArrayLayout layout;
  };

  std::size_t frame_for(std::uint32_t input, const ArrayLayout& layout);
  std::uint32_t add_map(std::size_t frame, const ArrayLayout& layout);
  void drop_unused_maps();
  void finish_frame(const Frame& frame);
  void finish_map(const Map& map);
  void note_rows(const Frame& frame);
  bool is_own(const Frame& frame) const { return frame.input == 0 || frame.input == quarter_; }
  bool is_narrow(const Frame& frame) const;

  FusedProgram& program_;
  bool splits_loops_;
  std::vector<Frame> frames_;
  std::vector<Map> maps_;
  std::uint32_t quarter_ = 0;
  std::size_t pending_scalars_ = 0;
};

// What those instructions compute. Coordinates come innermost first.

Tuple emit_coordinates(const Value<>& position, std::uint64_t axes, std::span<const Value<>> scalars, DType type);
Tuple emit_located(const Value<>& position, std::uint64_t axes, std::span<const Value<>> scalars);
Value<UIndex> emit_affine(const Tuple& coordinates, std::uint64_t axes, std::span<const Value<>> scalars);
/// Steps from -1 to this are compiled in, so that loads become vectors, with shuffles for interleaved channels.
inline constexpr std::int64_t longest_fixed_step = 4;
/// An Affine's position `offset` further along a row.
Value<UIndex> emit_along_row(const Value<UIndex>& first, std::int64_t step, const Value<>& offset,
                             std::span<const Value<>> scalars);
/// Equal for steps that emit_along_row() gives the same code.
constexpr std::int64_t step_class(std::int64_t step) {
  return step >= -1 && step <= longest_fixed_step ? step : longest_fixed_step + 1;
}

}  // namespace treadle::lazy
