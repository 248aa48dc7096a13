#pragma once

#include "treadle/runtime/buffer.hpp"
#include "treadle/runtime/kernel.hpp"

namespace treadle {

namespace lang {

/// Kernels by the bits of their choices.
class KernelShelf {
 public:
  KernelShelf();
  const Kernel& find_or_make(const std::vector<std::uint64_t>& choices, const std::function<Kernel()>& make) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace lang

/// Kernels that differ in choices which are made at launch and compiled in, such as a vector's width or a DType: any
/// integers or enumerations. Each is traced the first time that it is asked for. Any thread may ask.
///
///     const td::KernelFamily<unsigned> scale([](unsigned width) { return td::Kernel(...); });
///     const unsigned width = td::vector_width({x, y});
///     stream.launch(scale(width), x.size() / width, x, y);
template <class... Choices>
  requires((std::is_integral_v<Choices> || std::is_enum_v<Choices>) && ...)
class KernelFamily {
 public:
  explicit KernelFamily(std::function<Kernel(Choices...)> make) : make_(std::move(make)) {}

  /// The kernel lasts as long as the family. `make` runs under a lock, so it must not ask this family for another.
  const Kernel& operator()(Choices... choices) const {
    return shelf_.find_or_make({static_cast<std::uint64_t>(choices)...}, [&] { return make_(choices...); });
  }

 private:
  std::function<Kernel(Choices...)> make_;
  lang::KernelShelf shelf_;
};

/// The longest run, of at most 16 bytes, into which all these buffers divide evenly.
unsigned vector_width(const std::vector<Buffer<>>& buffers);

}  // namespace treadle
