#include "treadle/lang/async_copy.hpp"

#include "base/text.hpp"
#include "ir/rules.hpp"
#include "lang/indexing.hpp"

namespace treadle {

void copy_async(const Out<>& to, const Operand& to_first, const In<>& from, const Operand& from_first) {
  const Where& where = to_first.where;
  if (to.type() != from.type()) {
    ir::reject(where, concat("copy_async: from ", name_of(from.type()), " to ", name_of(to.type())));
  }
  const unsigned run = 16 / size_of(to.type());
  const Value<> origin = lang::index_into(from.memory(), from_first, run);
  const Value<> target = lang::index_into(to.memory(), to_first, run);
  Trace& trace = Trace::current(where);
  const auto space_of = [&](const lang::MemoryRef& memory) { return trace.function.memories[memory.memory].space; };
  if (space_of(from.memory()) != ir::Space::Buffer || space_of(to.memory()) != ir::Space::Shared) {
    ir::reject(where, "copy_async: copies from a buffer to a Shared array, which is its first argument");
  }
  const auto access = [&](ir::Op op, DType type, const lang::MemoryRef& memory, const Tuple& operands) {
    return trace.emit({.op = op, .type = type, .bounds = Bounds::Unchecked, .immediate = memory.memory, .where = where},
                      operands);
  };
  const auto start = [&] {
    const Value<> address = access(ir::Op::Address, DType::U64, from.memory(), {origin});
    const Value<> bytes =
        from.memory().bounds == Bounds::Unchecked
            ? Value<>(16U)
            : cast<std::uint32_t>(minimum(from.size<UIndex>() - minimum(origin, from.size<UIndex>()), run)) *
                  size_of(from.type());
    access(ir::Op::AsyncCopy, DType::U32, to.memory(), {target, address, bytes});
  };
  if (to.memory().bounds == Bounds::Unchecked) return start();
  if_(target / run < to.size<UIndex>() / run, start).else_([&] {
    // This store is out of range and so is dropped too, but the checker sees it.
    if (to.memory().bounds == Bounds::Checked) to.store({target + (run - 1), where}, cast(0, to.type()));
  });
}

void commit_copies(const Where& where) { Trace::current(where).emit({.op = ir::Op::CommitCopies, .where = where}); }

void wait_for_copies(unsigned pending, const Where& where) {
  Trace::current(where).emit({.op = ir::Op::WaitForCopies, .immediate = pending, .where = where});
}

}  // namespace treadle
