// Eight rows that are read at once must lie in different banks of Shared memory, and there are two ways to that.
//
// Most tiles are swizzled as Hopper's instructions require: they are cut into panels of columns, and the runs of 16
// bytes in each row of a panel are shuffled by the row's number. Cooperative matrices need one stride between rows, so
// their tiles have a run of padding after each row instead.
#include <algorithm>

#include "base/lists.hpp"
#include "ir/matrix_forms.hpp"
#include "ir/rules.hpp"
#include "lang/rewriter.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

struct TileLayout {
  unsigned rows = 0;  ///< 0 if the memory holds no tile.
  unsigned columns = 0;
  bool has_one_stride = false;
  bool is_padded = false;
  bool is_read_by_warpgroups = false;
  bool is_read_by_threads = false;
  bool is_filled_by_engine = false;
  /// If every store fills whole words, narrow items are held as words, so that runs move as vectors.
  unsigned items_a_word = 1;
};

std::vector<TileLayout> choose_layouts(const ir::Function& function, const Target& target) {
  using enum ir::Op;
  std::vector<TileLayout> layouts(function.memories.size());
  std::vector<bool> may_pack(layouts.size(), target.execution == Execution::Parallel);
  for (const ir::Node& node : function.nodes) {
    if (!ir::is_access(node.op)) continue;
    TileLayout& layout = layouts[node.immediate];
    if (node.op == TilePlace) {
      const auto side = [&](std::size_t k) { return static_cast<unsigned>(function[node.operands[k]].immediate); };
      if (layout.rows != 0 && (layout.rows != side(3) || layout.columns != side(4)))
        ir::reject(node.where, "tile_place: one memory holds tiles of one shape");
      layout.rows = side(3);
      layout.columns = side(4);
      continue;
    }
    layout.has_one_stride |= node.op == CooperativeLoad || node.op == CooperativeStore;
    layout.is_read_by_warpgroups |= node.op == SharedAddress;
    layout.is_read_by_threads |= node.op == Load || ir::is_matrix_op(node.op);
    layout.is_filled_by_engine |= node.op == TensorCopy;
    const ir::Node& index = function[node.operands[0]];
    const bool fills_words = node.op != Store || node.lanes * size_of(node.type) >= 4;
    const bool is_emulated = ir::is_matrix_op(node.op) && !target.has_tensor_cores;
    if (index.op != TilePlace || index.immediate != node.immediate || !fills_words || is_emulated ||
        node.op == UniformLoad || node.bounds != Bounds::Unchecked) {
      may_pack[node.immediate] = false;
    }
  }

  for (std::size_t k = 0; k < layouts.size(); ++k) {
    TileLayout& layout = layouts[k];
    const ir::Memory& memory = function.memories[k];
    const unsigned size = size_of(memory.type);
    if (may_pack[k] && size < 4 && memory.type != DType::Bool && layout.columns * size >= 16)
      layout.items_a_word = 4 / size;
    layout.is_padded = layout.has_one_stride;
  }
  return layouts;
}

class LayoutAssignment : public Rewriter {
 public:
  LayoutAssignment(const ir::Function& function, std::vector<TileLayout> layouts)
      : Rewriter(function), layouts_(std::move(layouts)) {}

 private:
  using Word = Value<std::uint32_t>;

  void rewrite_function() override {
    for (std::size_t k = 0; k < layouts_.size(); ++k) {
      ir::Memory& memory = trace().function.memories[k];
      if (layouts_[k].is_padded) memory.count += memory.count / layouts_[k].columns * (16 / size_of(memory.type));
      memory.count /= layouts_[k].items_a_word;
      if (layouts_[k].items_a_word > 1) memory.type = DType::U32;
    }
    replay(source.body);
  }

  // A warpgroup's product sees a thread's stores only after a fence. That waits for all its accesses, so there is just
  // one after each series of them. What copy_async() brings needs none, as in FlashAttention-3's paged keys.
  void replay(const ir::Block& block) override {
    bool has_stored = false;
    const auto fence = [&] {
      if (std::exchange(has_stored, false)) trace().emit({.op = ir::Op::AsyncFence});
    };
    for (const ir::Id id : block) {
      const ir::Node& node = source[id];
      if (node.op == ir::Op::Barrier || ir::info(node.op).kind == ir::OpKind::Control) fence();
      if (gives_up_stage(node) && has_loads_from_stages()) trace().emit({.op = ir::Op::AsyncFence});
      Rewriter::replay(id);
      has_stored |= node.op == ir::Op::Store && layouts_[node.immediate].is_read_by_warpgroups;
    }
    fence();
  }

  bool gives_up_stage(const ir::Node& node) const {
    if (node.op != ir::Op::StageBarrier) return false;
    const auto action = static_cast<ir::StageAction>(source[node.operands[1]].immediate);
    return action == ir::StageAction::ArriveAsTeam || action == ir::StageAction::ArriveInPair;
  }

  /// Without a fence, the copy engine could overtake those.
  bool has_loads_from_stages() const {
    return std::ranges::any_of(layouts_,
                               [](const TileLayout& one) { return one.is_filled_by_engine && one.is_read_by_threads; });
  }

  void rewrite(ir::Id id, const ir::Node& node) override {
    if (node.op == ir::Op::TilePlace) return define(id, place(node));
    if (node.op == ir::Op::CooperativeLoad || node.op == ir::Op::CooperativeStore) {
      Tuple inputs = operands(node);
      inputs[1] = Word(row_stride(node));
      return copy(id, node, inputs);
    }
    const bool moves_items = node.op == ir::Op::Load || node.op == ir::Op::Store;
    if (!moves_items || layouts_[node.immediate].items_a_word == 1 || node.type == DType::U32) return copy(id, node);
    move_as_words(id, node);
  }

  std::uint32_t row_stride(const ir::Node& access) const {
    const TileLayout& layout = layouts_[access.immediate];
    return layout.columns / layout.items_a_word +
           (layout.is_padded ? 16 / size_of(trace().function.memory_of(access).type) : 0);
  }

  Word place(const ir::Node& node) const {
    const TileLayout& layout = layouts_[node.immediate];
    const unsigned size = size_of(trace().function.memory_of(node).type);
    const unsigned run = 16 / size;
    const unsigned columns = layout.columns / layout.items_a_word;
    const Word row = operand(node, 0);
    const Word column = operand(node, 1) / layout.items_a_word;
    const Word first_row = operand(node, 2) * layout.rows;
    if (layout.has_one_stride) return (first_row + row) * row_stride(node) + column;
    const unsigned panel = std::min(columns, ir::tile_panel_bytes / size);
    const unsigned runs = std::max(panel / run, 1U);
    const Word shuffled = (column % panel) ^ (row / (8 / runs) % runs * run);
    return first_row * columns + column / panel * (layout.rows * panel) + row * panel + shuffled;
  }

  void move_as_words(ir::Id id, const ir::Node& node) {
    const unsigned items_a_word = layouts_[node.immediate].items_a_word;
    ir::Node access = bare(node);
    access.type = DType::U32;
    access.lanes = std::max(node.lanes / items_a_word, 1U);
    if (node.op == ir::Op::Store)
      return copy(id, access, joined({operand(node, 0)}, pack_words(sublist(operands(node), 1))));
    Tuple words = trace().emit_lanes(access, {operand(node, 0)});
    if (node.lanes < items_a_word)
      words = {words[0] >> (operand(source[node.operands[0]], 1) % items_a_word * bits_of(node.type))};
    define(id, unpack_words(words, node.type, node.lanes));
  }

  const std::vector<TileLayout> layouts_;
};

}  // namespace

ir::Function assign_tile_layouts(ir::Function function, const Target& target) {
  if (!function.any_node([](const ir::Node& node) { return node.op == ir::Op::TilePlace; })) return function;
  std::vector<TileLayout> layouts = choose_layouts(function, target);
  ir::Function padded = LayoutAssignment(function, layouts).run();
  if (std::ranges::none_of(layouts, &TileLayout::is_padded) ||
      ir::bytes_in(reuse_shared_memory(padded), ir::Space::Shared) <= target.shared_bytes) {
    return padded;
  }
  // Padding is only for speed, and must not cost a kernel its place on the device.
  for (TileLayout& layout : layouts) layout.is_padded = false;
  return LayoutAssignment(function, layouts).run();
}

}  // namespace treadle::passes
