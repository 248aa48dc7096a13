// treadle hash and treadle stats, and the reading that they share with search.
#include "cli/shell.hpp"
#include "support/devices.hpp"

namespace cli {
namespace {

/// Files around the edges of chunks of 64 KiB, and one that several threads read.
void write_tree(const Shell& shell) {
  shell.run("mkdir -p tree/inner && ln -s .. tree/inner/loop && mkfifo tree/pipe");
  for (const std::size_t size : {0, 1, 40000, 40001, 65535, 65536, 65537, 131072}) {
    shell.write("tree/" + std::to_string(size), noise(size));
  }
  shell.write("tree/inner/long", noise(1200000));
}

TEST(HashCommand, PrintsWhatCoreutilsPrintsForATree) {
  const Shell shell;
  write_tree(shell);
  for (const std::string name : {"back\\slash", "new\nline", "[a,b]", "\xff"}) shell.write("tree/" + name, name);
  for (const std::string algorithm : {"md5", "sha256", "sha512"}) {
    const Outcome wanted = shell.run("find tree -type f -print0 | LC_ALL=C sort -z | xargs -0 " + algorithm + "sum");
    const Outcome found = shell.run("treadle hash --chunk 64K tree -a " + algorithm);
    EXPECT_TRUE(succeeded(found));
    EXPECT_EQ(found.out, wanted.out);
  }
  EXPECT_EQ(shell.run("cd tree; treadle hash '[a,b]' 1").out, shell.run("cd tree; sha256sum '[a,b]' 1").out);
}

TEST(HashCommand, GivesOneDigestWithOrWithoutLibcryptoHoweverTheFileIsCut) {
  const Shell shell;
  shell.write("a", noise(131073));
  for (const std::string algorithm : {"sha256", "sha3_256", "blake2s", "xxh3_64", "adler32"}) {
    const std::string hash = "treadle hash a -a " + algorithm;
    const Outcome cut = shell.run(hash + " --device interpreter --chunk 64K");
    EXPECT_TRUE(succeeded(cut));
    EXPECT_EQ(cut.out, shell.run(hash).out);
  }
}

TEST(HashCommand, ChecksTheListsThatOtherProgramsWrite) {
  const Shell shell;
  for (const std::string name : {"a b", "new\nline", "(c) = d"}) shell.write(name, name);
  const std::string good = "(c) = d: OK\na b: OK\n\\new\\nline: OK\n";
  for (const std::string writer : {"sha256sum *", "md5sum -b *", "b2sum --tag *", R"(sha1sum * | sed 's/$/\r/')",
                                   R"(sha256sum --tag * | sed -E 's/SHA256 /SHA2-256/; s/ (= \w+)$/\1/')",
                                   "(echo '# note'; sha512sum *; echo) | iconv -t UTF-16"}) {
    const Outcome outcome = shell.run(writer + " | treadle hash -c");
    EXPECT_TRUE(succeeded(outcome));
    EXPECT_EQ(outcome.out, good);
  }
  EXPECT_EQ(shell.run("treadle hash -a crc32 * | treadle hash -a crc32 -c").out, good);
  const Outcome changed = shell.run("sha256sum * >.list; echo >>'a b'; rm new*; treadle hash -c --quiet .list");
  EXPECT_EQ(changed.status, 1);
  EXPECT_EQ(changed.out, "a b: FAILED\n\\new\\nline: FAILED open or read\n");
  EXPECT_EQ(shell.run("treadle hash -c --quiet --ignore-missing .list").out, "a b: FAILED\n");
  EXPECT_TRUE(failed(shell.run("(head -1 .list; echo 12 x) | treadle hash -c --quiet"), 1, "line 2 of standard input"));
  EXPECT_TRUE(failed(shell.run("treadle hash -c /dev/null"), 2, "lists no file"));
}

TEST(HashCommand, IgnoresBlanksAfterAListedNameUnlessAFileHasThem) {
  const Shell shell;
  shell.run("echo 1 >a; echo 2 >b; echo 3 >'b '");
  const Outcome outcome = shell.run("(sha256sum a | sed 's/$/  /'; sha256sum 'b ') | treadle hash -c --ignore-missing");
  EXPECT_TRUE(succeeded(outcome));
  EXPECT_EQ(outcome.out, "a: OK\nb : OK\n");
}

TEST(HashCommand, NeedsNoCompiler) {
  const Shell shell;
  shell.write("a", "abc");
  const Outcome found = shell.run("program=$(command -v treadle); PATH=/none $program hash --device auto a");
  EXPECT_TRUE(succeeded(found));
  EXPECT_EQ(found.out, shell.run("sha256sum a").out);
}

TEST(Command, WithoutACompilerSaysOnceWhatToInstall) {
  const Shell shell;
  shell.write("a", "abc\n");
  const Outcome found = shell.run("program=$(command -v treadle); PATH=/none TREADLE_DEVICE=auto $program grep b a a");
  EXPECT_EQ(found.out, "a:abc\na:abc\n");
  // A machine with a GPU needs no compiler.
  if (td::Device("auto").properties().kind == td::DeviceKind::Gpu) return;
  EXPECT_TRUE(holds(found.err, "apt install gcc"));
  EXPECT_EQ(std::ranges::count(found.err, '\n'), 1);
}

TEST(HashCommand, ReadsAPipeThatOutgrowsItsBatch) {
  const Shell shell;
  shell.write("short", "abc");
  shell.write("long", noise(200000));
  EXPECT_EQ(shell.run("cat long | treadle hash --chunk 65536 short - short -").out,
            shell.run("cat long | sha256sum short - short -").out);
  EXPECT_EQ(shell.run("treadle hash <long").out, shell.run("sha256sum <long").out);
}

TEST(HashCommand, ReportsAnUnreadableFileAndGoesOn) {
  const Shell shell;
  shell.write("good", "abc");
  const Outcome outcome = shell.run("treadle hash -a crc32 missing good /proc/self/mem good");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(outcome.out, "352441c2  good\n352441c2  good\n");
  EXPECT_TRUE(holds(outcome.err, "cannot read missing: No such file"));
  EXPECT_TRUE(holds(outcome.err, "cannot read /proc/self/mem: Input/output error"));
  EXPECT_TRUE(failed(shell.run("treadle hash -a sha3 good"), 2, "there is no hash named 'sha3'"));
  EXPECT_TRUE(failed(shell.run("treadle hash good >/dev/full"), 2, "cannot write to standard output"));
}

TEST(HashCommand, KeepsNamesAsTextInJsonAndCsv) {
  const Shell shell;
  shell.write("=1+\"2\",\n\xff", "abc");
  EXPECT_EQ(shell.run("treadle hash -a crc32 --json *").out,
            R"({"file":"=1+\"2\",\u000a\\xff","size":3,"algorithm":"crc32","digest":"352441c2"})"
            "\n");
  EXPECT_TRUE(holds(shell.run("treadle hash -a crc32 --csv *").out,
                    "file,size,algorithm,digest\n"
                    R"("'=1+""2"",\x0a\xff",3,"crc32","352441c2")"));
}

TEST(StatsCommand, GivesClosedFormsHoweverTheFileIsCut) {
  const Shell shell;
  std::string ramp;
  for (int k = 0; k < 256 * 1000; ++k) ramp += static_cast<char>(k);
  shell.write("ramp", ramp);
  shell.write("empty", "");
  const Outcome outcome = shell.run("treadle stats --json --chunk 65536 ramp empty ramp");
  EXPECT_EQ(outcome.out, shell.run("treadle stats --json ramp empty ramp").out);
  EXPECT_TRUE(holds(outcome.out, R"("size":256000,"entropy":8,"chi_square":0,"mean":127.5,"variance":5461.25,)"));
  EXPECT_TRUE(holds(outcome.out, R"("serial_correlation":0.976653696498)"));
  EXPECT_TRUE(holds(outcome.out, R"("file":"empty","size":0,"entropy":0,"chi_square":null,)"));
  EXPECT_TRUE(holds(shell.run("treadle stats ramp").out, "256,000  8.000000 "));
}

DEVICE_SUITE(FileCommandsOn);

TEST_P(FileCommandsOn, AgreeWithTheCpuInChunks) {
  const Shell shell;
  shell.write("long", noise(150000));
  shell.write("short", "abc");
  const Outcome outcome = shell.run(treadle_on(device.name(), "hash -a crc32 long short --chunk 65536"));
  EXPECT_TRUE(succeeded(outcome));
  EXPECT_EQ(outcome.out, shell.run("treadle hash -a crc32 long short").out);
}

}  // namespace
}  // namespace cli
