// The C functions that move a group of accesses. `v` has a vector for each member, and `step` is the bytes from one
// lane's items to the next's. Each lane's piece of 16 bytes goes to its own 16 bytes of a vector, within which every
// processor shuffles cheaply.
#pragma once

#include <string_view>

namespace treadle::codegen {

inline constexpr std::string_view group_functions = R"(#define INLINE static inline __attribute__((always_inline))
enum { _words_a_vector = VECTOR_BYTES / 4, _pieces = VECTOR_BYTES / 16 };
typedef f32 __attribute__((vector_size(16))) _piece;
#if defined __clang__ || __GNUC__ >= 12
#define SHUFFLE(a, b, pattern, x) __builtin_shufflevector(a, b, EACH_32_BIT_LANE(pattern, x))
#define JOIN(a, b, each) __builtin_shufflevector(a, b, each(TIMES_LANE, 1))
#else
#define SHUFFLE(a, b, pattern, x) __builtin_shuffle(a, b, (_words){EACH_32_BIT_LANE(pattern, x)})
#endif
#define ZIP_WORDS(k, from) (k / 4 * 4 + from + k % 4 / 2 + k % 2 * _words_a_vector)
#define ZIP_PAIRS(k, from) (k / 4 * 4 + from + k % 2 + k % 4 / 2 * _words_a_vector)
#define UNZIP_WORDS(k, from) (k / 4 * 4 + from + k % 2 * 2 + k % 4 / 2 * _words_a_vector)
INLINE _floats load_pieces(const char* first, i64 step, int last_bytes) {
  _piece p[_pieces] = {};
  for (int k = 0; k < _pieces; ++k) {
    const char* own = first + k * step;
    const bool is_whole = k + 1 < _pieces || last_bytes == 16;
    p[k] = is_whole ? LOAD(_piece, own) : (_piece){LOAD(f32, own), LOAD(f32, own + 4), LOAD(f32, own + 8)};
  }
#if defined JOIN && VECTOR_BYTES == 64
  return JOIN(JOIN(p[0], p[1], EACH_OF_8), JOIN(p[2], p[3], EACH_OF_8), EACH_OF_16);
#elif defined JOIN && VECTOR_BYTES == 32
  return JOIN(p[0], p[1], EACH_OF_8);
#else
  return LOAD(_floats, p);
#endif
}
INLINE void store_piece(char* to, _floats from, int k, int bytes) {
  const _piece own = {from[4 * k], from[4 * k + 1], from[4 * k + 2], from[4 * k + 3]};
  __builtin_memcpy(to, &own, bytes);
}
INLINE void transpose_words(_floats* v) {
  const _floats a = SHUFFLE(v[0], v[1], ZIP_WORDS, 0), b = SHUFFLE(v[0], v[1], ZIP_WORDS, 2);
  const _floats c = SHUFFLE(v[2], v[3], ZIP_WORDS, 0), d = SHUFFLE(v[2], v[3], ZIP_WORDS, 2);
  v[0] = SHUFFLE(a, c, ZIP_PAIRS, 0), v[1] = SHUFFLE(a, c, ZIP_PAIRS, 2);
  v[2] = SHUFFLE(b, d, ZIP_PAIRS, 0), v[3] = SHUFFLE(b, d, ZIP_PAIRS, 2);
}
// Two members are either 64-bit, with a piece for each lane, or words, with a piece for each two lanes. Three or four
// are words, with a piece for each lane. Of three, each piece but the last takes in the next lane's first word.
INLINE void load_group(_floats* v, const char* first, i64 step, int members, int size) {
  if (members == 2) {
    const _floats a = load_pieces(first, 16 / size * step, 16), b = load_pieces(first + 8 / size * step, 16 / size * step, 16);
    v[0] = size == 4 ? SHUFFLE(a, b, UNZIP_WORDS, 0) : SHUFFLE(a, b, ZIP_PAIRS, 0);
    v[1] = size == 4 ? SHUFFLE(a, b, UNZIP_WORDS, 1) : SHUFFLE(a, b, ZIP_PAIRS, 2);
    return;
  }
  for (int k = 0; k < 4; ++k) v[k] = load_pieces(first + k * step, 4 * step, k == 3 ? 4 * members : 16);
  transpose_words(v);
}
// The fourth word of a piece of three is junk. Lanes are stored in order, so the next one overwrites it.
INLINE void store_group(_floats* v, char* first, i64 step, int members, int size) {
  if (members == 2) {
    const _floats a = size == 4 ? SHUFFLE(v[0], v[1], ZIP_WORDS, 0) : SHUFFLE(v[0], v[1], ZIP_PAIRS, 0);
    const _floats b = size == 4 ? SHUFFLE(v[0], v[1], ZIP_WORDS, 2) : SHUFFLE(v[0], v[1], ZIP_PAIRS, 2);
    for (int k = 0; k < 2 * _pieces; ++k) store_piece(first + k * (8 / size) * step, k % 2 == 0 ? a : b, k / 2, 16);
    return;
  }
  transpose_words(v);
  _Pragma("GCC unroll 16")
  for (int k = 0; k < _words_a_vector; ++k) store_piece(first + k * step, v[k % 4], k / 4, k + 1 < _words_a_vector ? 16 : 4 * members);
}
)";

}  // namespace treadle::codegen
