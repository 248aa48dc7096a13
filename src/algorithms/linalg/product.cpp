// Chooses the form of a product, and cuts a long depth into pieces.
#include "treadle/algorithms/linalg/product.hpp"

#include "algorithms/linalg/product_job.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/reduce/folds.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::linalg {
namespace {

/// Keeps a thread's loop within lavapipe's limit.
constexpr std::uint64_t deepest_piece = 1 << 15;

void check_factors(std::string_view caller, const Matrices& a, const Matrices& b) {
  a.check(caller);
  b.check(caller);
  if (a.items.type() != b.items.type() || a.is_complex != b.is_complex)
    throw ArgumentError(concat(caller, ": the matrices have different types"));
  if (a.columns != b.rows || a.count() != b.count()) {
    throw ArgumentError(concat(caller, ": ", a.count(), " matrices of ", a.rows, " by ", a.columns,
                               " do not align with ", b.count(), " of ", b.rows, " by ", b.columns));
  }
}

/// For results that would leave most of a tile empty.
void multiply_item_by_item(Stream& stream, const ProductJob& job) {
  launch_items(stream, KernelCall("matmul_items").with(job), job.count(1, 1), [&](const Position& number) {
    const ProductPart part = job.part(number, 1, 1);
    const Cursor row = job.left.locate(part.left, part.row, 0);
    const Cursor column = job.right.locate(part.right, part.column, 0);
    TupleVar sum(job.left.zero());
    for_(0, part.depth, [&](const Position& k) {
      sum.set(plus_product(sum.get(), job.left.load(row, k, 1)[0], job.right.load(column, k, 1)[0]));
    });
    job.write(part, 0, 0, {sum.get()});
  });
}

/// For the CPU, whose vectors take the same item of neighbouring matrices.
void multiply_across_batch(Stream& stream, const ProductJob& job) {
  constexpr std::uint64_t together = primitives::most_lines_across;
  const Param count = Param::uindex(job.left.form.count);
  const std::vector<Scalar> zero(job.left.form.parts, Scalar(summed_type(job.type()), 0));
  KernelCall("matmul_across").with(job, count).launch(stream, ceil_div(job.left.form.count, together), {1}, [&] {
    const Position first = global_index<UIndex>() * together;
    const auto item = [&](const Factor& factor, const Position& k, const Position& line, const Position& inner) {
      return factor.load(factor.locate(factor.start(first + k, 0), line, 0), inner, 1)[0];
    };
    const Placing& to = job.destination.placing();
    for_(0, job.left.lines(), [&](const Position& row) {
      for_(0, job.right.lines(), [&](const Position& column) {
        primitives::fold_across(
            zero, minimum(count.get() - first, together), job.left.depth(), true,
            [&](const Tuple& sum, const Position& k, const Position& inner) {
              return plus_product(sum, item(job.left, k, row, inner), item(job.right, k, column, inner));
            },
            [&](const Position& k, const Tuple& sum) {
              job.destination.write(to.start(first + k) + to.step(row, column), {sum});
            });
      });
    });
  });
}

/// Whether the longer factor has enough neighbours in memory to fill the CPU's vectors.
bool is_thin(const ProductJob& job) {
  const Factor::Form& many = job.left.form.lines <= job.right.form.lines ? job.right.form : job.left.form;
  return many.lines >= 16 && (!many.along_depth || many.depth >= 64);
}

void run_job(Stream& stream, const ProductJob& job, bool tiled, bool allows_tf32) {
  const DeviceProperties& device = stream.device().properties();
  if (primitives::is_sequential(device)) {
    if (tiled) return multiply_in_cache(stream, job);
    if (is_thin(job)) return multiply_thin(stream, job);
    if (job.left.form.count >= 16 && job.left.form.depth <= 16) return multiply_across_batch(stream, job);
  }
  if (!tiled) return multiply_item_by_item(stream, job);
  if (suits_tensor_cores(device.target, job.left, job.right, allows_tf32)) return multiply_on_tensor_cores(stream, job);
  multiply_in_tiles(stream, job);
}

/// The whole depth, unless the result alone gives the device too few threads.
std::uint64_t depth_of_piece(const DeviceProperties& device, const Factor::Form& a, const Factor::Form& b, bool tiled) {
  const std::uint64_t threads =
      a.count * (tiled ? ceil_div(a.lines, 64) * ceil_div(b.lines, 64) * 1024 : a.lines * b.lines);
  const std::uint64_t pieces = std::max<std::uint64_t>(device.resident_threads / threads, 1);
  const std::uint64_t wanted = std::max<std::uint64_t>(ceil_div(a.depth, pieces), tiled ? 512 : 64);
  // The pieces' sums are added in a loop too.
  return round_up(std::max(std::min(wanted, deepest_piece), ceil_div(a.depth, 4096)), tiled ? piece_multiple : 64);
}

void multiply_in_pieces(Stream& stream, const Factor& left, const Factor& right, const Destination& destination,
                        bool tiled, bool allows_tf32) {
  const Factor::Form& a = left.form;
  const std::uint64_t depth = depth_of_piece(stream.device().properties(), a, right.form, tiled);
  if (depth >= a.depth) return run_job(stream, {left, right, depth, destination}, tiled, allows_tf32);

  const std::uint64_t items = a.count * a.lines * right.form.lines;
  const Param pieces = Param::uindex(ceil_div(a.depth, depth));
  const Buffer<> scratch(stream.device(), summed_type(a.type), items * pieces.number().bits * a.parts);
  const Matrices sums = Matrices::row_major(scratch, a.lines, right.form.lines, a.parts == 2);
  run_job(stream, {left, right, depth, {sums, Destination::Use::Store}}, tiled, allows_tf32);
  const MatrixArgument from(sums);
  launch_items(stream, KernelCall("matmul_pieces").with(from, pieces, destination), items, [&](const Position& k) {
    const Position row = k / from.columns() % from.rows();
    const Position matrix = k / from.columns() / from.rows();
    TupleVar sum(from.zero());
    for_(0, pieces.get(), [&](const Position& piece) {
      const Position start = from.start(matrix * pieces.get() + piece);
      sum.set(item_sum(sum.get(), from.load(start + from.step(row, k % from.columns()))));
    });
    const Placing& to = destination.placing();
    destination.write(to.start(matrix) + to.step(row, k % from.columns()), {sum.get()});
  });
}

void multiply_into(Stream& stream, const Matrices& a, const Matrices& b, const Destination& destination,
                   bool allows_tf32 = false) {
  const bool tiled = std::min(a.rows, b.columns) >= 4 && a.rows * b.columns >= 256;
  multiply_in_pieces(stream, StoredFactor(a), StoredFactor(b.transposed()), destination, tiled, allows_tf32);
}

}  // namespace

void multiply_factors(Stream& stream, const Factor& left, const Factor& right, const Destination& destination) {
  multiply_in_pieces(stream, left, right, destination, true, false);
}

void matrix_product(Stream& stream, const Matrices& a, const Matrices& b, const Sink& sink,
                    const ProductOptions& options) {
  check_factors("matrix_product", a, b);
  const std::uint64_t each = a.rows * b.columns;
  const DType type = options.keeps_sums ? summed_type(a.items.type()) : a.items.type();
  if (each * a.count() == 0) return;
  if (a.columns == 0) {
    const auto zero = [&](const Value<>&) { return zero_item(type, a.parts()); };
    return transform(stream, Source::generate(each * a.count(), zero), sink);
  }
  const Matrices geometry = {.items = {},
                             .is_complex = a.is_complex,
                             .rows = a.rows,
                             .columns = b.columns,
                             .row_stride = static_cast<std::int64_t>(b.columns),
                             .batch = {{a.count(), static_cast<std::int64_t>(each)}}};
  const Destination destination("matrix_product", geometry, sink, type);
  if (destination.overlaps(a.items) || destination.overlaps(b.items))
    throw ArgumentError("matrix_product: an output overlaps a factor");
  multiply_into(stream, a, b, destination, options.allows_tf32);
}

void subtract_product(Stream& stream, const Matrices& c, const Matrices& a, const Matrices& b) {
  check_factors("subtract_product", a, b);
  check_factors("subtract_product", a.transposed(), c);
  check_factors("subtract_product", c, b.transposed());
  if (c.rows * c.columns * c.count() == 0 || a.columns == 0) return;
  if (std::abs(c.row_stride) < std::abs(c.column_stride))
    return multiply_into(stream, b.transposed(), a.transposed(), {c.transposed(), Destination::Use::Subtract});
  multiply_into(stream, a, b, {c, Destination::Use::Subtract});
}

}  // namespace treadle::linalg
