#include "cli/shell.hpp"
#include "text/samples.hpp"

namespace cli {
namespace {

class CompileCommand : public testing::Test {
 protected:
  CompileCommand() { shell.write("k.tir", text_samples::version1()); }

  Shell shell;
};

TEST_F(CompileCommand, PrintsWhatTheLibraryGivesForEachTarget) {
  using enum td::Dialect;
  const std::vector<std::pair<std::string, td::Dialect>> targets = {
      {"cuda", Cuda}, {"hip", Hip}, {"c", C}, {"wgsl", StandardWgsl}, {"wgsl --dialect wgpu", Wgsl}};
  for (const auto& [name, dialect] : targets) {
    const Outcome outcome = shell.run("treadle compile k.tir --target " + name);
    ASSERT_TRUE(succeeded(outcome));
    EXPECT_EQ(outcome.out, td::source_of(td::Kernel::parse(text_samples::version1(), "k.tir"), dialect));
    EXPECT_TRUE(holds(outcome.out, "// reverse.cpp:11\n"));
    EXPECT_TRUE(holds(outcome.out, "// k.tir:43\n"));
  }
}

TEST_F(CompileCommand, WritesAValidSpirvModuleWithItsLinesAndLegend) {
  const Outcome outcome = shell.run(
      "treadle compile k.tir --target spirv --subgroup-size 32 --out k.spv && spirv-val --target-env vulkan1.3 k.spv "
      "&& "
      "treadle compile k.tir --target spirv --subgroup-size 32 | spirv-dis");
  ASSERT_TRUE(succeeded(outcome));
  for (const char* part : {"\"treadle_reverse", "reverse.cpp\"", "OpLine", "the launch's buffer 0"}) {
    EXPECT_TRUE(holds(outcome.out, part));
  }
}

TEST_F(CompileCommand, ReadsAPipeAndWritesAFileThatACompilerTakes) {
  EXPECT_TRUE(succeeded(shell.run("cat k.tir | treadle compile - --target c --out k.c && cc -c k.c")));
  EXPECT_TRUE(holds(shell.read("k.o"), "treadle_reverse"));
}

TEST_F(CompileCommand, TakesASubgroupSizeThatTheTargetCanHave) {
  shell.write("vote.tir", text_samples::kernels()[2].text());
  EXPECT_TRUE(holds(shell.run("treadle compile vote.tir --target hip").out, "subgroups of 64"));
  EXPECT_TRUE(holds(shell.run("treadle compile vote.tir --target hip --subgroup-size 32").out, "subgroups of 32"));
  EXPECT_TRUE(holds(shell.run("treadle compile vote.tir --target wgsl --subgroup-size 8").out, "enable subgroups;"));
  EXPECT_EQ(shell.run("treadle compile vote.tir --target wgsl | grep -c subgroupBallot").out, "0\n");
  EXPECT_TRUE(failed(shell.run("treadle compile vote.tir --target cuda --subgroup-size 64"), 2, "are 1, 32"));
}

TEST_F(CompileCommand, UsesTensorCoresUnlessToldNotTo) {
  shell.write("product.tir", text_samples::kernels()[3].text());
  EXPECT_TRUE(holds(shell.run("treadle compile product.tir --target cuda").out, "mma.sync"));
  EXPECT_EQ(shell.run("treadle compile product.tir --target cuda --no-tensor-cores | grep -c mma.sync").out, "0\n");
}

TEST_F(CompileCommand, ShowsEachPassApartFromTheSource) {
  const Outcome outcome = shell.run("treadle compile k.tir --target c --passes");
  EXPECT_EQ(outcome.out, shell.run("treadle compile k.tir --target c").out);
  EXPECT_TRUE(outcome.err.starts_with("# after tracing\ntir 2\n"));
  EXPECT_TRUE(holds(outcome.err, "# after lower_matrices: no change\n"));
  EXPECT_TRUE(holds(outcome.err, "# after serialize_threads\ntir 2\n"));
}

TEST_F(CompileCommand, SaysWhatIsWrongAndLeavesNoOutput) {
  shell.write("bad.tir", "tir 1\nkernel k\n");
  EXPECT_TRUE(failed(shell.run("treadle compile bad.tir --target c --out k.c"), 1, "bad.tir:2:8: expected a string"));
  EXPECT_TRUE(failed(shell.run("treadle compile none.tir --target c"), 1, "cannot read none.tir"));
  EXPECT_TRUE(failed(shell.run("treadle compile k.tir --target c --out ./k.tir"), 1, "is the input"));
  EXPECT_TRUE(failed(shell.run("treadle compile k.tir"), 2, "--target"));
  EXPECT_TRUE(failed(shell.run("treadle compile k.tir --target metal"), 2, "metal"));
  EXPECT_TRUE(failed(shell.run("treadle compile k.tir --target c --dialect wgpu"), 2, "only wgsl"));
  EXPECT_EQ(shell.names(), (std::set<std::string>{"bad.tir", "k.tir"}));
}

}  // namespace
}  // namespace cli
