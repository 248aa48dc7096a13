#include "array/run/bound_program.hpp"
#include "array/run/loop_nest.hpp"
#include "base/lists.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/reduce/folds.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::lazy {
namespace {

/// What one thread of the pool takes at a time.
constexpr std::uint64_t items_in_reduced_tile = 1 << 14;
/// reduce_along() cuts a longer row into bands, whose sums are more accurate.
constexpr std::uint64_t longest_folded_row = 1 << 16;

class ReductionNest {
 public:
  ReductionNest(const Step& step, const Axis& axis, const BufferAssignment& memory, Stream& stream)
      : step_(step),
        axis_(axis),
        stream_(stream),
        op_(memory.slots().operation(step.stage).typed_monoid()),
        source_(step.sources[0], memory, 0),
        sink_(step.sink.value(), memory, 0) {}

  void fold_each_row() const {
    const std::uint64_t tile_rows = ceil_div(items_in_reduced_tile, axis_.shape[1]);
    const Param tile = Param::uindex(tile_rows);
    call("reduce_rows").with(tile).launch(stream_, ceil_div(axis_.shape[0], tile_rows), {1}, [&] {
      const Value<UIndex> first = global_index<UIndex>() * tile.get();
      for_(first, minimum(first + tile.get(), rows_.get()), [&](const Value<UIndex>& row) {
        const Value<UIndex> start = row * length_.get();
        const auto item = [&](const Tuple& column) {
          const RowPosition in_row = {start, column[0]};
          return source_.emit({start + column[0]}, &in_row);
        };
        sink_.emit(
            joined({row}, primitives::fold_in_sequence(op_, item, 0, length_.get(), is_costly(source_.program))));
      });
    });
  }

  // The lanes take rows that are a period apart.
  void fold_rows_side_by_side() const {
    const auto length = static_cast<std::int64_t>(axis_.shape[1]);
    const std::uint64_t rows_apart = period_of(step_, length) / length;
    const std::uint64_t tile_rows = rows_apart * primitives::most_lines_across;
    const Param apart = Param::uindex(rows_apart);
    call("reduce_across").with(apart).launch(stream_, ceil_div(axis_.shape[0], tile_rows), {1}, [&] {
      const Value<UIndex> first = global_index<UIndex>() * apart.get() * primitives::most_lines_across;
      const Value<UIndex> end = minimum(first + apart.get() * primitives::most_lines_across, rows_.get());
      for_(first, minimum(first + apart.get(), end), [&](const Value<UIndex>& top) {
        primitives::fold_across(
            op_.identity, ceil_div(end - top, apart.get()), length_.get(), is_costly(source_.program),
            [&](const Tuple& total, const Value<UIndex>& line, const Value<UIndex>& column) {
              return op_(total, source_.emit({top * length_.get() + column + line * (apart.get() * length_.get())}));
            },
            [&](const Value<UIndex>& line, const Tuple& total) {
              sink_.emit(joined({top + line * apart.get()}, total));
            });
      });
    });
  }

 private:
  KernelCall call(std::string_view name) const {
    KernelCall listed(name);
    listed.with(source_, sink_, op_, rows_, length_, items_);
    return listed;
  }

  const Step& step_;
  const Axis& axis_;
  Stream& stream_;
  TypedMonoid op_;
  BoundProgram source_;
  BoundProgram sink_;
  Param rows_ = Param::uindex(axis_.shape[0]);
  Param length_ = Param::uindex(axis_.shape[1]);
  Param items_ = Param::uindex(axis_.shape[0] * axis_.shape[1]);  ///< It widens the UIndex if need be.
};

}  // namespace

bool reduce_as_loop_nest(const Step& step, const BufferAssignment& memory, Stream& stream) {
  const auto* reduction = memory.slots().operation(step.stage).as<Reduction>();
  const DeviceProperties& device = stream.device().properties();
  if (reduction == nullptr || !primitives::is_sequential(device)) return false;
  const Axis& axis = reduction->axis;
  const FusedProgram& source = step.sources[0];
  const std::uint64_t length = axis.shape[1];
  if (axis.shape[2] != 1 || length == 0 || length > longest_folded_row ||
      axis.shape[0] < 4 * primitives::core_count(device) || source.filtered || source.space.count) {
    return false;
  }
  if (length < least_folded_row) return ReductionNest(step, axis, memory, stream).fold_rows_side_by_side(), true;
  if (source.rows.length % static_cast<std::int64_t>(length) != 0) return false;
  return ReductionNest(step, axis, memory, stream).fold_each_row(), true;
}

}  // namespace treadle::lazy
