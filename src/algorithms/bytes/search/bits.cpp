#include "algorithms/bytes/search/machine.hpp"
#include "base/lists.hpp"

namespace treadle::bytes {
namespace {

Bits make_bits(std::size_t words, const std::function<Value<>(unsigned)>& word) { return Bits(make_list(words, word)); }

}  // namespace

void for_each_bit(const Word& bits, const Word& first, const std::function<void(const Word&)>& visit) {
  Var<std::uint32_t> left(bits);
  while_([&] { return left != 0; },
         [&] {
           visit(first + trailing_zeros(left.get()));
           left &= left - 1;
         });
}

Bits Bits::only(unsigned words, const Word& position) {
  return make_bits(words, [&](unsigned k) { return select(position / 32 == k, 1U << position, 0); });
}

Value<bool> Bits::any() const {
  Word all = 0;
  for (const Value<>& word : words_) all = all | word;
  return all != 0;
}

Word Bits::lowest() const {
  Word lowest = 0;
  for (auto k = static_cast<unsigned>(words_.size()); k-- > 0;) {
    lowest = select(words_[k] != 0, 32 * k + trailing_zeros(words_[k]), lowest);
  }
  return lowest;
}

Bits Bits::operator&(const Bits& other) const {
  return make_bits(words_.size(), [&](unsigned k) { return words_[k] & other.words_[k]; });
}

Bits Bits::operator|(const Bits& other) const {
  return make_bits(words_.size(), [&](unsigned k) { return words_[k] | other.words_[k]; });
}

Bits Bits::operator^(const Bits& other) const {
  return make_bits(words_.size(), [&](unsigned k) { return words_[k] ^ other.words_[k]; });
}

Bits Bits::if_only(const Value<bool>& condition) const {
  return make_bits(words_.size(), [&](unsigned k) { return select(condition, words_[k], 0); });
}

Bits Bits::up() const {
  return make_bits(words_.size(),
                   [&](unsigned k) { return (words_[k] << 1) | (k == 0 ? Word(0) : Word(words_[k - 1] >> 31)); });
}

Bits Bits::down() const {
  return make_bits(words_.size(), [&](unsigned k) {
    return (words_[k] >> 1) | (k + 1 == words_.size() ? Word(0) : Word(words_[k + 1] << 31));
  });
}

void Bits::for_each(const std::function<void(const Word&)>& visit) const {
  BitsVar left(*this);
  while_([&] { return left.get().any(); },
         [&] {
           const Word position = left.get().lowest();
           left.set(left.get() ^ only(static_cast<unsigned>(words_.size()), position));
           visit(position);
         });
}

}  // namespace treadle::bytes
