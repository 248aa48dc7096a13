// What the primitives on arrays share.
#pragma once

#include "treadle/array/stage.hpp"
#include "treadle/ops/primitives.hpp"

namespace treadle::primitives {

/// A stage with these sources and no outputs yet. Throws unless each array has one axis and real items.
Stage stage_over(std::string name, std::vector<std::vector<Array>> sources);

/// The length of the stage's first source, or its capacity if its count stays on the device.
std::int64_t room_of(const Stage& stage);

/// Throws ArgumentError if there is no such operation, or it does not suit the items.
Monoid monoid_named(const std::string& caller, std::string_view name, const Array& items);

/// One value of each item.
Source column_of(const Source& source, std::size_t column);

/// Runs a stage that gives a result of `type` for each item of its first source, through a sink.
Array run_item_for_item(Stage stage, ItemType type);

/// Runs a stage whose outputs have room for `room` items, and adds a last that takes their number.
std::vector<Array> run_counted(Stage stage, std::int64_t room, const std::vector<ItemType>& types);
/// The sink for such a stage's work.
Sink counting_sink(const StageData& data);

}  // namespace treadle::primitives
