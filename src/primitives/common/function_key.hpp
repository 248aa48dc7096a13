#pragma once

#include "treadle/lang/function.hpp"
#include "treadle/runtime/buffer.hpp"

namespace treadle::primitives {

/// For a Function what KernelCall is for a kernel: it lists all that the body depends on, and the body is traced only
/// the first time that the process sees that combination.
///
///     FunctionKey("scaled").with(reader, factor).trace({DType::UIndex}, [&](const Value<>& index) {
///       return reader({index})[0] * factor.get();
///     });
class FunctionKey {
 public:
  /// No two bodies may have one name.
  explicit FunctionKey(std::string_view name) { key_.add(name); }

  /// Takes what KernelCall::with() does. An object of another class has a template add_to(), so that it serves both.
  template <class... Parts>
  FunctionKey& with(const Parts&... parts) {
    (add(parts), ...);
    return *this;
  }

  Function trace(const std::vector<DType>& inputs, const Callable& body) const {
    Digest key = key_;
    for (const DType type : inputs) key.add(static_cast<std::uint64_t>(type));
    return Function::cached(key, captures_, inputs, body);
  }

 private:
  void add(const BufferRange& buffer) {
    key_.add(captures_.position_of(buffer)).add(static_cast<std::uint64_t>(buffer.type));
  }
  void add(const Buffer<>& buffer) { add(buffer.range()); }
  void add(const Param& param) {
    key_.add(captures_.position_of(param)).add(static_cast<std::uint64_t>(param.number().type));
  }
  void add(const Function& function) {
    key_.add(function.digest());
    with(function.captures().buffers, function.captures().scalars);
  }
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
    requires requires(const T& part, FunctionKey& key) { part.add_to(key); }
  void add(const T& part) {
    part.add_to(*this);
  }

  Digest key_;
  Arguments captures_;
};

/// A size as an argument of traced code, unless it is 1: products and quotients by that then fold away.
class SizeArgument {
 public:
  explicit SizeArgument(std::uint64_t size) {
    if (size != 1) param_ = Param::uindex(size);
  }

  bool is_one() const { return !param_; }
  Value<UIndex> get() const { return param_ ? Value<UIndex>(param_->get()) : Value<UIndex>(1); }
  template <class Call>
  void add_to(Call& call) const {
    call.with(param_);
  }

 private:
  std::optional<Param> param_;
};

}  // namespace treadle::primitives
