#include <clocale>
#include <cwctype>

#include "base/system.hpp"

namespace treadle::system {
namespace {

locale_t utf8_locale() {
  static const locale_t locale = [] {
    const locale_t neutral = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    // Older releases of macOS lack it.
    return neutral != nullptr ? neutral : newlocale(LC_CTYPE_MASK, "en_US.UTF-8", nullptr);
  }();
  return locale;
}

}  // namespace

bool knows_unicode() { return utf8_locale() != nullptr; }

std::function<bool(char32_t)> character_class(const std::string& name) {
  const locale_t locale = utf8_locale();
  const wctype_t type = wctype_l(name.c_str(), locale);
  if (type == 0) return nullptr;
  return [=](char32_t code) { return iswctype_l(code, type, locale) != 0; };
}

char32_t fold_case(char32_t code) { return towlower_l(towupper_l(code, utf8_locale()), utf8_locale()); }

}  // namespace treadle::system
