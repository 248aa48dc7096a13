#include "array/schedule/program.hpp"

#include <atomic>

#include "base/lists.hpp"
#include "treadle/array/evaluate.hpp"
#include "treadle/lang/control.hpp"

namespace treadle::lazy {
namespace {

using Op = Instruction::Op;

std::atomic<bool> relaxes_floats = false;

/// A complex64 is moved as one u64, so that its accesses merge and stream as a real number's do.
Buffer<> as_accessed(const Buffer<>& buffer, ItemType type) {
  return type == complex64 ? buffer.reinterpret(DType::U64) : buffer;
}

Tuple load_item(const Buffer<>& buffer, ItemType type, const Value<>& position) {
  const InOut<> view = buffer.view().unchecked();
  if (type == complex128) return view.load_run(position * 2, 2).lanes();
  if (type == complex64) return unpack_words(pack_words({view[position]}), DType::F32, 2);
  return {type.part == DType::Index ? cast(view[position], DType::Index) : view[position]};
}

void store_item(const Buffer<>& buffer, ItemType type, const Value<>& position, const Tuple& item) {
  const InOut<> view = buffer.view().unchecked();
  if (type == complex128) return view.store_run(position * 2, Vector<>(item));
  if (type == complex64) return view.store(position, unpack_words(pack_words(item), DType::U64, 1)[0]);
  view.store(position, type.part == DType::Index ? cast(item[0], DType::U64) : item[0]);
}

Tuple zero_item(ItemType type) { return constants(std::vector(type.parts(), Scalar(type.part, 0))); }

class Emitter {
 public:
  Emitter(const FusedProgram& program, const std::vector<Buffer<>>& buffers, const Tuple& inputs)
      : program_(program), next_buffer_(buffers.begin()), inputs_(inputs) {}

  /// Runs the instructions that are left, and gives the results and, with a filter, whether to keep them.
  Tuple finish() {
    while (values_.size() < program_.instructions.size()) {
      const Instruction& instruction = program_.instructions[values_.size()];
      values_.push_back(emit(instruction));
      if (instruction.op != Op::Keep) continue;
      const Value<> keeps = values_[instruction.inputs[0]][0];
      if (program_.reports) return finish_where(keeps);
      kept_ = kept_.empty() ? keeps : kept_ & keeps;
    }
    Tuple results = items_of(program_.results);
    if (program_.filtered) results.push_back(kept_.empty() ? Value<>(true) : kept_);
    return results;
  }

 private:
  // A check must not fail for an item that the mask drops.
  Tuple finish_where(const Value<>& keeps) {
    Tuple dropped;
    for (const std::uint32_t result : program_.results)
      dropped = joined(dropped, zero_item(program_.instructions[result].type));
    TupleVar results(joined(dropped, {Value<>(false)}));
    if_(keeps, [&] { results.set(finish()); });
    return results.get();
  }

  Tuple items_of(const std::vector<std::uint32_t>& numbers) const {
    Tuple items;
    for (const std::uint32_t number : numbers) items = joined(std::move(items), values_[number]);
    return items;
  }

  Tuple emit(const Instruction& instruction) {
    const Tuple in = items_of(instruction.inputs);
    const auto scalars = std::span(program_.scalars).subspan(instruction.first_scalar);
    const ItemType type = instruction.type;
    switch (instruction.op) {
      case Op::Origin: return {inputs_[0]};
      case Op::Zero:
      case Op::Nothing: return zero_item(type);
      case Op::Shift: return {in[0] + scalars[0].get()};
      case Op::Quarter: return {in[0] >> 2};
      case Op::Strided: return {strided_position(in[0], instruction.axes, scalars)};
      case Op::Clamp: {
        const DType common = in[0].type() != DType::Index && size_of(in[0].type()) == 8 ? DType::U64 : DType::Index;
        return {cast<Index>(minimum(cast(in[0], common), cast(scalars[0].get(), common)))};
      }
      case Op::Load: return load_item(*next_buffer_++, type, in[0]);
      case Op::Constant: return make_list(type.parts(), [&](unsigned part) { return scalars[part].get(); });
      case Op::Apply: return instruction.node->formula->function(in);
      case Op::Result: return sublist(inputs_, 1 + instruction.offset, type.parts());
      case Op::Store: store_item(*next_buffer_++, type, inputs_[0], in); break;
      case Op::Keep: break;
    }
    return {};
  }

  const FusedProgram& program_;
  std::vector<Buffer<>>::const_iterator next_buffer_;
  const Tuple& inputs_;
  std::vector<Tuple> values_;
  Value<> kept_;
};

}  // namespace

std::uint32_t FusedProgram::add(Instruction instruction) {
  const auto number = [](auto value) { return static_cast<std::uint64_t>(value); };
  digest.add(number(instruction.op) | number(instruction.type.part) << 8 | number(instruction.type.is_complex) << 16 |
             number(instruction.inputs.size()) << 24);
  for (const std::uint32_t input : instruction.inputs) digest.add(input);
  if (instruction.op == Op::Strided) digest.add(instruction.axes);
  if (instruction.op == Op::Result) digest.add(instruction.offset);
  if (instruction.op == Op::Apply) {
    const Function& function = instruction.node->formula->function;
    digest.add(function.digest());
    for (const Param& captured : function.captures().scalars) digest.add(find_or_append(scalars, captured));
    weight += function.size();
    reports |= function.reports();
  }
  weight += instruction.op == Op::Strided ? 4 * std::bit_width(instruction.axes) : 1;
  buffers += instruction.op == Op::Load || instruction.op == Op::Store ? 1 : 0;
  filtered |= instruction.op == Op::Keep;
  instructions.push_back(std::move(instruction));
  return static_cast<std::uint32_t>(instructions.size() - 1);
}

Function function_of(const FusedProgram& program, const std::vector<Buffer<>>& buffers,
                     const std::vector<DType>& results) {
  Digest key = program.digest;
  Arguments captures = {{}, program.scalars};
  std::vector<Buffer<>> accessed;
  accessed.reserve(buffers.size());
  for (const Instruction& instruction : program.instructions) {
    if (instruction.op != Op::Load && instruction.op != Op::Store) continue;
    accessed.push_back(as_accessed(buffers[accessed.size()], instruction.type));
    key.add(captures.position_of(accessed.back().range()));
  }
  key.add(program.results.size());
  for (const std::uint32_t result : program.results) key.add(result);
  for (const DType type : results) key.add(static_cast<std::uint64_t>(type));
  const bool relaxes = relaxes_floats;
  key.add(relaxes ? 1 : 0);
  return Function::cached(key, std::move(captures), joined({DType::Index}, results), [&](const Tuple& inputs) {
    const auto emit = [&] { return Emitter(program, accessed, inputs).finish(); };
    return relaxes ? relaxed(emit) : emit();
  });
}

}  // namespace treadle::lazy

bool treadle::set_relaxed_floats(bool relaxes) { return lazy::relaxes_floats.exchange(relaxes); }
