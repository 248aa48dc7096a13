#include <algorithm>
#include <iterator>
#include <limits>

#include "kernels.hpp"
#include "measure/timing.hpp"
#include "measure/workloads.hpp"
#include "treadle/treadle.hpp"

namespace demo {
namespace {

// Over millions of like items the roundings of a sum lean one way.
template <class T>
constexpr td::measure::Tolerance sum_tolerance = {.relative = sizeof(T) == 4 ? 1e-3 : 1e-9};

td::measure::Measurement filtered_roots(td::Stream& stream, const std::vector<float>& x) {
  const td::Buffer<float> input = stream.upload(x);
  const td::Buffer<float> sums(stream.device(), x.size());
  const td::Buffer<std::uint32_t> count(stream.device(), 1);
  const td::Source roots =
      td::Source(input).filter([](const td::Value<float>& v) { return v > 0.5; }).map([](const td::Value<float>& v) {
        return td::sqrt(v);
      });
  const double seconds =
      td::measure::median_seconds(stream, [&] { td::inclusive_scan(stream, roots, td::Sink(sums).counting(count)); });

  std::vector<float> kept;
  std::ranges::copy_if(x, std::back_inserter(kept), [](float v) { return v > 0.5; });
  double sum = 0;
  const auto expected = [&](std::size_t k) { return sum += std::sqrt(static_cast<double>(kept[k])); };
  const std::string fault = first_fault(stream.download(count), [&](std::size_t) { return kept.size(); }) +
                            first_fault(stream.download(sums.slice(0, kept.size())), expected, sum_tolerance<float>);
  return {"cumsum(sqrt(x[x > 0.5])), f32", x.size(), (x.size() + kept.size()) * sizeof(float), seconds, fault};
}

template <class T>
void show_nan_scans_of(td::Stream& stream, Bytes data, Table& table) {
  std::vector<T> x = fractions<T>(data);
  std::ranges::replace(x, T{0}, std::numeric_limits<T>::quiet_NaN());
  const td::Buffer<T> input = stream.upload(x);

  const td::Buffer<T> sums(stream.device(), x.size());
  double seconds =
      td::measure::median_seconds(stream, [&] { td::inclusive_scan(stream, td::nan_to_zero(input), sums); });
  double sum = 0;
  const auto expected_sum = [&](std::size_t k) { return sum += std::isnan(x[k]) ? 0 : x[k]; };
  table.add({with_type<T>("sum that skips NaN"), x.size(), input.bytes() + sums.bytes(), seconds,
             first_fault(stream.download(sums), expected_sum, sum_tolerance<T>)});

  const td::Buffer<std::uint32_t> counts(stream.device(), x.size());
  seconds = td::measure::median_seconds(stream, [&] { td::inclusive_scan(stream, td::not_nan(input), counts); });
  std::uint32_t count = 0;
  const auto expected_count = [&](std::size_t k) { return count += std::isnan(x[k]) ? 0 : 1; };
  table.add({with_type<T>("count of not NaN"), x.size(), input.bytes() + counts.bytes(), seconds,
             first_fault(stream.download(counts), expected_count)});
}

}  // namespace

void show_scans(td::Stream& stream, Bytes data, Table& table) {
  const std::vector<std::uint32_t> words(data.begin(), data.end());
  table.add(td::measure::inclusive_sum(stream, words));
  table.add(td::measure::exclusive_sum(stream, words));
  table.add(filtered_roots(stream, fractions<float>(data)));
}

// Zero bytes stand for missing values.
void show_nan_scans(td::Stream& stream, Bytes data, Table& table) {
  show_nan_scans_of<float>(stream, data, table);
  if (stream.device().properties().target.has_f64) show_nan_scans_of<double>(stream, data, table);
}

}  // namespace demo
