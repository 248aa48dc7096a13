// Copies between strided matrices and those in which decompositions work: a team's own, or packed ones, which lie in a
// buffer by columns.
#pragma once

#include "algorithms/linalg/teams/decompose.hpp"
#include "algorithms/linalg/teams/team.hpp"

namespace treadle::linalg {

std::optional<MatrixArgument> argument_of(const std::optional<Matrices>& matrices);

/// New matrices with unspecified contents, as many as `like` has, and of its type.
Matrices packed_like(const Stream& stream, const Matrices& like, std::uint64_t rows, std::uint64_t columns);
/// The same for one row of real numbers.
Matrices packed_row(const Stream& stream, const Matrices& like, std::uint64_t length, DType type);

/// Launches a thread for each item of `to`. `call` lists what `item` uses.
using ItemAt = std::function<Item(const Position& matrix, const Word& row, const Word& column)>;
void fill_matrices(Stream& stream, KernelCall& call, const Matrices& to, const ItemAt& item,
                   const Where& where = Where::current());

/// Which items of a matrix count. The others are taken to be 0, or to mirror those.
enum class Part : std::uint8_t { All, Upper, Hermitian };
/// `a` extended by zeros. Hermitian means its lower triangle.
Item item_in(const Block& a, Part part, const Word& row, const Word& column);

void copy_block(const Team& team, const Block& from, const Block& to);

struct ScaledCopy {
  Scaling scaling;
  Value<bool> is_finite;
};
/// Fills `to`, scaled as `scaling_for` chooses from the largest part, and syncs.
ScaledCopy load_scaled(const Team& team, const Block& from, Part part, const Block& to,
                       const std::function<Scaling(const Value<>& largest)>& scaling_for);

/// The two may differ in shape.
void copy_matrices(Stream& stream, const Matrices& from, const Matrices& to, Part part = Part::All);
void fill_identities(Stream& stream, const Matrices& to);

/// The largest item is scaled to about 2 to this power. That leaves its square well in range, and more room below it.
inline constexpr int working_exponent = 30;

/// Scales each matrix by a power of two, so that squares of its items stay in range.
class Normalization {
 public:
  /// Waits for the device. It sets each of the outcomes to Done or NotFinite.
  Normalization(Stream& stream, const Matrices& a, Part part, const Matrices& outcomes);

  bool is_finite() const { return is_finite_; }
  /// As copy_matrices(). The largest item becomes about 2^exponent.
  void copy_to(const Matrices& to, int exponent) const;
  /// Gives values that scale with such a copy their true size, or its negative.
  void restore(const Matrices& from, const Matrices& to, int exponent, bool negates = false) const;

 private:
  Scaling scaling(const Position& matrix, int exponent) const;

  Stream& stream_;
  Matrices a_;
  Part part_;
  Buffer<std::uint32_t> fields_;  ///< The greatest exponent field of each matrix.
  bool is_finite_;
};

}  // namespace treadle::linalg
