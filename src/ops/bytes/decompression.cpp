#include "treadle/ops/decompression.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "ops/bytes/batch.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"

namespace treadle::bytes {
namespace {

void require_sizes(const Array& sizes, std::int64_t messages) {
  if (is_float(sizes.dtype().part) || sizes.dtype() == bool_) {
    throw TypeError(concat("decompress: sizes are integers, not ", sizes.dtype().name()));
  }
  if (sizes.ndim() != 0 && sizes.shape() != Shape{messages}) {
    throw ArgumentError(concat("decompress: sizes are one number, or one for each of the ", messages,
                               " messages, not the shape ", shape_text(sizes.shape())));
  }
}

/// The offsets of the output, and the faults that are known by then.
std::vector<Array> output_places(const Batch& batch, const std::string& format, const DecompressOptions& options) {
  std::vector<Stage::Output> outputs = {{{batch.count() + 1}, int64}, {batch.shape(), uint8}};
  const auto places = [](const StageData& given) {
    return OutputPlaces{given.outputs[0].reinterpret<std::uint64_t>(), Buffer<std::uint8_t>(given.outputs[1])};
  };
  const std::uint64_t max_size = options.max_size;
  if (!options.sizes) {
    return batch.run(std::move(outputs), 32, [=](Stream& stream, const Messages& messages, const StageData& given) {
      measure_output(stream, messages, format, max_size, places(given));
    });
  }
  require_sizes(*options.sizes, batch.count());
  const auto work = [=, count = options.sizes->size()](Stream& stream, const StageData& given) {
    place_output(stream, given.inputs[0].slice(0, count), max_size, places(given));
  };
  return run_stage({.name = "decompress",
                    .inputs = {*options.sizes},
                    .outputs = std::move(outputs),
                    .work = work,
                    .place = batch.place()});
}

}  // namespace

Decompressed<Array> try_decompress(const Array& data, std::string_view format, const Offsets& offsets,
                                   const DecompressOptions& options) {
  const Batch batch("decompress", data, offsets, true);
  require_compression_format(format);
  const std::string name(format);
  const std::vector<Array> places = output_places(batch, name, options);
  const auto total = static_cast<std::uint64_t>(strided_view(places[0], {}, {}, batch.count()).item<std::int64_t>());
  const std::uint64_t max_total = options.max_total.value_or(std::max(options.max_size, std::uint64_t{4} << 30));
  if (total > max_total) {
    throw ArgumentError(concat("decompress: the output is ", total, " bytes and max_total is ", max_total,
                               "; raise that, or take fewer messages at once"));
  }
  const auto work = [name](Stream& stream, const Messages& messages, const StageData& given) {
    const std::vector<Buffer<>>& to = given.outputs;
    stream.copy(to[1], given.inputs[1].slice(0, messages.count()));
    decompress(
        stream, messages, name,
        {Buffer<std::uint8_t>(to[0]), given.inputs[0].slice(0, messages.count() + 1).reinterpret<std::uint64_t>(),
         Buffer<std::uint8_t>(to[1]), Buffer<std::int64_t>(to[2])});
  };
  const auto room = static_cast<std::int64_t>(round_up(total + 1, 16));
  const auto made = batch.run({{{room}, uint8}, {batch.shape(), uint8}, {batch.shape(), int64}}, 16, work, places);
  return {strided_view(made[0], {static_cast<std::int64_t>(total)}, {1}), places[0], made[1], made[2]};
}

Decompressed<Array> decompress_checked(const Array& data, std::string_view format, const Offsets& offsets,
                                       const DecompressOptions& options) {
  Decompressed<Array> made = try_decompress(data, format, offsets, options);
  const std::vector<std::uint8_t> faults = made.faults.to_vector<std::uint8_t>();
  const auto bad = std::ranges::find_if(faults, [](std::uint8_t fault) { return Fault{fault} != Fault::None; });
  if (bad == faults.end()) return made;
  const std::size_t message = bad - faults.begin();
  const std::string subject = offsets ? concat("message ", message) : "the data";
  if (Fault{*bad} == Fault::TooLarge) {
    throw ArgumentError(concat("decompress: ", subject, " gives more than max_size, which is ", options.max_size,
                               " bytes; raise that if the data is to be trusted"));
  }
  throw ArgumentError(concat("decompress: ", subject, " is not valid ", format, " at offset ",
                             made.consumed.to_vector<std::int64_t>()[message], ": ", fault_text(Fault{*bad})));
}

Array decompress(const Array& data, std::string_view format) { return decompress_checked(data, format).data; }

}  // namespace treadle::bytes
