#include "codegen/cuda_family.hpp"

namespace treadle::codegen {
namespace {

Patterns with_cuda_family(Patterns patterns) {
  using enum ir::Op;
  patterns.insert({
      {LocalIndex, "threadIdx.x"},
      {DispatchIndex, "blockIdx.x"},
      {DispatchSize, "gridDim.x"},
      {Abs, "fabs$f($0)"},
      {Sqrt, "sqrt$f($0)"},
      {Floor, "floor$f($0)"},
      {Ceil, "ceil$f($0)"},
      {Trunc, "trunc$f($0)"},
      {Rint, "rint$f($0)"},
      {MultiplyAdd, "fma$f($0, $1, $2)"},
      {PopCount, "__popc($0)"},
      {LeadingZeros, "__clz($0)"},
      {TrailingZeros, "__clz(__brev($0))"},
      {ReverseBits, "__brev($0)"},
      {FastSin, "__sinf($0)"},
      {FastCos, "__cosf($0)"},
      {UniformLoad, "load_uniform(&$m[$0])"},
      {Barrier, "__syncthreads()"},
  });
  return patterns;
}

}  // namespace

CudaFamilyPrinter::CudaFamilyPrinter(const ir::Function& function, Patterns patterns, SourceLines lines)
    : CFamilyPrinter(function, with_cuda_family(std::move(patterns)), lines) {}

void CudaFamilyPrinter::print_kernel(const std::string& bounds, std::string_view attributes) {
  print_tables("__device__");
  line("extern \"C\" __global__ void __launch_bounds__(", bounds, ") ", attributes, entry_point(function), "(\n    ",
       join(signature(), ",\n    "), ") {");
  print_shared();
  print_arrays(ir::Space::Local);
  print_block(function.body);
  line("}");
}

void CudaFamilyPrinter::print_shared() { print_arrays(ir::Space::Shared, "__shared__ __align__(16) "); }

void CudaFamilyPrinter::print_statement(ir::Id id) {
  const ir::Node& node = function[id];
  if (node.op == ir::Op::For && static_cast<Unroll>(node.immediate) == Unroll::Never) line("#pragma unroll 1");
  CFamilyPrinter::print_statement(id);
}

// On written memory the promise would let accesses move across barriers.
bool CudaFamilyPrinter::is_restricted(std::size_t memory) const {
  return !function.memories[memory].aliased && !uses[memory].written && !uses[memory].atomic;
}

bool CudaFamilyPrinter::moves_words(const ir::Node& node) const {
  return (node.op == ir::Op::Load || node.op == ir::Op::Store) &&
         (node.lanes > 1 || node.type != function.memory_of(node).type);
}

}  // namespace treadle::codegen
