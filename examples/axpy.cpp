// A kernel is ordinary C++ that is traced once and then runs on any device.
#include <iostream>
#include <treadle/kernels.hpp>

namespace td = treadle;

int main() try {
  const td::Kernel axpy("axpy", [](const td::InOut<float>& y, const td::In<float>& x, const td::Value<float>& a) {
    const auto i = td::global_index();
    td::if_(i < x.size(), [&] { y.store(i, a * x[i] + y[i]); });
  });

  td::Stream stream;  // On the best device, or the one that TREADLE_DEVICE names.
  const auto x = stream.upload(std::vector<float>{1, 2, 3, 4});
  const auto y = stream.upload(std::vector<float>{10, 20, 30, 40});
  stream.launch(axpy, x.size(), y, x, 2.0F);
  for (const float value : stream.download(y)) std::cout << value << '\n';  // 12 24 36 48
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
