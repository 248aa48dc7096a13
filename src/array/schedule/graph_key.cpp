#include "array/schedule/graph_key.hpp"

#include <algorithm>

#include "array/schedule/small_steps.hpp"

namespace treadle::lazy {
namespace {

constexpr std::uint32_t most_keyed_nodes = 4095;
constexpr std::size_t most_keyed_readers = 256;  ///< Of one node.

template <class... Flags>
std::uint64_t packed_bits(const Flags&... flags) {
  std::uint64_t bits = 0;
  return ((bits = bits << 1 | (flags ? 1 : 0)), ...);
}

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
    long edges = 0;                  ///< From nodes of the graph.
    const NodePtr* owner = nullptr;  ///< One of those.
    bool is_watched = false;
  };

  Tally& tally_of(Slot slot) {
    if (tallies_.size() <= slot.number) tallies_.resize(std::max<std::size_t>(2 * slot.number, 32));
    return tallies_[slot.number];
  }

  void add_edge(const NodePtr& node) {
    const Slot slot = slots_.of(*node);
    digest_.add(slot.number);
    Tally& tally = tally_of(slot);
    ++tally.edges;
    tally.owner = &node;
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
    const bool is_wide = node.is_constant && is_wide_index(node.number().real);
    const std::uint64_t flags =
        packed_bits(node.handles > 0, node.is_counted(), node.may_fail, node.shared, node.writes_through,
                    node.was_computed, node.count != nullptr, node.growth.follows_stage, is_wide);
    digest_.add(static_cast<std::uint64_t>(node.kind) | code_of(node.type) << 4 | flags << 12 |
                node.operands.size() << 21 | std::uint64_t{node.growth.weight} << 40);
    digest_.add(node.size);
    if (node.count) {
      add_edge(node.count);
      digest_.add(node.extent());
    }
    for (const NodePtr& operand : node.operands) add_edge(operand);
    if (node.bytes() >= large_bytes && node.handles == 0) watch(node);
    switch (node.kind) {
      // A schedule keeps its formulas alive, so no other takes the address.
      case Kind::Map: digest_.add(reinterpret_cast<std::uintptr_t>(node.formula().get())); break;
      case Kind::Update: watch(*node.operands[0]); [[fallthrough]];
      case Kind::View: describe(node.layout()); break;
      case Kind::Output: digest_.add(node.output()); break;
      case Kind::Stage: describe_stage(node); break;
      default: break;
    }
  }

  void describe(const ArrayLayout& layout) {
    digest_.add(layout.offset << 6 | std::ssize(layout.shape));
    for (std::size_t axis = 0; axis < layout.shape.size(); ++axis)
      digest_.add(layout.shape[axis]).add(layout.strides[axis]);
  }

  void describe_stage(const Node& node) {
    const PendingStage& pending = node.pending();
    pending.operation.add_to(digest_);
    digest_.add(pending.sources.size());
    for (const PendingStage::SourcePart& part : pending.sources) digest_.add(part.arrays << 1 | (part.counted ? 1 : 0));
    for (const std::weak_ptr<Node>& output : pending.outputs) add_weak_edge(output.lock());
    for (const NodePtr& input : inputs_of(node).first(pending.operation.access.overwritten_inputs)) watch(*input);
  }

  // This follows readers as far as readers_to_run() can.
  void describe_readers(Node& node) {
    const NodeList readers = node.readers.alive();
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
      const Tally& tally = tally_of(slot);
      if (is_pending && (tally.edges == 0 || tally.owner->use_count() > tally.edges)) digest_.add(slot.number);
    }
  }

  void describe_order_of_recording() {
    std::vector<std::uint64_t> pending;
    pending.reserve(slots_.size());
    for (Slot slot = {0}; slot.number < slots_.size(); ++slot.number) {
      const Node& node = slots_[slot];
      if (node.kind != Kind::Stored && node.kind != Kind::Constant)
        pending.push_back(node.serial * (most_keyed_nodes + 1) + slot.number);
    }
    std::ranges::sort(pending);
    digest_.add(pending.size());
    for (const std::uint64_t both : pending) digest_.add(both % (most_keyed_nodes + 1));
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
