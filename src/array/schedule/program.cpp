#include "array/schedule/program.hpp"

#include <atomic>

#include "array/schedule/axes.hpp"
#include "base/lists.hpp"
#include "treadle/array/evaluate.hpp"
#include "treadle/lang/control.hpp"

namespace treadle::lazy {
namespace {

using Op = Instruction::Op;

std::atomic<bool> relaxes_floats = false;

Value<> position_in(const AccessedMemory& memory, const Value<>& position) {
  return memory.first.empty() ? position : position + memory.first;
}

Tuple zero_item(ItemType type) { return constants(std::vector(type.parts(), Scalar(type.part, 0))); }

class Emitter {
 public:
  Emitter(const FusedProgram& program, std::span<const Value<>> scalars, std::span<const AccessedMemory> memory,
          const Tuple& inputs, const RowPosition* in_row)
      : program_(program), scalars_(scalars), next_buffer_(memory.begin()), inputs_(inputs), in_row_(in_row) {}

  /// Runs the instructions that are left, and gives the results and, with a filter, whether to keep them.
  Tuple finish() {
    while (values_.size() < program_.instructions.size()) {
      const Instruction& instruction = program_.instructions[values_.size()];
      values_.push_back(emit(instruction));
      if (in_row_ != nullptr && in_row_->known && in_row_->known->first + 1 == values_.size())
        values_.back() = in_row_->known->second;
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

  Tuple items_of(std::span<const std::uint32_t> numbers) const {
    Tuple items;
    for (const std::uint32_t number : numbers) items = joined(std::move(items), values_[number]);
    return items;
  }

  /// Within a row the program's own coordinates are those of its start, which takes the divisions out of the loop.
  Value<> position_for_axes(const Instruction& instruction) const {
    return in_row_ != nullptr && instruction.inputs[0] == 0 ? in_row_->start : values_[instruction.inputs[0]][0];
  }

  Tuple emit(const Instruction& instruction) {
    const Tuple in = items_of(instruction.inputs);
    const auto scalars = scalars_.subspan(instruction.first_scalar);
    const ItemType type = instruction.type;
    switch (instruction.op) {
      case Op::Origin: return {inputs_[0]};
      case Op::Zero:
      case Op::Nothing: return zero_item(type);
      case Op::Shift: return {in[0] + scalars[0]};
      case Op::Quarter: return {position_for_axes(instruction) >> 2};
      case Op::Coordinates:
        return emit_coordinates(position_for_axes(instruction), instruction.axes, scalars, type.part);
      case Op::Locate: return emit_located(position_for_axes(instruction), instruction.axes, scalars);
      case Op::Affine: {
        const Value<UIndex> position = emit_affine(in, instruction.axes, scalars);
        return {in_row_ != nullptr && instruction.step
                    ? emit_along_row(position, *instruction.step, in_row_->offset, scalars)
                    : position};
      }
      case Op::Choose:
        if (in_row_ != nullptr) return values_[instruction.inputs[in_row_->is_located ? 1 : 2]];
        return select(in[0], values_[instruction.inputs[1]], values_[instruction.inputs[2]]);
      case Op::Clamp: {
        const DType common = in[0].type() != DType::UIndex && size_of(in[0].type()) == 8 ? DType::U64 : DType::UIndex;
        return {cast<UIndex>(minimum(cast(in[0], common), cast(scalars[0], common)))};
      }
      case Op::Load: {
        const AccessedMemory& memory = *next_buffer_++;
        return memory.held != nullptr ? *memory.held
                                      : load_item(memory.buffer.view(), type, position_in(memory, in[0]));
      }
      case Op::Constant: return make_list(type.parts(), [&](unsigned part) { return scalars[part]; });
      case Op::Apply: return instruction.formula->function(in);
      case Op::Result: return sublist(inputs_, 1 + instruction.offset, type.parts());
      case Op::Store: {
        const AccessedMemory& memory = *next_buffer_++;
        const Tuple item = sublist(in, 0, type.parts());
        if (memory.held != nullptr) return *memory.held = item, Tuple();
        write_item(memory.buffer.view(), type,
                   position_in(memory, instruction.inputs.size() > 1 ? in.back() : inputs_[0]), item);
        break;
      }
      case Op::Keep: break;
    }
    return {};
  }

  const FusedProgram& program_;
  std::span<const Value<>> scalars_;
  std::span<const AccessedMemory>::iterator next_buffer_;
  const Tuple& inputs_;
  const RowPosition* in_row_;
  std::vector<Tuple> values_;
  Value<> kept_;
};

}  // namespace

std::uint32_t FusedProgram::add(Instruction&& instruction) {
  const auto number = [](auto value) { return static_cast<std::uint64_t>(value); };
  digest.add(number(instruction.op) | number(instruction.type.part) << 8 | number(instruction.type.is_complex) << 16 |
             number(instruction.inputs.size()) << 24);
  for (const std::uint32_t input : instruction.inputs) digest.add(input);
  if (instruction.op == Op::Result) digest.add(instruction.offset);
  if (instruction.op == Op::Apply) {
    const Function& function = instruction.formula->function;
    digest.add(function.digest());
    for (const Param& captured : function.captures().scalars) digest.add(find_or_append(scalars, captured));
    weight += function.size();
    reports |= function.reports();
  }
  ++weight;
  buffers += instruction.accesses_memory() ? 1 : 0;
  filtered |= instruction.op == Op::Keep;
  instructions.reserve(6);
  instructions.push_back(std::move(instruction));
  return static_cast<std::uint32_t>(instructions.size() - 1);
}

Digest FusedProgram::key() const {
  Digest all = digest;
  all.add(results.size());
  for (const std::uint32_t result : results) all.add(result);
  return all;
}

std::vector<Param> FusedProgram::scalars_for(const Slots& slots) const {
  std::vector<Param> bound = scalars;
  for (const Instruction& constant : instructions) {
    if (constant.op != Op::Constant) continue;
    const HostNumber& number = slots[constant.slot].number();
    bound[constant.first_scalar] = Param(number.real);
    if (constant.type.is_complex) bound[constant.first_scalar + 1] = Param(number.imag);
  }
  return bound;
}

Buffer<> as_accessed(const Buffer<>& buffer, ItemType type) {
  return type == complex64 ? buffer.reinterpret(accessed_type(type)) : buffer;
}

Tuple load_item(const InOut<>& memory, ItemType type, const Value<>& position) {
  const InOut<> view = memory.unchecked();
  if (type == complex128) return view.load_run(position * 2, 2).lanes();
  if (type == complex64) return unpack_words(pack_words({view[position]}), DType::F32, 2);
  return {type.part == DType::UIndex ? cast(view[position], DType::UIndex) : view[position]};
}

void write_item(const InOut<>& memory, ItemType type, const Value<>& position, const Tuple& item) {
  const InOut<> view = memory.unchecked();
  if (type == complex128) return view.store_run(position * 2, Vector<>(item));
  if (type == complex64) return view.store(position, unpack_words(pack_words(item), DType::U64, 1)[0]);
  view.store(position, type.part == DType::UIndex ? cast(item[0], DType::U64) : item[0]);
}

bool is_relaxing_floats() { return relaxes_floats; }

Tuple emit_program(const FusedProgram& program, std::span<const Value<>> scalars,
                   std::span<const AccessedMemory> memory, const Tuple& inputs, const RowPosition* in_row) {
  return Emitter(program, scalars, memory, inputs, in_row).finish();
}

Function function_of(const FusedProgram& program, const Slots& slots, std::span<const Buffer<>> buffers,
                     const std::vector<DType>& results) {
  Digest key = program.key();
  const std::vector<Param> arguments = program.scalars_for(slots);
  Arguments captures = {{}, arguments};
  captures.buffers.reserve(buffers.size());
  SmallList<AccessedMemory, 8> accessed;
  for (const Instruction& instruction : program.instructions) {
    if (!instruction.accesses_memory()) continue;
    accessed.push_back({as_accessed(buffers[accessed.size()], instruction.type)});
    key.add(captures.position_of(accessed.back().buffer.range()));
  }
  for (const DType type : results) key.add(static_cast<std::uint64_t>(type));
  const bool relaxes = relaxes_floats;
  key.add(relaxes ? 1 : 0);
  return Function::cached(key, std::move(captures), joined({DType::UIndex}, results), [&](const Tuple& inputs) {
    const Tuple scalars = map_list(arguments, [](const Param& scalar) { return scalar.get(); });
    const auto emit = [&] { return emit_program(program, scalars, accessed, inputs); };
    return relaxes ? relaxed(emit) : emit();
  });
}

}  // namespace treadle::lazy

bool treadle::set_relaxed_floats(bool relaxes) { return lazy::relaxes_floats.exchange(relaxes); }
