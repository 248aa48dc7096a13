// Radix selection in long lines, which many workgroups read together.
//
// Each wanted rank has a range of keys that should hold its key. A sorted sample gives the first, which holds about 7%
// of the line whatever the distribution. A round reads the line and counts the keys below the range and in each of its
// 2,048 bins, and the bin that has the rank is the next range. Once that holds few keys, a round collects them instead,
// and one workgroup selects among them. So most lines are read twice.
//
// The host launches as many rounds as the worst case needs: one that finds that the sample misled, and one for each 11
// bits. Those that come after the answer end at once.
#include <bit>
#include <cmath>

#include "base/lists.hpp"
#include "primitives/ranks/workgroup_selection.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::primitives {
namespace {

class RoundSelection {
 public:
  RoundSelection(Stream& stream, const RankJob& job) : stream_(stream), job_(job) {}

  void add_to(KernelCall& call) const { call.with(job_, states_, tallies_, collected_, room_); }

  void run() const {
    bracket_by_sample();
    for (std::uint64_t round = 0; round <= ceil_div(job_.key_bits(), bin_bits); ++round) {
      tally();
      narrow();
    }
  }

 private:
  using Word = Value<std::uint32_t>;

  static constexpr unsigned bin_bits = 11;
  static constexpr std::uint32_t bins = 1 << bin_bits;
  // A slot's state is its range and what the next round does with the keys in it.
  enum Field : std::uint8_t { Low, High, Task, Fields };
  static constexpr std::uint32_t counting = 0;
  static constexpr std::uint32_t collecting = 1;
  static constexpr std::uint32_t finished = 2;
  // A slot's tallies are its bins and then these.
  static constexpr std::uint32_t keys_below = bins;
  static constexpr std::uint32_t keys_collected = bins + 1;
  static constexpr std::uint32_t nan_seen = bins + 2;
  static constexpr std::uint32_t tallies = bins + 8;

  /// One rank, as a workgroup that reads part of its line sees it.
  struct Target {
    Value<UIndex> slot;
    Word task;
    KeyRange range;
    Word shift;
    Var<std::uint32_t> below;
  };

  Value<> field(const Value<UIndex>& slot, unsigned which) const { return states_[slot * unsigned{Fields} + which]; }
  void set_field(const Value<UIndex>& slot, const Operand& which, const Value<>& value) const {
    states_.store(slot * unsigned{Fields} + which, cast(value, states_.type()));
  }
  Value<> highest_key() const { return Value<>(Scalar(job_.key_type(), low_bits(job_.key_bits()))); }
  Range shared_among_threads(std::uint32_t count) const { return {local_index(), count, shape_.threads}; }
  void clear_tallies(const Value<UIndex>& slot) const {
    for_(shared_among_threads(tallies), [&](const Word& k) { tallies_.store(slot * tallies + k, 0); });
  }

  /// A workgroup finds one end of one slot's first range.
  void bracket_by_sample() const {
    const std::uint32_t samples = std::min(room_for_keys(device_, job_.key_type()), 2048U);
    // A rank's place in the sample has a standard deviation of at most half the root of its size. This is 3.2 of them.
    const auto margin = static_cast<std::uint32_t>(1.6 * std::sqrt(samples));
    const auto find_end = [&] {
      const Value<UIndex> slot = workgroup_index<UIndex>() / 2;
      const Word end = cast<std::uint32_t>(workgroup_index<UIndex>() % 2);
      const Value<UIndex> length = job_.length();
      const KeyAt key_at = job_.keys_of(slot % job_.line_count());
      // Evenly spaced samples could fall in step with a pattern in the data.
      const auto sample_at = [&](const Value<>& number) {
        const Word k = cast<std::uint32_t>(number);
        const Word jitter = (k * 0x9e3779b1U ^ k * 0x9e3779b1U >> 15) * 0x85ebca6bU >> 8;
        const Value<UIndex> spacing = length / samples;
        return key_at(spacing * k + length % samples * k / samples + cast<UIndex>(jitter) % maximum(spacing, 1));
      };
      const Word middle = cast<std::uint32_t>(cast<float>(job_.rank_at(slot)) / cast<float>(length) * samples);
      const Word rank = select(end == 0, middle - margin, middle + margin);
      const WorkgroupSelection sample(shape_, job_.key_type(), samples, sample_at, samples);
      const Value<> key = sample.at(minimum(rank, samples - 1)).key;
      if_(local_index() == 0, [&] {
        set_field(slot, end, select(rank < samples, key, select(end == 0, 0, highest_key())));
        if_(end == 0, [&] { set_field(slot, unsigned{Task}, Word(counting)); });
      });
      if_(end == 0, [&] { clear_tallies(slot); });
    };
    KernelCall("select_brackets").with(*this).launch(stream_, 2 * slots_, {shape_.threads, 1}, [&] {
      job_.unless_empty(find_end);
    });
  }

  /// A workgroup reads one tile of a line for a few of its ranks. Those that share a tile run together, in the cache.
  void tally() const {
    const std::uint64_t most = device_.target.shared_bytes >= 48 << 10 ? 4 : 1;
    const auto together = static_cast<unsigned>(std::min(std::bit_ceil(job_.ranks_per_line()), most));
    const std::uint64_t groups = ceil_div(job_.ranks_per_line(), together);
    // One wave of workgroups, since each must clear and add up its bins.
    const std::uint64_t fair = job_.lines() * job_.capacity() * groups / ceil_div(device_.resident_threads, 256);
    const std::uint64_t size =
        shape_.threads == 1 ? 1 << 18 : round_up(std::clamp<std::uint64_t>(fair + 1, 1 << 13, 1 << 17), 2048);
    const std::uint64_t tiles = ceil_div(job_.capacity(), size);
    const Param group_count = Param::uindex(groups);
    const Param tile_size = Param::uindex(size);
    const Param tile_count = Param::uindex(tiles);
    const auto one_tile = [&] {
      const Value<UIndex> tile = workgroup_index<UIndex>() / group_count.get();
      const Value<UIndex> line = tile / tile_count.get();
      const Value<UIndex> begin = tile % tile_count.get() * tile_size.get();
      const Value<UIndex> first_rank = workgroup_index<UIndex>() % group_count.get() * together;
      std::vector<Target> targets = make_list(together, [&](unsigned k) { return target_of(line, first_rank + k); });
      Value<bool> has_work = false;
      for (const Target& target : targets) has_work = has_work || target.task != finished;
      if_(agreed(has_work && begin < job_.length()),
          [&] { tally_tile(line, begin, minimum(job_.length() - begin, tile_size.get()), targets); });
    };
    KernelCall("select_tally")
        .with(*this, together, group_count, tile_size, tile_count)
        .launch(stream_, job_.lines() * tiles * groups, {shape_.threads, 1}, [&] { job_.unless_empty(one_tile); });
  }

  Target target_of(const Value<UIndex>& line, const Value<UIndex>& number) const {
    const Value<UIndex> slot = minimum(number, job_.rank_count() - 1) * job_.line_count() + line;
    const Word task = select(number < job_.rank_count(), cast<std::uint32_t>(field(slot, Task)), finished);
    const KeyRange range = {field(slot, Low), select(task == finished, field(slot, Low), field(slot, High))};
    return {slot, task, range, range.shift_for(bin_bits), Var<std::uint32_t>(0)};
  }

  void tally_tile(const Value<UIndex>& line, const Value<UIndex>& begin, const Value<UIndex>& size,
                  std::vector<Target>& targets) const {
    const auto all_bins = static_cast<std::uint32_t>(targets.size()) * bins;
    const InOut<> counts = Shared<>(DType::U32, all_bins).unchecked();
    const InOut<> totals = tallies_.view().unchecked();
    for_(shared_among_threads(all_bins), [&](const Word& k) { counts.store(k, 0); });
    shared_barrier();

    Var<> greatest(Scalar(job_.key_type(), 0));
    const auto count_outside = [&](const Value<>& key) {
      greatest = maximum(greatest, key);
      for (Target& target : targets) target.below += cast<std::uint32_t>(key < target.range.low);
    };
    const auto take = [&](unsigned k, const Value<>& key) {
      const Target& target = targets[k];
      if_(target.task == collecting, [&] {
        const Value<UIndex> place = cast<UIndex>(totals.atomic_add(target.slot * tallies + keys_collected, 1));
        collected_.store(target.slot * room_.get() + place, key);
      }).else_([&] { counts.atomic_add(target.range.bin_of(key, target.shift) + k * bins, 1); });
    };
    const KeyAt key_at = job_.keys_of(line);
    if (shape_.threads == 1) {
      sift_in_blocks(key_at, begin, begin + size, map_list(targets, [](const Target& own) { return own.range; }),
                     count_outside, take);
    } else {
      const auto in_tile = [&](const Value<>& place) { return key_at(begin + place); };
      const unsigned loads = 32 / size_of(job_.key_type());
      for_each_key(shape_, in_tile, cast<std::uint32_t>(size), loads, [&](const Value<>&, const Value<>& key) {
        count_outside(key);
        for (unsigned k = 0; k < targets.size(); ++k) if_(targets[k].range.holds(key), [&] { take(k, key); });
      });
    }
    const Tuple below = workgroup_total(
        shape_, map_list(targets, [](const Target& own) { return Value<>(own.below.get()); }), lang::add_tuples);
    shared_barrier();

    for (unsigned k = 0; k < targets.size(); ++k) {
      const auto add = [&](const Operand& tally, const Value<>& amount) {
        if_(amount != 0, [&] { totals.atomic_add(targets[k].slot * tallies + tally, cast(amount, totals.type())); });
      };
      if_(targets[k].task == counting,
          [&] { for_(shared_among_threads(bins), [&](const Word& bin) { add(bin, counts[bin + k * bins]); }); });
      if_(targets[k].task != finished, [&] {
        if_(local_index() == 0, [&] { add(keys_below, below[k]); });
        if_(job_.is_nan(greatest.get()), [&] { totals.atomic_store(targets[k].slot * tallies + nan_seen, 1); });
      });
    }
  }

  /// A workgroup draws the conclusion from one slot's tallies.
  void narrow() const {
    const auto one_slot = [&] {
      const Value<UIndex> slot = workgroup_index<UIndex>();
      const Word task = workgroup_broadcast(cast<std::uint32_t>(field(slot, Task)));
      const auto tally = [&](const Operand& which) { return tallies_[slot * tallies + which]; };
      const Value<> below = tally(keys_below);
      const Value<> rank = cast(job_.rank_at(slot), below.type());
      const auto finish = [&](const Value<>& key, const Value<>& below_in_range) {
        job_.write(slot, {key, below + cast(below_in_range, below.type())}, tally(nan_seen) != 0);
        set_field(slot, unsigned{Task}, Word(finished));
      };
      if_(task == collecting, [&] {
        const auto key_at = [&](const Value<>& place) { return collected_[slot * room_.get() + place]; };
        const WorkgroupSelection few(shape_, job_.key_type(), cast<std::uint32_t>(tally(keys_collected)), key_at, 0);
        const RankedKey found = few.at(cast<std::uint32_t>(rank - below));
        barrier();
        if_(local_index() == 0, [&] { finish(found.key, found.below); });
      });
      if_(task == counting, [&] {
        const KeyRange range = {field(slot, Low), field(slot, High)};
        const RankedBin found =
            bin_at_rank(shape_, bins, tally, select(rank < below, ~cast(0, rank.type()), rank - below));
        barrier();
        if_(local_index() == 0, [&] { choose_range(slot, range, found, rank < below, rank - below, finish); });
        barrier();
        clear_tallies(slot);
      });
    };
    KernelCall("select_narrow").with(*this).launch(stream_, slots_, {shape_.threads, 1}, [&] {
      job_.unless_empty(one_slot);
    });
  }

  void choose_range(const Value<UIndex>& slot, const KeyRange& range, const RankedBin& found,
                    const Value<bool>& is_below, const Value<>& rank_in_range,
                    const std::function<void(const Value<>&, const Value<>&)>& finish) const {
    const Value<bool> is_above = !is_below && rank_in_range >= found.total;
    const KeyRange bin = range.of_bin(found.bin, range.shift_for(bin_bits));
    set_field(slot, unsigned{Low}, select(is_below, 0, select(is_above, range.high + 1, bin.low)));
    set_field(slot, unsigned{High}, select(is_below, range.low - 1, select(is_above, highest_key(), bin.high)));
    if_(!is_below && !is_above, [&] {
      if_(cast<UIndex>(found.inside) <= room_.get(), [&] { set_field(slot, unsigned{Task}, Word(collecting)); });
      if_(bin.low == bin.high, [&] { finish(bin.low, found.below); });
    });
  }

  Stream& stream_;
  const RankJob& job_;
  const DeviceProperties& device_ = stream_.device().properties();
  WorkgroupShape shape_ = selecting_workgroup(device_);
  std::uint64_t slots_ = job_.lines() * job_.ranks_per_line();
  /// For each slot's collected keys: few beside the line, and few enough for one workgroup.
  std::uint64_t most_collected_ = std::min<std::uint64_t>(job_.capacity() / 32, 1 << 14);
  Param room_ = Param::uindex(most_collected_);
  Buffer<> states_{stream_.device(), job_.key_type(), slots_* Fields};
  Buffer<> tallies_{stream_.device(), counting_type(job_.capacity()), slots_* tallies};
  Buffer<> collected_{stream_.device(), job_.key_type(), slots_* most_collected_};
};

}  // namespace

void select_in_rounds(Stream& stream, const RankJob& job) { RoundSelection(stream, job).run(); }

}  // namespace treadle::primitives
