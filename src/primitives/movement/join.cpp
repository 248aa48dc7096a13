#include "primitives/movement/join.hpp"

#include "base/lists.hpp"
#include "primitives/common/parallelism.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/primitives/transform.hpp"
#include "treadle/primitives/workgroup.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::primitives {
namespace {

/// These keep a kernel within CUDA's 4 KiB of arguments, and quick to compile.
constexpr std::size_t most_pieces = 100;
constexpr std::size_t most_arguments = 480;
constexpr std::size_t most_operations = 1500;
/// A piece that is narrower is written through a tile, since its own stores would not fill a sector.
constexpr std::uint64_t least_wide_bytes = 32;
constexpr std::uint64_t most_narrow_width = 7;

class Join {
 public:
  Join(Stream& stream, std::uint64_t rows, const Buffer<>& to, std::size_t parts)
      : stream_(stream),
        device_(stream.device().properties()),
        rows_(rows),
        to_(to),
        parts_(parts),
        width_(Param::uindex(to.size() / parts / rows)) {}

  /// How many of the pieces, from the first on, one launch takes.
  std::size_t count_that_fit(std::span<const Source> pieces) const {
    std::uint64_t bindings = 1 + bindings_of(to_.range());
    std::size_t arguments = 0;
    std::size_t operations = 0;
    std::size_t count = 0;
    for (; count < std::min(pieces.size(), most_pieces); ++count) {
      const Function& reader = pieces[count].reader();
      for (const BufferRange& buffer : reader.captures().buffers) bindings += bindings_of(buffer);
      arguments += 3 + reader.captures().buffers.size() + reader.captures().scalars.size();
      operations += reader.size();
      if (bindings > device_.target.binding.max_bindings || arguments > most_arguments || operations > most_operations)
        break;
    }
    return std::max<std::size_t>(count, 1);
  }

  void add(std::span<const Source> pieces) {
    const std::uint64_t first_width = width_of(pieces[0]);
    const bool are_alike =
        std::ranges::all_of(pieces, [&](const Source& piece) { return width_of(piece) == first_width; });
    if (pieces.size() == 1) {
      add_one(pieces[0]);
    } else if (are_alike && rows_ > 1 && first_width <= most_narrow_width &&
               first_width * parts_ * size_of(to_.type()) < least_wide_bytes) {
      add_narrow(pieces, static_cast<unsigned>(first_width));
    } else {
      add_wide(pieces);
    }
    for (const Source& piece : pieces) column_ += width_of(piece);
  }

 private:
  std::uint64_t width_of(const Source& piece) const { return piece.count().capacity() / rows_; }
  std::uint64_t bindings_of(const BufferRange& buffer) const {
    return (buffer.offset % device_.target.binding.segment_bytes + buffer.bytes()) /
               device_.target.binding.segment_bytes +
           1;
  }

  void store(const Value<>& position, const Tuple& item) const {
    for (unsigned k = 0; k < parts_; ++k) to_.view().unchecked().store(position * parts_ + k, item[k]);
  }

  /// Where a piece's item goes.
  Value<> position_of(const Value<>& index, const Value<>& width, const Value<>& column) const {
    return rows_ == 1 ? index + column : index + index / width * (width_.get() - width) + column;
  }

  // It streams a source that is larger than the bindings.
  void add_one(const Source& piece) const {
    transform(stream_, piece, [&](const SinkItem& item) {
      store(position_of(item.index, Param::uindex(width_of(piece)).get(), Param::uindex(column_).get()), item.result);
    });
  }

  // Each workgroup takes a tile of one piece, which it finds by bisection. Only the loads are in the branches.
  void add_wide(std::span<const Source> pieces) const {
    const TileShape shape = TilePolicy{{256, 4}, 1 << 14}.on(device_);
    const unsigned threads = shape.threads;
    const unsigned items = shape.items;
    std::vector<Function> readers;
    std::vector<Param> numbers;
    std::uint64_t tiles = 0;
    std::uint64_t column = column_;
    for (const Source& piece : pieces) {
      readers.push_back(piece.reader());
      numbers.insert(numbers.end(), {Param::uindex(tiles), Param::uindex(width_of(piece)), Param::uindex(column)});
      tiles += ceil_div(piece.count().capacity(), threads * items);
      column += width_of(piece);
    }
    const Param rows = Param::uindex(rows_);
    KernelCall("join")
        .with(readers, numbers, rows, width_, to_, parts_, rows_ == 1)
        .launch(stream_, tiles * threads, {threads}, [&] {
          const Value<UIndex> tile = cast<UIndex>(workgroup_index<UIndex>());
          const auto first_item = [&](const Value<>& first_tile) {
            return (tile - first_tile) * (threads * items) + local_index();
          };
          const auto own_numbers = [&](std::size_t k) {
            return make_list(3, [&](unsigned j) { return numbers[3 * k + j].get(); });
          };
          if (threads == 1) {
            return bisect(tile, numbers, 0, pieces.size(), [&](std::size_t k) {
              const Tuple own = own_numbers(k);
              const Value<UIndex> end = minimum(first_item(own[0]) + items, own[1] * rows.get());
              // Within a row the items are consecutive on both sides, so the inner loop has no division.
              Var<UIndex> next(first_item(own[0]));
              Var<UIndex> row(next / own[1]);
              while_([&] { return next < end; },
                     [&] {
                       const Value<UIndex> row_end = minimum((row + 1) * own[1], end);
                       const Value<UIndex> shift = row * (width_.get() - own[1]) + own[2];
                       for_(next, row_end, [&](const Value<>& index) { store(index + shift, readers[k]({index})); });
                       next = row_end;
                       row += 1;
                     });
            });
          }
          TupleVar found(constants(
              joined(std::vector(3, Scalar(DType::UIndex, 0)), std::vector(items * parts_, Scalar(to_.type(), 0)))));
          bisect(tile, numbers, 0, pieces.size(), [&](std::size_t k) {
            Tuple all = own_numbers(k);
            for (unsigned turn = 0; turn < items; ++turn) {
              all = joined(all, readers[k]({minimum(first_item(all[0]) + turn * threads, all[1] * rows.get() - 1)}));
            }
            found.set(all);
          });
          const Tuple own = found.get();
          for (unsigned turn = 0; turn < items; ++turn) {
            const Value<> index = first_item(own[0]) + turn * threads;
            if_(index < own[1] * rows.get(),
                [&] { store(position_of(index, own[1], own[2]), sublist(own, 3 + turn * parts_, parts_)); });
          }
        });
  }

  static void bisect(const Value<UIndex>& tile, const std::vector<Param>& numbers, std::size_t first, std::size_t end,
                     const std::function<void(std::size_t)>& visit) {
    if (end - first == 1) return visit(first);
    const std::size_t middle = (first + end) / 2;
    if_(tile < numbers[3 * middle].get(), [&] { bisect(tile, numbers, first, middle, visit); }).else_([&] {
      bisect(tile, numbers, middle, end, visit);
    });
  }

  // A workgroup takes some rows of all the pieces. It gathers a few pieces at a time in workgroup memory, from which it
  // writes whole lines. On the CPU the cache does that.
  void add_narrow(std::span<const Source> pieces, unsigned width) const {
    const auto readers = map_list(pieces, [](const Source& piece) { return piece.reader(); });
    const TileShape shape = TilePolicy{{128, 1}, 256}.on(device_);
    const auto tile_rows = static_cast<unsigned>(shape.size());
    const unsigned threads = shape.threads;
    const Param rows = Param::uindex(rows_);
    const Param column = Param::uindex(column_);
    KernelCall call("join_narrow");
    call.with(readers, rows, column, width_, to_, parts_, width)
        .launch(stream_, ceil_div(rows_, tile_rows) * threads, {threads}, [&] {
          const Value<UIndex> top = cast<UIndex>(workgroup_index<UIndex>()) * tile_rows;
          const auto store_at = [&](const Value<>& row, const Value<>& across, const Tuple& item) {
            store(row * width_.get() + column.get() + across, item);
          };
          if (threads == 1) {
            for (unsigned k = 0; k < readers.size(); ++k) {
              for_(top * width, minimum(top + tile_rows, rows.get()) * width, [&](const Value<>& index) {
                store_at(index / width, index % width + k * width, readers[k]({index}));
              });
            }
            return;
          }
          const std::uint64_t room = std::min<std::uint64_t>(device_.target.shared_bytes, 20 << 10) / tile_rows /
                                     parts_ / std::max(size_of(to_.type()), 4U);
          const auto together = static_cast<unsigned>(std::clamp<std::uint64_t>((room - 1) / width, 1, readers.size()));
          // An odd number of columns keeps a piece's stores in different banks.
          const unsigned pitch = together * width | 1;
          const SharedTuples tile(std::vector(parts_, to_.type()), std::uint64_t{tile_rows} * pitch);
          for (unsigned first = 0; first < readers.size(); first += together) {
            const unsigned columns = std::min<unsigned>(together, readers.size() - first) * width;
            if (first != 0) barrier();
            for (unsigned turn = 0; turn < columns; ++turn) {
              const Value<> place = local_index() + turn % width * threads;
              tile.store(place / width * pitch + place % width + turn / width * width,
                         readers[first + turn / width]({minimum(top * width + place, rows.get() * width - 1)}));
            }
            barrier();
            for_({local_index(), tile_rows * columns, threads}, [&](const Value<>& place) {
              const Value<> row = place / columns;
              if_(top + row < rows.get(), [&] {
                store_at(top + row, cast<UIndex>(place % columns + first * width), tile[row * pitch + place % columns]);
              });
            });
          }
        });
  }

  Stream& stream_;
  const DeviceProperties& device_;
  std::uint64_t rows_;
  const Buffer<>& to_;
  std::size_t parts_;
  Param width_;
  std::uint64_t column_ = 0;  ///< Where the next piece starts.
};

}  // namespace

void join(Stream& stream, std::span<const Source> pieces, std::uint64_t rows, const Buffer<>& to) {
  Join whole(stream, rows, to, pieces[0].types().size());
  while (!pieces.empty()) {
    const std::size_t count = whole.count_that_fit(pieces);
    whole.add(pieces.first(count));
    pieces = pieces.subspan(count);
  }
}

}  // namespace treadle::primitives
