// A caller's function, traced once and then inlined wherever a kernel calls it.
#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "treadle/base/digest.hpp"
#include "treadle/lang/arguments.hpp"

namespace treadle {
namespace lang {

inline constexpr std::size_t most_unpacked_values = 8;

template <std::size_t>
using AnyValue = const Value<>&;

template <class F, std::size_t... k>
constexpr bool takes_values(std::index_sequence<k...> /*unused*/) {
  return std::is_invocable_v<const F&, AnyValue<k>...>;
}

/// How many values F takes, or 0 if it takes them as one Tuple.
template <class F, std::size_t count = 1>
constexpr std::size_t arity_of() {
  if constexpr (count > most_unpacked_values) {
    return 0;
  } else if constexpr (takes_values<F>(std::make_index_sequence<count>())) {
    return count;
  } else {
    return arity_of<F, count + 1>();
  }
}

template <class F, class... Inputs>
Tuple results_of(const F& function, const Inputs&... inputs) {
  using Result = decltype(function(inputs...));
  if constexpr (std::is_void_v<Result>) {
    function(inputs...);
    return {};
  } else if constexpr (Traced<Result> || Number<Result>) {
    const Operand result(function(inputs...));
    return {result.as(result.type())};
  } else {
    return function(inputs...);
  }
}

void require_arity(std::size_t taken, std::size_t given, const Where& where);

}  // namespace lang

/// Any C++ callable on traced values. It takes them one by one or as a Tuple, and returns a value, a Tuple or nothing.
class Callable {
 public:
  /// Keeps a copy of `function`, which takes at most 8 values one by one. What that refers to must last as long.
  template <class F, std::size_t arity = lang::arity_of<F>()>
    requires(arity > 0 || std::is_invocable_v<const F&, const Tuple&>)
  Callable(F function, const Where& where = Where::current()) : where_(where) {
    call_ = [=, function = std::move(function)](const Tuple& inputs) {
      if constexpr (arity == 0) {
        return lang::results_of(function, inputs);
      } else {
        lang::require_arity(arity, inputs.size(), where);
        return [&]<std::size_t... k>(std::index_sequence<k...>) {
          return lang::results_of(function, inputs[k]...);
        }(std::make_index_sequence<arity>());
      }
    };
  }

  /// Calls it in the code being traced. A wrong number of values throws KernelError.
  const std::function<Tuple(const Tuple&)>& call() const { return call_; }
  const Where& where() const { return where_; }

 private:
  std::function<Tuple(const Tuple&)> call_;
  Where where_;
};

/// How a function uses one of the buffers that it captured.
struct CaptureUse {
  bool read = false;
  bool written = false;
  bool at_first_input = true;  ///< Every access is to the one item that the function's first input names.
};

/// Traced code for one thread, with the buffers and params that it captured. Copies share it.
class Function {
 public:
  /// Calls `body` once, here, on values of those types.
  Function(const std::vector<DType>& inputs, const Callable& body);
  /// Traces `body` only the first time that the process sees `key`, which stands for all that its code depends on.
  /// `captures` lists all that it captures, in an order that goes with the key.
  static Function cached(const Digest& key, Arguments captures, const std::vector<DType>& inputs, const Callable& body);

  /// Empty if it returns nothing.
  const std::vector<DType>& result_types() const;
  /// The buffers and Params that it used, which it keeps alive.
  const Arguments& captures() const;
  /// One for each of captures().buffers.
  const std::vector<CaptureUse>& capture_uses() const;
  /// Inputs count from 0.
  bool uses_input(std::size_t input) const;
  /// How many operations it has, as a measure of its cost to compile and to run.
  unsigned size() const;
  /// Whether it holds a check() or a print().
  bool reports() const;
  /// Of the code and its constants, and not of what it captured.
  const Digest& digest() const;

  /// Inlines it into the code being traced.
  Tuple operator()(const Tuple& inputs) const;

  /// Inlines it once for each item of a run. The items' first inputs are consecutive indices from a multiple of their
  /// number, so accesses at that index are merged into wide ones, and work on `index >> n` is shared.
  std::vector<Tuple> over_run(const std::vector<Tuple>& inputs) const;

 private:
  struct Traced;
  Function(const std::vector<DType>& inputs, const Callable& body, Arguments captures);
  Function(std::shared_ptr<const Traced> traced, Arguments captures);

  std::shared_ptr<const Traced> traced_;
  std::shared_ptr<const Arguments> captures_;
};

}  // namespace treadle
