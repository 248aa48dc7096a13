#include "lang/rewriter.hpp"
#include "passes/passes.hpp"

namespace treadle::passes {
namespace {

class ParameterPacker : public Rewriter {
 public:
  ParameterPacker(const ir::Function& function, const Target& target) : Rewriter(function), target_(target) {}

 private:
  void rewrite(ir::Id id, const ir::Node& node) override {
    if (node.op != ir::Op::Parameter) return copy(id, node);
    ir::Parameter parameter = source.parameters[node.immediate];
    const bool wide = size_of(node.type) == 8;
    if (wide && !target_.binding.by_words) {
      parameter.type = DType::U64;
      return define(id, bitcast(trace().parameter(parameter), node.type));
    }
    parameter.type = DType::U32;
    Tuple words = {trace().parameter(parameter)};
    parameter.upper_half = true;
    if (wide) words.push_back(trace().parameter(parameter));
    define(id, unpack_words(words, node.type, 1));
  }

  const Target& target_;
};

}  // namespace

ir::Function pack_parameters(const ir::Function& function, const Target& target) {
  return ParameterPacker(function, target).run();
}

}  // namespace treadle::passes
