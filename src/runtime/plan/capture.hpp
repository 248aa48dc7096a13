// Notes a thread's work on one stream while that work runs, so that a Replay can repeat it on other memory.
//
// A Plan records without running, so nothing can be read meanwhile, and it keeps every buffer. A capture runs the work
// and keeps only the constants, so buffer donation and the pool behave as they do without it. It names memory by
// region, one for each allocation. A region is an input, if it was declared as one; a constant, if it was uploaded or
// used before the capture began; and otherwise something that the captured work makes.
#pragma once

#include <unordered_map>
#include <variant>

#include "runtime/stream/stream_state.hpp"

namespace treadle {

struct CapturedWork {
  static constexpr std::size_t never = SIZE_MAX;

  struct Region {
    std::shared_ptr<Allocation> constant{};
    bool is_input = false;
    bool is_shared = false;   ///< An input that another library sees, so that a copy cannot stand in for it.
    std::uint64_t bytes = 0;  ///< As far as it is used.
    // Time counts dispatches, reads and calls.
    std::size_t first_use = never;
    std::size_t last_use = 0;
    std::size_t first_write = never;
    std::size_t launches = 0;  ///< That use it.
  };

  struct Range {
    std::uint32_t region = 0;
    DType type = DType::U8;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  struct Launches {
    struct Binding {
      std::uint32_t dispatch;
      std::uint32_t position;
      std::uint32_t region;
      std::uint32_t segment;
    };

    std::vector<backend::Dispatch> dispatches{};
    std::vector<std::uint32_t> kernels{};  ///< For each dispatch, its position in CapturedWork::kernels.
    std::vector<Binding> bindings{};
    std::size_t launches = 0;
    bool reports = false;
  };

  /// What follows was chosen by the host after it saw these bytes. Without any, it saw only that no check had failed.
  struct Read {
    Range range;
    std::vector<std::byte> bytes;
  };

  /// Work of a vendor library.
  struct Call {
    using Work = std::function<void(Stream&, std::span<const Buffer<>>)>;

    std::vector<Range> ranges;
    Work work;
  };

  std::vector<Region> regions;
  std::vector<std::variant<Launches, Read, Call>> steps;
  std::vector<std::shared_ptr<const CompiledKernel>> kernels;
  std::shared_ptr<Report> report;  ///< All its launches share it.
  std::size_t last_read = 0;
  std::uint64_t copied_bytes = 0;
};

/// While one lives, it is its thread's.
class Capture {
 public:
  explicit Capture(StreamState& stream);
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture();

  /// This thread's, unless it is paused or has been abandoned.
  static Capture* current();
  /// The same, for work on a stream. Work on another stream than its own abandons it.
  static Capture* of(const StreamState& stream);
  /// Gives up this thread's capture, if there is one. The work goes on. `reason` starts with "it" or names a part.
  static void abandon(std::string_view reason);
  /// The reason if the reads are so close together that plain calls, which can keep items on the host, are faster.
  static constexpr std::string_view reads_too_often = "it reads a number on the host every few steps";

  /// While one lives, this thread's work is not captured.
  class Pause {
   public:
    Pause();
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause();

   private:
    Capture* paused_;
  };

  /// Why it was abandoned, or nothing.
  const std::string& obstacle() const { return obstacle_; }
  /// Whether a launch was interpreted while its kernel was built. A replay would be so for ever.
  bool has_interpreted() const;
  const std::shared_ptr<Report>& report() const { return work_.report; }

  /// The buffer's allocation must be new to the capture.
  CapturedWork::Range add_input(const BufferRange& buffer, bool is_shared);
  CapturedWork::Range add_output(const BufferRange& buffer) { return use(buffer, false); }

  // Each is called before the work is ordered, except for a read.

  void add_launch(const PlannedLaunch& planned, std::span<const BufferRange> buffers,
                  std::span<const ir::MemoryUse> uses, bool reports);
  void add_upload(const BufferRange& to);
  void add_read(const BufferRange& from, std::span<const std::byte> bytes);
  /// Before a call that may not come about, after which add_call() notes it.
  void expect(std::span<const BufferRange> buffers);
  /// It writes the first of the buffers. `work` must hold none of them.
  void add_call(std::span<const BufferRange> buffers, CapturedWork::Call::Work work);
  void add_copied_bytes(std::uint64_t bytes) { work_.copied_bytes += bytes; }

  CapturedWork take() { return std::move(work_); }

 private:
  std::uint32_t region_of(const std::shared_ptr<Allocation>& allocation);
  CapturedWork::Range use(const BufferRange& buffer, bool writes);
  void tick();

  struct Known {
    std::weak_ptr<Allocation> allocation;  ///< Keeps its address from being used again.
    std::uint32_t region;
  };

  StreamState& stream_;
  CapturedWork work_;
  std::unordered_map<const Allocation*, Known> known_;
  std::unordered_map<const CompiledKernel*, std::uint32_t> kernels_;
  std::size_t now_ = 1;
  std::size_t reads_ = 0;
  std::uint64_t uploaded_bytes_ = 0;
  std::string obstacle_;
};

}  // namespace treadle
