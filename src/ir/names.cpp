#include "ir/names.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace treadle::ir {
namespace {

bool is_identifier(std::string_view name) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  return !name.empty() && name.find_first_not_of(allowed) == std::string_view::npos;
}

}  // namespace

std::string_view argument_name(const Function& function, bool is_buffer, std::size_t position) {
  for (const Argument& argument : function.signature) {
    const bool is_scalar = argument.kind == Argument::Kind::Scalar;
    const std::size_t taken = is_buffer ? static_cast<std::size_t>(!is_scalar) : argument.scalar_types().size();
    if (position >= taken) {
      position -= taken;
      continue;
    }
    const bool is_usable = is_buffer != is_scalar && is_identifier(argument.name) &&
                           std::ranges::count(function.signature, argument.name, &Argument::name) == 1;
    return is_usable ? std::string_view(argument.name) : "";
  }
  return "";
}

std::string memory_name(const Function& function, std::uint64_t memory) {
  const Memory& declared = function.memories[memory];
  return declared.name.empty() ? concat(name_of(declared.space), memory) : "arg_" + declared.name;
}

std::string parameter_name(const Function& function, std::uint64_t parameter) {
  const Parameter& declared = function.parameters[parameter];
  const bool is_scalar = declared.origin == Origin::Argument;
  const bool of_buffer = declared.origin == Origin::BufferSize || declared.origin == Origin::BufferStart;
  const std::string_view name = is_scalar || of_buffer ? argument_name(function, of_buffer, declared.argument) : "";
  if (name.empty()) return concat(name_of(declared.origin), parameter);
  return concat(declared.upper_half ? "upper_" : "", is_scalar ? "arg" : name_of(declared.origin), "_", name);
}

}  // namespace treadle::ir
