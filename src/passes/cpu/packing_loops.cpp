#include "passes/cpu/packing_loops.hpp"

#include <algorithm>

namespace treadle::passes {
namespace {

using enum ir::Op;

/// Notes a Store and the Write after it, if they have the form.
bool add_pair(const ir::Function& function, ir::Id store, ir::Id write, Packing& packing) {
  const ir::Id index = function[store].operands[0];
  const ir::Id sum = function[write].operands[1];
  if (function[index].op != Read || function[index].operands[0] != function[write].operands[0]) return false;
  const std::vector<ir::Id>& terms = function[sum].operands;
  if (function[sum].op != Add || std::ranges::count(terms, index) != 1) return false;
  const ir::Node& step = function[terms[terms[0] == index ? 1 : 0]];
  const bool counts_one = step.op == Select && function.constant(step.operands[1]) == Scalar(1U) &&
                          function.constant(step.operands[2]) == Scalar(0U);
  if (!counts_one || step.operands[0] > store) return false;
  packing.conditions[store] = packing.conditions[write] = step.operands[0];
  packing.counts.insert({index, sum});
  return true;
}

}  // namespace

std::optional<Packing> find_packing(const ir::Function& function, const LaneShapes& shapes, unsigned lane_bytes) {
  const ir::Block& body = function[shapes.loop].blocks[0];
  Packing packing;
  std::vector<ir::Id> open_stores;
  for (const ir::Id id : body) {
    const ir::Node& node = function[id];
    if (!node.blocks.empty() || ir::is_atomic(node.op) || ir::is_jump(node.op)) return std::nullopt;
    if (node.op == Store && size_of(node.type) != lane_bytes) return std::nullopt;
    if (node.op == Store) open_stores.push_back(id);
    if (node.op != Write || node.operands[0] > shapes.loop) continue;
    if (open_stores.size() != 1 || !add_pair(function, open_stores[0], id, packing)) return std::nullopt;
    open_stores.clear();
  }
  const auto is_count = [&](ir::Id id) { return packing.counts.contains(id); };
  const auto needs_count_in_lanes = [&](ir::Id id) {
    const ir::Node& node = function[id];
    if (node.op == Store) return is_count(node.operands[1]);
    if (is_count(id) || packing.conditions.contains(id)) return false;
    const bool reads_count = node.op == Read && node.operands[0] < shapes.loop && shapes[id].is_varying();
    return reads_count || std::ranges::any_of(node.operands, is_count);
  };
  return open_stores.empty() && std::ranges::none_of(body, needs_count_in_lanes) ? std::optional(packing)
                                                                                 : std::nullopt;
}

}  // namespace treadle::passes
