#pragma once

#include "treadle/lang/matrix.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::lang {

// A thread holds two neighbours of a row in each 8 x 8 quarter of a matrix, as NVIDIA's tensor cores have it. The
// quarters go down and then across.
inline constexpr unsigned matrix_items = 8;

inline Value<std::uint32_t> matrix_row(unsigned item) { return local_index() % team_size / 4 + item / 2 % 2 * 8; }
inline Value<std::uint32_t> matrix_column(unsigned item) { return local_index() % 4 * 2 + (item % 2 + item / 4 * 8); }

/// The thread's items of a matrix in memory. A right factor's are those of its transpose, so it takes `row_major`
/// inverted.
Tuple load_matrix_items(const In<>& from, const MatrixRuns& runs, bool row_major, bool as_right_factor,
                        const Where& where);
/// The same from Shared memory with one instruction, as words. Narrower and wider items than 16 bits are row-major, and
/// make a matrix that is 32 bytes wide. `runs` is then given an offset of 8 for the second 16 bytes.
Tuple load_matrix_words(const In<>& from, const MatrixRuns& runs, bool row_major, bool as_right_factor,
                        const Where& where);
/// a * b + c, from the factors' words.
Tuple multiply_matrix_words(DType factors, const Tuple& words, const Tuple& c, const Where& where);

}  // namespace treadle::lang
