#include "treadle/algorithms/signal/frame_power.hpp"

#include "algorithms/signal/lines.hpp"
#include "algorithms/signal/numbers.hpp"
#include "base/lists.hpp"
#include "treadle/algorithms/signal/fft.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::signal {
namespace {

/// All that the frames' readers depend on.
struct FrameJob {
  FrameJob(const Source& samples, const Frames& frames, Buffer<> window, const FrameTrends& trends)
      : read(samples.reader()),
        window(std::move(window)),
        level(reader_of(trends.level)),
        slope(reader_of(trends.slope)),
        kept(reader_of(trends.kept)),
        pivot(reader_of(trends.pivot)),
        rows(Param::uindex(frames.groups() * Frames::group_size)),
        count(Param::uindex(frames.count())),
        samples(Param::uindex(frames.samples)),
        step(Param::uindex(frames.step)),
        middle(float_scalar(static_cast<double>(frames.length - 1) / 2, this->window.type())),
        is_aligned(frames.padded == frames.length && frames.step % 2 == 0 && frames.samples % 2 == 0) {
    if (frames.padded != frames.length) last = Param::uindex(frames.length - 1);
  }

  static std::optional<Function> reader_of(const std::optional<Source>& source) {
    return source ? std::optional(source->reader()) : std::nullopt;
  }

  void add_to(FunctionKey& key) const {
    key.with(read, window, level, slope, kept, pivot, rows, count, samples, step, middle, last, is_aligned);
  }

  Function read;
  Buffer<> window;
  std::optional<Function> level, slope, kept, pivot;
  Param rows, count, samples, step, middle;
  std::optional<Param> last;  ///< A frame's last sample, if it is padded.
  bool is_aligned;
};

/// Reads a frame's samples, detrended and windowed. Rows are numbered as if each channel's last group were full.
class FrameReader {
 public:
  FrameReader(const FrameJob& job, const Value<UIndex>& row) : job_(job) {
    const Value<UIndex> rows = job.rows.get();
    const Value<UIndex> count = job.count.get();
    const Value<UIndex> frame = minimum(row % rows, count - 1);
    number_ = row / rows * count + frame;
    start_ = row / rows * job.samples.get() + frame * job.step.get();
    kept_ = row % rows < count;
    if (job.kept) kept_ = kept_ && (*job.kept)({number_})[0];
  }

  Complex<> point(const Value<UIndex>& k) const {
    const Tuple parts = prepared(load(k), k, job_.window.view().unchecked()[k]);
    return {parts[0], parts.size() == 1 ? cast(0, job_.window.type()) : parts[1]};
  }

  /// Real samples 2k and 2k + 1.
  Complex<> pair(const Value<UIndex>& k) const {
    const std::vector<Tuple> loaded = job_.is_aligned
                                          ? job_.read.over_run({Tuple{start_ + 2 * k}, Tuple{start_ + 2 * k + 1}})
                                          : std::vector{load(2 * k), load(2 * k + 1)};
    const Complex<> weights = load_point(job_.window, k);
    return {prepared(loaded[0], 2 * k, weights.real)[0], prepared(loaded[1], 2 * k + 1, weights.imag)[0]};
  }

 private:
  // The padding reads the frame's last sample again, and the window's zeros remove it.
  Tuple load(const Value<UIndex>& k) const {
    return job_.read({start_ + (job_.last ? Value<UIndex>(minimum(k, job_.last->get())) : k)});
  }

  Tuple prepared(Tuple sample, const Value<UIndex>& k, const Value<>& weight) const {
    for (std::size_t part = 0; part < sample.size(); ++part) {
      Value<>& x = sample[part];
      if (job_.level) {
        const Tuple pivot = job_.pivot ? (*job_.pivot)({number_}) : job_.read({start_});
        x = x - pivot[part] - (*job_.level)({number_})[part];
      }
      if (job_.slope) {
        x = multiply_add(job_.middle.get() - cast(cast<std::int32_t>(k), x.type()), (*job_.slope)({number_})[part], x);
      }
      x = select(kept_, x * weight, 0);
    }
    return sample;
  }

  const FrameJob& job_;
  Value<UIndex> number_;
  Value<UIndex> start_;
  Value<bool> kept_;
};

void check_frames(const Source& samples, const Frames& frames, const Buffer<>& window, const FrameTrends& trends,
                  const Buffer<>& sums) {
  check_fft_length("frame powers", frames.padded);
  if (frames.step == 0 || frames.length == 0 || frames.length > std::min(frames.samples, frames.padded))
    throw ArgumentError("frame powers: frames need a step, and a length that fits the samples and the padding");
  const auto suits = [&](const std::optional<Source>& source, const std::vector<DType>& types) {
    return !source || (source->types() == types && source->count().capacity() == frames.channels * frames.count());
  };
  const DType type = samples.types()[0];
  if (samples.count().capacity() != frames.channels * frames.samples || window.size() != frames.padded ||
      sums.size() != frames.channels * frames.groups() * frames.frequencies() || window.type() != type ||
      sums.type() != type || !suits(trends.level, samples.types()) || !suits(trends.slope, samples.types()) ||
      !suits(trends.pivot, samples.types()) || !suits(trends.kept, {DType::Bool})) {
    throw ArgumentError("frame powers: a size or a type does not suit the frames");
  }
}

}  // namespace

void sum_frame_powers(Stream& stream, const Source& samples, const Frames& frames, const Buffer<>& window,
                      const FrameTrends& trends, const Buffer<>& sums) {
  const Numbers numbers = float_numbers_of("frame powers", samples);
  check_frames(samples, frames, window, trends, sums);
  if (frames.channels == 0) return;
  const bool paired = !numbers.is_complex && frames.onesided && frames.padded % 2 == 0;
  const FrameJob job(samples, frames, window, trends);
  // With a turn, each row stands for that frame of its group.
  const auto reader = [&](const std::optional<Param>& turn) {
    return PointReader(FunctionKey("frame").with(job, paired, turn), [&](const Line& line, const Value<UIndex>& point) {
      const FrameReader frame(job, turn ? line.row * Frames::group_size + turn->get() : line.row);
      return paired ? frame.pair(point) : frame.point(point);
    });
  };
  const PointPositions positions(frames.frequencies(), 1);
  const auto writer = [&](bool accumulates) {
    const FunctionKey key = FunctionKey("frame_power").with(sums, positions, paired, accumulates);
    return PointWriter(key, numbers.type, [&](const Line& line, const Value<UIndex>& point, const Complex<>& z) {
      const InOut<> view = sums.view().unchecked();
      const Value<UIndex> at = positions.of(line, point);
      if_(paired ? Value<bool>(true) : point < positions.row_items.get(),
          [&] { view.store(at, accumulates ? view[at] + norm(z) : z.real); });
    });
  };
  Lines lines = {.type = numbers.type,
                 .rows = frames.channels * frames.groups(),
                 .columns = 1,
                 .length = frames.padded / (paired ? 2 : 1),
                 .read = reader({}),
                 .write = writer(false),
                 .holds_pairs = paired,
                 .summed = Frames::group_size};
  if (fit_one_launch(stream.device(), lines)) return transform_lines(stream, lines);

  // Longer frames take scratch, so only one of each group is transformed at a time.
  fill(stream, sums, 0);
  lines.summed = 0;
  lines.write = writer(true);
  for (std::uint64_t turn = 0; turn < std::min(frames.count(), Frames::group_size); ++turn) {
    lines.read = reader(Param::uindex(turn));
    transform_lines(stream, lines);
  }
}

}  // namespace treadle::signal
