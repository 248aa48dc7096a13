#pragma once

#include "codegen/c_family.hpp"

namespace treadle::codegen {

/// Prints a CPU kernel as C, one value at a time.
class ScalarCPrinter : public CFamilyPrinter {
 public:
  ScalarCPrinter(const ir::Function& function, SourceLines lines);

  /// `definitions` go before the kernel.
  std::string print(std::string_view definitions);

 protected:
  std::string expression(const ir::Node& node) const override;
  void print_statement(ir::Id id) override;

  /// Keeps the C compiler from dropping a cast's rounding, if that is a risk.
  std::string with_rounding_kept(const ir::Node& cast, const std::string& text) const;

 private:
  bool is_restricted(std::size_t memory) const override;
  void print_entry();

  bool widens_floats_;
};

}  // namespace treadle::codegen
