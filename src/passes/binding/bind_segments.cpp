#include <algorithm>

#include "lang/rewriter.hpp"
#include "passes/binding/bindings.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

class SegmentBinder : public Rewriter {
 public:
  SegmentBinder(const ir::Function& function, const Target& target, const Variant& variant)
      : Rewriter(function), target_(target), variant_(variant), segments_(function.memories.size()) {}

 private:
  void rewrite_function() override {
    for (std::size_t k = 0; k < source.memories.size(); ++k) {
      for (const std::uint16_t binding : bindings_of(source.memories[k], variant_)) {
        ir::Memory segment = source.memories[k];
        segment.argument = binding;
        segments_[k].push_back(trace().add_memory(segment).memory);
      }
    }
    replay(source.body);
  }

  void rewrite(ir::Id id, const ir::Node& node) override {
    if (!ir::is_access(node.op) || segments_[node.immediate].empty()) return copy(id, node);
    const std::vector<std::uint32_t>& segments = segments_[node.immediate];
    const auto access = [&](unsigned segment, const Value<>& item) {
      ir::Node part = bare(node);
      part.immediate = segments[segment];
      const Tuple values = joined({item}, sublist(operands(node), 1));
      if (!ir::is_store(node.op)) return trace().emit_lanes(part, values);
      trace().emit(part, values);
      return Tuple();
    };
    if (segments.size() == 1) return define(id, access(0, operand(node, 0)));
    // A buffer that is short enough for a 32-bit index may still start far into a segment.
    const ir::Memory& memory = source.memory_of(node);
    const Value<> position = position_in_segments(memory, cast<std::uint64_t>(operand(node, 0)));
    const std::uint64_t segment_items = target_.binding.segment_bytes / size_of(memory.type);
    define(id, access_in_segment(node, position, segment_items, segments.size(), access));
  }

  const Target& target_;
  const Variant& variant_;
  std::vector<std::vector<std::uint32_t>> segments_;  ///< For each buffer, the memories that stand for them.
};

}  // namespace

ir::Function bind_segments(ir::Function function, const Target& target, const Variant& variant) {
  const bool spans = std::ranges::any_of(variant.buffers, [](const Variant::Buffer& one) { return one.bindings > 1; });
  return spans ? SegmentBinder(function, target, variant).run() : std::move(function);
}

}  // namespace treadle::passes
