#include <map>

#include "base/lists.hpp"
#include "lang/rewriter.hpp"
#include "passes/binding/bindings.hpp"
#include "passes/legalization/exchange_loop.hpp"
#include "passes/passes.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::passes {
namespace {

class WordBinder : public Rewriter {
 public:
  WordBinder(const ir::Function& function, const Target& target, const Variant& variant)
      : Rewriter(function), target_(target), variant_(variant) {}

 private:
  struct Binding {
    std::uint32_t memory = 0;
    bool atomic = false;
  };

  bool is_buffer_access(const ir::Node& node) const {
    return ir::is_access(node.op) && source.memory_of(node).space == ir::Space::Buffer;
  }

  std::uint32_t add_binding(std::uint16_t number, const ir::Memory& buffer) const {
    const bool holds_it_alone =
        std::ranges::count(variant_.bindings, number) == 1 && variant_.buffers[buffer.argument].bindings == 1;
    return trace().add_memory({.argument = number, .aliased = false, .name = holds_it_alone ? buffer.name : ""}).memory;
  }

  void rewrite_function() override {
    for (const ir::Node& node : source.nodes) {
      if (!is_buffer_access(node)) continue;
      for (const std::uint16_t number : bindings_of(source.memory_of(node), variant_)) {
        const auto [entry, is_new] = bindings_.try_emplace(number);
        if (is_new) entry->second.memory = add_binding(number, source.memory_of(node));
        // A store of part of a word must not undo a neighbour's.
        entry->second.atomic |= ir::is_atomic(node.op) || (node.op == ir::Op::Store && size_of(node.type) < 4);
      }
    }
    replay(source.body);
  }

  void rewrite(ir::Id id, const ir::Node& node) override {
    if (!is_buffer_access(node)) return copy(id, node);
    const ir::Memory& memory = source.memory_of(node);
    const Value<> position = position_in_segments(memory, operand(node, 0));
    const std::vector<std::uint16_t> numbers = bindings_of(memory, variant_);
    if (numbers.size() == 1) return define(id, access(node, bindings_[numbers[0]], cast<std::uint32_t>(position)));

    const std::uint64_t segment_items = target_.binding.segment_bytes / size_of(memory.type);
    define(id, access_in_segment(node, position, segment_items, numbers.size(), [&](unsigned k, const Value<>& item) {
             return access(node, bindings_[numbers[k]], cast<std::uint32_t>(item));
           }));
  }

  static Tuple emit(ir::Op op, const Binding& binding, const Tuple& operands, unsigned lanes = 1) {
    const ir::Node node = {
        .op = op, .lanes = static_cast<std::uint8_t>(lanes), .bounds = Bounds::Unchecked, .immediate = binding.memory};
    if (!ir::is_store(op)) return trace().emit_lanes(node, operands);
    trace().emit(node, operands);
    return {};
  }

  Tuple access(const ir::Node& node, const Binding& binding, const Value<std::uint32_t>& item) const {
    const unsigned item_bytes = size_of(source.memory_of(node).type);
    const Value<std::uint32_t> word = item_bytes < 4 ? item / (4 / item_bytes) : item * (item_bytes / 4);
    const Tuple values = pack_words(sublist(operands(node), 1));
    if (size_of(node.type) < 4) return part_of_word(node, binding, word, item * (8 * item_bytes) % 32, values);
    if (is_signed(node.type) && (node.op == ir::Op::AtomicMin || node.op == ir::Op::AtomicMax)) {
      return {signed_extreme(node, binding, word)};
    }

    const unsigned words = node.lanes * size_of(node.type) / 4;
    Tuple loaded;
    if (words == 1 || (words == 4 && !binding.atomic)) {
      loaded = emit(node.op, binding, joined({word}, values), words);
    } else {
      for (unsigned k = 0; k < words; ++k) {
        const Tuple operands = values.empty() ? Tuple{word + k} : Tuple{word + k, values[k]};
        loaded = joined(std::move(loaded), emit(node.op, binding, operands));
      }
    }
    return loaded.empty() ? loaded : unpack_words(loaded, node.type, node.lanes);
  }

  static Tuple part_of_word(const ir::Node& node, const Binding& binding, const Value<>& word, const Value<>& shift,
                            const Tuple& values) {
    if (node.op == ir::Op::Load) return unpack_words({emit(node.op, binding, {word})[0] >> shift}, node.type, 1);
    emit(ir::Op::AtomicAnd, binding, {word, ~(low_bits(bits_of(node.type)) << shift)});
    emit(ir::Op::AtomicOr, binding, {word, values[0] << shift});
    return {};
  }

  // A binding's words are unsigned, and so are its own atomic minimum and maximum.
  Value<> signed_extreme(const ir::Node& node, const Binding& binding, const Value<>& word) const {
    return update_by_exchange(node, operand(node, 1), [&](ir::Op op, const Tuple& values) {
      return emit(op, binding, joined({word}, values))[0];
    });
  }

  const Target& target_;
  const Variant& variant_;
  std::map<std::uint16_t, Binding> bindings_;
};

}  // namespace

ir::Function bind_words(const ir::Function& function, const Target& target, const Variant& variant) {
  return WordBinder(function, target, variant).run();
}

}  // namespace treadle::passes
