#include "treadle/primitives/tile.hpp"

#include "base/lists.hpp"
#include "primitives/common/readers.hpp"
#include "treadle/lang/control.hpp"

namespace treadle {

unsigned run_length(const std::vector<Function>& functions) {
  unsigned widest = 1;
  unsigned narrowest = 4;
  for (const Function& function : functions) {
    for (const BufferRange& buffer : function.captures().buffers) {
      widest = std::max(widest, size_of(buffer.type));
      narrowest = std::min(narrowest, size_of(buffer.type));
    }
  }
  return std::max(16 / widest, 4 / narrowest);
}

Tile::Tile(const TileShape& shape, unsigned run, unsigned stripe, const Value<UIndex>& number, const Value<UIndex>& end)
    : shape_(shape), run_(run), stripe_(stripe), end_(end) {
  const Value<UIndex> start = number * shape.size();
  first_ = start + (local_index() / stripe * (stripe * shape.items) + local_index() % stripe * run);
  is_whole_ = end_ - start >= shape.size();
}

std::vector<Tuple> Tile::load_run(const Function& reader, const Operand& run) const {
  const Value<UIndex> first = run_start(run);
  return reader.over_run(make_list(run_, [&](unsigned k) { return Tuple{first + k}; }));
}

std::vector<Tuple> Tile::load(const Function& reader,
                              const std::function<Tuple(const Tuple&, const Value<bool>&)>& pad) const {
  const Tuple zeros = constants(map_list(reader.result_types(), [](DType type) { return Scalar(type, 0); }));
  std::vector<TupleVar> items = make_list(shape_.items, [&](unsigned) { return TupleVar(zeros); });
  if (shape_.items == 1 && !pad) return {reader({minimum(first_, end_ - 1)})};
  // One branch for the whole tile leaves the compiler free to start every load before it uses any.
  if_(is_whole_, [&] {
    for (unsigned run = 0; run < shape_.items / run_; ++run) {
      const std::vector<Tuple> loaded = load_run(reader, run);
      for (unsigned k = 0; k < run_; ++k) items[run * run_ + k].set(loaded[k]);
    }
  }).else_([&] {
    const auto padded = [&](const Value<UIndex>& at) {
      const Tuple loaded = reader({minimum(at, end_ - 1)});
      return pad ? pad(loaded, at < end_) : loaded;
    };
    if (!primitives::is_long(reader)) {
      for (unsigned k = 0; k < shape_.items; ++k) items[k].set(padded(index(k)));
      return;
    }
    for_({0, shape_.items, 1, Unroll::Never}, [&](const Value<>& turn) {
      const Tuple loaded = padded(run_start(turn / run_) + turn % run_);
      for (unsigned k = 0; k < shape_.items; ++k) items[k].set(select(turn == k, loaded, items[k].get()));
    });
  });
  return map_list(items, [](const TupleVar& item) { return item.get(); });
}

void Tile::store(const Function& writer, const std::vector<Tuple>& values) const {
  const auto inputs = [&](unsigned k) { return joined({index(k), index(k)}, values[k]); };
  if_(is_whole_, [&] {
    for (unsigned first = 0; first < shape_.items; first += run_) {
      writer.over_run(make_list(run_, [&](unsigned k) { return inputs(first + k); }));
    }
  }).else_([&] {
    for (unsigned k = 0; k < shape_.items; ++k) if_(index(k) < end_, [&] { writer(inputs(k)); });
  });
}

void for_each_in_tile(std::uint64_t tile_size, const Value<UIndex>& number,
                      const std::function<void(const Value<>&)>& body) {
  const Value<UIndex> start = number * tile_size;
  for_(start, minimum(start + tile_size, extent<UIndex>()), body);
}

}  // namespace treadle
