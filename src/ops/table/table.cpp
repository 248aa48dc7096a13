#include "treadle/ops/table.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/table/row.hpp"
#include "treadle/base/error.hpp"

namespace treadle::table {
namespace {

std::unordered_map<std::string_view, Operation>& rows_by_name() {
  static std::unordered_map<std::string_view, Operation> rows;
  return rows;
}

std::string form_text(Form form) {
  constexpr std::array words = {"other", "truth",  "integer", "real",   "text",
                                "dtype", "device", "array",   "target", "subscript"};
  return concat(std::string(form.list_depth, '['), words.at(static_cast<std::size_t>(form.takes)),
                std::string(form.list_depth, ']'), form.is_optional ? "?" : "");
}

}  // namespace

Rows::Rows(std::initializer_list<Row> rows) {
  for (const Operation& row : rows) {
    if (!rows_by_name().emplace(row.name, row).second) throw Error(concat("two operations are named ", row.name));
  }
}

std::vector<std::string_view> Operation::parameter_names() const {
  std::size_t end = 0;
  return make_list(parameters.size(), [&](std::size_t /*k*/) {
    const std::size_t start = names.find_first_not_of(", ", end);
    end = names.find_first_of(", ", start);
    return names.substr(start, end - start);
  });
}

std::string Operation::signature() const {
  const std::vector<std::string_view> named = parameter_names();
  const auto entry = [&](std::size_t k) { return concat(named[k], ": ", form_text(parameters[k])); };
  const std::string_view results = names.substr(std::min(names.find("->"), names.size()));
  return concat(name, "(", join(make_list(named.size(), entry)), results.empty() ? ")" : ") ", results);
}

Datum Operation::operator()(std::span<Datum> arguments) const {
  if (arguments.size() != parameters.size()) {
    throw TypeError(concat(name, ": takes ", parameters.size(), " arguments, not ", arguments.size()));
  }
  return adaptor(*this, arguments.data());
}

const Operation& operation(std::string_view name) {
  const auto found = rows_by_name().find(name);
  if (found == rows_by_name().end()) throw UnsupportedError(concat("Treadle has no operation named ", name));
  return found->second;
}

std::vector<std::string_view> operation_names() {
  std::vector<std::string_view> names;
  for (const auto& [name, row] : rows_by_name()) names.push_back(name);
  std::ranges::sort(names);
  return names;
}

}  // namespace treadle::table
