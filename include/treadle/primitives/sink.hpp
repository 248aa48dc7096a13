#pragma once

#include "treadle/primitives/source.hpp"

namespace treadle {

/// What a primitive has found for one kept item.
struct SinkItem {
  Value<Index> index;  ///< In the source.
  Value<Index> rank;   ///< Among the kept items. Without a filter it is the index.
  Tuple input;         ///< The source's values.
  Tuple result;        ///< What a buffer would store.
};

/// Where a primitive's results go. It is called once for each kept item, in no set order.
class Sink {
 public:
  /// Stores each result at its rank. The buffer has room for all of the source's items.
  template <class T>
  Sink(const Buffer<T>& results) : Sink(zip({results})) {}
  /// `receive` takes a `const SinkItem&`, not `auto`, and stores what it likes to the buffers that it captures.
  template <class F>
    requires requires { &F::operator(); } && std::invocable<F, const SinkItem&>
  Sink(F receive, const Where& where = Where::current()) : receive_(std::move(receive)), where_(where) {}

  /// The same from a function that is traced already, which takes the rank and then the result's values.
  explicit Sink(Function receive);

  /// Stores each of a result's values in a buffer of its own.
  static Sink zip(const std::vector<Buffer<>>& columns);

  /// Also stores the number of kept items in `count`, which is one u32 or u64.
  Sink counting(const Buffer<>& count) const;
  /// What counting() was given, and a copy of the sink that stores no count.
  const std::optional<Buffer<>>& count() const { return count_; }
  Sink without_count() const;
  /// Itself, for a primitive that gives no count. Throws ArgumentError, starting with `caller`, if it asks for one.
  const Sink& uncounted(std::string_view caller) const;
  /// The buffers that it stores to, unless it is a function.
  const std::vector<Buffer<>>& columns() const { return columns_; }

  /// Checks that it suits these items, and traces it as a function of the rank, the index, the input and the result.
  /// `caller` starts the message of an ArgumentError.
  Function writer(std::string_view caller, const Source& source, const std::vector<DType>& result_types) const;

 private:
  std::function<void(const SinkItem&)> receive_;
  Where where_;
  std::optional<Function> traced_;
  std::vector<Buffer<>> columns_;
  std::optional<Buffer<>> count_;
};

}  // namespace treadle
