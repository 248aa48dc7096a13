#include <cxxabi.h>

#include <cstdlib>

#include "base/system/internal.hpp"

namespace treadle::system {

std::optional<LinuxName> parse_linux_name(const std::string& name) {
  const std::size_t extension = (name + '.').find(".so.");
  if (!name.starts_with("lib") || extension == std::string::npos || name.find_first_of("/\\") != std::string::npos) {
    return std::nullopt;
  }
  return LinuxName{name.substr(3, extension - 3), extension + 3 == name.size() ? "" : name.substr(extension + 4)};
}

std::string demangled(const char* name) {
  const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(name, nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

ScopedVariable::ScopedVariable(const char* name, const char* value) : name_(has_variable(name) ? nullptr : name) {
  if (name_ != nullptr) add_variable(name, value);
}

ScopedVariable::~ScopedVariable() {
  if (name_ != nullptr) remove_variable(name_);
}

}  // namespace treadle::system
