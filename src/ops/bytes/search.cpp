#include "treadle/ops/search.hpp"

#include "base/text.hpp"
#include "ops/bytes/batch.hpp"
#include "treadle/array/layout.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/promotion.hpp"

namespace treadle::bytes {
namespace {

std::vector<Stage::Output> hit_outputs(std::int64_t room) {
  return {{{room}, int32}, {{room}, int64}, {{room}, int64}, {{}, int64}};
}

HitBuffers hit_buffers_of(const StageData& given) {
  const std::vector<Buffer<>>& to = given.outputs;
  return {Buffer<std::int32_t>(to[0]), Buffer<std::int64_t>(to[1]), Buffer<std::int64_t>(to[2]),
          Buffer<std::int64_t>(to[3])};
}

double search_passes(const Patterns& patterns) { return patterns.list().size() <= 2 ? 3 : 10; }

void require_listable(std::int64_t hits) {
  if (hits >= 0 && std::cmp_less_equal(hits, most_hits)) return;
  throw ArgumentError(concat("search: cannot list ", hits, " hits; give a max_hits from 0 to ", most_hits));
}

/// Finds the room that the lists need, and cuts them to their hits. `run` gives arrays that start with hit_outputs().
Hits<Array> listed_hits(const Array& data, std::optional<std::int64_t> max_hits,
                        const std::function<std::vector<Array>(std::int64_t room)>& run) {
  if (max_hits) {
    require_listable(*max_hits);
    const std::vector<Array> made = run(*max_hits);
    const Array listed = astype(minimum(made[3], *max_hits), uint64);
    return {first_items(made[0], listed), first_items(made[1], listed), first_items(made[2], listed), made[3]};
  }
  // Most searches hit seldom, and so run once.
  const std::int64_t guess = std::min<std::int64_t>(1024 + data.capacity()[0] / 512, 1 << 22);
  std::vector<Array> made = run(guess);
  const auto total = made[3].item<std::int64_t>();
  require_listable(total);
  if (total > guess) made = run(total);
  const auto listed = [&](const Array& list) { return strided_view(list, {total}, {1}); };
  return {listed(made[0]), listed(made[1]), listed(made[2]), made[3]};
}

}  // namespace

Hits<Array> search(const Array& data, const Patterns& patterns, const Offsets& offsets,
                   std::optional<std::int64_t> max_hits) {
  const Batch batch("search", data, offsets);
  const auto work = [patterns](Stream& stream, const Messages& messages, const StageData& given) {
    search(stream, messages, patterns, hit_buffers_of(given));
  };
  return listed_hits(data, max_hits,
                     [&](std::int64_t room) { return batch.run(hit_outputs(room), search_passes(patterns), work); });
}

ChunkHits search_chunk(const Array& chunk, const Patterns& patterns, const ChunkPlace& place,
                       std::optional<std::int64_t> max_hits) {
  require_bytes("search", chunk);
  if (place.position < 0) throw ArgumentError(concat("search: a chunk cannot start at ", place.position));
  if (place.state && place.state->dtype() != uint64) {
    throw TypeError(concat("search: a state is uint64, not ", place.state->dtype().name()));
  }
  std::vector<Array> inputs = {chunk};
  if (place.state) inputs.push_back(*place.state);
  const auto work = [patterns, size = chunk.size(), state_size = place.state ? place.state->size() : 0,
                     position = place.position, is_last = place.is_last](Stream& stream, const StageData& given) {
    const Buffer<std::uint8_t> bytes(given.inputs[0].slice(0, size));
    Searcher searcher(patterns);
    searcher.start_at(position);
    if (given.inputs.size() == 2) {
      searcher.restore(stream, Buffer<std::uint64_t>(given.inputs[1].slice(0, state_size)), position, bytes);
    }
    searcher.search(stream, bytes, is_last, hit_buffers_of(given));
    if (!is_last) searcher.save(stream, Buffer<std::uint64_t>(given.outputs[4]));
  };
  const auto left_size = static_cast<std::int64_t>(place.is_last ? 0 : Searcher(patterns).state_size());
  std::vector<Array> made;
  const Hits<Array> hits = listed_hits(chunk, max_hits, [&](std::int64_t room) {
    std::vector<Stage::Output> outputs = hit_outputs(room);
    outputs.push_back({{left_size}, uint64});
    made = run_stage(
        {.name = "search", .inputs = inputs, .outputs = outputs, .work = work, .passes = search_passes(patterns)});
    return made;
  });
  return {hits, made[4]};
}

}  // namespace treadle::bytes
