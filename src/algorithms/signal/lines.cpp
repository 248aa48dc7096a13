#include "algorithms/signal/lines.hpp"

namespace treadle::signal {

PointReader::PointReader(const std::function<Complex<>(const Line&, const Value<Index>&)>& read)
    : function_({DType::Index, DType::Index, DType::Index},
                [&](const Value<>& row, const Value<>& column, const Value<>& point) {
                  const Complex<> z = read({row, column}, point);
                  return Tuple{z.real, z.imag};
                }) {}

Complex<> PointReader::operator()(const Line& line, const Operand& point) const {
  const Tuple parts = function_({line.row, line.column, point.as(DType::Index)});
  return {parts[0], parts[1]};
}

PointWriter::PointWriter(DType type,
                         const std::function<void(const Line&, const Value<Index>&, const Complex<>&)>& write)
    : function_({DType::Index, DType::Index, DType::Index, type, type},
                [&](const Tuple& in) { write({in[0], in[1]}, in[2], {in[3], in[4]}); }) {}

void PointWriter::operator()(const Line& line, const Operand& point, const Complex<>& z) const {
  function_({line.row, line.column, point.as(DType::Index), z.real, z.imag});
}

Line Lines::numbered(const Value<Index>& number) const {
  if (columns == 1) return {number, 0};
  const Value<Index> width = Param::index(columns).get();
  return {number / width, number % width};
}

// The last argument makes Index wide enough for a source that is larger than any of its buffers.
void Lines::add_to(KernelCall& call) const {
  call.with(type, length, read, write, reads_across, writes_across, holds_pairs, gives_pairs, summed != 0, columns == 1,
            Param::index(2 * count() * length * std::max(summed, 1U)));
}

Value<Index> position_in(std::uint64_t length, std::uint64_t columns, const Line& line, const Value<Index>& point) {
  const Value<Index> start = line.row * Param::index(length * columns).get();
  return columns == 1 ? start + point : start + line.column + point * Param::index(columns).get();
}

Complex<> load_point(const Buffer<>& parts, const Value<Index>& position) {
  const Tuple pair = parts.view().unchecked().load_run(position * 2, 2).lanes();
  return {pair[0], pair[1]};
}

void store_point(const Buffer<>& parts, const Value<Index>& position, const Complex<>& z) {
  parts.view().unchecked().store_run(position * 2, Vector<>(Tuple{z.real, z.imag}));
}

LineStore::LineStore(const Device& device, const Lines& lines, std::uint64_t length)
    : parts(device, lines.type, 2 * lines.count() * length),
      read([&](const Line& line, const Value<Index>& point) {
        return load_point(parts, position_in(length, lines.columns, line, point));
      }),
      write(lines.type, [&](const Line& line, const Value<Index>& point, const Complex<>& z) {
        store_point(parts, position_in(length, lines.columns, line, point), z);
      }) {}

}  // namespace treadle::signal
