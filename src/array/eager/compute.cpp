// The eager operations that make a new array.
#include <cstring>

#include "array/eager/eager.hpp"
#include "array/eager/operations.hpp"
#include "base/lists.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/lang/complex.hpp"
#include "treadle/lang/control.hpp"

namespace treadle::lazy::eager {
namespace {

/// Monoids come from users too, so there is no end to them.
constexpr std::size_t most_reductions = 256;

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

bool suits(Site site, const Function& function) {
  return !function.reports() && (site.is_host() || function.captures().scalars.empty());
}

void copy_items(StridedLoops& loops, ItemType type) {
  static auto& kernels = *new KernelsByType();
  loops.run(kernels(type), RowUse::Items, [](const Row& row) {
    row.for_each_column([&](const Value<>& column) { row.store(1, column, row.load(0, column)); });
  });
}

void apply_formula(StridedLoops& loops, const TracedFormula& formula, std::size_t operands, bool in_place) {
  if (!formula.eager_kernels) formula.eager_kernels = std::make_shared<EagerKernels>();
  const auto body = [](const Row& row, const Function& function, std::size_t inputs, std::size_t output) {
    row.for_each_column(
        [&](const Value<>& column) { row.store(output, column, function(row.load_all(inputs, column))); });
  };
  loops.run(*formula.eager_kernels, RowUse::Items, body, formula.function, operands, in_place ? 0 : operands);
}

NodePtr map(const std::shared_ptr<const TracedFormula>& formula, std::span<const Array> operands, ItemType type,
            const SharedShape& shape, const Place& place) {
  if (Probe::running != nullptr) return Probe::running->note(formula, operands, type, shape);
  const auto is_number = [](const Array& operand) { return operand.node()->is_constant; };
  const bool folds = std::ranges::all_of(operands, is_number) && is_small(1) && may_fold(place);
  const std::optional<Site> site = folds ? Site() : Site::of(place, shape.size());
  if (DeviceLoops* loops = site ? nullptr : DeviceLoops::active_at(place);
      loops != nullptr && shape.size() > DeviceLoops::item_limit()) {
    loops->note_large_operation();
  }
  if (!site || shape.get().size() > StridedLoops::most_axes || operands.size() >= StridedLoops::most_operands ||
      !suits(*site, formula->function)) {
    return nullptr;
  }
  if (stays_pending(*site, type, shape.get().size())) return nullptr;
  StridedLoops loops(*site, shape.get());
  for (const Array& operand : operands) {
    if (!loops.add_broadcast(*operand.node())) return nullptr;
  }
  Result result(*site, type, shape, place);
  loops.add(result.memory(), type);
  apply_formula(loops, *formula, operands.size(), false);
  return result.finish();
}

std::vector<Array> reduce(const std::vector<Array>& arrays, const Axis& axis, const Monoid& op, const Shape& kept) {
  const Place place = common_place("reduce", arrays);
  const std::optional<Site> site = Site::of(place, arrays[0].node()->size);
  if (!site || 2 * arrays.size() > StridedLoops::most_operands) return {};
  const auto outer = static_cast<std::int64_t>(axis.shape[0]);
  const auto length = static_cast<std::int64_t>(axis.shape[1]);
  const auto inner = static_cast<std::int64_t>(axis.shape[2]);
  const auto lock = lock_graph();
  const TypedMonoid typed = op.typed("reduce", part_types(arrays));
  const Arguments& captures = typed.function.captures();
  if (typed.function.reports() || !captures.buffers.empty() || !captures.scalars.empty()) return {};
  if (!site->is_host() && (!typed.commutes || typed.identity.size() > Row::Lanes::most_folded_values)) return {};
  StridedLoops loops(*site, std::array{outer, inner, length});
  for (const Array& array : arrays) {
    StridedLoops::Operand* operand = loops.add(*array.node(), std::array{outer, length, inner});
    if (operand == nullptr) return {};
    std::swap(operand->strides[1], operand->strides[2]);
  }
  std::vector<Result> results;
  results.reserve(arrays.size());
  for (const Array& array : arrays) {
    loops.add(results.emplace_back(*site, array.dtype(), kept, place).memory(), array.dtype()).strides = {inner, 1, 0};
  }
  const auto body = [](const Row& row, const TypedMonoid& monoid, std::size_t inputs) {
    const Tuple total = row.fold(monoid, [&](const Value<>& column) { return row.load_all(inputs, column); });
    for (std::size_t k = 0, part = 0; k < inputs; part += row.type_of(k++).parts()) {
      row.store_folded(inputs + k, sublist(total, part, row.type_of(k).parts()));
    }
  };
  loops.run(reduction_kernels(typed, arrays), RowUse::Whole, body, typed, arrays.size());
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
  const Place& place = left.place.device() ? left.place : right.place;
  if (right.shape[0] != depth || left.size == 0 || (right.place.device() && right.place != place)) return std::nullopt;
  const std::optional<Site> site = Site::of(place, left.size);
  if (!site || !site->is_small(left.size * columns)) return std::nullopt;

  const auto lock = lock_graph();
  StridedLoops loops(*site, std::array{rows, columns, depth});
  StridedLoops::Operand* x = loops.add(left, std::array{rows, depth});
  StridedLoops::Operand* y = x != nullptr ? loops.add(right, std::array{depth, columns}) : nullptr;
  if (y == nullptr) return std::nullopt;
  x->strides = {x->strides[0], 0, x->strides[1]};
  y->strides = {0, y->strides[1], y->strides[0]};
  Shape shape(left.shape.begin(), left.shape.end() - 1);
  if (right.shape.size() == 2) shape.push_back(columns);
  Result result(*site, type, shape, place);
  loops.add(result.memory(), type).strides = {columns, 1, 0};
  loops.run(kernels(type), RowUse::Whole, [](const Row& row) {
    const ItemType own = row.type_of(0);
    const TypedMonoid sum = Monoid::sum().typed("matmul", std::vector(own.parts(), own.part));
    row.store_folded(2, row.fold(sum, [&](const Value<>& k) -> Tuple {
      const Tuple parts = row.load_all(2, k);
      if (!own.is_complex) return {parts[0] * parts[1]};
      const Complex<> term = Complex<>{parts[0], parts[1]} * Complex<>{parts[2], parts[3]};
      return {term.real, term.imag};
    }));
  });
  return Array(result.finish());
}

NodePtr gather(Node& items, Node& positions, const Place& place) {
  static auto& kernels = *new KernelsByType();
  const std::optional<Site> site = Site::of(place, positions.size);
  if (!site || items.size == 0) return nullptr;
  const auto lock = lock_graph();
  StridedLoops loops(*site, std::array{positions.size});
  if (loops.add(items, std::array{items.size}) == nullptr ||
      loops.add(positions, std::array{positions.size}) == nullptr)
    return nullptr;
  Result result(*site, items.type, positions.shared_shape, place);
  loops.add(result.memory(), items.type);
  loops.add_number(uint64).number = {static_cast<std::uint64_t>(items.size - 1)};
  loops.run(kernels(items.type, positions.type), RowUse::Whole, [](const Row& row) {
    row.for_each_column([&](const Value<>& column) {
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
  StridedLoops loops(Site(), shape);
  if (loops.add(items, shape) == nullptr || loops.add(mask, shape) == nullptr) return nullptr;
  std::vector<std::uint64_t> kept(mask.size * items.type.parts());
  loops.add({reinterpret_cast<std::byte*>(kept.data())}, items.type);
  const std::uint64_t& count = loops.add_number(int64).number[0];
  loops.run(kernels(items.type), RowUse::Whole, [](const Row& row) {
    Var<UIndex> next(0);
    row.for_each_column([&](const Value<>& column) {
      row.store(2, next, row.load(0, column));
      next += cast<UIndex>(row.load(1, column)[0]);
    });
    row.store(3, Value<UIndex>(0), {cast<std::int64_t>(Value<UIndex>(next))});
  });
  NodePtr result = new_host_array(items.type, Shape{static_cast<std::int64_t>(count)}, place);
  std::memcpy(result->residence().on_host, kept.data(), result->buffer().bytes());
  return result;
}

}  // namespace treadle::lazy::eager
