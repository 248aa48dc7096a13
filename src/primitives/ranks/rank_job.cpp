#include "primitives/ranks/rank_job.hpp"

#include "base/lists.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/primitives/transpose.hpp"

namespace treadle::primitives {

RankJob::RankJob(const Source& items, const Matrices& matrices, const Source& ranks, Function writer)
    : items_(items),
      matrices_(matrices),
      ranks_(ranks),
      writer_(std::move(writer)),
      item_type_(items.types()[0]),
      is_strided_(matrices.columns > 1),
      length_(items.count().on_device() ? items.count() : Count(matrices.rows)),
      lines_(Param::uindex(lines())),
      ranks_per_line_(Param::uindex(ranks_per_line())),
      columns_(Param::uindex(matrices.columns)),
      matrix_step_(Param::uindex(matrices.rows * matrices.columns)),
      column_step_(Param::uindex(1)),
      size_(Param::uindex(std::max(items.count().capacity(), ranks.count().capacity()))) {}

// The matrices are transposed as one tall matrix, so a column of each lies after the same column of the one before.
RankJob RankJob::with_contiguous_lines(Stream& stream) const {
  if (!is_strided_) return *this;
  const Buffer<> copy(stream.device(), item_type_, items_.count().capacity());
  transpose(stream, items_, matrices_.count * matrices_.rows, matrices_.columns, copy);
  RankJob job = *this;
  job.items_ = copy;
  job.is_strided_ = false;
  job.matrix_step_ = Param::uindex(matrices_.rows);
  job.column_step_ = Param::uindex(matrices_.count * matrices_.rows);
  return job;
}

void RankJob::add_to(KernelCall& call) const {
  call.with(items_.reader(), ranks_.reader(), writer_, is_strided_, length_, lines_, ranks_per_line_, columns_,
            matrix_step_, column_step_, size_);
}

void RankJob::unless_empty(const Body& body) const {
  if (!length_on_device()) return body();
  if_(workgroup_broadcast(cast<std::uint32_t>(length() != 0)) != 0, body);
}

std::function<Value<>(const Value<>&)> RankJob::keys_of(const Value<UIndex>& line) const {
  const Value<UIndex> columns = columns_.get();
  const Value<UIndex> first = line / columns * matrix_step_.get() + line % columns * column_step_.get();
  return [this, first, columns](const Value<>& place) {
    const Value<UIndex> offset = is_strided_ ? columns * place : cast<UIndex>(place);
    return cast(key_of_item(items_.reader()({first + offset})[0]), key_type());
  };
}

Value<bool> RankJob::is_nan(const Value<>& key) const {
  return is_float(item_type_) ? key == low_bits(key_bits()) : Value<bool>(false);
}

Value<UIndex> RankJob::rank_at(const Value<UIndex>& slot) const {
  const Value<std::uint64_t> rank = cast<std::uint64_t>(ranks_.reader()({slot})[0]);
  return cast<UIndex>(minimum(rank, cast<std::uint64_t>(length() - 1)));
}

void RankJob::write(const Value<UIndex>& slot, const RankedKey& found, const Value<bool>& has_nan) const {
  const Tuple result = {item_of_key(found.key, item_type_), cast<std::uint64_t>(found.below), has_nan};
  writer_(joined({slot, slot}, joined(result, result)));
}

}  // namespace treadle::primitives
