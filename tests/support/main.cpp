// Beside GoogleTest's flags: --devices=NAME,..., --seeds=FIRST:COUNT and --record=FOLDER.
#include <iostream>
#include <sstream>

#include "measure/report.hpp"
#include "support/devices.hpp"
#include "support/recorder.hpp"
#include "support/seeds.hpp"

int main(int argc, char** argv) {
  treadle::measure::quieten_drivers();
  // The devices must be known before GoogleTest makes its list of tests.
  for (const std::string argument : std::span(argv, argc)) {
    const std::string value = argument.substr(argument.find('=') + 1);
    if (argument.starts_with("--devices=")) {
      support::device_names().clear();
      std::istringstream names(value);
      for (std::string name; std::getline(names, name, ',');) support::device_names().push_back(name);
    } else if (argument.starts_with("--seeds=")) {
      char colon = 0;
      if (std::istringstream(value) >> support::seeds().first >> colon >> support::seeds().count && colon == ':')
        continue;
      std::cerr << "--seeds takes FIRST:COUNT, not " << value << "\n";
      return 2;
    } else if (argument.starts_with("--record=")) {
      support::record_folder() = value;
      std::filesystem::create_directories(value);
    }
  }
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
