#pragma once

#include <gtest/gtest.h>

#include <set>
#include <string>

#include "base/system.hpp"

namespace cli {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

/// A new folder in which to run the built programs as a user would.
class Shell {
 public:
  /// Runs a script for sh there. The programs beside the test executable are on the PATH, and use the CPU by default.
  Outcome run(const std::string& script) const;

  void write(const std::string& name, std::string_view bytes) const;
  std::string read(const std::string& name) const;
  /// Hidden ones too.
  std::set<std::string> names() const;

 private:
  treadle::system::TemporaryFolder folder_;
};

/// A command line that runs `treadle` on a device, which may be that of an outside back end.
std::string treadle_on(const std::string& device, const std::string& arguments);

testing::AssertionResult holds(const std::string& text, const std::string& words);
testing::AssertionResult succeeded(const Outcome& outcome);
/// With this status, these words on standard error, and nothing on standard output.
testing::AssertionResult failed(const Outcome& outcome, int status, const std::string& words);

std::string noise(std::size_t size);

}  // namespace cli
