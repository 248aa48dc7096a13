#pragma once

#include <string>
#include <tuple>

#include "treadle/ir/function.hpp"
#include "treadle/lang/arguments.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/record.hpp"

namespace treadle {

struct Grid;

/// The threads of a kernel that share memory and barriers.
struct Workgroup {
  /// From 1 to 1,024. A launch is refused if they pass Target::max_workgroup_size.
  std::uint32_t threads = 256;
  /// How many of a launch's items one workgroup covers. 0 means one a thread, and then the threads past the
  /// count do nothing, unless the kernel has a barrier, Shared memory or a subgroup operation.
  std::uint64_t items = 0;
  /// A hint: how many should fit on one compute unit at once. CUDA then spends fewer registers. 0 leaves it open.
  std::uint32_t residents = 0;
  /// How the threads lie along y and z, for a launch of a Grid. The rest of them lie along x.
  std::uint32_t rows = 1;
  std::uint32_t layers = 1;

  /// x * y * z threads. Throws ArgumentError for more than 1,024.
  static Workgroup of_shape(std::uint32_t x, std::uint32_t y, std::uint32_t z = 1);
};

/// The items of a buffer that workgroup w touches: `reach` of them from w * `step`. It lets a launch go through a
/// buffer that is larger than a binding, a window at a time. A step of 0 means any item.
struct Footprint {
  std::uint64_t step = 0;
  std::uint64_t reach = 0;
  std::uint64_t before = 0;  ///< Further items that come before those.
};

namespace lang {

template <class P>
P declare_argument(const Where& where) {
  using Kind = ir::Argument::Kind;
  if constexpr (Traced<P>) {
    return declare({Kind::Scalar, dtype_of<typename P::TracedType>}, where).scalars[0];
  } else if constexpr (requires { P::declared_rank; }) {
    const Declared tensor = declare({Kind::Tensor, dtype_of<typename P::Item>, P::declared_rank}, where);
    return P(tensor.memory, tensor.scalars);
  } else if constexpr (Struct<typename P::Item>) {
    return P(declare({Kind::Buffer, piece_type<typename P::Item>, 0, record_name<typename P::Item>()}, where).memory);
  } else {
    return P(declare({Kind::Buffer, dtype_of<typename P::Item>}, where).memory);
  }
}

template <class... P>
Body with_arguments(const std::function<void(P...)>& body, const Where& where) {
  // Braces declare the arguments in order.
  return [=] { std::apply(body, std::tuple<std::decay_t<P>...>{declare_argument<std::decay_t<P>>(where)...}); };
}

}  // namespace lang

/// A traced and checked kernel, which runs on any device. Copies share it.
///
/// `body` takes In<T>, Out<T>, InOut<T>, their Tensor forms and Value<T>, and is called once, here. A mistake in it
/// throws KernelError.
class Kernel {
 public:
  /// `name` is for errors and profiles, and need not be unique. With no Workgroup it has 256 threads.
  template <class F>
  Kernel(std::string name, const Workgroup& workgroup, const F& body, const Where& where = Where::current())
      : Kernel({}, std::move(name), workgroup, lang::with_arguments(std::function(body), where)) {}
  template <class F>
  Kernel(std::string name, const F& body, const Where& where = Where::current())
      : Kernel(std::move(name), Workgroup(), body, where) {}

  /// Traces a body that captures its buffers and params. Those in `known` take the first positions.
  Kernel(Arguments known, std::string name, const Workgroup& workgroup, const Body& body);

  /// Checks code that was built or loaded some other way, whose arguments are all in its signature.
  explicit Kernel(ir::Function code);

  /// Reads the .tir format of docs/reference/tir.md. A mistake throws KernelError, which starts "name:line:column: ",
  /// and a later version of the format throws UnsupportedError.
  static Kernel parse(std::string_view text, std::string_view name = "text");
  /// The same from a file. Throws ArgumentError if it cannot be read.
  static Kernel load(const std::string& path);

  /// What parse() turns back into this kernel. Throws ArgumentError if the body captured a Buffer or a Param.
  std::string text() const;
  /// The same into a file. Throws ArgumentError if it cannot be written.
  void save(const std::string& path) const;

  /// A copy whose arguments have these names, in errors and in generated source. There is one name for each.
  Kernel with_names(const std::vector<std::string>& names) const;

  /// What to launch it with for so many whole workgroups along each axis.
  Grid workgroups(std::uint64_t x, std::uint64_t y = 1, std::uint64_t z = 1) const;

  /// As it was traced, before any optimisation.
  const ir::Function& code() const;

  /// For the runtime's own use.
  struct Traced;
  const Traced& traced() const { return *traced_; }

 private:
  void adopt(ir::Function code, Arguments arguments);

  std::shared_ptr<const Traced> traced_;
};

}  // namespace treadle
