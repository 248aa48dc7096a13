#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/count_argument.hpp"
#include "primitives/common/matrices.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/reduce/folds.hpp"
#include "primitives/scan/restarting_scan.hpp"
#include "primitives/scan/row_scan.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/directed_scan.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle {
namespace {

using primitives::Matrices;

/// Each thread goes down one column of a band of rows, so that neighbouring threads touch neighbouring items. The
/// bands' totals are a smaller array of the same kind, whose scan gives each band its start.
class ColumnScan {
 public:
  ColumnScan(Stream& stream, const Source& source, const Matrices& matrices, const TypedMonoid& op)
      : stream_(stream),
        source_(source),
        matrices_(matrices),
        op_(op),
        band_rows_(rows_in_a_band(stream.device().properties(), matrices)),
        bands_{matrices.count, ceil_div(matrices.rows, band_rows_), matrices.columns} {}

  void run(const Function& writer, bool inclusive) const {
    const std::vector<Buffer<>> starts = bands_.rows > 1 ? band_starts() : std::vector<Buffer<>>();
    const auto start = [&](const Number& walk) {
      if (starts.empty()) return constants(op_.identity);
      return map_list(starts, [&](const Buffer<>& column) { return column.view().unchecked()[walk]; });
    };
    const auto step = [&](const Number& index, const Tuple& item, const Tuple& first, const Tuple& before) {
      const Tuple after = op_(before, item);
      writer(joined(joined({index, index}, item), op_(first, inclusive ? after : before)));
      return after;
    };
    launch(KernelCall("scan_columns").with(writer, inclusive, starts), {start, step, [](auto&&...) {}});
  }

 private:
  using Number = Value<UIndex>;

  /// What is done on the way down one column of one band.
  struct Walk {
    std::function<Tuple(const Number& walk)> start;
    /// Gives the total with the item.
    std::function<Tuple(const Number& index, const Tuple& item, const Tuple& start, const Tuple& total)> step;
    std::function<void(const Number& walk, const Tuple& total)> finish;
  };

  /// On the CPU one thread takes so many walks abreast, and so reads whole lines of its cache.
  static constexpr unsigned walks_abreast = 1024;

  // Where whole columns fill a GPU the source is read only once. Short bands keep the totals under 2% of it.
  static std::uint64_t rows_in_a_band(const DeviceProperties& device, const Matrices& matrices) {
    const bool fills = device.kind == DeviceKind::Gpu && matrices.count * matrices.columns >= device.resident_threads;
    return fills ? 4096 : 64;
  }

  /// Those up to the band that holds the last item.
  Count threads_in_use() const {
    const std::uint64_t all = bands_.count * bands_.rows * bands_.columns;
    if (!source_.count().on_device() || all == 0) return all;
    const Buffer<std::uint64_t> in_use(stream_.device(), 1);
    const auto count_threads = [&](const Value<>&) {
      const Value<UIndex> items = count_.get();
      const Value<UIndex> row = (maximum(items, 1) - 1) / columns_.get();
      const Value<UIndex> row_in_matrix = row % rows_.get();
      const Value<UIndex> band = row / rows_.get() * band_count_.get() + row_in_matrix / band_.get();
      const Value<UIndex> in_band = items - (row - row_in_matrix % band_.get()) * columns_.get();
      return cast<std::uint64_t>(band * columns_.get() + minimum(in_band, columns_.get()));
    };
    transform(stream_, Source::generate(1, count_threads), in_use);
    return {in_use, all};
  }

  std::vector<Buffer<>> band_starts() const {
    auto totals =
        map_list(source_.types(), [&](DType type) { return Buffer<>(stream_.device(), type, threads_.capacity()); });
    const auto add = [&](const Number& /*index*/, const Tuple& item, const Tuple& /*start*/, const Tuple& total) {
      return op_(total, item);
    };
    const auto keep = [&](const Number& walk, const Tuple& total) {
      for (std::size_t k = 0; k < totals.size(); ++k) totals[k].store(walk, total[k]);
    };
    launch(KernelCall("column_totals").with(totals), {[](const Number& /*walk*/) { return Tuple(); }, add, keep});
    const Source of_bands = Source::zip(totals).first(threads_);
    ColumnScan(stream_, of_bands, bands_, op_).run(Sink::zip(totals).writer("scan", of_bands, source_.types()), false);
    return totals;
  }

  void launch(KernelCall& call, const Walk& walk) const {
    call.with(source_.reader(), op_, count_, rows_, columns_, band_, band_count_);
    if (primitives::is_sequential(stream_.device()) && matrices_.columns >= 8) {
      return call.with(walks_abreast).launch(stream_, threads_, {1, walks_abreast}, [&] { go_down_abreast(walk); });
    }
    call.launch(stream_, threads_, {}, [&] { if_(global_index<UIndex>() < extent<UIndex>(), [&] { go_down(walk); }); });
  }

  /// Of a walk's first item, and of the end of its band.
  std::pair<Number, Number> positions_of(const Number& walk) const {
    const Number columns = columns_.get();
    const Number band = walk / columns;
    const Number first_row = band % band_count_.get() * band_.get();
    const Number row = band / band_count_.get() * rows_.get() + first_row;
    const Number end = (row + minimum(rows_.get() - first_row, band_.get())) * columns;
    return {row * columns + walk % columns, minimum(end, count_.get())};
  }

  void go_down(const Walk& walk) const {
    const Tuple start = walk.start(global_index<UIndex>());
    const auto [first, end] = positions_of(global_index<UIndex>());
    TupleVar total(constants(op_.identity));
    for_({first, end, columns_.get()},
         [&](const Number& index) { total.set(walk.step(index, source_.reader()({index}), start, total.get())); });
    walk.finish(global_index<UIndex>(), total.get());
  }

  void go_down_abreast(const Walk& walk) const {
    const primitives::LocalTuples totals(op_.identity, walks_abreast);
    Var<UIndex> next(workgroup_index<UIndex>() * walks_abreast);
    const Number last = minimum(next + walks_abreast, extent<UIndex>());
    const auto one_band = [&] {
      const Number leftmost = next.get();
      const Number width = minimum(last - leftmost, columns_.get() - leftmost % columns_.get());
      const std::pair<Number, Number> positions = positions_of(leftmost);
      for_(0, width, [&](const Number& k) { totals.store(k, constants(op_.identity)); });
      for_({positions.first, positions.second, columns_.get()}, [&](const Number& row) {
        for_(0, minimum(width, positions.second - row), [&](const Number& k) {
          totals.store(k, walk.step(row + k, source_.reader()({row + k}), walk.start(leftmost + k), totals[k]));
        });
      });
      for_(0, width, [&](const Number& k) { walk.finish(leftmost + k, totals[k]); });
      next += width;
    };
    while_([&] { return next < last; }, one_band);
  }

  Stream& stream_;
  const Source& source_;
  Matrices matrices_;
  const TypedMonoid& op_;
  std::uint64_t band_rows_;
  Matrices bands_;
  primitives::CountArgument count_{source_.count()};
  Param rows_ = Param::uindex(matrices_.rows);
  Param columns_ = Param::uindex(matrices_.columns);
  Param band_ = Param::uindex(band_rows_);
  Param band_count_ = Param::uindex(bands_.rows);
  Count threads_ = threads_in_use();
};

void scan_along(std::string_view name, bool inclusive, Stream& stream, const Source& source, const Axis& axis,
                const Sink& sink, const Monoid& monoid, const ScanOptions& options) {
  primitives::check_unfiltered(name, source);
  Matrices matrices = primitives::matrices_of(name, axis, source.count().capacity());
  if (source.count().capacity() == 0) matrices = {.count = 0};
  if (matrices.columns == 1 && !primitives::suits_row_scan(stream.device().properties(), source, matrices)) {
    const Param length = Param::uindex(matrices.rows);
    const Function reader =
        primitives::closing_reader(source, [&](const Value<>& index) { return (index + 1) % length.get() == 0; });
    return primitives::run_scan(
        stream, primitives::restarting_scan(name, inclusive, source, reader, true, sink, monoid), options);
  }
  const TypedMonoid op = monoid.typed(name, source.types());
  const Function writer = sink.uncounted(name).writer(name, source, source.types());
  primitives::check_overlap(name, op.function, writer, false);
  primitives::check_overlap(name, source.reader(), writer, true);
  if (matrices.columns == 1) return primitives::scan_rows(stream, source.reader(), matrices, op, writer, inclusive);
  ColumnScan(stream, source, matrices, op).run(writer, inclusive);
}

}  // namespace

void inclusive_scan_along(Stream& stream, const Source& source, const Axis& axis, const Sink& sink, const Monoid& op,
                          const ScanOptions& options) {
  scan_along("inclusive_scan_along", true, stream, source, axis, sink, op, options);
}

void exclusive_scan_along(Stream& stream, const Source& source, const Axis& axis, const Sink& sink, const Monoid& op,
                          const ScanOptions& options) {
  scan_along("exclusive_scan_along", false, stream, source, axis, sink, op, options);
}

}  // namespace treadle
