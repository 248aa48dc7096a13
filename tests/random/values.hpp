#pragma once

#include "random/random_kernel.hpp"

namespace random_kernels {

struct Drawn {
  td::Value<> value;
  std::uint32_t site = 0;
  bool uniform = false;  ///< The same in a whole workgroup.
};

/// The values that a random kernel has in scope, and the operations that make more of them.
///
/// They have the same bits on every device, but for the payload of a NaN, which only observable() lets out. On WebGPU
/// that takes two rules: no f32 or bf16 is subnormal, and a computed zero is positive.
class Values {
 public:
  using Logger = std::function<void(std::uint32_t site, const td::Value<>& value, bool needed)>;

  Values(Dice& dice, const td::Target& target, std::vector<Site>& sites, Logger logger);

  /// One of the few types that this kernel favours, so that its operations feed each other.
  td::DType type() { return dice_.one_of(types_); }
  td::DType integer_type();
  td::Scalar number(td::DType type);

  Drawn pick(td::DType type, bool uniform = false);
  Drawn condition(bool uniform);
  /// Adds a value to the scope. `exact` operations of uniform operands are uniform, and others are not.
  Drawn add(const std::string& operation, const td::Value<>& value, const std::vector<Drawn>& operands, bool exact);
  /// Adds the result of a random operation.
  void compute();
  /// Gives every NaN the same bits.
  static td::Value<> observable(const td::Value<>& value);

  std::vector<Drawn> in_scope;

 private:
  Drawn constant(td::DType type);
  Drawn convert(const Drawn& from, td::DType type);
  void reinterpret(td::DType type);
  void compute_integer(td::DType type);
  void compute_float(td::DType type);
  void multiply_add(td::DType type);
  /// Logs a value and keeps it out of the scope.
  void set_aside(const std::string& operation, const td::Value<>& value, const std::vector<Drawn>& operands,
                 Leeway leeway);
  std::uint32_t new_site(const std::string& operation, td::DType type, const std::vector<Drawn>& operands);
  td::Value<> settled(const td::Value<>& computed) const;

  Dice& dice_;
  bool is_inexact_;
  std::vector<Site>& sites_;
  Logger logger_;
  std::vector<td::DType> all_types_;
  std::vector<td::DType> types_;
};

}  // namespace random_kernels
