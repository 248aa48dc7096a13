#include "algorithms/nn/attention.hpp"

#include <cmath>

#include "base/lists.hpp"
#include "ops/linalg/matrices.hpp"
#include "ops/nn/operands.hpp"
#include "treadle/array/stage.hpp"
#include "treadle/ops/creation.hpp"
#include "treadle/ops/elementwise.hpp"

namespace treadle::nn {
namespace {

void check_heads(const Array& q, const Array& k, const Array& v) {
  constexpr std::string_view axes = "(batch, heads, length, width)";
  require_axes("attention", "q", q, 4, axes);
  require_axes("attention", "k", k, 4, axes);
  require_axes("attention", "v", v, 4, axes);
  const auto described = [&](std::string_view fault) {
    return concat("attention: q ", shape_text(q.shape()), ", k ", shape_text(k.shape()), " and v ",
                  shape_text(v.shape()), ": ", fault);
  };
  if (sublist(k.shape(), 0, 3) != sublist(v.shape(), 0, 3))
    throw ArgumentError(described("k and v may differ only in width"));
  if (q.shape()[0] != k.shape()[0]) throw ArgumentError(described("the batches differ"));
  if (k.shape()[1] == 0 ? q.shape()[1] != 0 : q.shape()[1] % k.shape()[1] != 0)
    throw ArgumentError(described("the heads of q must be a multiple of those of k"));
  if (q.shape()[3] != k.shape()[3] || q.shape()[3] == 0)
    throw ArgumentError(described("q and k must have one width, of 1 or more"));
  if (std::cmp_greater(std::max(q.shape()[3], v.shape()[3]), widest_head))
    throw UnsupportedError(described(concat("a head is wider than ", widest_head)));
  if (k.shape()[2] > INT32_MAX) throw UnsupportedError(described("there are 2^31 keys or more"));
}

/// As uint32. Only those that the host knows are refused. A check on the device would make each later write to a cache
/// wait for its outcome, so there a length that is out of range gives NaN.
Array checked_lengths(const Array& lengths, std::int64_t batches, std::int64_t keys) {
  if (!is_integer(lengths.dtype().part))
    throw TypeError(concat("attention: key_lengths must be integers, not ", lengths.dtype().name()));
  if (lengths.ndim() > 1 || (lengths.size() != 1 && lengths.size() != batches)) {
    throw ArgumentError(concat("attention: key_lengths must be one integer, or one for each of ", batches,
                               " batches, not the shape ", shape_text(lengths.shape())));
  }
  const std::optional<IntegerRange> range = lengths.known_range();
  if (!range) return where(lengths < 0 || lengths > keys, UINT32_MAX, astype(lengths, uint32));
  if (range->least < 0 || range->most > keys) {
    throw ArgumentError(concat("attention: key_lengths must be from 0 to the length of k, ", keys, ", not ",
                               range->least < 0 ? range->least : range->most));
  }
  return astype(lengths, uint32);
}

}  // namespace

Array attention(const Array& q, const Array& k, const Array& v, bool causal, std::optional<double> scale,
                const std::optional<Array>& key_lengths) {
  check_heads(q, k, v);
  const ItemType type = layer_type("attention", {q, k, v});
  const Shape shape = joined(sublist(q.shape(), 0, 3), {v.shape()[3]});
  const auto strided = [&](const Array& x) { return linalg::StridedMatrices(astype(x, type), linalg::batch_of(x)); };
  const std::array all = {strided(q), strided(k), strided(v)};
  std::vector<Array> inputs = map_list(all, [](const linalg::StridedMatrices& own) { return own.whole; });
  if (key_lengths) inputs.push_back(checked_lengths(*key_lengths, q.shape()[0], k.shape()[2]));
  if (q.size() == 0 || v.size() == 0) return zeros(shape, type, common_place("attention", inputs));

  const AttentionOperands layouts = {all[0].layout, all[1].layout,
                                     all[2].layout, {},
                                     causal,        scale.value_or(1 / std::sqrt(static_cast<double>(q.shape()[3])))};
  const auto work = [layouts](Stream& stream, const StageData& data) {
    AttentionOperands operands = layouts;
    operands.queries.items = data.inputs[0];
    operands.keys.items = data.inputs[1];
    operands.values.items = data.inputs[2];
    if (data.inputs.size() > 3) operands.lengths = data.inputs[3];
    attend(stream, operands, data.outputs[0]);
  };
  return run_stage({.name = "attention",
                    .inputs = std::move(inputs),
                    .outputs = {{shape, type}},
                    .work = work,
                    .passes = passes_for_terms(2 * std::min(q.shape()[2], k.shape()[2]))})[0];
}

}  // namespace treadle::nn
