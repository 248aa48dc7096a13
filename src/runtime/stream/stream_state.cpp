#include "runtime/stream/stream_state.hpp"

#include "base/fork.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "runtime/kernel/kernel_traced.hpp"
#include "runtime/plan/capture.hpp"
#include "runtime/stream/profile_log.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace {

// The streams own it, since it holds buffers, and those hold the device.
std::shared_ptr<Ledger> ledger_of(const Device& device, const std::shared_ptr<backend::Queue>& queue) {
  DeviceState& state = *device.state();
  const std::scoped_lock lock(state.submitting);
  std::shared_ptr<Ledger> ledger = state.ledger.lock();
  if (!ledger) state.ledger = ledger = std::make_shared<Ledger>(device, queue);
  return ledger;
}

}  // namespace

LedgerItem with_touches(LedgerItem step, std::span<const BufferRange> buffers, std::span<const ir::MemoryUse> uses) {
  step.touches.reserve(buffers.size());
  for (std::size_t k = 0; k < buffers.size(); ++k) step.touch(buffers[k], k < uses.size() ? uses[k] : reading);
  return step;
}

StreamState::StreamState(const Device& device, std::unique_ptr<backend::Queue> adopted)
    : device(device),
      shared(*device.state()),
      is_adopted(adopted != nullptr),
      queue(adopted ? std::move(adopted) : shared.driver->make_queue()),
      ledger(ledger_of(device, queue)) {}

StreamState::~StreamState() {
  try {
    raise_failure(finish());
  } catch (const std::exception&) {
    return;
  }
}

void StreamState::accept(const BufferRange& buffer, std::string_view caller) const {
  shared.require_usable();
  if (!buffer.allocation) throw ArgumentError(concat(caller, ": a Buffer is used before it was allocated"));
  if (buffer.allocation->device.get() != &shared) {
    const std::string& owner = buffer.allocation->device->properties.name;
    throw ArgumentError(concat(caller, ": a buffer belongs to ", owner, " and the stream to ",
                               owner == device.name() ? "another opening of " : "", device.name()));
  }
  if (recording != nullptr) find_or_append(recording->allocations, buffer.allocation);
}

std::unique_lock<Mutex> StreamState::begin_work() {
  shared.require_usable();
  std::unique_lock lock(shared.submitting);
  if (account->unsettled < Ledger::most_unsettled) return lock;
  lock.unlock();
  catch_up();
  lock.lock();
  return lock;
}

void StreamState::end_work(std::unique_lock<Mutex> lock, std::span<const BufferRange> buffers) const {
  lock.unlock();
  const auto is_shared = [](const BufferRange& buffer) { return buffer.allocation->is_shared_with_host.load(); };
  if (std::ranges::any_of(buffers, is_shared)) queue->finish();
}

PageCopy StreamState::finish() {
  launch_backlog();
  std::shared_ptr<Report> report;
  if (shared.properties.target.tuning.waits_slowly) {
    const std::scoped_lock lock(shared.submitting);
    report = ledger->report_to_copy(*account);
  }
  if (report) return Reports::copy_page(*queue, *report);
  queue->finish();
  return {};
}

void StreamState::catch_up() {
  const PageCopy since = finish();
  const std::scoped_lock lock(shared.submitting);
  ledger->settle(account, queue, since);
}

std::shared_ptr<Report> StreamState::borrow_log() {
  try {
    return ledger->reports->lend_with_log(queue);
  } catch (const OutOfMemoryError&) {
    // The logs of its earlier launches are freed once they are read.
    catch_up();
    return ledger->reports->lend_with_log(queue);
  }
}

std::unique_lock<Mutex> StreamState::order(std::span<const BufferRange> buffers, std::span<const ir::MemoryUse> uses,
                                           LedgerItem step, bool joins_backlog) {
  std::unique_lock lock = begin_work();
  if (!joins_backlog) shared.backlog.launch_all();
  bool matters = step.report != nullptr || step.spoils != nullptr || !step.touches.empty();
  for (std::size_t k = 0; k < std::min(buffers.size(), uses.size()); ++k) {
    if (uses[k].written) ++buffers[k].allocation->writes;
  }
  for (const BufferRange& buffer : buffers) {
    order_use(*buffer.allocation, queue, joins_backlog);
    buffer.allocation->was_used = true;
    matters |= !buffer.allocation->poison->is_certainly_sound();
  }
  if (!matters) return lock;
  const auto steps = std::make_shared<std::vector<LedgerItem>>();
  steps->push_back(with_touches(std::move(step), buffers, uses));
  ledger->enter(account, steps);
  return lock;
}

std::shared_ptr<Report> StreamState::report_for(const Kernel::Traced& kernel, const Capture* capture) {
  if (!next_report_) next_report_ = ledger->reports->lend(queue);
  if (!kernel.prints) return capture != nullptr ? capture->report() : next_report_;
  std::shared_ptr<Report> log = borrow_log();
  accept(log->words.range(), kernel.code.name);
  return log;
}

void StreamState::launch(const Kernel& kernel, const Count& count, Arguments arguments,
                         std::span<const Footprint> footprints) {
  const Kernel::Traced& traced = kernel.traced();
  if (const auto& on_device = count.on_device()) arguments.buffers.push_back(on_device->range());
  for (const BufferRange& buffer : arguments.buffers) accept(buffer, traced.code.name);
  if (traced.prints) Capture::abandon("a kernel prints");
  Capture* capture = recording == nullptr ? Capture::of(*this) : nullptr;
  const std::shared_ptr<Report> report = report_for(traced, capture);
  arguments.buffers.push_back(report->words.range());
  const auto buffers = std::span(arguments.buffers).first(arguments.buffers.size() - 1);

  // Every dispatch is lowered before the first runs, so a launch that is refused has written nothing.
  PlannedLaunch& planned = recording != nullptr ? recording->work : planned_;
  planned_.dispatches.clear();
  planned_.kernels.clear();
  planned_.param_uses.clear();
  const std::size_t first = planned.dispatches.size();
  const bool tells =
      plan_launch(planned, shared, kernel, count, arguments, footprints, building) || shared.properties.finds_faults;
  for (backend::Dispatch& dispatch : std::span(planned.dispatches).subspan(first)) {
    if (shared.properties.finds_faults) dispatch.fault = report->fault;
    dispatch.is_brief = has_brief_work;
  }
  const bool joins_backlog = should_join_backlog(buffers);
  if (!joins_backlog) planned.build_programs(first);
  LedgerItem step = {.report = tells ? report : nullptr, .defers = defers_failures, .may_write_part = true};
  // A launch of no items writes nothing, and so wipes out no poison.
  const auto uses = std::span(traced.uses).first(planned.dispatches.size() == first ? 0 : traced.uses.size());
  if (recording != nullptr) {
    recording->steps.push_back(with_touches(step, buffers, uses));
    for (const Param& scalar : arguments.scalars) find_or_append(recording->params, scalar);
    return;
  }
  retain(planned);
  if (defers_failures && tells && std::ranges::none_of(uses, &ir::MemoryUse::written)) {
    if (!input_checks) input_checks = std::make_shared<Poison>();
    step.touches.push_back({input_checks, 0, 1, {.read = true, .written = true}});
  } else if (input_checks) {
    step.touches.push_back({input_checks, 0, 1, reading});
  }
  if (step.report == next_report_) next_report_ = nullptr;
  if (capture != nullptr) capture->add_launch(planned, buffers, uses, tells);
  auto in_order = order(buffers, uses, std::move(step), joins_backlog);
  ++shared.launches;
  if (joins_backlog) return join_backlog(buffers, uses);
  const auto enqueue = [&] {
    for (const backend::Dispatch& dispatch : planned.dispatches) queue->launch(dispatch);
  };
  profiled(*this, Activity::Kernel, traced.code.name, count.capacity(),
           [&] { unfinished.submit(enqueue, [&] { return with_touches({}, buffers, uses); }, has_brief_work); });
  end_work(std::move(in_order), buffers);
}

// Other libraries order their work by our queue, and a profile times it.
bool StreamState::should_join_backlog(std::span<const BufferRange> buffers) const {
  if (building != Building::Together || (awaited_.empty() && planned_.is_built())) return false;
  const auto is_shared = [](const BufferRange& one) {
    return one.allocation->is_foreign || one.allocation->is_shared_with_host;
  };
  return std::ranges::none_of(buffers, is_shared) && !shared.profile.load();
}

void StreamState::join_backlog(std::span<const BufferRange> buffers, std::span<const ir::MemoryUse> uses) {
  std::vector<std::shared_ptr<backend::Storage>> memory;
  for (const BufferRange& buffer : buffers) memory = joined(std::move(memory), buffer.allocation->block.segments);
  shared.backlog.add(*this, planned_, std::move(memory), with_touches({.defers = true}, buffers, uses));
  awaited_ = joined(std::move(awaited_), planned_.kernels);
}

void StreamState::launch_backlog() {
  if (awaited_.empty() && !has_deferred_work) return;
  try {
    // Other streams can launch while this waits.
    for (const auto& kernel : std::exchange(awaited_, {})) kernel->building->finish();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the backlog meets it again, and knows what it spoils.
  }
  const std::scoped_lock lock(shared.submitting);
  shared.backlog.launch_all();
  has_deferred_work = false;
}

// Nothing tells when one launch is done, so the stream lets go of all its kernels at once, after a wait.
void StreamState::retain(const PlannedLaunch& work) {
  const auto is_retained = [&](const auto& kernel) { return retained_.contains(kernel); };
  if (std::ranges::all_of(work.kernels, is_retained)) return;
  if (retained_.size() >= DeviceState::most_kernels / 2) {
    catch_up();
    retained_.clear();
  }
  retained_.insert(work.kernels.begin(), work.kernels.end());
}

void StreamState::poison(const BufferRange& buffer, std::string cause) {
  Capture::abandon("a launch failed");
  order({&buffer, 1}, {&writing, 1}, {.spoils = std::make_shared<std::string>(std::move(cause))});
}

void StreamState::abandon_work() {
  if (shared.is_lost() || !unfinished.may_abandon()) return;
  Capture::abandon("a wait was interrupted");
  launch_backlog();
  const std::scoped_lock lock(shared.submitting);
  ledger->enter(account, std::make_shared<std::vector<LedgerItem>>(1, unfinished.abandon()));
}

void StreamState::require_running(std::string_view caller) const {
  shared.require_usable();
  if (recording != nullptr) throw ArgumentError(concat(caller, ": a plan records only launches and copies"));
}

void StreamState::raise_failure(const PageCopy& since) {
  shared.foreign.release_finished();
  const std::scoped_lock lock(shared.submitting);
  ledger->settle(account, queue, since);
  const Cause cause = std::exchange(account->failure, nullptr);
  if (!cause) return;
  // One error tells that something failed. Any other is still thrown by a read of what it spoilt.
  account->deferred = nullptr;
  Capture::abandon("a kernel failed");
  throw ExecutionError(*cause);
}

void StreamState::raise_deferred_failure() {
  const std::scoped_lock lock(shared.submitting);
  if (const Cause cause = std::exchange(account->deferred, nullptr)) throw ExecutionError(*cause);
}

void StreamState::verify(const Buffer<>& buffer) {
  if (Capture* capture = Capture::current()) capture->add_read(buffer.range(), {});
  order({&buffer.range(), 1}, {}, {.reads_back = true});
  raise_failure(finish());
}

}  // namespace treadle
