#include "ops/files/npy_header.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "base/text.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace npy {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Such as "f4".
std::string code_of(ItemType type) {
  if (type == bool_) return "b1";
  if (is_float(type.part)) return concat(type.is_complex ? "c" : "f", type.bytes());
  return concat(is_signed(type.part) ? "i" : "u", type.bytes());
}

/// What else numpy.dtype() takes for each type, as on 64-bit Linux. Only the letters may follow a byte order.
struct Spellings {
  ItemType type;
  std::string_view letters;
  std::array<std::string_view, 5> names;
};
constexpr std::array<Spellings, 14> spellings = {{{bool_, "?", {"bool_"}},
                                                  {int8, "b", {"byte"}},
                                                  {int16, "h", {"short"}},
                                                  {int32, "i", {"intc"}},
                                                  {int64, "lqnp", {"int", "int_", "intp", "long", "longlong"}},
                                                  {uint8, "B", {"ubyte"}},
                                                  {uint16, "H", {"ushort"}},
                                                  {uint32, "I", {"uintc"}},
                                                  {uint64, "LQNP", {"uint", "uintp", "ulong", "ulonglong"}},
                                                  {float16, "e", {"half"}},
                                                  {float32, "f", {"single"}},
                                                  {float64, "d", {"float", "double"}},
                                                  {complex64, "F", {"csingle"}},
                                                  {complex128, "D", {"complex", "cdouble"}}}};

void read_type(std::string_view description, Header& header) {
  header.is_big_endian = description.starts_with('>');
  const std::string_view code = description.substr(description.find_first_of("<>|=") == 0 ? 1 : 0);
  if (code.empty()) throw ArgumentError("its header is damaged: it names no dtype");
  for (const auto& [type, letters, names] : spellings) {
    header.type = type;
    const bool is_letter = code.size() == 1 && letters.find(code) != std::string_view::npos;
    const bool is_name = description == type.name() || std::ranges::count(names, description) != 0;
    if (code == code_of(type) || is_letter || is_name) return;
  }
  if (code.starts_with('O')) throw ArgumentError("it holds pickled Python objects, not numbers");
  throw ArgumentError(
      concat("its dtype '", description.substr(0, 32), "' is not a bool or a number of up to 64 bits a part"));
}

class Literals {
 public:
  explicit Literals(std::string_view text) : rest_(text) {}

  bool take(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) fail(concat("'", token, "'"));
  }

  /// Calls `read_item` for each item before `close`. Commas part them, and one may follow the last.
  template <class Read>
  void items(std::string_view open, std::string_view close, const Read& read_item) {
    expect(open);
    while (!take(close)) {
      read_item();
      if (!take(",")) return expect(close);
    }
  }

  std::string_view quoted() {
    // Python 2 wrote Unicode strings so.
    take("u");
    const bool is_double = take("\"");
    if (!is_double) expect("'");
    const std::string_view text = rest_.substr(0, rest_.find(is_double ? '"' : '\''));
    if (text.size() == rest_.size()) fail("a closing quote");
    rest_.remove_prefix(text.size() + 1);
    return text;
  }

  bool truth() {
    if (take("True")) return true;
    if (!take("False")) fail("True or False");
    return false;
  }

  std::int64_t size() {
    skip_spaces();
    std::int64_t size = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size);
    if (error != std::errc() || size < 0) fail("the length of an axis");
    rest_.remove_prefix(end - rest_.data());
    // Python 2 wrote long integers so.
    take("L");
    return size;
  }

  void expect_end() {
    skip_spaces();
    if (!rest_.empty()) fail("its end");
  }

 private:
  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  [[noreturn]] void fail(std::string_view wanted) const {
    throw ArgumentError(
        concat("its header is damaged: expected ", wanted, " ", rest_.size(), " bytes before the items"));
  }

  std::string_view rest_;
};

}  // namespace

Header parse_header(std::string_view text) {
  // The header's own line feed has become two bytes, so the items are shifted, and those that held that byte are
  // changed.
  if (text.ends_with('\r')) throw ArgumentError("it is damaged: a transfer in text mode has changed its line ends");
  Header header;
  Literals literals(text);
  std::set<std::string_view> keys;
  literals.items("{", "}", [&] {
    const std::string_view key = literals.quoted();
    literals.expect(":");
    if (key == "descr") {
      if (literals.take("[")) throw ArgumentError("it holds a structured array; save each field on its own");
      read_type(literals.quoted(), header);
    } else if (key == "fortran_order") {
      header.is_column_major = literals.truth();
    } else if (key == "shape") {
      header.shape.clear();
      literals.items("(", ")", [&] { header.shape.push_back(literals.size()); });
    } else {
      throw ArgumentError(concat("its header is damaged: it has the unknown key '", key.substr(0, 32), "'"));
    }
    keys.insert(key);
  });
  literals.expect_end();
  for (const std::string_view key : {"descr", "fortran_order", "shape"}) {
    if (!keys.contains(key)) throw ArgumentError(concat("its header is damaged: it lacks '", key, "'"));
  }
  return header;
}

}  // namespace npy

std::string npy_header(ItemType type, const Shape& shape) {
  if (type == bfloat16 || is_float8(type.part))
    throw TypeError(concat("save: .npy has no ", type.name(), "; float32 holds it exactly"));
  std::string text = concat("{'descr': '", type.bytes() == 1 ? "|" : "<", npy::code_of(type),
                            "', 'fortran_order': False, 'shape': ", shape_text(shape), ", }");
  // Format 1.0 has 10 bytes before the text, whose line ends at a multiple of 64.
  const std::size_t size = round_up(10 + text.size() + 1, 64) - 10;
  text.resize(size - 1, ' ');
  return concat(npy::magic, std::string{1, 0, static_cast<char>(size), static_cast<char>(size >> 8)}, text, "\n");
}

}  // namespace treadle
