#include <algorithm>
#include <set>

#include "base/lists.hpp"
#include "ir/matrix_forms.hpp"
#include "ir/rules.hpp"
#include "lang/rewriter.hpp"
#include "passes/passes.hpp"
#include "passes/tiles/early_staging.hpp"
#include "passes/tiles/pipeline_uses.hpp"
#include "passes/tiles/products.hpp"
#include "passes/tiles/tensor_copies.hpp"
#include "treadle/lang/subgroups.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::passes {
namespace {

class TileLowering : public Rewriter {
 public:
  TileLowering(const ir::Function& function, const Target& target, const Variant& variant)
      : Rewriter(function),
        target_(target),
        variant_(variant),
        uses_(pipeline_uses(function, variant)),
        producer_nodes_(nodes_of_own_producer(variant)),
        to_stage_(products_to_stage(function, target)) {}

 private:
  struct TensorMap {
    Value<> address;
    Value<bool> is_valid;
  };

  bool uses_engine(const PipelineUse& use) const {
    return target_.matrices.warpgroups && use.suits_tensor_copies && !use.copies.empty();
  }

  // The producer's threads take registers, so they pay only where no second workgroup would fit anyway.
  std::optional<std::vector<bool>> nodes_of_own_producer(const Variant& variant) const {
    const bool is_alone = 2 * ir::bytes_in(source, ir::Space::Shared) > target_.shared_bytes && source.residents <= 1;
    if (uses_.size() != 1 || !uses_engine(uses_.begin()->second) || !is_alone ||
        source.workgroup_size != 2 * ir::warpgroup_threads) {
      return std::nullopt;
    }
    return nodes_of_producer(source, uses_.begin()->first, variant);
  }

  void rewrite_function() override {
    if (target_.matrices.warpgroups && source.workgroup_size >= ir::warpgroup_threads)
      team_leader_ = subgroup_shuffle(local_index(), 0);
    for (const auto& [start, use] : uses_) {
      if (!uses_engine(use)) continue;
      for (const ir::Id copy : use.copies) maps_.emplace(copy, tensor_map(source[copy]));
    }
    if (!producer_nodes_) return replay(source.body);
    const auto replay_as = [&](Role role) {
      role_ = role;
      replay(source.body);
    };
    handover_ = handover_of(uses_.begin()->first);
    split_roles(*handover_, [&] { replay_as(Role::Producer); }, [&] { replay_as(Role::Consumer); });
  }

  void replay(const ir::Block& block) override {
    for (const ir::Id id : block) {
      if (role_ == Role::Producer && !(*producer_nodes_)[id]) continue;
      for (auto [each, end] = to_stage_.equal_range(id); each != end && role_ != Role::Producer; ++each) {
        const ir::Node& node = source[each->second];
        const ScopedValue line(trace().pinned, node.where);
        staged_.insert_or_assign(each->second,
                                 tiles::Staged::copy_of(left_sides(node), left_items(node), false, node.where));
      }
      Rewriter::replay(id);
      for (const auto& [start, use] : uses_) {
        if (use.last_statement != id) continue;
        const ScopedValue line(trace().pinned, source[start].where);
        pipelines_.at(start)->finish();
      }
    }
  }

  void rewrite(ir::Id id, const ir::Node& node) override {
    switch (node.op) {
      case ir::Op::TileProduct: return define(id, product(id, node));
      case ir::Op::StartPipeline: pipelines_[id] = start_pipeline(id); return;
      case ir::Op::TileCopy: return pipelines_.at(node.operands[2])->copy(tile_copy(id, node));
      case ir::Op::CommitStage: return pipelines_.at(node.operands[0])->commit();
      case ir::Op::TakeStage: return pipelines_.at(node.operands[0])->take();
      case ir::Op::TilePlace: {
        Tuple inputs = operands(node);
        inputs[2] = stage_of(node);
        return copy(id, node, inputs);
      }
      default: copy(id, node);
    }
  }

  unsigned number(const ir::Node& node, std::size_t k) const {
    return static_cast<unsigned>(source[node.operands[k]].immediate);
  }
  tiles::Sides sides_of(const ir::Node& place) const { return {number(place, 3), number(place, 4)}; }

  tiles::Word stage_of(const ir::Node& place) const {
    return single_stages_.contains(place.immediate) ? tiles::Word(0) : tiles::Word(operand(place, 2));
  }
  tiles::Staged tile_at(const ir::Node& place, const tiles::Word& stage) const {
    return {InOut<>(trace().memory(place.immediate, Bounds::Unchecked)), sides_of(place), stage};
  }
  tiles::Staged tile_of(ir::Id place, bool is_transposed = false) const {
    const tiles::Staged tile = tile_at(source[place], stage_of(source[place]));
    return is_transposed ? tile.transposed() : tile;
  }

  tiles::Sides left_sides(const ir::Node& product) const {
    const auto [sides, depth] = shape_of_product(source, product);
    return {sides.rows, depth};
  }

  Tuple left_items(const ir::Node& product) const {
    const std::vector<ir::Id> items = sublist(product.operands, 3, product.operands.size() - product.lanes - 3);
    return tiles::Tile(left_sides(product), map_list(items, [&](ir::Id id) { return value(id); }), product.where)
        .items();
  }

  Tuple product(ir::Id id, const ir::Node& node) const {
    const unsigned flags = number(node, 1);
    const std::size_t first_sum = node.operands.size() - node.lanes;
    const tiles::Sides sides = shape_of_product(source, node).first;
    TileProduct product = {.sides = sides,
                           .a = {},
                           .a_items = {},
                           .b = tile_of(node.operands[2], (flags & ir::TileFactors::b_transposed) != 0),
                           .sums = tiles::Tile(sides, sublist(operands(node), first_sum), node.where).items(),
                           .starts_at_zero = std::ranges::all_of(sublist(node.operands, first_sum),
                                                                 [&](ir::Id sum) { return is_zero(sum); }),
                           .allows_tf32 = (flags & ir::TileFactors::allows_tf32) != 0,
                           .where = node.where,
                           .team_leader = team_leader_};
    if (source[node.operands[3]].op == ir::Op::TilePlace) {
      product.a = tile_of(node.operands[3], (flags & ir::TileFactors::a_transposed) != 0);
      if (product.a->sides() != left_sides(node)) ir::reject(node.where, "tile_multiply_add: the tiles do not align");
    } else if (staged_.contains(id)) {
      product.a = staged_.at(id);
    } else {
      product.a_items = left_items(node);
    }
    // Half of what is free, since later products may need some too.
    const std::uint64_t taken = ir::bytes_in(trace().function, ir::Space::Shared);
    return multiply_tiles(product, target_, (target_.shared_bytes - std::min(taken, target_.shared_bytes)) / 2);
  }

  bool is_zero(ir::Id id) const {
    const ir::Node& node = source[id];
    return node.op == ir::Op::Cast ? is_zero(node.operands[0]) : node.op == ir::Op::Constant && node.immediate == 0;
  }

  bool is_for_pair(const ir::Node& copy) const {
    const auto is_its_ring = [&](ir::Id place) { return source[place].immediate == copy.immediate; };
    return producer_nodes_ && number(source[copy.operands[0]], 3) >= 16 &&
           std::ranges::any_of(sublist(source[copy.operands[2]].operands, 1), is_its_ring);
  }

  Handover handover_of(ir::Id start) const {
    const std::vector<ir::Id>& copies = uses_.at(start).copies;
    Value<bool> has_maps = true;
    for (const ir::Id copy : copies) has_maps = has_maps && maps_.at(copy).is_valid;
    return {number(source[start], 0), has_maps,
            std::ranges::any_of(copies, [&](ir::Id id) { return is_for_pair(source[id]); })};
  }

  std::unique_ptr<LoweredPipeline> start_pipeline(ir::Id start) {
    const PipelineUse& use = uses_.at(start);
    const unsigned stages = number(source[start], 0);
    if (uses_engine(use)) return pipeline_of_tensor_copies(handover_ ? *handover_ : handover_of(start), role_);
    if (!pipelines_through_registers(target_)) return pipeline_of_async_copies(stages, Unroll::Always);
    std::vector<FilledTile> filled;
    for (const ir::Id id : use.copies) {
      const ir::Node& copy = source[id];
      if (!single_stages_.insert(copy.immediate).second) continue;
      trace().function.memories[copy.immediate].count /= stages;
      filled.push_back({tile_at(source[copy.operands[0]], 0), buffer_of(copy),
                        variant_.buffers[source.memory_of(source[copy.operands[1]]).argument].aligned});
    }
    return pipeline_through_registers(stages, filled);
  }

  /// The nodes of a copy's offset, and of each axis's length and stride.
  std::vector<ir::Id> layout_nodes(const ir::Node& copy) const {
    std::vector<ir::Id> nodes = {source[copy.operands[1]].operands[0]};
    for (std::size_t k = 3; k < copy.operands.size(); k += 3)
      nodes.insert(nodes.end(), {copy.operands[k], copy.operands[k + 1]});
    return nodes;
  }
  lang::TensorLayout layout_of(const ir::Node& copy) const {
    return lang::TensorLayout(map_list(layout_nodes(copy), [&](ir::Id id) { return value(id); }));
  }
  lang::MemoryRef buffer_of(const ir::Node& copy) const { return trace().memory(source[copy.operands[1]].immediate); }

  TileCopy tile_copy(ir::Id id, const ir::Node& node) const {
    const auto map = maps_.find(id);
    return {tile_of(node.operands[0]),
            buffer_of(node),
            layout_of(node),
            make_list(node.operands.size() / 3 - 1, [&](std::size_t axis) { return operand(node, 3 * axis + 5); }),
            map == maps_.end() ? Value<>() : map->second.address,
            is_for_pair(node)};
  }

  /// Computes a value that depends on parameters alone, ahead of its place. Gives a hash of how it is computed.
  Digest replay_early(ir::Id id) {
    if (const auto known = early_.find(id); known != early_.end()) return known->second;
    const ir::Node& node = source[id];
    Digest digest;
    digest.add(static_cast<unsigned>(node.op)).add(static_cast<unsigned>(node.type)).add(node.immediate);
    for (const ir::Id used : node.operands) digest.add(replay_early(used).hex());
    Rewriter::replay(id);
    return early_[id] = digest;
  }

  /// Copies of one tensor share a map, since each is an argument that the host makes for every launch.
  TensorMap tensor_map(const ir::Node& copy) {
    const tiles::Sides sides = sides_of(source[copy.operands[0]]);
    Digest key;
    key.add(source[copy.operands[1]].immediate).add(sides.rows).add(sides.columns).add(is_for_pair(copy) ? 1 : 0);
    for (const ir::Id id : layout_nodes(copy)) key.add(replay_early(id).hex());
    if (const auto known = distinct_maps_.find(key.hex()); known != distinct_maps_.end()) return known->second;
    const ScopedValue line(trace().pinned, copy.where);
    const auto [address, is_valid] = tensor_map_of(buffer_of(copy), layout_of(copy), sides, is_for_pair(copy));
    return distinct_maps_.emplace(key.hex(), TensorMap{address, is_valid}).first->second;
  }

  const Target& target_;
  const Variant& variant_;
  const std::map<ir::Id, PipelineUse> uses_;
  const std::optional<std::vector<bool>> producer_nodes_;  ///< If the producer is a thread of its own.
  const std::multimap<ir::Id, ir::Id> to_stage_;
  Value<> team_leader_;
  Role role_ = Role::Both;
  std::optional<Handover> handover_;        ///< Of the pipeline that has such a producer.
  std::map<ir::Id, tiles::Staged> staged_;  ///< The left factors of to_stage_, by product.
  std::map<ir::Id, std::unique_ptr<LoweredPipeline>> pipelines_;
  std::set<std::uint64_t> single_stages_;  ///< The memories of pipelines that hold their other stages in registers.
  std::map<ir::Id, TensorMap> maps_;       ///< By copy.
  std::map<std::string, TensorMap> distinct_maps_;
  std::map<ir::Id, Digest> early_;
};

}  // namespace

ir::Function lower_tiles(ir::Function function, const Target& target, const Variant& variant) {
  const auto is_lowered = [](const ir::Node& node) {
    return node.op == ir::Op::TileProduct || node.op == ir::Op::StartPipeline;
  };
  if (!function.any_node(is_lowered)) return function;
  // A pipeline's tiles were traced as loads too, which most kernels do not use.
  remove_dead_code(function);
  function = TileLowering(function, target, variant).run();
  remove_dead_code(function);
  return function;
}

}  // namespace treadle::passes
