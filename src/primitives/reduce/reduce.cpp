#include "treadle/primitives/reduce.hpp"

#include "base/lists.hpp"
#include "primitives/common/count_argument.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/common/readers.hpp"
#include "primitives/reduce/folds.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/primitives/tile.hpp"
#include "treadle/primitives/workgroup.hpp"

namespace treadle {
namespace primitives {
namespace {

/// Each level turns every tile into one item of the next, until one tile is left. The shape of that tree depends on
/// nothing but the capacity, which is why the bits repeat.
class Reduction {
 public:
  Reduction(Stream& stream, const Source& source, const TypedMonoid& op)
      : stream_(stream),
        op_(op),
        count_(source.count()),
        items_(count_),
        reader_(masked_reader(source, op)),
        shape_(TilePolicy{{256, std::max(std::bit_floor(64 / register_words(source.types())), 1U)}, 1 << 14}.on(
            stream.device().properties())),
        workgroup_(shape_.threads, stream.device().properties().target.subgroup_size) {}

  void run(const Function& writer) {
    while (ceil_div(count_.capacity(), item_span_) > shape_.size()) reduce_level();
    KernelCall("reduce").with(reader_, op_, items_, item_span_, writer).launch(stream_, 1, {shape_.threads}, [&] {
      const Value<UIndex> items = ceil_div(items_.get(), item_span_);
      TupleVar total(constants(op_.identity));
      if_(items != 0, [&] { total.set(reduce_tile(0, items)); });
      if_(local_index() == 0,
          [&] { writer(joined({Value<UIndex>(0), Value<UIndex>(0)}, joined(total.get(), total.get()))); });
    });
  }

 private:
  void reduce_level() {
    const std::uint64_t tile_span = item_span_ * shape_.size();
    const auto totals = map_list(op_.identity, [&](Scalar value) {
      return Buffer<>(stream_.device(), value.type, ceil_div(count_.capacity(), tile_span));
    });
    KernelCall call("reduce_tiles");
    if (item_span_ == 1) {
      call.streaming(reader_);
    } else {
      call.with(reader_);
    }
    call.with(op_, totals, item_span_).launch(stream_, count_, {shape_.threads, tile_span}, [&] {
      const Tuple total = reduce_tile(workgroup_index<UIndex>(), ceil_div(extent<UIndex>(), item_span_));
      if_(local_index() == 0, [&] {
        for (std::size_t k = 0; k < totals.size(); ++k)
          totals[k].view().unchecked().store(workgroup_index<UIndex>(), total[k]);
      });
    });
    reader_ = Source::zip(totals).reader();
    item_span_ = tile_span;
  }

  Tuple values_of(const Tuple& item) const { return sublist(item, 0, op_.identity.size()); }

  Tuple reduce_tile(const Value<UIndex>& number, const Value<UIndex>& end) const {
    const Value<UIndex> first = number * shape_.size();
    const Value<UIndex> last = minimum(first + shape_.size(), end);
    if (shape_.threads == 1) return fold_in_sequence(op_, reader_, first, last);
    const unsigned run = std::min(run_length({reader_}), shape_.items);
    const Tile tile(shape_, run, workgroup_.subgroup, number, end);
    const Tuple of_subgroup =
        op_.commutes ? subgroup_reduce(in_any_order(tile, run, first, last), op_) : in_order(tile, run, end);
    return scan_subgroups(workgroup_, of_subgroup, constants(op_.identity), op_).total;
  }

  // A thread's runs are a stripe apart, so each must cross the lanes before the next.
  Tuple in_order(const Tile& tile, unsigned run, const Value<UIndex>& end) const {
    const std::vector<Tuple> items = map_list(tile.load(reader_), [&](const Tuple& item) { return values_of(item); });
    std::vector<TupleVar> padded = map_list(items, [](const Tuple& item) { return TupleVar(item); });
    if_(!tile.is_whole(), [&] {
      for (unsigned k = 0; k < shape_.items; ++k)
        padded[k].set(select(tile.index(k) < end, items[k], constants(op_.identity)));
    });
    return fold_as_tree(op_, make_list(shape_.items / run, [&](unsigned k) {
                          return subgroup_reduce(
                              fold_as_tree(op_, make_list(run, [&](unsigned j) { return padded[k * run + j].get(); })),
                              op_);
                        }));
  }

  // Loops run as fast as the unrolled tile does, and compile in a third of its time.
  Tuple in_any_order(const Tile& tile, unsigned run, const Value<UIndex>& first, const Value<UIndex>& last) const {
    TupleVar total(constants(op_.identity));
    const auto add = [&](const std::vector<Tuple>& items) { total.set(op_(total.get(), fold_as_tree(op_, items))); };
    const auto by_runs = [&] {
      const unsigned together = std::min(is_long(reader_) ? 1U : 4U, shape_.items / run);
      for_({0, shape_.items / run, together, Unroll::Never}, [&](const Value<>& turn) {
        std::vector<Tuple> items;
        for (unsigned k = 0; k < together; ++k) items = joined(std::move(items), tile.load_run(reader_, turn + k));
        add(items);
      });
    };
    const auto by_items = [&] {
      const unsigned together = is_long(reader_) ? 1 : 8;
      for_({first + local_index(), last, together * shape_.threads, Unroll::Never}, [&](const Value<>& index) {
        add(make_list(together, [&](unsigned k) {
          const Value<UIndex> own = index + k * shape_.threads;
          return select(own < last, values_of(reader_({minimum(own, last - 1)})), constants(op_.identity));
        }));
      });
    };
    if (is_very_long(reader_)) {
      by_items();
    } else {
      if_(tile.is_whole(), by_runs).else_(by_items);
    }
    return total.get();
  }

  Stream& stream_;
  const TypedMonoid& op_;
  const Count& count_;
  CountArgument items_;
  Function reader_;              ///< Of the present level.
  std::uint64_t item_span_ = 1;  ///< How many of the source's items one of that level's stands for.
  TileShape shape_;
  WorkgroupShape workgroup_;
};

void find_extreme(std::string_view name, const Monoid& monoid, Stream& stream, const Source& source, const Sink& sink) {
  const std::size_t values = source.types().size();
  // The highest index stands for no item, so it must not be a real one.
  const DType index_type = counting_type(source.count().capacity());
  const Source indexed = source.with_index(index_type).map([&](const Tuple& item) {
    return joined({item[0], item[values]}, sublist(item, 1, values - 1));
  });
  const std::vector<DType> result_types = joined({DType::U64}, source.types());
  const Function writer = sink.writer(name, stand_in(1, result_types), result_types);
  const auto reorder = [&](const Tuple& inputs) {
    const Tuple found = sublist(inputs, 2, values + 1);
    const Value<> index = select(found[1] == Scalar::highest(index_type), ~0ULL, cast<std::uint64_t>(found[1]));
    const Tuple result = joined({index, found[0]}, sublist(found, 2));
    writer(joined(sublist(inputs, 0, 2), joined(result, result)));
  };
  const TypedMonoid op = monoid.typed(name, indexed.types());
  Reduction(stream, indexed, op).run(Function(writer_inputs(indexed.types(), indexed.types()), reorder));
}

}  // namespace
}  // namespace primitives

void reduce(Stream& stream, const Source& source, const Sink& sink, const Monoid& op) {
  const TypedMonoid typed = op.typed("reduce", source.types());
  const Function writer =
      sink.uncounted("reduce").writer("reduce", primitives::stand_in(1, source.types()), source.types());
  primitives::Reduction(stream, source, typed).run(writer);
}

void argmin(Stream& stream, const Source& source, const Sink& sink) {
  primitives::find_extreme("argmin", Monoid::argmin(), stream, source, sink.uncounted("argmin"));
}

void argmax(Stream& stream, const Source& source, const Sink& sink) {
  primitives::find_extreme("argmax", Monoid::argmax(), stream, source, sink.uncounted("argmax"));
}

}  // namespace treadle
