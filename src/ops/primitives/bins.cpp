#include "base/text.hpp"
#include "ops/primitives/operands.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/histogram.hpp"

namespace treadle::primitives {
namespace {

Array count_in_bins(const Array& x, std::int64_t bins, std::function<Bins(const Device&)> bins_on) {
  Stage stage = stage_over("histogram", {{x}});
  if (bins < 1 || bins > 1LL << 31) throw ArgumentError(concat("histogram: there are 1 to 2^31 bins, not ", bins));
  stage.outputs = {{{bins}, int64}};
  stage.passes = 1;
  stage.work = [bins_on = std::move(bins_on)](Stream& stream, const StageData& data) {
    treadle::histogram(stream, data.sources[0], bins_on(stream.device()), data.outputs[0]);
  };
  return run_stage(std::move(stage))[0];
}

}  // namespace

Array histogram(const Array& x, std::int64_t bins) {
  if (is_float(x.dtype().part)) throw TypeError(concat("histogram: items of ", x.dtype().name(), " need a range"));
  return count_in_bins(x, bins, [bins](const Device&) { return Bins::integers(bins); });
}

Array histogram(const Array& x, std::int64_t bins, Scalar low, Scalar high) {
  const DType type = x.dtype().part;
  return count_in_bins(x, bins, [=](const Device& device) { return Bins::even(device, type, bins, low, high); });
}

}  // namespace treadle::primitives
