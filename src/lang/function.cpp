#include "treadle/lang/function.hpp"

#include <algorithm>
#include <deque>

#include "base/lists.hpp"
#include "base/lru_cache.hpp"
#include "base/text.hpp"
#include "ir/rules.hpp"
#include "lang/math/support.hpp"
#include "lang/rewriter.hpp"

namespace treadle {
namespace {

bool is_at_first_input(const ir::Function& code, const ir::Node& node) {
  if (node.op != ir::Op::Load && node.op != ir::Op::Store) return false;
  const ir::Node& index = code[node.operands[0]];
  return index.op == ir::Op::Input && index.immediate == 0 && code.items_of(node) == 1 && node.lanes == 1 &&
         code.memory_of(node).space == ir::Space::Buffer;
}

/// How many items of a run give the same result, where the node shifts their index to the right.
std::size_t items_alike(const ir::Function& code, const ir::Node& node) {
  if (node.op != ir::Op::ShiftRight || code[node.operands[0]].op != ir::Op::Input ||
      code[node.operands[0]].immediate != 0)
    return 1;
  return std::size_t{1} << std::min<std::uint64_t>(code.constant(node.operands[1]).value_or(Scalar()).bits % 32, 4);
}

void require_one_thread(const ir::Function& code) {
  for (const ir::Node& node : code.nodes) {
    const bool shares = ir::is_access(node.op) && code.memory_of(node).space == ir::Space::Shared;
    if (shares || ir::info(node.op).kind == ir::OpKind::Collective || node.op == ir::Op::Return ||
        node.op == ir::Op::GridSide) {
      ir::reject(node.where, concat(shares ? "Shared memory" : ir::info(node.op).name,
                                    " belongs in a kernel, not in a function that is applied to each item"));
    }
  }
}

/// Leaves out those that compile to nothing, and shortcuts, which stand in for others.
unsigned operations_in(const ir::Function& code, const ir::Block& block) {
  using enum ir::Op;
  unsigned count = 0;
  for (const ir::Id id : block) {
    const ir::Node& node = code[id];
    if (node.op == If && static_cast<ir::Likelihood>(node.immediate) == ir::Likelihood::Shortcut) continue;
    const bool is_free = node.op == Constant || node.op == Input || node.op == Parameter || node.op == Bitcast ||
                         node.op == Opaque || node.op == Position;
    count += is_free ? 0 : 1;
    for (const ir::Block& inner : node.blocks) count += operations_in(code, inner);
  }
  return count;
}

class Inliner : public Rewriter {
 public:
  Inliner(const ir::Function& code, const Arguments& captures, Tuple inputs)
      : Rewriter(code), captures_(captures), inputs_(std::move(inputs)) {
    for (const ir::Memory& memory : code.memories) {
      if (memory.space == ir::Space::Buffer) {
        memories_.push_back(lang::capture(captures.buffers[memory.argument]).memory);
      } else if (memory.space == ir::Space::Table) {
        const auto items = map_list(memory.data, [&](std::uint64_t bits) { return Scalar(memory.type, bits); });
        memories_.push_back(lang::MemoryRef::table(items, Where::current()).memory);
      } else {
        memories_.push_back(trace().add_memory(memory).memory);
      }
    }
  }

  /// The access as the enclosing trace numbers its memory.
  ir::Node relocated(const ir::Node& access) const {
    ir::Node node = bare(access);
    node.immediate = memories_[access.immediate];
    return node;
  }

  Tuple results() const {
    return map_list(source.results, [&](ir::Id id) { return value(id); });
  }

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    if (node.op == ir::Op::Input) return define(id, Operand(inputs_.at(node.immediate)).as(node.type));
    if (node.op == ir::Op::Parameter) {
      return define(id, captures_.scalars[source.parameters[node.immediate].argument].get());
    }
    if (node.op == ir::Op::Size || ir::is_access(node.op)) return copy(id, relocated(node), operands(node));
    if (!ir::has_message(node.op)) return copy(id, node);
    trace().emit({.op = node.op, .immediate = trace().message(source.messages[node.immediate])}, operands(node));
  }

  const Arguments& captures_;
  Tuple inputs_;
  std::vector<std::uint32_t> memories_;
};

// Emits one access of every item of the run as accesses of up to 16 bytes.
void merge_accesses(std::deque<Inliner>& items, ir::Id id, const ir::Node& access) {
  ir::Node node = items[0].relocated(access);
  node.lanes = static_cast<std::uint8_t>(std::min<std::size_t>(items.size(), 16 / size_of(node.type)));
  for (std::size_t first = 0; first < items.size(); first += node.lanes) {
    Tuple operands = {items[first].value(access.operands[0])};
    if (node.op == ir::Op::Store) {
      for (unsigned k = 0; k < node.lanes; ++k) operands.push_back(items[first + k].value(access.operands[1]));
      Trace::current().emit(node, operands);
    } else {
      const Tuple lanes = Trace::current().emit_lanes(node, operands);
      for (unsigned k = 0; k < node.lanes; ++k) items[first + k].define(id, lanes[k]);
    }
  }
}

bool follows_shortcut(const ir::Node& node) {
  return node.op == ir::Op::If && static_cast<ir::Likelihood>(node.immediate) == ir::Likelihood::AfterShortcut;
}

// One test for the whole run leaves its shortcuts in one straight line of code.
void merge_long_forms(std::deque<Inliner>& items, ir::Id id, const ir::Node& node) {
  Value<bool> any = false;
  for (const Inliner& item : items) any = any || item.value(node.operands[0]);
  lang::branch(ir::Likelihood::AfterShortcut, any, [&] {
    for (Rewriter& item : items) item.replay(id);
  });
}

}  // namespace

void lang::require_arity(std::size_t taken, std::size_t given, const Where& where) {
  if (taken != given) ir::reject(where, concat("the function takes ", taken, " values but is called with ", given));
}

struct Function::Traced {
  ir::Function code;
  std::vector<CaptureUse> capture_uses;
  std::vector<DType> result_types;
  Digest digest;
  unsigned size = 0;
};

Function::Function(const std::vector<DType>& inputs, const Callable& body) : Function(inputs, body, {}) {}

Function::Function(std::shared_ptr<const Traced> traced, Arguments captures)
    : traced_(std::move(traced)), captures_(std::make_shared<Arguments>(std::move(captures))) {}

Function::Function(const std::vector<DType>& inputs, const Callable& body, Arguments captures) {
  const Where& where = body.where();
  Trace trace({.name = "function"}, std::move(captures));
  trace.checks_assignments = true;
  const Tuple results = body.call()(make_list(inputs.size(), [&](unsigned k) {
    return trace.emit({.op = ir::Op::Input, .type = inputs[k], .immediate = k, .where = where});
  }));
  trace.function.results = map_list(results, [&](const Value<>& result) { return trace.id_of(result, where); });
  const ir::Function& code = trace.function;
  ir::verify(code);
  require_one_thread(code);

  std::vector<CaptureUse> uses(trace.arguments.buffers.size());
  for (const ir::Node& node : code.nodes) {
    if (!ir::is_access(node.op) || code.memory_of(node).space != ir::Space::Buffer) continue;
    CaptureUse& use = uses[code.memory_of(node).argument];
    use.read |= !ir::is_store(node.op);
    use.written |= ir::writes_memory(node.op);
    use.at_first_input &= is_at_first_input(code, node);
  }
  const Digest digest = ir::digest_of(code);
  const unsigned size = operations_in(code, code.body);
  traced_ =
      std::make_shared<Traced>(Traced{std::move(trace.function), std::move(uses), types_of(results), digest, size});
  captures_ = std::make_shared<Arguments>(std::move(trace.arguments));
}

Function Function::cached(const Digest& key, Arguments captures, const std::vector<DType>& inputs,
                          const Callable& body) {
  constexpr std::size_t most_functions = 2048;
  static auto& known = *new LruCache<std::shared_ptr<const Traced>>(most_functions);
  if (auto found = known.find(key)) return {std::move(*found), std::move(captures)};
  const std::size_t listed = captures.buffers.size() + captures.scalars.size();
  Function function(inputs, body, std::move(captures));
  if (function.captures().buffers.size() + function.captures().scalars.size() != listed) {
    ir::reject(body.where(), "a cached function captures something that is not listed");
  }
  known.keep(key, function.traced_);
  return function;
}

unsigned Function::size() const { return traced_->size; }
bool Function::reports() const { return !traced_->code.messages.empty(); }
const std::vector<DType>& Function::result_types() const { return traced_->result_types; }
const Arguments& Function::captures() const { return *captures_; }
const std::vector<CaptureUse>& Function::capture_uses() const { return traced_->capture_uses; }
const Digest& Function::digest() const { return traced_->digest; }

bool Function::uses_input(std::size_t input) const {
  const ir::Function& code = traced_->code;
  // The inputs are the first nodes. A sink is given its positions signed, whether or not it uses them.
  const auto is_it = [&](ir::Id id) {
    return id == input || (code[id].op == ir::Op::Position && code[id].operands[0] == input);
  };
  return std::ranges::any_of(code.results, is_it) || code.any_node([&](const ir::Node& node) {
    return node.op != ir::Op::Position && std::ranges::any_of(node.operands, is_it);
  });
}

Tuple Function::operator()(const Tuple& inputs) const { return over_run({inputs})[0]; }

std::vector<Tuple> Function::over_run(const std::vector<Tuple>& inputs) const {
  const ir::Function& code = traced_->code;
  std::deque<Inliner> items;
  for (const Tuple& item : inputs) items.emplace_back(code, *captures_, item);
  for (const ir::Id id : code.body) {
    if (items.size() > 1 && is_at_first_input(code, code[id])) {
      merge_accesses(items, id, code[id]);
    } else if (items.size() > 1 && follows_shortcut(code[id])) {
      merge_long_forms(items, id, code[id]);
    } else {
      const std::size_t alike = items_alike(code, code[id]);
      for (std::size_t k = 0; k < items.size(); ++k) {
        if (k % alike == 0) static_cast<Rewriter&>(items[k]).replay(id);
        if (k % alike != 0) items[k].define(id, items[k - 1].value(id));
      }
    }
  }
  return map_list(items, [](const Inliner& item) { return item.results(); });
}

}  // namespace treadle
