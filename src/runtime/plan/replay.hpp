#pragma once

#include "runtime/plan/capture.hpp"

namespace treadle {

/// Captured work, ready to run on other inputs. One thread at a time uses it.
class Replay {
 public:
  enum class Scratch : std::uint8_t {
    Kept,      ///< A run allocates only its outputs.
    FromPool,  ///< It holds no memory between runs but its constants, and makes no copies that the work did not.
  };

  /// `inputs` and `outputs` are what the capture gave for them.
  Replay(const Device& device, CapturedWork work, std::vector<CapturedWork::Range> inputs,
         std::vector<CapturedWork::Range> outputs, Scratch scratch);
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;
  ~Replay();

  /// Whether it writes to that input before a read that may end a run.
  bool writes_before_reading(std::size_t input) const;

  struct Input {
    Buffer<> buffer;  ///< Of the size that it was captured with, and at that offset.
    enum class Writes : std::uint8_t { ToCopy, InPlaceIfCheaper, InPlace } writes = Writes::ToCopy;
  };

  /// Enqueues the work, and gives its outputs. If the host reads other bytes than it did in the capture, it stops there
  /// and gives nothing. The inputs are then unchanged, except for any that had to be written in place.
  std::optional<std::vector<Buffer<>>> run(Stream& stream, std::span<const Input> inputs);

 private:
  /// Memory that one region uses, or that scratch regions use in turn.
  struct Place {
    /// Null if each run has its own. An input or an output that has one is copied to or from it.
    std::shared_ptr<Allocation> fixed{};
    std::uint64_t bytes = 0;
    bool is_written = false;
    std::vector<std::pair<backend::Address*, std::uint32_t>> addresses{};  ///< To be set, each to a segment.
  };

  /// One for each step of launches. A graph holds addresses, so there may be several sets, for those that recur.
  struct Sequences {
    Digest addresses;
    std::vector<std::unique_ptr<backend::Sequence>> by_step;
  };

  void choose_places(Scratch scratch);
  void bind_dispatches();
  Sequences make_sequences() const;
  const Sequences& sequences_for_run();
  static bool is_worth_copying(const CapturedWork::Region& region, double seconds_to_rebind);
  void place_memory(Stream& stream, std::span<const Input> inputs);
  bool run_steps(Stream& stream);
  void run_launches(StreamState& stream, const CapturedWork::Launches& launches, backend::Sequence& sequence) const;
  Buffer<> buffer_of(const CapturedWork::Range& range) const;
  std::vector<Buffer<>> take_outputs(Stream& stream, std::span<const Input> inputs);

  Device device_;
  std::shared_ptr<Ledger> ledger_;  ///< Whose report the launches write to.
  CapturedWork work_;
  std::vector<CapturedWork::Range> inputs_;
  std::vector<CapturedWork::Range> outputs_;
  std::vector<std::uint32_t> place_of_;  ///< For each region.
  std::vector<Place> places_;
  std::vector<Sequences> sequences_;  ///< The most recently used first.
  std::size_t dispatches_ = 0;
  PlannedLaunch kernels_;
  std::vector<BufferRange> memory_;  ///< During a run, all the bytes of each place.
  std::vector<ir::MemoryUse> uses_;
};

}  // namespace treadle
