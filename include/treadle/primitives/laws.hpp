// A scan or a reduction groups its items as the device suits, so an operation that breaks a law of a Monoid gives
// results that differ between devices, sizes and runs. These functions look for such a breach.
#pragma once

#include <optional>
#include <string>

#include "treadle/primitives/monoid.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle {

/// f(identity, a) = a; f(a, identity) = a; f(f(a, b), c) = f(a, f(b, c)); f(a, b) = f(b, a).
enum class Law : std::uint8_t { LeftIdentity, RightIdentity, Associativity, Commutativity };

/// One item of a scan, on the host.
using Sample = std::vector<Scalar>;

/// Items for which a law does not hold.
struct Counterexample {
  Law law = Law::LeftIdentity;
  std::vector<Sample> operands;  ///< a, and b and c if the law has them.
  Sample left;                   ///< The two sides of the law's equation.
  Sample right;

  /// Such as "not associative: for a = 1, b = 2, c = 3, f(f(a, b), c) is -4 but f(a, f(b, c)) is 2".
  std::string text() const;
};

/// How hard find_broken_law() looks.
struct LawOptions {
  /// Picks the triples where not all are tried.
  std::uint64_t seed = 1;
  /// How many triples are tried: all, if there are no more than this. Each sample is in at least one.
  std::uint32_t trials = 4096;
  /// How far two floats may differ, as a fraction of the largest finite one among them and the operands' values at
  /// their place in an item. The default is 8 times their type's epsilon. NaN equals NaN.
  std::optional<double> tolerance{};
};

/// Tries the identity, associativity and, if the monoid claims it, commutativity on the stream's device, and waits.
/// Finding nothing is evidence, not proof. The samples all have the same types; otherwise it throws ArgumentError.
std::optional<Counterexample> find_broken_law(Stream& stream, const Monoid& monoid, const std::vector<Sample>& samples,
                                              const LawOptions& options = {});

/// Seeded items of these types: integers from their whole range, and floats from -4 to 4, with ties among both.
std::vector<Sample> seeded_samples(const std::vector<DType>& types, std::size_t count = 256, std::uint64_t seed = 1);

}  // namespace treadle
