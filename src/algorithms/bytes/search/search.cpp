#include "algorithms/bytes/search/compiled.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"
#include "treadle/primitives/transform.hpp"

namespace treadle::bytes {
namespace {

using UnderWay = std::vector<Buffer<std::uint64_t>>;

/// A fixed string or a short match, the byte before it that a test may see, and what the last chunk looked ahead at.
std::uint32_t overlap_for(const Patterns& patterns) {
  const std::uint32_t longest = std::max(patterns.compiled().longest_string, SearchOptions().piece_bytes);
  return static_cast<std::uint32_t>(round_up(longest + 1, 32)) + lookahead;
}

void require_room(std::uint64_t room) {
  if (room > most_hits) throw ArgumentError(concat("search: lists at most ", most_hits, " hits, not ", room));
}

void require_valid(const HitBuffers& hits, const SearchOptions& options) {
  require_room(hits.pattern.size());
  require_results("search", hits.start, hits.pattern.size());
  require_results("search", hits.end, hits.pattern.size());
  require_results("search", hits.total, 1);
  const std::uint32_t piece = options.piece_bytes;
  if (!std::has_single_bit(piece) || piece < 16 || piece > SearchOptions().piece_bytes) {
    throw ArgumentError(concat("search: a piece is a power of two from 16 to 512 bytes, not ", piece));
  }
}

void require_one_device(const SearchTables& tables, const UnderWay& under_way) {
  if (under_way.size() != tables.groups.size()) throw ArgumentError("search: all chunks of a message go to one device");
}

UnderWay search_chunk(Stream& stream, const Chunk& chunk, const Patterns& patterns, const HitBuffers& hits,
                      const SearchOptions& options, const std::optional<UnderWay>& before) {
  require_valid(hits, options);
  const SearchTables& tables = patterns.compiled().tables_for(stream.device(), options.piece_bytes);
  UnderWay under_way = before ? *before : map_list(tables.groups, [&](const Group& group) {
    const Buffer<std::uint64_t> starts(stream.device(), group.slots);
    fill(stream, starts, ~std::uint64_t{0});
    return starts;
  });
  require_one_device(tables, under_way);
  HitList list(stream, hits.pattern.size(), patterns.list().size(), chunk.position + chunk.messages.data().size());
  if (tables.literals) find_literals(stream, chunk, *tables.literals, options, list);
  for (std::size_t k = 0; k < tables.groups.size(); ++k) {
    find_matches(stream, chunk, tables.groups[k], options, under_way[k], list);
  }
  if (options.sorts) list.sort(patterns.compiled().lengths_vary);
  list.finish(hits);
  return under_way;
}

/// Where each automaton lies in a saved state. Those that are left out forget all that came before the overlap.
struct SavedLayout {
  struct Run {
    std::uint64_t first;
    std::uint64_t size;
  };

  explicit SavedLayout(const Patterns& patterns) {
    for (const CompiledAutomaton& one : patterns.compiled().automata) {
      if (one.automaton.longest <= SearchOptions().piece_bytes) continue;
      runs[one.pattern] = {size, one.automaton.classes.size()};
      size += one.automaton.classes.size();
    }
  }

  std::map<std::uint32_t, Run> runs;  ///< By the number of its pattern.
  std::uint64_t size = 0;
};

/// Visits each run of a saved state with its slots, whose order depends on the device and the piece.
void for_each_saved_run(const Patterns& patterns, const SearchTables& tables, const UnderWay& under_way,
                        const Buffer<std::uint64_t>& state,
                        const std::function<void(const Buffer<>& run, const Buffer<>& slots)>& visit) {
  const SavedLayout layout(patterns);
  if (state.size() != layout.size) {
    throw ArgumentError(concat("search: a state of these patterns has ", layout.size, " numbers, not ", state.size()));
  }
  require_one_device(tables, under_way);
  for (std::size_t k = 0; k < tables.groups.size(); ++k) {
    for (const auto& [pattern, slot] : tables.groups[k].first_slots) {
      const auto found = layout.runs.find(pattern);
      if (found == layout.runs.end()) continue;
      const SavedLayout::Run& run = found->second;
      visit(state.slice(run.first, run.size), under_way[k].slice(slot, run.size));
    }
  }
}

}  // namespace

HitBuffers hit_buffers(const Device& device, std::uint64_t room) {
  require_room(room);
  return {{device, room}, {device, room}, {device, room}, {device, 1}};
}

void search(Stream& stream, const Messages& messages, const Patterns& patterns, const HitBuffers& hits,
            const SearchOptions& options) {
  search_chunk(stream, {messages, overlap_for(patterns)}, patterns, hits, options, std::nullopt);
}

Searcher::Searcher(Patterns patterns, const SearchOptions& options)
    : patterns_(std::move(patterns)), options_(options) {}

std::uint64_t Searcher::overlap() const { return overlap_for(patterns_); }

void Searcher::search(Stream& stream, const Buffer<std::uint8_t>& chunk, bool is_last, const HitBuffers& hits) {
  const bool is_first = !under_way_;
  if (chunk.size() < overlap() && !(is_first && is_last)) {
    throw ArgumentError(
        concat("search: a chunk of ", chunk.size(), " bytes cannot hold the ", overlap(), " that chunks share"));
  }
  const Chunk own = {Messages(stream, chunk), overlap_for(patterns_), position_, is_first, is_last};
  under_way_ = search_chunk(stream, own, patterns_, hits, options_, under_way_);
  position_ = is_last ? 0 : position_ + chunk.size() - overlap();
  if (is_last) under_way_.reset();
}

void Searcher::start_at(std::uint64_t position) {
  position_ = position;
  under_way_.reset();
}

std::uint64_t Searcher::state_size() const { return SavedLayout(patterns_).size; }

void Searcher::save(Stream& stream, const Buffer<std::uint64_t>& state) const {
  if (!under_way_) throw ArgumentError("search: there is a state to save only between two chunks of a message");
  for_each_saved_run(patterns_, patterns_.compiled().tables_for(stream.device(), options_.piece_bytes), *under_way_,
                     state, [&](const Buffer<>& run, const Buffer<>& slots) { stream.copy(run, slots); });
}

void Searcher::restore(Stream& stream, const Buffer<std::uint64_t>& state, std::uint64_t position,
                       const Buffer<std::uint8_t>& chunk) {
  // With small pieces more automata are long than a state holds. The overlap alone tells where those stand.
  Searcher restored(patterns_, options_);
  restored.start_at(position);
  restored.search(stream, chunk.slice(0, std::min(overlap(), chunk.size())), false, hit_buffers(stream.device(), 0));
  for_each_saved_run(patterns_, patterns_.compiled().tables_for(stream.device(), options_.piece_bytes),
                     restored.under_way_.value(), state,
                     [&](const Buffer<>& run, const Buffer<>& slots) { stream.copy(slots, run); });
  *this = std::move(restored);
}

}  // namespace treadle::bytes
