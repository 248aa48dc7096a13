#pragma once

#include "codegen/printer.hpp"

namespace treadle::codegen {

/// What C, CUDA and HIP share. The text needs no header.
class CFamilyPrinter : public Printer {
 public:
  CFamilyPrinter(const ir::Function& function, Patterns patterns, SourceLines lines);

 protected:
  std::string type_name(DType type, unsigned lanes) const override;
  std::string literal(Scalar number) const override;
  std::string declaration(const std::string& name, const std::string& type, bool changes) const override;
  std::string expression(const ir::Node& node) const override;

  /// The type names and the bit casts, as functions with `qualifiers`.
  void print_prelude(std::string_view qualifiers);
  void print_tables(std::string_view qualifiers);
  void print_arrays(ir::Space space, std::string_view qualifiers = "");

  /// The buffers and then the parameters.
  virtual std::vector<std::string> signature() const;
  virtual bool is_restricted(std::size_t memory) const = 0;
};

}  // namespace treadle::codegen
