// The graph of recorded work.
//
// Nodes are immutable values: a node's items never change, and a write records a new node. Only its representation
// changes, once, when it is materialized and lets go of its operands. Edges to operands own them. Edges to readers are
// weak, and let the scheduler find what still needs an array before it overwrites or frees that array's memory.
#pragma once

#include <atomic>
#include <thread>

#include "array/record/operation.hpp"
#include "base/fork.hpp"
#include "base/recycling.hpp"
#include "base/small_list.hpp"
#include "treadle/array/layout.hpp"

namespace treadle::lazy {

using NodePtr = std::shared_ptr<Node>;
using NodeList = SmallList<NodePtr, 8>;
class CallTrace;
class EagerKernels;

/// Guards all that changes in a node: its kind, its operands, its readers and its memory.
/// It nests, and only the outermost costs more than a count.
class GraphLock {
 public:
  GraphLock();
  GraphLock(const GraphLock&) = delete;
  GraphLock& operator=(const GraphLock&) = delete;
  ~GraphLock();

 private:
  unsigned& depth_;
};
[[nodiscard]] inline GraphLock lock_graph() { return {}; }

struct TracedFormula {
  std::string name;
  Function function;
  mutable std::shared_ptr<EagerKernels> eager_kernels{};  ///< The graph's lock guards it.
};

/// An operation that has not run. Its node's operands are the sources' arrays and then the inputs.
struct PendingStage {
  struct SourcePart {
    std::size_t arrays = 0;
    bool counted = false;  ///< When it was recorded, which is what the work was written for.
  };

  Operation operation;
  std::vector<SourcePart> sources{};
  std::vector<std::int64_t> input_sizes{};
  std::vector<std::weak_ptr<Node>> outputs{};
  bool is_eager = false;  ///< It runs as it is recorded, so its failure is the stream's and not only its outputs'.
};

/// How much pending work lies behind a node, as far as can be told without a walk.
struct Growth {
  std::uint32_t weight = 0;       ///< About the operations that would fuse into one kernel.
  std::uint32_t depth = 0;        ///< Of the longest chain of nodes.
  std::uint32_t stored = 0;       ///< About the arrays in memory that it reads.
  std::uint64_t lineage = 0;      ///< Nodes of one lineage are taken to share their work.
  std::uint64_t recorded_at = 0;  ///< The total weight of the operations that its thread had recorded by then.
  std::uint32_t drops_seen = 0;   ///< large_arrays_dropped(), when its lineage last looked for dead memory.
  std::uint8_t looks = 0;         ///< How often it has looked since that changed.
  bool follows_stage = false;
  bool is_small = false;  ///< All the work behind it is small, and on the host's memory.
};

/// Of a graph, so that it can be walked by recursion.
inline constexpr std::uint32_t most_depth = 600;

/// The weight of a Constant. It computes nothing, but takes one of a kernel's limited arguments.
inline constexpr std::uint32_t constant_weight = 6;

/// Work of up to this weight costs less than a store and a load, so it is computed twice rather than stored.
inline constexpr std::uint32_t most_recomputed_weight = 64;

/// From this size on, an array's memory is worth running work early to free.
inline constexpr std::uint64_t large_bytes = 1 << 18;
/// From this size on, it is worth that once many such arrays have piled up.
inline constexpr std::uint64_t medium_bytes = 1 << 14;

enum class Kind : std::uint8_t {
  Stored,
  Constant,
  Positions,
  Map,       ///< A formula of its operands, which have its size or one item.
  View,      ///< Its operand's items at the positions of `layout`.
  Gather,    ///< Its first operand's items, at the positions that the second gives.
  Selected,  ///< Its first operand's items, where the second is true.
  /// Its first operand's items, with those at the positions of `layout` replaced by the second's, or by its one item.
  Update,
  Stage,  ///< No array, but the operand of Outputs.
  Output,
};

/// The pending nodes that have a node as an operand.
class Readers {
 public:
  void add(const NodePtr& reader);
  /// Oldest first. A node that reads it twice in a row is there once.
  NodeList alive();
  /// It takes time in proportion to `limit`, however many there are.
  bool are_more_than(std::size_t limit);

 private:
  static bool is_gone(const std::weak_ptr<Node>& reader);

  std::weak_ptr<Node> first_;  ///< Most nodes have one reader, which then costs no allocation.
  std::vector<std::weak_ptr<Node>> others_;
};

/// A shape that has been checked. Most nodes have that of an operand or a view, and share it rather than allocate.
class SharedShape {
 public:
  SharedShape() = default;
  /// Throws ArgumentError past Array's limits.
  SharedShape(Shape shape);
  /// For one that is known to be within them.
  SharedShape(std::shared_ptr<const Shape> shape, std::int64_t size) : shape_(std::move(shape)), size_(size) {}

  const Shape& get() const { return shape_ ? *shape_ : no_axes; }
  std::int64_t size() const { return size_; }

 private:
  static inline constinit const Shape no_axes{};

  std::shared_ptr<const Shape> shape_;
  std::int64_t size_ = 1;
};

/// A number that one walk over the graph keeps in each node, in place of a hash table.
class Mark {
 public:
  /// Names a new walk, to which every mark reads as 0. The caller holds the graph's lock.
  static std::uint64_t new_walk();

  std::uint32_t get(std::uint64_t walk) const { return walk_ == walk ? value_ : 0; }
  std::uint32_t& in(std::uint64_t walk) {
    if (std::exchange(walk_, walk) != walk) value_ = 0;
    return value_;
  }

 private:
  std::uint64_t walk_ = 0;
  std::uint32_t value_ = 0;
};

/// Where else a stored array's items are, and what has become of the work that wrote them.
struct Residence {
  Buffer<> replica{};  ///< A copy on the device that last needed one.
  /// The items, if they are in the host's memory and no queued work uses them.
  std::byte* on_host = nullptr;
  /// Their address on another device, if statements may use them and the graph has not since.
  std::byte* on_device = nullptr;
  /// Of an array on a GPU whose single items the host keeps reading.
  std::unique_ptr<std::vector<std::byte>> host_copy{};
  std::uint32_t item_reads = 0;       ///< Those that followed a wait for a number.
  std::uint32_t numbers_read = 0;     ///< All such waits, when an item was last taken.
  std::uint32_t uses_as_indices = 0;  ///< Those that had to be checked on the device.
  std::uint8_t uses = 0;              ///< By graphs that "auto" has placed.
  bool is_held_back = false;          ///< The work that stores it may not have been submitted yet.
};

struct StoredItems {
  Buffer<> buffer;
  std::optional<IntegerRange> range{};  ///< Of integers that came from the host.
  Residence residence{};
};

/// What the host knows of a count once it has read it.
struct KnownCount {
  Shape shape;
  /// The threads that have asked for it. To others its arrays stay counted, so no operation finds one's capacity
  /// changing while it records.
  std::vector<std::thread::id> known_to{};
};

struct Node : std::enable_shared_from_this<Node> {
  /// What only some kinds have: a Stored node's items, a Constant's number, a Map's formula, the merged layout of a
  /// View or an Update, a Stage's operation, and an Output's position among its stage's.
  using Payload = std::variant<std::monostate, StoredItems, HostNumber, std::shared_ptr<const TracedFormula>,
                               std::shared_ptr<const ArrayLayout>, std::unique_ptr<PendingStage>, std::size_t>;

  Node(Kind kind, ItemType type, SharedShape&& shape, const Place& place, Payload&& payload);
  Node(const HostNumber& number, ItemType type, const Place& place);

  Kind kind;
  const bool is_constant;  ///< A Constant stays one, so this needs no lock.
  const ItemType type;
  bool weak = false;
  std::atomic<bool> shared = false;  ///< Another library may read and write its memory.
  /// An Update or a Stage that overwrites shared memory where it lies, as a write through an ArrayRef must.
  bool writes_through = false;
  /// A check in its work, or in work behind it, may fail, and nobody has yet seen that none did.
  bool may_fail = false;
  bool was_computed = false;  ///< A kernel has computed it, or work behind it, without storing that.
  const SharedShape shared_shape;
  const Shape& shape = shared_shape.get();  ///< The capacity, if it has a count.
  const std::int64_t size;
  const Place place;
  std::uint64_t serial = 0;  ///< Its place in the order of recording. A node depends on none with a higher one.
  SmallList<NodePtr, 2> operands;
  Readers readers;
  Growth growth;
  CallTrace* trace = nullptr;  ///< The running trace that recorded it or something behind it.

  // Arrays change these without the lock.
  std::atomic<int> handles = 0;                 ///< The Arrays that stand for it.
  std::atomic<std::uint32_t> assignments = 0;   ///< How often an Array was assigned to or from one of those.
  std::atomic<std::uint64_t> stored_bytes = 0;  ///< The size of its buffer.

  Mark slot;                             ///< For Slots.
  mutable Mark scratch;                  ///< For a walk that starts no other before it ends.
  mutable std::uint64_t planned_in = 0;  ///< For Readiness.

  std::atomic<bool> is_read = false;  ///< In a count: whether `known_count` is set.
  std::unique_ptr<KnownCount> known_count;
  NodePtr count;                      ///< A uint64 with no axes. Arrays that have one count node have one length.
  std::weak_ptr<Node> count_as_mask;  ///< In a mask: the count of what it selects.

  // Each of these is for its own kind.
  StoredItems& stored() { return std::get<StoredItems>(payload_); }
  const Buffer<>& buffer() const { return std::get<StoredItems>(payload_).buffer; }
  Residence& residence() { return stored().residence; }
  const HostNumber& number() const { return std::get<HostNumber>(payload_); }
  const auto& formula() const { return std::get<std::shared_ptr<const TracedFormula>>(payload_); }
  const ArrayLayout& layout() const { return *std::get<std::shared_ptr<const ArrayLayout>>(payload_); }
  PendingStage& pending() const { return *std::get<std::unique_ptr<PendingStage>>(payload_); }
  const Operation& operation() const { return pending().operation; }
  std::size_t output() const { return std::get<std::size_t>(payload_); }

  bool is_counted() const { return count && !count->is_read; }
  /// Its size as far as the host knows.
  std::int64_t extent() const { return count && count->is_read ? count->known_count->shape[0] : size; }
  bool is_single() const { return size == 1 && !count; }
  std::uint64_t bytes() const { return static_cast<std::uint64_t>(extent()) * type.bytes(); }
  /// Whether reading any of it puts all of it in memory, so that a view of it costs nothing more.
  bool is_materialized_whole() const { return kind == Kind::Stored || kind == Kind::Output || kind == Kind::Update; }

  void store(Buffer<> items);

 private:
  Payload payload_;
};

inline NodePtr make_node(Kind kind, ItemType type, SharedShape shape, const Place& place, Node::Payload payload = {}) {
  return std::allocate_shared<Node>(Recycling<Node>(), kind, type, std::move(shape), place, std::move(payload));
}

/// The type of the buffer that holds such items.
constexpr DType buffer_type(ItemType type) { return type.part == DType::UIndex ? DType::U64 : type.part; }

/// The node whose memory an evaluated one is in.
inline Node& holder_of(Node& node) { return node.kind == Kind::View ? *node.operands[0] : node; }

/// The operands of a Stage's node that its work needs in memory.
inline std::span<const NodePtr> inputs_of(const Node& stage) {
  return std::span<const NodePtr>(stage.operands).last(stage.pending().input_sizes.size());
}

NodePtr constant_node(const HostNumber& number, ItemType type, const Place& place);
/// A number from how it lies in memory, and back.
HostNumber number_at(const void* item, ItemType type);
inline std::array<std::uint64_t, 2> bytes_of(const HostNumber& number, ItemType type) {
  return {type == complex64 ? number.real.bits | number.imag.bits << 32 : number.real.bits, number.imag.bits};
}
NodePtr stored_node(Buffer<> buffer, ItemType type, const Shape& shape, const Place& place);

/// Applies a formula at once, or records that. The operands broadcast to the shape, or have the count if there is one.
/// The caller holds the lock.
NodePtr map_node(const std::shared_ptr<const TracedFormula>& formula, std::span<const Array> operands, ItemType type,
                 const SharedShape& shape, const Place& place, NodePtr count = nullptr);

/// Enters a new node in the graph, which may evaluate what lies behind it or the node itself.
NodePtr record(NodePtr node);
/// What record() does for a node that the caller evaluates if it must. Gives whether it must.
bool admit(const NodePtr& admitted);

/// Its size as far as this thread knows.
inline std::int64_t capacity_of(const Array& array) {
  return array.node()->count ? array.capacity()[0] : array.node()->size;
}
/// Waits for the count of a node that has one, unless the host has read it. No thread's arrays stop being counted.
void read_count(Node& node);
/// The node itself unless it has a count, which is then read, and the node cut to it.
NodePtr resolved(const Array& array);
/// The same items in a node that can be evaluated into consecutive memory without ending a view.
NodePtr packed(const NodePtr& node);
/// `layout` has the shape `shape`, unless it is merged already, and is in range.
NodePtr make_view(NodePtr parent, SharedShape shape, const ArrayLayout& layout, NodePtr count = nullptr);
/// The same for a layout that has the view's shape, which the node may then share. The caller holds the lock.
NodePtr make_view(const NodePtr& parent, const std::shared_ptr<const ArrayLayout>& layout);
std::shared_ptr<const ArrayLayout> merged_layout(const ArrayLayout& layout);

}  // namespace treadle::lazy
