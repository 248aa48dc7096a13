// Sources and sinks of real or complex numbers.
#pragma once

#include "treadle/primitives/sink.hpp"

namespace treadle::signal {

struct Numbers {
  DType type;
  bool is_complex;

  unsigned parts() const { return is_complex ? 2 : 1; }
};

/// Throws ArgumentError, starting with `caller`, unless the items are one or two values of f32 or f64, unfiltered and
/// counted on the host.
Numbers float_numbers_of(std::string_view caller, const Source& source);

/// Feeds a sink with results that stem from no one item of a source. Its input is therefore the result again.
class ResultWriter {
 public:
  ResultWriter(std::string_view caller, const Sink& sink, std::uint64_t count, const Numbers& numbers);

  void operator()(const Value<UIndex>& position, const Tuple& result) const { function_(inputs(position, result)); }
  const Function& function() const { return function_; }
  /// What that function takes.
  static Tuple inputs(const Value<UIndex>& position, const Tuple& result);

 private:
  Function function_;
};

}  // namespace treadle::signal
