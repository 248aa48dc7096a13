#include "base/lists.hpp"
#include "base/text.hpp"
#include "lang/rewriter.hpp"
#include "passes/optimization/memory_size.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

class AccessShaper : public Rewriter {
 public:
  AccessShaper(const ir::Function& function, const Target& target, const Variant& variant)
      : Rewriter(function), target_(target), variant_(variant) {}

 private:
  DType item_type(const ir::Node& node) const { return ir::stored_type(source.memory_of(node).type); }

  void rewrite(ir::Id id, const ir::Node& node) override {
    if (!ir::is_access(node.op) || ir::is_special_access(node.op) || (node.lanes == 1 && node.type == item_type(node)))
      return copy(id, node);
    const Value<>& index = operand(node, 0);
    const unsigned items = source.items_of(node);
    if (target_.is_interpreted()) {
      check(index % items == 0, concat(node.where, ": an unchecked run starts at an index that is not aligned"));
    }
    if (!moves_words(node)) return define(id, by_items(node));
    if (node.bounds == Bounds::Unchecked) return define(id, by_words(node));

    TupleVar loaded(constants(std::vector(ir::is_store(node.op) ? 0 : node.lanes, Scalar(node.type, 0))));
    if_(index + (items - 1) < memory_size(node.immediate, index.type()), [&] {
      loaded.set(by_words(node));
    }).else_([&] { loaded.set(by_items(node)); });
    define(id, loaded.get());
  }

  bool moves_words(const ir::Node& node) const {
    const ir::Memory& memory = source.memory_of(node);
    // A C compiler joins four loads of bytes into one only after it has given up vectorising their loop.
    if (target_.tuning.vectorizes_loops) {
      return node.op == ir::Op::Load && memory.space == ir::Space::Buffer &&
             size_of(node.type) > size_of(item_type(node));
    }
    if (memory.space == ir::Space::Shared) {
      return target_.instructions.shared_vectors && memory.type == DType::U32 && node.bounds == Bounds::Unchecked &&
             !ir::is_atomic(node.op);
    }
    const bool atomic_as_words = target_.instructions.vector_atomics && size_of(node.type) == 4;
    return target_.instructions.vector_accesses && memory.space == ir::Space::Buffer &&
           variant_.buffers[memory.argument].aligned && node.lanes * size_of(node.type) >= 4 &&
           (!ir::is_atomic(node.op) || atomic_as_words);
  }

  /// Emits `piece` until `count` values are moved, and gives those loaded.
  Tuple in_pieces(const ir::Node& node, const ir::Node& piece, unsigned count, const Tuple& stored) const {
    Tuple loaded;
    for (unsigned k = 0; k < count; k += piece.lanes) {
      const Value<> index = operand(node, 0) + k * size_of(piece.type) / size_of(item_type(node));
      if (ir::is_store(node.op)) {
        trace().emit(piece, joined({index}, sublist(stored, k, piece.lanes)));
      } else {
        loaded = joined(std::move(loaded), trace().emit_lanes(piece, {index}));
      }
    }
    return loaded;
  }

  Tuple by_items(const ir::Node& node) const {
    ir::Node piece = bare(node);
    piece.type = item_type(node);
    piece.lanes = 1;
    const Tuple stored = sublist(operands(node), 1);
    const unsigned items = source.items_of(node);
    const bool stores_words = node.type != piece.type && !stored.empty();
    const Tuple loaded = in_pieces(node, piece, items, stores_words ? unpack_words(stored, piece.type, items) : stored);
    return node.type == piece.type ? loaded : pack_words(loaded);
  }

  Tuple by_words(const ir::Node& node) const {
    const unsigned words = node.lanes * size_of(node.type) / 4;
    ir::Node piece = bare(node);
    piece.type = DType::U32;
    piece.lanes = static_cast<std::uint8_t>(std::min(words, target_.tuning.vectorizes_loops ? 1U : 4U));
    piece.bounds = Bounds::Unchecked;
    const Tuple loaded = in_pieces(node, piece, words, pack_words(sublist(operands(node), 1)));
    return loaded.empty() ? loaded : unpack_words(loaded, node.type, node.lanes);
  }

  const Target& target_;
  const Variant& variant_;
};

}  // namespace

ir::Function shape_accesses(const ir::Function& function, const Target& target, const Variant& variant) {
  return AccessShaper(function, target, variant).run();
}

}  // namespace treadle::passes
