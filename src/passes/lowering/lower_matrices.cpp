#include "base/lists.hpp"
#include "base/text.hpp"
#include "lang/matrix_layout.hpp"
#include "lang/rewriter.hpp"
#include "passes/passes.hpp"
#include "passes/tiles/products.hpp"

namespace treadle::passes {
namespace {

using lang::matrix_items;

class MatrixLowering : public Rewriter {
 public:
  MatrixLowering(const ir::Function& function, const Target& target) : Rewriter(function), target_(target) {}

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    if (!ir::is_matrix_op(node.op)) return copy(id, node);
    define(id, node.op == ir::Op::MatrixProduct ? product(node) : load(node));
  }

  Tuple load(const ir::Node& node) {
    if (!rows_) rows_ = Shared<std::uint32_t>(source.workgroup_size).unchecked();
    const InOut<std::uint32_t>& rows = *rows_;
    const unsigned per_word = 4 / size_of(source.memory_of(node).type);
    if (target_.is_interpreted()) {
      check(operand(node, 0) % (4 * per_word) == 0,
            concat("a run of an unchecked Matrix does not start at a multiple of ", 4 * per_word));
    }
    shared_barrier();
    rows.store(local_index(), operand(node, 0));
    shared_barrier();
    const In<> from(trace().memory(node.immediate, Bounds::Unchecked));
    const bool straight = node.op == ir::Op::MatrixLoad;
    return pack_words(make_list(4ULL * per_word, [&](unsigned k) {
      const Value<std::uint32_t> row = lang::matrix_row(0);
      const Value<std::uint32_t> column = local_index() % 4 * per_word + k % per_word;
      return from[rows[team_index() * team_size + k / per_word * 8 + (straight ? row : column)] +
                  (straight ? column : row)];
    }));
  }

  // A team lays both factors out as 16 rows of 8 words, and each thread takes the rows that its own items need.
  Tuple product(const ir::Node& node) {
    constexpr unsigned row_words = matrix_side / 2;
    constexpr unsigned factor_words = matrix_side * row_words;
    if (!factors_)
      factors_ = Shared<std::uint32_t>(2ULL * factor_words * (source.workgroup_size / team_size)).unchecked();
    const InOut<std::uint32_t>& factors = *factors_;
    const Value<std::uint32_t> own = team_index() * (2 * factor_words);
    shared_barrier();
    for (unsigned word = 0; word < 8; ++word) {
      const unsigned item = 2 * (word % 4);
      factors.store(own + word / 4 * factor_words + lang::matrix_row(item) * row_words + lang::matrix_column(item) / 2,
                    operand(node, word));
    }
    shared_barrier();

    const auto type = static_cast<DType>(node.immediate);
    TupleVar sums(sublist(operands(node), 8));
    for_({0, row_words, 1, Unroll::Never}, [&](const Value<>& step) {
      const auto items_of = [&](unsigned factor, const Value<>& row) {
        const Value<> word = factors[own + factor * factor_words + row * row_words + step];
        return map_list(unpack_words({word}, type, 4 / size_of(type)),
                        [&](const Value<>& item) { return cast(item, node.type); });
      };
      const std::vector<Tuple> rows = make_list(2, [&](unsigned k) { return items_of(0, lang::matrix_row(2 * k)); });
      const std::vector<Tuple> columns =
          make_list(4, [&](unsigned k) { return items_of(1, lang::matrix_column(k / 2 * 4 + k % 2)); });
      const Tuple before = sums.get();
      sums.set(make_list(matrix_items, [&](unsigned k) {
        const Tuple& row = rows[k / 2 % 2];
        const Tuple& column = columns[k / 4 * 2 + k % 2];
        Tuple sum = {before[k]};
        for (std::size_t term = 0; term < row.size(); ++term)
          sum.push_back(plus_product(sum.back(), row[term], column[term]));
        return sum.back();
      }));
    });
    return sums.get();
  }

  const Target& target_;
  std::optional<InOut<std::uint32_t>> rows_;
  std::optional<InOut<std::uint32_t>> factors_;
};

}  // namespace

ir::Function lower_matrices(ir::Function function, const Target& target) {
  const auto is_matrix = [](const ir::Node& node) { return ir::is_matrix_op(node.op); };
  if (target.has_tensor_cores || !function.any_node(is_matrix)) return function;
  // Each load was traced in two forms.
  remove_dead_code(function);
  return MatrixLowering(function, target).run();
}

}  // namespace treadle::passes
