// Each kind of transform as lines of complex points. The direction is a sign among the arguments, so both share a
// kernel.
#include "treadle/algorithms/signal/fft.hpp"

#include "algorithms/signal/lines.hpp"
#include "algorithms/signal/numbers.hpp"
#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"

namespace treadle::signal {
namespace {

class FftJob {
 public:
  FftJob(const Source& source, const Sink& sink, const Fft& shape)
      : shape_(shape),
        type_(source.types()[0]),
        inputs_(shape.kind == FftKind::ToReal ? shape.length / 2 + 1 : shape.length),
        outputs_(shape.kind == FftKind::FromReal ? shape.length / 2 + 1 : shape.length),
        reader_(source.reader()),
        writer_("fft", sink, shape.outer * outputs_ * shape.inner, {type_, shape.kind != FftKind::ToReal}),
        read_at_(inputs_, shape.inner),
        write_at_(outputs_, shape.inner),
        bound_(Param::uindex(shape.kind == FftKind::ToReal ? shape.length : outputs_)),
        sign_(float_scalar(shape.inverse ? -1 : 1, type_)),
        scale_(float_scalar(shape.scale, type_)),
        imaginary_scale_(float_scalar(shape.inverse ? -shape.scale : shape.scale, type_)) {
    std::uint64_t size = 0;
    if (__builtin_mul_overflow(shape.outer, shape.inner, &size) || __builtin_mul_overflow(size, inputs_, &size) ||
        size != source.count().capacity()) {
      throw ArgumentError(concat("fft: ", source.count().capacity(), " items do not have the shape (", shape.outer,
                                 ", ", inputs_, ", ", shape.inner, ")"));
    }
    if (primitives::writes_what_is_read(reader_, writer_.function()))
      throw ArgumentError("fft: the sink writes what the source reads; give it a buffer of its own");
  }

  // An even number of real samples are half as many complex points.
  Lines lines() const {
    const bool paired = shape_.kind != FftKind::Complex && shape_.length % 2 == 0;
    const FunctionKey reading = FunctionKey("fft_input").with(shape_.kind, paired, reader_, read_at_, bound_, sign_);
    const FunctionKey writing =
        FunctionKey("fft_output")
            .with(shape_.kind, paired, writer_.function(), write_at_, bound_, scale_, imaginary_scale_);
    const PointReader read(reading, [&](const Line& line, const Value<UIndex>& point) {
      if (shape_.kind == FftKind::ToReal) return paired ? input(line, point) : hermitian(line, point);
      return paired ? input_pair(line, 2 * point) : input(line, point);
    });
    const PointWriter write(writing, type_, [&](const Line& line, const Value<UIndex>& point, const Complex<>& z) {
      if (shape_.kind == FftKind::ToReal && paired) {
        output_pair(line, 2 * point, z * scale_.get());
      } else if (shape_.kind == FftKind::FromReal && !paired) {
        if_(point < bound_.get(), [&] { output(line, point, z); });
      } else {
        output(line, point, z);
      }
    });
    Lines lines = {type_, shape_.outer, shape_.inner, shape_.length / (paired ? 2 : 1), read, write};
    lines.holds_pairs = paired && shape_.kind == FftKind::FromReal;
    lines.gives_pairs = paired && shape_.kind == FftKind::ToReal;
    return lines;
  }

 private:
  Complex<> input(const Line& line, const Value<UIndex>& point) const {
    const Tuple parts = reader_({read_at_.of(line, point)});
    return {parts[0], parts.size() == 1 ? cast(0, type_) : parts[1] * sign_.get()};
  }

  void output(const Line& line, const Value<UIndex>& point, const Complex<>& z) const {
    Tuple parts = {z.real * scale_.get()};
    if (shape_.kind != FftKind::ToReal) parts.push_back(z.imag * imaginary_scale_.get());
    writer_(write_at_.of(line, point), parts);
  }

  // Along the last axis a pair is aligned, and moves in one access.
  Complex<> input_pair(const Line& line, const Value<UIndex>& point) const {
    if (shape_.inner != 1) return {input(line, point).real, input(line, point + 1).real};
    const Value<UIndex> first = read_at_.of(line, point);
    const std::vector<Tuple> pair = reader_.over_run({Tuple{first}, Tuple{first + 1}});
    return {pair[0][0], pair[1][0]};
  }

  void output_pair(const Line& line, const Value<UIndex>& point, const Complex<>& z) const {
    const Value<UIndex> first = write_at_.of(line, point);
    if (shape_.inner == 1) {
      writer_.function().over_run({ResultWriter::inputs(first, {z.real}), ResultWriter::inputs(first + 1, {z.imag})});
    } else {
      writer_(first, {z.real});
      writer_(first + write_at_.columns.get(), {z.imag});
    }
  }

  /// Any point of the whole sequence, for an odd length.
  Complex<> hermitian(const Line& line, const Value<UIndex>& point) const {
    const Value<UIndex> mirror = bound_.get() - point;
    const Complex<> z = input(line, minimum(point, mirror));
    return {z.real, select(point == 0, 0, select(mirror < point, -z.imag, z.imag))};
  }

  const Fft& shape_;
  DType type_;
  std::uint64_t inputs_;
  std::uint64_t outputs_;
  const Function& reader_;
  ResultWriter writer_;
  PointPositions read_at_;
  PointPositions write_at_;
  Param bound_;  ///< The length of a real result, and else the number of results.
  Param sign_;
  Param scale_;
  Param imaginary_scale_;
};

}  // namespace

void check_fft_length(std::string_view caller, std::uint64_t length) {
  if (length == 0) throw ArgumentError(concat(caller, ": a transform needs at least one point"));
  if (length > longest_fft)
    throw UnsupportedError(concat(caller, ": ", length, " points are more than the limit of 2^27"));
}

void fft(Stream& stream, const Source& source, const Sink& sink, const Fft& shape) {
  check_fft_length("fft", shape.length);
  if (float_numbers_of("fft", source).is_complex && shape.kind == FftKind::FromReal)
    throw ArgumentError("fft: a transform from real items is given complex ones");
  const FftJob job(source, sink, shape);
  if (source.count().capacity() != 0) transform_lines(stream, job.lines());
}

Source complex_source(const Buffer<>& parts) {
  const auto load = [&](const Value<>& index) {
    const Complex<> z = load_point(parts, index);
    return Tuple{z.real, z.imag};
  };
  return {parts.size() / 2, FunctionKey("complex_source").with(parts).trace({DType::UIndex}, load), false};
}

// The store is checked, since nothing else compares this buffer's size with the number of results.
Sink complex_sink(const Buffer<>& parts) {
  const auto store = [&](const Tuple& in) { parts.view().store_run(in[0] * 2, Vector<>(Tuple{in[1], in[2]})); };
  return Sink(FunctionKey("complex_sink").with(parts).trace({DType::UIndex, parts.type(), parts.type()}, store));
}

}  // namespace treadle::signal
