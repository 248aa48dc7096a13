// Runs each kernel on two vectors, prints what it gives, and checks that against the answer worked out on paper.
#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>

#include "vectors/kernels.hpp"

namespace {

namespace td = treadle;

template <class T>
bool show(td::Stream& stream, const char* label, const td::Buffer<T>& buffer, const std::vector<double>& expected) {
  const std::vector<T> items = stream.download(buffer);
  const double tolerance = std::is_integral_v<T> ? 0 : 1e-6;
  const bool right = std::ranges::equal(items, expected, [&](double item, double wanted) {
    return std::abs(item - wanted) <= tolerance * std::abs(wanted);
  });
  std::cout << std::left << std::setw(16) << label << (right ? "ok    " : "WRONG ");
  for (const T item : items) std::cout << ' ' << item;
  std::cout << '\n';
  return right;
}

template <class T>
bool show_dot(td::Stream& stream, const char* label, const std::vector<T>& a, const std::vector<T>& b,
              const std::vector<double>& expected) {
  const td::Buffer<T> products(stream.device(), expected.size());
  vectors::dot(stream, stream.upload(a), stream.upload(b), products);
  return show(stream, label, products, expected);
}

bool run(td::Stream& stream) {
  const td::Buffer<float> pair(stream.device(), 8);
  const td::Buffer<float> numbers(stream.device(), 2);
  vectors::make_ramps(stream, stream.upload(std::vector<float>{1, -10}), 0.5, pair);
  bool right = show(stream, "ramps", pair, {1.5, 2.5, 3.5, 4.5, -9.5, -19.5, -29.5, -39.5});

  vectors::move_to_front(stream, pair, stream.upload(std::vector<std::uint32_t>{2, 3}));
  right &= show(stream, "move to front", pair, {3.5, 2.5, 1.5, 4.5, -39.5, -19.5, -29.5, -9.5});

  vectors::horizontal_sum(stream, pair, numbers);
  right &= show(stream, "horizontal sum", numbers, {12, -98});

  // The squares of the second vector are too large for an f32.
  vectors::normalize(stream, stream.upload(std::vector<float>{1, 2, 2, 4, 3e30, 0, -4e30, 0}), pair, numbers);
  right &= show(stream, "length", numbers, {5, 5e30});
  right &= show(stream, "normalize", pair, {0.2, 0.4, 0.4, 0.8, 0.6, 0, -0.8, 0});

  right &= show_dot<std::int32_t>(stream, "signed dot", {1, -2, 3, -4}, {5, 6, 7, 8}, {-18});
  right &= show_dot<std::uint32_t>(stream, "unsigned dot", {60000, 1, 2, 3}, {50000, 4, 5, 6}, {3000000032});
  right &= show_dot<float>(stream, "float dot", {0.5, 1.5, -2, 4}, {2, 4, 0.25, 0.125}, {7});
  return right;
}

}  // namespace

int main() try {
  td::Stream stream;
  std::cout << "On " << stream.device().name() << " (" << stream.device().properties().description << ")\n";
  return run(stream) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
