// Sorts a renderer's objects by their distance from the camera, in the renderer's own buffers and frames.
#include <iostream>

#include <treadle/runtime/webgpu.hpp>
#include <treadle/treadle.hpp>

#include "engine/host.hpp"

namespace td = treadle;

int main() try {
  engine::Host host(true);
  WGPUBuffer places = host.make_buffer(16);
  WGPUBuffer order = host.make_buffer(16);
  host.write(places, {40, 10, 30, 20});

  const td::Device device = td::webgpu::adopt(host.adapter, host.device);
  td::Stream stream(device);
  const td::Param camera(0U);
  const td::Plan plan(device, [&](td::Stream& recorder) {
    const auto distance = [&](const td::Value<std::uint32_t>& at) { return td::absolute_difference(at, camera.get()); };
    td::argsort(recorder, td::Source(td::webgpu::wrap<std::uint32_t>(device, places)).map(distance),
                td::webgpu::wrap<std::uint32_t>(device, order));
  });

  for (const unsigned at : {0U, 33U}) {
    host.frame([&](WGPUCommandEncoder encoder) { td::webgpu::encode(plan, stream, encoder, {{camera, at}}); });
    std::cout << "From " << at << ":";
    for (const std::uint32_t object : host.read(order)) std::cout << ' ' << object;
    std::cout << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
