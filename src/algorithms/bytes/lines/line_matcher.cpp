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

/// Enough for the whole DFA of most patterns, in a fraction of a millisecond.
constexpr std::uint64_t first_dfa_work = 1 << 15;
/// The DFA may take this much work for each byte that it had to leave to the NFA, which keeps the total linear.
constexpr std::uint64_t dfa_work_a_byte = 24;

void require_text(const Stream& stream, const Buffer<std::uint8_t>& text, const Buffer<std::uint32_t>& marks) {
  if (stream.device().properties().target.quirks.loop_turns != 0) {
    throw UnsupportedError("this device limits a thread's loops, and a thread matches a whole line; use the CPU");
  }
  if (text.size() >= LineMatcher::most_bytes) throw ArgumentError("LineMatcher: a text is shorter than 2 GiB");
  require_results("LineMatcher", marks, ceil_div(text.size(), 32));
}

}  // namespace

class LineMatcher::Compiled {
 public:
  struct Tables {
    Device device;
    Buffer<std::uint32_t> alphabet;
    Buffer<std::uint32_t> probes;
    Buffer<std::uint32_t> dfa;
    std::optional<lines::NfaTable> nfa{};
  };

  explicit Compiled(lines::SyntaxTree tree)
      : tree_(std::move(tree)), alphabet_(tree_), dfa_({tree_.root, false}, alphabet_) {
    dfa_.extend(first_dfa_work);
  }

  const std::vector<std::string>& warnings() const { return tree_.warnings; }

  Tables tables(Stream& stream, bool with_nfa) {
    const std::scoped_lock lock(mutex_);
    auto own = std::ranges::find(tables_, stream.device(), &Tables::device);
    if (own == tables_.end()) {
      own = tables_.insert(own, {stream.device(), stream.upload(alphabet_.table),
                                 stream.upload(joined(lines::probes_for(tree_), {0})), stream.upload(dfa_.table())});
    }
    if (own->dfa.size() != dfa_.table().size()) own->dfa = stream.upload(dfa_.table());
    if (with_nfa && !own->nfa) own->nfa.emplace(stream, lines::Nfa(tree_.root, true), alphabet_);
    return *own;
  }

  /// Gives whether the DFA has grown. It at least doubles, so that it is seldom uploaded.
  bool note_undecided(std::uint64_t bytes) {
    const std::scoped_lock lock(mutex_);
    allowed_work_ += dfa_work_a_byte * bytes;
    return allowed_work_ >= 2 * dfa_.work() && dfa_.extend(allowed_work_);
  }

 private:
  lines::SyntaxTree tree_;
  lines::Alphabet alphabet_;
  Mutex mutex_;
  lines::Dfa dfa_;
  std::uint64_t allowed_work_ = first_dfa_work;
  std::list<Tables> tables_;
};

LineMatcher::LineMatcher(const std::vector<std::string>& patterns, const LineOptions& options)
    : compiled_(std::make_shared<Compiled>(lines::parse_line_patterns(patterns, options))) {}

const std::vector<std::string>& LineMatcher::warnings() const { return compiled_->warnings(); }

void LineMatcher::mark_lines(Stream& stream, const Buffer<std::uint8_t>& text,
                             const Buffer<std::uint32_t>& marks) const {
  require_text(stream, text, marks);
  if (text.size() == 0) return;
  for (bool may_grow = true;; may_grow = false) {
    const Compiled::Tables tables = compiled_->tables(stream, false);
    const lines::Text pieces(stream.device(), text, tables.alphabet);
    const Buffer<std::uint32_t> undecided = lines::scan_with_dfa(stream, pieces, tables.dfa, tables.probes, marks);
    const std::vector<std::uint32_t> each = stream.download(undecided);
    const std::uint64_t bytes = std::accumulate(each.begin(), each.end(), std::uint64_t{0});
    if (bytes == 0) return;
    if (may_grow && compiled_->note_undecided(bytes)) continue;
    lines::decide_with_nfa(stream, pieces, compiled_->tables(stream, true).nfa.value(), undecided, marks);
    return stream.synchronize();
  }
}

void LineMatcher::measure_matches(Stream& stream, const Buffer<std::uint8_t>& text, const Buffer<std::uint32_t>& marks,
                                  const Buffer<std::uint32_t>& lengths) const {
  require_text(stream, text, marks);
  require_results("LineMatcher", lengths, text.size());
  if (text.size() == 0) return;
  const Compiled::Tables tables = compiled_->tables(stream, true);
  lines::measure_with_nfa(stream, {stream.device(), text, tables.alphabet}, tables.nfa.value(), marks, lengths);
}

}  // namespace treadle::bytes
