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

/// Reads a frame's samples, detrended and windowed. Rows are numbered as if each channel's last group were full.
class FrameReader {
 public:
  FrameReader(const Source& samples, const Frames& frames, const Buffer<>& window, const FrameTrends& trends,
              const Value<Index>& row)
      : read_(samples.reader()), frames_(frames), window_(window), trends_(trends) {
    const Value<Index> rows = Param::index(frames.groups() * Frames::group_size).get();
    const Value<Index> count = Param::index(frames.count()).get();
    const Value<Index> frame = minimum(row % rows, count - 1);
    number_ = row / rows * count + frame;
    start_ = row / rows * Param::index(frames.samples).get() + frame * Param::index(frames.step).get();
    kept_ = row % rows < count;
    if (trends.kept) kept_ = kept_ && trends.kept->reader()({number_})[0];
  }

  Complex<> point(const Value<Index>& k) const {
    const Tuple parts = prepared(load(k), k, window_.view().unchecked()[k]);
    return {parts[0], parts.size() == 1 ? cast(0, window_.type()) : parts[1]};
  }

  /// Real samples 2k and 2k + 1.
  Complex<> pair(const Value<Index>& k) const {
    const bool aligned = frames_.padded == frames_.length && frames_.step % 2 == 0 && frames_.samples % 2 == 0;
    const std::vector<Tuple> loaded = aligned ? read_.over_run({Tuple{start_ + 2 * k}, Tuple{start_ + 2 * k + 1}})
                                              : std::vector{load(2 * k), load(2 * k + 1)};
    const Complex<> weights = load_point(window_, k);
    return {prepared(loaded[0], 2 * k, weights.real)[0], prepared(loaded[1], 2 * k + 1, weights.imag)[0]};
  }

 private:
  // The padding reads the frame's last sample again, and the window's zeros remove it.
  Tuple load(const Value<Index>& k) const {
    return read_(
        {start_ +
         (frames_.padded == frames_.length ? k : Value<Index>(minimum(k, Param::index(frames_.length - 1).get())))});
  }

  Tuple prepared(Tuple sample, const Value<Index>& k, const Value<>& weight) const {
    for (std::size_t part = 0; part < sample.size(); ++part) {
      Value<>& x = sample[part];
      if (trends_.level) {
        const Tuple pivot = trends_.pivot ? trends_.pivot->reader()({number_}) : read_({start_});
        x = x - pivot[part] - trends_.level->reader()({number_})[part];
      }
      if (trends_.slope) {
        const Value<> middle = float_param(static_cast<double>(frames_.length - 1) / 2, x.type());
        x = multiply_add(middle - cast(cast<std::int32_t>(k), x.type()), trends_.slope->reader()({number_})[part], x);
      }
      x = select(kept_, x * weight, 0);
    }
    return sample;
  }

  const Function& read_;
  const Frames& frames_;
  const Buffer<>& window_;
  const FrameTrends& trends_;
  Value<Index> number_;
  Value<Index> start_;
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
  const auto reader = [&](const std::function<Value<Index>(const Value<Index>&)>& row_of) {
    return PointReader([&](const Line& line, const Value<Index>& point) {
      const FrameReader frame(samples, frames, window, trends, row_of(line.row));
      return paired ? frame.pair(point) : frame.point(point);
    });
  };
  const auto writer = [&](const std::function<Value<>(const Value<Index>&, const Complex<>&)>& sum_at) {
    return PointWriter(numbers.type, [&](const Line& line, const Value<Index>& point, const Complex<>& z) {
      const Value<Index> position = position_in(frames.frequencies(), 1, line, point);
      if_(paired ? Value<bool>(true) : point < Param::index(frames.frequencies()).get(),
          [&] { sums.view().unchecked().store(position, sum_at(position, z)); });
    });
  };
  Lines lines = {.type = numbers.type,
                 .rows = frames.channels * frames.groups(),
                 .columns = 1,
                 .length = frames.padded / (paired ? 2 : 1),
                 .read = reader([](const Value<Index>& row) { return row; }),
                 .write = writer([](const Value<Index>&, const Complex<>& sum) { return sum.real; }),
                 .holds_pairs = paired,
                 .summed = Frames::group_size};
  if (fit_one_launch(stream.device(), lines)) return transform_lines(stream, lines);

  // Longer frames take scratch, so only one of each group is transformed at a time.
  fill(stream, sums, 0);
  lines.summed = 0;
  lines.write =
      writer([&](const Value<Index>& at, const Complex<>& z) { return sums.view().unchecked()[at] + norm(z); });
  for (std::uint64_t turn = 0; turn < std::min(frames.count(), Frames::group_size); ++turn) {
    lines.read = reader([&](const Value<Index>& row) { return row * Frames::group_size + Param::index(turn).get(); });
    transform_lines(stream, lines);
  }
}

}  // namespace treadle::signal
