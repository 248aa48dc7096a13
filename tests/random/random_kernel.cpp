#include "random/random_kernel.hpp"

#include "random/statements.hpp"
#include "treadle/base/arithmetic.hpp"

namespace random_kernels {
namespace {

using td::DType;

void draw_launch(Dice& dice, RandomKernel& drawn) {
  td::Grid shape = {dice.one_of({1U, 8U, 24U, 32U, 32U, 64U})};
  if (dice.percent(20)) shape = dice.one_of<td::Grid>({{8, 4, 1}, {4, 2, 2}, {3, 5, 1}});
  drawn.workgroup = td::Workgroup::of_shape(shape.x, shape.y, shape.z);
  drawn.capacity = {shape.x * 2, shape.y == 1 ? 1 : shape.y * 2, shape.z};
  drawn.threads = drawn.capacity.x * drawn.capacity.y * drawn.capacity.z;
  drawn.count = {drawn.capacity.x - dice.below(shape.x + 1), drawn.capacity.y - dice.below(shape.y), shape.z};
  if (dice.percent(25)) drawn.count_type = dice.one_of({DType::U32, DType::U64});
}

Contents draw_contents(Dice& dice, DType type, std::uint64_t size, const std::function<td::Scalar()>& item) {
  Contents contents = {.type = type, .first = dice.percent(50) ? 0 : dice.below(6), .size = size};
  contents.items.resize(contents.first + size + dice.below(4));
  for (std::uint64_t& bits : contents.items) bits = item().bits;
  return contents;
}

// With the log, the report and a count on the device, these five fill the eight bindings of standard WebGPU.
void draw_arguments(Dice& dice, Values& values, const td::Target& target, RandomKernel& drawn) {
  for (int k = 0; k < 4; ++k) {
    const DType type = values.type();
    const std::uint64_t size = k < 3 ? 40 + dice.below(60) : drawn.threads * own_items - dice.below(7);
    drawn.buffers.push_back(draw_contents(dice, type, size, [&] { return values.number(type); }));
    drawn.scalars.push_back(values.number(values.type()));
  }
  const bool wide = target.has_atomics64 && dice.percent(30);
  const DType type = wide ? dice.one_of({DType::U64, DType::I64}) : dice.one_of({DType::U32, DType::I32, DType::F32});
  drawn.buffers.push_back(draw_contents(dice, type, 7, [&] {
    return is_float(type) ? td::Scalar(static_cast<float>(dice.below(9))) : values.number(type);
  }));
}

td::InOut<> declare_buffer(DType type) {
  return td::InOut<>(td::lang::declare({td::ir::Argument::Kind::Buffer, type}).memory);
}

class Log {
 public:
  Log(const td::Value<std::uint32_t>& thread, std::uint32_t threads) : thread_(thread), threads_(threads) {}

  void write(std::uint32_t site, const td::Value<>& value) {
    td::Tuple words = td::pack_words({value});
    const td::Value<std::uint32_t> zero = 0;
    words.resize(2, zero);
    const td::Vector<> entry(td::Tuple{td::Value<std::uint32_t>(site), zero, words[0], words[1]});
    words_.unchecked().store_run((minimum(length_, log_length) * threads_ + thread_) * 4, entry);
    length_ += 1;
  }

 private:
  td::InOut<> words_ = declare_buffer(DType::U32);
  td::Var<std::uint32_t> length_{0};
  td::Value<std::uint32_t> thread_;
  std::uint32_t threads_;
};

void add_positions(Dice& dice, Values& values) {
  const DType type = values.integer_type();
  values.add("extent()", cast(td::extent(), type), {}, true);
  values.add("workgroup_index()", cast(td::workgroup_index(), type), {}, true);
  if (dice.percent(50)) values.add("global_index()", cast(td::global_index(), type), {}, false);
  if (dice.percent(30)) values.add("global_coordinates().y", cast(td::global_coordinates().y, type), {}, false);
  if (dice.percent(30)) values.add("within_extents()", td::within_extents(), {}, false);
  if (dice.percent(20)) values.add("subgroup_index()", td::subgroup_index(), {}, false);
}

}  // namespace

RandomKernel generate(std::uint64_t seed, const td::Target& target, Logging logging) {
  RandomKernel drawn;
  Dice dice(seed);
  // Dice of its own let the kernel stay the same whatever is logged.
  Dice log_dice(~seed);
  const unsigned log_chance = logging == Logging::All ? 100 : log_dice.one_of({30, 60, 90});
  std::optional<Log> log;
  bool inputs_made = false;
  Values values(dice, target, drawn.sites, [&](std::uint32_t site, const td::Value<>& value, bool needed) {
    if (needed || log_dice.percent(inputs_made || logging == Logging::All ? log_chance : 10)) log->write(site, value);
  });
  draw_launch(dice, drawn);
  draw_arguments(dice, values, target, drawn);

  const auto body = [&] {
    const td::Value<td::Index> position = td::workgroup_index() * drawn.workgroup.threads + td::local_index();
    const td::Value<std::uint32_t> thread = td::cast<std::uint32_t>(position);
    log.emplace(thread, drawn.threads);
    std::vector<td::InOut<>> views;
    views.reserve(drawn.buffers.size());
    for (const Contents& buffer : drawn.buffers) views.push_back(declare_buffer(buffer.type));
    for (const td::Scalar& scalar : drawn.scalars) {
      const td::Value<> argument = td::lang::declare({td::ir::Argument::Kind::Scalar, scalar.type}).scalars[0];
      values.add("the argument " + scalar.text(), argument, {}, true);
    }
    add_positions(dice, values);
    const std::vector<td::In<>> inputs(views.begin(), views.begin() + 3);
    for (const td::In<>& input : inputs) {
      values.add("an input", input.clipped()[dice.percent(50) ? position : position % 37], {}, false);
    }
    inputs_made = true;
    trace_statements(dice, values, {inputs, views[3], views[4], thread, drawn.workgroup.threads, target.has_atomics64});
  };
  drawn.kernel.emplace(td::Arguments(), "random_" + std::to_string(seed), drawn.workgroup, body);
  return drawn;
}

}  // namespace random_kernels
