// The graph of recorded work.
#pragma once

#include <atomic>
#include <thread>

#include "base/fork.hpp"
#include "treadle/array/stage.hpp"

namespace treadle::lazy {

using NodePtr = std::shared_ptr<Node>;

/// Guards all that changes in a node: its kind, its operands and its memory. Nobody waits for a device while holding
/// it.
std::unique_lock<RecursiveMutex> lock_graph();

struct TracedFormula {
  std::string name;
  Function function;
};

/// Positions in another array, for each coordinate of a shape.
struct Layout {
  Shape sides;
  Shape strides;
  std::int64_t offset = 0;

  /// The same positions in the same order, with as few axes as that takes.
  Layout merged() const;
  /// Of a merged layout.
  bool is_contiguous() const { return sides.empty() || (sides.size() == 1 && strides[0] == 1); }
  bool is_one_item() const { return sides.empty() || (sides.size() == 1 && strides[0] == 0); }

  bool operator==(const Layout&) const = default;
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
};

/// How much pending work lies behind a node, as far as can be told without a walk.
struct Growth {
  std::uint32_t weight = 0;       ///< About the operations that would fuse into one kernel.
  std::uint32_t depth = 0;        ///< Of the longest chain of nodes.
  std::uint32_t stored = 0;       ///< About the arrays in memory that it reads.
  std::uint64_t lineage = 0;      ///< Nodes of one lineage are taken to share their work.
  std::uint64_t recorded_at = 0;  ///< By the weight that its thread had recorded.
  bool follows_stage = false;
};

/// That of a Constant, since a kernel takes only so many arguments.
inline constexpr std::uint32_t constant_weight = 6;

enum class Kind : std::uint8_t {
  Stored,
  Constant,
  Positions,
  Map,       ///< A formula of its operands, which have its size or one item.
  View,      ///< Of its operand.
  Gather,    ///< Its first operand's items, at the positions that the second gives.
  Selected,  ///< Its first operand's items, where the second is true.
  Stage,     ///< No array, but the operand of Outputs.
  Output,
};

/// A node changes once, when it becomes Stored and lets go of its operands.
struct Node : std::enable_shared_from_this<Node> {
  Node(Kind kind, ItemType type, Shape shape, Place place);

  Kind kind;
  const ItemType type;
  const Shape shape;  ///< The capacity, if it has a count.
  const std::int64_t size;
  const Place place;
  std::vector<NodePtr> operands;
  NodePtr count;                 ///< A uint64 with no axes. Arrays that have one count node have one length.
  std::atomic<int> handles = 0;  ///< The Arrays that stand for it.

  Buffer<> buffer;
  Buffer<> replica;  ///< A copy on the device that last needed one.
  std::optional<HostNumber> number;
  std::shared_ptr<const TracedFormula> formula;
  Layout layout;  ///< Merged.
  std::unique_ptr<PendingStage> pending;
  std::size_t output = 0;

  bool weak = false;
  bool shared = false;        ///< Another library may write its memory.
  bool was_computed = false;  ///< A kernel has computed it, or work behind it, without storing that.
  bool is_held_back = false;  ///< The work that stores it may not have been submitted yet.
  std::uint8_t uses = 0;      ///< By graphs that "auto" has placed.
  Growth growth;

  /// In a count, once the host has read it.
  Shape counted_shape;
  std::atomic<bool> is_read = false;
  /// The threads that have asked for it. To others its arrays stay counted, so no operation finds one's capacity
  /// changing while it records.
  std::vector<std::thread::id> known_to;
  std::weak_ptr<Node> count_as_mask;
  std::vector<std::weak_ptr<Node>> small_readers;

  bool is_counted() const { return count && !count->is_read; }
  /// Its size as far as the host knows.
  std::int64_t extent() const { return count && count->is_read ? count->counted_shape[0] : size; }
  bool is_single() const { return size == 1 && !count; }
  std::uint64_t bytes() const { return static_cast<std::uint64_t>(extent()) * type.bytes(); }

  void store(Buffer<> items);
};

/// The type of the buffer that holds such items.
constexpr DType buffer_type(ItemType type) { return type.part == DType::Index ? DType::U64 : type.part; }

/// The node whose memory an evaluated one is in.
inline Node& holder_of(Node& node) { return node.kind == Kind::View ? *node.operands[0] : node; }

/// Enters a new node in the graph, which may evaluate what lies behind it or the node itself.
NodePtr record(NodePtr node);
/// What record() does for a node that the caller evaluates if it must. Gives whether it must.
bool admit(Node& node);

/// Tells the large arrays just behind a small one that it reads them.
void note_small_reader(const NodePtr& reader);
/// Those that are still alive, which the array then forgets.
std::vector<NodePtr> take_small_readers(Node& read);
/// Called with each stage's first output. Starts the earlier reductions of two large arrays that have been dropped, so
/// a loop that sums one chunk after another does not hold them all.
void release_reduced_arrays(const NodePtr& output);

/// Its size as far as this thread knows.
inline std::int64_t capacity_of(const Array& array) {
  return array.node()->count ? array.capacity()[0] : array.node()->size;
}
/// The node itself unless it has a count, which is then read, and the node cut to it.
NodePtr resolved(const Array& array);
/// The same items in a node that can be evaluated into consecutive memory without ending a view.
NodePtr packed(const NodePtr& node);
/// `layout` has the sides of `shape`, unless it is merged already, and is in range.
NodePtr make_view(NodePtr parent, Shape shape, const Layout& layout, NodePtr count = nullptr);

}  // namespace treadle::lazy
