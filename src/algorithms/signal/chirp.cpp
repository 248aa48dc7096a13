// Since 2jk = j^2 + k^2 - (k - j)^2, a transform of any length is a convolution with a chirp, and that can be done by
// transforms of a convenient one.
#include "algorithms/signal/lines.hpp"
#include "treadle/algorithms/signal/fft.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::signal {
namespace {

/// exp(-pi i j^2 / length). The square is reduced in integers, since no float holds it.
Buffer<> make_chirp(Stream& stream, std::uint64_t length, DType type) {
  const Buffer<> chirp(stream.device(), type, 2 * length);
  const GivenCircle circle(2 * length, type);
  const Param arcs(2 * length);
  const auto point = [&](const Value<>& index) {
    const Value<std::uint64_t> j = cast<std::uint64_t>(index);
    const Complex<> z = circle.root(j * j % arcs.get());
    return Tuple{z.real, z.imag};
  };
  transform(stream, {length, FunctionKey("chirp").with(circle, arcs).trace({DType::UIndex}, point), false},
            complex_sink(chirp));
  return chirp;
}

Complex<> zero_unless(const Value<bool>& wanted, const Complex<>& z) {
  return {select(wanted, z.real, 0), select(wanted, z.imag, 0)};
}

/// The transform of the chirp's conjugate, laid round a circle of `padded` points, over their number.
Buffer<> chirp_spectrum(Stream& stream, const Buffer<>& chirp, std::uint64_t padded) {
  const DType type = chirp.type();
  const Buffer<> spectrum(stream.device(), type, 2 * padded);
  const Param points = Param::uindex(padded);
  const Param scale(float_scalar(1 / static_cast<double>(padded), type));
  const PointReader read(FunctionKey("chirp_around").with(chirp, points), [&](const Line&, const Value<UIndex>& point) {
    const Value<UIndex> last = chirp.view().size<UIndex>() / 2 - 1;
    const Value<UIndex> distance = minimum(point, points.get() - point);
    return zero_unless(distance <= last, conj(load_point(chirp, minimum(distance, last))));
  });
  const FunctionKey writing = FunctionKey("chirp_spectrum").with(spectrum, scale);
  const PointWriter write(writing, type, [&](const Line&, const Value<UIndex>& point, const Complex<>& z) {
    store_point(spectrum, point, z * scale.get());
  });
  transform_lines(stream, {type, 1, 1, padded, read, write});
  return spectrum;
}

}  // namespace

void transform_by_chirp(Stream& stream, const Lines& lines) {
  const std::uint64_t padded = next_common_length(2 * lines.length - 1);
  const Buffer<> chirp = make_chirp(stream, lines.length, lines.type);
  const Buffer<> spectrum = chirp_spectrum(stream, chirp, padded);
  const LineStore product(stream.device(), lines, padded);
  const Param last = Param::uindex(lines.length - 1);

  Lines step = lines;
  step.length = padded;
  const FunctionKey reading = FunctionKey("chirp_input").with(lines.read, chirp, last);
  step.read = PointReader(reading, [&](const Line& line, const Value<UIndex>& point) {
    const Value<UIndex> held = minimum(point, last.get());
    return zero_unless(point <= last.get(), times(lines.read(line, held), load_point(chirp, held)));
  });
  const FunctionKey multiplying = FunctionKey("chirp_product").with(product.write, spectrum);
  step.write =
      PointWriter(multiplying, lines.type, [&](const Line& line, const Value<UIndex>& point, const Complex<>& z) {
        product.write(line, point, conj(times(z, load_point(spectrum, point))));
      });
  transform_lines(stream, step);

  // Between two conjugations a forward transform is the inverse.
  step.read = product.read;
  const FunctionKey writing = FunctionKey("chirp_output").with(lines.write, chirp, last);
  step.write = PointWriter(writing, lines.type, [&](const Line& line, const Value<UIndex>& point, const Complex<>& z) {
    if_(point <= last.get(), [&] { lines.write(line, point, times(conj(z), load_point(chirp, point))); });
  });
  transform_lines(stream, step);
}

}  // namespace treadle::signal
