#include "primitives/scan/scan_job.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/checks.hpp"
#include "primitives/common/count_argument.hpp"
#include "primitives/common/tuned_tile.hpp"
#include "primitives/scan/look_back.hpp"
#include "primitives/scan/tile_scanner.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::primitives {
namespace {

std::vector<DType> state_types(const ScanJob& job) {
  return map_list(job.identity(), [](Scalar value) { return value.type; });
}

Tuner tuner_of(const Device& device, const ScanJob& job) {
  std::vector<DType> types = job.reader.result_types();
  if (!job.has_flags()) return scan_tuner(device, types);
  if (!job.neighbour) types.pop_back();
  return job.flags == Flags::Count ? select_tuner(device, types) : runs_tuner(device, types);
}

TileShape chosen_shape(const Device& device, const ScanJob& job, const ScanOptions& options) {
  if (!options.tile && !options.repeatable) {
    if (const auto tuned = tuned_tile(tuner_of(device, job), job.count)) return *tuned;
  }
  if (!options.tile) return default_scan_shape(device.properties(), job);
  const TileShape& tile = *options.tile;
  if (!std::has_single_bit(tile.threads) || !std::has_single_bit(tile.items) || tile.size() < 2) {
    throw ArgumentError(concat(job.name, ": a tile of ", tile.threads, " threads with ", tile.items,
                               " items each; both must be powers of two, and not both 1"));
  }
  return tile;
}

class ScanRunner {
 public:
  ScanRunner(Stream& stream, const ScanJob& job, const ScanOptions& options, bool in_place)
      : stream_(stream),
        in_place_(in_place),
        job_(job),
        options_(options),
        device_(stream.device().properties()),
        shape_(chosen_shape(stream.device(), job, options)) {}

  void run() {
    const std::uint64_t capacity = job_.count.capacity();
    if (job_.kept && (capacity == 0 || job_.count.on_device())) fill(stream_, *job_.kept, 0);
    if (capacity <= shape_.size()) return one_tile();
    const Waiting patient = device_.forward_progress ? Waiting::Spin : Waiting::Bounded;
    const Waiting waiting = options_.withhold_totals ? Waiting::Withheld : patient;
    // A tile that is worked out again must still find its input there.
    if (in_place_ && waiting != Waiting::Spin) return in_passes();
    single_pass(waiting);
  }

 private:
  /// Lists the job in a call. A tile that withholds may be worked out again from another window, so then nothing
  /// streams.
  KernelCall call(std::string_view name, bool streams = true) const {
    KernelCall call(name);
    if (streams) {
      call.streaming(job_.reader, job_.neighbour ? 1 : 0);
    } else {
      call.with(job_.reader);
    }
    if (job_.compacts) {
      call.with(job_.writer);
    } else {
      call.streaming(job_.writer);
    }
    call.with(job_.op, job_.flags, job_.compacts, job_.inclusive, job_.kept, job_.rank_type(), in_place_);
    if (job_.neighbour) call.with(job_.neighbour->with_next, job_.neighbour->together);
    return call;
  }

  void launch(KernelCall& call, const std::function<void(TileScanner&)>& body) {
    call.launch(stream_, job_.count, {shape_.threads, shape_.size(), shape_.residents},
                [&] { body(*make_scanner(device_, job_, shape_)); });
  }

  void finish(TileScanner& scanner, const Value<UIndex>& tile, const Tuple& prefix, const Tuple& total) const {
    // Threads past the end have read the last item too.
    if (in_place_) if_(extent<UIndex>() - tile * shape_.size() < shape_.size(), [] { barrier(); });
    scanner.write(prefix);
    if (!job_.kept) return;
    if_(local_index() == 0 && extent<UIndex>() - tile * shape_.size() <= shape_.size(), [&] {
      const Value<> kept = job_.has_flags() ? prefix.back() + total.back() : extent<UIndex>();
      job_.kept->store(0, cast(kept, job_.kept->type()));
    });
  }

  void one_tile() {
    KernelCall scan = call(job_.name);
    launch(scan, [&](TileScanner& scanner) {
      finish(scanner, workgroup_index<UIndex>(), constants(job_.identity()), scanner.scan(workgroup_index<UIndex>()));
    });
  }

  void single_pass(Waiting waiting) {
    const LookBack chain(stream_, job_.count, shape_.size(), state_types(job_), waiting);
    launch(call(job_.name, waiting != Waiting::Withheld).with(chain), [&](TileScanner& scanner) {
      const Value<UIndex> tile = chain.claim_tile();
      const Tuple total = scanner.scan(tile);
      const Tuple prefix = chain.exchange(
          tile, total, constants(job_.identity()), [&](const Tuple& a, const Tuple& b) { return job_.combine(a, b); },
          [&](const Value<UIndex>& silent) { return scanner.total_of(silent); });
      finish(scanner, tile, prefix, total);
    });
  }

  /// Tiles past a count on the device leave no total, so they read as the identity. To skip them would take a launch.
  Source written_totals(const std::vector<Buffer<>>& totals) const {
    Source all = Source::zip(totals);
    if (!job_.count.on_device()) return all;
    return Source::generate(all.count(), [&](const Value<>& tile) {
      TupleVar total(constants(job_.identity()));
      if_(tile * shape_.size() < CountArgument(job_.count).get(), [&] { total.set(all.reader()({tile})); });
      return total.get();
    });
  }

  void in_passes() {
    const std::uint64_t tiles = ceil_div(job_.count.capacity(), shape_.size());
    const auto totals =
        map_list(state_types(job_), [&](DType type) { return Buffer<>(stream_.device(), type, tiles); });
    launch(call("scan_totals").with(totals), [&](TileScanner& scanner) {
      const Tuple total = scanner.scan(workgroup_index<UIndex>());
      if_(local_index() == 0, [&] {
        for (std::size_t k = 0; k < totals.size(); ++k) totals[k].store(workgroup_index<UIndex>(), total[k]);
      });
    });

    const Monoid of_states(job_.identity(), [&](const Tuple& both) {
      return job_.combine(sublist(both, 0, totals.size()), sublist(both, totals.size()));
    });
    exclusive_scan(stream_, written_totals(totals), Sink::zip(totals), of_states, options_);

    launch(call(job_.name).with(totals), [&](TileScanner& scanner) {
      const Tuple prefix = map_list(totals, [](const Buffer<>& column) { return column[workgroup_index<UIndex>()]; });
      finish(scanner, workgroup_index<UIndex>(), prefix, scanner.scan(workgroup_index<UIndex>()));
    });
  }

  Stream& stream_;
  bool in_place_;
  const ScanJob& job_;
  const ScanOptions& options_;
  const DeviceProperties& device_;
  TileShape shape_;
};

}  // namespace

DType ScanJob::rank_type() const { return counting_type(count.capacity()); }

std::vector<Scalar> ScanJob::identity() const {
  return has_flags() ? joined(op.identity, {Scalar(rank_type(), 0)}) : op.identity;
}

// With segments a state holds what has come since the last flag, so its count also says whether it starts afresh.
Tuple ScanJob::combine(const Tuple& earlier, const Tuple& later) const {
  const Tuple own = sublist(later, 0, op.identity.size());
  Tuple state = op(sublist(earlier, 0, own.size()), own);
  if (flags == Flags::Segments) state = select(later.back() != 0, own, state);
  if (has_flags()) state.push_back(earlier.back() + later.back());
  return state;
}

std::vector<Tuple> ScanJob::flagged(std::vector<Tuple> run, const Value<UIndex>& first) const {
  if (!neighbour) return run;
  const bool next = neighbour->with_next;
  const Value<UIndex> last = extent<UIndex>() - 1;
  const Tuple outside = reader({minimum(next ? first + run.size() : first - minimum(first, 1), last)});
  const std::vector<Tuple> chain = next ? joined(run, {outside}) : joined({outside}, run);
  for (unsigned k = 0; k < run.size(); ++k) {
    const Value<bool> differs = !neighbour->together(joined(chain[k], chain[k + 1]))[0];
    run[k].push_back(next || k != 0 ? differs : differs || first == 0);
  }
  return run;
}

Tuple ScanJob::state_of(const Tuple& item) const {
  Tuple state = sublist(item, 0, op.identity.size());
  if (flags == Flags::Segments) state = select(item.back(), constants(op.identity), state);
  if (has_flags()) state.push_back(cast(item.back(), rank_type()));
  return state;
}

Tuple ScanJob::advance(const Tuple& before, const Tuple& item) const {
  Tuple state = op(sublist(before, 0, op.identity.size()), sublist(item, 0, op.identity.size()));
  if (flags == Flags::Segments) state = select(item.back(), constants(op.identity), state);
  if (has_flags()) state.push_back(before.back() + cast(item.back(), rank_type()));
  return state;
}

Tuple ScanJob::writer_values(const Tuple& item, const Tuple& before) const {
  const Tuple earlier = sublist(before, 0, op.identity.size());
  const Tuple values = joined(sublist(item, 0, item.size() - (has_flags() ? 1 : 0)),
                              inclusive ? op(earlier, sublist(item, 0, earlier.size())) : earlier);
  return has_flags() && !compacts ? joined(values, {item.back(), before.back()}) : values;
}

void run_scan(Stream& stream, const ScanJob& job, const ScanOptions& options) {
  check_overlap(job.name, job.op.function, job.writer, false);
  check_count_unwritten(job.name, job.count, job.writer, job.kept);
  if (job.kept) {
    // The count is cleared before the scan's own launch could refuse anything.
    for (const Function& used : {job.reader, job.op.function, job.writer}) {
      check_apart(job.name, *job.kept, used);
      check_same_device(job.name, stream, used, job.count.on_device());
    }
  }
  const bool in_place = check_overlap(job.name, job.reader, job.writer, !job.compacts && !job.neighbour);
  ScanRunner(stream, job, options, in_place).run();
}

}  // namespace treadle::primitives
