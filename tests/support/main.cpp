#include <iostream>

#include "measure/report.hpp"
#include "support/devices.hpp"
#include "support/flags.hpp"

int main(int argc, char** argv) {
  try {
    // The devices must be known before GoogleTest makes its list of tests.
    for (const std::string argument : std::span(argv, argc)) support::take_flag(argument);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
  if (!support::backend_library().empty()) {
    // Only the device suites say anything of an outside back end. A --gtest_filter is read later, and replaces this.
    std::string filter;
    for (const std::string& name : support::device_names()) filter += "*/" + support::test_suffix(name) + ":";
    GTEST_FLAG_SET(filter, filter);
  }
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
