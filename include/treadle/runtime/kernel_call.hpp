#pragma once

#include "treadle/lang/function.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle {

/// One launch of a kernel that is written for any type and any caller's function. The call lists all that the body
/// depends on, and the body is traced only the first time that a device sees that combination at that call site.
///
///     KernelCall("scale").with(x, factor).launch(stream, x.size(), {}, [&] {
///       x.store(global_index(), x[global_index()] * factor.get());
///     });
///
/// The interpreter traces every time, and throws KernelError if the body depends on something that was not listed.
class KernelCall {
 public:
  /// The name is not copied, and must last until launch() returns.
  explicit KernelCall(std::string_view name);

  /// Buffers and Params become arguments. A Function's code selects the kernel, and what it captured are arguments.
  /// Integers, enumerations and Scalars select the kernel. A vector or an optional adds what it holds, and any other
  /// object what its add_to(KernelCall&) does.
  template <class... Parts>
  KernelCall& with(const Parts&... parts) {
    (add(parts), ...);
    return *this;
  }

  /// Adds a buffer that each workgroup touches only within its footprint.
  KernelCall& streaming(const Buffer<>& buffer, const Footprint& footprint);
  /// Adds a function whose first input is always one of the workgroup's own items, or within `halo` of them.
  KernelCall& streaming(const Function& function, std::uint64_t halo = 0);

  /// Starts the kernel and does not wait. `body` captures what was listed, and is not kept.
  void launch(Stream& stream, const Count& count, const Workgroup& workgroup, const Body& body,
              const Where& where = Where::current());

 private:
  void add(const Buffer<>& buffer) { add_buffer(buffer.range(), {}); }
  void add(const Param& param);
  void add(const Function& function) { add_function(function, {}); }
  void add(Scalar constant) { key_.add(static_cast<std::uint64_t>(constant.type)).add(constant.bits); }
  template <class T>
    requires std::is_integral_v<T> || std::is_enum_v<T>
  void add(T choice) {
    key_.add(static_cast<std::uint64_t>(choice));
  }
  template <class T>
  void add(const std::vector<T>& parts) {
    add(parts.size());
    for (const T& part : parts) add(part);
  }
  template <class T>
  void add(const std::optional<T>& part) {
    add(part.has_value());
    if (part) add(*part);
  }
  template <class T>
    requires requires(const T& part, KernelCall& call) { part.add_to(call); }
  void add(const T& part) {
    part.add_to(*this);
  }

  void add_buffer(const BufferRange& buffer, const Footprint& footprint);
  void add_function(const Function& function, const Footprint& of_first_input);

  std::string_view name_;
  Digest key_;
  Arguments arguments_;
  std::vector<Footprint> footprints_;
};

}  // namespace treadle
