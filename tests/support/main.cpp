#include <sstream>

#include "support/devices.hpp"

int main(int argc, char** argv) {
  // The devices must be known before GoogleTest makes its list of tests.
  const std::string flag = "--devices=";
  for (const std::string argument : std::span(argv, argc)) {
    if (!argument.starts_with(flag)) continue;
    support::device_names().clear();
    std::istringstream names(argument.substr(flag.size()));
    for (std::string name; std::getline(names, name, ',');) support::device_names().push_back(name);
  }
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
