// Chooses the form of a product, and cuts a long depth into pieces.
#include "treadle/algorithms/linalg/product.hpp"

#include "algorithms/linalg/product_job.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/tile.hpp"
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

/// A thread for each item, or on the CPU for each run of them.
void launch_items(Stream& stream, KernelCall& call, std::uint64_t count,
                  const std::function<void(const Position&)>& body) {
  constexpr unsigned run = 256;
  const bool sequential = stream.device().properties().kind == DeviceKind::Cpu;
  call.launch(stream, count, {sequential ? 1 : run, run}, [&] {
    if (sequential) return for_each_in_tile(run, workgroup_index(), body);
    if_(global_index() < extent(), [&] { body(global_index()); });
  });
}

/// For results that would leave most of a tile empty.
void multiply_item_by_item(Stream& stream, const ProductJob& job) {
  launch_items(stream, KernelCall("matmul_items").with(job), job.count(1, 1), [&](const Position& number) {
    const ProductPart part = job.part(number, 1, 1);
    const MatrixArgument& a = job.left.lines;
    const MatrixArgument& b = job.right.lines;
    TupleVar sum(a.zero());
    for_(0, part.depth, [&](const Position& k) {
      sum.set(plus_product(sum.get(), a.load(part.left + a.step(part.row, k)),
                           b.load(part.right + b.step(part.column, k))));
    });
    job.write(part, 0, 0, {sum.get()});
  });
}

bool is_tiled(const Matrices& a, const Matrices& b) {
  return std::min(a.rows, b.columns) >= 4 && a.rows * b.columns >= 256;
}

void run_job(Stream& stream, const ProductJob& job, bool tiled) {
  const DeviceProperties& device = stream.device().properties();
  if (!tiled) return multiply_item_by_item(stream, job);
  if (device.kind == DeviceKind::Cpu) return multiply_in_cache(stream, job);
  // The interpreter runs the kernels that CUDA would.
  const bool has_teams = device.target.has_tensor_cores || device.target.is_interpreted();
  const bool suits_teams =
      is_float(job.type()) && size_of(job.type()) == 2 && job.left.run(8) == 8 && job.right.run(8) == 8;
  has_teams&& suits_teams ? multiply_on_tensor_cores(stream, job) : multiply_in_tiles(stream, job);
}

/// The whole depth, unless the result alone gives the device too few threads.
std::uint64_t depth_of_piece(const DeviceProperties& device, const Matrices& a, const Matrices& b) {
  const bool tiled = is_tiled(a, b);
  const std::uint64_t threads =
      a.count() * (tiled ? ceil_div(a.rows, 64) * ceil_div(b.columns, 64) * 1024 : a.rows * b.columns);
  const std::uint64_t pieces = std::max<std::uint64_t>(device.resident_threads / threads, 1);
  const std::uint64_t wanted = std::max<std::uint64_t>(ceil_div(a.columns, pieces), tiled ? 512 : 64);
  // The pieces' sums are added in a loop too.
  return round_up(std::max(std::min(wanted, deepest_piece), ceil_div(a.columns, 4096)), 64);
}

void multiply_into(Stream& stream, const Matrices& a, const Matrices& b, const Destination& destination) {
  const std::uint64_t depth = depth_of_piece(stream.device().properties(), a, b);
  if (depth >= a.columns) return run_job(stream, {a, b, depth, destination}, is_tiled(a, b));

  const std::uint64_t items = a.count() * a.rows * b.columns;
  const Param pieces = Param::index(ceil_div(a.columns, depth));
  const Buffer<> scratch(stream.device(), summed_type(a.items.type()), items * pieces.number().bits * a.parts());
  const Matrices sums = Matrices::row_major(scratch, a.rows, b.columns, a.is_complex);
  run_job(stream, {a, b, depth, {sums, Destination::Use::Store}}, is_tiled(a, b));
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

}  // namespace

void matrix_product(Stream& stream, const Matrices& a, const Matrices& b, const Sink& sink) {
  check_factors("matrix_product", a, b);
  const std::uint64_t each = a.rows * b.columns;
  const DType type = a.items.type();
  if (each * a.count() == 0) return;
  if (a.columns == 0) {
    const auto zero = [&](const Value<>&) { return zero_item(type, a.parts()); };
    return transform(stream, Source::generate(each * a.count(), zero), sink);
  }
  static const Function nothing({DType::Index}, [](const Value<>&) { return false; });
  Function writer = sink.uncounted("matrix_product")
                        .writer("matrix_product", {each * a.count(), nothing, false}, std::vector(a.parts(), type));
  for (std::size_t k = 0; k < writer.capture_uses().size(); ++k) {
    const BufferRange& used = writer.captures().buffers[k];
    if (writer.capture_uses()[k].written && (used.overlaps(a.items.range()) || used.overlaps(b.items.range())))
      throw ArgumentError("matrix_product: an output overlaps a factor");
  }
  const Matrices geometry = {.items = {},
                             .rows = a.rows,
                             .columns = b.columns,
                             .row_stride = static_cast<std::int64_t>(b.columns),
                             .batch = {{a.count(), static_cast<std::int64_t>(each)}}};
  multiply_into(stream, a, b, {geometry, std::move(writer), type});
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
