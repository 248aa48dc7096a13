// Householder reflections, stored as LAPACK stores them. Reflector k is I - scale v v*, where v is 1 in row k and is
// column k of the matrix below that. The scales are one row.
#pragma once

#include "algorithms/linalg/teams/team.hpp"
#include "treadle/runtime/stream.hpp"

namespace treadle::linalg {

/// The reflectors of one matrix, whose upper triangle becomes R.
struct Reflectors {
  Block a;
  Block scales;

  /// Turns column `k` into a real item of R and reflector `k`.
  void form(const Team& team, const Word& k) const;
  /// Multiplies a column by reflector `k`, or by its adjoint.
  void apply(const Team& team, const Word& k, bool is_adjoint, const Block& target, const Word& column) const;

  /// Factors the whole matrix, with parts of the team for each column. `choose`, if any, comes before each step.
  void factor(const Team& team, unsigned part_size, const Team::Visit& choose = nullptr) const;
  /// Fills `q` with the first columns of their product.
  void expand(const Team& team, unsigned part_size, const Block& q) const;
};

/// The same for large packed matrices, with a workgroup for each column.
class PackedReflectors {
 public:
  /// Factors `a` in place. With `order`, which is as in QrParts, it pivots.
  PackedReflectors(Stream& stream, const Matrices& a, const std::optional<Matrices>& order = {});

  /// Multiplies packed matrices by Q. If they are identities, most of that work is skipped.
  void apply(const Matrices& target, bool is_identity) const;

 private:
  enum class Then : std::uint8_t { Nothing, FormFirst, Measure };
  struct Span {
    std::uint64_t begin;
    std::uint64_t end;
  };

  void reflect_columns(Span reflectors, Span columns, Then then) const;
  void pivot_and_form(std::uint64_t k, const Matrices& order) const;

  Stream& stream_;
  Matrices a_;
  Matrices scales_;
  Matrices norms_;
};

/// Fills one row with 0, 1, 2 and so on.
void fill_column_numbers(Stream& stream, const Matrices& order);

/// Whether one team decomposes such a matrix.
bool is_small_for_qr(const Matrices& a);

}  // namespace treadle::linalg
