// Stockham's algorithm on one CPU thread. Lines lie side by side, so every butterfly is the same in all of them, and
// the C compiler makes vectors of the loop over them.
#include "algorithms/signal/factors.hpp"
#include "algorithms/signal/lane_array.hpp"
#include "algorithms/signal/lines.hpp"
#include "base/lists.hpp"
#include "primitives/reduce/folds.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::signal {
namespace {

using primitives::count_to;

/// A larger butterfly does not fit 16 vector registers.
constexpr std::uint64_t lane_radix = 8;

class LaneFft {
 public:
  LaneFft(const Lines& job, std::uint64_t lanes, const Value<UIndex>& count, const Value<UIndex>& columns)
      : job_(job),
        lanes_(lanes),
        results_(job.length + (job.holds_pairs ? 1 : 0)),
        columns_(columns),
        held_(job.type, job.length, lanes),
        spare_(job.type, job.length, lanes) {
    // Going across, the lanes are columns of one row.
    const Value<UIndex> width = job.reads_across ? columns : count;
    row_ = workgroup_index<UIndex>() / ceil_div(width, lanes);
    first_ = workgroup_index<UIndex>() % ceil_div(width, lanes) * lanes;
    used_ = minimum(width - first_, lanes);
  }

  void run() {
    transform([](const Line& line) { return line; });
    write(held_);
  }

  void run_summing(const Value<std::uint32_t>& rows) {
    const LaneArray sums(job_.type, job_.length, lanes_);
    sums.clear();
    for_(0, rows, [&](const Value<>& turn) {
      transform([&](const Line& line) { return Line{line.row * rows + turn, line.column}; });
      count_to(results_, [&](const Value<UIndex>& point) {
        count_to(all_lanes(), [&](const Value<UIndex>& lane) {
          sums.store(point, lane, sums.load(point, lane) + norm(held_.load(point, lane)));
        });
      });
    });
    write(sums);
  }

 private:
  /// Their number, hidden: a C compiler unrolls a short loop of a known length before it looks for vectors.
  Value<UIndex> all_lanes() const { return (used_ + (lanes_ - 1)) / lanes_ * lanes_; }

  Line line_of(const Value<UIndex>& lane) const {
    const Value<UIndex> number = first_ + lane;
    if (job_.reads_across) return {row_, number};
    return job_.columns == 1 ? Line{number, 0} : Line{number / columns_, number % columns_};
  }

  void transform(const std::function<Line(const Line&)>& to_read) {
    const auto read = [&](const Value<UIndex>& lane, const Value<UIndex>& point) {
      return job_.read(to_read(line_of(lane)), point);
    };
    held_.fill(job_.reads_across, job_.length + (job_.gives_pairs ? 1 : 0), used_, read);
    if (job_.gives_pairs) tangle();
    std::uint64_t done = 1;
    for (const std::uint64_t radix : balanced_factors(job_.length, lane_radix)) {
      stage(radix, done);
      done *= radix;
    }
    if (job_.holds_pairs) untangle();
  }

  void tangle() {
    count_to(lanes_, [&](const Value<UIndex>& lane) {
      for (const std::uint64_t end : {std::uint64_t{0}, job_.length})
        held_.store(end, lane, {held_.load(end, lane).real, cast(0, job_.type)});
    });
    count_to(job_.length, [&](const Value<UIndex>& k) {
      const Complex<> root = Circle::fixed(2 * job_.length, job_.type).root(k);
      count_to(all_lanes(), [&](const Value<UIndex>& lane) {
        spare_.store(k, lane, tangled(held_.load(k, lane), held_.load(job_.length - k, lane), root));
      });
    });
    std::swap(held_, spare_);
  }

  void stage(std::uint64_t radix, std::uint64_t done) {
    const std::uint64_t stride = job_.length / radix;
    count_to(done, [&](const Value<UIndex>& step) {
      const Points roots = done == 1 ? Points() : twiddles(step, radix, done * radix, job_.type);
      count_to(stride / done, [&](const Value<UIndex>& group) {
        count_to(lanes_, [&](const Value<UIndex>& lane) {
          const auto input = [&](unsigned k) { return held_.load(group * done + step, lane, k * stride); };
          const Points points = butterfly(twiddled(make_list(radix, input), roots));
          for (unsigned k = 0; k < radix; ++k) spare_.store(group * (done * radix) + step, lane, points[k], k * done);
        });
      });
    });
    std::swap(held_, spare_);
  }

  // The two halves have a loop each, since a C compiler cannot tell that their stores never meet.
  void untangle() {
    count_to(job_.length / 2 + 1, [&](const Value<UIndex>& k) {
      const Complex<> root = Circle::fixed(2 * job_.length, job_.type).root(k);
      const Value<UIndex> mirror = job_.length - k;
      for (const bool is_high : {true, false}) {
        count_to(all_lanes(), [&](const Value<UIndex>& lane) {
          const auto [low, high] = untangled(held_.load(k, lane), held_.load(select(k == 0, k, mirror), lane), root);
          spare_.store(is_high ? mirror : k, lane, is_high ? high : low);
        });
      }
    });
    std::swap(held_, spare_);
  }

  void write(const LaneArray& array) const {
    array.drain(job_.writes_across, results_, used_,
                [&](const Value<UIndex>& lane, const Value<UIndex>& point, const Complex<>& z) {
                  job_.write(line_of(lane), point, z);
                });
  }

  const Lines& job_;
  std::uint64_t lanes_;
  std::uint64_t results_;
  Value<UIndex> columns_;
  LaneArray held_;
  LaneArray spare_;
  Value<UIndex> row_;
  Value<UIndex> first_;
  Value<UIndex> used_;
};

}  // namespace

void transform_in_lanes(Stream& stream, const Lines& lines) {
  // One vector of 32 bytes, or going across, two: each visit to a page then takes two whole cache lines.
  const std::uint64_t lanes = (lines.reads_across && lines.columns >= 16 ? 64 : 32) / size_of(lines.type);
  const std::uint64_t width = lines.reads_across ? lines.columns : lines.count();
  const Param count = Param::uindex(lines.count());
  const Param columns = Param::uindex(lines.columns);
  const Param summed(lines.summed);
  KernelCall call("fft");
  call.with(lines, count, columns, summed)
      .launch(stream, lines.count() / width * round_up(width, lanes), {1, lanes}, [&] {
        LaneFft kernel(lines, lanes, count.get(), columns.get());
        lines.summed == 0 ? kernel.run() : kernel.run_summing(summed.get());
      });
}

}  // namespace treadle::signal
