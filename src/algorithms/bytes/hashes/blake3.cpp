// A thread hashes each chunk, and then each launch joins one level of every message's tree, in place.
#include <array>

#include "algorithms/bytes/hashes/parallel_hashes.hpp"
#include "algorithms/bytes/hashes/serial_hash.hpp"
#include "base/lists.hpp"
#include "primitives/common/parallelism.hpp"
#include "primitives/reduce/folds.hpp"
#include "treadle/lang/bits.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::bytes {
namespace {

constexpr std::uint32_t chunk_bytes = 1024;
constexpr std::uint32_t chunk_start_flag = 1;
constexpr std::uint32_t chunk_end_flag = 2;
constexpr std::uint32_t parent_flag = 4;
constexpr std::uint32_t root_flag = 8;
/// The chunks that a thread takes on the CPU.
constexpr std::uint32_t lanes = 16;

Tuple blake3_key() { return constants(sha256().initial); }

void blake3_mix(Tuple& v, const std::array<unsigned, 4>& places, const Value<>& x, const Value<>& y) {
  const auto [a, b, c, d] = places;
  for (const bool first : {true, false}) {
    v[a] = v[a] + v[b] + (first ? x : y);
    v[d] = rotate_right(v[d] ^ v[a], first ? 16 : 8);
    v[c] = v[c] + v[d];
    v[b] = rotate_right(v[b] ^ v[c], first ? 12 : 7);
  }
}

Tuple blake3_compress(const Tuple& chained, Tuple m, const Value<std::uint64_t>& counter, const Word& length,
                      const Word& flags) {
  constexpr std::array<unsigned, 16> order = {2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8};
  Tuple v = joined(joined(chained, sublist(blake3_key(), 0, 4)),
                   {cast<std::uint32_t>(counter), cast<std::uint32_t>(counter >> 32), length, flags});
  for (unsigned round = 0; round < 7; ++round) {
    // Four columns, and then four diagonals.
    for (unsigned k = 0; k < 8; ++k) {
      const auto place = [k](unsigned row) { return 4 * row + (k + k / 4 * row) % 4; };
      blake3_mix(v, {place(0), place(1), place(2), place(3)}, m[2 * k], m[2 * k + 1]);
    }
    m = map_list(order, [&](unsigned k) { return m[k]; });
  }
  return make_list(8, [&](unsigned k) -> Value<> { return v[k] ^ v[k + 8]; });
}

Tuple blake3_chunk(const In<std::uint8_t>& data, const Piece& chunk, const Value<std::uint64_t>& chunks_before,
                   std::uint32_t top_flag) {
  TupleVar chained(blake3_key());
  const Word end_flags = select(chunk.count == 1, Word(chunk_end_flag | top_flag), chunk_end_flag);
  for_({chunk.begin, maximum(chunk.end, chunk.begin + 1), 64}, [&](const Value<UIndex>& at) {
    const Word left = cast<std::uint32_t>(chunk.end - at);
    const Word flags = select(at == chunk.begin, Word(chunk_start_flag), 0) | select(left <= 64, end_flags, 0);
    chained.set(blake3_compress(chained.get(), load_block(data, at, chunk.end, 16),
                                chunks_before + cast<std::uint64_t>(chunk.number - chunk.first), minimum(left, 64),
                                flags));
  });
  return chained.get();
}

/// Hashes `lanes` whole chunks of one message side by side, in loops that a C compiler makes vectors of.
void blake3_side_by_side(const In<std::uint8_t>& data, const Piece& first, const Value<std::uint64_t>& chunks_before,
                         const InOut<std::uint32_t>& nodes) {
  using primitives::count_to;
  const primitives::LocalTuples chained(sha256().initial, lanes);
  const primitives::LocalTuples blocks(std::vector(16, Scalar(0U)), lanes);
  const Value<std::uint64_t> counter = chunks_before + cast<std::uint64_t>(first.number - first.first);
  count_to(lanes, [&](const Value<UIndex>& lane) { chained.store(lane, blake3_key()); });
  for_({0, chunk_bytes, 64, Unroll::Never}, [&](const Word& at) {
    count_to(lanes, [&](const Value<UIndex>& lane) {
      const Value<UIndex> begin = first.begin + lane * chunk_bytes + at;
      blocks.store(lane, load_block(data, begin, first.whole.end, 16));
    });
    const Word flags =
        select(at == 0, Word(chunk_start_flag), 0) | select(at == chunk_bytes - 64, Word(chunk_end_flag), 0);
    count_to(lanes, [&](const Value<UIndex>& lane) {
      chained.store(lane, blake3_compress(chained[lane], blocks[lane], counter + cast<std::uint64_t>(lane), 64, flags));
    });
  });
  count_to(lanes, [&](const Value<UIndex>& lane) {
    nodes.store_run(8 * (first.number + lane), Vector<std::uint32_t>(chained[lane]));
  });
}

/// `top_flag` is the root's, or 0 for a subtree of a longer message.
void hash_blake3_tree(Stream& stream, const Messages& messages, const Buffer<std::uint32_t>& digests,
                      const Param& chunks_before, std::uint32_t top_flag) {
  const Pieces chunks(stream, messages, chunk_bytes);
  // A subtree's value is kept at its first chunk.
  const Buffer<std::uint32_t> nodes(stream.device(), 8 * chunks.capacity());
  const auto store = [&](const Piece& chunk, const Value<bool>& is_root, const Tuple& value) {
    const Vector<std::uint32_t> words(value);
    if_(is_root, [&] { digests.view().store_run(8 * chunk.message, words); }).else_([&] {
      nodes.view().store_run(8 * chunk.number, words);
    });
  };
  const TileShape shape = primitives::TilePolicy{{256, 1}, lanes}.on(stream.device().properties());
  KernelCall call("blake3_chunks");
  call.with(chunks, nodes, digests, chunks_before, top_flag);
  call.launch(stream, chunks.capacity(), {shape.threads, shape.size()}, [&] {
    const In<std::uint8_t> data = messages.data().view();
    const auto hash_alone = [&](const Piece& chunk) {
      store(chunk, chunk.count == 1, blake3_chunk(data, chunk, chunks_before.get(), top_flag));
    };
    if (shape.threads != 1) return hash_alone(chunks.claim(global_index<UIndex>()));
    const Piece first = chunks.claim(workgroup_index<UIndex>() * lanes);
    if_(first.whole.end - first.begin >= lanes * chunk_bytes, [&] {
      blake3_side_by_side(data, first, chunks_before.get(), nodes.view());
    }).else_([&] {
      for_(first.number, minimum(first.number + lanes, chunks.count()),
           [&](const Value<UIndex>& number) { hash_alone(chunks.at(number)); });
    });
  });
  for (std::uint64_t joined_chunks = 1; joined_chunks * chunk_bytes < messages.data().size(); joined_chunks *= 2) {
    const Param half = Param::uindex(joined_chunks);
    KernelCall("blake3_parents")
        .with(chunks, nodes, digests, half, top_flag)
        .launch(stream, chunks.capacity(), {}, [&] {
          const Piece chunk = chunks.claim(global_index<UIndex>());
          const Value<UIndex> place = chunk.number - chunk.first;
          if_((place & (2 * half.get() - 1)) != 0 || place + half.get() >= chunk.count, [] { return_(); });
          const Value<bool> is_root = chunk.count <= 2 * half.get();
          const Tuple children = joined(nodes.view().load_run(8 * chunk.number, 8).lanes(),
                                        nodes.view().load_run(8 * (chunk.number + half.get()), 8).lanes());
          const Word flags = select(is_root, Word(parent_flag | top_flag), parent_flag);
          store(chunk, is_root, blake3_compress(blake3_key(), children, 0, 64, flags));
        });
  }
}

}  // namespace

void hash_blake3(Stream& stream, const Messages& messages, const Buffer<std::uint32_t>& digests) {
  hash_blake3_tree(stream, messages, digests, Param(std::uint64_t{0}), root_flag);
}

void hash_blake3_subtree(Stream& stream, const Messages& message, std::uint64_t before,
                         const Buffer<std::uint32_t>& value) {
  hash_blake3_tree(stream, message, value, Param(before / chunk_bytes), 0);
}

void join_blake3_subtrees(Stream& stream, const Buffer<std::uint32_t>& left, const Buffer<std::uint32_t>& right,
                          bool is_root) {
  const Param flags(is_root ? parent_flag | root_flag : parent_flag);
  KernelCall("blake3_join").with(left, right, flags).launch(stream, 1, {1}, [&] {
    const Tuple children = joined(left.view().load_run(0, 8).lanes(), right.view().load_run(0, 8).lanes());
    right.view().store_run(0, Vector<std::uint32_t>(blake3_compress(blake3_key(), children, 0, 64, flags.get())));
  });
}

}  // namespace treadle::bytes
