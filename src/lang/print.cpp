#include "treadle/lang/print.hpp"

#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/print_format.hpp"
#include "ir/rules.hpp"
#include "lang/trace.hpp"

namespace treadle {

void lang::print_values(const Format& format, const std::vector<Operand>& values) {
  Trace& trace = Trace::current(format.where);
  std::optional<ir::PrintFormat> parsed = ir::PrintFormat::parse(format.text);
  if (!parsed || std::ranges::count(parsed->fields, "") != std::ssize(parsed->fields)) {
    ir::reject(format.where, "print: a value's place is {}, and a plain brace is written twice");
  }
  if (parsed->fields.size() != values.size()) {
    ir::reject(format.where,
               concat("print: the text has ", parsed->fields.size(), " places for ", values.size(), " values"));
  }
  Tuple words;
  parsed->fields.clear();
  for (const Operand& value : values) {
    const DType type = value.type() == DType::UIndex ? DType::U64 : value.type();
    parsed->fields.emplace_back(name_of(type));
    words = joined(std::move(words), pack_words({cast(value, type)}));
  }
  trace.emit({.op = ir::Op::Print, .immediate = trace.message(parsed->text()), .where = format.where}, words);
}

}  // namespace treadle
