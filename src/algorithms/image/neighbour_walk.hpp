#pragma once

#include "base/lists.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/divisor.hpp"
#include "primitives/common/function_key.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/common/readers.hpp"
#include "treadle/algorithms/image/neighbourhoods.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::image {

/// Visits each result, and lets the caller's code read its neighbours.
class NeighbourWalk {
 public:
  using Visit = std::function<void(const Operand& number, const Tuple& neighbour)>;

  /// A CPU's thread takes so many results of one row, so that the C compiler can make vectors of its loops.
  static constexpr std::uint64_t row_piece = 2048;

  NeighbourWalk(std::string_view name, Stream& stream, const Source& items, const Neighbourhood& around,
                const Sink& sink)
      : stream_(stream),
        call_(name),
        count_(checked_count(name, items, around)),
        width_(around.sides.back()),
        read_(items.reader()),
        write_(sink.uncounted(name).writer(name, primitives::stand_in(count_, items.types()), items.types())),
        sides_(map_list(around.sides, [&](std::uint64_t side) { return primitives::Divisor(side, count_); })),
        strides_(map_list(around.strides, [](std::uint64_t stride) { return primitives::SizeArgument(stride); })) {
    primitives::check_overlap(name, read_, write_, false);
    if (around.offsets.size() <= Neighbourhood::most_unrolled) {
      offsets_ = map_list(around.offsets, Param::uindex);
    } else {
      listed_offsets_ = stream.upload(around.offsets);
    }
    call_.with(read_, write_, sides_, strides_, offsets_, listed_offsets_, Param::uindex(items.count().capacity()));
  }

  KernelCall& call() { return call_; }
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
    if (primitives::is_sequential(stream_.device())) {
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

  /// The distance between the corners of neighbouring results.
  Value<UIndex> step() const { return strides_.back().get(); }
  const Function& reader() const { return read_; }
  /// Unless it is unrolled.
  const Buffer<>& listed_offsets() const { return listed_offsets_.value(); }

 private:
  /// How many results there are. Throws ArgumentError unless all their neighbours are among the items.
  static std::uint64_t checked_count(std::string_view caller, const Source& items, const Neighbourhood& around);

  Value<UIndex> corner_of(const Value<UIndex>& position) const {
    Value<UIndex> corner = 0;
    Value<UIndex> rest = position;
    for (std::size_t k = sides_.size() - 1; k > 0; --k) {
      const primitives::Divisor::Parts parts = sides_[k].divide(rest);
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
  std::vector<primitives::Divisor> sides_;
  std::vector<primitives::SizeArgument> strides_;
  std::vector<Param> offsets_;
  std::optional<Buffer<>> listed_offsets_;
};

/// Launches the CPU's form of rank_neighbours(), for a walk that is not unrolled.
void rank_by_bits(NeighbourWalk& walk, const Param& rank);

}  // namespace treadle::image
