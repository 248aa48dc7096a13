#pragma once

#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "codegen/spirv/numbers.hpp"
#include "treadle/ir/scalar.hpp"

namespace treadle::spirv {

using Id = std::uint32_t;
using Words = std::vector<std::uint32_t>;

template <class Enumeration>
constexpr std::uint32_t word(Enumeration value) {
  return static_cast<std::uint32_t>(value);
}

/// `before`, and then the text as a literal string.
Words with_text(Words before, std::string_view text);

/// A compute module of one function, built in any order. Types and constants are declared when they are first asked
/// for, along with the capabilities that they need. Integers have no sign: an instruction says how it reads them.
class Module {
 public:
  Module();

  Id new_id() { return next_id_++; }
  void require(Capability capability) { capabilities_.insert(capability); }
  void require(std::string_view extension) { extensions_.insert(extension); }
  void add_mode(ExecutionMode mode, const Words& operands = {});
  void decorate(Id target, Decoration decoration, const Words& operands = {});
  void decorate_member(Id structure, std::uint32_t member, Decoration decoration, const Words& operands = {});
  void name(Id target, std::string_view name);
  Id text(std::string_view text);

  Id type(DType type, unsigned lanes = 1);
  /// A square one that a subgroup holds. `use` is 0 for a left factor, 1 for a right one, and 2 for sums.
  Id matrix_type(DType item, std::uint32_t side, std::uint32_t use);
  Id array_type(Id item, std::uint32_t count);
  Id pointer_type(StorageClass storage, Id pointee);
  /// A new type each time, so that it can have decorations of its own.
  Id block_type(const Words& members, const Words& offsets);
  Id constant(Scalar number);
  Id composite(Id type, const Words& items);
  Id variable(StorageClass storage, Id type, const Words& initializer = {});

  /// These add to the function's code. The last two give their result.
  void statement(Code code, const Words& operands = {});
  Id value(Code code, Id type, const Words& operands);
  Id value(Glsl code, Id type, const Words& operands);

  Words finish(std::string_view entry_point);

 private:
  /// `type` is 0 for a type itself.
  Id declare(Code code, Id type, const Words& operands);

  Id next_id_ = 1;
  Id glsl_ = new_id();
  Id function_ = new_id();
  std::set<Capability> capabilities_;
  std::set<std::string_view> extensions_;
  std::map<Words, Id> declared_;
  std::map<std::string, Id, std::less<>> texts_;
  Words interface_;
  // The sections, in the order of the module.
  Words modes_;
  Words strings_;
  Words names_;
  Words decorations_;
  Words declarations_;
  Words locals_;
  Words code_;
};

}  // namespace treadle::spirv
