// The graph of recorded work.
//
// Nodes are immutable values: a node's items never change, and a write records a new node. Only its representation
// changes, once, when it is materialized and lets go of its operands. Edges to operands own them. Edges to readers are
// weak, and let the scheduler find what still needs an array before it overwrites or frees that array's memory.
#pragma once

#include <atomic>
#include <thread>

#include "base/fork.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/array/stage.hpp"

namespace treadle::lazy {

using NodePtr = std::shared_ptr<Node>;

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
};

/// A stage whose work has not run. Its node's operands are the sources' arrays and then the inputs.
struct PendingStage {
  struct SourcePart {
    std::size_t arrays = 0;
    bool counted = false;  ///< When it was recorded, which is what the work was written for.
  };

  Stage stage;  ///< Without its arrays.
  std::vector<SourcePart> sources;
  std::vector<std::int64_t> input_sizes;
  std::vector<std::weak_ptr<Node>> outputs;
  bool aliases_input = false;  ///< Its one output is its one input's memory as another type, and it has no work.
  bool is_eager = false;       ///< It runs as it is recorded, so its failure is the stream's and not only its outputs'.
};

/// How much pending work lies behind a node, as far as can be told without a walk.
struct Growth {
  std::uint32_t weight = 0;       ///< About the operations that would fuse into one kernel.
  std::uint32_t depth = 0;        ///< Of the longest chain of nodes.
  std::uint32_t stored = 0;       ///< About the arrays in memory that it reads.
  std::uint64_t lineage = 0;      ///< Nodes of one lineage are taken to share their work.
  std::uint64_t recorded_at = 0;  ///< The total weight of the operations that its thread had recorded by then.
  bool follows_stage = false;
};

/// The weight of a Constant. It computes nothing, but takes one of a kernel's limited arguments.
inline constexpr std::uint32_t constant_weight = 6;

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
  std::vector<NodePtr> alive();
  /// It takes time in proportion to `limit`, however many there are.
  bool are_more_than(std::size_t limit);

 private:
  static bool is_gone(const std::weak_ptr<Node>& reader);

  std::weak_ptr<Node> first_;  ///< Most nodes have one reader, which then costs no allocation.
  std::vector<std::weak_ptr<Node>> others_;
};

struct Node : std::enable_shared_from_this<Node> {
  Node(Kind kind, ItemType type, Shape shape, Place place);

  Kind kind;
  const ItemType type;
  const Shape shape;  ///< The capacity, if it has a count.
  const std::int64_t size;
  const Place place;
  std::uint64_t serial = 0;  ///< Its place in the order of recording. A node depends on none with a higher one.
  std::vector<NodePtr> operands;
  Readers readers;
  NodePtr count;                 ///< A uint64 with no axes. Arrays that have one count node have one length.
  std::atomic<int> handles = 0;  ///< The Arrays that stand for it.

  Buffer<> buffer;
  Buffer<> replica;  ///< A copy on the device that last needed one.
  std::optional<HostNumber> number;
  std::optional<IntegerRange> range;  ///< Of integers that came from the host.
  std::shared_ptr<const TracedFormula> formula;
  ArrayLayout layout;  ///< Merged.
  std::unique_ptr<PendingStage> pending;
  std::size_t output = 0;

  bool weak = false;
  std::atomic<bool> shared = false;  ///< Another library may read and write its memory.
  /// An Update or a Stage that overwrites shared memory where it lies, as a write through an ArrayRef must.
  bool writes_through = false;
  /// A check in its work, or in work behind it, may fail, and nobody has yet seen that none did.
  bool may_fail = false;
  bool was_computed = false;  ///< A kernel has computed it, or work behind it, without storing that.
  bool is_held_back = false;  ///< The work that stores it may not have been submitted yet.
  std::uint8_t uses = 0;      ///< By graphs that "auto" has placed.
  /// The size of `buffer`, for Array's destructor, which does not take the lock.
  std::atomic<std::uint64_t> stored_bytes = 0;
  Growth growth;
  std::uint32_t slot = 0;  ///< Its number in the Slots that has this stamp.
  std::uint64_t slot_stamp = 0;

  /// In a count, once the host has read it.
  Shape counted_shape;
  std::atomic<bool> is_read = false;
  /// The threads that have asked for it. To others its arrays stay counted, so no operation finds one's capacity
  /// changing while it records.
  std::vector<std::thread::id> known_to;
  std::weak_ptr<Node> count_as_mask;

  bool is_counted() const { return count && !count->is_read; }
  /// Its size as far as the host knows.
  std::int64_t extent() const { return count && count->is_read ? count->counted_shape[0] : size; }
  bool is_single() const { return size == 1 && !count; }
  std::uint64_t bytes() const { return static_cast<std::uint64_t>(extent()) * type.bytes(); }
  /// Whether reading any of it puts all of it in memory, so that a view of it costs nothing more.
  bool is_materialized_whole() const { return kind == Kind::Stored || kind == Kind::Output || kind == Kind::Update; }

  void store(Buffer<> items);
};

/// The type of the buffer that holds such items.
constexpr DType buffer_type(ItemType type) { return type.part == DType::Index ? DType::U64 : type.part; }

/// The node whose memory an evaluated one is in.
inline Node& holder_of(Node& node) { return node.kind == Kind::View ? *node.operands[0] : node; }

/// The operands of a Stage's node that its work needs in memory.
inline std::span<const NodePtr> inputs_of(const Node& stage) {
  return std::span(stage.operands).last(stage.pending->input_sizes.size());
}

NodePtr stored_node(const Buffer<>& buffer, ItemType type, const Shape& shape, const Place& place);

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
NodePtr make_view(NodePtr parent, Shape shape, const ArrayLayout& layout, NodePtr count = nullptr);

}  // namespace treadle::lazy
