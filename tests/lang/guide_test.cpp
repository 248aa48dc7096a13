// The examples of docs/guide.md and docs/arrays.md, as they stand there.
#include <complex>

#include "support/devices.hpp"

namespace guide_test {
namespace {

DEVICE_SUITE(Guide);

void expect(bool holds, const td::Where& where = td::Where::current()) {
  EXPECT_TRUE(holds) << where.file_name() << ":" << where.line();
}

#include "guide.inc"

}  // namespace
}  // namespace guide_test
