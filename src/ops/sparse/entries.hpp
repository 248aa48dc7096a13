// What the sparse functions share.
#pragma once

#include "treadle/ops/sparse.hpp"

namespace treadle::sparse {

/// Throws UnsupportedError if so many entries or so long a side would not fit the indices.
void require_indexable(std::string_view caller, std::int64_t entries, std::int64_t rows, std::int64_t columns);

/// 0, 1, 2 and so on as int32, at the place of `beside`.
Array numbers_below(std::int64_t count, const Array& beside);

/// Of indices that are known to be right.
Csr unchecked_csr(const Array& data, const Array& indices, const Array& indptr, std::int64_t columns);

/// The sum of each segment, in the type of the items.
Array segment_sums(const Array& items, const Array& offsets);

/// The distinct places of a matrix's entries, in row-major order.
class Places {
 public:
  explicit Places(const Coo& a);

  /// For each place, the sum of those numbers whose entries lie there.
  Array sums(const Array& numbers) const;
  /// With a number for each place.
  Coo matrix(const Array& data) const;

 private:
  std::int64_t rows_;
  std::int64_t columns_;
  Array order_;
  Array offsets_;
  Array keys_;
};

/// Of entries that are sorted by row already.
Csr compressed(const Coo& a);

}  // namespace treadle::sparse
