// PACK stores the lanes that a mask keeps side by side, followed by anything, and COUNT says how many they are. Both
// work on 32-bit words, of which a 64-bit lane is two.
#pragma once

#include <string>

#include "base/text.hpp"

namespace treadle::codegen {

inline std::string packing_macros() {
  // AVX2 has no such instruction. For each mask, a table has the numbers of its words, four bits each.
  std::string orders;
  for (unsigned mask = 0; mask < 256; ++mask) {
    std::uint32_t order = 0;
    for (unsigned word = 8; word-- > 0;) order = (mask >> word & 1) != 0 ? order << 4 | word : order;
    orders += concat(order, mask % 16 == 15 ? ",\n" : ",");
  }
  return concat(R"(#if VECTOR_BYTES == 64 && defined __AVX512DQ__
#define PACK(address, x, m) STORE(address, __builtin_ia32_compresssi512_mask((_words)(x), (_words)(x), SIGNS(m)))
#elif VECTOR_BYTES == 32 && defined __AVX2__
static const i32 _packed_orders[256] = {
)",
                orders, R"(};
#define PACK(address, x, m) STORE(address, __builtin_ia32_permvarsi256((_words)(x), \
  (_packed_orders[SIGNS(m)] + (_words){0}) >> (_words){0, 4, 8, 12, 16, 20, 24, 28}))
#else
#define PACK(address, x, m) ({ __auto_type _next = address; const __auto_type _items = x; const __auto_type _kept = m; \
  EACH_LANE(IN_LANE, *_next = _items[_lane]; _next -= _kept[_lane]); })
#endif
#ifdef SIGNS
#define COUNT(m) ((u32)__builtin_popcount(SIGNS(m)) / (VECTOR_BYTES / 4 / LANES))
#else
#define COUNT(m) ({ const __auto_type _kept = m; u32 _count = 0; EACH_LANE(IN_LANE, _count -= _kept[_lane]); _count; })
#endif
)");
}

}  // namespace treadle::codegen
