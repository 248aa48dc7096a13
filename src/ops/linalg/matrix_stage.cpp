#include "ops/linalg/matrix_stage.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/linalg/matrices.hpp"
#include "treadle/ops/reductions.hpp"

namespace treadle::linalg {

MatrixStage::MatrixStage(std::string_view name, const Array& x, double cost) : batch_(batch_of(x)) {
  // Kernels number the rows and the columns of a matrix in 32 bits.
  if (std::max(rows_of(x), columns_of(x)) > INT32_MAX)
    throw UnsupportedError(concat(name, ": a side of the shape ", shape_text(x.shape()), " is 2^31 or more"));
  const std::optional<Device>& device = x.place().device();
  const std::int64_t side = std::min(rows_of(x), columns_of(x));
  layouts_.may_use_lapack = !device || device->properties().kind == DeviceKind::Cpu;
  stage_.name = name;
  stage_.passes = 2 + cost * static_cast<double>(side);
  stage_.threads = x.size() / side;
  add_input(x);
}

void MatrixStage::add_input(const Array& x) {
  const StridedMatrices matrices(x, batch_);
  stage_.inputs.push_back(matrices.whole);
  layouts_.inputs.push_back(matrices.layout);
}

void MatrixStage::add_output(const Shape& sides, ItemType type) {
  const std::int64_t rows = sides.size() == 2 ? sides[0] : 1;
  const std::int64_t columns = sides.empty() ? 1 : sides.back();
  stage_.outputs.push_back({joined(batch_, sides), type});
  layouts_.outputs.push_back({.items = {},
                              .is_complex = type.is_complex,
                              .rows = static_cast<std::uint64_t>(rows),
                              .columns = static_cast<std::uint64_t>(columns),
                              .row_stride = columns,
                              .batch = {{layouts_.inputs[0].count(), rows * columns}}});
}

std::vector<Array> MatrixStage::run(std::function<void(Stream&, const Operands&)> work) {
  stage_.work = [work = std::move(work), layouts = std::move(layouts_)](Stream& stream, const StageData& data) {
    Operands operands = layouts;
    for (std::size_t k = 0; k < data.inputs.size(); ++k) operands.inputs[k].items = data.inputs[k];
    for (std::size_t k = 0; k < data.outputs.size(); ++k) operands.outputs[k].items = data.outputs[k];
    work(stream, operands);
  };
  return run_stage(std::move(stage_));
}

std::uint32_t greatest_flag(const Array& flags) {
  // Reading so many costs less than a launch.
  constexpr std::int64_t most_read = 1024;
  if (flags.size() == 0) return 0;
  return flags.size() <= most_read ? std::ranges::max(flags.to_vector<std::uint32_t>())
                                   : max(flags).item<std::uint32_t>();
}

}  // namespace treadle::linalg
