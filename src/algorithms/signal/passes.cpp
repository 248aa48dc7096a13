// Chooses how lines are transformed, and cuts those that are too long for one launch into passes over memory.
#include "algorithms/signal/factors.hpp"
#include "algorithms/signal/lines.hpp"
#include "primitives/common/policy.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::signal {
namespace {

/// How a device transforms the lines that fit one launch, and how many points those may have.
struct LineMethod {
  void (*launch)(Stream&, const Lines&);
  std::uint64_t longest;
  std::uint64_t longest_across;  ///< Going across, a workgroup needs enough columns to use whole cache lines.
  Workgroup untangling;
  /// Whether it tangles pairs itself, once they are in the cache.
  bool tangles_pairs;
};

/// Two copies of so many points of 16 columns are about a core's second-level cache.
constexpr std::uint64_t longest_cached_across = 2304;

LineMethod line_method(const Device& device, DType type) {
  const std::uint64_t points = workgroup_points(device.properties().target, type);
  return primitives::DevicePolicy<LineMethod>{
      .parallel = {transform_in_workgroups, points, points / 8, {128, 128}, false},
      .sequential = {transform_in_lanes, 8192, longest_cached_across, {1, 4096}, true}}
      .on(device);
}

void launch_lines(Stream& stream, const Lines& lines) {
  line_method(stream.device(), lines.type).launch(stream, lines);
}

/// One stage of Stockham's algorithm, whose butterflies are themselves lines of `radix` points. Earlier passes have
/// made transforms of `done` points.
class Pass {
 public:
  Pass(const Lines& whole, std::uint64_t radix, std::uint64_t done)
      : whole_(whole),
        radix_(radix),
        done_(done),
        stride_(whole.length / radix),
        sizes_{SizeArgument(done), SizeArgument(stride_), SizeArgument(stride_ / done), SizeArgument(whole.columns)},
        circle_(done * radix, whole.type) {}

  Lines between(const PointReader& from, const PointWriter& to) const {
    const auto key = [&](std::string_view name) {
      return FunctionKey(name).with(whole_.reads_across, radix_, sizes_.done, sizes_.stride, sizes_.groups,
                                    sizes_.columns);
    };
    const PointReader read(key("pass_input").with(from, circle_), [&](const Line& line, const Value<UIndex>& point) {
      const Butterfly own = butterfly_of(line);
      Complex<> z = from(own.line, own.group * sizes_.done.get() + own.step + point * sizes_.stride.get());
      if (done_ == 1) return z;
      const Value<> steps = cast<std::uint32_t>(own.step) * cast<std::uint32_t>(point);
      return times(z, circle_.root(steps));
    });
    const PointWriter write(key("pass_output").with(to), whole_.type,
                            [&](const Line& line, const Value<UIndex>& point, const Complex<>& z) {
                              const Butterfly own = butterfly_of(line);
                              to(own.line, (own.group * radix_ + point) * sizes_.done.get() + own.step, z);
                            });
    std::uint64_t columns = done_ == 1 ? stride_ : done_;
    if (whole_.reads_across) columns = whole_.columns;
    return {.type = whole_.type,
            .rows = whole_.count() * stride_ / columns,
            .columns = columns,
            .length = radix_,
            .read = read,
            .write = write,
            .reads_across = true,
            .writes_across = whole_.reads_across || done_ != 1};
  }

 private:
  /// Number group * done + step of a whole line.
  struct Butterfly {
    Line line;
    Value<UIndex> group;
    Value<UIndex> step;
  };

  struct Sizes {
    SizeArgument done, stride, groups, columns;
  };

  // The column is whatever moves by one item in memory.
  Butterfly butterfly_of(const Line& line) const {
    if (whole_.reads_across) {
      const Value<UIndex> stride = sizes_.stride.get();
      const Value<UIndex> done = sizes_.done.get();
      return {{line.row / stride, line.column}, line.row % stride / done, line.row % stride % done};
    }
    if (done_ == 1) return {numbered_line(line.row, sizes_.columns), line.column, 0};
    const Value<UIndex> groups = sizes_.groups.get();
    return {numbered_line(line.row / groups, sizes_.columns), line.row % groups, line.column};
  }

  const Lines& whole_;
  std::uint64_t radix_;
  std::uint64_t done_;
  std::uint64_t stride_;
  Sizes sizes_;
  GivenCircle circle_;
};

void transform_in_passes(Stream& stream, const Lines& lines) {
  const std::uint64_t most = std::min(line_method(stream.device(), lines.type).longest_across, lines.length - 1);
  PointReader from = lines.read;
  std::uint64_t done = 1;
  for (const std::uint64_t radix : balanced_factors(lines.length, most)) {
    const Pass pass(lines, radix, done);
    done *= radix;
    if (done == lines.length) return launch_lines(stream, pass.between(from, lines.write));
    const LineStore store(stream.device(), lines, lines.length);
    launch_lines(stream, pass.between(from, store.write));
    from = store.read;
  }
}

Lines tangled_as_read(const Lines& lines) {
  Lines complex = lines;
  complex.gives_pairs = false;
  const Param length = Param::uindex(lines.length);
  const GivenCircle circle(2 * lines.length, lines.type);
  complex.read = PointReader(FunctionKey("tangle").with(lines.read, length, circle),
                             [&](const Line& line, const Value<UIndex>& k) {
                               const auto at = [&](const Value<UIndex>& point) {
                                 const Complex<> z = lines.read(line, point);
                                 return Complex<>{z.real, select(k == 0, 0, z.imag)};
                               };
                               return tangled(at(k), at(length.get() - k), circle.root(k));
                             });
  return complex;
}

/// Transforms the pairs as complex points, and untangles them in a launch of its own.
void transform_pairs_apart(Stream& stream, const Lines& lines) {
  const LineStore store(stream.device(), lines, lines.length);
  Lines complex = lines;
  complex.holds_pairs = false;
  complex.write = store.write;
  transform_lines(stream, complex);

  // A workgroup takes a piece of one line, or of one point's columns, so that its threads need not divide.
  const std::uint64_t steps = lines.length / 2 + 1;
  const bool across = lines.reads_across;
  const std::uint64_t width = across ? lines.columns : steps;
  const Param points = Param::uindex(lines.length);
  const SizeArgument columns(lines.columns);
  const GivenCircle circle(2 * lines.length, lines.type);
  const auto untangle = [&](const Value<UIndex>& major, const Value<UIndex>& minor) {
    const Value<UIndex> length = points.get();
    const Value<UIndex> each = length / 2 + 1;
    const Line line = across ? Line{major / each, minor} : numbered_line(major, columns);
    const Value<UIndex> k = across ? major % each : minor;
    const auto [low, high] =
        untangled(store.read(line, k), store.read(line, select(k == 0, k, length - k)), circle.root(k));
    lines.write(line, k, low);
    if_(2 * k != length, [&] { lines.write(line, length - k, high); });
  };
  const Workgroup workgroup = line_method(stream.device(), lines.type).untangling;
  const Param side = Param::uindex(width);
  const std::uint64_t count = lines.count() * steps / width * round_up(width, workgroup.items);
  KernelCall call("fft_untangle");
  call.with(store.read, lines.write, across, points, columns, circle, side).launch(stream, count, workgroup, [&] {
    const Value<UIndex> pieces = ceil_div(side.get(), workgroup.items);
    const Value<UIndex> major = workgroup_index<UIndex>() / pieces;
    const Value<UIndex> first = workgroup_index<UIndex>() % pieces * workgroup.items;
    const Value<UIndex> end = minimum(first + workgroup.items, side.get());
    for_({first + local_index(), end, workgroup.threads}, [&](const Value<>& minor) { untangle(major, minor); });
  });
}

}  // namespace

bool fit_one_launch(const Device& device, const Lines& lines) {
  const LineMethod method = line_method(device, lines.type);
  const std::uint64_t longest = lines.reads_across ? method.longest_across : method.longest;
  return lines.length <= longest && is_smooth(lines.length);
}

void transform_lines(Stream& stream, const Lines& lines) {
  const bool fit = fit_one_launch(stream.device(), lines);
  if (lines.gives_pairs && !(fit && line_method(stream.device(), lines.type).tangles_pairs))
    return transform_lines(stream, tangled_as_read(lines));
  if (fit) return launch_lines(stream, lines);
  if (lines.holds_pairs) return transform_pairs_apart(stream, lines);
  (is_smooth(lines.length) ? transform_in_passes : transform_by_chirp)(stream, lines);
}

}  // namespace treadle::signal
