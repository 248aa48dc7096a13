#include <csignal>

#include "cli/shell.hpp"

namespace cli {
namespace {

/// A folder with an input, and the outputs of an earlier run.
class EntropyFailure : public testing::Test {
 protected:
  void SetUp() override {
    shell.write("data", noise(300000));
    for (const char* name : {"old.npy", "old.svg"}) shell.write(name, "earlier");
  }

  void TearDown() override {
    EXPECT_EQ(shell.names(), (std::set<std::string>{"data", "old.npy", "old.svg"}));
    for (const char* name : {"old.npy", "old.svg"}) EXPECT_EQ(shell.read(name), "earlier");
    EXPECT_TRUE(shell.read("data") == noise(300000));
  }

  Outcome entropy(const std::string& arguments) const { return shell.run("treadle entropy " + arguments); }

  Shell shell;
};

TEST_F(EntropyFailure, NamesAnInputThatCannotBeRead) {
  EXPECT_TRUE(failed(entropy("absent --out old.npy"), 1, "cannot read absent: No such file or directory"));
  EXPECT_TRUE(failed(entropy(". --out old.npy"), 1, "cannot read .: Is a directory"));
  EXPECT_TRUE(failed(entropy("- --out old.npy 0>/dev/null"), 1, "cannot read standard input"));
}

TEST_F(EntropyFailure, GivesTheSizesOfAnInputShorterThanTheWindow) {
  EXPECT_TRUE(failed(entropy("data --window 300001 --out old.npy --plot new.svg"), 1,
                     "data has 300,000 bytes, fewer than the window of 300,001"));
  EXPECT_TRUE(failed(entropy("- --out new.csv --plot old.svg"), 1, "standard input has 0 bytes"));
}

TEST_F(EntropyFailure, NamesABadOption) {
  for (const char* number : {"0", "-1", "2.5", "ten", "99999999999999999999", "K", "0K", "4KB", "17179869185G"}) {
    EXPECT_TRUE(failed(entropy(std::string("data --window=") + number), 2, "is not a whole number from 1"));
    EXPECT_TRUE(failed(entropy(std::string("data --stride=") + number), 2, "--stride"));
  }
  EXPECT_TRUE(failed(entropy("data --window 1073741825"), 2, "to 1073741824"));
  EXPECT_TRUE(failed(entropy(""), 2, "FILE is required"));
  EXPECT_TRUE(failed(entropy("data --colour"), 2, "--colour"));
  EXPECT_TRUE(failed(entropy("data --out values.txt"), 2, "does not end in .npy or .csv"));
  EXPECT_TRUE(failed(entropy("data --plot map.png"), 2, "does not end in .svg"));
  EXPECT_TRUE(failed(entropy("data --high 9"), 2, "--high"));
  EXPECT_TRUE(failed(entropy("data --low 5 --high 4"), 1, "--low (5.00) must be below --high (4.00)"));
  EXPECT_TRUE(failed(entropy("data --device abacus --out old.npy"), 1, "there is no device 'abacus'"));
}

TEST_F(EntropyFailure, RefusesAnOutputThatIsTheInputByAnyName) {
  EXPECT_TRUE(failed(entropy("old.npy --window 2 --out ./old.npy"), 1, "./old.npy is the input"));
  EXPECT_TRUE(failed(entropy("- --window 2 --plot old.svg <old.svg"), 1, "old.svg is the input"));
  for (const std::string link : {"ln", "ln -s"}) {
    EXPECT_TRUE(failed(shell.run(link + " data link.csv; trap 'rm link.csv' EXIT; treadle entropy data --out link.csv"),
                       1, "link.csv is the input"));
  }
}

TEST_F(EntropyFailure, NamesAnOutputThatCannotBeWritten) {
  EXPECT_TRUE(failed(entropy("data --out old.npy --plot absent/map.svg"), 1, "cannot write absent/map.svg: No such"));
  EXPECT_TRUE(failed(shell.run("mkdir new.npy; trap 'rmdir new.npy' EXIT; treadle entropy data --out new.npy"), 1,
                     "not a regular file"));
}

TEST_F(EntropyFailure, LeavesNeitherOutputWhenThereIsNoRoomForOne) {
  const std::string limited = "prlimit --fsize=10000 treadle entropy data --device interpreter --out old.npy ";
  EXPECT_TRUE(failed(shell.run(limited + "--plot old.svg --stride 64"), 1, "cannot write old.npy: File too large"));
  EXPECT_TRUE(failed(shell.run(limited + "--plot old.svg --stride 300"), 1, "cannot write old.svg: File too large"));
}

// The input is a pipe that stays open, and taking 6 MB from it shows that the command is past its first chunk.
TEST_F(EntropyFailure, LeavesNothingWhenASignalEndsIt) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    const Outcome outcome = shell.run(
        "mkfifo pipe; env --default-signal treadle entropy - --out old.npy --plot new.svg <pipe & "
        "exec 3>pipe; head -c 6000000 /dev/zero >&3; rm pipe; ls -A | grep -c part; kill -" +
        std::to_string(signal) + " $!; wait $!");
    EXPECT_EQ(outcome.out, "2\n") << "both drafts should have been there";
    EXPECT_EQ(outcome.status, 128 + signal);
  }
}

TEST(EntropyCommand, ReplacesTheFileBehindALinkAndKeepsItsPermissions) {
  const Outcome outcome = Shell().run(
      "echo old >real; chmod 600 real; ln -s real link.csv; printf ab | treadle entropy - --window 2 --out link.csv "
      ">/dev/null; stat -c '%a %F' real link.csv; cat real");
  EXPECT_EQ(outcome.out, "600 regular file\n777 symbolic link\noffset,entropy\n0,1\n");
}

}  // namespace
}  // namespace cli
