#include "array/schedule/graph_key.hpp"

#include <algorithm>

#include "array/schedule/small_steps.hpp"

namespace treadle::lazy {
namespace {

constexpr std::uint32_t most_keyed_nodes = 4096;
constexpr std::size_t most_keyed_readers = 256;  ///< Of one node.

std::uint64_t packed_bits(std::initializer_list<bool> flags) {
  std::uint64_t bits = 0;
  for (const bool flag : flags) bits = bits << 1 | (flag ? 1 : 0);
  return bits;
}

std::uint64_t code_of(ItemType type) { return static_cast<std::uint64_t>(type.part) << 1 | (type.is_complex ? 1 : 0); }

class KeyBuilder {
 public:
  explicit KeyBuilder(Slots& slots) : slots_(slots) {}

  GraphKey run(std::span<const NodePtr> targets) {
    for (const NodePtr& target : targets) digest_.add(slots_.of(target).number);
    digest_.add(targets.size());
    describe_new_nodes();
    const bool has_watched = !watched_.empty();
    while (!watched_.empty() && slots_.size() <= most_keyed_nodes) {
      Node& next = *watched_.back();
      if (next.readers.are_more_than(most_keyed_readers)) break;
      watched_.pop_back();
      describe_readers(next);
      describe_new_nodes();
    }
    // The scheduler takes a node with an extra owner for one that the program still needs. So hold only those that no
    // node of the graph keeps alive.
    std::erase_if(outsiders_, [&](const NodePtr& node) { return tally_of(slots_.of(node)).edges != 0; });
    if (!watched_.empty() || slots_.size() > most_keyed_nodes) return {std::nullopt, std::move(outsiders_)};
    describe_outside_owners();
    if (has_watched) describe_order_of_recording();
    return {digest_, std::move(outsiders_)};
  }

 private:
  struct Tally {
    long edges = 0;  ///< From nodes of the graph.
    bool is_watched = false;
  };

  Tally& tally_of(Slot slot) {
    if (tallies_.size() <= slot.number) tallies_.resize(std::max<std::size_t>(2 * slot.number, 32));
    return tallies_[slot.number];
  }

  void add_edge(const NodePtr& node) {
    const Slot slot = slots_.of(node);
    digest_.add(slot.number);
    if (slot) ++tally_of(slot).edges;
  }

  void add_weak_edge(const NodePtr& node) {
    const std::uint32_t known = slots_.size();
    digest_.add(slots_.of(node).number);
    if (slots_.size() != known) outsiders_.push_back(node);
  }

  /// The scheduler may search this node's readers.
  void watch(Node& node) {
    if (!std::exchange(tally_of(slots_.of(node)).is_watched, true)) watched_.push_back(&node);
  }

  void describe_new_nodes() {
    for (; described_ < slots_.size(); ++described_) describe(slots_[{described_}]);
  }

  void describe(Node& node) {
    const bool is_wide = node.number && is_wide_index(node.number->real);
    const std::uint64_t flags =
        packed_bits({node.handles > 0, node.is_counted(), node.may_fail, node.shared, node.writes_through,
                     node.was_computed, node.growth.follows_stage, is_wide});
    digest_.add(static_cast<std::uint64_t>(node.kind) | code_of(node.type) << 4 | flags << 12 |
                node.operands.size() << 20 | std::uint64_t{node.growth.weight} << 40);
    digest_.add(node.size);
    add_edge(node.count);
    if (node.count) digest_.add(node.extent());
    for (const NodePtr& operand : node.operands) add_edge(operand);
    if (node.bytes() >= large_bytes && node.handles == 0) watch(node);
    switch (node.kind) {
      // A schedule keeps its formulas alive, so no other takes the address.
      case Kind::Map: digest_.add(reinterpret_cast<std::uintptr_t>(node.formula.get())); break;
      case Kind::Update: watch(*node.operands[0]); [[fallthrough]];
      case Kind::View: describe(node.layout); break;
      case Kind::Output: digest_.add(node.output); break;
      case Kind::Stage: describe_stage(node); break;
      default: break;
    }
  }

  void describe(const ArrayLayout& layout) {
    digest_.add(layout.offset).add(layout.shape.size());
    for (std::size_t axis = 0; axis < layout.shape.size(); ++axis)
      digest_.add(layout.shape[axis]).add(layout.strides[axis]);
  }

  void describe_stage(const Node& node) {
    const PendingStage& pending = *node.pending;
    const Stage& stage = pending.stage;
    digest_.add(
        packed_bits({stage.takes_filter, stage.writes_to_sink, stage.keeps_count, stage.reduction.has_value()}));
    digest_.add(stage.overwrites_input).add(stage.source_copies).add(stage.own_bindings);
    digest_.add(pending.sources.size()).add(stage.outputs.size());
    for (const PendingStage::SourcePart& part : pending.sources) digest_.add(part.arrays << 1 | (part.counted ? 1 : 0));
    for (const Stage::Output& output : stage.outputs) digest_.add(code_of(output.type));
    if (stage.reduction) {
      for (const std::uint64_t side : stage.reduction->axis.shape) digest_.add(side);
    }
    for (const std::weak_ptr<Node>& output : pending.outputs) add_weak_edge(output.lock());
    for (const NodePtr& input : inputs_of(node).first(stage.overwrites_input)) watch(*input);
  }

  // This follows readers as far as readers_to_run() can.
  void describe_readers(Node& node) {
    const std::vector<NodePtr> readers = node.readers.alive();
    digest_.add(readers.size()).add(node.stored_bytes);
    for (const NodePtr& reader : readers) {
      add_weak_edge(reader);
      if (reader->handles == 0 && reader->kind != Kind::Update) watch(*reader);
    }
  }

  /// An epilogue also stores the intermediate results that something outside the graph needs.
  void describe_outside_owners() {
    for (Slot slot = {0}; slot.number < slots_.size(); ++slot.number) {
      const Node& node = slots_[slot];
      const bool is_pending = node.kind != Kind::Stored && node.kind != Kind::Constant;
      if (is_pending && node.weak_from_this().use_count() > tally_of(slot).edges) digest_.add(slot.number);
    }
  }

  void describe_order_of_recording() {
    std::vector<std::pair<std::uint64_t, std::uint32_t>> pending;
    for (Slot slot = {0}; slot.number < slots_.size(); ++slot.number) {
      const Node& node = slots_[slot];
      if (node.kind != Kind::Stored && node.kind != Kind::Constant) pending.emplace_back(node.serial, slot.number);
    }
    std::ranges::sort(pending);
    digest_.add(pending.size());
    for (const auto& [serial, number] : pending) digest_.add(number);
  }

  Slots& slots_;
  Digest digest_;
  std::uint32_t described_ = 0;
  std::vector<Tally> tallies_;
  std::vector<Node*> watched_;
  std::vector<NodePtr> outsiders_;
};

}  // namespace

GraphKey key_of_graph(std::span<const NodePtr> targets, Slots& slots) { return KeyBuilder(slots).run(targets); }

}  // namespace treadle::lazy
