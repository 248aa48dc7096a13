#pragma once

#include "codegen/c/scalar_printer.hpp"
#include "passes/cpu/vectorize.hpp"

namespace treadle::codegen {

/// The expressions of a vectorised loop, in C's vector extensions.
///
/// A varying value is a vector `vN`, and a varying bool is a mask of all ones or all zeros in each lane. Any other
/// value is a scalar `vN`, which is that of the first lane. Beside it, `sN` is a stride that is not a constant, and
/// `aN` says whether the lanes of a range test agree. Some vectors are widened from a narrow form `nN`, which their
/// uses take if they can: the mask of 32-bit values in a loop with 64-bit ones, and the bits of an f16.
class VectorValuePrinter : public ScalarCPrinter {
 public:
  using ScalarCPrinter::ScalarCPrinter;

 protected:
  /// What name() gives for a value of the loop.
  enum class Spelling : std::uint8_t { Scalar, Vector, Lane };

  std::string name(ir::Id id) const override;
  /// The name of a variable that belongs to a node, in the present one of an interleaved loop's two vectors.
  std::string symbol(std::string_view prefix, ir::Id id) const;
  std::string vector(ir::Id id) const;
  /// In the lane `_lane`.
  std::string in_lane(ir::Id id) const;
  std::string filled(Spelling wanted, std::string_view pattern, const ir::Node& node) const;

  std::string vector_type(DType type) const;
  /// Of a varying node that is pure, or reads or declares a variable.
  std::string vector_expression(const ir::Node& node) const;
  bool takes_narrow_form(ir::Id id) const;
  std::string narrow_expression(const ir::Node& node) const;
  std::string as_mask(const std::string& comparison, DType compared) const;
  std::string blended(DType type, const std::string& mask, const std::string& chosen, const std::string& other) const;
  /// Of a linear node whose stride is not a constant.
  std::string stride_expression(const ir::Node& node) const;
  std::string signed_stride(ir::Id id) const;
  /// Whether all lanes of a range test give the same.
  std::string agreement(ir::Id id) const;

  /// `mask` is empty if all lanes are active. Otherwise at least one is.
  std::string vector_load(const ir::Node& load, const std::string& mask) const;
  /// The condition under which an access covers consecutive items: "1" or "0" if that is known.
  std::string consecutive_if(const ir::Node& access, const std::string& mask) const;
  /// Whether each lane's address is the first's plus a multiple of a stride that is known only at run time.
  bool is_strided(const ir::Node& access, const std::string& mask) const;
  /// Such an access, with the lane's item between two texts.
  std::string strided(const ir::Node& access, std::string_view before, std::string_view after) const;
  std::string whole_store(const ir::Node& store) const;

  const passes::LaneFacts& facts(ir::Id id) const { return loop->shapes[id]; }

  const passes::VectorLoop* loop = nullptr;
  mutable Spelling spelling = Spelling::Scalar;
  /// If not 0, the nodes from this one on are being printed for one lane, and earlier vectors have copies `cN`.
  ir::Id first_serial_node = 0;
  bool is_second_vector = false;
  std::set<ir::Id> narrow_forms;  ///< The nodes for which one has been printed.

 private:
  std::string scalar(ir::Id id) const;
  std::string comparison(const ir::Node& node) const;
  std::optional<ir::Id> tested_for_nan(const ir::Node& comparison) const;
  bool has_clear_top_bit(ir::Id id) const;
  std::string conversion(const ir::Node& cast) const;
  std::string selection(const ir::Node& select) const;
  std::string from_halves(const ir::Node& node) const;
  std::string stride(ir::Id id) const;
  std::string is_steady(ir::Id id) const;
  std::string by_lane(const ir::Node& node) const;
  bool is_reversed(const ir::Node& access) const;
};

}  // namespace treadle::codegen
