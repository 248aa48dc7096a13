#include "treadle/algorithms/bytes/entropy.hpp"

#include <algorithm>

#include "algorithms/bytes/block_counts.hpp"
#include "algorithms/bytes/entropy_terms.hpp"
#include "algorithms/bytes/team_entropy.hpp"
#include "algorithms/bytes/thread_histogram.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/workgroup.hpp"

namespace treadle::bytes {
namespace {

/// Windows that a GPU thread finishes between two looks at memory.
constexpr unsigned chunk = 64;

/// A window's counts and entropy, kept up as bytes enter and leave.
class RunningEntropy {
 public:
  /// The whole workgroup makes it. `shared_steps` is the length of the terms' table, if it is to be in shared memory.
  RunningEntropy(std::uint32_t threads, unsigned counter_bits, const EntropyTerms& terms, std::uint32_t shared_steps)
      : histogram_(threads, counter_bits), terms_(terms) {
    if (shared_steps != 0) steps_ = terms.share_steps(shared_steps);
  }

  void add(const Byte& byte) { sum_ += step(histogram_.add(byte)); }
  void remove(const Byte& byte) { sum_ -= step(histogram_.remove(byte)); }
  /// For a value that has not been counted yet.
  void start(const Byte& byte, const Value<std::uint32_t>& count) {
    histogram_.add(byte, count);
    sum_ += terms_.term(count);
  }
  Value<float> bits() const { return EntropyTerms::in_bits(sum_); }

 private:
  Value<std::uint32_t> step(const Value<std::uint32_t>& count) const {
    return steps_ ? (*steps_)[count] : terms_.step(count);
  }

  ThreadHistogram histogram_;
  const EntropyTerms& terms_;
  std::optional<In<std::uint32_t>> steps_;
  Var<std::uint32_t> sum_{0};
};

/// Each thread counts its first window and then slides through a span of consecutive ones.
class EntropyLaunch {
 public:
  EntropyLaunch(Stream& stream, const Buffer<std::uint8_t>& data, const Buffer<float>& entropies, std::uint64_t window,
                std::uint64_t stride)
      : stream_(stream),
        device_(stream.device().properties()),
        data_(data),
        entropies_(entropies),
        gpu_(!primitives::is_sequential(device_)),
        counter_bits_(ThreadHistogram::bits_for(device_, window)),
        threads_(ThreadHistogram::threads_for(device_, counter_bits_)),
        by_words_(gpu_ && window <= EntropyTerms::longest_tabled_window),
        by_ones_(stride == 1),
        entering_word_(by_ones_ && by_words_ ? static_cast<unsigned>(ceil_div(window % 16, 4)) : 0),
        window_(Param::uindex(window)),
        stride_(Param::uindex(stride)),
        span_(Param::uindex(span_for(window, stride))),
        terms_(stream, static_cast<std::uint32_t>(window)) {
    if (window > longest_direct_count()) blocks_.emplace(stream, data);
  }

  void run() const {
    const std::uint64_t span = span_.number().bits;
    const std::uint64_t workgroup_bytes = threads_ * span * stride_.number().bits;
    KernelCall call("sliding_entropy");
    call.streaming(data_, {workgroup_bytes, workgroup_bytes + window_.number().bits + 2 * chunk});
    call.streaming(entropies_, {threads_ * span, threads_ * span});
    call.with(window_, stride_, span_, terms_, blocks_, counter_bits_, by_ones_, entering_word_);
    call.launch(stream_, ceil_div(entropies_.size(), span), {threads_}, [&] { trace(); });
  }

 private:
  std::uint64_t longest_direct_count() const { return gpu_ ? 2 * BlockCounts::block_bytes : 1 << 16; }

  // A long span repays the count of its first window; short ones keep more threads busy.
  std::uint64_t span_for(std::uint64_t window, std::uint64_t stride) const {
    if (stride > longest_direct_count() || (gpu_ && !by_ones_ && stride >= window)) return 1;
    const std::uint64_t first_count = std::min(window, longest_direct_count());
    const std::uint64_t filling =
        data_.size() / (gpu_ ? 2 * device_.resident_threads : ceil_div(device_.resident_threads, 64));
    const std::uint64_t bytes =
        std::clamp(filling, first_count, gpu_ ? std::max<std::uint64_t>(first_count, 1024) : 1 << 19);
    return by_ones_ ? round_up(bytes, chunk) : ceil_div(bytes, stride);
  }

  void trace() const {
    const bool room_for_steps = counter_bits_ == 8 && device_.target.shared_bytes >= (threads_ + 4) * 256;
    RunningEntropy entropy(threads_, counter_bits_, terms_, room_for_steps ? 256 : 0);
    const Value<bool> has_work = global_index<UIndex>() < extent<UIndex>();
    const Value<UIndex> first = global_index<UIndex>() * span_.get();
    if_(has_work, [&] { count_window(entropy, first * stride_.get()); });

    // The loads for a chunk reach up to 16 bytes past the window after it.
    const Out<float> entropies = entropies_.view().unchecked();
    const Value<bool> chunked =
        (workgroup_index<UIndex>() + 1) * threads_ * span_.get() + 16 < entropies.size() && by_ones_ && by_words_;
    if (by_ones_ && by_words_) if_(chunked, [&] { slide_in_chunks(entropy, first); });
    if_(has_work && !chunked, [&] {
      const Value<UIndex> last = minimum(first + span_.get(), entropies.size()) - 1;
      for_({first, last, 1, Unroll::Never}, [&](const Value<UIndex>& number) {
        entropies.store(number, entropy.bits());
        slide(entropy, number);
      });
      entropies.store(last, entropy.bits());
    });
  }

  void add_bytes(RunningEntropy& entropy, const Value<UIndex>& begin, const Value<UIndex>& end) const {
    for_each_byte(data_.view(), begin, end, by_words_, [&](const Byte& byte) { entropy.add(byte); });
  }

  void count_window(RunningEntropy& entropy, const Value<UIndex>& begin) const {
    const Value<UIndex> end = begin + window_.get();
    if (!blocks_) return add_bytes(entropy, begin, end);
    constexpr std::uint32_t block_bytes = BlockCounts::block_bytes;
    const Value<UIndex> first_block = ceil_div(begin, block_bytes);
    const Value<UIndex> end_block = end / block_bytes;
    for_(0, 256, [&](const Byte& byte) { entropy.start(byte, blocks_->between(byte, first_block, end_block)); });
    add_bytes(entropy, begin, first_block * block_bytes);
    add_bytes(entropy, end_block * block_bytes, end);
  }

  /// Moves from window `number` to the next.
  void slide(RunningEntropy& entropy, const Value<UIndex>& number) const {
    if (by_ones_) {
      const In<std::uint8_t> data = data_.view().unchecked();
      entropy.remove(cast<std::uint32_t>(data[number]));
      return entropy.add(cast<std::uint32_t>(data[number + window_.get()]));
    }
    const Value<UIndex> begin = number * stride_.get();
    const Value<UIndex> changed = minimum(stride_.get(), window_.get());
    for_each_byte(data_.view(), begin, begin + changed, by_words_, [&](const Byte& byte) { entropy.remove(byte); });
    const Value<UIndex> end = begin + stride_.get() + window_.get();
    add_bytes(entropy, end - changed, end);
  }

  Tuple load_chunk(const Value<UIndex>& first, unsigned bytes) const {
    Tuple words;
    for (unsigned k = 0; k < bytes; k += 16) {
      words = joined(std::move(words), data_.view().unchecked().load_words(first + k, 4).lanes());
    }
    return words;
  }

  /// The chunk at the end of the window that starts at `leaving`, from loads that are aligned.
  Tuple load_entering(const Value<UIndex>& leaving) const {
    const Value<UIndex> aligned = leaving + window_.get() / 16 * 16;
    if (entering_word_ == 0) return load_chunk(aligned, chunk);
    const Tuple words = sublist(load_chunk(aligned, chunk + 16), entering_word_ - 1);
    const Value<std::uint32_t> kept = (0 - cast<std::uint32_t>(window_.get())) % 4 * 8;
    return make_list(chunk / 4, [&](unsigned k) { return (words[k] >> 1 >> (31 - kept)) | (words[k + 1] << kept); });
  }

  void slide_in_chunks(RunningEntropy& entropy, const Value<UIndex>& first) const {
    for_({0, span_.get() / chunk, 1, Unroll::Never}, [&](const Value<UIndex>& turn) {
      const Value<UIndex> start = first + turn * chunk;
      const std::vector<Byte> leaving = bytes_of(load_chunk(start, chunk));
      const std::vector<Byte> entering = bytes_of(load_entering(start));
      const Tuple results = make_list(chunk, [&](unsigned k) -> Value<> {
        const Value<float> bits = entropy.bits();
        entropy.remove(leaving[k]);
        entropy.add(entering[k]);
        return bits;
      });
      store_chunk(start, results);
    });
  }

  // Threads are a span apart, so their own 16-byte stores would swamp the L2 cache with half-filled sectors. Neighbours
  // trade runs instead, and write each other's chunks together.
  void store_chunk(const Value<UIndex>& start, const Tuple& results) const {
    const unsigned team = std::min(8U, WorkgroupShape(threads_, device_.target.subgroup_size).subgroup);
    const Value<std::uint32_t> member = local_index() % team;
    const Value<UIndex> own_column = start - span_.get() * member + 4 * member;
    for (unsigned done = 0; done < chunk; done += 4 * team) {
      const std::vector<Tuple> runs =
          subgroup_transpose(make_list(team, [&](unsigned k) { return sublist(results, done + 4 * k, 4); }));
      for (unsigned k = 0; k < team; ++k) {
        entropies_.view().unchecked().store_run(own_column + span_.get() * k + done, Vector<float>(runs[k]));
      }
    }
  }

  Stream& stream_;
  const DeviceProperties& device_;
  const Buffer<std::uint8_t>& data_;
  const Buffer<float>& entropies_;
  bool gpu_;
  unsigned counter_bits_;
  std::uint32_t threads_;
  bool by_words_;  ///< Unrolls over 16 bytes at a time, unless each step is too long for that.
  bool by_ones_;
  unsigned entering_word_;  ///< How many words the window's length passes a multiple of 16 bytes by, rounded up.
  Param window_;
  Param stride_;
  Param span_;
  EntropyTerms terms_;
  std::optional<BlockCounts> blocks_;
};

}  // namespace

std::uint64_t window_count(std::uint64_t size, std::uint64_t window, std::uint64_t stride) {
  if (stride == 0) throw ArgumentError("sliding_entropy: the stride is 0; it must be at least 1");
  return window == 0 || window > size ? 0 : (size - window) / stride + 1;
}

void sliding_entropy(Stream& stream, const Buffer<std::uint8_t>& data, const Buffer<float>& entropies,
                     std::uint64_t window, std::uint64_t stride) {
  const std::uint64_t windows = window_count(data.size(), window, stride);
  if (entropies.size() != windows) {
    throw ArgumentError(
        concat("sliding_entropy: there are ", windows, " windows and the output has ", entropies.size(), " items"));
  }
  if (windows == 0) return;
  if (window > longest_entropy_window) {
    throw ArgumentError(
        concat("sliding_entropy: the window is ", window, " bytes and the limit is ", longest_entropy_window));
  }
  if (entropies.range().overlaps(data.range())) throw ArgumentError("sliding_entropy: the output overlaps the data");
  stride = std::min(stride, data.size());
  if (suits_teams(stream.device().properties(), window, stride)) {
    return entropy_by_teams(stream, data, entropies, window, stride);
  }
  EntropyLaunch(stream, data, entropies, window, stride).run();
}

Buffer<float> sliding_entropy(Stream& stream, const Buffer<std::uint8_t>& data, std::uint64_t window,
                              std::uint64_t stride) {
  const Buffer<float> entropies(stream.device(), window_count(data.size(), window, stride));
  sliding_entropy(stream, data, entropies, window, stride);
  return entropies;
}

}  // namespace treadle::bytes
