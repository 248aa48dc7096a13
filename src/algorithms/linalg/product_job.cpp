#include "algorithms/linalg/product_job.hpp"

#include "base/lists.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/primitives/tile.hpp"

namespace treadle::linalg {

Destination::Destination(std::string_view caller, const Matrices& geometry, const Sink& sink, DType type)
    : matrices_(geometry), target_(geometry), type_(type) {
  static const Function nothing({DType::UIndex}, [](const Value<>&) { return false; });
  const Source items(geometry.count() * geometry.rows * geometry.columns, nothing, false);
  writer_ = sink.uncounted(caller).writer(caller, items, std::vector(geometry.parts(), type));
}

bool Destination::overlaps(const Buffer<>& buffer) const {
  for (std::size_t k = 0; writer_ && k < writer_->capture_uses().size(); ++k) {
    if (writer_->capture_uses()[k].written && writer_->captures().buffers[k].overlaps(buffer.range())) return true;
  }
  return false;
}

void Destination::add_to(KernelCall& call) const {
  writer_ ? call.with(placing(), *writer_, type_) : call.with(target_, use_);
}

void Destination::write(const Position& position, const std::vector<Item>& run) const {
  if (writer_) {
    writer_->over_run(make_list(run.size(), [&](unsigned k) {
      return joined({position + k, position + k, Value<bool>(false)}, cast_item(run[k], type_));
    }));
    return;
  }
  if (use_ == Use::Store) return target_.store_run(position, run);
  const std::vector<Item> former = target_.load_run(position, static_cast<unsigned>(run.size()));
  target_.store_run(position, make_list(run.size(), [&](unsigned k) { return item_sum(former[k], negated(run[k])); }));
}

ProductJob::ProductJob(const Factor& left, const Factor& right, std::uint64_t piece_depth, Destination destination)
    : left(left), right(right), piece_depth(Param::uindex(piece_depth)), destination(std::move(destination)) {}

std::uint64_t ProductJob::count(unsigned rows, unsigned columns) const {
  return left.form.count * ceil_div(left.form.depth, piece_depth.number().bits) * ceil_div(left.form.lines, rows) *
         ceil_div(right.form.lines, columns);
}

ProductPart ProductJob::part(const Position& number, const Operand& rows, const Operand& columns) const {
  const Position across = ceil_div(right.lines(), columns);
  const Position down = ceil_div(left.lines(), rows);
  const Position pieces = ceil_div(left.depth(), piece_depth.get());
  const Position result = number / across / down;
  const Position first = result % pieces * piece_depth.get();
  return {.matrix = result / pieces,
          .row = number / across % down * rows,
          .column = number % across * columns,
          .first = first,
          .depth = minimum(left.depth() - first, piece_depth.get()),
          .left = left.start(result / pieces, first),
          .right = right.start(result / pieces, first),
          .target = destination.placing().start(result)};
}

void ProductJob::write(const ProductPart& part, const Position& row, const Position& column,
                       const std::vector<Item>& run) const {
  if_(part.row + row < left.lines() && part.column + column < right.lines(),
      [&] { destination.write(part.target + destination.placing().step(part.row + row, part.column + column), run); });
}

void launch_items(Stream& stream, KernelCall& call, std::uint64_t count,
                  const std::function<void(const Position&)>& body, unsigned sequential_run) {
  const bool sequential = primitives::is_sequential(stream.device());
  call.launch(stream, count, sequential ? Workgroup{1, sequential_run} : Workgroup{}, [&] {
    if (sequential) return for_each_in_tile(sequential_run, workgroup_index<UIndex>(), body);
    if_(global_index<UIndex>() < extent<UIndex>(), [&] { body(global_index<UIndex>()); });
  });
}

}  // namespace treadle::linalg
