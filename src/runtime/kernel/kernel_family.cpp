#include "treadle/runtime/kernel_family.hpp"

#include <map>
#include <numeric>

#include "base/fork.hpp"

namespace treadle {

struct lang::KernelShelf::State {
  Mutex mutex;
  std::map<std::vector<std::uint64_t>, Kernel> kernels;
};

lang::KernelShelf::KernelShelf() : state_(std::make_shared<State>()) {}

const Kernel& lang::KernelShelf::find_or_make(const std::vector<std::uint64_t>& choices,
                                              const std::function<Kernel()>& make) const {
  const std::scoped_lock lock(state_->mutex);
  const auto found = state_->kernels.find(choices);
  return (found != state_->kernels.end() ? found : state_->kernels.emplace(choices, make()).first)->second;
}

unsigned vector_width(const std::vector<Buffer<>>& buffers) {
  std::uint64_t width = 16;
  for (const Buffer<>& buffer : buffers) width = std::gcd(std::gcd(width, 16 / size_of(buffer.type())), buffer.size());
  return static_cast<unsigned>(width);
}

}  // namespace treadle
