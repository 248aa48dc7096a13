#include "ir/print_format.hpp"

#include "base/call_site.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/ir/scalar.hpp"

namespace treadle::ir {

std::optional<PrintFormat> PrintFormat::parse(std::string_view text) {
  PrintFormat format = {{""}, {}};
  for (std::size_t k = 0; k < text.size(); ++k) {
    const bool brace = text[k] == '{' || text[k] == '}';
    if (!brace || (k + 1 < text.size() && text[k + 1] == text[k])) {
      format.texts.back() += text[k];
      k += brace ? 1 : 0;
      continue;
    }
    const std::size_t end = text.find('}', k);
    if (text[k] == '}' || end == std::string_view::npos) return std::nullopt;
    format.fields.emplace_back(text.substr(k + 1, end - k - 1));
    format.texts.emplace_back();
    k = end;
  }
  return format;
}

std::string PrintFormat::text() const {
  std::string whole;
  for (std::size_t k = 0; k < texts.size(); ++k) {
    for (const char c : texts[k]) whole.append(c == '{' || c == '}' ? 2 : 1, c);
    if (k < fields.size()) whole += "{" + fields[k] + "}";
  }
  return whole;
}

std::optional<std::size_t> PrintFormat::words() const {
  std::size_t count = 0;
  for (const std::string& field : fields) {
    const std::optional<DType> type = field == "site" ? DType::U32 : dtype_named(field);
    if (!type || type == DType::UIndex) return std::nullopt;
    count += ceil_div(size_of(*type), 4);
  }
  return count;
}

std::string PrintFormat::line(std::span<const std::uint32_t> words) const {
  std::string whole = texts[0];
  std::size_t next = 0;
  for (std::size_t k = 0; k < fields.size(); ++k) {
    const DType type = dtype_named(fields[k]).value_or(DType::U32);
    std::uint64_t bits = words[next++];
    if (size_of(type) == 8) bits |= std::uint64_t{words[next++]} << 32;
    whole += fields[k] == "site" ? call_site_text(static_cast<std::uint32_t>(bits)) : Scalar(type, bits).text();
    whole += texts[k + 1];
  }
  return whole;
}

}  // namespace treadle::ir
