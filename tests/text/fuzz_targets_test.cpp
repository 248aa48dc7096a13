#include "fuzz/targets.hpp"
#include "text/samples.hpp"

namespace {

TEST(FuzzTargets, AcceptASampleAndRefuseItCutShort) {
  const std::string array = td::npy_header(td::int16, {2, 3}) + std::string(12, '\1');
  const std::string search = "(a|ba*b)+c\n" + std::string(40, 'a') + "bbc";
  for (const auto& [target, sample] :
       {std::pair(&fuzz::tir, text_samples::version1()), {fuzz::npy, array}, {fuzz::regex, search}}) {
    EXPECT_TRUE(target(sample));
    EXPECT_FALSE(target(sample.substr(0, 5)));
  }
}

}  // namespace
