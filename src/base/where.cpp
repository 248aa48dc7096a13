#include "treadle/base/where.hpp"

#include <set>
#include <string>

#include "base/fork.hpp"

namespace treadle {

Where::Where(std::string_view file, std::uint32_t line, std::uint32_t column) : line_(line), column_(column) {
  static Mutex mutex;
  // Never destroyed, since static kernels may outlive it.
  static auto& names = *new std::set<std::string, std::less<>>();
  const std::scoped_lock lock(mutex);
  const auto known = names.find(file);
  file_ = (known != names.end() ? known : names.emplace(file).first)->c_str();
}

}  // namespace treadle
