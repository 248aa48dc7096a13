#include "treadle/algorithms/image/neighbourhoods.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/divisor.hpp"
#include "primitives/common/function_key.hpp"
#include "primitives/common/readers.hpp"
#include "primitives/ranks/keys.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::image {
namespace {

using primitives::Divisor;
using primitives::SizeArgument;

/// A CPU's thread takes so many results of one row, so that the C compiler can make vectors of its loops.
constexpr std::uint64_t row_piece = 2048;

/// How many results there are. Throws ArgumentError unless all their neighbours are among the items.
std::uint64_t checked_count(std::string_view caller, const Source& items, const Neighbourhood& around) {
  primitives::check_unfiltered(caller, items);
  if (around.sides.empty() || around.sides.size() != around.strides.size() || around.offsets.empty())
    throw ArgumentError(concat(caller, ": a neighbourhood has offsets, and a stride for each of its sides"));
  std::uint64_t count = 1;
  std::uint64_t highest = std::ranges::max(around.offsets);
  for (std::size_t k = 0; k < around.sides.size(); ++k) {
    count *= around.sides[k];
    highest += (around.sides[k] - 1) * around.strides[k];
  }
  if (count != 0 && (items.count().on_device() || highest >= items.count().capacity()))
    throw ArgumentError(concat(caller, ": the neighbourhood reaches beyond the items"));
  return count;
}

/// Visits each result, and lets the caller's code read its neighbours.
class NeighbourWalk {
 public:
  using Visit = std::function<void(const Operand& number, const Tuple& neighbour)>;

  NeighbourWalk(std::string_view name, Stream& stream, const Source& items, const Neighbourhood& around,
                const Sink& sink)
      : stream_(stream),
        call_(name),
        count_(checked_count(name, items, around)),
        width_(around.sides.back()),
        read_(items.reader()),
        write_(sink.uncounted(name).writer(name, primitives::stand_in(count_, items.types()), items.types())),
        sides_(map_list(around.sides, [&](std::uint64_t side) { return Divisor(side, count_); })),
        strides_(map_list(around.strides, [](std::uint64_t stride) { return SizeArgument(stride); })) {
    primitives::check_overlap(name, read_, write_, false);
    if (around.offsets.size() <= Neighbourhood::most_unrolled) {
      offsets_ = map_list(around.offsets, Param::uindex);
    } else {
      listed_offsets_ = stream.upload(around.offsets);
    }
    call_.with(read_, write_, sides_, strides_, offsets_, listed_offsets_, Param::uindex(items.count().capacity()));
  }

  KernelCall& call() { return call_; }
  bool is_on_cpu() const { return stream_.device().properties().kind == DeviceKind::Cpu; }
  bool is_unrolled() const { return !listed_offsets_; }

  Tuple first(const Value<UIndex>& corner) const {
    return read_({corner + (is_unrolled() ? offsets_[0].get() : cast(listed_offsets_.value()[0], DType::UIndex))});
  }

  /// Those after the first.
  void for_each_other(const Value<UIndex>& corner, const Visit& visit) const {
    for (unsigned k = 1; k < offsets_.size(); ++k) visit(k, read_({corner + offsets_[k].get()}));
    if (!listed_offsets_) return;
    const InOut<> offsets = listed_offsets_->view().unchecked();
    for_(1, offsets.size(), [&](const Value<>& k) { visit(k, read_({corner + cast(offsets[k], DType::UIndex)})); });
  }

  void launch(const std::function<Tuple(const Value<UIndex>& corner)>& result_at) {
    if (is_on_cpu()) {
      return launch_pieces([&](const Value<UIndex>& start, const Value<UIndex>& corner, const Value<UIndex>& width) {
        for_(0, width, [&](const Value<UIndex>& k) { write(start + k, result_at(corner + k * step())); });
      });
    }
    call_.launch(stream_, count_, {}, [&] {
      if_(global_index<UIndex>() < extent<UIndex>(),
          [&] { write(global_index<UIndex>(), result_at(corner_of(global_index<UIndex>()))); });
    });
  }

  /// `work` takes the position and the corner of a piece's first result, and how many it has.
  void launch_pieces(
      const std::function<void(const Value<UIndex>&, const Value<UIndex>&, const Value<UIndex>&)>& work) {
    if (count_ == 0) return;
    call_.launch(stream_, count_ / width_ * ceil_div(width_, row_piece), {1}, [&] {
      const Value<UIndex> width = sides_.back().get();
      const Value<UIndex> left = global_index<UIndex>() % ceil_div(width, row_piece) * row_piece;
      const Value<UIndex> start = global_index<UIndex>() / ceil_div(width, row_piece) * width + left;
      work(start, corner_of(start), minimum(width - left, row_piece));
    });
  }

  void write(const Value<UIndex>& position, const Tuple& result) const {
    write_(joined(joined({position, position}, result), result));
  }

  /// Finds the keys a bit at a time from the highest, by counting the neighbours below a candidate. The neighbours are
  /// the outer loop, so that the inner one is over consecutive items.
  void rank_piece(const Value<UIndex>& start, const Value<UIndex>& corner, const Value<UIndex>& width,
                  const Value<>& rank) const {
    const DType type = read_.result_types()[0];
    const InOut<> offsets = listed_offsets_.value().view().unchecked();
    const InOut<> keys = Local<>(bits_type(type), row_piece).unchecked();
    const InOut<> counts = Local<>(rank.type(), row_piece).unchecked();
    for_(0, width, [&](const Value<UIndex>& k) { keys.store(k, 0); });
    for_({0, bits_of(keys.type()), 1, Unroll::Never}, [&](const Value<>& turn) {
      const Value<> bit = cast(cast<std::uint64_t>(1) << (bits_of(keys.type()) - 1 - turn), keys.type());
      for_(0, width, [&](const Value<UIndex>& k) { counts.store(k, 0); });
      for_(0, offsets.size(), [&](const Value<>& number) {
        const Value<UIndex> first = corner + cast<UIndex>(offsets[number]);
        for_(0, width, [&](const Value<UIndex>& k) {
          const Value<> key = primitives::key_of_item(read_({first + k * step()})[0]);
          counts.store(k, counts[k] + cast(key < (keys[k] | bit), rank.type()));
        });
      });
      for_(0, width, [&](const Value<UIndex>& k) { keys.store(k, select(counts[k] <= rank, keys[k] | bit, keys[k])); });
    });
    for_(0, width, [&](const Value<UIndex>& k) { write(start + k, {primitives::item_of_key(keys[k], type)}); });
  }

 private:
  Value<UIndex> step() const { return strides_.back().get(); }

  Value<UIndex> corner_of(const Value<UIndex>& position) const {
    Value<UIndex> corner = 0;
    Value<UIndex> rest = position;
    for (std::size_t k = sides_.size() - 1; k > 0; --k) {
      const Divisor::Parts parts = sides_[k].divide(rest);
      corner = corner + parts.remainder * strides_[k].get();
      rest = parts.quotient;
    }
    return corner + rest * strides_[0].get();
  }

  Stream& stream_;
  KernelCall call_;
  std::uint64_t count_;
  std::uint64_t width_;
  Function read_;
  Function write_;
  std::vector<Divisor> sides_;
  std::vector<SizeArgument> strides_;
  std::vector<Param> offsets_;
  std::optional<Buffer<>> listed_offsets_;
};

Value<> key_by_network(const NeighbourWalk& walk, const Value<UIndex>& corner, std::uint64_t rank) {
  Tuple keys = {primitives::key_of_item(walk.first(corner)[0])};
  walk.for_each_other(corner,
                      [&](const Operand&, const Tuple& item) { keys.push_back(primitives::key_of_item(item[0])); });
  primitives::sort_by_network(keys);
  return keys[rank];
}

// Each step halves the range of keys, and then narrows it to keys that occur.
Value<> key_by_bisection(const NeighbourWalk& walk, const Value<UIndex>& corner, const Value<std::uint32_t>& rank) {
  const Value<> first = primitives::key_of_item(walk.first(corner)[0]);
  const auto for_each_key = [&](const std::function<void(const Value<>&)>& visit) {
    visit(first);
    walk.for_each_other(corner, [&](const Operand&, const Tuple& item) { visit(primitives::key_of_item(item[0])); });
  };
  Var<> low(first);
  Var<> high(first);
  for_each_key([&](const Value<>& key) {
    low = minimum(low, key);
    high = maximum(high, key);
  });
  while_([&] { return low < high; },
         [&] {
           const Value<> middle = low + ((high - low) >> 1);
           Var<std::uint32_t> count(0);
           Var<> below(low.get());
           Var<> above(high.get());
           for_each_key([&](const Value<>& key) {
             count += cast<std::uint32_t>(key <= middle);
             below = select(key <= middle, maximum(below, key), below);
             above = select(key <= middle, above, minimum(above, key));
           });
           high = select(count > rank, below, high);
           low = select(count > rank, low, above);
         });
  return low.get();
}

}  // namespace

void combine_neighbours(Stream& stream, const Source& items, const Neighbourhood& neighbourhood, const Monoid& op,
                        const Sink& sink, const std::optional<Buffer<>>& heights) {
  const TypedMonoid combine = op.typed("combine_neighbours", items.types());
  if (heights && (items.types() != std::vector{heights->type()} || heights->size() != neighbourhood.offsets.size()))
    throw ArgumentError("combine_neighbours: there must be a height of the items' type for each offset");
  const auto raised = [&](const Operand& number, const Tuple& item) {
    return heights ? Tuple{item[0] + heights->view().unchecked()[number]} : item;
  };
  NeighbourWalk walk("combine_neighbours", stream, items, neighbourhood, sink);
  walk.call().with(combine, heights);
  walk.launch([&](const Value<UIndex>& corner) {
    TupleVar total(raised(0, walk.first(corner)));
    walk.for_each_other(corner, [&](const Operand& number, const Tuple& item) {
      total.set(combine(total.get(), raised(number, item)));
    });
    return total.get();
  });
}

void rank_neighbours(Stream& stream, const Source& items, const Neighbourhood& neighbourhood, std::uint64_t rank,
                     const Sink& sink) {
  if (items.types().size() != 1 || rank >= neighbourhood.offsets.size())
    throw ArgumentError("rank_neighbours: the items must be single numbers, and the rank below their number");
  NeighbourWalk walk("rank_neighbours", stream, items, neighbourhood, sink);
  const Param wanted(static_cast<std::uint32_t>(rank));
  walk.is_unrolled() ? walk.call().with(rank) : walk.call().with(wanted);
  if (!walk.is_unrolled() && walk.is_on_cpu()) {
    // Narrow counts fill a vector with more results.
    const DType counting = neighbourhood.offsets.size() >> 16 == 0 ? DType::U16 : DType::U32;
    walk.call().with(counting);
    return walk.launch_pieces([&](const Value<UIndex>& start, const Value<UIndex>& corner, const Value<UIndex>& width) {
      walk.rank_piece(start, corner, width, cast(wanted.get(), counting));
    });
  }
  walk.launch([&](const Value<UIndex>& corner) {
    const Value<> key =
        walk.is_unrolled() ? key_by_network(walk, corner, rank) : key_by_bisection(walk, corner, wanted.get());
    return Tuple{primitives::item_of_key(key, items.types()[0])};
  });
}

}  // namespace treadle::image
