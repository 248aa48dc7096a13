// The tile level, for treadle.lang.tiles.
#include "treadle/lang/tiles.hpp"

#include <nanobind/stl/function.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "language.hpp"
#include "treadle/lang/front_end.hpp"

namespace treadle::python {
namespace {

using Shape2 = std::pair<unsigned, unsigned>;
using tiles::Tile;

tiles::Sides sides_from(const Shape2& shape) { return {shape.first, shape.second}; }

tiles::Precision precision_from(bool tf32) { return tf32 ? tiles::Precision::Tf32 : tiles::Precision::Full; }

/// An array's items are in row-major order.
tiles::Window window_of(const lang::MemoryRef& memory, const Tuple& lengths, const Tuple& corner, const Shape2& shape,
                        const Line& line) {
  const Where where = traced_at(line);
  Tuple scalars(1 + 2 * lengths.size(), cast<UIndex>(0));
  Value<Index> stride = 1;
  for (std::size_t axis = lengths.size(); axis-- > 0;) {
    scalars[1 + 2 * axis] = lengths[axis];
    scalars[2 + 2 * axis] = stride;
    stride = stride * lengths[axis];
  }
  return {lang::TensorLayout(scalars), memory, {corner, where}, sides_from(shape)};
}

}  // namespace

void bind_tiles(nb::module_& module) {
  nb::class_<Tile>(module, "Tile")
      .def("__init__", [](Tile* tile, const Shape2& shape, const Tuple& items,
                          const Line& line) { new (tile) Tile(sides_from(shape), items, traced_at(line)); })
      .def_prop_ro("shape", [](const Tile& tile) { return Shape2(tile.sides().rows, tile.sides().columns); })
      .def("items", [](const Tile& tile) { return tile.items(); })
      .def("item", [](const Tile& tile, const Line& line) { return tile.item(traced_at(line)); })
      .def("transposed", [](const Tile& tile, const Line& line) { return tile.transposed(traced_at(line)); })
      .def("broadcast_to", [](const Tile& tile, const Shape2& shape,
                              const Line& line) { return tile.broadcast_to(sides_from(shape), traced_at(line)); })
      .def("reduce", [](const Tile& tile, unsigned axis, const tiles::Reducer& op,
                        const Line& line) { return tiles::reduce(tile, axis, op, traced_at(line)); })
      .def("dot", [](const Tile& a, const Tile& b, bool tf32,
                     const Line& line) { return tiles::dot(a, b, precision_from(tf32), traced_at(line)); })
      .def("plus_dot", [](const Tile& sum, const Tile& a, const Tile& b, bool tf32, const Line& line) {
        return tiles::dot(a, b, sum, precision_from(tf32), traced_at(line));
      });
  module.def("tile_indices", [](const Shape2& shape, const Line& line) {
    const Where where = traced_at(line);
    return std::pair(tiles::row_indices(sides_from(shape), where), tiles::column_indices(sides_from(shape), where));
  });
  module.def("window", window_of);
  nb::class_<tiles::Window>(module, "Window")
      .def("load", [](const tiles::Window& window) { return tiles::load(window); })
      .def("load_or", [](const tiles::Window& window, const Value<>& outside) { return tiles::load(window, outside); })
      .def("store", tiles::store);
  nb::class_<tiles::Pipeline>(module, "Pipeline")
      .def("__init__",
           [](tiles::Pipeline* pipeline, const Value<>& steps, const nb::callable& windows, unsigned stages,
              const Line& line) {
             const auto at_step = [windows](const Value<>& step) {
               return nb::cast<std::vector<tiles::Window>>(windows(step));
             };
             new (pipeline) tiles::Pipeline({steps, traced_at(line)}, at_step, stages);
           })
      .def("take", [](const tiles::Pipeline& pipeline, const Value<>& step, const Line& line) {
        return pipeline.take({step, traced_at(line)});
      });
}

}  // namespace treadle::python
