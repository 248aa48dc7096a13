#include "passes/tiles/pipeline_uses.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "passes/optimization/needed_nodes.hpp"

namespace treadle::passes {
namespace {

/// What the copy engine needs to know of a value.
struct ValueFacts {
  bool is_of_launch = false;  ///< It depends on parameters alone, so the host can compute it.
  int low_zeros = 0;          ///< So many of an integer's lowest bits are 0.
};

int low_zeros_of(const ir::Function& function, const ir::Node& node, const std::vector<ValueFacts>& facts) {
  const auto of = [&](std::size_t k) { return facts[node.operands[k]].low_zeros; };
  using enum ir::Op;
  switch (is_integer(node.type) ? node.op : Load) {
    case Constant: return std::countr_zero(node.immediate);
    case Cast:
    case Position:
    case Negate: return of(0);
    case Multiply: return std::min(of(0) + of(1), 64);
    case ShiftLeft: {
      const std::uint64_t distance = function.constant(node.operands[1]).value_or(Scalar()).bits % bits_of(node.type);
      return std::min(of(0) + static_cast<int>(distance), 64);
    }
    case And: return std::max(of(0), of(1));
    case Add:
    case Subtract:
    case Min:
    case Max: return std::min(of(0), of(1));
    case Select: return std::min(of(1), of(2));
    case For: return std::min(of(0), of(2));
    default: return 0;
  }
}

std::vector<ValueFacts> value_facts(const ir::Function& function) {
  using enum ir::Op;
  std::vector<ValueFacts> facts;
  for (const ir::Node& node : function.nodes) {
    const bool follows_operands = ir::info(node.op).kind == ir::OpKind::Arithmetic && is_integer(node.type) &&
                                  std::ranges::all_of(node.operands, [&](ir::Id id) { return facts[id].is_of_launch; });
    const bool is_given = node.op == Constant || node.op == Parameter || node.op == Size;
    facts.push_back({(is_given && is_integer(node.type)) || follows_operands, low_zeros_of(function, node, facts)});
  }
  return facts;
}

bool suits_engine(const ir::Function& function, const ir::Node& copy, const std::vector<ValueFacts>& facts,
                  const Variant& variant) {
  constexpr std::size_t most_axes = 5;
  const ir::Node& place = function[copy.operands[0]];
  const ir::Node& address = function[copy.operands[1]];
  const std::uint64_t rows = function[place.operands[3]].immediate;
  const std::uint64_t columns = function[place.operands[4]].immediate;
  const unsigned run = 16 / size_of(function.memory_of(copy).type);
  const Variant::Buffer& buffer = variant.buffers[function.memory_of(address).argument];
  const std::size_t axes = copy.operands.size() / 3 - 1;
  bool suits = buffer.aligned && !buffer.aliased && buffer.bindings == 1 && axes >= 2 && axes <= most_axes &&
               rows >= 8 && rows <= 256 && columns >= run && facts[address.operands[0]].is_of_launch &&
               facts[copy.operands.back()].low_zeros >= std::countr_zero(run);
  for (std::size_t k = 3; k < copy.operands.size(); k += 3)
    suits = suits && facts[copy.operands[k]].is_of_launch && facts[copy.operands[k + 1]].is_of_launch;
  return suits;
}

void find_ends(const ir::Function& function, const ir::Block& block, std::map<ir::Id, PipelineUse>& uses) {
  for (auto start = block.begin(); start != block.end(); ++start) {
    for (const ir::Block& inner : function[*start].blocks) find_ends(function, inner, uses);
    if (function[*start].op != ir::Op::StartPipeline) continue;
    const auto is_use = [&](const ir::Node& node) { return std::ranges::count(node.operands, *start) != 0; };
    auto last = std::prev(block.end());
    while (last != start && !function.contains(*last, is_use)) --last;
    PipelineUse& use = uses[*start];
    use.last_statement = *last;
    // A jump would leave the engine's copies in flight.
    if (std::any_of(start, std::next(last), [&](ir::Id id) { return function.jumps_out(id); }))
      use.suits_tensor_copies = false;
  }
}

}  // namespace

std::map<ir::Id, PipelineUse> pipeline_uses(const ir::Function& function, const Variant& variant) {
  using enum ir::Op;
  const std::vector<ValueFacts> facts = value_facts(function);
  const std::vector<ir::MemoryUse> memory_uses = ir::memory_uses(function);
  std::map<ir::Id, PipelineUse> uses;
  PipelineUse* filling = nullptr;
  for (ir::Id id = 0; id < function.nodes.size(); ++id) {
    const ir::Node& node = function[id];
    if (node.op == StartPipeline || node.op == TakeStage) {
      filling = &uses[node.op == TakeStage ? node.operands[0] : id];
    } else if (node.op == CommitStage) {
      filling = nullptr;
    } else if (node.op == TileCopy) {
      PipelineUse& use = uses[node.operands[2]];
      use.copies.push_back(id);
      // A barrier does not order the kernel's own stores to a buffer with the engine's reads of it.
      use.suits_tensor_copies &=
          suits_engine(function, node, facts, variant) && !memory_uses[function[node.operands[1]].immediate].written;
    } else if (filling != nullptr && ir::writes_memory(node.op)) {
      filling->suits_tensor_copies = false;
    }
  }
  find_ends(function, function.body, uses);
  return uses;
}

std::optional<std::vector<bool>> nodes_of_producer(const ir::Function& function, ir::Id start, const Variant& variant) {
  using enum ir::Op;
  // The roles part once, at the kernel's start, and so cannot take turns at several workgroups.
  if (variant.count_type || function.exact_count || !std::ranges::binary_search(function.body, start)) return {};
  std::vector<bool> needed =
      needed_nodes(function, [](ir::Op op) { return op == TileCopy || op == CommitStage || op == TakeStage; });
  const std::vector<ir::MemoryUse> uses = ir::memory_uses(function);
  for (ir::Id id = 0; id < function.nodes.size(); ++id) {
    const ir::Node& node = function[id];
    if (node.op == UniformLoad) return {};
    const bool is_constant_load =
        node.op == Load && function.memory_of(node).space != ir::Space::Shared && !uses[node.immediate].written;
    const bool is_of_threads = node.op == LocalIndex || node.op == GlobalIndex || node.op == SubgroupLane ||
                               (node.op >= Shuffle && node.op <= TileProduct);
    const bool reads_others = ir::is_access(node.op) && !is_constant_load && node.op != TilePlace &&
                              node.op != TileCopy && node.op != Address;
    if (needed[id] && (is_of_threads || reads_others)) return {};
  }
  return needed;
}

}  // namespace treadle::passes
