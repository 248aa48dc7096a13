// The C++ examples of the README and the manual, as they stand there.
#include <algorithm>
#include <complex>

#include "base/system.hpp"
#include "support/devices.hpp"

namespace manual_test {
namespace {

/// Keeps the files that an example writes, and the choices that it tunes, from other tests.
class Manual : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { std::filesystem::current_path(folder.path()); }
  void TearDown() override { std::filesystem::current_path(home); }

  const std::filesystem::path home = std::filesystem::current_path();
  const td::system::TemporaryFolder folder;
  td::Device device = support::open_device(GetParam(), {.cache_folder = folder.path()});
  td::Stream stream{device};
};

ON_EVERY_DEVICE(Manual);

void expect(bool holds, const td::Where& where = td::Where::current()) {
  EXPECT_TRUE(holds) << where.file_name() << ":" << where.line();
}

#include "examples.inc"

}  // namespace
}  // namespace manual_test
