#pragma once

#include <optional>
#include <utility>

#include "ir/limits.hpp"
#include "treadle/ir/function.hpp"
#include "treadle/lang/arguments.hpp"
#include "treadle/lang/control.hpp"

namespace treadle {

/// The function that this thread is building. The language writes to the newest Trace that is alive.
class Trace {
 public:
  explicit Trace(ir::Declarations declarations, Arguments arguments = {});
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace();

  static Trace& current(const Where& where = Where::current());
  /// The same, or null.
  static Trace* newest();

  /// Checks the node and appends it to the open block.
  Value<> emit(ir::Node node);
  /// The same, with operands given as values.
  Value<> emit(ir::Node node, const Tuple& operands);
  /// Emits a node that may have several lanes, and gives each.
  Tuple emit_lanes(ir::Node node, const Tuple& operands);

  /// Traces `body` into a block of an If or a loop.
  void fill_block(ir::Id owner, std::size_t block, const Body& body);
  /// The two ends of that.
  void enter_block(ir::Id owner, std::size_t block);
  void leave_block(ir::Id owner, const Where& where);
  /// Whether a loop that began after that node is still open.
  bool is_in_loop_since(ir::Id id) const;
  bool is_last_statement(ir::Id id) { return !open_block().empty() && open_block().back() == id; }

  /// Throws unless the value belongs to this trace and is in scope.
  ir::Id id_of(const Value<>& value, const Where& where = Where::current()) const;
  Value<> value_of(ir::Id id) const;
  /// Throws if `name` is from outside an open loop. If it is from outside an open branch, gives a number by which
  /// id_of() refuses it once that branch has ended.
  std::uint32_t check_assignment(const Value<>& name, const Value<>& value);
  const ir::Node& node_of(const Value<>& value) const { return function.nodes[value.id_]; }
  /// Its position, whether or not it is in scope.
  static ir::Id position_of(const Value<>& value) { return value.id_; }

  lang::MemoryRef add_memory(ir::Memory memory);
  lang::MemoryRef memory(std::uint64_t index, Bounds bounds = Bounds::Checked) const;
  Value<> parameter(const ir::Parameter& parameter, const Where& where = Where::current());
  std::uint32_t message(const std::string& text);

  std::uint32_t serial() const { return serial_; }

  ir::Function function;
  Arguments arguments;
  /// Overrides the line of every new node, so that what a pass or an inliner emits keeps its source's.
  std::optional<Where> pinned;
  bool strict = false;   ///< Whether this is inside strictly().
  bool relaxed = false;  ///< Whether new float arithmetic is Evaluation::Relaxed.
  /// Whether a C++ program is being traced. A pass keeps its own account of what is in scope.
  bool checks_assignments = false;
  /// How deep blocks may nest.
  std::size_t most_levels = ir::most_lowered_levels;

 private:
  struct OpenBlock {
    ir::Id owner;
    std::size_t block;
    std::uint32_t number;  ///< What lang::blocks_opened became when it was opened.
  };
  struct BranchAssignment {
    std::uint32_t block_number;
    Where where;
    Where branch;
  };
  ir::Block& open_block();
  /// The assignment that gave the value, if its branch has ended.
  const BranchAssignment* expired_assignment(const Value<>& value) const;

  Trace* outer_;
  std::uint32_t serial_;
  std::vector<OpenBlock> open_;
  std::vector<bool> in_scope_;
  std::vector<BranchAssignment> branch_assignments_;
};

/// Sets a variable until the end of the scope.
template <class T>
class ScopedValue {
 public:
  // NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved, unless it is a Value.
  ScopedValue(T& variable, std::type_identity_t<T> value)
      : variable_(variable), saved_(std::exchange(variable, std::move(value))) {}
  ScopedValue(const ScopedValue&) = delete;
  ScopedValue& operator=(const ScopedValue&) = delete;
  ~ScopedValue() { variable_ = std::move(saved_); }

 private:
  T& variable_;
  T saved_;
};

}  // namespace treadle
