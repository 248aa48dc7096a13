#include "treadle/ops/table.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/text.hpp"
#include "ops/table/row.hpp"
#include "treadle/base/error.hpp"

namespace treadle::table {
namespace {

std::unordered_map<std::string_view, Operation>& rows_by_name() {
  static std::unordered_map<std::string_view, Operation> rows;
  return rows;
}

}  // namespace

Rows::Rows(std::initializer_list<Row> rows) {
  for (const Operation& row : rows) {
    if (!rows_by_name().emplace(row.name, row).second) throw Error(concat("two operations are named ", row.name));
  }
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
