// The table of operations, described in C's structures.
#include <algorithm>
#include <list>

#include "capi/status.hpp"
#include "treadle/ops/table.hpp"

namespace treadle::capi {
namespace {

static_assert(static_cast<int>(table::Takes::Subscript) == TREADLE_TAKES_SUBSCRIPT, "the two have one order");

class Catalogue {
 public:
  Catalogue() {
    for (const std::string_view name : table::operation_names()) add(table::operation(name));
  }

  std::vector<treadle_operation> operations;

 private:
  const char* keep(std::string_view text) { return texts_.emplace_back(text).c_str(); }

  void add(const table::Operation& operation) {
    std::vector<treadle_parameter>& parameters = parameters_.emplace_back();
    for (const std::string_view name : operation.parameter_names()) {
      const table::Form form = operation.parameters[parameters.size()];
      parameters.push_back(
          {keep(name), static_cast<treadle_takes>(form.takes), form.list_depth, form.is_optional ? 1 : 0});
    }
    operations.push_back({keep(operation.name), keep(operation.signature()), parameters.data(), parameters.size()});
  }

  std::list<std::string> texts_;
  std::list<std::vector<treadle_parameter>> parameters_;
};

const std::vector<treadle_operation>& described_operations() {
  static const auto& catalogue = *new Catalogue();
  return catalogue.operations;
}

}  // namespace

extern "C" treadle_status treadle_operations(const treadle_operation** operations, size_t* count) {
  return guarded([&] {
    require(static_cast<const void*>(operations), "treadle_operations", "the operations");
    require(count, "treadle_operations", "the count");
    *operations = described_operations().data();
    *count = described_operations().size();
  });
}

extern "C" treadle_status treadle_find_operation(const char* name, const treadle_operation** operation) {
  return guarded([&] {
    require(name, "treadle_find_operation", "the name");
    require(static_cast<const void*>(operation), "treadle_find_operation", "the operation");
    const auto name_of = [](const treadle_operation& described) { return std::string_view(described.name); };
    *operation = &*std::ranges::lower_bound(described_operations(), table::operation(name).name, {}, name_of);
  });
}

}  // namespace treadle::capi
