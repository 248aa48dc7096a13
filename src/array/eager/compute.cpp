// The eager operations that make a new array.
#include <cstring>

#include "array/eager/eager.hpp"
#include "array/eager/operations.hpp"
#include "base/lists.hpp"
#include "primitives/reduce/folds.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/lang/complex.hpp"
#include "treadle/lang/control.hpp"

namespace treadle::lazy::eager {
namespace {

/// Monoids come from users too, so there is no end to them.
constexpr std::size_t most_reductions = 256;

void each_column(const Row& row, const std::function<void(const Value<>&)>& body) {
  for_(0, row.columns(), [&](const Value<>& column) { body(column); });
}

Tuple load_all(const Row& row, std::size_t operands, const Value<>& column) {
  Tuple parts;
  for (std::size_t k = 0; k < operands; ++k) parts = joined(std::move(parts), row.load(k, column));
  return parts;
}

Tuple fold_row(const Row& row, const TypedMonoid& op, const std::function<Tuple(const Value<>&)>& item) {
  return primitives::fold_in_sequence(op, [&](const Tuple& column) { return item(column[0]); }, 0, row.columns());
}

std::vector<DType> part_types(const std::vector<Array>& arrays) {
  std::vector<DType> types;
  for (const Array& array : arrays) types.insert(types.end(), array.dtype().parts(), array.dtype().part);
  return types;
}

EagerKernels& reduction_kernels(const TypedMonoid& op, const std::vector<Array>& arrays) {
  static auto& all = *new std::unordered_map<Digest, EagerKernels, Digest::Hash>();
  Digest key = Digest(op.function.digest()).add(op.commutes ? 1 : 0);
  for (const Scalar value : op.identity) key.add(value.bits);
  for (const Array& array : arrays) key.add(code_of(array.dtype()));
  if (all.size() == most_reductions && !all.contains(key)) all.clear();
  return all[key];
}

}  // namespace

void copy_items(StridedLoops& loops, ItemType type) {
  static auto& kernels = *new KernelsByType();
  loops.run(kernels(type), false, [](const Row& row) {
    each_column(row, [&](const Value<>& column) { row.store(1, column, row.load(0, column)); });
  });
}

void apply_formula(StridedLoops& loops, const TracedFormula& formula, std::size_t operands, bool in_place) {
  if (!formula.eager_kernels) formula.eager_kernels = std::make_shared<EagerKernels>();
  loops.run(*formula.eager_kernels, false, [&](const Row& row) {
    each_column(row, [&](const Value<>& column) {
      row.store(in_place ? 0 : operands, column, formula.function(load_all(row, operands, column)));
    });
  });
}

NodePtr map(const std::shared_ptr<const TracedFormula>& formula, std::span<const Array> operands, ItemType type,
            const SharedShape& shape, const Place& place) {
  if (Probe::running != nullptr) return Probe::running->note(formula, operands, type, shape);
  if (!is_small(shape.size()) || shape.get().size() > StridedLoops::most_axes ||
      operands.size() >= StridedLoops::most_operands) {
    return nullptr;
  }
  const auto is_number = [](const Array& operand) { return operand.node()->is_constant; };
  if (!(std::ranges::all_of(operands, is_number) ? may_fold(place) : is_host(place)) || formula->function.reports()) {
    return nullptr;
  }
  StridedLoops loops(shape.get());
  for (const Array& operand : operands) {
    if (!loops.add_broadcast(*operand.node())) return nullptr;
  }
  Result result(type, shape, place);
  loops.add(result.memory(), type);
  apply_formula(loops, *formula, operands.size(), false);
  return result.finish();
}

std::vector<Array> reduce(const std::vector<Array>& arrays, const Axis& axis, const Monoid& op, const Shape& kept) {
  if (!is_small(arrays[0].node()->size) || 2 * arrays.size() > StridedLoops::most_operands) return {};
  const Place place = common_place("reduce", arrays);
  if (!is_host(place)) return {};
  const auto [outer, length, inner] =
      std::array<std::int64_t, 3>{static_cast<std::int64_t>(axis.shape[0]), static_cast<std::int64_t>(axis.shape[1]),
                                  static_cast<std::int64_t>(axis.shape[2])};
  const auto lock = lock_graph();
  StridedLoops loops(std::array{outer, inner, length});
  for (const Array& array : arrays) {
    StridedLoops::Operand* operand = loops.add(*array.node(), std::array{outer, length, inner});
    if (operand == nullptr) return {};
    std::swap(operand->strides[1], operand->strides[2]);
  }
  const TypedMonoid typed = op.typed("reduce", part_types(arrays));
  const Arguments& captures = typed.function.captures();
  if (typed.function.reports() || !captures.buffers.empty() || !captures.scalars.empty()) return {};
  std::vector<Result> results;
  results.reserve(arrays.size());
  for (const Array& array : arrays) {
    loops.add(results.emplace_back(array.dtype(), kept, place).memory(), array.dtype()).strides = {inner, 1, 0};
  }
  loops.run(reduction_kernels(typed, arrays), true, [&](const Row& row) {
    const Tuple total =
        fold_row(row, typed, [&](const Value<>& column) { return load_all(row, arrays.size(), column); });
    for (std::size_t k = 0, part = 0; k < arrays.size(); part += arrays[k++].dtype().parts()) {
      row.store(arrays.size() + k, Value<Index>(0), sublist(total, part, arrays[k].dtype().parts()));
    }
  });
  return make_list(results.size(), [&](unsigned k) { return Array(results[k].finish()); });
}

std::optional<Array> product(const Array& a, const Array& b) {
  static auto& kernels = *new KernelsByType();
  Node& left = *a.node();
  Node& right = *b.node();
  const ItemType type = left.type;
  const auto is_matrix = [](const Node& node) { return !node.count && !node.shape.empty() && node.shape.size() <= 2; };
  // Narrower types are summed in a wider one.
  if (!is_matrix(left) || !is_matrix(right) || right.type != type || size_of(type.part) < 4) return std::nullopt;
  const std::int64_t depth = left.shape.back();
  const std::int64_t rows = left.shape.size() == 2 ? left.shape[0] : 1;
  const std::int64_t columns = right.shape.size() == 2 ? right.shape[1] : 1;
  if (right.shape[0] != depth || !is_small(left.size) || !is_small(right.size) || !is_small(left.size * columns)) {
    return std::nullopt;
  }
  const Place& place = left.place.device() ? left.place : right.place;
  if (!is_host(left.place) || !is_host(right.place)) return std::nullopt;

  const auto lock = lock_graph();
  StridedLoops loops(std::array{rows, columns, depth});
  StridedLoops::Operand* x = loops.add(left, std::array{rows, depth});
  StridedLoops::Operand* y = x != nullptr ? loops.add(right, std::array{depth, columns}) : nullptr;
  if (y == nullptr) return std::nullopt;
  x->strides = {x->strides[0], 0, x->strides[1]};
  y->strides = {0, y->strides[1], y->strides[0]};
  Shape shape(left.shape.begin(), left.shape.end() - 1);
  if (right.shape.size() == 2) shape.push_back(columns);
  Result result(type, shape, place);
  loops.add(result.memory(), type).strides = {columns, 1, 0};
  loops.run(kernels(type), true, [&](const Row& row) {
    const TypedMonoid sum = Monoid::sum().typed("matmul", std::vector(type.parts(), type.part));
    row.store(2, Value<Index>(0), fold_row(row, sum, [&](const Value<>& k) -> Tuple {
                const Tuple parts = load_all(row, 2, k);
                if (!type.is_complex) return {parts[0] * parts[1]};
                const Complex<> term = Complex<>{parts[0], parts[1]} * Complex<>{parts[2], parts[3]};
                return {term.real, term.imag};
              }));
  });
  return Array(result.finish());
}

NodePtr gather(Node& items, Node& positions, const Place& place) {
  static auto& kernels = *new KernelsByType();
  if (!is_small(positions.size) || items.size == 0 || !is_host(place)) return nullptr;
  const auto lock = lock_graph();
  StridedLoops loops(std::array{positions.size});
  std::uint64_t last = items.size - 1;
  StridedLoops::Operand* source = loops.add(items, std::array{items.size});
  if (source == nullptr || loops.add(positions, std::array{positions.size}) == nullptr) return nullptr;
  Result result(items.type, positions.shared_shape, place);
  loops.add(result.memory(), items.type);
  loops.add(&last, uint64).strides = {};
  loops.run(kernels(items.type, positions.type), true, [](const Row& row) {
    each_column(row, [&](const Value<>& column) {
      const Value<> position = minimum(cast<std::uint64_t>(row.load(1, column)[0]), row.load(3, column)[0]);
      row.store(2, column, row.load(0, position));
    });
  });
  return result.finish();
}

NodePtr select(Node& items, Node& mask, const Place& place) {
  static auto& kernels = *new KernelsByType();
  if (!is_small(mask.size) || !is_host(place)) return nullptr;
  const auto lock = lock_graph();
  const std::array shape = {mask.size};
  StridedLoops loops(shape);
  if (loops.add(items, shape) == nullptr || loops.add(mask, shape) == nullptr) return nullptr;
  std::vector<std::uint64_t> kept(mask.size * items.type.parts());
  std::int64_t count = 0;
  loops.add(kept.data(), items.type);
  loops.add(&count, int64).strides = {};
  loops.run(kernels(items.type), true, [](const Row& row) {
    Var<Index> next(0);
    each_column(row, [&](const Value<>& column) {
      row.store(2, next, row.load(0, column));
      next += cast<Index>(row.load(1, column)[0]);
    });
    row.store(3, Value<Index>(0), {cast<std::int64_t>(Value<Index>(next))});
  });
  NodePtr result = new_array(items.type, Shape{count}, place);
  std::memcpy(result->residence().on_host, kept.data(), result->buffer().bytes());
  return result;
}

}  // namespace treadle::lazy::eager
