#include "array/compile/traced_call.hpp"

#include "array/run/run.hpp"
#include "array/run/streams.hpp"
#include "base/lists.hpp"

namespace treadle::lazy {
namespace {

bool is_unchanged(const TracedCall::CapturedValue& value) {
  const NodePtr node = value.node.lock();
  return node && node->handles == value.handles && node->assignments == value.assignments;
}

std::optional<std::uint64_t> shared_offset_of(const Node& node) {
  return node.shared && node.kind == Kind::Stored ? std::optional(node.buffer().range().offset) : std::nullopt;
}

/// Makes arrays of a replay's outputs. Those that shared a count in the trace do so again.
class Outputs {
 public:
  Outputs(std::vector<Buffer<>> buffers, bool may_fail) : buffers_(std::move(buffers)), may_fail_(may_fail) {}

  Array array_of(const TracedCall::Made& made) {
    if (made.number) return Array::constant(*made.number, made.type, made.place);
    const NodePtr node = make_node(Kind::Stored, made.type, made.shape, made.place);
    node->may_fail = made.may_fail || may_fail_;
    if (made.count) {
      NodePtr& count = counts_[*made.count];
      if (!count) count = stored_node(buffers_[*made.count], uint64, {}, made.place);
      node->count = count;
    }
    Array array(node);
    node->store(std::move(buffers_[made.items]));
    return array;
  }

 private:
  std::vector<Buffer<>> buffers_;
  bool may_fail_;
  std::unordered_map<std::size_t, NodePtr> counts_;
};

}  // namespace

Buffer<> TracedCall::memory_for(const Device& device, const Array& value) {
  const ItemType type = value.dtype();
  const auto size = static_cast<std::uint64_t>(value.size()) * type.parts();
  if (value.node()->is_constant) {
    std::array<std::byte, 16> bytes{};
    value.read(std::span(bytes).first(type.bytes()));
    const Buffer<> memory(device, buffer_type(type), size);
    stream_of(device).write_bytes(memory, std::span(bytes).first(type.bytes()));
    return memory;
  }
  const NodePtr node = packed(value.node());
  if (node->kind != Kind::Stored) evaluate({node}, Form::Consecutive, Start::WithLaterWork);
  Buffer<> items = items_on(device, *node).slice(0, size);
  if (items.range().offset == 0 || node->shared) return items;
  const Buffer<> copy(device, items.type(), size);
  stream_of(device).copy(copy, items);
  return copy;
}

bool TracedCall::is_only_owner(const Array& value, const Buffer<>& memory) {
  const NodePtr& node = value.node();
  const long users = memory.range().allocation.use_count();
  if (users == 1) return true;
  return users == 2 && node.use_count() == 1 && (node->kind != Kind::View || node->operands[0].use_count() == 1);
}

std::optional<std::vector<std::shared_ptr<Base>>> TracedCall::bases_for(const std::vector<ArrayRef>& arguments) const {
  auto bases = map_list(arguments, [](const ArrayRef& argument) { return argument.base(); });
  for (const Input& input : inputs) {
    std::shared_ptr<Base> base = input.argument ? bases[*input.argument] : input.captured.lock();
    if (!base || (!input.argument && std::ranges::count(bases, base) != 0)) return std::nullopt;
    const Node& node = *base->value().node();
    if (node.place != input.place || shared_offset_of(node) != input.shared_offset) return std::nullopt;
    bases.push_back(std::move(base));
  }
  return bases;
}

std::variant<TraceCache::Results, TracedCall::Refusal> TracedCall::replay(const std::vector<ArrayRef>& arguments) {
  if (!std::ranges::all_of(captured_values, is_unchanged)) return Refusal::CapturesChanged;
  std::vector<std::shared_ptr<StreamPosition::State>> positions;
  for (const RandomStream& stream : streams) {
    if (!positions.emplace_back(stream.position.lock())) return Refusal::CapturesChanged;
    stream.shift->untraced_value() = Array::constant({positions.back()->position - stream.start, {}}, uint64);
  }
  auto found = bases_for(arguments);
  if (!found) return Refusal::CapturesChanged;
  std::vector<std::shared_ptr<Base>>& bases = *found;
  const auto value_of = [&](std::size_t input) -> Array& { return bases[arguments.size() + input]->value(); };

  // The pending inputs are one graph, and any of them may keep another from being overwritten.
  std::vector<NodePtr> pending;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    if (value_of(k).node()->kind != Kind::Stored) pending.push_back(value_of(k).node());
  }
  if (!pending.empty()) evaluate(std::move(pending), Form::Consecutive, Start::WithLaterWork);
  auto memory = make_list(inputs.size(), [&](unsigned k) { return Replay::Input{memory_for(device, value_of(k))}; });
  bool may_fail = false;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    may_fail |= value_of(k).node()->may_fail;
    if (is_only_owner(value_of(k), memory[k].buffer)) memory[k].writes = Replay::Input::Writes::InPlaceIfCheaper;
    if (!inputs[k].shared_offset) continue;
    memory[k].writes = Replay::Input::Writes::InPlace;
    // The launches were compiled for memory that does not overlap.
    const auto overlaps = [&](const Replay::Input& other) {
      return other.buffer.range().overlaps(memory[k].buffer.range());
    };
    if (std::ranges::count_if(memory, overlaps) > 1) return Refusal::CapturesChanged;
  }

  Stream& stream = stream_of(device);
  std::optional<std::vector<Buffer<>>> buffers = work->run(stream, memory);
  if (!buffers) return Refusal::ReadDiffers;
  note_work(device, seconds);
  stream.flush();
  memory.clear();
  Outputs outputs(std::move(*buffers), may_fail);
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    if (inputs[k].changed_to) value_of(k) = outputs.array_of(*inputs[k].changed_to);
  }
  for (std::size_t k = 0; k < streams.size(); ++k) positions[k]->position += streams[k].drawn;
  for (const Made& made : new_bases) bases.push_back(ArrayRef(outputs.array_of(made)).base());
  return TraceCache::Results{map_list(results, [&](const Result& one) { return one.view.with_base(bases[one.base]); }),
                             note};
}

}  // namespace treadle::lazy
