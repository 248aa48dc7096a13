#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/bisection.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/count_argument.hpp"
#include "primitives/common/indexing.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/sorted.hpp"
#include "treadle/primitives/tile.hpp"
#include "treadle/primitives/transform.hpp"
#include "treadle/primitives/workgroup_sort.hpp"

namespace treadle::primitives {
namespace {

/// One side of a merge.
struct SortedKeys {
  Value<> size;
  std::function<Value<>(const Value<>&)> at;
};

/// How many of the first `merged` items come from `a`: where the merge path crosses that diagonal.
Value<> taken_from_first(const SortedKeys& a, const SortedKeys& b, const Value<>& merged) {
  return bisect(merged - minimum(merged, b.size), minimum(merged, a.size),
                [&](const Value<>& k) { return a.at(k) <= b.at(merged - 1 - k); });
}

/// A first launch finds where each tile of the output starts in the two sources, and a second merges the tiles.
class Merger {
 public:
  Merger(Stream& stream, const Source& a, const Source& b, const Function& writer)
      : stream_(stream),
        a_(a),
        b_(b),
        writer_(writer),
        a_size_(a.count()),
        b_size_(b.count()),
        capacity_(a.count().capacity() + b.count().capacity()),
        key_type_(size_of(a.types()[0]) == 8 ? DType::U64 : DType::U32),
        // An odd number of items puts neighbouring threads in different banks.
        shape_(TilePolicy{{256, key_type_ == DType::U64 ? 5U : 7U}, 1 << 14}.on(stream.device().properties())),
        splits_(stream.device(), counting_type(capacity_), ceil_div(capacity_, shape_.size()) + 1) {}

  void run(const std::optional<Buffer<>>& count_output) {
    const bool counted = a_.count().on_device() || b_.count().on_device();
    const Count count = counted ? Count(Buffer<>(stream_.device(), splits_.type(), 1), capacity_) : Count(capacity_);
    if (counted) store_total(*count.on_device());
    find_splits();
    KernelCall call("merge");
    call.with(a_.reader(), b_.reader(), splits_)
        .streaming(writer_)
        .launch(stream_, count, {shape_.threads, shape_.size()}, [&] {
          const Value<UIndex> start = workgroup_index<UIndex>() * shape_.size();
          const Value<UIndex> size = minimum(extent<UIndex>() - start, shape_.size());
          const Value<UIndex> a_start = cast<UIndex>(splits_[workgroup_index<UIndex>()]);
          const Value<UIndex> a_end = cast<UIndex>(splits_[workgroup_index<UIndex>() + 1]);
          // Splits of sources that are not in order may cross. Such a tile would read out of range.
          const Value<bool> ordered = a_start <= a_end && a_end - a_start <= size;
          check(ordered, "merge: a source is not sorted");
          const Part part = {start, a_start, start - a_start, cast<std::uint32_t>(a_end - a_start),
                             cast<std::uint32_t>(size)};
          if_(ordered, [&] { shape_.threads == 1 ? merge_in_sequence(part) : merge_tile(part); });
        });
    if (count_output) store_total(*count_output);
  }

 private:
  /// A tile of the output. Its items have local numbers: those of `a` from 0, and then those of `b`.
  struct Part {
    Value<UIndex> start;
    Value<UIndex> a_start;
    Value<UIndex> b_start;
    Value<> a_size;
    Value<> size;
  };

  Value<> key_of(const Tuple& item) const { return cast(radix_of(item[0]), key_type_); }

  void store_total(const Buffer<>& total) const {
    const auto sum = [&](const Value<>&) {
      return cast(cast<std::uint64_t>(a_size_.get()) + cast<std::uint64_t>(b_size_.get()), total.type());
    };
    transform(stream_, Source::generate(1, sum), total);
  }

  void find_splits() const {
    // As an argument, the capacity makes UIndex wide enough for the sum of the sizes.
    const Param capacity = Param::uindex(capacity_);
    KernelCall call("merge_splits");
    call.with(a_.reader(), b_.reader(), a_size_, b_size_, capacity, splits_, shape_.size());
    call.launch(stream_, splits_.size(), {}, [&] {
      const SortedKeys a = {a_size_.get(), [&](const Value<>& k) { return key_of(a_.reader()({k})); }};
      const SortedKeys b = {b_size_.get(), [&](const Value<>& k) { return key_of(b_.reader()({k})); }};
      if_(global_index<UIndex>() < extent<UIndex>(), [&] {
        const Value<> merged = minimum(global_index<UIndex>() * shape_.size(), a.size + b.size);
        splits_.store(global_index<UIndex>(), cast(taken_from_first(a, b, merged), splits_.type()));
      });
    });
  }

  Tuple item_at(const Part& part, const Value<>& number) const {
    TupleVar item(map_list(a_.types(), [](DType type) { return Value<>(Scalar(type, 0)); }));
    if_(number < part.a_size, [&] { item.set(a_.reader()({part.a_start + number})); }).else_([&] {
      item.set(b_.reader()({part.b_start + (number - part.a_size)}));
    });
    return item.get();
  }

  void write(const Value<UIndex>& place, const Tuple& item) const {
    writer_(joined(joined({place, place}, item), item));
  }

  // Each step waits for the loads that the last one chose, so both ends are merged at once while they cannot meet.
  void merge_in_sequence(const Part& part) const {
    Var<UIndex> a(part.a_start);
    Var<UIndex> b(part.b_start);
    Var<UIndex> a_end(part.a_start + part.a_size);
    Var<UIndex> b_end(part.b_start + (part.size - part.a_size));
    const auto take_first = [&] {
      const Tuple of_a = a_.reader()({a.get()});
      const Tuple of_b = b_.reader()({b.get()});
      const Value<bool> takes_a = key_of(of_a) <= key_of(of_b);
      write(a + b, select(takes_a, of_a, of_b));
      a += cast<UIndex>(takes_a);
      b += cast<UIndex>(!takes_a);
    };
    const auto take_last = [&] {
      const Tuple of_a = a_.reader()({a_end - 1});
      const Tuple of_b = b_.reader()({b_end - 1});
      const Value<bool> takes_b = key_of(of_a) <= key_of(of_b);
      write(a_end + b_end - 1, select(takes_b, of_b, of_a));
      a_end -= cast<UIndex>(!takes_b);
      b_end -= cast<UIndex>(takes_b);
    };
    while_([&] { return a + 1 < a_end && b + 1 < b_end; },
           [&] {
             take_first();
             take_last();
           });
    while_([&] { return a < a_end && b < b_end; }, take_first);
    for_(a, a_end, [&](const Value<>& k) { write(k + b, a_.reader()({k})); });
    for_(b, b_end, [&](const Value<>& k) { write(a_end + k, b_.reader()({k})); });
  }

  // Only keys go through shared memory. Each item is then read again, from the cache, by the thread that writes it.
  void merge_tile(const Part& part) const {
    const InOut<> keys = Shared<>(key_type_, shape_.size()).unchecked();
    const InOut<> origins = Shared<>(DType::U32, shape_.size()).unchecked();
    const Value<> last = part.size - 1;
    const Tuple own =
        make_list(shape_.items, [&](unsigned k) -> Value<> { return local_index() + k * shape_.threads; });
    const Tuple loaded =
        map_list(own, [&](const Value<>& number) { return key_of(item_at(part, minimum(number, last))); });
    for (unsigned k = 0; k < shape_.items; ++k) keys.store(own[k], loaded[k]);
    shared_barrier();

    const Value<> first = local_index() * shape_.items;
    const Value<> merged = minimum(first, part.size);
    Value<> a =
        taken_from_first({part.a_size, [&](const Value<>& k) { return keys[k]; }},
                         {part.size - part.a_size, [&](const Value<>& k) { return keys[part.a_size + k]; }}, merged);
    Value<> b = part.a_size + (merged - a);
    for (unsigned k = 0; k < shape_.items; ++k) {
      const Value<bool> takes_a = a < part.a_size && (b > last || keys[minimum(a, last)] <= keys[minimum(b, last)]);
      origins.store(first + k, minimum(select(takes_a, a, b), last));
      a = a + cast(takes_a, DType::U32);
      b = b + cast(!takes_a, DType::U32);
    }
    shared_barrier();

    const auto items = map_list(own, [&](const Value<>& place) { return item_at(part, origins[place]); });
    for (unsigned k = 0; k < shape_.items; ++k) if_(own[k] <= last, [&] { write(part.start + own[k], items[k]); });
  }

  Stream& stream_;
  const Source& a_;
  const Source& b_;
  const Function& writer_;
  CountArgument a_size_;
  CountArgument b_size_;
  std::uint64_t capacity_;
  DType key_type_;
  TileShape shape_;
  Buffer<> splits_;  ///< For each tile and for the end, how many earlier items come from `a`.
};

}  // namespace
}  // namespace treadle::primitives

namespace treadle {

void merge(Stream& stream, const Source& first, const Source& second, const Sink& sink) {
  if (first.types() != second.types()) {
    throw ArgumentError(concat("merge: items of ", primitives::types_text(first.types()), " and of ",
                               primitives::types_text(second.types())));
  }
  primitives::check_fixed_widths("merge", first);
  const Source as_many = Source::generate(first.count().capacity() + second.count().capacity(), [&](const Value<>&) {
    return map_list(first.types(), [](DType type) { return Value<>(Scalar(type, 0)); });
  });
  const Function writer = sink.writer("merge", as_many, first.types());
  for (const Source& source : {first, second}) {
    primitives::check_unfiltered("merge", source);
    primitives::check_overlap("merge", source.reader(), writer, false);
    primitives::check_count_unwritten("merge", source.count(), writer);
    if (sink.count()) primitives::check_unread("merge", *sink.count(), source);
  }
  primitives::check_same_device("merge", stream, writer, sink.count());
  primitives::Merger(stream, first, second, writer).run(sink.count());
}

}  // namespace treadle
