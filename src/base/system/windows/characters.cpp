// Windows classifies single units of UTF-16, so past U+FFFF a character has no case, and only prints.
#include <cwctype>
#include <map>

#include "base/system/windows/windows.hpp"

namespace treadle::system {
namespace {

WORD properties_of(char32_t code) {
  if (code > 0xffff) return C1_DEFINED;
  const auto unit = static_cast<wchar_t>(code);
  WORD properties = 0;
  GetStringTypeW(CT_CTYPE1, &unit, 1, &properties);
  return properties;
}

wchar_t in_case(DWORD wanted, wchar_t unit) {
  wchar_t mapped = unit;
  LCMapStringW(LOCALE_INVARIANT, wanted | LCMAP_LINGUISTIC_CASING, &unit, 1, &mapped, 1);
  return mapped;
}

}  // namespace

bool knows_unicode() { return true; }

std::function<bool(char32_t)> character_class(const std::string& name) {
  struct Rule {
    WORD any_of = 0;
    WORD none_of = 0;
  };
  // Beyond ASCII. POSIX allows no other digits than 0 to 9, so those of other scripts count as letters.
  const std::map<std::string, Rule> rules = {{"alnum", {C1_ALPHA | C1_DIGIT}},
                                             {"alpha", {C1_ALPHA | C1_DIGIT}},
                                             {"blank", {C1_BLANK}},
                                             {"cntrl", {C1_CNTRL}},
                                             {"digit", {}},
                                             {"graph", {C1_DEFINED, C1_CNTRL | C1_SPACE}},
                                             {"lower", {C1_LOWER}},
                                             {"print", {C1_DEFINED, C1_CNTRL}},
                                             {"punct", {C1_DEFINED, C1_CNTRL | C1_SPACE | C1_ALPHA | C1_DIGIT}},
                                             {"space", {C1_SPACE}},
                                             {"upper", {C1_UPPER}},
                                             {"xdigit", {}}};
  if (!rules.contains(name)) return nullptr;
  return [rule = rules.at(name), name](char32_t code) {
    // The C runtime calls a tab printable, and has no class "blank".
    if (code == '\t') return name == "blank" || name == "cntrl" || name == "space";
    if (code < 0x80) return name == "blank" ? code == ' ' : std::iswctype(code, std::wctype(name.c_str())) != 0;
    const WORD properties = properties_of(code);
    return (properties & rule.any_of) != 0 && (properties & rule.none_of) == 0;
  };
}

char32_t fold_case(char32_t code) {
  return code > 0xffff ? code : in_case(LCMAP_LOWERCASE, in_case(LCMAP_UPPERCASE, static_cast<wchar_t>(code)));
}

}  // namespace treadle::system
