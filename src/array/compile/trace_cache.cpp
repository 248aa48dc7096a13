// Decides for each call of a compiled function whether to replay it, to trace it or just to run it.
#include <list>

#include "array/compile/traced_call.hpp"
#include "array/placement/placement.hpp"
#include "array/record/writes.hpp"
#include "array/run/run.hpp"
#include "base/lists.hpp"
#include "vendor/libraries.hpp"

namespace treadle {
namespace {

using lazy::TracedCall;

/// Each keeps its scratch memory, so a function keeps only the most recently used.
constexpr std::size_t most_signatures = 16;
/// A signature is just run from now on once so many of its traces in a row have never been replayed to the end.
constexpr unsigned most_wasted_traces = 3;
/// After this many traces with no replay, a signature is traced only once it has come twice.
constexpr unsigned most_hopeful_traces = 8;

/// The arguments that the function is given. A slice of consecutive items gets a base of its own, so that one trace
/// serves the slices at all offsets. The last `captured` stay as they are.
class PassedArguments {
 public:
  PassedArguments(const std::vector<ArrayRef>& given, std::size_t captured)
      : given_(given), passed_(given), before_(given.size()) {
    for (std::size_t k = 0; k + captured < given.size(); ++k) {
      if (!needs_own_base(given[k])) continue;
      const ArrayRef own(given[k].value());
      passed_[k] = given[k].is_writable() ? own : own.read_only();
      before_[k] = own.value().node();
    }
  }

  const std::vector<ArrayRef>& passed() const { return passed_; }
  bool has_own_bases() const { return !std::ranges::equal(given_, passed_, {}, &ArrayRef::base, &ArrayRef::base); }
  std::vector<const lazy::Base*> given_bases() const {
    return map_list(given_, [](const ArrayRef& argument) -> const lazy::Base* { return argument.base().get(); });
  }

  Digest key_after(Digest key) const {
    for (const ArrayRef& argument : passed_) {
      const lazy::BaseView& view = argument.view();
      key.add(std::ranges::find(passed_, argument.base(), &ArrayRef::base) - passed_.begin());
      key.add(lazy::code_of(argument.base()->type) << 24 | lazy::code_of(view.unit) << 16 |
              lazy::code_of(view.type) << 8 | view.part.value_or(2) << 1 | (view.is_writable ? 1 : 0));
      for (const Shape* list : {&argument.base()->whole().layout.shape, &view.layout.shape, &view.layout.strides}) {
        key.add(list->size());
        for (const std::int64_t number : *list) key.add(number);
      }
      const Place place = argument.place();
      key.add(view.layout.offset)
          .add(place.device() ? reinterpret_cast<std::uintptr_t>(place.device()->state().get()) : 0);
    }
    return key;
  }

  /// Passes the function's writes on, and makes its views of those bases views of the real ones.
  void hand_back(std::vector<ArrayRef>& results) const {
    for (std::size_t k = 0; k < given_.size(); ++k) {
      if (passed_[k].shares_base_with(given_[k])) continue;
      if (const Array now = passed_[k].base()->value(); now.node() != before_[k].lock()) given_[k].assign(now);
      for (ArrayRef& result : results) {
        if (!result.shares_base_with(passed_[k]) || !result.has_items_of_base()) continue;
        ArrayLayout layout = result.layout();
        layout.offset += given_[k].view().layout.offset;
        const ArrayRef real = given_[k].with_layout(std::move(layout));
        result = result.is_writable() ? real : real.read_only();
      }
    }
  }

 private:
  bool needs_own_base(const ArrayRef& argument) const {
    if (!argument.is_view() || !argument.has_items_of_base() || !argument.is_contiguous()) return false;
    return argument.size() < argument.base()->whole().layout.size() && !argument.base()->value().node()->shared &&
           std::ranges::count(given_, argument.base(), &ArrayRef::base) == 1;
  }

  const std::vector<ArrayRef>& given_;
  std::vector<ArrayRef> passed_;
  std::vector<std::weak_ptr<lazy::Node>> before_;
};

Device device_for(const std::vector<ArrayRef>& arguments) {
  double bytes = 0;
  for (const ArrayRef& argument : arguments) {
    if (const Place place = argument.place(); place.device()) return *place.device();
    bytes = std::max(bytes, static_cast<double>(argument.size()) * argument.dtype().bytes());
  }
  const Place usual;
  return usual.device() ? *usual.device() : lazy::place_function(2 * bytes);
}

}  // namespace

/// The graph's lock guards it, and is not held while the body runs.
class TraceCache::State {
 public:
  Results call(Digest key, const std::vector<ArrayRef>& arguments, const Body& body, std::size_t captured) {
    // The lengths of masked arrays are read first, without the lock.
    for (const ArrayRef& argument : arguments) argument.view();
    std::optional<lazy::GraphLock> lock(std::in_place);
    key.add((lazy::is_fusing() ? 1 : 0) | (lazy::is_relaxing_floats() ? 2 : 0) | (vendor::are_enabled() ? 4 : 0));
    const PassedArguments apart(arguments, captured);
    const std::shared_ptr<Signature> signature = find(apart.key_after(key));
    if (!apart.has_own_bases()) return call_as(*signature, apart, arguments, body, lock);
    // A view of such a base that the function kept would be parted from the real array. So slices are passed as they
    // are until a trace has shown that it keeps none.
    const PassedArguments whole(arguments, arguments.size());
    const Digest exact_key = whole.key_after(key);
    const auto is_traced = [&](const auto& known) { return known->key == exact_key && known->traced; };
    if (signature->keeps_no_view && std::ranges::none_of(signatures_, is_traced))
      return call_as(*signature, apart, arguments, body, lock);
    const std::shared_ptr<Signature> exact = find(exact_key);
    Results results = call_as(*exact, whole, arguments, body, lock);
    if (!lock) lock.emplace();
    signature->keeps_no_view = exact->traced && std::ranges::all_of(results.arrays, &ArrayRef::has_items_of_base);
    return results;
  }

  Statistics statistics() const {
    const auto lock = lazy::lock_graph();
    return statistics_;
  }

 private:
  struct Signature {
    Digest key;
    std::unique_ptr<TracedCall> traced{};
    std::optional<Device> device{};  ///< What an earlier trace found to be better than the arguments suggest.
    unsigned wasted_traces = 0;
    bool has_come = false;
    bool keeps_no_view = false;  ///< Of its arguments, other than as results that hand_back() can move.
  };

  Results call_as(Signature& signature, const PassedArguments& passed, const std::vector<ArrayRef>& arguments,
                  const Body& body, std::optional<lazy::GraphLock>& lock) {
    if (std::optional<Results> results = replay(signature, passed.passed())) {
      passed.hand_back(results->arrays);
      return std::move(*results);
    }
    const bool is_first = !std::exchange(signature.has_come, true);
    if (signature.wasted_traces >= most_wasted_traces || (is_first && traces_since_replay_ >= most_hopeful_traces)) {
      ++statistics_.plain_calls;
      lock.reset();
      return body(arguments);
    }
    Results results;
    try {
      results = trace(signature, passed, body, lock);
    } catch (...) {
      if (!lock) lock.emplace();
      passed.hand_back(results.arrays);
      throw;
    }
    passed.hand_back(results.arrays);
    return results;
  }

  std::shared_ptr<Signature> find(const Digest& key) {
    const auto found = std::ranges::find(signatures_, key, &Signature::key);
    if (found == signatures_.end()) {
      if (signatures_.size() == most_signatures) signatures_.pop_back();
      return signatures_.emplace_front(std::make_shared<Signature>(key));
    }
    signatures_.splice(signatures_.begin(), signatures_, found);
    return signatures_.front();
  }

  std::optional<Results> replay(Signature& signature, const std::vector<ArrayRef>& arguments) {
    if (!signature.traced) return std::nullopt;
    auto outcome = signature.traced->replay(arguments);
    if (auto* results = std::get_if<Results>(&outcome)) {
      ++statistics_.replays;
      signature.wasted_traces = traces_since_replay_ = 0;
      return std::move(*results);
    }
    statistics_.obstacle = std::get<TracedCall::Refusal>(outcome) == TracedCall::Refusal::ReadDiffers
                               ? "what it reads on the host differs from call to call"
                               : "the arrays that it captures are replaced from call to call";
    signature.traced.reset();
    return std::nullopt;
  }

  Results trace(Signature& signature, const PassedArguments& arguments, const Body& body,
                std::optional<lazy::GraphLock>& lock) {
    ++statistics_.traces;
    ++traces_since_replay_;
    ++signature.wasted_traces;
    lazy::start_pending_writes();
    lazy::CallTrace trace(signature.device ? *signature.device : device_for(arguments.passed()), arguments.passed(),
                          arguments.given_bases());
    lock.reset();
    Results results = body(arguments.passed());
    lock.emplace();
    trace.require_no_hidden_alias();
    signature.traced = trace.finish(results);
    if (!signature.traced) statistics_.obstacle = trace.obstacle();
    if (trace.obstacle() == Capture::reads_too_often) signature.wasted_traces = most_wasted_traces;
    if (trace.wanted_device()) signature.device = trace.wanted_device();
    // Under "auto", a function may make far larger arrays than it is given.
    if (signature.traced && !signature.device && trace.is_automatic()) {
      const Capture::Pause pause;
      const Device better = lazy::place_function(trace.most_bytes());
      if (better != trace.device() && better != lazy::host_device()) {
        signature.device = better;
        signature.traced.reset();
      }
    }
    return results;
  }

  std::list<std::shared_ptr<Signature>> signatures_;  ///< The most recently used first.
  Statistics statistics_;
  unsigned traces_since_replay_ = 0;
};

TraceCache::TraceCache() : state_(std::make_shared<State>()) {}

TraceCache::Results TraceCache::call(const Digest& key, const std::vector<ArrayRef>& arguments, const Body& body,
                                     std::size_t captured) const {
  // Inside another compiled function, it is part of that one's trace.
  if (lazy::CallTrace::own() != nullptr) return body(arguments);
  about_to_block();
  return state_->call(key, arguments, body, captured);
}

TraceCache::Statistics TraceCache::statistics() const { return state_->statistics(); }

}  // namespace treadle
