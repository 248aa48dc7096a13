// DFAs decide the lines that they have all entries for. For the others, either the DFAs gain entries and run again, or
// the NFA is simulated. The first costs an upload and another pass, so it is chosen once the second would have cost
// as much in all.
#include <bit>
#include <list>
#include <numeric>

#include "algorithms/bytes/lines/dfa.hpp"
#include "algorithms/bytes/lines/probes.hpp"
#include "algorithms/bytes/lines/scans.hpp"
#include "base/fork.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"

namespace treadle::bytes {
namespace {

using lines::Dfa;

/// A visit of an NFA's node takes about as long as uploading this many words, or passing over as many bytes.
constexpr std::uint64_t words_a_visit = 4;
/// The most that Dfa::fill() may do for each undecided byte, which keeps the total linear.
constexpr std::uint64_t filling_work_a_byte = 2;

void require_text(const Stream& stream, const Buffer<std::uint8_t>& text, const Buffer<std::uint32_t>& marks) {
  if (stream.device().properties().target.quirks.loop_turns != 0) {
    throw UnsupportedError("this device limits a thread's loops, and a thread matches a whole line; use the CPU");
  }
  if (text.size() >= LineMatcher::most_bytes) throw ArgumentError("LineMatcher: a text is shorter than 2 GiB");
  require_results("LineMatcher", marks, ceil_div(text.size(), 32));
}

/// Visits the classes of each line that has a mark.
void for_each_line(const std::vector<std::uint8_t>& bytes, const std::vector<std::uint32_t>& marks,
                   const lines::Alphabet& alphabet, const std::function<void(std::span<const std::uint32_t>)>& visit) {
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  for (std::size_t word = 0; word < marks.size(); ++word) {
    for (std::uint32_t left = marks[word]; left != 0; left &= left - 1) {
      const std::string_view rest = text.substr(32 * word + std::countr_zero(left));
      visit(alphabet.classes_of(rest.substr(0, rest.find('\n'))));
    }
  }
}

}  // namespace

class LineMatcher::Compiled {
 public:
  explicit Compiled(lines::SyntaxTree tree) : tree_(std::move(tree)), alphabet_(tree_) { dfa(Dfa::AnyMatch); }

  const std::vector<std::string>& warnings() const { return tree_.warnings; }

  void mark_lines(Stream& stream, const Buffer<std::uint8_t>& bytes, const Buffer<std::uint32_t>& marks) {
    const Tables& tables = tables_for(stream);
    const lines::Text text(stream.device(), bytes, tables.alphabet);
    const auto scan = [&] {
      return scan_with_dfa(stream, text, uploaded(stream, Dfa::AnyMatch), tables.probes, marks);
    };
    const auto add_entries = [&](std::span<const std::uint32_t> line) {
      add_entries_to_mark(dfa(Dfa::AnyMatch), line);
    };
    if (const auto left = undecided_after(stream, bytes, {Dfa::AnyMatch}, scan, add_entries)) {
      decide_with_nfa(stream, text, nfa(stream), *left, marks);
      stream.synchronize();
    }
  }

  void measure_matches(Stream& stream, const Buffer<std::uint8_t>& bytes, const Buffer<std::uint32_t>& marks,
                       const Buffer<std::uint32_t>& lengths) {
    const lines::Text text(stream.device(), bytes, tables_for(stream).alphabet);
    const auto scan = [&] {
      const Buffer<std::uint32_t> starts = uploaded(stream, Dfa::Starts);
      return measure_with_dfas(stream, text, starts, uploaded(stream, Dfa::Ends), marks, lengths);
    };
    const auto add_entries = [&](std::span<const std::uint32_t> line) {
      add_entries_to_measure(dfa(Dfa::Starts), dfa(Dfa::Ends), line);
    };
    if (const auto left = undecided_after(stream, bytes, {Dfa::Starts, Dfa::Ends}, scan, add_entries)) {
      measure_with_nfa(stream, text, nfa(stream), *left, lengths);
    }
  }

 private:
  struct UploadedDfa {
    Buffer<std::uint32_t> table;
    std::uint64_t entries = ~0ULL;
  };

  struct Tables {
    Device device;
    Buffer<std::uint32_t> alphabet;
    Buffer<std::uint32_t> probes;
    std::array<UploadedDfa, 3> dfas{};
    std::optional<lines::NfaTable> nfa{};
  };

  /// The caller holds the mutex.
  Dfa& dfa(Dfa::Goal goal) {
    std::optional<Dfa>& own = dfas_[goal];
    return own ? *own : own.emplace(tree_.root, goal, alphabet_);
  }

  Tables& tables_for(Stream& stream) {
    const std::scoped_lock lock(mutex_);
    const auto own = std::ranges::find(tables_, stream.device(), &Tables::device);
    if (own != tables_.end()) return *own;
    return tables_.emplace_back(
        Tables{stream.device(), stream.upload(alphabet_.table), stream.upload(joined(lines::probes_for(tree_), {0}))});
  }

  Buffer<std::uint32_t> uploaded(Stream& stream, Dfa::Goal goal) {
    UploadedDfa& own = tables_for(stream).dfas[goal];
    const std::scoped_lock lock(mutex_);
    if (own.entries != dfa(goal).entries()) own = {stream.upload(dfa(goal).table()), dfa(goal).entries()};
    return own.table;
  }

  const lines::NfaTable& nfa(Stream& stream) {
    std::optional<lines::NfaTable>& own = tables_for(stream).nfa;
    const std::scoped_lock lock(mutex_);
    return own ? *own : own.emplace(stream, lines::Nfa(tree_.root, {.is_reversed = true}), alphabet_);
  }

  bool pays_to_grow(const std::vector<Dfa::Goal>& goals, std::uint64_t undecided_bytes, std::uint64_t text_bytes) {
    const std::scoped_lock lock(mutex_);
    std::uint64_t price = text_bytes;
    for (const Dfa::Goal goal : goals) {
      if (dfa(goal).is_full()) return false;
      price += dfa(goal).table().size();
    }
    std::uint64_t& spent = spent_on_nfa_[goals[0]];
    spent += words_a_visit * (undecided_bytes * dfa(goals[0]).visits_a_symbol() + dfa(goals[0]).nodes());
    if (spent < price) return false;
    spent = 0;
    return true;
  }

  /// Scans once or twice, and gives the marks of the lines that are left to the NFA, if any are.
  std::optional<Buffer<std::uint32_t>> undecided_after(
      Stream& stream, const Buffer<std::uint8_t>& text, const std::vector<Dfa::Goal>& goals,
      const std::function<lines::Undecided()>& scan,
      const std::function<void(std::span<const std::uint32_t>)>& add_entries) {
    for (bool may_grow = true;; may_grow = false) {
      const lines::Undecided undecided = scan();
      const std::vector<std::uint32_t> each = stream.download(undecided.bytes);
      const std::uint64_t bytes = std::accumulate(each.begin(), each.end(), std::uint64_t{0});
      if (bytes == 0) return std::nullopt;
      if (!may_grow || !pays_to_grow(goals, bytes, text.size())) return undecided.marks;
      const std::vector<std::uint8_t> on_host = stream.download(text);
      const std::vector<std::uint32_t> marks = stream.download(undecided.marks);
      const std::scoped_lock lock(mutex_);
      for_each_line(on_host, marks, alphabet_, add_entries);
      for (const Dfa::Goal goal : goals) dfa(goal).fill(filling_work_a_byte * bytes);
    }
  }

  lines::SyntaxTree tree_;
  lines::Alphabet alphabet_;
  Mutex mutex_;
  std::array<std::optional<Dfa>, 3> dfas_;
  std::array<std::uint64_t, 3> spent_on_nfa_{};  ///< Since each DFA last grew, in words.
  std::list<Tables> tables_;
};

LineMatcher::LineMatcher(const std::vector<std::string>& patterns, const LineOptions& options)
    : compiled_(std::make_shared<Compiled>(lines::parse_line_patterns(patterns, options))) {}

const std::vector<std::string>& LineMatcher::warnings() const { return compiled_->warnings(); }

void LineMatcher::mark_lines(Stream& stream, const Buffer<std::uint8_t>& text,
                             const Buffer<std::uint32_t>& marks) const {
  require_text(stream, text, marks);
  if (text.size() != 0) compiled_->mark_lines(stream, text, marks);
}

void LineMatcher::measure_matches(Stream& stream, const Buffer<std::uint8_t>& text, const Buffer<std::uint32_t>& marks,
                                  const Buffer<std::uint32_t>& lengths) const {
  require_text(stream, text, marks);
  require_results("LineMatcher", lengths, text.size());
  if (text.size() != 0) compiled_->measure_matches(stream, text, marks, lengths);
}

}  // namespace treadle::bytes
