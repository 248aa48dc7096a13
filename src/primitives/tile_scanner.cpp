#include "primitives/tile_scanner.hpp"

#include "base/lists.hpp"
#include "primitives/tile.hpp"
#include "treadle/primitives/workgroup.hpp"

namespace treadle::primitives {
namespace {

/// One thread goes through a tile that fits the cache twice: for its total, and then to write.
class SequentialScanner : public TileScanner {
 public:
  SequentialScanner(const ScanJob& job, std::uint64_t tile_size) : job_(job), tile_size_(tile_size) {}

  Tuple scan(const Value<Index>& tile) override {
    tile_ = tile;
    return total_of(tile);
  }

  Tuple total_of(const Value<Index>& tile) override {
    TupleVar total(constants(job_.identity()));
    for_each_in_tile(tile_size_, tile, [&](const Value<>& index) {
      total.set(job_.combine(total.get(), job_.state_of(job_.reader({index}))));
    });
    return total.get();
  }

  // Floats keep the prefix out of the running state, where it would swamp small items.
  void write(const Tuple& prefix) override {
    const bool apart = std::ranges::any_of(types_of(prefix), is_float);
    const auto whole = [&](const Tuple& state) { return apart ? job_.combine(prefix, state) : state; };
    TupleVar running(apart ? constants(job_.identity()) : prefix);
    for_each_in_tile(tile_size_, tile_, [&](const Value<>& index) {
      const Tuple item = job_.reader({index});
      const Tuple before = whole(running.get());
      running.set(job_.combine(running.get(), job_.state_of(item)));
      const Tuple values = job_.writer_values(item, before, whole(running.get()));
      if (!job_.filtered) return void(job_.writer(joined({index, index}, values)));
      if_(item.back(), [&] { job_.writer(joined({cast<Index>(before.back()), index}, values)); });
    });
  }

 private:
  const ScanJob& job_;
  std::uint64_t tile_size_;
  Value<Index> tile_;
};

/// Each subgroup scans its part of the tile in registers, a run a lane at a time.
class StripedScanner : public TileScanner {
 public:
  StripedScanner(const DeviceProperties& device, const ScanJob& job, const TileShape& shape)
      : job_(job),
        shape_(shape),
        workgroup_(shape.threads, device.target.subgroup_size),
        run_(std::min(run_length({job.reader, job.writer}), shape.items)),
        identity_(constants(job.identity())),
        combine_([&job](const Tuple& a, const Tuple& b) { return job.combine(a, b); }) {}

  Tuple scan(const Value<Index>& tile) override {
    tile_.emplace(shape_, run_, workgroup_.subgroup, tile);
    items_ = tile_->load(job_.reader, [&](Tuple item, const Value<bool>& exists) {
      if (job_.filtered) item.back() = item.back() && exists;
      return item;
    });
    Tuple carry = identity_;
    for (unsigned first = 0; first < shape_.items; first += run_) {
      const std::vector<Tuple> states = scan_run(sublist(items_, first, run_), carry);
      before_ = joined(std::move(before_), sublist(states, 0, run_));
      after_ = joined(std::move(after_), sublist(states, 1));
    }
    subgroups_ = scan_subgroups(workgroup_, carry, identity_, combine_);
    return subgroups_.total;
  }

  // A rolled loop keeps this rare path from taking registers that the common one needs.
  Tuple total_of(const Value<Index>& tile) override {
    const Tile other(shape_, run_, workgroup_.subgroup, tile);
    TupleVar total(identity_);
    for_({0, shape_.items / run_, 1, Unroll::Never}, [&](const Value<>& run) {
      Tuple carry = total.get();
      scan_run(other.load_run(job_.reader, run), carry);
      total.set(carry);
    });
    return scan_subgroups(workgroup_, total.get(), identity_, combine_).total;
  }

  void write(const Tuple& prefix) override {
    const Tuple base = combine_(prefix, subgroups_.before);
    const std::vector<Tuple> values = make_list(shape_.items, [&](unsigned k) {
      return job_.writer_values(items_[k], combine_(base, before_[k]), combine_(base, after_[k]));
    });
    if (job_.filtered) return write_compacted(cast<Index>(prefix.back()), values);
    tile_->store(job_.writer, values);
  }

 private:
  /// The subgroup's state before each item of the thread's run and after its last. Advances `carry` past the stripe.
  std::vector<Tuple> scan_run(const std::vector<Tuple>& items, Tuple& carry) const {
    std::vector<Tuple> states = map_list(items, [&](const Tuple& item) { return job_.state_of(item); });
    for (std::size_t k = 1; k < states.size(); ++k) states[k] = combine_(states[k - 1], states[k]);
    const ScanResult lanes = subgroup_exclusive_scan(states.back(), identity_, combine_);
    const Tuple start = combine_(carry, lanes.before);
    carry = combine_(carry, lanes.total);
    return joined({start}, map_list(states, [&](const Tuple& state) { return combine_(start, state); }));
  }

  // Kept items first change threads through shared memory, a word at a time, so that neighbours write neighbours.
  void write_compacted(const Value<Index>& first_rank, const std::vector<Tuple>& values) const {
    const InOut<std::uint32_t> staged = Shared<std::uint32_t>(shape_.size()).unchecked();
    const auto slot = [&](unsigned k) { return local_index() + k * shape_.threads; };
    const auto compacted = [&](const Tuple& words) {
      shared_barrier();
      for (unsigned k = 0; k < shape_.items; ++k) {
        const Value<> rank = cast<std::uint32_t>(subgroups_.before.back() + before_[k].back());
        if_(items_[k].back(), [&] { staged.store(rank, words[k]); });
      }
      shared_barrier();
      return make_list(shape_.items, [&](unsigned k) -> Value<> { return staged[slot(k)]; });
    };

    std::vector<Tuple> inputs =
        make_list(shape_.items, [&](unsigned k) { return joined({first_rank + slot(k), tile_->index(k)}, values[k]); });
    for (std::size_t input = 1; input < inputs[0].size(); ++input) {
      if (!job_.writer.uses_input(input)) continue;
      const DType type = inputs[0][input].type();
      const DType moved = type != DType::Index ? type : subgroups_.total.back().type();
      const bool any_index = type == DType::Index && input != 1;
      const DType as = any_index ? DType::U64 : moved;
      std::vector<Tuple> words =
          map_list(inputs, [&](const Tuple& item) { return pack_words({cast(item[input], as)}); });
      for (std::size_t word = 0; word < words[0].size(); ++word) {
        const Tuple arrived = compacted(map_list(words, [&](const Tuple& item) { return item[word]; }));
        for (unsigned k = 0; k < shape_.items; ++k) words[k][word] = arrived[k];
      }
      for (unsigned k = 0; k < shape_.items; ++k) inputs[k][input] = cast(unpack_words(words[k], as, 1)[0], type);
    }
    const Value<std::uint32_t> kept = cast<std::uint32_t>(subgroups_.total.back());
    for (unsigned k = 0; k < shape_.items; ++k) if_(slot(k) < kept, [&] { job_.writer(inputs[k]); });
  }

  const ScanJob& job_;
  TileShape shape_;
  WorkgroupShape workgroup_;
  unsigned run_;
  Tuple identity_;
  Combine combine_;

  std::optional<Tile> tile_;
  std::vector<Tuple> items_;
  std::vector<Tuple> before_;  ///< The subgroup's state before each of the thread's items.
  std::vector<Tuple> after_;
  ScanResult subgroups_;
};

}  // namespace

TileShape default_scan_shape(const DeviceProperties& device, const ScanJob& job) {
  unsigned words = 0;
  for (const DType type : job.reader.result_types()) words += size_of(type) == 8 ? 2 : 1;
  if (device.kind == DeviceKind::Cpu) return {1, std::bit_floor(32768 / words)};
  TileShape shape = {256, std::max(std::bit_floor(32 / words), 1U)};
  while (job.filtered && 8 * shape.size() > device.target.shared_bytes) shape.items /= 2;
  return shape;
}

std::unique_ptr<TileScanner> make_scanner(const DeviceProperties& device, const ScanJob& job, const TileShape& shape) {
  if (shape.threads == 1) return std::make_unique<SequentialScanner>(job, shape.size());
  return std::make_unique<StripedScanner>(device, job, shape);
}

}  // namespace treadle::primitives
