// A binding is one array, though the buffers that share it may have different types. Its cells are u32 words, with two
// exceptions for the sake of atomics, which act on whole cells. If all its buffers have one type, and an atomic needs
// that type, so have the cells. Otherwise they are u64 if any atomic has 64 bits.
#include <map>

#include "base/lists.hpp"
#include "lang/rewriter.hpp"
#include "passes/binding/bindings.hpp"
#include "passes/legalization/exchange_loop.hpp"
#include "passes/passes.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::passes {
namespace {

/// Whether an atomic gives another result than the same one does on the unsigned bits.
bool depends_on_type(const ir::Node& node) {
  if (is_float(node.type)) return node.op == ir::Op::AtomicAdd;
  return is_signed(node.type) && (node.op == ir::Op::AtomicMin || node.op == ir::Op::AtomicMax);
}

/// What the accesses to one binding ask of it.
class BindingUse {
 public:
  void add(const ir::Node& access, DType item_type) {
    is_mixed_ |= item_type_.value_or(item_type) != item_type;
    item_type_ = item_type;
    needs_item_type_ |= depends_on_type(access);
    has_atomics64_ |= ir::is_atomic(access.op) && size_of(access.type) == 8;
    // A store of part of a word must not undo a neighbour's.
    is_atomic_ |= ir::is_atomic(access.op) || (access.op == ir::Op::Store && size_of(access.type) < 4);
  }

  bool is_atomic() const { return is_atomic_; }
  DType cell_type() const {
    if (needs_item_type_ && !is_mixed_) return *item_type_;
    return has_atomics64_ ? DType::U64 : DType::U32;
  }

 private:
  std::optional<DType> item_type_;
  bool is_mixed_ = false;
  bool needs_item_type_ = false;
  bool has_atomics64_ = false;
  bool is_atomic_ = false;
};

class WordBinder : public Rewriter {
 public:
  WordBinder(const ir::Function& function, const Target& target, const Variant& variant)
      : Rewriter(function), target_(target), variant_(variant) {}

 private:
  struct Binding {
    BindingUse use;
    std::uint32_t memory = 0;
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
        Binding& binding = entry->second;
        if (is_new) binding.memory = add_binding(number, source.memory_of(node));
        binding.use.add(node, source.memory_of(node).type);
        trace().function.memories[binding.memory].type = binding.use.cell_type();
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

  /// An access to whole cells. It takes an index and then values.
  static Tuple on_cells(ir::Op op, const Binding& binding, const Tuple& operands, unsigned lanes = 1) {
    const ir::Node node = {.op = op,
                           .type = binding.use.cell_type(),
                           .lanes = static_cast<std::uint8_t>(lanes),
                           .bounds = Bounds::Unchecked,
                           .immediate = binding.memory};
    if (!ir::is_store(op)) return trace().emit_lanes(node, operands);
    trace().emit(node, operands);
    return {};
  }

  /// An access to so many words from `word` on. Its values and its results are words.
  static Tuple on_words(ir::Op op, const Binding& binding, const Value<>& word, const Tuple& values,
                        unsigned words = 1) {
    const DType cell = binding.use.cell_type();
    const unsigned cell_words = size_of(cell) / 4;
    if (words < cell_words) return on_half_cell(op, binding, word, values);
    const Value<> first = cell_words == 1 ? word : word / cell_words;
    const unsigned cells = words / cell_words;
    const Tuple given = values.empty() ? values : unpack_words(values, cell, values.size() / cell_words);
    if (cells == 1 || (cells == 4 && !binding.use.is_atomic())) {
      return pack_words(on_cells(op, binding, joined({first}, given), cells));
    }
    Tuple loaded;
    for (unsigned k = 0; k < cells; ++k) {
      const Tuple operands = given.empty() ? Tuple{first + k} : Tuple{first + k, given[k]};
      loaded = joined(std::move(loaded), on_cells(op, binding, operands));
    }
    return pack_words(loaded);
  }

  /// One word of a 64-bit cell, which is written by exchanging the whole cell.
  static Tuple on_half_cell(ir::Op op, const Binding& binding, const Value<>& word, const Tuple& values) {
    const Value<> cell = word / 2;
    const Value<bool> is_high = word % 2 != 0;
    const auto half_of = [&](const Value<>& whole) {
      const Tuple halves = pack_words({whole});
      return select(is_high, halves[1], halves[0]);
    };
    Var<> seen(on_cells(ir::Op::AtomicLoad, binding, {cell})[0]);
    if (values.empty()) return {half_of(seen.get())};
    loop_([&] {
      const Value<> expected = seen.get();
      const Value<> half = after_update(op, half_of(expected), values);
      const Tuple former = pack_words({expected});
      const Tuple halves = {select(is_high, former[0], half), select(is_high, half, former[1])};
      const Value<> desired = unpack_words(halves, expected.type(), 1)[0];
      seen = on_cells(ir::Op::AtomicCompareExchange, binding, {cell, expected, desired})[0];
      if_(seen == expected, [] { break_(); });
    });
    return ir::is_store(op) ? Tuple{} : Tuple{half_of(seen.get())};
  }

  static Value<> after_update(ir::Op op, const Value<>& former, const Tuple& values) {
    if (ir::is_store(op) || op == ir::Op::AtomicExchange) return values[0];
    if (op == ir::Op::AtomicCompareExchange) return select(former == values[0], values[1], former);
    return lang::binary(ir::arithmetic_of(op), former, values[0], Where::current());
  }

  Tuple access(const ir::Node& node, const Binding& binding, const Value<std::uint32_t>& item) const {
    const unsigned item_bytes = size_of(source.memory_of(node).type);
    const Value<std::uint32_t> word = item_bytes < 4 ? item / (4 / item_bytes) : item * (item_bytes / 4);
    const Tuple given = sublist(operands(node), 1);
    if (size_of(node.type) < 4) {
      return part_of_word(node, binding, word, item * (8 * item_bytes) % 32, pack_words(given));
    }
    const bool is_cell = node.lanes == 1 && node.type == binding.use.cell_type();
    if (is_cell && size_of(node.type) == item_bytes) return on_cells(node.op, binding, joined({item}, given));

    const unsigned words = node.lanes * size_of(node.type) / 4;
    const auto on_items = [&](ir::Op op, const Tuple& values, DType type) {
      const Tuple loaded = on_words(op, binding, word, pack_words(values), words);
      return loaded.empty() ? loaded : unpack_words(loaded, type, node.lanes);
    };
    if (!depends_on_type(node)) return on_items(node.op, given, node.type);
    return {update_by_exchange(
        node, given[0], [&](ir::Op op, const Tuple& values) { return on_items(op, values, bits_type(node.type))[0]; })};
  }

  static Tuple part_of_word(const ir::Node& node, const Binding& binding, const Value<>& word, const Value<>& shift,
                            const Tuple& values) {
    if (node.op == ir::Op::Load) return unpack_words({on_words(node.op, binding, word, {})[0] >> shift}, node.type, 1);
    on_words(ir::Op::AtomicAnd, binding, word, {~(low_bits(bits_of(node.type)) << shift)});
    on_words(ir::Op::AtomicOr, binding, word, {values[0] << shift});
    return {};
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
