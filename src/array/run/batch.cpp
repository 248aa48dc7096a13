// Runs small steps in one launch.
//
// Steps that differ only in their numbers, such as the offsets of `x[i] = x[i - 1] + 1`, are statements of one form.
// The kernel holds each form once, and loops over a table that gives each statement's form and numbers. So however a
// long loop is cut into batches, it needs few kernels. A short batch passes its numbers as arguments, which saves the
// upload.
#include <algorithm>
#include <map>
#include <unordered_map>

#include "array/run/buffer_assignment.hpp"
#include "array/run/run.hpp"
#include "base/lists.hpp"
#include "runtime/device/device_state.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/lang/threads.hpp"
#include "treadle/runtime/kernel_call.hpp"

namespace treadle::lazy {
namespace {

constexpr std::size_t most_forms = 12;
constexpr std::size_t most_unrolled_statements = 6;
constexpr std::size_t most_unrolled_numbers = 200;
/// Until an array has been written this often, any new order of statements on it is compiled at once.
constexpr std::uint64_t most_fresh_writes = 16;
/// After that, an order is compiled once it has come this often.
constexpr unsigned least_common_sightings = 200;
constexpr std::size_t most_remembered_orders = 1 << 14;

/// A step's code, and the whole allocation behind each of its accesses.
struct StatementForm {
  const Step* model = nullptr;
  Digest key;
  std::vector<Buffer<>> memory;
  std::vector<DType> number_types;

  bool matches(const StatementForm& other) const {
    return key == other.key && std::ranges::equal(memory, other.memory, {}, &Buffer<>::range, &Buffer<>::range);
  }
};

struct Statement {
  std::size_t form = 0;
  /// Its count of items, the first item of each access, and the scalars of its source and its sink.
  std::vector<Scalar> numbers{};
};

DType stored_as(DType type) { return type == DType::UIndex ? DType::U64 : type; }
std::uint32_t words_of(DType type) { return static_cast<std::uint32_t>(ceil_div(size_of(stored_as(type)), 4)); }

void emit_statement(const StatementForm& form, const Tuple& numbers, std::uint32_t threads) {
  const FusedProgram& source = form.model->sources[0];
  const FusedProgram& sink = form.model->sink.value();
  const auto memory =
      make_list(form.memory.size(), [&](unsigned k) { return AccessedMemory{form.memory[k], numbers[1 + k]}; });
  const auto scalars = std::span(numbers).subspan(1 + memory.size());
  for_({cast<UIndex>(local_index()), numbers[0], threads}, [&](const Value<>& position) {
    const Tuple items = emit_program(source, scalars, memory, {position});
    emit_program(sink, scalars.subspan(source.scalars.size()), std::span(memory).subspan(source.buffers),
                 joined({position}, items));
  });
}

class Batch {
 public:
  Batch(std::span<const Step> steps, const Slots& slots, Stream& stream)
      : steps_(steps),
        slots_(slots),
        stream_(stream),
        target_(stream.device().properties().target),
        memory_(steps, slots, stream) {}

  std::size_t run() {
    while (statements_.size() < steps_.size() && try_add_next()) {
    }
    if (statements_.size() < 2 || (is_short() && !is_worth_compiling())) return 0;
    try {
      launch();
    } catch (const std::exception& error) {
      memory_.poison_overwritten(error);
      throw;
    }
    memory_.commit();
    return statements_.size();
  }

 private:
  /// Results that nobody holds share one allocation for each type, so that they do not each make a new form.
  bool is_temporary(const Node& result) const {
    const auto overwrites_it = [&](const Step& step) {
      return step.overwritten && &slots_[step.overwritten] == &result;
    };
    return result.handles == 0 && std::ranges::none_of(steps_, overwrites_it);
  }

  std::optional<Buffer<>> scratch_for(const Node& result) {
    if (!is_temporary(result)) return std::nullopt;
    Buffer<>& free = scratch_[{result.type.part, result.type.is_complex}];
    if (!free.range().allocation) {
      std::uint64_t items = 0;
      for (const Step& step : steps_) {
        for (const Slot other : step.results) {
          if (!step.overwritten && slots_[other].type == result.type) items += slots_[other].extent();
        }
      }
      free = {stream_.device(), buffer_type(result.type), items * result.type.parts()};
    }
    const std::uint64_t size = result.extent() * result.type.parts();
    return std::exchange(free, free.slice(size)).slice(0, size);
  }

  void describe(const FusedProgram& program, StatementForm& form, Statement& statement) const {
    const auto buffers = memory_.buffers_of(program, statements_.size());
    const Buffer<>* next = buffers.begin();
    for (const Instruction& access : program.instructions) {
      if (!access.accesses_memory()) continue;
      const BufferRange range = as_accessed(*next++, access.type).range();
      form.memory.emplace_back(
          BufferRange{range.allocation, range.type, 0, range.allocation->block.bytes / size_of(range.type)});
      statement.numbers.emplace_back(DType::UIndex,
                                     range.offset / (access.type.part == DType::UIndex ? 8 : access.type.bytes()));
    }
    form.key.add(program.key());
  }

  /// Whether a kernel can bind the memory of one more form, beside the table and the error word.
  bool has_bindings_for(const StatementForm& added) const {
    std::vector<const Allocation*> allocations;
    for (const StatementForm& form : joined(forms_, {added})) {
      for (const Buffer<>& buffer : form.memory)
        find_or_append<const Allocation*>(allocations, buffer.range().allocation.get());
    }
    std::uint64_t bindings = 2;
    for (const Allocation* allocation : allocations) bindings += allocation->block.segments.size();
    return bindings <= std::min(target_.binding.max_bindings, 32U);
  }

  bool try_add_next() {
    // A copy would be enqueued ahead of the statements before it.
    if (memory_.next_needs_copy()) return false;
    memory_.assign_next([&](const Node& result) { return scratch_for(result); });
    const Step& step = steps_[statements_.size()];
    StatementForm form = {.model = &step, .key = {}, .memory = {}, .number_types = {}};
    form.memory.reserve(step.sources[0].buffers + step.sink->buffers);
    Statement statement;
    statement.numbers.reserve(1 + form.memory.capacity() + step.sources[0].scalars.size() + step.sink->scalars.size());
    statement.numbers.emplace_back(DType::UIndex, step.sources[0].space.extent);
    for (const FusedProgram* program : {step.sources.data(), &step.sink.value()}) describe(*program, form, statement);
    for (const FusedProgram* program : {step.sources.data(), &step.sink.value()}) {
      for (const Param& scalar : program->scalars_for(slots_)) statement.numbers.push_back(scalar.number());
    }
    statement.form =
        std::ranges::find_if(forms_, [&](const StatementForm& known) { return known.matches(form); }) - forms_.begin();
    if (statement.form == forms_.size()) {
      if (forms_.size() == most_forms || !has_bindings_for(form)) return memory_.undo_last(), false;
      form.number_types = map_list(statement.numbers, [](Scalar number) { return number.type; });
      forms_.push_back(std::move(form));
    }
    statements_.push_back(std::move(statement));
    return true;
  }

  std::uint32_t threads() const {
    if (stream_.device().properties().kind == DeviceKind::Cpu) return 1;
    const auto is_tiny = [](const Statement& statement) { return statement.numbers[0].bits <= 32; };
    return std::ranges::all_of(statements_, is_tiny) ? 32 : std::min(target_.max_workgroup_size, 512U);
  }

  bool is_short() const {
    std::size_t numbers = 0;
    for (const Statement& statement : statements_) numbers += statement.numbers.size();
    return statements_.size() <= most_unrolled_statements && numbers <= most_unrolled_numbers;
  }

  // A short batch is a kernel for each order of its statements, and a program that mixes them would compile without
  // end. So once an array has been written many times, a new order runs as separate launches until it has proved
  // common.
  bool is_worth_compiling() const {
    static auto& sightings = *new std::unordered_map<Digest, unsigned, Digest::Hash>();
    Digest order;
    for (const Statement& statement : statements_) order.add(forms_[statement.form].key);
    if (sightings.size() == most_remembered_orders) sightings.clear();
    unsigned& seen = sightings[order];
    const auto is_fresh_form = [](const StatementForm& form) {
      return form.memory.back().range().allocation->writes < most_fresh_writes;
    };
    const bool is_fresh = std::ranges::all_of(forms_, is_fresh_form);
    seen = is_fresh ? least_common_sightings : std::min(seen + 1, least_common_sightings);
    return seen == least_common_sightings;
  }

  void launch() { is_short() ? launch_unrolled() : launch_from_table(); }

  void launch_unrolled() {
    const std::uint32_t width = threads();
    KernelCall call("small_steps");
    const auto arguments = map_list(statements_, [&](const Statement& statement) {
      const auto own = map_list(statement.numbers, [](Scalar number) { return Param(number); });
      call.with(forms_[statement.form].key.low, forms_[statement.form].key.high, forms_[statement.form].memory, own);
      return own;
    });
    call.launch(stream_, 1, {width}, [&] {
      for (std::size_t k = 0; k < statements_.size(); ++k) {
        if (k != 0) barrier();
        emit_statement(forms_[statements_[k].form],
                       map_list(arguments[k], [](const Param& number) { return number.get(); }), width);
      }
    });
  }

  /// A row for each statement: the label of its form, and then its numbers.
  Buffer<std::uint32_t> upload_table(const std::vector<std::uint32_t>& labels, std::uint32_t row_words) const {
    std::vector<std::uint32_t> words;
    words.reserve(statements_.size() * row_words);
    for (const Statement& statement : statements_) {
      const std::size_t end = words.size() + row_words;
      words.push_back(labels[statement.form]);
      for (const Scalar number : statement.numbers) {
        for (unsigned k = 0; k < words_of(number.type); ++k)
          words.push_back(static_cast<std::uint32_t>(number.bits >> (32 * k)));
      }
      words.resize(end);
    }
    return stream_.upload(words);
  }

  void launch_from_table() {
    // In the order of their keys, so that it does not matter at which of a loop's statements the batch starts.
    auto order = make_list(forms_.size(), [](unsigned k) { return k; });
    std::ranges::sort(order, {}, [&](unsigned k) { return std::pair(forms_[k].key.low, k); });
    std::vector<std::uint32_t> labels(forms_.size());
    std::uint32_t row_words = 0;
    KernelCall call("small_steps");
    for (std::uint32_t label = 0; label < order.size(); ++label) {
      const StatementForm& form = forms_[order[label]];
      labels[order[label]] = label;
      std::uint32_t words = 1;
      for (const DType type : form.number_types) words += words_of(type);
      row_words = std::max(row_words, words);
      call.with(form.key.low, form.key.high, form.memory);
    }
    const Buffer<std::uint32_t> table = upload_table(labels, row_words);
    const Param end(static_cast<std::uint32_t>(table.size()));
    const std::uint32_t width = threads();
    call.with(table, end).launch(stream_, 1, {width}, [&] {
      const InOut<std::uint32_t> words = table.view().unchecked();
      for_({0U, end.get(), row_words}, [&](const Value<>& row) {
        const Value<> label = words[row];
        for (std::uint32_t k = 0; k < order.size(); ++k) {
          if_(label == k, [&] {
            std::uint32_t next = 1;
            const Tuple numbers = map_list(forms_[order[k]].number_types, [&](DType type) -> Value<> {
              const Tuple own = make_list(words_of(type), [&](unsigned) -> Value<> { return words[row + next++]; });
              return cast(unpack_words(own, stored_as(type), 1)[0], type);
            });
            emit_statement(forms_[order[k]], numbers, width);
          });
        }
        barrier();
      });
    });
  }

  std::span<const Step> steps_;
  const Slots& slots_;
  Stream& stream_;
  const Target& target_;
  BufferAssignment memory_;
  std::map<std::pair<DType, bool>, Buffer<>> scratch_;  ///< What is left of each.
  std::vector<StatementForm> forms_;
  std::vector<Statement> statements_;
};

}  // namespace

std::size_t run_batch(std::span<const Step> steps, const Slots& slots, Stream& stream) {
  return Batch(steps, slots, stream).run();
}

}  // namespace treadle::lazy
