#pragma once

#include <map>
#include <mutex>

#include "treadle/runtime/buffer.hpp"
#include "treadle/runtime/kernel.hpp"

namespace treadle {

/// Kernels that differ in choices which are made at launch and compiled in, such as a vector's width or a type. Each
/// is traced the first time that it is asked for. Any thread may ask.
///
///     const td::KernelFamily<unsigned> scale([](unsigned width) { return td::Kernel(...); });
///     const unsigned width = td::vector_width({x, y});
///     stream.launch(scale(width), x.size() / width, x, y);
template <class... Choices>
class KernelFamily {
 public:
  explicit KernelFamily(std::function<Kernel(Choices...)> make) : make_(std::move(make)) {}

  const Kernel& operator()(Choices... choices) const {
    const std::scoped_lock lock(mutex_);
    const auto found = made_.find({choices...});
    return found != made_.end() ? found->second
                                : made_.emplace(std::tuple(choices...), make_(choices...)).first->second;
  }

 private:
  std::function<Kernel(Choices...)> make_;
  mutable std::mutex mutex_;
  mutable std::map<std::tuple<Choices...>, Kernel> made_;
};

/// The longest run, of at most 16 bytes, into which all these buffers divide evenly.
unsigned vector_width(const std::vector<Buffer<>>& buffers);

}  // namespace treadle
