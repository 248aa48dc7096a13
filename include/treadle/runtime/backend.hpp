// What a back end implements. It allocates, copies, compiles and launches, and knows no operation by name. The runtime
// has validated all that it is given. It reports failure by DeviceError.
#pragma once

#include <span>

#include "treadle/runtime/device.hpp"

namespace treadle::backend {

/// The base of objects that are owned through a pointer.
class Resource {
 public:
  Resource() = default;
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;
  virtual ~Resource() = default;
};

/// At most BindingModel::segment_bytes of device memory, aligned to 16. It may be destroyed while queued work uses it.
class Storage : public Resource {
 public:
  /// What other libraries know it by, if it has an address.
  virtual void* address() const { return nullptr; }
  /// Where it lies in Driver::span_memory(), if there is that.
  virtual std::uint64_t device_address() const { return reinterpret_cast<std::uintptr_t>(address()); }
};

/// A compiled kernel. It outlives all queued work that runs it.
class Program : public Resource {};

/// A byte of a storage, which it does not own.
struct Address {
  Storage* storage = nullptr;
  std::uint64_t offset = 0;  ///< In bytes.
};

/// One run of a program, over at most DeviceProperties::max_dispatch workgroups.
struct Dispatch {
  const Program* program = nullptr;
  std::vector<Address> buffers;           ///< In the order of the lowered function's buffers.
  std::vector<std::uint64_t> parameters;  ///< The bits of each, in its order.
  std::uint32_t workgroups = 0;
  /// With DeviceProperties::finds_faults: takes the message of a fault, before the dispatch counts as finished.
  std::shared_ptr<std::string> fault{};
  /// It takes about as long as waking a thread would, so a queue on the host may run it in launch().
  bool is_brief = false;
};

/// A point in a queue's work. It may outlive the queue, and any thread may call it.
class Mark : public Resource {
 public:
  /// Whether all work before it has finished; and a wait for that.
  virtual bool is_done() = 0;
  virtual void wait() = 0;
  /// By the device's clock. Both marks are done.
  virtual double seconds_since(Mark& earlier) = 0;
};

/// Work that runs in order. One thread at a time uses a queue, except that any may name it in follow().
class Queue : public Resource {
 public:
  /// Has read `bytes` when it returns.
  virtual void upload(Address to, std::span<const std::byte> bytes) = 0;
  /// Waits for earlier work.
  virtual void download(Address from, std::span<std::byte> bytes) = 0;
  /// Offsets and size are multiples of DeviceProperties::copy_alignment. If that is above 1, the storages differ.
  virtual void copy(Address to, Address from, std::uint64_t bytes) = 0;
  /// It may return before the work is done, so it copies what it needs of `dispatch`.
  virtual void launch(const Dispatch& dispatch) = 0;

  /// Makes later work wait for all that `earlier` has been given so far.
  virtual void follow(Queue& earlier) = 0;
  /// Starts whatever was held back for batching.
  virtual void flush() {}
  /// Returns when all work so far is done.
  virtual void finish() = 0;

  /// The point after all work so far.
  virtual std::unique_ptr<Mark> mark() = 0;
  /// Makes later work wait for a mark of this driver.
  virtual void wait_for(Mark& mark) { mark.wait(); }
  /// While it is held, a queue that batches starts nothing unasked, so that timed work has no gaps.
  virtual void hold(bool /*held*/) {}

  /// The vendor's stream, if there is one. Any thread may then call mark().
  virtual void* native_handle() { return nullptr; }
  /// Makes another library's stream wait for this queue's work so far, or the reverse.
  virtual void lead_native(void* /*stream*/) { finish(); }
  virtual void follow_native(void* /*stream*/) {}
};

/// Dispatches that run again and again. Between runs only their parameters and buffers change.
class Sequence : public Resource {
 public:
  /// Puts them on the queue in order, by default one launch at a time.
  virtual void run(Queue& queue, std::span<const Dispatch> dispatches) {
    for (const Dispatch& dispatch : dispatches) queue.launch(dispatch);
  }
  /// Adds them to an application's list of commands, or gives false if the back end has no such thing.
  virtual bool encode(void* /*encoder*/, std::span<const Dispatch> /*dispatches*/) { return false; }
};

/// Gives the machine code that is kept on disk under `key`, or builds and keeps it. The key holds all that the code
/// depends on: source, options and the compiler's version.
using CodeCache = std::function<std::string(const Digest& key, const std::function<std::string()>& build)>;

/// One open device. Any thread may call it.
class Driver : public Resource {
 public:
  /// The runtime fills in the DeviceInfo part.
  virtual DeviceProperties properties() const = 0;
  /// `bytes` is a multiple of 256. Throws OutOfMemoryError.
  virtual std::unique_ptr<Storage> allocate(std::uint64_t bytes) = 0;
  /// A storage over another library's memory, or null if there can be none. It keeps `owner`, and without native
  /// streams so does queued work.
  // NOLINTNEXTLINE(performance-unnecessary-value-param): overriders keep it.
  virtual std::unique_ptr<Storage> wrap(void* /*address*/, std::shared_ptr<void> /*owner*/) { return nullptr; }
  /// A storage through which kernels reach all device addresses from `first` on, or null if there can be none.
  virtual std::unique_ptr<Storage> span_memory(std::uint64_t first) {
    return wrap(reinterpret_cast<void*>(first), std::make_shared<int>());  // NOLINT(performance-no-int-to-ptr)
  }
  /// Host memory that transfers are faster with, or null if any is as good.
  virtual std::shared_ptr<std::byte> allocate_staging(std::uint64_t /*bytes*/) { return nullptr; }
  /// `lowered` is what lower() made for the Target in properties().
  virtual std::unique_ptr<Program> compile(const ir::Function& lowered, const CodeCache& cache) = 0;
  /// A program that needs no compiler and gives the same bits, to serve until compile() is done. `lowered` is for the
  /// same Target with Dialect::Ir. Null if there can be none.
  virtual std::unique_ptr<Program> interpret(const ir::Function& /*lowered*/) { return nullptr; }
  /// Each Stream has one.
  virtual std::unique_ptr<Queue> make_queue() = 0;
  /// A queue over another library's stream, or null if there can be none.
  virtual std::unique_ptr<Queue> adopt_queue(void* /*stream*/) { return nullptr; }
  /// Each Plan has one. Override it where the driver has a cheaper way to repeat work, such as a graph.
  virtual std::unique_ptr<Sequence> make_sequence(std::span<const Dispatch> /*dispatches*/) {
    return std::make_unique<Sequence>();
  }
  /// What it adds to a run of such a sequence if one dispatch has other buffers than in the last.
  virtual double seconds_to_rebind() const { return 0; }
};

/// A kind of device, as the runtime finds and opens it.
struct Backend {
  /// What Device() takes, before any ":index".
  std::string name;
  /// "auto" takes a GPU before a CPU before an emulation, and within a kind the lowest rank.
  int rank = 0;
  /// What to install when list() throws.
  std::string remedy;
  /// At least one device, with `name` left empty.
  std::function<std::vector<DeviceInfo>()> list;
  /// `index` is a position in list().
  std::function<std::unique_ptr<Driver>(unsigned index, const DeviceOptions& options)> open;
  /// Whether "auto" may pick it.
  bool automatic = true;
  /// Whether a forked child may go on using its devices. No GPU's driver allows that.
  bool survives_fork = false;
};

/// Adds a back end to the runtime. Throws ArgumentError if its name is taken, or is not lower-case letters, digits and
/// underscores.
void add(Backend backend);

/// A static object of this type does that when its library is loaded. Nothing could catch an error there, so one
/// ends the process with its message.
struct Registration {
  // NOLINTNEXTLINE(bugprone-exception-escape)
  explicit Registration(Backend (*describe)()) noexcept { add(describe()); }
};

/// A device that no back end lists, over a driver that is open already.
Device make_device(std::unique_ptr<Driver> driver, const DeviceInfo& info, const DeviceOptions& options);

/// The driver of another device, by the name that Device() takes, for a back end that builds on it.
std::unique_ptr<Driver> open_driver(std::string_view name, const DeviceOptions& options = {});

}  // namespace treadle::backend
