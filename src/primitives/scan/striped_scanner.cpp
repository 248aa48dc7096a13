#include "base/lists.hpp"
#include "primitives/common/readers.hpp"
#include "primitives/scan/tile_scanner.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/primitives/tile.hpp"
#include "treadle/primitives/workgroup.hpp"

namespace treadle::primitives {
namespace {

// Longer runs cross the lanes less often. Only loads can afford them, as the cache serves the rest of each sector.
unsigned run_for(const DeviceProperties& device, const ScanJob& job) {
  const unsigned run = run_length({job.reader, job.writer});
  return job.compacts ? std::min(run * (device.forward_progress ? 2 : 4), 16U) : run;
}

/// Each subgroup scans its part of the tile in registers, a run a lane at a time. A thread keeps its items and the
/// state before each of its runs; the states within a run are cheaper to redo than to keep.
class StripedScanner : public TileScanner {
 public:
  StripedScanner(const DeviceProperties& device, const ScanJob& job, const TileShape& shape)
      : job_(job),
        shape_(shape),
        shared_bytes_(device.target.shared_bytes),
        workgroup_(shape.threads, device.target.subgroup_size),
        run_(std::min(run_for(device, job), shape.items)),
        identity_(constants(job.identity())),
        combine_([&job](const Tuple& a, const Tuple& b) { return job.combine(a, b); }) {}

  Tuple scan(const Value<UIndex>& tile) override {
    tile_start_ = tile * shape_.size();
    tile_.emplace(shape_, run_, workgroup_.subgroup, tile);
    const std::vector<Tuple> loaded = tile_->load(job_.reader);
    for (unsigned first = 0; first < shape_.items; first += run_) {
      items_ = joined(std::move(items_), job_.flagged(sublist(loaded, first, run_), tile_->index(first)));
    }
    if (job_.has_flags()) pack_flags();
    const Tuple carry = job_.op.identity.empty() ? count_runs() : scan_runs();
    subgroups_ = scan_subgroups(workgroup_, carry, identity_, combine_);
    return subgroups_.total;
  }

  // A rolled loop keeps this rare path from taking registers that the common one needs.
  Tuple total_of(const Value<UIndex>& tile) override {
    const Tile other(shape_, run_, workgroup_.subgroup, tile);
    TupleVar total(identity_);
    for_({0, shape_.items / run_, 1, Unroll::Never}, [&](const Value<>& run) {
      Tuple carry = total.get();
      scan_run(job_.flagged(other.load_run(job_.reader, run), other.run_start(run)), carry);
      total.set(carry);
    });
    return scan_subgroups(workgroup_, total.get(), identity_, combine_).total;
  }

  void write(const Tuple& prefix) override {
    if (job_.compacts) return write_compacted(prefix);
    std::vector<Tuple> values;
    for_each_item(prefix, [&](unsigned, const Tuple& item, const Tuple& before) {
      values.push_back(job_.writer_values(item, before));
    });
    tile_->store(job_.writer, values);
  }

 private:
  /// Gives the subgroup's state before the thread's run, and advances `carry` past the whole stripe.
  Tuple scan_run(const std::vector<Tuple>& items, Tuple& carry) const {
    Tuple total = job_.state_of(items[0]);
    for (std::size_t k = 1; k < items.size(); ++k) total = job_.advance(total, items[k]);
    const ScanResult lanes = subgroup_exclusive_scan(total, identity_, combine_);
    Tuple start = combine_(carry, lanes.before);
    carry = combine_(carry, lanes.total);
    return start;
  }

  Tuple scan_runs() {
    Tuple carry = identity_;
    for (unsigned first = 0; first < shape_.items; first += run_) {
      run_starts_.push_back(scan_run(sublist(items_, first, run_), carry));
    }
    return carry;
  }

  // Where the state is only a count, the counts of several runs cross the lanes in one word.
  Tuple count_runs() {
    const auto field = static_cast<unsigned>(std::bit_width(run_ * workgroup_.subgroup));
    const unsigned runs = shape_.items / run_;
    Value<> carry(0U);
    for (unsigned first = 0; first < runs; first += 32 / field) {
      const unsigned together = std::min(32 / field, runs - first);
      Value<> counts(0U);
      for (unsigned k = 0; k < together; ++k) {
        const unsigned item = (first + k) * run_;
        counts = counts + (popcount(flag_words_[item / 32] & (low_bits(run_) << (item % 32))) << (k * field));
      }
      const ScanResult lanes = subgroup_exclusive_scan({counts}, {Value<>(0U)}, lang::add_tuples);
      for (unsigned k = 0; k < together; ++k) {
        const auto field_of = [&](const Tuple& packed) { return (packed[0] >> (k * field)) & low_bits(field); };
        run_starts_.push_back({cast(carry + field_of(lanes.before), job_.rank_type())});
        carry = carry + field_of(lanes.total);
      }
    }
    return {cast(carry, job_.rank_type())};
  }

  // A bit each, where they would otherwise take a register each. The end of the data is then dealt with in a loop that
  // only the last tile enters.
  void pack_flags() {
    for (unsigned first = 0; first < shape_.items; first += 32) {
      const unsigned count = std::min(32U, shape_.items - first);
      Value<> packed(0U);
      for (unsigned k = 0; k < count; ++k) packed = packed | select(items_[first + k].back(), 1U << k, 0U);
      Var<std::uint32_t> word(packed);
      for_({0, select(extent<UIndex>() - tile_start_ <= shape_.size(), count, 0U), 1, Unroll::Never},
           [&](const Value<>& k) {
             const Value<UIndex> index = tile_->run_start((first + k) / run_) + k % run_;
             if (job_.flags_last()) word |= select(index == extent<UIndex>() - 1, 1U << k, 0U);
             word &= ~select(index >= extent<UIndex>(), 1U << k, 0U);
           });
      flag_words_.push_back(word.get());
      for (unsigned k = 0; k < count; ++k) items_[first + k].back() = (flag_words_.back() & (1U << k)) != 0;
    }
  }

  void for_each_item(const Tuple& prefix,
                     const std::function<void(unsigned k, const Tuple& item, const Tuple& before)>& visit) const {
    const Tuple base = combine_(prefix, subgroups_.before);
    Tuple before;
    for (unsigned k = 0; k < shape_.items; ++k) {
      if (k % run_ == 0) before = combine_(base, run_starts_[k / run_]);
      const Tuple& item = items_[k];
      visit(k, item, before);
      before = job_.advance(before, item);
    }
  }

  // Flagged items first change threads through shared memory, so that neighbours write neighbours. A tile with more
  // of them than fit takes several rounds.
  void write_compacted(const Tuple& prefix) const {
    const auto movable = [&](unsigned k, const Tuple& item, const Tuple& before) {
      return joined({cast<std::uint32_t>(tile_->index(k) - tile_start_)}, job_.writer_values(item, before));
    };
    const Tuple model = movable(0, items_[0], identity_);
    std::vector<std::size_t> used;
    for (std::size_t k = 0; k < model.size(); ++k) {
      if (job_.writer.uses_input(k + 1)) used.push_back(k);
    }
    const auto used_of = [&](const Tuple& all) { return map_list(used, [&](std::size_t k) { return all[k]; }); };
    const std::vector<DType> types = types_of(used_of(model));
    // More would keep workgroups out of a compute unit, which costs more than a second round.
    const std::uint64_t budget = std::min<std::uint64_t>(shared_bytes_ / 2, 16 << 10);
    const auto room = static_cast<std::uint32_t>(std::min(shape_.size(), budget / 4 / register_words(types, 1)));
    const SharedTuples staged(types, room);

    const auto round = [&](const Value<std::uint32_t>& done, const Value<std::uint32_t>& kept) {
      for_each_item(prefix, [&](unsigned k, const Tuple& item, const Tuple& before) {
        const Value<std::uint32_t> slot = cast<std::uint32_t>(before.back() - prefix.back()) - done;
        const Value<> fits = room == shape_.size() ? item.back() : item.back() && slot < room;
        if_(fits, [&] { staged.store(slot, used_of(movable(k, item, before))); });
      });
      shared_barrier();
      for_({local_index(), minimum(kept - done, room), shape_.threads}, [&](const Value<std::uint32_t>& slot) {
        Tuple inputs = model;
        const Tuple arrived = staged[slot];
        for (std::size_t k = 0; k < used.size(); ++k) inputs[used[k]] = arrived[k];
        inputs[0] = tile_start_ + inputs[0];
        job_.writer(joined({cast<UIndex>(prefix.back()) + done + slot}, inputs));
      });
    };
    const Value<std::uint32_t> kept = cast<std::uint32_t>(subgroups_.total.back());
    if (room == shape_.size()) return round(0, kept);
    const Value<std::uint32_t> uniform_kept = workgroup_broadcast(kept);
    for_({0, uniform_kept, room, Unroll::Never}, [&](const Value<std::uint32_t>& done) {
      round(done, uniform_kept);
      shared_barrier();
    });
  }

  const ScanJob& job_;
  TileShape shape_;
  std::uint64_t shared_bytes_;
  WorkgroupShape workgroup_;
  unsigned run_;
  Tuple identity_;
  Combine combine_;

  Value<UIndex> tile_start_;
  std::optional<Tile> tile_;
  std::vector<Tuple> items_;
  Tuple flag_words_;
  std::vector<Tuple> run_starts_;  ///< The subgroup's state before each of the thread's runs.
  ScanResult subgroups_;
};

}  // namespace

std::unique_ptr<TileScanner> make_striped_scanner(const DeviceProperties& device, const ScanJob& job,
                                                  const TileShape& shape) {
  return std::make_unique<StripedScanner>(device, job, shape);
}

}  // namespace treadle::primitives
