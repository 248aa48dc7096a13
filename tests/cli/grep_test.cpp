// treadle grep, against GNU grep.
#include <random>

#include "cli/shell.hpp"

namespace cli {
namespace {

/// Runs each script with `g` as GNU grep and as ours, and compares the output and the status.
void expect_as_gnu(const Shell& shell, const std::vector<std::string>& scripts) {
  for (const std::string& script : scripts) {
    const auto run = [&](const std::string& program) {
      return shell.run(("export LC_ALL=C.UTF-8; g() { " + program + " \"$@\"; }; ").append(script));
    };
    const Outcome wanted = run("grep");
    const Outcome found = run("treadle grep");
    EXPECT_EQ(found.status, wanted.status) << script << '\n' << found.err;
    EXPECT_TRUE(found.out == wanted.out) << script << '\n'
                                         << found.out.substr(0, 999) << "is not\n"
                                         << wanted.out.substr(0, 999);
    EXPECT_EQ(found.err.empty(), wanted.err.empty()) << script << '\n' << found.err << wanted.err;
  }
}

class RandomGrep {
 public:
  std::string text(unsigned pieces) {
    std::string made;
    while (pieces-- > 0)
      made += pick({"a", "a", "b", "ab", "c", "A", " ", " ", "_", "1", "é", "É", "ж", "€", "\n", "\n", "-", "."});
    return made;
  }

  std::string command() {
    is_basic_ = random_() % 3 == 0;
    std::string line = "LC_ALL=" + pick({"C", "C.UTF-8", "C.UTF-8"}) + (is_basic_ ? " g" : " g -E");
    for (int k = 0; k < 3; ++k) {
      line += pick({"", " -i", " -v", " -x", " -o", " -o", " -c", " -n", " -b", " -h", " -m2", " -A1", " -B2", " -Z",
                    " --color=always"});
    }
    return line + " -e '" + choice(0) + "' x y";
  }

 private:
  std::string pick(const std::vector<std::string>& options) { return options[random_() % options.size()]; }
  std::string spelled(const std::string& mark) const { return is_basic_ ? '\\' + mark : mark; }

  std::string item(unsigned depth) {
    const auto kind = random_() % 10;
    if (kind == 0 && depth == 0) return pick({"^", "$", "\\b", "\\B", "\\<", "\\>"});
    std::string atom = pick({"a", "b", "c", "A", " ", "é", "ж", "€", "ab", "-"});
    if (kind > 5)
      atom =
          pick({".", "[ab]", "[^a]", "[[:alpha:]]", "[[:upper:]]", "\\w", "\\W", "\\s", "[^ é]", "[]a-]", "[[.a.]]"});
    if (kind > 7 && depth < 2) atom = spelled("(") + choice(depth + 1) + spelled(")");
    const std::string counts = spelled("{") + pick({"2", "1,3", ",2", "2,"}) + spelled("}");
    return atom + pick({"", "", "", "", "*", spelled("+"), spelled("?"), counts});
  }

  std::string choice(unsigned depth) {
    std::string made;
    for (auto count = 1 + random_() % 4; count-- > 0;) made += item(depth);
    return random_() % 3 == 0 ? made + spelled("|") + choice(depth) : made;
  }

  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed,cert-msc32-c,cert-msc51-cpp): it is to repeat.
  bool is_basic_ = false;
};

TEST(GrepCommand, AgreesOnRandomPatternsAndFlags) {
  const Shell shell;
  RandomGrep random;
  shell.write("x", random.text(900));
  shell.write("y", random.text(40));
  for (int k = 0; k < 50; ++k) expect_as_gnu(shell, {random.command()});
}

TEST(GrepCommand, AgreesOnTheCornersOfTheSyntax) {
  const Shell shell;
  shell.write("x", "a*b\n*a\na{1\n^a$b\n(a)|b+\n\nfoo_bar foo\nfoo-bar\nПАРОЛЬ Σς\nd\r\n");
  expect_as_gnu(shell, {"g '*a' x",
                        "g '^*' x",
                        "g -E 'a{1' x",
                        "g 'a$b' x",
                        "g '^^' x",
                        "g '(a)|b+' x",
                        "g -E 'a)' x",
                        "g -c '' x",
                        "g -xn '' x",
                        "g -wob foo x",
                        "g -Fw -e foo -e 'a*' x",
                        "g -Fi пароль x",
                        "g -io σ x",
                        "g -w 'ПАРО' x",
                        "g 'd$' x",
                        "g -f /dev/null x",
                        "g -vf /dev/null x",
                        "g 'bar\n{' x",
                        "g -m0 a x",
                        "g 'a\\(' x",
                        "g '[b-a]' x",
                        "g '[[.' x",
                        "g '[:space:]' x",
                        "g -E 'a{2,1}' x",
                        "g -EF a x",
                        "g -A x a x",
                        "g"});
}

TEST(GrepCommand, AgreesOnFilesAndFolders) {
  const Shell shell;
  shell.run("mkdir -p t/sub t/skip && ln -s ../t/a.c t/link && mkfifo t/pipe");
  for (const std::string name : {"a.c", "b.h", "sub/c.c", "skip/d.c"})
    shell.write("t/" + name, "one\n" + name + "\ntwo");
  shell.write("t/binary", std::string("one\0two\n", 8));
  shell.write("latin", "one\n\xe9 one\ntwo\n");
  expect_as_gnu(shell, {"g -r one t | sort",
                        "cd t; g -rl one | sort",
                        "g -Rl --exclude=pipe one t/ | sort",
                        "g -rc --include='*.c' --exclude-dir=skip o t | sort",
                        "g -rL --exclude='*.h' c t | sort",
                        "g -r one t/a.c",
                        "g -c one t t/a.c",
                        "g -s one missing t/a.c",
                        "g -q one missing t/a.c",
                        "g -1 -n '\\.[ch]' t/a.c t/b.h",
                        "g -A0 -H --label=in o - <t/a.c",
                        "g -lZ two t/a.c t/b.h",
                        "g two t/binary",
                        "g -a two t/binary",
                        "g -I two t/binary",
                        "g -c o t/binary",
                        "g one latin",
                        "g -ac '^. one' latin",
                        "LC_ALL=C g '^. one' latin",
                        "(g -m1 one; cat) <latin",
                        "g one latin >>latin",
                        "g one t/a.c >/dev/full"});
}

TEST(GrepCommand, AgreesOnRealFilesThatSpanBuffers) {
  const Shell shell;
  shell.run("cat " TREADLE_SOURCE_FOLDER "/src/*/*/*.cpp " TREADLE_SOURCE_FOLDER
            "/docs/*/*.md >all; grep -oE '[a-z_]{12,}' all | sort -u >words");
  shell.write("long", std::string(3 << 20, 'x') + "y\nz");
  expect_as_gnu(shell,
                {"g -nb -B3 -A2 barrier all", "cat all | g -n -B9999 Glossary", "g -vc '^$' all all",
                 "g -iwE 'todo|lane|simd' all", "LC_ALL=C g -oFf words all", "g -obE '[0-9]+\\.[0-9]+' all",
                 "cat long | g -cE 'xy$|z'", std::string("g -rn Stream ") + TREADLE_SOURCE_FOLDER + "/src | sort"});
}

TEST(GrepCommand, TakesLinearTimeWhereOthersDoNot) {
  const Shell shell;
  shell.write("line", std::string(1 << 18, 'a') + "b\n");
  EXPECT_EQ(shell.run("treadle grep -cE '.{1000}b' line; treadle grep -cE '[^x]{1000,}c' line").out, "1\n0\n");
  EXPECT_EQ(shell.run("treadle grep -oE 'a|(aa)*c' line | wc -l").out, "262144\n");
}

TEST(GrepCommand, TakesNoLongerForALargerCount) {
  const Shell shell;
  shell.write("line", "b" + std::string(1 << 21, 'a') + "b\n");
  const std::string grep = "timeout 60 treadle grep -E ";
  EXPECT_EQ(shell.run(grep + "-c -e '.{30000}c' -e '[ac]{30000}b' line").out, "1\n");
  EXPECT_EQ(shell.run(grep + "-ob '[^b]{30000,}' line").out, "1:" + std::string(1 << 21, 'a') + '\n');
  EXPECT_EQ(shell.run(grep + "-ob '.{0,9999}ab$' line").out, "2087153:" + std::string(10000, 'a') + "b\n");
}

TEST(GrepCommand, AgreesOnRepeatsAtTheEndsOfAPattern) {
  const Shell shell;
  shell.write("x",
              "aa\naaa\nbaaaab aaab\nb\x80"
              "aaa\x80"
              "b\néééé ééb\nababab\n");
  expect_as_gnu(shell,
                {"g -anE 'a{3}' x", "g -aobE 'a{2,3}b|é{3}' x", "g -aobE 'b?a{0,2}(ab){1,2}' x", "g -aobE '.{3}' x",
                 "g -aobE '(a*|é{2})b' x", "g -aobE '\\<[aé]{2,}' x", "g -aobE 'b[^b]{2,}$' x"});
}

TEST(GrepCommand, SearchesForTensOfThousandsOfStrings) {
  const Shell shell;
  shell.run("seq 1000003 7919 300000000 | tr 0-4 a-e >list; seq 5 3571 900000000 | tr 0-4 a-e >text");
  expect_as_gnu(shell, {"LC_ALL=C g -nFf list text", "LC_ALL=C g -obFf list text"});
}

TEST(GrepCommand, WarnsOfWhatCannotBeSeenInAFileOfPatterns) {
  const Shell shell;
  EXPECT_TRUE(failed(shell.run("printf 'a\\r\\n' | treadle grep -xf - /dev/null"), 1, "CRLF"));
  EXPECT_TRUE(failed(shell.run("printf 'a\\n\\n' | treadle grep -f - /dev/null"), 1, "an empty pattern in line 2"));
  EXPECT_TRUE(failed(shell.run("echo 'a ' | treadle grep -f - /dev/null"), 1, "a blank at the end of line 1"));
  EXPECT_EQ(shell.run("echo 'a ' >list; treadle grep -f list -x list; treadle grep -sf list list").err, "");
}

TEST(GrepCommand, ReadsUtf16ThatHasHalfOfASurrogatePair) {
  const Shell shell;
  shell.write("wide", std::string("\xff\xfe\x3d\xd8k\0e\0y\0\n\0", 12));
  EXPECT_EQ(shell.run("treadle grep key wide").out, "\uFFFDkey\n");
  EXPECT_EQ(shell.run("treadle search key wide").out, "wide:4:key:key\n");
}

TEST(GrepCommand, PrintsTheLinesOfALivePipeAsTheyCome) {
  const Shell shell;
  const Outcome outcome = shell.run(
      "mkfifo back; (echo one; read line <back; echo \"$line on\"; yes on) | timeout 60 treadle grep -m2 on | "
      "(read line; echo \"$line\" >back; cat)");
  EXPECT_EQ(outcome.out, "one on\n");
}

TEST(GrepCommand, KeepsALineWholeThatFillsItsBufferWhileThePipeWaits) {
  const Shell shell;
  shell.write("start", std::string((1 << 20) - 1, 'x'));
  EXPECT_EQ(shell.run("(cat start; sleep 0.3; echo y) | treadle grep -c 'xy$'").out, "1\n");
}

TEST(GrepCommand, LooksInsideCompressedAndWideText) {
  const Shell shell;
  shell.write("log", "one\nключ two\n");
  shell.write("log.zst", std::string("\x28\xb5\x2f\xfd\x20\4\x21\0\0two\n", 13));
  shell.run("gzip -k log; iconv -f UTF-8 -t UTF-16 log | tee wide | gzip >wide.gz; head -c -4 log.gz >cut.gz");
  EXPECT_EQ(shell.run("LC_ALL=C.UTF-8 treadle grep --decompress -in 'КЛЮЧ\\|^two' log.gz log.zst wide wide.gz").out,
            "log.gz:2:ключ two\nlog.zst:1:two\nwide:2:ключ two\nwide.gz:2:ключ two\n");
  EXPECT_TRUE(failed(shell.run("treadle grep three log.gz"), 1, "--decompress"));
  const Outcome cut = shell.run("treadle grep --decompress -h one cut.gz log");
  EXPECT_EQ(cut.status, 2);
  EXPECT_EQ(cut.out, "one\none\n");
  EXPECT_TRUE(holds(cut.err, "cut.gz: it is not valid gzip"));
  shell.write("log.xz", std::string("\3757zXZ\0\0\4", 8));
  EXPECT_TRUE(failed(shell.run("treadle grep --decompress one log.xz"), 2, "cannot read xz"));
}

TEST(GrepCommand, RefusesWhatItLacksByName) {
  const Shell shell;
  EXPECT_TRUE(failed(shell.run("treadle grep -P a /dev/null"), 2, "-P is not supported"));
  EXPECT_TRUE(failed(shell.run("treadle grep --null-data a /dev/null"), 2, "--null-data is not supported"));
  EXPECT_TRUE(failed(shell.run("treadle grep -E '(a)\\1' /dev/null"), 2, "back references"));
  EXPECT_TRUE(failed(shell.run("treadle grep -E '(?i)a' /dev/null"), 2, "Perl's"));
  EXPECT_TRUE(failed(shell.run("treadle grep -E '((){9999}){9999}' /dev/null"), 2, "repeats written out"));
  EXPECT_TRUE(failed(shell.run("echo 1 | treadle grep '\\d'"), 1, "matches the letter d"));
}

}  // namespace
}  // namespace cli
