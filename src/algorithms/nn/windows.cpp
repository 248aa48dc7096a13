#include "algorithms/nn/windows.hpp"

#include "primitives/common/parallelism.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::nn {
namespace {

/// Folds the taps of each window into each channel of its result.
struct WindowFold {
  std::uint64_t channels;  ///< Of the result.
  Scalar identity;
  /// How many terms a tap has for each channel, if several.
  std::optional<Param> terms;
  /// Gives a total with one more term. `start` is of the tap's pixel.
  std::function<Value<>(const Value<>& total, const Position& start, const Position& tap, const Position& term,
                        const Position& channel)>
      add;
  /// `pixels` is how many of the taps were in the image.
  std::function<Value<>(const Value<>& total, const Word& pixels, const Position& taps)> finish;
};

/// `call` lists what the fold captures.
void fold_windows(Stream& stream, KernelCall& call, const Windows& windows, const WindowFold& fold, DType type,
                  const Sink& sink) {
  // Neighbouring threads of a GPU take neighbouring channels. One thread of the CPU takes many, in vectors.
  const unsigned span = primitives::is_sequential(stream.device()) ? 512 : 1;
  const std::uint64_t count = windows.count() * ceil_div(fold.channels, span);
  const primitives::Divisor spans(ceil_div(fold.channels, span), count);
  const Param channels = Param::index(fold.channels);
  const WindowArgument where(windows);
  const linalg::Destination destination("nn", {.items = {}, .rows = 1, .columns = windows.count() * fold.channels},
                                        sink, type);
  const auto fold_span = [&](const Position& number) {
    const primitives::Divisor::Parts own = spans.divide(number);
    const Position first = own.remainder * span;
    const auto each_channel = [&](const std::function<void(const Position&)>& body) {
      span == 1 ? body(0) : for_(0, minimum(channels.get() - first, span), body);
    };
    const InOut<> totals = Local<>(fold.identity.type, span).unchecked();
    each_channel([&](const Position& k) { totals.store(k, fold.identity); });
    const WindowArgument::Corner corner = where.corner(own.quotient);
    Var<std::uint32_t> pixels(0);
    const auto add_tap = [&](const Position& start, const Position& tap) {
      const auto add_term = [&](const Position& term) {
        each_channel([&](const Position& k) { totals.store(k, fold.add(totals[k], start, tap, term, first + k)); });
      };
      fold.terms ? for_(0, fold.terms->get(), add_term) : add_term(0);
      pixels += 1;
    };
    for_(0, where.tap_rows(), [&](const Position& row) {
      for_(0, where.tap_columns(), [&](const Position& column) {
        const WindowArgument::Tap tap = where.tap(corner, row, column);
        if_(tap.exists, [&] { add_tap(tap.start, row * where.tap_columns() + column); });
      });
    });
    each_channel([&](const Position& k) {
      destination.write(own.quotient * channels.get() + first + k,
                        {{fold.finish(totals[k], pixels.get(), where.tap_rows() * where.tap_columns())}});
    });
  };
  linalg::launch_items(stream, call.with(where, spans, channels, fold.terms, destination), count, fold_span, 16);
}

Value<> widened_item(const Buffer<>& items, const Position& position) {
  return cast(items.view().unchecked()[position], linalg::summed_type(items.type()));
}

}  // namespace

WindowArgument::Axis::Axis(const WindowAxis& axis, std::uint64_t count)
    : pixels(Param::index(axis.pixels)),
      taps(Param::index(axis.taps)),
      stride(Param::index(axis.stride)),
      padding(Param::index(axis.padding)),
      dilation(Param::index(axis.dilation)),
      windows(axis.windows(), count) {}

WindowArgument::WindowArgument(const Windows& windows)
    : down_(windows.down, windows.count()),
      across_(windows.across, windows.count()),
      channels_(Param::index(windows.channels)) {}

void WindowArgument::add_to(KernelCall& call) const { call.with(down_, across_, channels_); }

WindowArgument::Corner WindowArgument::corner(const Position& window) const {
  const auto [line, column] = across_.windows.divide(window);
  const auto [image, row] = down_.windows.divide(line);
  return {image, row * down_.stride.get(), column * across_.stride.get()};
}

WindowArgument::Tap WindowArgument::tap(const Corner& corner, const Position& row, const Position& column) const {
  const Position y = corner.top + row * down_.dilation.get();
  const Position x = corner.left + column * across_.dilation.get();
  const auto is_inside = [](const Axis& axis, const Position& at) {
    return at >= axis.padding.get() && at < axis.padding.get() + axis.pixels.get();
  };
  const Position line = corner.image * down_.pixels.get() + y - down_.padding.get();
  return {is_inside(down_, y) && is_inside(across_, x),
          (line * across_.pixels.get() + x - across_.padding.get()) * channels()};
}

void pool(Stream& stream, const Buffer<>& images, const Windows& windows, Pooling pooling, const Sink& sink) {
  const DType type = linalg::summed_type(images.type());
  const bool is_maximum = pooling == Pooling::Maximum;
  const auto add = [&](const Value<>& total, const Position& start, const Position&, const Position&,
                       const Position& channel) {
    const Value<> item = widened_item(images, start + channel);
    return is_maximum ? maximum(total, item) : total + item;
  };
  const auto finish = [&](const Value<>& total, const Word& pixels, const Position& taps) {
    if (is_maximum) return total;
    return total / (pooling == Pooling::Mean ? cast(taps, type) : cast(pixels, type));
  };
  fold_windows(stream, KernelCall("pool").with(images, pooling), windows,
               {windows.channels, is_maximum ? Scalar::lowest(type) : Scalar(type, 0), {}, add, finish}, images.type(),
               sink);
}

void convolve_directly(Stream& stream, const Buffer<>& images, const Windows& windows, const Buffer<>& weights,
                       std::uint64_t groups, const Sink& sink) {
  const std::uint64_t inputs = windows.channels / groups;
  const std::uint64_t outputs = weights.size() / windows.taps() / inputs;
  // With one channel in and one out for each group, the kernel then sees that consecutive channels are adjacent.
  const std::optional<Param> terms = inputs == 1 ? std::nullopt : std::optional(Param::index(inputs));
  const primitives::Divisor group_outputs(outputs / groups, outputs);
  const Param row_length = Param::index(outputs);
  const auto add = [&](const Value<>& total, const Position& start, const Position& tap, const Position& term,
                       const Position& channel) {
    const Position each = terms ? Position(terms->get()) : Position(1);
    return linalg::plus_product({total},
                                {widened_item(images, start + term + group_outputs.divide(channel).quotient * each)},
                                {widened_item(weights, (tap * each + term) * row_length.get() + channel)})[0];
  };
  const auto finish = [](const Value<>& total, const Word&, const Position&) { return total; };
  fold_windows(stream, KernelCall("conv2d").with(images, weights, group_outputs, row_length), windows,
               {outputs, Scalar(linalg::summed_type(images.type()), 0), terms, add, finish}, images.type(), sink);
}

}  // namespace treadle::nn
