#include "primitives/ranks/workgroup_selection.hpp"

#include "base/lists.hpp"
#include "primitives/common/packing.hpp"
#include "primitives/common/policy.hpp"
#include "primitives/ranks/quickselect.hpp"
#include "primitives/reduce/folds.hpp"

namespace treadle::primitives {
namespace {

using Word = Value<std::uint32_t>;

constexpr unsigned workgroup_bin_bits = 8;
/// Comparing so many keys with each other costs less than another histogram.
constexpr std::uint32_t few_keys = 32;
/// Up to this length, 32 threads suffice for a line, and on most GPUs those need no barrier.
constexpr std::uint32_t longest_subgroup_line = 1024;

using Publish = std::function<void(const Tuple&)>;

/// Gives all threads the values that at most one of them publishes.
Tuple published(const std::vector<DType>& types, const std::function<void(const Publish&)>& search) {
  const SharedTuples slot(types, 1);
  shared_barrier();
  search([&](const Tuple& values) { slot.store(0, values); });
  shared_barrier();
  return slot[0];
}

void select_in_line(const RankJob& job, const WorkgroupShape& shape, std::uint32_t room) {
  const Value<UIndex> line = workgroup_index<UIndex>();
  const WorkgroupSelection selection(shape, job.key_type(), cast<std::uint32_t>(job.length()), job.keys_of(line), room);
  TupleVar found({selection.greatest(), Word(0)});
  Var<std::uint32_t> previous(~0U - 1);
  for_({0, job.rank_count(), 1, Unroll::Never}, [&](const Value<UIndex>& number) {
    const Value<UIndex> slot = number * job.line_count() + line;
    const Word rank = workgroup_broadcast(cast<std::uint32_t>(job.rank_at(slot)));
    const auto keep = [&](const RankedKey& key) { found.set({key.key, key.below}); };
    // Medians and quantiles ask for neighbouring ranks.
    if_(rank == previous + 1, [&] { keep(selection.after({found.get()[0], found.get()[1]}, rank)); });
    if_(rank - previous > 1, [&] { keep(selection.at(rank)); });
    previous = rank;
    if_(local_index() == 0,
        [&] { job.write(slot, {found.get()[0], found.get()[1]}, job.is_nan(selection.greatest())); });
  });
}

}  // namespace

Word KeyRange::shift_for(unsigned bin_bits) const {
  const Word width = bits_of(low.type()) - cast<std::uint32_t>(leading_zeros(high - low));
  return maximum(width, bin_bits) - bin_bits;
}

KeyRange KeyRange::of_bin(const Word& bin, const Word& shift) const {
  const Value<> first = low + (cast(bin, low.type()) << shift);
  return {first, first + minimum(high - first, (cast(1, low.type()) << shift) - 1)};
}

void for_each_key(const WorkgroupShape& shape, const KeyAt& key_at, const Word& count, unsigned loads,
                  const KeyVisit& visit) {
  const auto visit_one = [&](const Value<>& place) { visit(place, key_at(place)); };
  if (shape.threads == 1) return for_(0, cast<UIndex>(count), visit_one);
  if (loads == 1) return for_({local_index(), count, shape.threads}, visit_one);
  const std::uint32_t step = loads * shape.threads;
  const Word whole = count / step * step;
  for_({local_index(), whole, step, Unroll::Never}, [&](const Word& first) {
    const Tuple keys = make_list(loads, [&](unsigned k) { return key_at(first + k * shape.threads); });
    for (unsigned k = 0; k < loads; ++k) visit(first + k * shape.threads, keys[k]);
  });
  for_({whole + local_index(), count, shape.threads, Unroll::Never}, visit_one);
}

void sift_in_blocks(const KeyAt& key_at, const Value<UIndex>& begin, const Value<UIndex>& end,
                    const std::vector<KeyRange>& ranges, const std::function<void(const Value<>&)>& see,
                    const std::function<void(unsigned, const Value<>&)>& take) {
  constexpr unsigned block = 1024;
  const InOut<> keys = Local<>(ranges[0].low.type(), block).unchecked();
  const InOut<> held = packed_array(keys.type(), block);
  for_({begin, end, block, Unroll::Never}, [&](const Value<UIndex>& first) {
    const Value<UIndex> size = minimum(end - first, block);
    count_to(size, [&](const Value<UIndex>& k) { keys.store(k, key_at(first + k)); });
    count_to(size, [&](const Value<UIndex>& k) { see(keys[k]); });
    for (unsigned r = 0; r < ranges.size(); ++r) {
      const auto flagged = [&](const Value<UIndex>& k) { return FlaggedValue{keys[k], {ranges[r].holds(keys[k])}}; };
      count_to(pack(size, {held}, flagged)[0], [&](const Value<UIndex>& k) { take(r, held[k]); });
    }
  });
}

RankedBin bin_at_rank(const WorkgroupShape& shape, std::uint32_t bins, const KeyAt& count_at, const Value<>& rank) {
  const std::uint32_t share = bins / shape.threads;
  const Word first = local_index() * share;
  const Value<> zero = cast(0, rank.type());
  Var<> own(zero);
  for_(0, share, [&](const Word& k) { own += count_at(first + k); });
  const ScanResult scanned = workgroup_exclusive_scan(shape, {own.get()}, {zero}, lang::add_tuples);
  const Tuple found = published({DType::U32, rank.type(), rank.type()}, [&](const Publish& publish) {
    if_(local_index() == 0 && rank >= scanned.total[0], [&] { publish({Word(0), zero, zero}); });
    if_(rank - scanned.before[0] < own, [&] {
      Var<> below(scanned.before[0]);
      Var<std::uint32_t> bin(first);
      while_([&] { return rank - below >= count_at(bin.get()); },
             [&] {
               below += count_at(bin.get());
               bin += 1;
             });
      publish({bin.get(), below.get(), count_at(bin.get())});
    });
  });
  return {found[0], found[1], found[2], scanned.total[0]};
}

Tuple workgroup_total(const WorkgroupShape& shape, const Tuple& values, const Combine& combine) {
  // The total does not depend on the identity.
  return scan_subgroups(shape, subgroup_reduce(values, combine), values, combine).total;
}

WorkgroupShape selecting_workgroup(const DeviceProperties& device, std::uint32_t threads) {
  return {workgroup_threads(device, threads), device.target.subgroup_size};
}

std::uint32_t room_for_keys(const DeviceProperties& device, DType key_type) {
  // More would leave room for too few workgroups on a multiprocessor.
  const std::uint32_t bytes = device.target.shared_bytes >= 48 << 10 ? 32 << 10 : 8 << 10;
  return DevicePolicy<std::uint32_t>{bytes / size_of(key_type), longest_workgroup_line}.on(device);
}

WorkgroupSelection::WorkgroupSelection(const WorkgroupShape& shape, DType key_type, const Word& count, KeyAt key_at,
                                       std::uint32_t room)
    : shape_(shape), count_(count), room_(room), key_at_(std::move(key_at)) {
  std::optional<InOut<>> held;
  if (room != 0) held = Shared<>(key_type, room).unchecked();
  Var<> least(Scalar::highest(key_type));
  Var<> most(Scalar(key_type, 0));
  for_each([&](const Value<>& place, const Value<>& key) {
    if (held) held->store(place, key);
    least = minimum(least, key);
    most = maximum(most, key);
  });
  // A thread reads only the keys that it stored, so they need no barrier.
  if (held) {
    key_at_ = [keys = *held](const Value<>& place) { return keys[place]; };
    loads_ = 1;
  }
  const Tuple ends = workgroup_total(shape_, {least.get(), most.get()}, [](const Tuple& a, const Tuple& b) {
    return Tuple{minimum(a[0], b[0]), maximum(a[1], b[1])};
  });
  range_ = {ends[0], ends[1]};
}

void WorkgroupSelection::for_each_within(const KeyRange& range, const std::function<void(const Value<>&)>& take) const {
  for_each([&](const Value<>&, const Value<>& key) { if_(range.holds(key), [&] { take(key); }); });
}

RankedKey WorkgroupSelection::at(const Word& rank) const {
  if (shape_.threads == 1) {
    const InOut<> keys = packed_array(range_.low.type(), room_ != 0 ? room_ : longest_workgroup_line);
    for_each([&](const Value<>& place, const Value<>& key) { keys.store(place, key); });
    return quickselect(keys, count_, rank);
  }
  constexpr std::uint32_t bins = 1 << workgroup_bin_bits;
  const InOut<> counts = Shared<>(DType::U32, bins).unchecked();
  Var<> low(range_.low);
  Var<> high(range_.high);
  Var<std::uint32_t> below(0);
  Var<std::uint32_t> inside(count_);
  loop_([&] {
    if_(agreed(low == high || inside <= few_keys), [] { break_(); });
    const KeyRange range = {low.get(), high.get()};
    const Word shift = range.shift_for(workgroup_bin_bits);
    for_(0, bins / shape_.threads, [&](const Word& k) { counts.store(k * shape_.threads + local_index(), 0); });
    shared_barrier();
    for_each_within(range, [&](const Value<>& key) { counts.atomic_add(range.bin_of(key, shift), 1); });
    shared_barrier();
    const RankedBin found = bin_at_rank(shape_, bins, [&](const Value<>& bin) { return counts[bin]; }, rank - below);
    const KeyRange narrower = range.of_bin(found.bin, shift);
    low = narrower.low;
    high = narrower.high;
    below += found.below;
    inside = found.inside;
  });
  if_(agreed(low != high), [&] {
    const RankedKey found = among_few({low.get(), high.get()}, rank - below);
    low = found.key;
    below += found.below;
  });
  return {low.get(), below.get()};
}

RankedKey WorkgroupSelection::among_few(const KeyRange& range, const Word& rank) const {
  const InOut<> keys = Shared<>(range.low.type(), few_keys).unchecked();
  const Shared<std::uint32_t> collected(1);
  if_(local_index() == 0, [&] { collected.store(0, 0); });
  shared_barrier();
  for_each_within(range, [&](const Value<>& key) { keys.store(collected.atomic_add(0, 1), key); });
  shared_barrier();
  const Word size = collected[0];
  const Tuple found = published({keys.type(), DType::U32}, [&](const Publish& publish) {
    for_({local_index(), size, shape_.threads}, [&](const Word& own) {
      const Value<> key = keys[own];
      Var<std::uint32_t> less(0);
      Var<std::uint32_t> earlier_ties(0);
      for_(0, size, [&](const Word& other) {
        const Value<> rival = keys[other];
        less += cast<std::uint32_t>(rival < key);
        earlier_ties += cast<std::uint32_t>(rival == key && other < own);
      });
      const Word place = less + earlier_ties;
      if_(place == rank, [&] {
        publish({key, less.get()});
        break_();
      });
    });
  });
  return {found[0], found[1]};
}

RankedKey WorkgroupSelection::after(const RankedKey& previous, const Word& rank) const {
  Var<std::uint32_t> up_to(0);
  Var<> next(range_.high);
  for_each([&](const Value<>&, const Value<>& key) {
    up_to += cast<std::uint32_t>(key <= previous.key);
    next = minimum(next, select(key <= previous.key, range_.high, key));
  });
  const Tuple all = workgroup_total(shape_, {up_to.get(), next.get()}, [](const Tuple& a, const Tuple& b) {
    return Tuple{a[0] + b[0], minimum(a[1], b[1])};
  });
  return {select(rank < all[0], previous.key, all[1]), select(rank < all[0], previous.below, all[0])};
}

void select_in_workgroups(Stream& stream, const RankJob& job) {
  const DeviceProperties& device = stream.device().properties();
  const bool is_short = job.capacity() <= longest_subgroup_line;
  const WorkgroupShape shape = selecting_workgroup(device, is_short ? 32 : 256);
  const std::uint32_t most = is_short ? longest_subgroup_line : room_for_keys(device, job.key_type());
  // A line that does not fit is read again, from the cache.
  const std::uint32_t room = job.capacity() <= most ? most : 0;
  KernelCall("select_in_workgroups").with(job, room).launch(stream, job.lines(), {shape.threads, 1}, [&] {
    job.unless_empty([&] { select_in_line(job, shape, room); });
  });
}

}  // namespace treadle::primitives
