// A layer of a network in f16: a matrix product with its bias and its activation, as one kernel.
#include <cstdio>
#include <treadle/treadle.hpp>

namespace td = treadle;

int main() try {
  td::set_vendor_libraries(false);  // cuBLAS is faster at the product alone, but nothing fuses into it.
  td::random::Generator generator(1, td::Place());
  const auto drawn = [&](const td::Shape& shape) {
    return td::astype(generator.standard_normal(shape, td::float32), td::float16);
  };
  const td::Array inputs = drawn({64, 256});
  const td::Array weights = drawn({128, 256});
  const td::Array bias = drawn({128});
  td::eval(inputs, weights, bias);

  const td::Array outputs = td::maximum(td::matmul(inputs, td::transpose(weights)) / 16 + bias, 0);
  std::printf("%s", td::explain(outputs).c_str());
  std::printf("The mean output is %g\n", td::mean(outputs, {}, false, td::float32).item<float>());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
