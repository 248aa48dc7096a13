// A row's sum is stored by the tile in which it ends. What a tile holds of a row that goes on is its carry, and a
// second launch adds the carries.
#include "algorithms/sparse/product.hpp"

#include <bit>

#include "algorithms/linalg/teams/team.hpp"
#include "base/lists.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::sparse {
namespace {

using linalg::Item;
using linalg::item_sum;
using linalg::Position;
using linalg::Word;

Word word_at(const Buffer<>& integers, const Operand& index) {
  return cast<std::uint32_t>(integers.view().unchecked()[index]);
}

/// Its last row is the one that it does not finish.
struct Tile {
  Tile(const TiledRows& a, const Position& index)
      : number(cast<std::uint32_t>(index)),
        first_row(word_at(a.tiles, index)),
        last_row(word_at(a.tiles, index + 1)),
        begin(number * tile_length - first_row),
        end(minimum((number + 1) * tile_length - last_row, cast<std::uint32_t>(a.indices.view().size()))) {}

  Word number;
  Word first_row;
  Word last_row;
  Word begin;  ///< Of its entries.
  Word end;
};

class DenseProduct {
 public:
  DenseProduct(Stream& stream, const TiledRows& a, const Buffer<>& x, const Buffer<>& y, std::uint64_t width)
      : stream_(stream),
        a_(a),
        x_(x),
        y_(y),
        parts_(a.values.types().size()),
        tiles_(a.tiles.size() - 1),
        columns_(width),
        width_(width == 1 ? std::nullopt : std::optional(Param::uindex(width))),
        carries_(stream.device(), y.type(), tiles_ * width * parts_) {}

  void add_to(KernelCall& call) const {
    call.with(a_.values.reader(), a_.indices, a_.indptr, a_.tiles, x_, y_, width_, carries_);
  }

  /// A workgroup takes one column of a tile. It stages the products, so that its loads are coalesced, and then sums
  /// them by rows. Long rows take most of theirs from the sums of whole runs.
  void stage_tiles() const {
    constexpr unsigned threads = 128;
    constexpr unsigned run = 16;
    KernelCall("sparse_tiles").with(*this).launch(stream_, tiles_ * columns_, {threads, 1}, [&] {
      const Tile tile(a_, workgroup_index<UIndex>() / width());
      const Position column = workgroup_index<UIndex>() % width();
      const SharedTuples products(types_of(zero()), tile_length);
      const SharedTuples runs(types_of(zero()), tile_length / run);
      if_(tile.begin < tile.end, [&] {
        // Loads past the end repeat the last, so that none waits for a branch.
        const auto terms = make_list(tile_length / threads, [&](unsigned k) {
          return plus_term(zero(), minimum(tile.begin + k * threads + local_index(), tile.end - 1), column);
        });
        for (unsigned k = 0; k < terms.size(); ++k) products.store(k * threads + local_index(), terms[k]);
      });
      shared_barrier();
      if_((local_index() + 1) * run <= tile.end - tile.begin, [&] {
        // Each thread starts at another place in its run, and so in another bank.
        Item sum = zero();
        for (unsigned k = 0; k < run; ++k)
          sum = item_sum(sum, products[local_index() * run + (local_index() + k) % run]);
        runs.store(local_index(), sum);
      });
      shared_barrier();
      for_({tile.first_row + local_index(), tile.last_row + 1, threads}, [&](const Word& row) {
        const auto [begin, end] = entries_of(tile, row);
        const Word stop = end - tile.begin;
        const Word first_run = minimum((begin - tile.begin + run - 1) / run * run, stop);
        TupleVar sum(zero());
        const auto add = [&](const SharedTuples& terms, const Word& from, const Word& to) {
          for_(from, to, [&](const Word& k) { sum.set(item_sum(sum.get(), terms[k])); });
        };
        add(products, begin - tile.begin, first_run);
        add(runs, first_run / run, stop / run);
        add(products, maximum(stop / run * run, first_run), stop);
        finish(tile, row, column, sum.get());
      });
    });
  }

  /// A thread walks a tile, for `held` neighbouring columns.
  void walk_tiles(unsigned held, unsigned threads) const {
    const auto walk = [&] {
      const Position groups = ceil_div(width(), held);
      const Tile tile(a_, global_index<UIndex>() / groups);
      const auto columns =
          make_list(held, [&](unsigned k) { return minimum(global_index<UIndex>() % groups * held + k, width() - 1); });
      for_(tile.first_row, tile.last_row + 1, [&](const Word& row) {
        const auto [begin, end] = entries_of(tile, row);
        auto sums = make_list(held, [&](unsigned /*k*/) { return TupleVar(zero()); });
        for_(begin, end, [&](const Word& entry) {
          for (unsigned k = 0; k < held; ++k) sums[k].set(plus_term(sums[k].get(), entry, columns[k]));
        });
        for (unsigned k = 0; k < held; ++k) finish(tile, row, columns[k], sums[k].get());
      });
    };
    KernelCall("sparse_walk").with(*this, held).launch(stream_, tiles_ * ceil_div(columns_, held), {threads}, [&] {
      if_(global_index<UIndex>() < extent<UIndex>(), walk);
    });
  }

  /// A team adds what earlier tiles carry for the first row that ends in its own.
  void add_carries(unsigned team_size, unsigned threads) const {
    if (tiles_ == 1) return;
    const WorkgroupShape shape(threads, stream_.device().properties().target.subgroup_size);
    KernelCall("sparse_carries")
        .with(*this, team_size)
        .launch(stream_, tiles_ * columns_, {threads, threads / team_size}, [&] {
          const linalg::Team team(team_size, shape, false);
          const Position index = workgroup_index<UIndex>() * (threads / team_size) + local_index() / team_size;
          const Tile tile(a_, minimum(index, extent<UIndex>() - 1) / width());
          const Position column = index % width();
          const Word first_tile = (word_at(a_.indptr, tile.first_row) + tile.first_row) / tile_length;
          const Value<bool> has_carries =
              index < extent<UIndex>() && tile.first_row != tile.last_row && first_tile < tile.number;
          TupleVar own(zero());
          team.for_each(first_tile, select(has_carries, tile.number, 0),
                        [&](const Word& earlier) { own.set(item_sum(own.get(), load(carries_, earlier, column))); });
          const Item sum = team.reduce(own.get(), item_sum);
          if_(has_carries, [&] {
            team.once([&] { store(y_, tile.first_row, column, item_sum(sum, load(y_, tile.first_row, column))); });
          });
        });
  }

 private:
  Position width() const { return width_ ? Position(width_->get()) : Position(1); }
  Item zero() const { return linalg::zero_item(y_.type(), parts_); }

  Item load(const Buffer<>& matrix, const Word& row, const Position& column) const {
    return matrix.view().unchecked().load_run((row * width() + column) * parts_, parts_).lanes();
  }
  void store(const Buffer<>& matrix, const Word& row, const Position& column, const Item& item) const {
    matrix.view().unchecked().store_run((row * width() + column) * parts_, Vector<>(item));
  }

  Item plus_term(const Item& sum, const Word& entry, const Position& column) const {
    return linalg::plus_product(sum, a_.values.reader()({cast<UIndex>(entry)}),
                                load(x_, word_at(a_.indices, entry), column));
  }

  /// Those within the tile.
  std::pair<Word, Word> entries_of(const Tile& tile, const Word& row) const {
    const Word end = select(row == tile.last_row, tile.end, word_at(a_.indptr, minimum(row + 1, tile.last_row)));
    return {maximum(word_at(a_.indptr, row), tile.begin), end};
  }

  void finish(const Tile& tile, const Word& row, const Position& column, const Item& sum) const {
    if_(row == tile.last_row, [&] { store(carries_, tile.number, column, sum); }).else_([&] {
      store(y_, row, column, sum);
    });
  }

  Stream& stream_;
  const TiledRows& a_;
  const Buffer<>& x_;
  const Buffer<>& y_;
  unsigned parts_;
  std::uint64_t tiles_;
  std::uint64_t columns_;
  std::optional<Param> width_;  ///< Nothing for a vector.
  Buffer<> carries_;
};

}  // namespace

void multiply_dense(Stream& stream, const TiledRows& a, const Buffer<>& x, const Buffer<>& y, std::uint64_t width) {
  // From this width on, neighbouring threads that take a column each read whole sectors of `x`.
  constexpr std::uint64_t wide = 8;
  const DenseProduct product(stream, a, x, y, width);
  if (primitives::is_sequential(stream.device())) {
    product.walk_tiles(static_cast<unsigned>(std::min(std::bit_ceil(width), wide)), 1);
    return product.add_carries(1, 256);
  }
  width < wide ? product.stage_tiles() : product.walk_tiles(1, 64);
  product.add_carries(8, 128);
}

}  // namespace treadle::sparse
