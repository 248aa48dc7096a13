#include "algorithms/nn/windows.hpp"

#include <numeric>

#include "primitives/common/parallelism.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::nn {
namespace {

/// One term of one channel of a window's result.
struct FoldedTerm {
  Position start;  ///< Of the tap's pixel.
  Position tap;
  Position term;
  Position group;
  Position channel;
};

/// Folds the taps of each window into each channel of its result.
struct WindowFold {
  std::uint64_t groups;
  unsigned group_channels;  ///< Of the result. They read the same items, so one thread takes them all.
  Scalar identity;
  /// How many terms a tap has for each channel, if several.
  std::optional<Param> terms;
  std::function<Value<>(const Value<>& total, const FoldedTerm& term)> add;
  /// `pixels` is how many of the taps were in the image.
  std::function<Value<>(const Value<>& total, const Word& pixels, const Position& taps)> finish;
};

/// `call` lists what the fold captures.
void fold_windows(Stream& stream, KernelCall& call, const Windows& windows, const WindowFold& fold, DType type,
                  const Sink& sink) {
  // Neighbouring threads of a GPU take neighbouring groups. One thread of the CPU takes many, in vectors.
  const unsigned each = fold.group_channels;
  const unsigned span = primitives::is_sequential(stream.device()) ? 512 / each : 1;
  const std::uint64_t count = windows.count() * ceil_div(fold.groups, span);
  const primitives::Divisor spans(ceil_div(fold.groups, span), count);
  const Param groups = Param::uindex(fold.groups);
  const WindowArgument where(windows);
  const linalg::Destination destination("nn", {.items = {}, .rows = windows.count(), .columns = fold.groups * each},
                                        sink, type);
  const auto fold_span = [&](const Position& number) {
    const primitives::Divisor::Parts own = spans.divide(number);
    const Position first = own.remainder * span;
    // Gives each channel's group and its place among the thread's.
    const auto each_channel = [&](const std::function<void(const Position&, const Position&)>& body) {
      const auto whole_group = [&](const Position& group) {
        // The CPU fills its vectors from one group if it can, and else from several.
        const Unroll unroll = span > 1 && each % 4 == 0 ? Unroll::Never : Unroll::Always;
        for_({0, Position(each), 1, unroll}, [&](const Position& k) { body(first + group, group * each + k); });
      };
      span == 1 ? whole_group(0) : for_(0, minimum(groups.get() - first, span), whole_group);
    };
    const InOut<> totals = Local<>(fold.identity.type, 1ULL * span * each).unchecked();
    each_channel([&](const Position&, const Position& k) { totals.store(k, fold.identity); });
    const WindowArgument::Corner corner = where.corner(own.quotient);
    Var<std::uint32_t> pixels(0);
    const auto add_tap = [&](const Position& start, const Position& tap) {
      const auto add_term = [&](const Position& term) {
        each_channel([&](const Position& group, const Position& k) {
          totals.store(k, fold.add(totals[k], {start, tap, term, group, first * each + k}));
        });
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
    each_channel([&](const Position&, const Position& k) {
      destination.write((own.quotient * groups.get() + first) * each + k,
                        {{fold.finish(totals[k], pixels.get(), where.tap_rows() * where.tap_columns())}});
    });
  };
  linalg::launch_items(stream, call.with(where, spans, groups, each, fold.terms, destination), count, fold_span, 16);
}

Value<> widened_item(const Buffer<>& items, const Position& position) {
  return cast(items.view().unchecked()[position], linalg::summed_type(items.type()));
}

}  // namespace

WindowArgument::Axis::Axis(const WindowAxis& axis, std::uint64_t count)
    : pixels(Param::uindex(axis.pixels)),
      taps(Param::uindex(axis.taps)),
      stride(Param::uindex(axis.stride)),
      padding(Param::uindex(axis.padding)),
      dilation(Param::uindex(axis.dilation)),
      windows(axis.windows(), count) {}

WindowArgument::WindowArgument(const Windows& windows)
    : down_(windows.down, windows.count()),
      across_(windows.across, windows.count()),
      channels_(Param::uindex(windows.channels)) {}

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
  const auto add = [&](const Value<>& total, const FoldedTerm& own) {
    const Value<> item = widened_item(images, own.start + own.channel);
    return is_maximum ? maximum(total, item) : total + item;
  };
  const auto finish = [&](const Value<>& total, const Word& pixels, const Position& taps) {
    if (is_maximum) return total;
    return total / (pooling == Pooling::Mean ? cast(taps, type) : cast(pixels, type));
  };
  fold_windows(stream, KernelCall("pool").with(images, pooling), windows,
               {windows.channels, 1, is_maximum ? Scalar::lowest(type) : Scalar(type, 0), {}, add, finish},
               images.type(), sink);
}

void convolve_directly(Stream& stream, const Buffer<>& images, const Windows& windows, const Buffer<>& weights,
                       std::uint64_t groups, const Sink& sink) {
  const std::uint64_t inputs = windows.channels / groups;
  const std::uint64_t outputs = weights.size() / windows.taps() / inputs;
  // A term is a few of a group's inputs. If that is all, the kernel sees how far apart those of the groups lie.
  const auto unrolled = static_cast<unsigned>(inputs <= 8 ? inputs : std::gcd(inputs, 4));
  const std::optional<Param> terms =
      inputs == unrolled ? std::nullopt : std::optional(Param::uindex(inputs / unrolled));
  const Param row_length = Param::uindex(outputs);
  const auto add = [&](const Value<>& total, const FoldedTerm& own) {
    const Position each = (terms ? Position(terms->get()) : Position(1)) * unrolled;
    Item sum = {total};
    for (unsigned k = 0; k < unrolled; ++k) {
      const Position input = own.term * unrolled + k;
      const Value<> item = widened_item(images, own.start + own.group * each + input);
      const Value<> weight = widened_item(weights, (own.tap * each + input) * row_length.get() + own.channel);
      sum = linalg::plus_product(sum, {item}, {weight});
    }
    return sum[0];
  };
  const auto finish = [](const Value<>& total, const Word&, const Position&) { return total; };
  fold_windows(stream, KernelCall("conv2d").with(images, weights, unrolled, row_length), windows,
               {groups, static_cast<unsigned>(outputs / groups), Scalar(linalg::summed_type(images.type()), 0), terms,
                add, finish},
               images.type(), sink);
}

}  // namespace treadle::nn
