#include "array/run/streams.hpp"

#include <algorithm>
#include <chrono>
#include <list>
#include <thread>

#include "array/eager/device_loops.hpp"
#include "array/record/writes.hpp"
#include "base/fork.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/stream/stream_state.hpp"
#include "treadle/array/evaluate.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace lazy {
namespace {

struct OwnStream {
  Stream stream;
  double queued_seconds = 0;
  bool has_unknown_work = false;
  bool is_idle = false;  ///< Waiting for an idle WebGPU device still costs a call into its driver.
  std::shared_ptr<void> plans{};
  std::unique_ptr<eager::DeviceLoops> loops{};
};

/// A stream keeps its device open, so a thread that opens device after device lets go of the one it used longest ago.
constexpr std::size_t most_streams = 32;

std::list<OwnStream>& own_streams() {
  thread_local std::list<OwnStream> streams;
  return streams;
}

struct Usage {
  Mutex mutex;
  std::vector<std::weak_ptr<DeviceState>> devices;
  std::atomic<std::uint64_t> fallbacks = 0;
  std::atomic<bool> strict = false;
  std::atomic<void (*)()> interruption_check = nullptr;
  std::atomic<std::string (*)()> call_site_source = nullptr;
};

Usage& usage() {
  static Usage all;
  return all;
}

OwnStream& own_stream(const Device& device) {
  std::list<OwnStream>& streams = own_streams();
  const auto found = std::ranges::find_if(streams, [&](const OwnStream& own) { return own.stream.device() == device; });
  if (found != streams.end()) {
    streams.splice(streams.begin(), streams, found);
    streams.front().is_idle = false;
    return streams.front();
  }
  if (streams.size() == most_streams) streams.pop_back();
  streams.push_front({Stream(device)});
  const std::scoped_lock lock(usage().mutex);
  std::erase_if(usage().devices, [&](const auto& known) { return known.expired() || known.lock() == device.state(); });
  usage().devices.push_back(device.state());
  return streams.front();
}

void abandon_if_interrupted(void (*check)()) {
  try {
    check();
  } catch (...) {
    for (OwnStream& own : own_streams()) own.stream.state().abandon_work();
    throw;
  }
}

/// Less work than this is waited for without looking for interruptions.
constexpr double least_interruptible_seconds = 0.02;
constexpr std::chrono::milliseconds time_between_checks(5);

void poll_until_done(Stream& stream, void (*check)()) {
  about_to_block();
  const Event end = stream.record();
  const auto begin = std::chrono::steady_clock::now();
  while (!end.is_done()) {
    abandon_if_interrupted(check);
    // Sleeping for a small part of the time so far adds as small a part to the wait.
    std::this_thread::sleep_for(
        std::min<std::chrono::nanoseconds>((std::chrono::steady_clock::now() - begin) / 128, time_between_checks));
  }
}

Stream& await(OwnStream& own) {
  if (const auto check = usage().interruption_check.load()) {
    const bool is_long = own.queued_seconds > least_interruptible_seconds;
    AbandonableQueue* queue = own.stream.state().unfinished.queue();
    if (queue != nullptr && (is_long || own.has_unknown_work)) {
      own.stream.flush();
      while (!queue->finishes_within(time_between_checks)) abandon_if_interrupted(check);
    } else if (is_long) {
      poll_until_done(own.stream, check);
    }
  }
  own.queued_seconds = 0;
  own.has_unknown_work = false;
  return own.stream;
}

}  // namespace

std::vector<Device> used_devices() {
  const std::scoped_lock lock(usage().mutex);
  std::vector<Device> devices;
  for (const std::weak_ptr<DeviceState>& known : usage().devices) {
    if (auto state = known.lock()) devices.emplace_back(std::move(state));
  }
  return devices;
}

std::shared_ptr<void>& plans_of(const Device& device) { return own_stream(device).plans; }

eager::DeviceLoops& device_loops_of(const Device& device) {
  OwnStream& own = own_stream(device);
  if (!own.loops) own.loops = std::make_unique<eager::DeviceLoops>(own.stream);
  return *own.loops;
}

void note_work(const Device& device, double seconds) { own_stream(device).queued_seconds += seconds; }

void note_unknown_work(const Device& device) { own_stream(device).has_unknown_work = true; }

Stream& await_long_work(const Device& device) { return await(own_stream(device)); }

}  // namespace lazy

Place::Place() : Place(system::environment("TREADLE_DEVICE").value_or("auto")) {}

Place::Place(std::string_view name) {
  if (name != "auto") device_ = Device(name);
}

ItemType Place::default_float() const { return !device_ || device_->properties().target.has_f64 ? float64 : float32; }

Stream& stream_of(const Device& device) { return lazy::own_stream(device).stream; }

void synchronize() {
  {
    const auto lock = lazy::lock_graph();
    lazy::start_pending_writes();
  }
  for (lazy::OwnStream& own : lazy::own_streams()) {
    own.is_idle &= !own.stream.state().has_deferred_work;
    if (!own.is_idle && !own.stream.device().state()->is_lost()) lazy::await(own).synchronize();
    own.is_idle = true;
  }
}

ArrayCounters counters() {
  ArrayCounters sums;
  for (const Device& device : lazy::used_devices()) {
    const Counters own = device.counters();
    for (const auto field : {&Counters::launches, &Counters::compiles, &Counters::disk_hits, &Counters::readbacks,
                             &Counters::readback_bytes, &Counters::copied_bytes, &Counters::bytes_in_use,
                             &Counters::peak_bytes, &Counters::pooled_bytes}) {
      sums.*field += own.*field;
    }
  }
  sums.fallbacks = lazy::usage().fallbacks;
  return sums;
}

void reset_peak_bytes() {
  for (const Device& device : lazy::used_devices()) device.reset_peak_bytes();
}

bool set_strict(bool strict) { return lazy::usage().strict.exchange(strict); }

void note_fallback(std::string_view reason) {
  if (lazy::usage().strict) throw UnsupportedError(concat("strict mode: ", reason));
  ++lazy::usage().fallbacks;
}

void set_call_site_source(std::string (*describe)()) { lazy::usage().call_site_source = describe; }

std::string current_call_site() {
  const auto describe = lazy::usage().call_site_source.load();
  return describe != nullptr ? describe() : "";
}

void set_interruption_check(void (*check)()) { lazy::usage().interruption_check = check; }

}  // namespace treadle
