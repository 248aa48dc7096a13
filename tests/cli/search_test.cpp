#include <algorithm>

#include "cli/shell.hpp"

namespace cli {
namespace {

TEST(SearchCommand, TakesEverySyntaxAndPrintsMatchesAsText) {
  const Shell shell;
  shell.write("a", "Key=12345\nMZ\x90\x1b\\\nlog.txt\n");
  shell.write("b", "aaaa key");
  const Outcome outcome =
      shell.run("treadle search -i -e key -e aaa --hex '4d 5a ?? 1? 5c' --glob '*.txt' --regex '[0-9]+' a b");
  EXPECT_TRUE(succeeded(outcome));
  EXPECT_EQ(outcome.out,
            "a:0:key:Key\na:4:[0-9]+:12345\na:10:4d 5a ?? 1? 5c:MZ\\x90\\x1b\\\\\na:16:*.txt:log.txt\n"
            "b:0:aaa:aaa\nb:1:aaa:aaa\nb:5:key:key\n");
  EXPECT_EQ(shell.run("treadle search --json =12 <a").out,
            R"({"file":"-","start":3,"end":6,"pattern":"=12","match":"=12"})"
            "\n");
  EXPECT_EQ(shell.run("treadle search --csv =12 a").out, "file,start,end,pattern,match\n\"a\",3,6,\"'=12\",\"'=12\"\n");
}

TEST(SearchCommand, CountsListsAndExitsAsGrepDoes) {
  const Shell shell;
  shell.write("a", "one two one o");
  shell.write("b", "ne");
  EXPECT_EQ(shell.run("treadle search -c one a b").out, "a:2\nb:0\n");
  EXPECT_EQ(shell.run("treadle search -l one a b").out, "a\n");
  EXPECT_EQ(shell.run("treadle search -m 1 one a a").out, "a:0:one:one\na:0:one:one\n");
  EXPECT_TRUE(failed(shell.run("treadle search three a b"), 1, ""));
  EXPECT_TRUE(failed(shell.run("treadle search -q one missing a"), 0, "cannot read missing"));
  EXPECT_TRUE(succeeded(shell.run("yes | treadle search -q y --chunk 65536")));
  const Outcome partly = shell.run("treadle search two missing a");
  EXPECT_EQ(partly.status, 2);
  EXPECT_EQ(partly.out, "a:4:two:two\n");
  EXPECT_TRUE(failed(shell.run("treadle search --regex 'a(' a"), 2, "a("));
  EXPECT_TRUE(failed(shell.run("treadle search"), 2, "give a pattern"));
  EXPECT_TRUE(failed(shell.run("treadle search one . >found"), 2, "found is also the output"));
}

TEST(SearchCommand, ReadsPatternFilesAsPeopleSaveThem) {
  using namespace std::string_literals;
  const Shell shell;
  shell.write("data", "ab \xc3\xa9");
  for (const std::string& saved :
       {"ab\n\xc3\xa9"s, "\xef\xbb\xbf"s + "ab\r\n\r\n \r\n\xc3\xa9\r\n", "ab \t\r\xc3\xa9\r"s,
        "ab\n\xef\xbb\xbf\xc3\xa9"s, "\xff\xfe"s + "a\0b\0\r\0\n\0\xe9\0"s}) {
    shell.write("patterns", saved);
    EXPECT_EQ(shell.run("treadle search -f patterns data").out, "data:0:ab:ab\ndata:3:\xc3\xa9:\xc3\xa9\n");
  }
  shell.write("patterns", "\r\n");
  EXPECT_TRUE(failed(shell.run("treadle search -f patterns data"), 2, "patterns has no patterns"));
  shell.write("patterns", "ab\r\n\r\na(\r\n");
  EXPECT_TRUE(failed(shell.run("treadle search --syntax regex -f patterns data"), 2, "line 3 of patterns"));
}

TEST(SearchCommand, FindsWhatGrepFindsHoweverTheFileIsCut) {
  const Shell shell;
  std::string text;
  for (const char c : noise(300000)) text += "0123456789 abc\n."[c & 15];
  shell.write("text", text);
  const std::string wanted = shell.run("grep -Eobn '[0-9]+' text").out;
  ASSERT_GT(wanted.size(), 100000U);
  for (const std::string chunk : {"65536", "1048576"}) {
    EXPECT_TRUE(shell.run("treadle search -rn --regex '[0-9]+' text --chunk " + chunk + " | cut -d: -f2,3,5").out ==
                wanted);
  }
  // The part after the one that reaches the limit may have been searched ahead.
  EXPECT_EQ(shell.run("treadle search -c -m 20000 --regex '[0-9]+' --chunk 65536 text text").out,
            "text:20000\ntext:20000\n");
}

TEST(SearchCommand, TakesLogsWithCrlfAndDoesNotWaitForALaterPipe) {
  const Shell shell;
  shell.write("log", "one two\r\nuser one\r\n");
  EXPECT_EQ(shell.run("treadle search -n --regex 'one$' log log").out, "log:2:14:one$:one\nlog:2:14:one$:one\n");
  EXPECT_EQ(shell.run("treadle search -ic --hex 55534552 log").out, "log:0\n");
  EXPECT_TRUE(succeeded(shell.run("mkfifo silent && treadle search -q one log silent")));
}

TEST(SearchCommand, FindsTheSameLinesHoweverTheTextWasSaved) {
  const Shell shell;
  const std::string mark = "\xef\xbb\xbf";
  shell.write("marked", mark + "k=1\r\nk=22\r\n");
  shell.write("nearly", "\xef\xbbk=1\n");
  shell.write("long", mark + "k=1\n" + std::string(100000, '\n') + "k=22");
  const std::string search = "treadle search -n --regex '^k=.*$' --chunk 65536 ";
  const std::string fields = " | cut -d: -f2,3,5";
  EXPECT_EQ(shell.run(search + "marked nearly marked" + fields).out, "1:3:k=1\n2:8:k=22\n1:3:k=1\n2:8:k=22\n");
  EXPECT_EQ(shell.run("cat long | " + search + fields).out, "1:3:k=1\n100002:100007:k=22\n");
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    shell.write("ends", std::string("a;").append(end).append("b ").append(end).append("c;"));
    EXPECT_EQ(shell.run(R"(treadle search --regex '^.*[^;\n]$' --regex '^c' ends | cut -d: -f4)").out, "b \nc\n");
  }
  EXPECT_EQ(shell.run("treadle search -c --glob 'k=?' marked").out, "marked:1\n");
  EXPECT_EQ(shell.run("treadle search -c --regex '^\\xef\\xbbk' nearly").out, "nearly:1\n");
  EXPECT_EQ(shell.run("treadle search -c --hex efbbbf marked").out, "marked:1\n");
}

TEST(SearchCommand, FindsTextInUtf16AtTheFilesOwnOffsets) {
  const Shell shell;
  const std::string key = std::string("AK") + "IA" + "Q7ZP3W" + "M5XD2R" + "V6TB";
  shell.write("text", std::string(70000, '\n') + "\U0001F511 ключ " + key);
  for (const std::string order : {"UTF-16LE", "UTF-16BE"}) {
    const Outcome outcome = shell.run("(printf '\xef\xbb\xbf'; cat text) | iconv -f UTF-8 -t " + order +
                                      " | treadle search --pack tokens -n --chunk 65536");
    EXPECT_EQ(outcome.out, "-:70001:140018:aws-access-key:" + key + "\n");
  }
  const std::string wide = "echo key | iconv -t UTF-16 | treadle search ";
  EXPECT_EQ(shell.run(wide + "--csv ey").out, "file,start,end,pattern,match\n\"-\",4,8,\"ey\",\"ey\"\n");
  EXPECT_TRUE(failed(shell.run(wide + "-e key --hex 01"), 1, "starts as UTF-16"));
}

TEST(SearchCommand, FindsWhatWasMeantOrSaysWhyNot) {
  const Shell shell;
  shell.write("log", "Error: ПАРОЛЬ <a>1</a><a>2</a>\n");
  EXPECT_EQ(shell.run("treadle search -i пароль log").out, "log:7:пароль:ПАРОЛЬ\n");
  EXPECT_EQ(shell.run("treadle search -ic --regex 'п(а)+роль' --glob '*роль*' log").out, "log:2\n");
  EXPECT_TRUE(failed(shell.run(R"(treadle search 'Error\|warning' log)"), 1, "taken literally"));
  EXPECT_TRUE(failed(shell.run(R"(treadle search --regex 'Error\|warning' log)"), 1, "matches a bar"));
  EXPECT_TRUE(failed(shell.run("treadle search --regex '<a>.*?</a>' log"), 2, "lazy repeat"));
  EXPECT_TRUE(failed(shell.run("gzip -k log && treadle search Error log.gz"), 1, "--decompress"));
  EXPECT_EQ(shell.run("treadle search --decompress or log.gz").out, "log.gz:3:or:or\n");
}

TEST(SearchCommand, EscapesAByteAnywhereInALongMatch) {
  const Shell shell;
  shell.write("text", "<\x1f~~~~~~~~~> <~~~~~~~~~\x7f> <    \xff     > <~~~~\\    >");
  EXPECT_EQ(shell.run("treadle search --regex '<[^>]+>' text | cut -d: -f4").out,
            "<\\x1f~~~~~~~~~>\n<~~~~~~~~~\\x7f>\n<    \\xff     >\n<~~~~\\\\    >\n");
}

TEST(SearchCommand, ShowsPartOfAMatchThatSpansChunks) {
  const Shell shell;
  shell.write("text", std::string(65000, ' ') + "<" + std::string(999, 'a') + "><" + std::string(200000, 'b') + ">");
  EXPECT_EQ(shell.run("treadle search --regex '<[ab]*>' --chunk 65536 text | cut -d: -f2,4").out,
            "65000:<" + std::string(199, 'a') + "...\n66001:..." + std::string(199, 'b') + ">\n");
}

TEST(SearchCommand, CarriesALongRepeatAcrossChunks) {
  const Shell shell;
  shell.write("text",
              std::string(65000, ' ') + "<" + std::string(150000, 'a') + "> <a> <" + std::string(999, 'a') + ">");
  EXPECT_EQ(shell.run("treadle search --regex '<a{900,}>' --chunk 65536 text | cut -d: -f2").out, "65000\n215007\n");
}

TEST(SearchCommand, LosesNoneOfMoreHitsThanItCanHold) {
  const Shell shell;
  shell.write("dense", std::string(1200000, '\xff'));
  shell.write("short", "\xff\xff");
  EXPECT_EQ(shell.run("treadle search -c --hex ffff short dense short").out, "short:1\ndense:1199999\nshort:1\n");
  const std::string in_order = "awk -F: '$2 != NR - 1 { exit } END { print NR }'";
  EXPECT_EQ(shell.run("treadle search --hex ffff dense | " + in_order).out, "1199999\n");
}

TEST(EntropyCommand, MarksSignaturesInThePlotWithinBounds) {
  const Shell shell;
  std::string image(0x12340, '\0');
  image += std::string("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", 16);
  for (int k = 0; k < 20000; ++k) image += "%PDF-1.4\n";
  shell.write("image", image);
  ASSERT_TRUE(succeeded(shell.run("treadle entropy image --plot map.svg --stride 100000")));
  const std::string svg = shell.read("map.svg");
  EXPECT_TRUE(holds(svg, ">png</text>"));
  EXPECT_TRUE(holds(svg, ">0x12340</text>"));
  EXPECT_TRUE(holds(svg, ">20,000</text>"));
  EXPECT_LT(std::ranges::count(svg, '\n'), 500);
}

}  // namespace
}  // namespace cli
