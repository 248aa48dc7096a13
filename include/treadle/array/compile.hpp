// Functions on arrays that are traced once and then replayed.
#pragma once

#include <tuple>

#include "treadle/array/reference.hpp"

namespace treadle {

/// The traces of one function. compile() is the usual way to use it. Copies share the traces, and any thread may call.
class TraceCache {
 public:
  struct Results {
    std::vector<ArrayRef> arrays{};
    /// A replay gives that of its trace. A front end finds the results that are not arrays by it.
    std::shared_ptr<void> note{};
    /// If the body sets this, it has done something that a replay would not. It starts with "it".
    std::string obstacle{};
  };
  using Body = std::function<Results(const std::vector<ArrayRef>& arguments)>;

  struct Statistics {
    std::uint64_t traces = 0;
    std::uint64_t replays = 0;
    std::uint64_t plain_calls = 0;  ///< Those that ran the body without tracing it.
    std::string obstacle;           ///< Why the last trace that was given up could not be replayed.
  };

  TraceCache();

  /// Gives what `body` would. It is replayed if it has been traced with this key and with arguments of these types,
  /// shapes, strides and places, which share their bases in the same way. The body uses the references that it is
  /// given, except that it may reach the last `captured` of them by its own means.
  Results call(const Digest& key, const std::vector<ArrayRef>& arguments, const Body& body,
               std::size_t captured = 0) const;

  Statistics statistics() const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

/// What compile() gives.
template <class Function>
class Compiled {
 public:
  explicit Compiled(Function function) : function_(std::move(function)) {}

  /// Each argument is an Array, an ArrayRef or a number. Each value of a number has its own trace.
  template <class... Arguments>
  auto operator()(const Arguments&... arguments) const {
    using Result =
        std::invoke_result_t<const Function&, std::conditional_t<Number<Arguments>, Arguments, ArrayRef>&...>;
    Digest key;
    std::vector<ArrayRef> references;
    (add_argument(arguments, key, references), ...);
    const TraceCache::Results results = traces_.call(key, references, [&](const std::vector<ArrayRef>& given) {
      [[maybe_unused]] auto next = given.begin();
      // Braces take the arguments in order.
      std::tuple passed{argument_like(arguments, next)...};
      TraceCache::Results made;
      if constexpr (std::is_void_v<Result>) {
        std::apply(function_, passed);
      } else if constexpr (std::ranges::range<Result>) {
        for (const auto& array : std::apply(function_, passed)) made.arrays.emplace_back(array);
      } else {
        made.arrays.emplace_back(std::apply(function_, passed));
      }
      return made;
    });
    if constexpr (std::ranges::range<Result>) {
      return Result(results.arrays.begin(), results.arrays.end());
    } else if constexpr (!std::is_void_v<Result>) {
      return static_cast<Result>(results.arrays[0]);
    }
  }

  TraceCache::Statistics statistics() const { return traces_.statistics(); }

 private:
  template <class Argument>
  static void add_argument(const Argument& argument, Digest& key, std::vector<ArrayRef>& references) {
    if constexpr (Number<Argument>) {
      key.add(references.size()).add(static_cast<std::uint64_t>(dtype_of<Argument>)).add(Scalar(argument).bits);
    } else {
      references.emplace_back(argument);
    }
  }

  template <class Argument>
  static auto argument_like(const Argument& argument, std::vector<ArrayRef>::const_iterator& next) {
    if constexpr (Number<Argument>) {
      return argument;
    } else {
      return *next++;
    }
  }

  Function function_;
  TraceCache traces_;
};

/// The same function, whose first call with each kind of arguments is traced as it runs. Later calls replay its
/// launches without calling it, on CUDA as a graph. It takes Arrays, ArrayRefs and numbers, and gives nothing, an
/// Array, an ArrayRef or a vector of either.
///
///     const auto relax = compile([](const ArrayRef& u, int steps) {
///       for (int k = 0; k < steps; ++k) u.set({Slice{1, -1}}, (u[Slice{2}].value() + u[Slice{0, -2}]) / 2);
///     });
///     relax(grid, 100);
///
/// Arrays, references and random generators that it captures are read at each call. Other captured variables are not,
/// so pass those that change. If it reads an array on the host, a replay checks that it would read the same, and
/// otherwise the function itself runs.
template <class Function>
Compiled<Function> compile(Function function) {
  return Compiled<Function>(std::move(function));
}

/// The position of a random stream, which a replay advances as the traced call did. A copy is a stream of its own.
class StreamPosition {
 public:
  explicit StreamPosition(std::uint64_t start);
  StreamPosition(const StreamPosition& other) : StreamPosition(other.get()) {}
  StreamPosition& operator=(const StreamPosition& other) {
    if (this != &other) set(other.get());
    return *this;
  }
  ~StreamPosition() = default;

  std::uint64_t get() const;
  void set(std::uint64_t position);

  /// Says that this is the position of the stream with that key. It matters only while a function is traced.
  void belongs_to(const Array& key) const;
  /// Its value as a uint64 with no axes, for a draw with that key. In a replay, it moves with the stream.
  Array operand_for(const Array& key) const;

  /// For the array layer's own use.
  struct State;

 private:
  std::shared_ptr<State> state_;
};

}  // namespace treadle
