// A convolution as a matrix product for each group, whose left factor is read from the images as it is needed.
#include "algorithms/nn/windows.hpp"
#include "base/lists.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/lang/async_copy.hpp"

namespace treadle::nn {
namespace {

using linalg::Cursor;

/// A line for each window. Its depth is the window's rows, their columns, and the channels of one group.
class Patches final : public linalg::Factor {
 public:
  Patches(const Buffer<>& images, const Windows& windows, std::uint64_t groups)
      : Factor({images.type(), 1, groups, windows.count(), windows.taps() * windows.channels / groups}),
        images_(linalg::Matrices::row_major(images, 1, images.size())),
        windows_(windows),
        inputs_(windows.channels / groups),
        has_dense_rows_(groups == 1 && windows.across.dilation == 1),
        by_inputs_(inputs_, form.depth + overrun),
        by_columns_(windows.across.taps, form.depth + overrun) {}

  void add_to(KernelCall& call) const override {
    Factor::add_to(call);
    call.with(images_.items(), windows_, run(8), has_dense_rows_, by_inputs_, by_columns_);
  }

  unsigned run(unsigned wanted) const override { return inputs_ % wanted == 0 ? wanted : 1; }

  // A start is the group's first channel and a depth. A located cursor adds the window's corner.
  Cursor start(const Position& matrix, const Position& first) const override {
    return {matrix * by_inputs_.get(), first};
  }
  Cursor locate(const Cursor& start, const Position& line, const Position& inner) const override {
    const WindowArgument::Corner corner = windows_.corner(line);
    return {start[0], start[1] + inner, corner.image, corner.top, corner.left};
  }

  std::vector<Item> load(const Cursor& at, const Position& further, unsigned run) const override {
    const Term term = term_at(at, further);
    return map_list(images_.load_run(select(term.exists, term.position, 0), run),
                    [&](const Item& item) { return select(term.exists, item, zero()); });
  }

  void copy_run(const Out<>& to, const Word& target, const Cursor& start, const Position& line,
                const Position& inner) const override {
    const Cursor at = locate(start, line, inner);
    if (run(8) == 8) {
      const Term term = term_at(at, 0);
      const In<> items = images_.items().view().clipped();
      return copy_async(to, target, items,
                        select(term.exists && at[1] < depth(), term.position, items.size<UIndex>() + 8));
    }
    // The run spans taps, as it does in a network's first layer, and may pass the end of the depth.
    to.store_run(target, Vector<>(make_list(8, [&](unsigned k) {
                   const Term term = term_at(at, k);
                   const Value<bool> is_read = term.exists && at[1] + k < depth();
                   return select(is_read, images_.items().view().unchecked()[select(is_read, term.position, 0)], 0);
                 })));
  }

  void for_each(const Cursor& start, const Block& block, const Visitor& visit) const override {
    for_(0, block.lines, [&](const Position& line) {
      const Cursor at = locate(start, block.first_line + line, block.first);
      Var<UIndex> done(0);
      while_([&] { return done < block.depth; },
             [&] {
               const Position first = done.get();
               const Term term = term_at(at, first);
               const Position count = minimum(term.adjacent, block.depth - first);
               if_(term.exists, [&] {
                 for_(0, count, [&](const Position& k) { visit(line, first + k, images_.load(term.position + k)); });
               }).else_([&] { for_(0, count, [&](const Position& k) { visit(line, first + k, zero()); }); });
               done += count;
             });
    });
  }

 private:
  /// How far past the depth a product's last slice may reach.
  static constexpr std::uint64_t overrun = 128;

  struct Term {
    Value<bool> exists;
    Position position;
    Position adjacent;  ///< How many terms from this one on are consecutive in memory, or are all padding.
  };

  Term term_at(const Cursor& at, const Position& further) const {
    const auto [tap, channel] = by_inputs_.divide(at[1] + further);
    const auto [row, column] = by_columns_.divide(tap);
    const WindowArgument::Corner corner = {at[2], at[3], at[4]};
    const WindowArgument::Tap own = windows_.tap(corner, row, column);
    const Value<bool> row_goes_on = own.exists && windows_.tap(corner, row, by_columns_.get() - 1).exists;
    const Position taps = has_dense_rows_ ? select(row_goes_on, by_columns_.get() - column, 1) : Position(1);
    return {own.exists, own.start + at[0] + channel, taps * by_inputs_.get() - channel};
  }

  linalg::MatrixArgument images_;
  WindowArgument windows_;
  std::uint64_t inputs_;  ///< The channels of a group.
  bool has_dense_rows_;
  primitives::Divisor by_inputs_;
  primitives::Divisor by_columns_;
};

/// One thread's loop over more terms would be slow, and might pass lavapipe's limit.
constexpr std::uint64_t deepest_direct_sum = 4096;

}  // namespace

void convolve(Stream& stream, const Buffer<>& images, const Windows& windows, const Buffer<>& weights,
              std::uint64_t groups, const Sink& sink) {
  const Patches patches(images, windows, groups);
  const std::uint64_t depth = patches.form.depth;
  const std::uint64_t outputs = weights.size() / depth / groups;
  // The CPU's direct loop runs across the channels of all groups, and its product needs only 16 columns.
  const bool is_narrow = outputs <= 8 && (groups >= 4 || !primitives::is_sequential(stream.device()));
  if (is_narrow && depth <= deepest_direct_sum)
    return convolve_directly(stream, images, windows, weights, groups, sink);

  // In the weights and in the result alike, a group's columns lie beside those of the next.
  const auto by_group = [&](const Buffer<>& items, std::uint64_t rows) {
    return linalg::Matrices{.items = items,
                            .rows = rows,
                            .columns = outputs,
                            .row_stride = static_cast<std::int64_t>(groups * outputs),
                            .batch = {{groups, static_cast<std::int64_t>(outputs)}}};
  };
  const linalg::StoredFactor filters(by_group(weights, depth).transposed());
  const linalg::Destination destination("conv2d", by_group({}, windows.count()), sink, images.type());
  const auto takes_each_pixel = [](const WindowAxis& axis) {
    return axis.taps == 1 && axis.stride == 1 && axis.padding == 0;
  };
  if (!takes_each_pixel(windows.down) || !takes_each_pixel(windows.across))
    return linalg::multiply_factors(stream, patches, filters, destination);
  const linalg::Matrices pixels = {.items = images,
                                   .rows = windows.count(),
                                   .columns = depth,
                                   .row_stride = static_cast<std::int64_t>(windows.channels),
                                   .batch = {{groups, static_cast<std::int64_t>(depth)}}};
  linalg::multiply_factors(stream, linalg::StoredFactor(pixels), filters, destination);
}

}  // namespace treadle::nn
