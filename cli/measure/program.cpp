#include "measure/program.hpp"

#include <cstdio>

#include "measure/report.hpp"

namespace treadle::measure {

int run_on_named_device(int argc, char** argv, const std::function<bool(Stream&)>& run) {
  try {
    Stream stream(Device(argc > 1 ? argv[1] : "auto"));
    return run(stream) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

}  // namespace treadle::measure
