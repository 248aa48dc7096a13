#include "ops/primitives/operands.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/base/error.hpp"

namespace treadle::primitives {

Stage stage_over(std::string name, std::vector<std::vector<Array>> sources) {
  for (const std::vector<Array>& source : sources) {
    for (const Array& array : source) {
      if (array.ndim() != 1) {
        throw ArgumentError(concat(name, ": takes arrays of one axis, not the shape ", shape_text(array.shape())));
      }
      if (array.dtype().is_complex) throw TypeError(concat(name, ": takes real items, not ", array.dtype().name()));
    }
    // Two counts are read now, so that room_of() is what the stage will find.
    if (item_count(source[0]).node() == item_count(source.back()).node()) continue;
    if (source[0].size() != source.back().size()) {
      throw ArgumentError(concat(name, ": the lengths ", source[0].size(), " and ", source.back().size(), " differ"));
    }
  }
  return {.name = std::move(name), .sources = std::move(sources), .work = {}, .passes = 2};
}

std::int64_t room_of(const Stage& stage) { return stage.sources[0][0].capacity()[0]; }

Monoid monoid_named(const std::string& caller, std::string_view name, const Array& items) {
  static const std::vector<std::pair<std::string_view, Monoid (*)()>> monoids = {
      {"sum", Monoid::sum},     {"prod", Monoid::product}, {"min", Monoid::minimum},
      {"max", Monoid::maximum}, {"any", Monoid::any},      {"all", Monoid::all}};
  const bool is_logical = name == "any" || name == "all";
  const bool is_arithmetic = name == "sum" || name == "prod";
  if (items.dtype() == bool_ ? is_arithmetic : is_logical) {
    throw TypeError(concat(caller, ": '", name, "' does not take ", items.dtype().name(), "; cast it with astype"));
  }
  for (const auto& [known, make] : monoids) {
    if (known == name) return make();
  }
  throw ArgumentError(
      concat(caller, ": the operation is 'sum', 'prod', 'min', 'max', 'any' or 'all', not '", name, "'"));
}

Source column_of(const Source& source, std::size_t column) {
  return source.map([column](const Tuple& item) { return item[column]; });
}

Array run_item_for_item(Stage stage, ItemType type) {
  stage.outputs = {{{room_of(stage)}, type}};
  stage.writes_to_sink = true;
  stage.keeps_count = true;
  return run_stage(std::move(stage))[0];
}

std::vector<Array> run_counted(Stage stage, std::int64_t room, const std::vector<ItemType>& types) {
  for (const ItemType type : types) stage.outputs.push_back({{room}, type});
  stage.outputs.push_back({{}, uint64});
  const std::vector<Array> outputs = run_stage(std::move(stage));
  return make_list(types.size(), [&](unsigned k) { return first_items(outputs[k], outputs.back()); });
}

Sink counting_sink(const StageData& data) {
  return Sink::zip(sublist(data.outputs, 0, data.outputs.size() - 1)).counting(data.outputs.back());
}

}  // namespace treadle::primitives
