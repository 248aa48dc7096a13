#include "passes/legalization/word_pair.hpp"

#include "passes/legalization/wide_product.hpp"
#include "treadle/lang/control.hpp"

namespace treadle::passes {
namespace {

using Word = Value<std::uint32_t>;

Word one_if(const Value<bool>& condition) { return select(condition, 1U, 0U); }

}  // namespace

WordPair WordPair::plus(const WordPair& other) const {
  const Word sum = low + other.low;
  return {sum, high + other.high + one_if(sum < low)};
}

WordPair WordPair::minus(const WordPair& other) const {
  return {low - other.low, high - other.high - one_if(low < other.low)};
}

WordPair WordPair::times(const WordPair& other) const {
  return {low * other.low, upper_product(low, other.low) + low * other.high + high * other.low};
}

WordPair WordPair::negated_if(const Value<bool>& condition) const {
  return WordPair(select(condition, WordPair(Word(0), Word(0)).minus(*this).words(), words()));
}

Value<bool> WordPair::less(const WordPair& other, bool with_sign) const {
  const std::uint32_t bias = with_sign ? 0x80000000 : 0;
  return select(high == other.high, low < other.low, (high ^ bias) < (other.high ^ bias));
}

// The bits that cross between the words move in two steps, since a shift by 32 would not clear a word.
WordPair WordPair::shifted_left(const Word& count) const {
  const Word part = count % 32;
  const Word upper = (high << part) | ((low >> 1) >> (31 - part));
  return WordPair(select(count < 32, Tuple{low << part, upper}, Tuple{Word(0), low << part}));
}

WordPair WordPair::shifted_right(const Word& count, bool with_sign) const {
  const Word part = count % 32;
  const Word fill = with_sign ? 0 - (high >> 31) : Word(0);
  const Word lower = (low >> part) | ((high << 1) << (31 - part));
  const Word upper = ((high ^ fill) >> part) ^ fill;
  return WordPair(select(count < 32, Tuple{lower, upper}, Tuple{upper, fill}));
}

WordPair WordPair::divided(const WordPair& divisor, bool remainder) const {
  TupleVar quotient(words());
  TupleVar rest({Word(0), Word(0)});
  if_((high | divisor.high) == 0, [&] {
    quotient.set({low / divisor.low, Word(0)});
    rest.set({low % divisor.low, Word(0)});
  }).else_([&] {
    // Long division: the dividend's bits leave the quotient at the top as its own enter at the bottom.
    for_(0, 64, [&](const Value<>&) {
      const WordPair bits(quotient.get());
      const WordPair before(rest.get());
      const WordPair grown((before.low << 1) | (bits.high >> 31), before.shifted_left(1).high);
      const Value<bool> fits = before.is_negative() || !grown.less(divisor, false);
      rest.set(select(fits, grown.minus(divisor).words(), grown.words()));
      quotient.set({(bits.low << 1) | one_if(fits), bits.shifted_left(1).high});
    });
  });
  return WordPair(remainder ? rest.get() : quotient.get());
}

// The top 32 bits are converted, with their lowest standing for all that were dropped, so that it rounds once.
Value<float> WordPair::to_float() const {
  const Word dropped = 32 - leading_zeros(high);
  const WordPair top = shifted_right(dropped, false);
  const Word sticky = one_if(top.shifted_left(dropped).low != low);
  return cast<float>(top.low | sticky) * bitcast<float>((127 + dropped) << 23);
}

WordPair WordPair::from_float(const Value<float>& number) {
  const Value<float> upper = trunc(number * 0x1p-32);
  return {cast<std::uint32_t>(number - upper * 0x1p32), cast<std::uint32_t>(upper)};
}

}  // namespace treadle::passes
