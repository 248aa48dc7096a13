#include "ir/text_fields.hpp"

#include <charconv>
#include <cmath>

#include "base/decimal.hpp"
#include "base/text.hpp"
#include "ir/evaluate.hpp"

namespace treadle::ir {
namespace {

template <class T, class... Base>
std::optional<Scalar> read_whole(std::string_view text, Base... base) {
  T number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base...);
  return error == std::errc() && end == text.end() ? std::optional<Scalar>(number) : std::nullopt;
}

std::optional<Scalar> float_from(std::string_view text, DType type) {
  using Read = std::optional<Scalar>;
  const Read exact = type == DType::F32 ? Read(parse_decimal<float>(text)) : Read(parse_decimal<double>(text));
  if (!exact) return std::nullopt;
  const Scalar rounded = convert(*exact, type);
  return std::isinf(rounded.as_double()) == std::isinf(exact->as_double()) ? std::optional(rounded) : std::nullopt;
}

}  // namespace

std::string_view name_of(Space space) { return space_names.at(static_cast<std::size_t>(space)); }
std::string_view name_of(Origin origin) { return origin_names.at(static_cast<std::size_t>(origin)); }

Field field_of(Op op) {
  using enum Op;
  if (op == Constant) return Field::Bits;
  if (op == Parameter) return Field::Parameter;
  if (op == MatrixProduct) return Field::Type;
  if (op == Size || is_access(op)) return Field::Memory;
  if (has_message(op)) return Field::Message;
  if (op == Input || op == GridSide || op == Extract || op == Match || op == WaitForCopies || op == WarpgroupProduct ||
      op == CooperativeMatrix || op == CooperativeProduct)
    return Field::Number;
  return choices_of(op).empty() ? Field::None : Field::Choice;
}

std::span<const std::string_view> choices_of(Op op) {
  static constexpr std::array<std::string_view, 4> likelihoods = {"unknown", "rare", "shortcut", "after_shortcut"};
  static constexpr std::array<std::string_view, 4> unrolls = {"unroll_if_small", "unroll_always", "unroll_never",
                                                              "packing"};
  static constexpr std::array<std::string_view, 2> fences = {"all_memory", "shared_memory"};
  static constexpr std::array<std::string_view, 2> evaluations = {"as_written", "relaxed"};
  if (may_round(op)) return evaluations;
  switch (op) {
    case Op::If: return likelihoods;
    case Op::For: return unrolls;
    case Op::Barrier: return fences;
    default: return {};
  }
}

std::string number_text(Scalar number) {
  return is_float(number.type) && std::isnan(number.as_double()) ? "0x" + hexadecimal(number.bits) : number.text();
}

std::optional<Scalar> number_from(std::string_view text, DType type) {
  if (type == DType::Bool)
    return text == "true" || text == "false" ? std::optional<Scalar>(text == "true") : std::nullopt;
  if (text.starts_with("0x")) {
    const std::optional<Scalar> bits = read_whole<std::uint64_t>(text.substr(2), 16);
    return bits && bits->adapted(bits_type(type)) ? std::optional(Scalar(type, bits->bits)) : std::nullopt;
  }
  if (is_float(type)) return float_from(text, type);
  const std::optional<Scalar> number =
      text.starts_with('-') ? read_whole<std::int64_t>(text) : read_whole<std::uint64_t>(text);
  return number ? number->adapted(type) : std::nullopt;
}

std::string quoted_text(std::string_view bytes) {
  std::string text = "\"";
  for (const char c : bytes) {
    if (c == '"' || c == '\\' || c == '\n') {
      text += {'\\', c == '\n' ? 'n' : c};
    } else if (c < ' ' || c > '~') {
      text += "\\x" + hexadecimal(static_cast<unsigned char>(c), 2);
    } else {
      text += c;
    }
  }
  return text + '"';
}

}  // namespace treadle::ir
