#include "algorithms/bytes/decompression/copy_queue.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::bytes::decompression {
namespace {

/// A command copies some literals from the input, and then a match. `Target` counts from the record's QueueBase, and
/// `Lengths` has that of the literals in its lower half.
enum CommandWord : std::uint8_t { Target, Source, Lengths, Distance, CommandWords };

/// So the most that a list may have of the longest commands span under 2^32 bytes.
constexpr std::uint32_t longest_queued_copy = (1 << 14) - 1;
constexpr std::uint64_t most_commands = 1 << 16;
/// For those that a decoder lists before it notices that it must stop.
constexpr std::uint32_t spare_commands = 8;

std::uint64_t capacity_for(const Device& device, std::uint64_t messages, std::uint64_t output_size) {
  // Each round waits for its slowest decoder, so rounds are few. Text has about a command for every 8 bytes.
  const std::uint64_t bytes =
      std::min({2 * output_size + (1 << 20), device.counters().limit_bytes / 32, std::uint64_t{1} << 31});
  const std::uint64_t each = std::min(bytes / 4 / CommandWords / messages, output_size + 2 * spare_commands);
  return std::clamp<std::uint64_t>(each, 8 * spare_commands, most_commands);
}

class QueuedOutput : public Output {
 public:
  QueuedOutput(Progress& progress, const InOut<std::uint8_t>& bytes, const InOut<std::uint32_t>& commands,
               const Word& capacity)
      : Output(progress),
        progress_(progress),
        bytes_(bytes),
        commands_(commands),
        capacity_(capacity),
        first_(global_index<UIndex>() * capacity * +CommandWords),
        count_(progress.word(QueuedCommands)),
        base_(progress.position(QueueBase)) {
    count_ = 0;
    base_ = at_;
  }

  Tuple words_at(const Value<UIndex>& at, unsigned count) const override {
    return load_block(bytes_, at, at_.get(), count);
  }

  void put(const Tuple& words, const Word& count) override {
    const std::vector<Byte> all = bytes_of(words);
    for (unsigned k = 0; k < all.size(); ++k)
      if_(k < count, [&] { bytes_.unchecked().store(at_ + k, cast<std::uint8_t>(all[k])); });
    pass(count);
  }

  std::uint32_t longest_copy() const override { return longest_queued_copy; }

  void copy(const Readable& /*input*/, const Value<UIndex>& at, const Word& count) override {
    flush();
    literals_target_ = offset();
    literals_source_ = cast<std::uint32_t>(at);
    literals_ = count;
    pass(count);
  }

  Word repeat(Var<std::uint32_t>& distance, const Word& wanted) override {
    if_(literals_target_ + literals_ != offset(), [&] { flush(); });
    list(offset() - literals_, wanted, distance.get());
    pass(wanted);
    return wanted;
  }

  void flush() override {
    if_(literals_ != 0, [&] { list(literals_target_.get(), 0, 1); });
  }

  Value<bool> is_readable() const override { return count_ == 0 && literals_ == 0; }

 private:
  Word offset() const { return cast<std::uint32_t>(at_ - base_); }

  void list(const Word& target, const Word& match, const Word& distance) {
    const Tuple command = {target, literals_source_.get(), literals_ | (match << 16), distance};
    commands_.store_run(first_ + count_ * +CommandWords, Vector<std::uint32_t>(command));
    literals_ = 0;
    count_ += 1;
    progress_.stop_if(count_ + spare_commands >= capacity_);
  }

  Progress& progress_;
  InOut<std::uint8_t> bytes_;
  InOut<std::uint32_t> commands_;
  Word capacity_;
  Value<UIndex> first_;
  Var<std::uint32_t>& count_;
  Var<UIndex>& base_;
  // Literals wait for their match, to share its command.
  Var<std::uint32_t> literals_target_{0};
  Var<std::uint32_t> literals_source_{0};
  Var<std::uint32_t> literals_{0};
};

/// As many commands as the workgroup has threads, in shared memory. Offsets count from the word in which QueueBase is.
class CommandBatch {
 public:
  CommandBatch(const In<std::uint8_t>& input, const InOut<std::uint8_t>& output, const Value<UIndex>& origin,
               unsigned size)
      : input_(input),
        output_(output),
        origin_(origin),
        size_(size),
        targets_(size + 1),
        commands_(+CommandWords * size) {}

  /// Each thread gives one. Those past the list's end have no target.
  void set(const Word& target, const Vector<std::uint32_t>& command) const {
    targets_.unchecked().store(local_index(), target);
    if_(local_index() == 0, [&] { targets_.store(size_, ~0U); });
    const Word literals = command[+Lengths] & 0xffff;
    const Tuple fields = {target + literals, target + literals + (command[+Lengths] >> 16), command[+Source] - target,
                          command[+Distance]};
    commands_.unchecked().store_run(local_index() * +CommandWords, Vector<std::uint32_t>(fields));
  }

  /// Writes the bytes of a word that lie in a range. All before `settled` are in memory.
  void write_word(const Word& word, const Word& begin, const Word& end, const Word& settled) const {
    Var<std::uint32_t> number(command_at(word));
    const auto is_owned = [&](unsigned k) { return word + k >= begin && word + k < end; };
    // All four are traced before any is loaded, so that the loads wait together.
    const auto origins = make_list(4, [&](unsigned k) {
      if (k != 0) number += cast<std::uint32_t>(targets_.unchecked()[number + 1] <= word + k);
      return trace_back(word + k, number.get(), settled, is_owned(k));
    });
    const Tuple bytes = make_list(4, [&](unsigned k) -> Value<> {
      Var<std::uint8_t> byte(0);
      if_(is_owned(k) && origins[k].is_input, [&] { byte = input_[origins[k].place]; });
      if_(is_owned(k) && !origins[k].is_input, [&] { byte = output_[origins[k].place]; });
      return byte.get();
    });
    // Bytes that the decoder stored are written again, and others may be reading them.
    barrier();
    if_(is_owned(0) && is_owned(3), [&] { output_.store_run(origin_ + word, Vector<std::uint8_t>(bytes)); }).else_([&] {
      for (unsigned k = 0; k < 4; ++k) if_(is_owned(k), [&] { output_.store(origin_ + word + k, bytes[k]); });
    });
  }

 private:
  enum Field : std::uint8_t { MatchBegin, MatchEnd, InputShift, MatchDistance };

  struct Origin {
    Value<bool> is_input;
    Value<UIndex> place;
  };

  /// The last that starts at or before an offset, or else the first.
  Word command_at(const Word& offset) const {
    Word number = 0;
    for (unsigned step = size_ / 2; step != 0; step /= 2) {
      number = select(targets_.unchecked()[number + step] <= offset, number + step, number);
    }
    return number;
  }

  /// Follows matches back from a byte, to one of the input or to one of the output that is in memory.
  Origin trace_back(const Word& byte, const Word& first_number, const Word& settled,
                    const Value<bool>& is_wanted) const {
    Var<std::uint32_t> offset(byte);
    Var<std::uint32_t> number(first_number);
    Var<bool> is_input(false);
    Var<UIndex> place(0);
    if_(is_wanted, [&] {
      loop_([&] {
        const Vector<std::uint32_t> command = commands_.unchecked().load_run(number * +CommandWords, CommandWords);
        is_input = offset < command[+MatchBegin];
        Var<std::uint32_t> back(select(offset < command[+MatchEnd], command[+MatchDistance], 0));
        const Word done = offset - command[+MatchBegin];
        // A match that overlaps itself repeats the bytes just before it.
        if_(!is_input && back != 0 && done >= back, [&] { back *= done / back + 1; });
        place = select(is_input, Value<UIndex>(offset + command[+InputShift]), origin_ + offset - back);
        if_(is_input || back == 0 || back > offset - settled, [] { break_(); });
        offset -= back;
        number = command_at(offset.get());
      });
    });
    return {is_input.get(), place.get()};
  }

  In<std::uint8_t> input_;
  InOut<std::uint8_t> output_;
  Value<UIndex> origin_;
  unsigned size_;
  Shared<std::uint32_t> targets_;
  Shared<std::uint32_t> commands_;
};

}  // namespace

CopyQueue::CopyQueue(const Device& device, std::uint64_t messages, std::uint64_t output_size)
    : capacity_(static_cast<std::uint32_t>(capacity_for(device, messages, output_size))),
      commands_(device, messages * capacity_.number().bits * CommandWords) {}

std::unique_ptr<Output> CopyQueue::output(Progress& progress, const InOut<std::uint8_t>& bytes) const {
  return std::make_unique<QueuedOutput>(progress, bytes, commands_.view().unchecked(), capacity_.get());
}

void CopyQueue::drain(Stream& stream, std::uint64_t messages, const Buffer<std::uint64_t>& records,
                      const Buffer<std::uint8_t>& input, const Buffer<std::uint8_t>& output) const {
  // More threads take more of a message at once, but more of its matches then refer to bytes that are not yet written.
  const DeviceProperties& device = stream.device().properties();
  const std::uint32_t threads = device.kind == DeviceKind::Gpu && 128 * messages < device.resident_threads ? 128 : 32;
  KernelCall call("copy_sequences");
  call.with(*this, records, input, output, threads).launch(stream, messages, {threads, 1}, [&] {
    const auto slot = [&](Slot name) { return records[workgroup_index<UIndex>() * record_slots + unsigned{name}]; };
    const Word count = cast<std::uint32_t>(slot(QueuedCommands));
    const Value<UIndex> base = cast<UIndex>(slot(QueueBase));
    const Word skew = cast<std::uint32_t>(base % 4);
    const CommandBatch batch(input.view().unchecked(), output.view().unchecked(), base - skew, threads);
    const auto command_at = [&](const Word& number) {
      const Value<UIndex> place = workgroup_index<UIndex>() * capacity_.get() + minimum(number, count - 1);
      return commands_.view().unchecked().load_run(place * +CommandWords, CommandWords);
    };
    for_({0, count, threads, Unroll::Never}, [&](const Word& first) {
      const Vector<std::uint32_t> own = command_at(first + local_index());
      batch.set(select(first + local_index() < count, own[+Target] + skew, ~0U), own);
      const Word begin = command_at(first)[+Target] + skew;
      const Vector<std::uint32_t> last = command_at(first + (threads - 1));
      const Word end = last[+Target] + skew + (last[+Lengths] & 0xffff) + (last[+Lengths] >> 16);
      shared_barrier();
      for_({begin / 4 * 4, end, 4 * threads, Unroll::Never}, [&](const Word& run) {
        batch.write_word(run + 4 * local_index(), begin, end, maximum(run, begin));
        barrier();
      });
    });
  });
}

}  // namespace treadle::bytes::decompression
