// One pass of reduce_along(), which turns each band of a matrix's rows into one row, or a few, of a shorter matrix.
#pragma once

#include "primitives/common/matrices.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/primitives/monoid.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::primitives {

/// The bands as a kernel sees them.
class Bands {
 public:
  struct Band {
    Value<UIndex> first;
    Value<UIndex> items;
  };

  Bands(const Matrices& matrices, std::uint64_t band_rows)
      : count_(std::max<std::uint64_t>(ceil_div(matrices.rows, band_rows), 1)),
        rows_(Param::uindex(matrices.rows)),
        columns_(Param::uindex(matrices.columns)),
        band_rows_(Param::uindex(band_rows)),
        items_(Param::uindex(matrices.count * matrices.rows * matrices.columns)) {}
  void add_to(KernelCall& call) const { call.with(rows_, columns_, band_rows_, bands_, items_); }

  /// In each matrix.
  std::uint64_t count() const { return count_; }
  Value<UIndex> columns() const { return columns_.get(); }
  Band at(const Value<UIndex>& number) const {
    const Value<UIndex> row = number % bands_.get() * band_rows_.get();
    return {(number / bands_.get() * rows_.get() + row) * columns(),
            minimum(rows_.get() - row, band_rows_.get()) * columns()};
  }

 private:
  std::uint64_t count_;
  Param rows_;
  Param columns_;
  Param band_rows_;
  Param bands_ = Param::uindex(count_);
  Param items_;  ///< Only so that a UIndex is wide enough.
};

struct BandPass {
  Matrices result;
  std::function<void(Stream& stream, const Function& reader, const Function& writer)> run;
};

/// What a pass gives its writer.
void write_total(const Function& writer, const Value<UIndex>& place, const Tuple& total);

/// For many threads, which take a band's columns, and its rows in turn.
BandPass pass_in_lanes(const DeviceProperties& device, const Matrices& matrices, const TypedMonoid& op);
/// For one thread a workgroup.
BandPass pass_in_sequence(const DeviceProperties& device, const Matrices& matrices, const TypedMonoid& op);

}  // namespace treadle::primitives
