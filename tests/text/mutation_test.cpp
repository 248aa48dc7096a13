// Damages good files at random. Each result must be refused with a place, or compile for every target.
#include <algorithm>
#include <regex>
#include <sstream>

#include "base/text.hpp"
#include "support/checks.hpp"
#include "text/samples.hpp"

namespace mutation_test {
namespace {

using Words = std::vector<std::string>;

class Mutator {
 public:
  Mutator(const std::string& text, std::uint64_t seed) : random_(seed) {
    std::istringstream all(text);
    for (std::string line; std::getline(all, line);) {
      std::istringstream words(line.substr(0, line.find('@')));
      lines_.emplace_back(std::istream_iterator<std::string>(words), std::istream_iterator<std::string>());
    }
    for (unsigned k = 0; k <= static_cast<unsigned>(td::ir::Op::Fail); ++k) {
      operations_.emplace_back(td::ir::info(static_cast<td::ir::Op>(k)).name);
    }
    for (unsigned k = 0; k <= static_cast<unsigned>(td::DType::UIndex); ++k) {
      types_.emplace_back(td::name_of(static_cast<td::DType>(k)));
    }
    types_.insert(types_.end(), {"u32x2", "u32x4", "u32x16", "f32x8", "u8x16", "f16x2"});
  }

  std::string next() {
    std::vector<Words> lines = lines_;
    for (std::size_t changes = 1 + below(2); changes > 0; --changes) change(lines);
    std::string text;
    for (const Words& line : lines) text += td::join(line, " ") + "\n";
    if (below(20) == 0) text[below(text.size())] = static_cast<char>(below(256));
    if (below(50) == 0) text.resize(below(text.size()));
    return text;
  }

 private:
  std::size_t below(std::size_t end) { return random_() % end; }
  const std::string& one_of(const Words& words) { return words[below(words.size())]; }

  void change(std::vector<Words>& lines) {
    Words& line = lines[below(lines.size())];
    switch (below(10)) {
      case 0: return line.clear();
      case 1: return line.swap(lines[below(lines.size())]);
      case 2: return line.push_back(one_of({"unchecked", "clipped", "unaliased"}));
      default: break;
    }
    if (line.empty()) return;
    std::string& word = line[below(line.size())];
    const bool has_comma = word.ends_with(',');
    word = like(word) + (has_comma ? "," : "");
  }

  /// Most changes keep the syntax, so that they reach the checks behind it.
  std::string like(const std::string& word) {
    if (std::ranges::count(operations_, word) != 0) return one_of(operations_);
    if (std::ranges::count(types_, word) != 0) return one_of(types_);
    if (word.starts_with('%')) return td::concat("%", below(lines_.size()));
    if (word.size() > 1 && std::isdigit(word[1]) != 0 && std::isalpha(word[0]) != 0)
      return word[0] + td::concat(below(6));
    return one_of({"0", "1", "2", "3", "-1", "32", "255", "1024", "16777216", "4294967295", "18446744073709551615",
                   "nan", "shared", "local", "buffer", "tensor", "scalar"});
  }

  std::mt19937_64 random_;
  std::vector<Words> lines_;
  Words operations_;
  Words types_;
};

std::optional<td::Kernel> loaded_or_refused(const std::string& text) {
  static const std::regex place("^text:[1-9][0-9]*:[1-9][0-9]*: .");
  try {
    return td::Kernel::parse(text);
  } catch (const td::Error& error) {
    EXPECT_TRUE(std::regex_search(error.what(), place)) << error.what();
    return std::nullopt;
  }
}

void compile_everywhere(const td::Kernel& kernel) {
  using enum td::Dialect;
  for (const td::Dialect dialect : {Ir, C, Cuda, Hip, Wgsl, StandardWgsl, Spirv}) {
    try {
      td::source_of(kernel, dialect);
    } catch (const td::UnsupportedError& error) {
      EXPECT_TRUE(std::string(error.what()).starts_with("kernel "));
    } catch (const td::KernelError& error) {
      // Any other would be a pass tripping over code that should not have loaded.
      EXPECT_NE(std::string(error.what()).find("unrolling"), std::string::npos) << error.what() << '\n'
                                                                                << kernel.text();
    }
  }
}

// --gtest_shuffle with --gtest_repeat tries other seeds.
TEST(MutatedTir, IsRefusedWithAPlaceOrCompilesForEveryTarget) {
  const int seed = GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 1;
  for (const td::Kernel& sample : text_samples::kernels()) {
    Mutator mutator(sample.text(), seed);
    unsigned loaded = 0;
    for (unsigned round = 0; round < 1500 && !HasFailure(); ++round) {
      const std::optional<td::Kernel> kernel = loaded_or_refused(mutator.next());
      if (!kernel) continue;
      ++loaded;
      EXPECT_EQ(td::Kernel::parse(kernel->text()).text(), kernel->text());
      compile_everywhere(*kernel);
    }
    EXPECT_GT(loaded, 20) << sample.code().name;
  }
}

}  // namespace
}  // namespace mutation_test
