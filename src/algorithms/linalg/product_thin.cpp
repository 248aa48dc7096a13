// A few lines times many, on the CPU. Its time is that of reading the many, so they are read where they lie, in the
// order of memory, and are not copied to the cache first.
#include "algorithms/linalg/product_job.hpp"
#include "base/lists.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/primitives/workgroup.hpp"

namespace treadle::linalg {
namespace {

/// The most of the many lines that one workgroup takes. Their sums stay in the first cache.
constexpr unsigned longest_strip = 4096;
/// So many rows of memory are read side by side, which keeps several loads in flight.
constexpr unsigned streams = 4;

/// One workgroup's share: one of the few lines, and a strip of the many.
struct ThinPart {
  const Factor& few;
  const Factor& many;
  Cursor vector;
  Cursor start;
  Position first_line;
  Position lines;
  Position depth;

  Item factor(const Position& inner) const { return few.load(vector, inner, 1)[0]; }
  Item item(const Position& line, const Position& inner) const {
    return many.load(many.locate(start, first_line + line, 0), inner, 1)[0];
  }
};

/// Neighbours in memory are of different lines, so vectors run across the lines.
void add_scaled_rows(const ThinPart& part, const SharedTuples& sums) {
  const auto add_rows = [&](const Position& first, unsigned count) {
    const std::vector<Item> factors = make_list(count, [&](unsigned k) { return part.factor(first + k); });
    for_(0, part.lines, [&](const Position& line) {
      Item sum = sums[line];
      for (unsigned k = 0; k < count; ++k) sum = plus_product(sum, factors[k], part.item(line, first + k));
      sums.store(line, sum);
    });
  };
  for_(0, part.lines, [&](const Position& line) { sums.store(line, part.few.zero()); });
  for_(0, part.depth / streams, [&](const Position& k) { add_rows(k * streams, streams); });
  for_(part.depth / streams * streams, part.depth, [&](const Position& k) { add_rows(k, 1); });
}

/// Neighbours in memory are of one line. A C compiler may not reorder a sum, so each is written as a cache line of
/// partial sums, which it can put side by side.
void add_dot_products(const ThinPart& part, const SharedTuples& sums) {
  const Item zero = part.few.zero();
  const unsigned lanes = 64 / size_of(zero[0].type());
  const SharedTuples partial(types_of(zero), 1ULL * streams * lanes);
  const auto each_lane = [&](const auto& body) { for_({0, Position(lanes), 1, Unroll::Never}, body); };
  for_({0, part.lines, streams}, [&](const Position& first) {
    const auto line = [&](const Position& k) { return minimum(first + k, part.lines - 1); };
    for_({0, Position(streams * lanes), 1, Unroll::Never}, [&](const Position& k) { partial.store(k, zero); });
    for_(0, part.depth / lanes, [&](const Position& step) {
      each_lane([&](const Position& lane) {
        const Position inner = step * lanes + lane;
        const Item factor = part.factor(inner);
        for (unsigned k = 0; k < streams; ++k)
          partial.store(lane + k * lanes, plus_product(partial[lane + k * lanes], factor, part.item(line(k), inner)));
      });
    });
    for_(0, minimum(part.lines - first, streams), [&](const Position& k) {
      TupleVar sum(zero);
      each_lane([&](const Position& lane) { sum.set(item_sum(sum.get(), partial[k * lanes + lane])); });
      for_(part.depth / lanes * lanes, part.depth, [&](const Position& inner) {
        sum.set(plus_product(sum.get(), part.factor(inner), part.item(first + k, inner)));
      });
      sums.store(first + k, sum.get());
    });
  });
}

}  // namespace

void multiply_thin(Stream& stream, const ProductJob& job) {
  const bool has_few_rows = job.left.form.lines <= job.right.form.lines;
  const Factor& few = has_few_rows ? job.left : job.right;
  const Factor& many = has_few_rows ? job.right : job.left;
  const std::uint64_t strips =
      round_up(ceil_div(many.form.lines, longest_strip), primitives::core_count(stream.device().properties()));
  const auto strip = static_cast<unsigned>(round_up(ceil_div(many.form.lines, strips), 16));
  const Param width = Param::uindex(strip);
  const std::uint64_t count = has_few_rows ? job.count(1, strip) : job.count(strip, 1);
  KernelCall("matmul_thin").with(job, has_few_rows, width).launch(stream, count, {1, 1}, [&] {
    const ProductPart own = has_few_rows ? job.part(workgroup_index<UIndex>(), 1, width.get())
                                         : job.part(workgroup_index<UIndex>(), width.get(), 1);
    const Position first_line = has_few_rows ? own.column : own.row;
    const ThinPart part = {
        .few = few,
        .many = many,
        .vector = has_few_rows ? few.locate(own.left, own.row, 0) : few.locate(own.right, own.column, 0),
        .start = has_few_rows ? own.right : own.left,
        .first_line = first_line,
        .lines = minimum(many.lines() - first_line, width.get()),
        .depth = own.depth};
    const SharedTuples sums(types_of(few.zero()), longest_strip);
    many.form.along_depth ? add_dot_products(part, sums) : add_scaled_rows(part, sums);
    for_(0, part.lines, [&](const Position& line) {
      const Placing& to = job.destination.placing();
      const Position place =
          has_few_rows ? to.step(own.row, first_line + line) : to.step(first_line + line, own.column);
      job.destination.write(own.target + place, {sums[line]});
    });
  });
}

}  // namespace treadle::linalg
