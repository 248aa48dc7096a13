// The C definitions that vectorised loops use. They take the vector width from the C compiler's target, so one source
// serves AVX-512, AVX2, SSE and NEON. Each loop defines LANES and EACH_LANE, and then declares its types.
#pragma once

#include <string_view>

namespace treadle::codegen {

// A vector that is built from an expression for each lane, as in BY_LANE, becomes one instruction if the processor has
// it. __builtin_convertvector often does not.
inline constexpr std::string_view vector_macros = R"(#ifndef VECTOR_BYTES
#if defined __AVX512DQ__ && !defined HAS_ONLY_SHORT_VECTORS
#define VECTOR_BYTES 64
#elif defined __AVX2__
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif
#endif
#define EACH_OF_2(f, x) f(0, x), f(1, x)
#define EACH_OF_4(f, x) EACH_OF_2(f, x), f(2, x), f(3, x)
#define EACH_OF_8(f, x) EACH_OF_4(f, x), f(4, x), f(5, x), f(6, x), f(7, x)
#define EACH_OF_16(f, x) EACH_OF_8(f, x), f(8, x), f(9, x), f(10, x), f(11, x), f(12, x), f(13, x), f(14, x), f(15, x)
#if VECTOR_BYTES == 64
#define EACH_32_BIT_LANE EACH_OF_16
#define EACH_64_BIT_LANE EACH_OF_8
#elif VECTOR_BYTES == 32
#define EACH_32_BIT_LANE EACH_OF_8
#define EACH_64_BIT_LANE EACH_OF_4
#else
#define EACH_32_BIT_LANE EACH_OF_4
#define EACH_64_BIT_LANE EACH_OF_2
#endif
#if VECTOR_BYTES == 64
#define SHORT_VECTOR_BYTES 32
#define EACH_SHORT_32_BIT_LANE EACH_OF_8
#define EACH_SHORT_64_BIT_LANE EACH_OF_4
#else
#define SHORT_VECTOR_BYTES VECTOR_BYTES
#define EACH_SHORT_32_BIT_LANE EACH_32_BIT_LANE
#define EACH_SHORT_64_BIT_LANE EACH_64_BIT_LANE
#endif
#define VECTOR_OF(type) typedef type type##v __attribute__((vector_size(sizeof(type) * LANES)));
#define VECTOR_TYPES VECTOR_OF(i8) VECTOR_OF(u8) VECTOR_OF(i16) VECTOR_OF(u16) VECTOR_OF(i32) VECTOR_OF(u32) \
  VECTOR_OF(i64) VECTOR_OF(u64) VECTOR_OF(f32) VECTOR_OF(f64)
#define IN_LANE(k, x) ({ enum { _lane = k }; x; })
#define IN_ANY_LANE(k, x) (x)
#define TIMES_LANE(k, x) ((k) * (x))
#define BY_LANE(type, x) ((type){EACH_LANE(IN_LANE, x)})
#define SPLAT(type, x) ((type){EACH_LANE(IN_ANY_LANE, x)})
#define RAMP(type, first, stride) (SPLAT(type, first) + (type){EACH_LANE(TIMES_LANE, 1)} * SPLAT(type, stride))
#define LOAD(type, address) ({ type _items; __builtin_memcpy(&_items, address, sizeof _items); _items; })
#define STORE(address, x) ({ const __auto_type _items = x; __builtin_memcpy(address, &_items, sizeof _items); })
// A compiler that sees through the address keeps a pointer for each lane of each access, and runs out of registers.
#define FROM_ADDRESS(address, x) ({ __auto_type _first = address; __asm__("" : "+r"(_first)); x; })
#define REVERSED(type, x) ({ const type _forward = x; BY_LANE(type, _forward[LANES - 1 - _lane]); })
#define BLEND(type, m, a, b) ((type)(((m) & (__typeof__(m))(a)) | (~(m) & (__typeof__(m))(b))))
#if defined __clang__ || __GNUC__ < 12
#define TRUNCATED(type, item, x) __builtin_convertvector(x, type)
#else
#define TRUNCATED(type, item, x) ({ typedef item _parts __attribute__((vector_size(sizeof(x)))); \
  const _parts _all = (_parts)(x); \
  (type)__builtin_shufflevector(_all, _all, EACH_LANE(TIMES_LANE, sizeof _all / sizeof(type))); })
#endif
#if defined __AVX2__ && defined __FMA__ && VECTOR_BYTES == 32 || defined __AVX512DQ__ && VECTOR_BYTES == 64
#define FUSED(type, kind, a, b, c, in_lane) ({ type _a = a; \
  __asm__("vfmadd213p" #kind " %2, %1, %0" : "+v"(_a) : "v"(b), "vm"(c)); _a; })
#define INSTRUCTION(type, instruction, a, b, otherwise) ({ type _a; \
  __asm__("v" #instruction " %2, %1, %0" : "=v"(_a) : "v"(a), "vm"(b)); _a; })
#else
#define INSTRUCTION(type, instruction, a, b, otherwise) (otherwise)
#define FUSED(type, kind, a, b, c, in_lane) ({ type _a; for (int _lane = 0; _lane < LANES; ++_lane) _a[_lane] = in_lane; _a; })
#endif
// No processor has this for vectors of u64, so it is made from the products of their halves.
#define LOW_HALVES_PRODUCT(a, b) INSTRUCTION(u64v, pmuludq, a, b, ((a) & 0xffffffff) * ((b) & 0xffffffff))
#define HIGH_PRODUCTS(x, y) ({ const u64v _x = x, _y = y; \
  const u64v _first = LOW_HALVES_PRODUCT(_x >> 32, _y) + (LOW_HALVES_PRODUCT(_x, _y) >> 32); \
  const u64v _second = LOW_HALVES_PRODUCT(_x, _y >> 32) + (_first & 0xffffffff); \
  LOW_HALVES_PRODUCT(_x >> 32, _y >> 32) + (_first >> 32) + (_second >> 32); })
typedef f32 __attribute__((vector_size(VECTOR_BYTES))) _floats;
typedef i32 __attribute__((vector_size(VECTOR_BYTES))) _words;
#if VECTOR_BYTES == 64 && defined __AVX512DQ__
#define SIGNS(m) __builtin_ia32_cvtd2mask512((_words)(m))
#elif VECTOR_BYTES == 32 && defined __AVX__
#define SIGNS(m) __builtin_ia32_movmskps256((_floats)(m))
#elif VECTOR_BYTES == 16 && defined __SSE__
#define SIGNS(m) __builtin_ia32_movmskps((_floats)(m))
#endif
#ifdef SIGNS
#define ANY(m) (SIGNS(m) != 0)
#define ALL(m) (SIGNS(m) == (1 << VECTOR_BYTES / 4) - 1)
#else
#define ANY(m) ({ typedef u64 _longs __attribute__((vector_size(VECTOR_BYTES))); const _longs _all = (_longs)(m); \
  u64 _some = 0; for (int _k = 0; _k < VECTOR_BYTES / 8; ++_k) _some |= _all[_k]; _some != 0; })
#define ALL(m) (!ANY(~(m)))
#endif
// Whether two accesses reach the same bytes only within one lane. Sizes and strides are in bytes.
static inline __attribute__((always_inline)) bool lanes_are_apart(i64 lanes, const void* a, i64 a_size, i64 a_stride,
                                                                  const void* b, i64 b_size, i64 b_stride) {
  const i64 distance = (u64)b - (u64)a, pitch = a_stride < 0 ? -a_stride : a_stride;
  if (a_size == b_size && a_stride == b_stride) {
    const i64 phase = pitch > a_size ? (distance % pitch + pitch) % pitch : 0;
    if ((distance == 0 && pitch != 0) || (a_size <= phase && phase <= pitch - a_size)) return 1;
  }
  const i64 a_span = (lanes - 1) * a_stride, b_span = (lanes - 1) * b_stride;
  return distance >= a_size + (a_span > 0 ? a_span : 0) - (b_span < 0 ? b_span : 0) ||
         distance <= (a_span < 0 ? a_span : 0) - (b_span > 0 ? b_span : 0) - b_size;
}
)";

}  // namespace treadle::codegen
