// Stockham's algorithm on one CPU thread. Lines lie side by side, so every butterfly is the same in all of them, and
// the loop over them becomes vectors. A line that is alone has its neighbouring butterflies in a vector instead.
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
        count_to(lanes_, [&](const Value<UIndex>& lane) {
          sums.store(point, lane, sums.load(point, lane) + norm(held_.load(point, lane)));
        });
      });
    });
    write(sums);
  }

 private:
  /// Number group * steps + step of a lane's line.
  struct Butterfly {
    Value<UIndex> step;
    Value<UIndex> group;
    Value<UIndex> lane;
    Points roots;
  };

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
    for_each_root(job_.length, [&](const Value<UIndex>& k, const Value<UIndex>& lane, const Complex<>& root) {
      spare_.store(k, lane, tangled(held_.load(k, lane), held_.load(job_.length - k, lane), root));
    });
    std::swap(held_, spare_);
  }

  void stage(std::uint64_t radix, std::uint64_t done) {
    const std::uint64_t stride = job_.length / radix;
    const auto roots_of = [&](const Value<UIndex>& step) {
      return done == 1 ? Points() : twiddles(cast<std::uint32_t>(step), radix, done * radix, job_.type);
    };
    for_each_butterfly(done, stride / done, roots_of, [&](const Butterfly& own) {
      const auto input = [&](unsigned k) { return held_.load(own.group * done + own.step, own.lane, k * stride); };
      const Points points = butterfly(twiddled(make_list(radix, input), own.roots));
      for (unsigned k = 0; k < radix; ++k)
        spare_.store(own.group * (done * radix) + own.step, own.lane, points[k], k * done);
    });
    std::swap(held_, spare_);
  }

  // The middle point is its own mirror, and keeps the low result.
  void untangle() {
    count_to(lanes_, [&](const Value<UIndex>& lane) { held_.store(job_.length, lane, held_.load(0, lane)); });
    for_each_root(job_.length / 2 + 1, [&](const Value<UIndex>& k, const Value<UIndex>& lane, const Complex<>& root) {
      const auto [low, high] = untangled(held_.load(k, lane), held_.load(job_.length - k, lane), root);
      spare_.store(job_.length - k, lane, high);
      spare_.store(k, lane, low);
    });
    std::swap(held_, spare_);
  }

  /// With the first `count` roots on a circle of twice the length.
  void for_each_root(
      std::uint64_t count,
      const std::function<void(const Value<UIndex>& k, const Value<UIndex>& lane, const Complex<>& root)>& body) const {
    const auto root_of = [&](const Value<UIndex>& k) {
      return Points{Circle::fixed(2 * job_.length, job_.type).root(cast<std::uint32_t>(k))};
    };
    for_each_butterfly(count, 1, root_of, [&](const Butterfly& own) { body(own.step, own.lane, own.roots[0]); });
  }

  /// Roots are worked out in vectors, a block of steps ahead. One at a time they would cost as much as the butterflies.
  void for_each_butterfly(std::uint64_t steps, std::uint64_t groups,
                          const std::function<Points(const Value<UIndex>& step)>& roots_of,
                          const std::function<void(const Butterfly&)>& body) const {
    const std::uint64_t block = std::min<std::uint64_t>(round_up(steps, 8), 64);
    const std::size_t roots = roots_of(0).size();
    const InOut<> parts = Local<>(job_.type, 2 * std::max<std::size_t>(roots, 1) * block).unchecked();
    for_({0, Value<UIndex>(steps), block, Unroll::IfSmall}, [&](const Value<UIndex>& first) {
      count_to(block, [&](const Value<UIndex>& k) {
        const Points own = roots_of(first + k);
        for (unsigned j = 0; j < roots; ++j) {
          parts.store(k + 2 * j * block, own[j].real);
          parts.store(k + (2 * j + 1) * block, own[j].imag);
        }
      });
      const auto roots_at = [&](const Value<UIndex>& k) {
        return make_list(
            roots, [&](unsigned j) { return Complex<>{parts[k + 2 * j * block], parts[k + (2 * j + 1) * block]}; });
      };
      const Value<UIndex> size = minimum(steps - first, block);
      if (lanes_ == 1) {
        return count_to(groups, [&](const Value<UIndex>& group) {
          if (steps == 1) return body({0, group, 0, roots_at(0)});
          count_to(size, [&](const Value<UIndex>& k) { body({first + k, group, 0, roots_at(k)}); });
        });
      }
      count_to(size, [&](const Value<UIndex>& k) {
        const Points own = roots_at(k);
        count_to(groups, [&](const Value<UIndex>& group) {
          count_to(lanes_, [&](const Value<UIndex>& lane) { body({first + k, group, lane, own}); });
        });
      });
    });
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
  const std::uint64_t vector_lanes = (lines.reads_across && lines.columns >= 16 ? 64 : 32) / size_of(lines.type);
  const std::uint64_t lanes = 2 * lines.count() <= vector_lanes ? 1 : vector_lanes;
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
