// Watches one call of a compiled function while it runs.
//
// The runtime's Capture notes the launches. This finds out which of their memory stands for what. Each base that was
// made before the call and that the call uses is an input, whether it is an argument or was captured. On its first use
// it gets memory that nothing else has, so that no constant can be mistaken for it, and so that writes are in place.
// The graph's lock guards all of it.
#pragma once

#include <atomic>
#include <unordered_map>

#include "array/record/node.hpp"
#include "treadle/array/compile.hpp"

namespace treadle {
class Capture;

struct StreamPosition::State {
  std::atomic<std::uint64_t> position;
  std::uint64_t made_in;  ///< As Base::made_in.
};

namespace lazy {

class TracedCall;

class CallTrace {
 public:
  /// This thread's work is traced from now on. Under "auto" it runs on `device`.
  CallTrace(Device device, const std::vector<ArrayRef>& arguments, std::vector<const Base*> bases_behind_arguments);
  CallTrace(const CallTrace&) = delete;
  CallTrace& operator=(const CallTrace&) = delete;
  ~CallTrace();

  // These four need no lock.
  static bool is_any_running() { return running.load(std::memory_order_relaxed) != 0; }
  /// This thread's, or null.
  static CallTrace* own() { return is_any_running() ? find_own() : nullptr; }
  /// The same while its launches are being captured.
  static CallTrace* capturing();
  static std::uint64_t number_of_own() { return own() != nullptr ? own()->number_ : 0; }

  // Any thread calls these while any trace is running.
  static void note_use(Base& base);
  /// Of an array whose items the function has learnt without recording work on it. It takes the lock.
  static void note_use(const NodePtr& node);
  static void note_recorded(const NodePtr& node);
  static void note_evaluation(const std::vector<NodePtr>& targets);

  /// Of work or an array that is fixed to it.
  void note_device(const Device& device);
  void note_work(double bytes, double seconds) {
    most_bytes_ = std::max(most_bytes_, bytes);
    seconds_ += seconds;
  }
  void note_stream(const std::shared_ptr<StreamPosition::State>& position, const Node& key);
  /// How far the stream with that key has moved between the trace and a replay, if it was noted.
  std::optional<Array> shift_of_stream(const Node& key) const;

  const Device& device() const { return device_; }
  /// Another device that the function's arrays were fixed to, if that ended the trace.
  const std::optional<Device>& wanted_device() const { return wanted_device_; }
  /// Whether none of its work was fixed to a device.
  bool is_automatic() const { return is_automatic_; }
  /// What its largest step moved.
  double most_bytes() const { return most_bytes_; }

  /// Starts what the results and the inputs still need. Gives null if the call cannot be replayed.
  std::unique_ptr<TracedCall> finish(const TraceCache::Results& results);
  /// Why not.
  std::string obstacle() const;
  /// Throws if the function changed an array both through an argument's stand-in and around it.
  void require_no_hidden_alias() const;

 private:
  struct Input;
  struct RandomStream;

  static CallTrace* find_own();
  void adopt(Base& base);
  void remember(const NodePtr& node);
  void give_up(std::string_view reason);
  void evaluate_outputs(const std::vector<Base*>& bases, std::size_t first_new);
  void watch_captured_values(TracedCall& call, const std::vector<Base*>& bases);

  static inline std::atomic<unsigned> running = 0;

  const std::uint64_t number_;
  const Device device_;
  std::optional<Device> wanted_device_;
  std::vector<std::shared_ptr<Base>> arguments_;
  std::vector<const Base*> bases_behind_arguments_;
  std::unique_ptr<Capture> capture_;
  std::string obstacle_;
  std::vector<Input> inputs_;
  std::unordered_map<const Base*, std::size_t> input_of_;
  std::vector<RandomStream> streams_;
  std::unordered_map<const Node*, std::size_t> stream_of_key_;
  std::vector<std::weak_ptr<Node>> nodes_;     ///< Those that point to this trace.
  std::vector<std::weak_ptr<Node>> captured_;  ///< The others that it used.
  double most_bytes_ = 0;
  double seconds_ = 0;
  bool is_automatic_ = true;
};

}  // namespace lazy
}  // namespace treadle
