#pragma once

#include "codegen/c_family.hpp"

namespace treadle::codegen {

/// What CUDA and HIP share.
class CudaFamilyPrinter : public CFamilyPrinter {
 public:
  CudaFamilyPrinter(const ir::Function& function, Patterns patterns, SourceLines lines);

 protected:
  /// The tables and the kernel. `bounds` are the arguments of __launch_bounds__.
  void print_kernel(const std::string& bounds, std::string_view attributes = {});
  virtual void print_shared();
  void print_statement(ir::Id id) override;

  bool is_restricted(std::size_t memory) const override;
  /// Whether the node loads or stores a buffer's items as one or more words.
  bool moves_words(const ir::Node& node) const;
};

}  // namespace treadle::codegen
