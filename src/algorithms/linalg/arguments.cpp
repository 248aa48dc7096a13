#include "algorithms/linalg/arguments.hpp"

#include "base/lists.hpp"

namespace treadle::linalg {

bool has_runs(const Matrices& matrices, unsigned run) {
  const auto is_whole = [&](std::int64_t items) { return items % static_cast<std::int64_t>(run) == 0; };
  return matrices.column_stride == 1 && matrices.columns % run == 0 && is_whole(matrices.offset) &&
         is_whole(matrices.row_stride) && std::ranges::all_of(matrices.batch, is_whole, &Matrices::Axis::stride);
}

Placing::Placing(const Matrices& matrices)
    : rows_(Param::uindex(matrices.rows)), columns_(Param::uindex(matrices.columns)), offset_(matrices.offset) {
  for (const std::int64_t stride : {matrices.row_stride, matrices.column_stride})
    strides_.push_back(stride == 1 ? std::nullopt : std::optional(Param(stride)));
  for (std::size_t axis = matrices.batch.size(); axis-- > 0;) {
    batch_.emplace_back(matrices.batch[axis].stride);
    if (axis != 0) batch_.push_back(Param::uindex(matrices.batch[axis].side));
  }
}

Position Placing::start(const Position& matrix) const {
  Position sum = cast<UIndex>(offset_.get());
  Position rest = matrix;
  for (std::size_t k = 0; k + 1 < batch_.size(); k += 2) {
    sum = sum + rest % batch_[k + 1].get() * cast<UIndex>(batch_[k].get());
    rest = rest / batch_[k + 1].get();
  }
  return sum + rest * cast<UIndex>(batch_.back().get());
}

Position Placing::stride(std::size_t axis) const {
  const std::optional<Param>& given = strides_[axis];
  return given ? cast<UIndex>(given->get()) : Position(1);
}

MatrixArgument::MatrixArgument(const Matrices& matrices)
    : Placing(matrices), items_(matrices.items), parts_(matrices.parts()), is_conjugated_(matrices.is_conjugated) {}

void MatrixArgument::add_to(KernelCall& call) const {
  Placing::add_to(call);
  call.with(items_, parts_, is_conjugated_);
}

std::vector<Item> MatrixArgument::load_run(const Position& position, unsigned run) const {
  const Tuple values = items_.view().unchecked().load_run(position * parts_, run * parts_).lanes();
  return make_list(run, [&](std::size_t k) {
    const Item item = cast_item(sublist(values, k * parts_, parts_), summed_type(items_.type()));
    return is_conjugated_ ? conjugate_item(item) : item;
  });
}

void MatrixArgument::store_run(const Position& position, const std::vector<Item>& run) const {
  Tuple values;
  for (const Item& item : run) values = joined(std::move(values), cast_item(item, items_.type()));
  items_.view().unchecked().store_run(position * parts_, Vector<>(values));
}

}  // namespace treadle::linalg
