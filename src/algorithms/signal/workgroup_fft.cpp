// Stockham's algorithm in a workgroup. Each thread holds about 16 points, and threads trade them through shared memory
// between stages. The first stage reads the source and the last feeds the sink, both at consecutive points.
#include <bit>

#include "algorithms/signal/factors.hpp"
#include "algorithms/signal/lines.hpp"
#include "base/lists.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/primitives/workgroup.hpp"

namespace treadle::signal {
namespace {

constexpr std::uint64_t points_per_thread = 16;
constexpr std::uint64_t most_fft_threads = 256;
/// A spare item after so many keeps a stride of a power of two out of one bank.
constexpr std::uint64_t banks = 32;

/// Using more would leave too few workgroups on a compute unit.
std::uint64_t shared_points(const Target& target, DType type) {
  return std::min<std::uint64_t>(target.shared_bytes, 48 << 10) / (2ULL * size_of(type));
}

/// How a workgroup's threads are dealt to lines.
struct Teams {
  Teams(const Target& target, const Lines& job) : radices(balanced_factors(job.length, points_per_thread)) {
    const std::uint64_t butterflies = job.length / radices[0];
    const std::uint64_t each = std::max(points_per_thread / radices[0], ceil_div(butterflies, most_fft_threads));
    threads = ceil_div(butterflies, each);
    pitch = (job.length + job.length / banks) | 1;
    // Smaller workgroups wait less at barriers, but going across needs many lines.
    const std::uint64_t wanted = job.reads_across ? most_fft_threads : most_fft_threads / 2;
    lines =
        std::bit_floor(std::max<std::uint64_t>(std::min(wanted / threads, shared_points(target, job.type) / pitch), 1));
  }

  std::vector<std::uint64_t> radices;
  std::uint64_t threads;  ///< For each line.
  std::uint64_t lines;
  std::uint64_t pitch;  ///< From one line to the next in shared memory.
};

class WorkgroupFft {
 public:
  WorkgroupFft(const Lines& job, const Teams& teams, const Value<UIndex>& columns)
      : job_(job),
        teams_(teams),
        shared_({job.type, job.type}, teams.lines * teams.pitch),
        reading_(seat(job.reads_across, columns)),
        writing_(seat(job.writes_across, columns)) {}

  /// The thread's results.
  Points transform(const Value<UIndex>& row) const {
    Points points;
    std::uint64_t done = 1;
    for (const std::uint64_t radix : teams_.radices) {
      const Seat& own = done == 1 ? reading_ : writing_;
      points = stage(own, {row, own.line.column}, radix, done);
      // With one stage a team is one thread, so its two seats are the same.
      if (done * radix == job_.length && !job_.holds_pairs) return points;
      if (done > 1 || job_.summed != 0) shared_barrier();
      const std::vector<Spot> spots = spots_after(own, radix, done);
      for (std::size_t k = 0; k < spots.size(); ++k) {
        if_(spots[k].exists,
            [&] { shared_.store(slot(own, spots[k].base, spots[k].offset), {points[k].real, points[k].imag}); });
      }
      shared_barrier();
      done *= radix;
    }
    return untangle();
  }

  void write(const Points& results) const {
    const std::vector<Spot> spots = result_spots();
    if_(writing_.exists, [&] {
      for (std::size_t k = 0; k < spots.size(); ++k) {
        if_(spots[k].exists, [&] { job_.write(writing_.line, spots[k].base + spots[k].offset, results[k]); });
      }
    });
  }

  void run() const { write(transform(reading_.line.row)); }

  void run_summing(const Value<std::uint32_t>& rows) const {
    const Value<> zero = cast(0, job_.type);
    TupleVar sums(Tuple(result_spots().size(), zero));
    for_(0, rows, [&](const Value<>& turn) {
      const Points results = transform(reading_.line.row * rows + turn);
      const Tuple before = sums.get();
      const lang::RelaxedScope relaxed;
      sums.set(make_list(results.size(), [&](unsigned k) -> Value<> { return before[k] + norm(results[k]); }));
    });
    write(map_list(sums.get(), [&](const Value<>& sum) { return Complex<>{sum, zero}; }));
  }

 private:
  /// A thread's place in the team of one line. A team past the last line reads that again, and writes nothing.
  struct Seat {
    Value<std::uint32_t> team;
    Value<std::uint32_t> member;
    Line line;
    Value<bool> exists;
  };

  /// Point base + offset of a line.
  struct Spot {
    Value<std::uint32_t> base;
    std::uint64_t offset;
    Value<bool> exists;
  };

  Seat seat(bool across, const Value<UIndex>& columns) const {
    const Value<std::uint32_t> team = across ? local_index() % teams_.lines : local_index() / teams_.threads;
    const Value<std::uint32_t> member = across ? local_index() / teams_.lines : local_index() % teams_.threads;
    const Value<UIndex> number = workgroup_index<UIndex>() * teams_.lines + team;
    const Value<UIndex> held = minimum(number, extent<UIndex>() - 1);
    return {team, member, job_.columns == 1 ? Line{held, 0} : Line{held / columns, held % columns},
            number < extent<UIndex>()};
  }

  /// The thread's share of `count` things. A turn past the last takes that again.
  std::vector<Spot> share(const Seat& own, std::uint64_t count) const {
    return make_list(ceil_div(count, teams_.threads), [&](unsigned turn) {
      const Value<std::uint32_t> number = own.member + turn * teams_.threads;
      if ((turn + 1) * teams_.threads <= count) return Spot{number, 0, true};
      return Spot{minimum(number, count - 1), 0, number < count};
    });
  }

  // Whole rows of banks stay a constant, which costs no instruction.
  Value<> slot(const Seat& own, const Value<std::uint32_t>& base, std::uint64_t offset) const {
    const Value<std::uint32_t> near = base + offset % banks;
    return own.team * teams_.pitch + near + near / banks + offset / banks * (banks + 1);
  }

  Complex<> load(const Seat& own, const Value<std::uint32_t>& base, std::uint64_t offset = 0) const {
    const Tuple parts = shared_[slot(own, base, offset)];
    return {parts[0], parts[1]};
  }

  Points stage(const Seat& own, const Line& line, std::uint64_t radix, std::uint64_t done) const {
    const std::uint64_t stride = job_.length / radix;
    const std::vector<Spot> butterflies = share(own, stride);
    const std::vector<Points> inputs = map_list(butterflies, [&](const Spot& first) {
      return make_list(radix, [&](unsigned k) {
        return done == 1 ? job_.read(line, first.base + k * stride) : load(own, first.base, k * stride);
      });
    });
    Points results;
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      // Where the team's size is a multiple of `done`, all of a thread's butterflies have the same twiddles.
      const Value<> step = butterflies[teams_.threads % done == 0 ? 0 : k].base % done;
      const Points roots = done == 1 ? Points() : twiddles(step, radix, done * radix, job_.type);
      results = joined(std::move(results), butterfly(twiddled(inputs[k], roots)));
    }
    return results;
  }

  /// Where the results of that stage belong.
  std::vector<Spot> spots_after(const Seat& own, std::uint64_t radix, std::uint64_t done) const {
    std::vector<Spot> spots;
    for (const Spot& first : share(own, job_.length / radix)) {
      const bool is_last = done * radix == job_.length;
      const Value<std::uint32_t> base = is_last ? first.base : first.base / done * (done * radix) + first.base % done;
      for (std::uint64_t k = 0; k < radix; ++k) spots.push_back({base, k * done, first.exists});
    }
    return spots;
  }

  Points untangle() const {
    Points results;
    for (const Spot& k : share(writing_, job_.length / 2 + 1)) {
      const auto [low, high] =
          untangled(load(writing_, k.base), load(writing_, select(k.base == 0, 0, job_.length - k.base)),
                    Circle::fixed(2 * job_.length, job_.type).root(k.base));
      results.insert(results.end(), {low, high});
    }
    return results;
  }

  std::vector<Spot> result_spots() const {
    if (!job_.holds_pairs) return spots_after(writing_, teams_.radices.back(), job_.length / teams_.radices.back());
    std::vector<Spot> spots;
    for (const Spot& k : share(writing_, job_.length / 2 + 1)) {
      spots.insert(spots.end(), {k, {job_.length - k.base, 0, k.exists && 2 * k.base != job_.length}});
    }
    return spots;
  }

  const Lines& job_;
  const Teams& teams_;
  SharedTuples shared_;
  Seat reading_;
  Seat writing_;
};

}  // namespace

std::uint64_t workgroup_points(const Target& target, DType type) {
  return std::min((shared_points(target, type) - 1) * banks / (banks + 1), most_fft_threads * points_per_thread);
}

void transform_in_workgroups(Stream& stream, const Lines& lines) {
  const Teams teams(stream.device().properties().target, lines);
  const Param columns = Param::uindex(lines.columns);
  const Param summed(lines.summed);
  const Workgroup workgroup = {static_cast<std::uint32_t>(teams.threads * teams.lines), teams.lines};
  KernelCall("fft").with(lines, columns, summed).launch(stream, lines.count(), workgroup, [&] {
    const WorkgroupFft kernel(lines, teams, columns.get());
    lines.summed == 0 ? kernel.run() : kernel.run_summing(summed.get());
  });
}

}  // namespace treadle::signal
