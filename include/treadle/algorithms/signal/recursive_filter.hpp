#pragma once

#include "treadle/primitives/sink.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::signal {

/// Filters one after another, each in the transposed direct form II.
struct Cascade {
  /// The limit on states(), past which recursive_filter() throws.
  static constexpr std::size_t most_states = 64;

  /// A real one has an `imag` of 0.
  struct Coefficient {
    double real = 0;
    double imag = 0;
  };

  /// The order in which a state's three terms are added, which decides how a serial filter rounds.
  enum class Sum : std::uint8_t {
    StateFirst,  ///< (z + b x) - a y, as in SciPy's lfilter.
    StateLast,   ///< (b x - a y) + z, as in its sosfilt.
  };

  /// Of every section, and so the number of its states.
  std::size_t order = 2;
  /// For each section: b[0] to b[order], and then a[1] to a[order]. a[0] is 1.
  std::vector<Coefficient> coefficients{};
  Sum sum = Sum::StateFirst;

  std::size_t sections() const { return coefficients.size() / (2 * order + 1); }
  std::size_t states() const { return sections() * order; }
};

struct FilterOptions {
  /// If not 0, a power of two from 16 to 2^15. Rows are then cut into chunks of at least so many samples wherever that
  /// is accurate, even if the device would be faster with whole rows.
  std::uint64_t chunk = 0;
};

/// Filters each of `rows` equal rows of samples, which are f32 or f64, real or complex, and gives the sink each result.
/// `before` and `after` hold each row's states, section by section, in the samples' type. The source is read twice, and
/// the sink must not write what it reads.
///
/// A row is cut into chunks. Each is filtered from rest, a scan turns the states that they end in into those that they
/// start from, and each is filtered again. States are carried with twice the samples' precision, and a filter for which
/// that is too little runs serially. So the error is about a serial filter's or less, for any coefficients.
void recursive_filter(Stream& stream, const Cascade& cascade, const Source& samples, std::uint64_t rows,
                      const Sink& sink, const Buffer<>& before, const Buffer<>& after,
                      const FilterOptions& options = {});

}  // namespace treadle::signal
