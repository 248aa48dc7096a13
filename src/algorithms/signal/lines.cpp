#include "algorithms/signal/lines.hpp"

namespace treadle::signal {

PointReader::PointReader(const FunctionKey& key, const Read& read)
    : function_(key.trace({DType::UIndex, DType::UIndex, DType::UIndex}, [&](const Tuple& in) {
        const Complex<> z = read({in[0], in[1]}, in[2]);
        return Tuple{z.real, z.imag};
      })) {}

Complex<> PointReader::operator()(const Line& line, const Operand& point) const {
  const Tuple parts = function_({line.row, line.column, point.as(DType::UIndex)});
  return {parts[0], parts[1]};
}

PointWriter::PointWriter(const FunctionKey& key, DType type, const Write& write)
    : function_(key.trace({DType::UIndex, DType::UIndex, DType::UIndex, type, type},
                          [&](const Tuple& in) { write({in[0], in[1]}, in[2], {in[3], in[4]}); })) {}

void PointWriter::operator()(const Line& line, const Operand& point, const Complex<>& z) const {
  function_({line.row, line.column, point.as(DType::UIndex), z.real, z.imag});
}

Line numbered_line(const Value<UIndex>& number, const SizeArgument& columns) {
  if (columns.is_one()) return {number, 0};
  return {number / columns.get(), number % columns.get()};
}

// The last argument makes UIndex wide enough for a source that is larger than any of its buffers.
void Lines::add_to(KernelCall& call) const {
  call.with(type, length, read, write, reads_across, writes_across, holds_pairs, gives_pairs, summed != 0, columns == 1,
            Param::uindex(2 * count() * length * std::max(summed, 1U)));
}

Value<UIndex> PointPositions::of(const Line& line, const Value<UIndex>& point) const {
  const Value<UIndex> start = line.row * row_items.get();
  return columns.is_one() ? start + point : start + line.column + point * columns.get();
}

Complex<> load_point(const Buffer<>& parts, const Value<UIndex>& position) {
  const Tuple pair = parts.view().unchecked().load_run(position * 2, 2).lanes();
  return {pair[0], pair[1]};
}

void store_point(const Buffer<>& parts, const Value<UIndex>& position, const Complex<>& z) {
  parts.view().unchecked().store_run(position * 2, Vector<>(Tuple{z.real, z.imag}));
}

LineStore::LineStore(const Device& device, const Lines& lines, std::uint64_t length)
    : parts(device, lines.type, 2 * lines.count() * length),
      positions(length, lines.columns),
      read(FunctionKey("load_point").with(parts, positions),
           [&](const Line& line, const Value<UIndex>& point) { return load_point(parts, positions.of(line, point)); }),
      write(FunctionKey("store_point").with(parts, positions), lines.type,
            [&](const Line& line, const Value<UIndex>& point, const Complex<>& z) {
              store_point(parts, positions.of(line, point), z);
            }) {}

}  // namespace treadle::signal
