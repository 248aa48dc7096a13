#include <numeric>

#include "kernels.hpp"
#include "measure/timing.hpp"
#include "vectors/kernels.hpp"

namespace demo {
namespace {

using vectors::lane_count;

template <class T>
double squared_length(const std::vector<T>& items, std::size_t vector) {
  const std::span<const T> lanes = std::span(items).subspan(vector * lane_count, lane_count);
  return std::inner_product(lanes.begin(), lanes.end(), lanes.begin(), 0.0);
}

td::measure::Measurement normalized(td::Stream& stream, Bytes data) {
  // Centred between two integers, so that no vector is zero.
  std::vector<float> items(data.begin(), data.end());
  for (float& item : items) item -= 127.5;
  const td::Buffer<float> input = stream.upload(items);
  const td::Buffer<float> directions(stream.device(), items.size());
  const td::Buffer<float> lengths(stream.device(), items.size() / lane_count);
  const double seconds =
      td::measure::median_seconds(stream, [&] { vectors::normalize(stream, input, directions, lengths); });

  const auto length = [&](std::size_t k) { return std::sqrt(squared_length(items, k)); };
  const auto direction = [&](std::size_t k) { return items[k] / length(k / lane_count); };
  return {"vectors: normalize, f32", lengths.size(), 2 * input.bytes() + lengths.bytes(), seconds,
          first_fault(stream.download(lengths), length, {.relative = 1e-6}) +
              first_fault(stream.download(directions), direction, {.absolute = 1e-6})};
}

td::measure::Measurement dotted(td::Stream& stream, Bytes data) {
  std::vector<std::int32_t> items(data.begin(), data.end());
  for (std::int32_t& item : items) item -= 128;
  const td::Buffer<std::int32_t> a = stream.upload(items);
  const td::Buffer<std::int32_t> b = stream.upload(items);
  const td::Buffer<std::int32_t> products(stream.device(), items.size() / lane_count);
  const double seconds = td::measure::median_seconds(stream, [&] { vectors::dot(stream, a, b, products); });
  return {"vectors: dot, i32", products.size(), a.bytes() + b.bytes() + products.bytes(), seconds,
          first_fault(stream.download(products), [&](std::size_t k) { return squared_length(items, k); })};
}

}  // namespace

void show_vectors(td::Stream& stream, Bytes data, Table& table) {
  table.add(normalized(stream, data));
  table.add(dotted(stream, data));
}

}  // namespace demo
