#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/checks.hpp"
#include "primitives/count_argument.hpp"
#include "primitives/matrices.hpp"
#include "primitives/restarting_scan.hpp"
#include "primitives/row_scan.hpp"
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
    launch(KernelCall("scan_columns").with(writer, inclusive, starts), [&] {
      const Tuple start = starts.empty()
                              ? constants(op_.identity)
                              : map_list(starts, [](const Buffer<>& column) { return column[global_index()]; });
      go_down([&](const Value<>& index, const Tuple& item, const Tuple& before, const Tuple& after) {
        writer(joined(joined({index, index}, item), op_(start, inclusive ? after : before)));
      });
    });
  }

 private:
  using Visit = std::function<void(const Value<>& index, const Tuple& item, const Tuple& before, const Tuple& after)>;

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
      const Value<Index> items = count_.get();
      const Value<Index> row = (maximum(items, 1) - 1) / columns_.get();
      const Value<Index> row_in_matrix = row % rows_.get();
      const Value<Index> band = row / rows_.get() * band_count_.get() + row_in_matrix / band_.get();
      const Value<Index> in_band = items - (row - row_in_matrix % band_.get()) * columns_.get();
      return cast<std::uint64_t>(band * columns_.get() + minimum(in_band, columns_.get()));
    };
    transform(stream_, Source::generate(1, count_threads), in_use);
    return {in_use, all};
  }

  std::vector<Buffer<>> band_starts() const {
    auto totals =
        map_list(source_.types(), [&](DType type) { return Buffer<>(stream_.device(), type, threads_.capacity()); });
    launch(KernelCall("column_totals").with(totals), [&] {
      const Tuple total = go_down(nullptr);
      for (std::size_t k = 0; k < totals.size(); ++k) totals[k].store(global_index(), total[k]);
    });
    const Source of_bands = Source::zip(totals).first(threads_);
    ColumnScan(stream_, of_bands, bands_, op_).run(Sink::zip(totals).writer("scan", of_bands, source_.types()), false);
    return totals;
  }

  void launch(KernelCall& call, const Body& body) const {
    call.with(source_.reader(), op_, count_, rows_, columns_, band_, band_count_).launch(stream_, threads_, {}, [&] {
      if_(global_index() < extent(), body);
    });
  }

  /// Gives the total of the thread's items.
  Tuple go_down(const Visit& visit) const {
    const Value<Index> columns = columns_.get();
    const Value<Index> band = global_index() / columns;
    const Value<Index> first_row = band % band_count_.get() * band_.get();
    const Value<Index> row = band / band_count_.get() * rows_.get() + first_row;
    const Value<Index> end = (row + minimum(rows_.get() - first_row, band_.get())) * columns;
    TupleVar running(constants(op_.identity));
    for_({row * columns + global_index() % columns, minimum(end, count_.get()), columns}, [&](const Value<>& index) {
      const Tuple item = source_.reader()({index});
      const Tuple before = running.get();
      const Tuple after = op_(before, item);
      running.set(after);
      if (visit) visit(index, item, before, after);
    });
    return running.get();
  }

  Stream& stream_;
  const Source& source_;
  Matrices matrices_;
  const TypedMonoid& op_;
  std::uint64_t band_rows_;
  Matrices bands_;
  primitives::CountArgument count_{source_.count()};
  Param rows_ = Param::index(matrices_.rows);
  Param columns_ = Param::index(matrices_.columns);
  Param band_ = Param::index(band_rows_);
  Param band_count_ = Param::index(bands_.rows);
  Count threads_ = threads_in_use();
};

void scan_along(std::string_view name, bool inclusive, Stream& stream, const Source& source, const Axis& axis,
                const Sink& sink, const Monoid& monoid, const ScanOptions& options) {
  primitives::check_unfiltered(name, source);
  Matrices matrices = primitives::matrices_of(name, axis, source.count().capacity());
  if (source.count().capacity() == 0) matrices = {.count = 0};
  if (matrices.columns == 1 && !primitives::suits_row_scan(stream.device().properties(), source, matrices)) {
    const Param length = Param::index(matrices.rows);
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
