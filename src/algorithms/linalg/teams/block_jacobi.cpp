// The players are blocks of half a tile of columns. In each round a team takes the Hermitian tile of each pair, which
// for the one-sided method is its Gram matrix, and makes one sweep over it. The product of those rotations is then
// applied to the whole of both blocks, so a round reads the matrix once and not once for each column of a block.
#include "algorithms/linalg/teams/jacobi.hpp"
#include "algorithms/linalg/teams/packing.hpp"
#include "algorithms/linalg/teams/team_kernel.hpp"
#include "base/lists.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::linalg {
namespace {

constexpr auto tile = static_cast<std::uint32_t>(jacobi_tile);
constexpr std::uint32_t half_tile = tile / 2;

/// The columns of one pair of blocks.
struct TileColumns {
  /// Pairs are numbered through the whole batch.
  TileColumns(const MatrixArgument& stack, const Position& pair, const Word& round)
      : matrix(pair / (stack.columns() / tile)),
        blocks(pair_in_round(cast<std::uint32_t>(stack.columns() / half_tile), round,
                             cast<std::uint32_t>(pair % (stack.columns() / tile)))) {}

  Word operator()(const Word& k) const {
    return select(k < half_tile, blocks.first, blocks.second) * half_tile + k % half_tile;
  }
  Value<bool> contains(const Word& column) const {
    return column / half_tile == blocks.first || column / half_tile == blocks.second;
  }

  Position matrix;
  Pair blocks;
};

class BlockRound {
 public:
  BlockRound(Stream& stream, const Matrices& stack, JacobiSides sides, const Matrices& outcomes)
      : stream_(stream),
        stack_(stack),
        sides_(sides),
        outcomes_(outcomes.items),
        pairs_(stack.count() * stack.columns / tile),
        changes_(Matrices::row_major({stream.device(), stack.items.type(), pairs_ * tile * tile * stack.parts()}, tile,
                                     tile, stack.is_complex)),
        is_active_(stream.device(), DType::U32, pairs_) {}

  void run(std::uint32_t number) const {
    const Param round(number);
    sweep_tiles(round);
    change_columns(stack_, round, false);
    // The rows take the adjoint rotations, which for their transpose are the conjugate ones.
    if (sides_ == JacobiSides::Two)
      change_columns(stack_.block(0, 0, stack_.columns, stack_.columns).transposed(), round, true);
  }

 private:
  void sweep_tiles(const Param& round) const {
    TeamKernel kernel(stream_, {stack_.items.type(), pairs_, tile, tile});
    const TeamKernel::Slot both = kernel.reserve(2ULL * tile, tile, stack_.parts());
    const TeamKernel::Slot rotations = kernel.reserve(HermitianJacobi::rotation_rows, half_tile, 1);
    const TeamKernel::Slot diagonal = kernel.reserve(2, tile, 1);
    const MatrixArgument stack(stack_);
    const MatrixArgument changes(changes_);
    KernelCall call("jacobi_tiles");
    kernel.launch(call.with(stack, changes, is_active_, outcomes_, round, sides_), [&](const TeamKernel::Scope& scope) {
      const Team& team = scope.team;
      const TileColumns columns(stack, scope.index, round.get());
      const Block whole = Block::of(stack, columns.matrix);
      const HermitianJacobi jacobi = {scope[both], scope[rotations], scope[diagonal]};
      const Block own = jacobi.stack.slice(0, tile);
      const Block product = jacobi.stack.slice(tile, tile);
      if (sides_ == JacobiSides::One) find_gram(team, whole, columns, own, product);
      team.for_items(tile, tile, [&](const Word& j, const Word& i) {
        if (sides_ == JacobiSides::Two) own.store(i, j, whole.load(columns(i), columns(j)));
        product.store(i, j, own.item(i == j));
      });
      team.sync();
      // The dot products of long columns carry more rounding errors.
      const Value<> noise = sides_ == JacobiSides::Two ? cast(2, own.type) : sqrt(cast(whole.columns, own.type)) + 4;
      if_(jacobi.is_unfinished(team, noise),
          [&] { outcomes_.view().atomic_store(columns.matrix, static_cast<unsigned>(Outcome::NotConverged)); });
      const Value<bool> is_active = team.any_nearby(jacobi.is_unfinished(team, cast(2, own.type)));
      team.once([&] { is_active_.store(scope.index, cast<std::uint32_t>(is_active)); });
      if_(is_active, [&] {
        jacobi.sweep(team);
        store_change(team, product, Block::of(changes, scope.index).transposed());
        if (sides_ == JacobiSides::One) return;
        team.for_items(tile, tile,
                       [&](const Word& j, const Word& i) { whole.store(columns(i), columns(j), own.load(i, j)); });
      });
    });
  }

  /// A tile of rows at a time passes through `staged`.
  static void find_gram(const Team& team, const Block& whole, const TileColumns& columns, const Block& gram,
                        const Block& staged) {
    team.for_items(tile, tile, [&](const Word& j, const Word& i) { gram.store(i, j, gram.item(0)); });
    team.for_all(0, whole.columns / tile, [&](const Word& band) {
      team.for_items(tile, tile, [&](const Word& j, const Word& i) {
        staged.store(i, j, whole.load(band * tile + i, columns(j)));
      });
      team.sync();
      team.for_items(tile, tile, [&](const Word& j, const Word& i) {
        Item sum = gram.item(0);
        for (unsigned k = 0; k < tile; ++k)
          sum = plus_product(sum, conjugate_item(staged.load(k, i)), staged.load(k, j));
        gram.store(i, j, item_sum(gram.load(i, j), sum));
      });
      team.sync();
    });
  }

  /// The product less the identity. A diagonal item near 1 has lost the digits of that difference, so they are found
  /// from the column's unit length.
  static void store_change(const Team& team, const Block& product, const Block& change) {
    team.for_each(0, tile, [&](const Word& column) {
      Var<> others(cast(0, product.type));
      team.for_all(0, tile, [&](const Word& row) {
        Item item = product.load(row, column);
        change.store(row, column, item);
        item[0] = select(row == column, 0, item[0]);
        others += squared_size(item);
      });
      Item diagonal = product.load(column, column);
      diagonal[0] = select(diagonal[0] > 0.5, -others.get() / (1 + diagonal[0]), diagonal[0] - 1);
      change.store(column, column, diagonal);
    });
  }

  /// A thread holds one row of a pair of blocks.
  void change_columns(const Matrices& target, const Param& round, bool conjugates) const {
    const unsigned run = 16 / (size_of(target.items.type()) * target.parts());
    const MatrixArgument a(target);
    Matrices read = changes_;
    read.is_conjugated = conjugates && read.is_complex;
    const MatrixArgument changes(read);
    const auto change_row = [&] {
      const Position pair = global_index<UIndex>() / a.rows();
      const Word row = cast<std::uint32_t>(global_index<UIndex>() % a.rows());
      const TileColumns columns(a, pair, round.get());
      const Block items = Block::of(a, columns.matrix);
      const Value<bool> is_active = is_active_[pair] != 0;
      if_(sides_ == JacobiSides::Two ? is_active && !columns.contains(row) : is_active, [&] {
        const auto held = make_list(tile, [&](unsigned k) { return items.load(row, columns(k)); });
        for_({0, tile, 1, Unroll::Never}, [&](const Word& column) {
          Item sum = items.item(0);
          for (unsigned first = 0; first < tile; first += run) {
            const std::vector<Item> factors = changes.load_run((pair * tile + column) * tile + first, run);
            for (unsigned k = 0; k < run; ++k) sum = plus_product(sum, held[first + k], factors[k]);
          }
          items.store(row, columns(column), item_sum(items.load(row, columns(column)), sum));
        });
      });
    };
    KernelCall("jacobi_blocks")
        .with(a, changes, is_active_, round, sides_)
        .launch(stream_, pairs_ * target.rows, {128},
                [&] { if_(global_index<UIndex>() < extent<UIndex>(), change_row); });
  }

  Stream& stream_;
  Matrices stack_;
  JacobiSides sides_;
  Buffer<> outcomes_;
  std::uint64_t pairs_;
  Matrices changes_;  ///< For each pair, the transpose of the product of its rotations, less the identity.
  Buffer<> is_active_;
};

}  // namespace

void rotate_blocks(Stream& stream, const Matrices& stack, JacobiSides sides, const Matrices& outcomes) {
  const Matrices own = packed_row(stream, stack, 1, DType::U32);
  const BlockRound round(stream, stack, sides, own);
  for (unsigned sweep = 0; sweep < most_sweeps; ++sweep) {
    fill(stream, own.items, static_cast<std::uint32_t>(Outcome::Done));
    for (std::uint32_t number = 0; number + 1 < stack.columns / half_tile; ++number) round.run(number);
    if (std::ranges::max(stream.download(Buffer<std::uint32_t>(own.items))) ==
        static_cast<std::uint32_t>(Outcome::Done))
      break;
  }
  copy_matrices(stream, own, outcomes);
}

}  // namespace treadle::linalg
