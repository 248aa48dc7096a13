#include "array/eager/statement_kernel.hpp"

#include "array/schedule/program.hpp"
#include "base/lists.hpp"
#include "treadle/lang/control.hpp"
#include "treadle/lang/threads.hpp"

namespace treadle::lazy::eager {
namespace {

using Word = Value<std::uint32_t>;

class StatementEmitter {
 public:
  StatementEmitter(const Buffer<std::uint32_t>& table, const Buffer<>& all_memory, std::uint32_t threads)
      : words_(table.view().unchecked()),
        all_memory_(all_memory),
        threads_(threads),
        scratch_(Shared<std::uint64_t>(threads * Row::Lanes::most_folded_values).unchecked()) {}

  void emit_all(std::span<const StatementForm* const> forms) const {
    const Word end = words_[0];
    Var<std::uint32_t> next(first_statement_word);
    while_([&] { return next < end; },
           [&] {
             const Word start = next;
             const Word header = words_[start];
             emit_choice(forms, 0, header & 0xffffU, start);
             barrier();
             next = start + (header >> 16);
           });
  }

 private:
  void emit_choice(std::span<const StatementForm* const> forms, std::uint32_t first_label, const Word& label,
                   const Word& start) const {
    if (forms.size() == 1) return emit_statement(*forms[0], start);
    const auto half = static_cast<std::uint32_t>(forms.size() / 2);
    if_(label < first_label + half, [&] { emit_choice(forms.first(half), first_label, label, start); }).else_([&] {
      emit_choice(forms.subspan(half), first_label + half, label, start);
    });
  }

  void emit_statement(const StatementForm& form, const Word& start) const {
    std::uint32_t taken = 1;
    const auto take = [&](unsigned = 0) -> Word { return words_[start + taken++]; };
    const auto take_stride = [&](unsigned) -> Value<> {
      return cast<std::uint64_t>(cast<std::int64_t>(bitcast(take(), DType::I32)));
    };
    const Word lane_bits = take();
    const Word rows = take();
    const std::vector<Word> sides = make_list(form.axes - 1, take);
    std::vector<Row::Operand> origins;
    std::vector<Tuple> strides;
    for (const ItemType type : form.operands) {
      const Value<std::uint64_t> low = cast<std::uint64_t>(take());
      const Value<std::uint64_t> first = low | cast<std::uint64_t>(take()) << 32;
      strides.push_back(make_list(form.axes, take_stride));
      origins.push_back({all_memory_.reinterpret(accessed_type(type)).view(), type, first, strides.back().back()});
    }
    const Word thread = local_index();
    const Word lanes = Word(1U) << lane_bits;
    for_({0U, rows, Word(threads_) >> lane_bits}, [&](const Value<>& first_row) {
      Word rest = first_row + (thread >> lane_bits);
      const Value<bool> has_row = rest < rows;
      std::vector<Row::Operand> operands;
      const auto coordinates = make_list(form.axes - 1, [&](unsigned inward) -> Value<> {
        const std::size_t axis = form.axes - 2 - inward;
        if (axis == 0) return cast<std::uint64_t>(rest);
        const Word inner = std::exchange(rest, rest / sides[axis - 1]);
        return cast<std::uint64_t>(inner - rest * sides[axis - 1]);
      });
      for (std::size_t k = 0; k < origins.size(); ++k) {
        Value<std::uint64_t> first = origins[k].first;
        for (std::size_t inward = 0; inward < coordinates.size(); ++inward) {
          first = first + coordinates[inward] * strides[k][form.axes - 2 - inward];
        }
        operands.push_back({origins[k].memory, origins[k].type, first, origins[k].step});
      }
      form.body(Row(cast<UIndex>(select(has_row, sides.back(), 0U)), std::move(operands),
                    Row::Lanes{cast<UIndex>(lanes), cast<UIndex>(thread & (lanes - 1)), has_row, scratch_, threads_}));
    });
  }

  InOut<std::uint32_t> words_;
  const Buffer<>& all_memory_;
  std::uint32_t threads_;
  InOut<std::uint64_t> scratch_;
};

}  // namespace

Kernel statement_kernel(std::span<const StatementForm* const> forms, const Buffer<std::uint32_t>& table,
                        const Buffer<>& all_memory, std::uint32_t threads) {
  return {{}, "statements", Workgroup{threads}, [&] { StatementEmitter(table, all_memory, threads).emit_all(forms); }};
}

}  // namespace treadle::lazy::eager
