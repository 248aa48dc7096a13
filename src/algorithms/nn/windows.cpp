#include "algorithms/nn/windows.hpp"

#include <numeric>

#include "base/lists.hpp"
#include "primitives/common/policy.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::nn {
namespace {

/// One term of a run of channels of a window's result.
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
  unsigned run;             ///< So many of them are folded at once.
  Scalar identity;
  /// How many terms a tap has for each channel, if several.
  std::optional<Param> terms;
  std::function<Tuple(const Tuple& totals, const FoldedTerm& term)> add;
  /// `pixels` is how many of the taps were in the image.
  std::function<Value<>(const Value<>& total, const Word& pixels, const Position& taps)> finish;
};

/// `call` lists what the fold captures.
void fold_windows(Stream& stream, KernelCall& call, const Windows& windows, const WindowFold& fold, DType type,
                  const Sink& sink) {
  // Neighbouring threads of a GPU take neighbouring groups. One thread of the CPU takes many, in vectors.
  const unsigned each = fold.group_channels;
  const unsigned span = primitives::DevicePolicy<unsigned>{.parallel = 1, .sequential = 512 / each}.on(stream.device());
  const std::uint64_t count = windows.count() * ceil_div(fold.groups, span);
  const primitives::Divisor spans(ceil_div(fold.groups, span), count);
  const Param groups = Param::uindex(fold.groups);
  const WindowArgument where(windows);
  const linalg::Destination destination("nn", {.items = {}, .rows = windows.count(), .columns = fold.groups * each},
                                        sink, type);
  const unsigned written = destination.run(fold.run);
  const auto fold_span = [&](const Position& number) {
    const primitives::Divisor::Parts own = spans.divide(number);
    const Position first = own.remainder * span;
    // Gives each channel's group and its place among the thread's.
    const auto each_channel = [&](const std::function<void(const Position&, const Position&)>& body) {
      const auto whole_group = [&](const Position& group) {
        // The CPU fills its vectors from one group if it can, and else from several.
        const Unroll unroll = span > 1 && each % 4 == 0 ? Unroll::Never : Unroll::Always;
        for_({0, Position(each), fold.run, unroll}, [&](const Position& k) { body(first + group, group * each + k); });
      };
      span == 1 ? whole_group(0) : for_(0, minimum(groups.get() - first, span), whole_group);
    };
    const InOut<> totals = Local<>(fold.identity.type, 1ULL * span * each).unchecked();
    const auto run_at = [&](const Position& k) {
      return make_list(fold.run, [&](unsigned i) { return totals[k + i]; });
    };
    const auto set_run = [&](const Position& k, const Tuple& items) {
      for (unsigned i = 0; i < fold.run; ++i) totals.store(k + i, items[i]);
    };
    each_channel(
        [&](const Position&, const Position& k) { set_run(k, constants(std::vector(fold.run, fold.identity))); });
    const WindowArgument::Corner corner = where.corner(own.quotient);
    Var<std::uint32_t> pixels(0);
    const auto add_tap = [&](const Position& start, const Position& tap) {
      const auto add_term = [&](const Position& term) {
        each_channel([&](const Position& group, const Position& k) {
          set_run(k, fold.add(run_at(k), {start, tap, term, group, first * each + k}));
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
      const std::vector<Item> results = map_list(run_at(k), [&](const Value<>& total) {
        return Item{fold.finish(total, pixels.get(), where.tap_rows() * where.tap_columns())};
      });
      for (unsigned i = 0; i < fold.run; i += written)
        destination.write((own.quotient * groups.get() + first) * each + k + i, sublist(results, i, written));
    });
  };
  linalg::launch_items(stream, call.with(where, spans, groups, each, fold.run, written, fold.terms, destination), count,
                       fold_span, 16);
}

Tuple widened_run(const Buffer<>& items, const Position& position, unsigned run) {
  return map_list(items.view().unchecked().load_run(position, run).lanes(),
                  [&](const Value<>& item) { return cast(item, linalg::summed_type(items.type())); });
}

/// Where each channel of the result reads only its own, a GPU's thread takes up to 16 bytes of them.
unsigned channel_run(const Device& device, const Windows& windows, DType type) {
  const primitives::DevicePolicy<unsigned> most = {.parallel = 16 / size_of(type), .sequential = 1};
  return static_cast<unsigned>(std::gcd(windows.channels, most.on(device)));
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
  const unsigned run = channel_run(stream.device(), windows, images.type());
  const auto add = [&](const Tuple& totals, const FoldedTerm& own) {
    const Tuple items = widened_run(images, own.start + own.channel, run);
    return make_list(run, [&](unsigned k) { return is_maximum ? maximum(totals[k], items[k]) : totals[k] + items[k]; });
  };
  const auto finish = [&](const Value<>& total, const Word& pixels, const Position& taps) {
    if (is_maximum) return total;
    return total / (pooling == Pooling::Mean ? cast(taps, type) : cast(pixels, type));
  };
  fold_windows(stream, KernelCall("pool").with(images, pooling), windows,
               {windows.channels / run, run, run, is_maximum ? Scalar::lowest(type) : Scalar(type, 0), {}, add, finish},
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
  const unsigned run = inputs == 1 && outputs == groups ? channel_run(stream.device(), windows, images.type()) : 1;
  const auto add = [&](Tuple totals, const FoldedTerm& own) {
    const Position each = (terms ? Position(terms->get()) : Position(1)) * unrolled;
    for (unsigned k = 0; k < unrolled; ++k) {
      const Position input = own.term * unrolled + k;
      const Tuple items = widened_run(images, own.start + own.group * run * each + input, run);
      const Tuple factors = widened_run(weights, (own.tap * each + input) * row_length.get() + own.channel, run);
      for (unsigned i = 0; i < run; ++i) totals[i] = linalg::plus_product({totals[i]}, {items[i]}, {factors[i]})[0];
    }
    return totals;
  };
  const auto finish = [](const Value<>& total, const Word&, const Position&) { return total; };
  fold_windows(stream, KernelCall("conv2d").with(images, weights, unrolled, row_length), windows,
               {groups / run, static_cast<unsigned>(outputs / groups * run), run,
                Scalar(linalg::summed_type(images.type()), 0), terms, add, finish},
               images.type(), sink);
}

}  // namespace treadle::nn
