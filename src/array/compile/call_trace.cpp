#include "array/compile/call_trace.hpp"

#include "array/compile/traced_call.hpp"
#include "array/run/run.hpp"
#include "base/lists.hpp"
#include "treadle/base/error.hpp"

namespace treadle::lazy {
namespace {

thread_local CallTrace* own_trace = nullptr;

std::vector<CallTrace*>& all_traces() {
  static auto& traces = *new std::vector<CallTrace*>();
  return traces;
}

std::uint64_t next_number() {
  static std::uint64_t traces = 0;
  return ++traces;
}

/// A weak pointer keeps its node's own memory, so those of nodes that are gone are dropped as the list grows.
void append(std::vector<std::weak_ptr<Node>>& nodes, const NodePtr& node) {
  if (nodes.size() == nodes.capacity()) {
    const auto is_same = [](const auto& a, const auto& b) { return !a.owner_before(b) && !b.owner_before(a); };
    std::erase_if(nodes, [](const std::weak_ptr<Node>& known) { return known.expired(); });
    std::ranges::sort(nodes, std::owner_less<>());
    nodes.erase(std::ranges::unique(nodes, is_same).begin(), nodes.end());
    nodes.reserve(2 * nodes.size() + 64);
  }
  nodes.push_back(node);
}

/// Names the values that a call leaves as outputs of its capture.
class OutputList {
 public:
  OutputList(Capture& capture, const Device& device) : capture_(capture), device_(device) {}

  static void add_targets(const Array& value, std::vector<NodePtr>& targets) {
    if (value.node()->is_constant) return;
    targets.push_back(value.node());
    if (value.node()->is_counted()) targets.push_back(value.node()->count);
  }

  TracedCall::Made add(const Array& value) {
    Node& node = *value.node();
    const bool is_cut = node.count && !node.is_counted();
    TracedCall::Made made = {node.type, is_cut ? Shape{node.extent()} : node.shape, node.place, node.may_fail};
    if (node.is_constant) return made.number = node.number(), made;
    const Buffer<> items = items_on(device_, node);
    made.items = add(items.slice(0, std::min<std::uint64_t>(node.extent() * node.type.parts(), items.size())));
    if (node.is_counted()) {
      const auto [count, is_new] = counts_.try_emplace(node.count.get());
      if (is_new) count->second = add(items_on(device_, *node.count));
      made.count = count->second;
    }
    return made;
  }

  std::vector<CapturedWork::Range> ranges;

 private:
  std::size_t add(const Buffer<>& buffer) {
    ranges.push_back(capture_.add_output(buffer.range()));
    return ranges.size() - 1;
  }

  Capture& capture_;
  const Device& device_;
  std::unordered_map<const Node*, std::size_t> counts_;
};

}  // namespace

struct CallTrace::Input {
  std::shared_ptr<Base> base;
  Place place;
  std::weak_ptr<Node> adopted{};    ///< The value that the function first saw.
  std::optional<Array> original{};  ///< The value before that, if the two are not in the same memory.
  std::optional<std::uint64_t> shared_offset{};
  CapturedWork::Range range{};

  bool has_changed() const { return base->untraced_value().node() != adopted.lock(); }
};

struct CallTrace::RandomStream {
  std::shared_ptr<StreamPosition::State> position;
  std::shared_ptr<Base> shift;
  std::uint64_t start;
};

CallTrace::CallTrace(Device device, const std::vector<ArrayRef>& arguments,
                     std::vector<const Base*> bases_behind_arguments)
    : number_(next_number()),
      device_(std::move(device)),
      arguments_(map_list(arguments, [](const ArrayRef& argument) { return argument.base(); })),
      bases_behind_arguments_(std::move(bases_behind_arguments)),
      capture_(std::make_unique<Capture>(stream_of(device_).state())) {
  all_traces().push_back(this);
  own_trace = this;
  ++running;
}

// NOLINTNEXTLINE(bugprone-exception-escape): only a fork in the middle of a call makes locking throw.
CallTrace::~CallTrace() {
  const auto lock = lock_graph();
  --running;
  own_trace = nullptr;
  std::erase(all_traces(), this);
  for (const std::weak_ptr<Node>& known : nodes_) {
    if (const NodePtr node = known.lock()) node->trace = nullptr;
  }
  for (Input& input : inputs_) {
    if (input.original && !input.has_changed()) input.base->untraced_value() = std::move(*input.original);
  }
}

CallTrace* CallTrace::find_own() { return own_trace; }

CallTrace* CallTrace::capturing() { return Capture::current() != nullptr ? own() : nullptr; }

void CallTrace::give_up(std::string_view reason) {
  if (obstacle_.empty()) obstacle_ = reason;
}

std::string CallTrace::obstacle() const { return obstacle_.empty() ? capture_->obstacle() : obstacle_; }

void CallTrace::remember(const NodePtr& node) {
  node->trace = this;
  append(nodes_, node);
}

void CallTrace::note_use(Base& base) {
  for (CallTrace* trace : all_traces()) {
    const bool is_input = trace->input_of_.contains(&base);
    if (trace == own_trace) {
      if (!is_input && base.made_in != trace->number_) trace->adopt(base);
    } else if (is_input || std::ranges::count(trace->arguments_, &base, &std::shared_ptr<Base>::get) != 0) {
      trace->give_up("another thread used its arrays while it was traced");
    }
  }
}

void CallTrace::adopt(Base& base) {
  Array& value = base.untraced_value();
  input_of_[&base] = inputs_.size();
  inputs_.push_back({base.shared_from_this(), value.place(), value.node()});
  if (value.place().device()) note_device(*value.place().device());
  if (Capture::current() == nullptr) return;
  const bool is_shared = value.node()->shared;
  if (is_shared &&
      (value.node()->kind != Kind::Stored || value.node().use_count() != 1 || value.location() != device_)) {
    return give_up("it uses another library's memory that is on another device, or that two arrays share");
  }
  Buffer<> memory;
  {
    const Capture::Pause pause;
    memory = TracedCall::memory_for(device_, value);
    if (!is_shared && !TracedCall::is_only_owner(value, memory)) {
      const Buffer<> copy(device_, memory.type(), memory.size());
      stream_of(device_).copy(copy, memory);
      memory = copy;
    }
  }
  Input& input = inputs_[input_of_[&base]];
  input.range = capture_->add_input(memory.range(), is_shared);
  if (is_shared) {
    input.shared_offset = memory.range().offset;
  } else {
    // A new node, since the host must not know anything of the items, such as their range.
    const NodePtr adopted = make_node(Kind::Stored, value.dtype(), value.shape(), value.place());
    adopted->may_fail = value.node()->may_fail;
    if (memory.range().allocation.use_count() == 1) input.original = value;
    value = Array(adopted);
    adopted->store(std::move(memory));
  }
  input.adopted = value.node();
  remember(value.node());
}

void CallTrace::note_use(const NodePtr& node) {
  const auto lock = lock_graph();
  if (capturing() != nullptr && node->trace == nullptr && !node->weak) append(own_trace->captured_, node);
}

void CallTrace::note_recorded(const NodePtr& node) {
  CallTrace* trace = capturing();
  for (const NodePtr& operand : node->operands) {
    if (operand->trace == nullptr && capturing() != nullptr && !operand->weak) append(own_trace->captured_, operand);
    if (trace == nullptr) trace = operand->trace;
    if (operand->trace != nullptr && operand->trace != trace) operand->trace->give_up("another thread used its arrays");
  }
  if (trace != nullptr) trace->remember(node);
}

void CallTrace::note_evaluation(const std::vector<NodePtr>& targets) {
  for (const NodePtr& target : targets) {
    if (target->trace == nullptr) {
      if (capturing() != nullptr) append(own_trace->captured_, target);
    } else if (target->trace != capturing() && target->trace->obstacle().empty()) {
      target->trace->give_up("another thread used its arrays while it was traced");
    }
  }
}

void CallTrace::note_device(const Device& device) {
  is_automatic_ = false;
  if (device == device_ || Capture::current() == nullptr) return;
  wanted_device_ = device;
  Capture::abandon("it runs work on more than one device");
}

void CallTrace::note_stream(const std::shared_ptr<StreamPosition::State>& position, const Node& key) {
  if (position->made_in == number_) return;
  const auto known = std::ranges::find(streams_, position, &RandomStream::position);
  stream_of_key_[&key] = known - streams_.begin();
  if (known != streams_.end()) return;
  const auto shift = std::make_shared<Base>(Array::constant({std::uint64_t{0}, {}}, uint64));
  streams_.push_back({position, shift, position->position});
  adopt(*shift);
}

std::optional<Array> CallTrace::shift_of_stream(const Node& key) const {
  const auto found = stream_of_key_.find(&key);
  return found == stream_of_key_.end() ? std::nullopt : std::optional(streams_[found->second].shift->untraced_value());
}

void CallTrace::require_no_hidden_alias() const {
  const auto changed = [&](const Base* base) {
    const auto found = input_of_.find(base);
    return found != input_of_.end() && inputs_[found->second].has_changed();
  };
  for (std::size_t k = 0; k < arguments_.size(); ++k) {
    const Base* behind = bases_behind_arguments_[k];
    if (input_of_.contains(behind) && behind != arguments_[k].get() &&
        (changed(behind) || changed(arguments_[k].get()))) {
      throw UnsupportedError(
          "compile: the function writes to an array that it both captures and is given a slice of; pass both as "
          "arguments");
    }
  }
}

// A handle that no input or result accounts for is a variable outside the function, which a replay would not set.
void CallTrace::watch_captured_values(TracedCall& call, const std::vector<Base*>& bases) {
  std::unordered_map<const Node*, int> expected;
  for (Base* base : bases) ++expected[base->untraced_value().node().get()];
  for (const std::weak_ptr<Node>& known : nodes_) {
    const NodePtr node = known.lock();
    if (node && node->handles > expected[node.get()])
      give_up("it keeps an array that it computed, other than by returning it");
  }
  for (const std::weak_ptr<Node>& known : captured_) {
    const NodePtr node = known.lock();
    const int handles = node ? node->handles - expected[node.get()] : 0;
    // A stream's key is replaced only with its position, which is watched.
    if (handles > 0 && !stream_of_key_.contains(node.get()))
      call.captured_values.push_back({node, handles, node->assignments});
  }
}

// The bases are the arguments', then the inputs', and from `first_new` on those that the function made.
void CallTrace::evaluate_outputs(const std::vector<Base*>& bases, std::size_t first_new) {
  std::vector<NodePtr> targets;
  for (std::size_t k = arguments_.size(); k < bases.size(); ++k) {
    Array& value = bases[k]->untraced_value();
    if (k < first_new && !inputs_[k - arguments_.size()].has_changed()) continue;
    if (value.node()->shared) give_up("it gives another library's memory");
    if (value.node()->trace == nullptr) append(captured_, value.node());
    if (!value.node()->is_constant) value = Array(packed(value.node()));
    OutputList::add_targets(value, targets);
  }
  evaluate(std::move(targets), Form::Consecutive);
}

std::unique_ptr<TracedCall> CallTrace::finish(const TraceCache::Results& results) {
  if (!results.obstacle.empty()) give_up(results.obstacle);
  auto call = std::make_unique<TracedCall>(device_);
  // A result may be a captured array that the function never looked at.
  for (const ArrayRef& result : results.arrays) {
    if (std::ranges::count(arguments_, result.base()) == 0) result.base()->value();
  }
  if (!obstacle().empty()) return nullptr;
  std::vector<Base*> bases = map_list(arguments_, [](const auto& base) { return base.get(); });
  for (const Input& input : inputs_) bases.push_back(input.base.get());
  const std::size_t first_new = bases.size();
  for (const ArrayRef& result : results.arrays) {
    call->results.push_back({find_or_append(bases, result.base().get()), result.with_base(nullptr)});
  }

  evaluate_outputs(bases, first_new);
  watch_captured_values(*call, {bases.begin() + std::ssize(arguments_), bases.end()});
  if (!obstacle().empty()) return nullptr;

  OutputList outputs(*capture_, device_);
  for (const Input& input : inputs_) {
    const auto argument = std::ranges::find(arguments_, input.base);
    call->inputs.push_back(
        {argument == arguments_.end() ? std::nullopt : std::optional<std::size_t>(argument - arguments_.begin()),
         input.base, input.place, input.shared_offset});
    if (input.has_changed()) call->inputs.back().changed_to = outputs.add(input.base->untraced_value());
  }
  for (Base* base : sublist(bases, first_new)) call->new_bases.push_back(outputs.add(base->untraced_value()));
  for (const auto& [position, shift, start] : streams_)
    call->streams.push_back({position, shift, start, position->position - start});
  if (!obstacle().empty()) return nullptr;
  const Capture::Pause pause;
  call->note = results.note;
  call->seconds = seconds_;
  call->work = std::make_unique<Replay>(device_, capture_->take(),
                                        map_list(inputs_, [](const Input& input) { return input.range; }),
                                        outputs.ranges, Replay::Scratch::Kept);
  for (std::size_t k = 0; k < inputs_.size(); ++k) {
    if (inputs_[k].shared_offset && call->work->writes_before_reading(k)) {
      return give_up("it writes to another library's memory, and then reads an array on the host"), nullptr;
    }
  }
  return call;
}

}  // namespace treadle::lazy
