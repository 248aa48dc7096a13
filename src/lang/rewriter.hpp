#pragma once

#include "lang/trace.hpp"

namespace treadle {

/// Replays a function into the current trace, node by node. A subclass replaces the nodes it cares about with code
/// in the kernel language.
class Rewriter {
 public:
  explicit Rewriter(const ir::Function& source) : source(source), parts_(source.nodes.size()) {}
  Rewriter(const Rewriter&) = delete;
  Rewriter& operator=(const Rewriter&) = delete;
  virtual ~Rewriter() = default;

  /// Replays the source into a new function with the same declarations.
  ir::Function run();

  /// Replays one node, at its own source line.
  void replay(ir::Id id);

  /// What stands for a node of the source: one value, or one for each lane or half.
  Tuple parts(ir::Id id) const;
  const Value<>& value(ir::Id id) const { return parts_[id].first; }
  void define(ir::Id id, const Value<>& value) { parts_[id] = {value, {}}; }
  void define(ir::Id id, Tuple parts);

 protected:
  virtual void rewrite_function() { replay(source.body); }
  virtual void rewrite(ir::Id id, const ir::Node& node) { copy(id, node); }
  virtual void replay(const ir::Block& block);

  /// Emits `node` in place of node `id`, with the operands that stand for its own or with the given ones, and replays
  /// its blocks.
  void copy(ir::Id id, const ir::Node& node);
  void copy(ir::Id id, const ir::Node& node, const Tuple& operands);

  Tuple operands(const ir::Node& node) const;
  const Value<>& operand(const ir::Node& node, std::size_t k) const { return value(node.operands[k]); }

  /// The node without its operands and the contents of its blocks, to be changed and emitted.
  static ir::Node bare(const ir::Node& node);
  static Trace& trace() { return Trace::current(); }

  const ir::Function& source;

 private:
  struct Parts {
    Value<> first;
    Tuple all;  ///< Empty for one value, which most are, so that those allocate nothing.
  };

  void emit_in_place_of(ir::Id id, ir::Node node);

  std::vector<Parts> parts_;
};

}  // namespace treadle
