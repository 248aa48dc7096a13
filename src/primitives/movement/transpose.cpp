#include "treadle/primitives/transpose.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/indexing.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/common/readers.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/transform.hpp"
#include "treadle/primitives/workgroup.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle {
namespace {

/// With fewer rows or columns most of a tile would be empty, and the cache joins the reads anyway.
constexpr std::uint64_t least_tiled_side = 8;

/// A workgroup's square of the matrix.
class MatrixSquare {
 public:
  MatrixSquare(const Function& reader, const Function& writer, const Value<UIndex>& rows, const Value<UIndex>& columns,
               std::uint32_t side)
      : reader_(reader),
        writer_(writer),
        rows_(rows),
        columns_(columns),
        side_(side),
        top_(workgroup_index<UIndex>() / ceil_div(columns, side) * side),
        left_(workgroup_index<UIndex>() % ceil_div(columns, side) * side) {}

  void move_in_sequence() const {
    for_(left_, minimum(left_ + side_, columns_), [&](const Value<UIndex>& column) {
      for_(top_, minimum(top_ + side_, rows_),
           [&](const Value<UIndex>& row) { write(row, column, read(row, column)); });
    });
  }

  // Threads read along rows and write along columns. A spare item in each row keeps a column out of one bank.
  void move_through_shared(std::uint32_t threads) const {
    const std::uint32_t pitch = side_ + 1;
    const SharedTuples square(reader_.result_types(), std::uint64_t{pitch} * side_);
    const Value<> across = local_index() % side_;
    const Tuple lines = make_list(side_ * side_ / threads,
                                  [&](unsigned k) -> Value<> { return local_index() / side_ + k * (threads / side_); });
    const auto items = map_list(lines, [&](const Value<>& line) {
      return read(minimum(top_ + line, rows_ - 1), minimum(left_ + across, columns_ - 1));
    });
    for (std::size_t k = 0; k < lines.size(); ++k) square.store(lines[k] * pitch + across, items[k]);
    shared_barrier();
    for (const Value<>& line : lines) {
      if_(top_ + across < rows_ && left_ + line < columns_,
          [&] { write(top_ + across, left_ + line, square[across * pitch + line]); });
    }
  }

 private:
  Tuple read(const Value<UIndex>& row, const Value<UIndex>& column) const { return reader_({row * columns_ + column}); }

  void write(const Value<UIndex>& row, const Value<UIndex>& column, const Tuple& item) const {
    const Value<UIndex> place = column * rows_ + row;
    writer_(joined(joined({place, place}, item), item));
  }

  const Function& reader_;
  const Function& writer_;
  Value<UIndex> rows_;
  Value<UIndex> columns_;
  std::uint32_t side_;
  Value<UIndex> top_;
  Value<UIndex> left_;
};

}  // namespace

void transpose(Stream& stream, const Source& matrix, std::uint64_t rows, std::uint64_t columns, const Sink& sink) {
  primitives::check_unfiltered("transpose", matrix);
  primitives::check_fixed_widths("transpose", matrix);
  if (matrix.count().on_device()) throw ArgumentError("transpose: the count must be on the host, as the shape is");
  const std::uint64_t size = matrix.count().capacity();
  if (rows == 0 ? size != 0 : size % rows != 0 || size / rows != columns) {
    throw ArgumentError(concat("transpose: ", size, " items are not a matrix of ", rows, " by ", columns));
  }
  const Function& reader = matrix.reader();
  const Function writer = sink.uncounted("transpose").writer("transpose", matrix, matrix.types());
  primitives::check_overlap("transpose", reader, writer, false);

  const Param height = Param::uindex(rows);
  const Param width = Param::uindex(columns);
  if (std::min(rows, columns) < least_tiled_side) {
    const auto item = [&](const Value<UIndex>& k) {
      return reader({k % height.get() * width.get() + k / height.get()});
    };
    return transform(stream, Source::generate(size, item), sink);
  }
  const DeviceProperties& device = stream.device().properties();
  const std::uint64_t item_bytes = 4ULL * primitives::register_words(matrix.types(), 1);
  const std::uint32_t side = item_bytes * 32 * 33 <= device.target.shared_bytes ? 32 : 16;
  const Workgroup workgroup = {primitives::workgroup_threads(device, 256), std::uint64_t{side} * side};
  const std::uint64_t squares = ceil_div(rows, side) * ceil_div(columns, side);
  KernelCall("transpose").with(reader, writer, height, width).launch(stream, squares * workgroup.items, workgroup, [&] {
    const MatrixSquare square(reader, writer, height.get(), width.get(), side);
    workgroup.threads == 1 ? square.move_in_sequence() : square.move_through_shared(workgroup.threads);
  });
}

}  // namespace treadle
