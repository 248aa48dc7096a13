#include "algorithms/linalg/product_factor.hpp"

#include "base/lists.hpp"

namespace treadle::linalg {

Factor::Factor(const Form& form) : form(form), lines_(Param::uindex(form.lines)), depth_(Param::uindex(form.depth)) {}

void Factor::add_to(KernelCall& call) const { call.with(form.type, form.parts, form.along_depth, lines_, depth_); }

// Loads past the depth repeat its last run, so that none is in a branch.
void Factor::copy_run(const Out<>& to, const Word& target, const Cursor& start, const Position& line,
                      const Position& inner) const {
  const unsigned length = form.along_depth ? run(8) : 1;
  Tuple items;
  for (unsigned k = 0; k < 8; k += length) {
    for (const Item& item : load(locate(start, line, minimum(inner + k, depth() - length)), 0, length))
      items.push_back(cast(select(inner + k < depth(), item[0], 0), form.type));
  }
  to.store_run(target, Vector<>(items));
}

void Factor::for_each(const Cursor& start, const Block& block, const Visitor& visit) const {
  const auto give = [&](const Position& line, const Position& inner) {
    visit(line, inner, load(locate(start, block.first_line + line, block.first), inner, 1)[0]);
  };
  if (form.along_depth) {
    for_(0, block.lines,
         [&](const Position& line) { for_(0, block.depth, [&](const Position& k) { give(line, k); }); });
  } else {
    for_(0, block.depth,
         [&](const Position& k) { for_(0, block.lines, [&](const Position& line) { give(line, k); }); });
  }
}

StoredFactor::StoredFactor(const Matrices& lines)
    : Factor({lines.items.type(), lines.parts(), lines.count(), lines.rows, lines.columns,
              std::abs(lines.column_stride) <= std::abs(lines.row_stride)}),
      matrices_(lines),
      items_(lines) {}

void StoredFactor::add_to(KernelCall& call) const {
  Factor::add_to(call);
  call.with(items_);
}

unsigned StoredFactor::run(unsigned wanted) const {
  return has_runs(form.along_depth ? matrices_ : matrices_.transposed(), wanted) ? wanted : 1;
}

Cursor StoredFactor::start(const Position& matrix, const Position& first) const {
  return {items_.start(matrix) + items_.step(0, first)};
}

Cursor StoredFactor::locate(const Cursor& start, const Position& line, const Position& inner) const {
  return {start[0] + items_.step(line, inner)};
}

std::vector<Item> StoredFactor::load(const Cursor& at, const Position& further, unsigned run) const {
  return items_.load_run(at[0] + items_.step(0, further), run);
}

}  // namespace treadle::linalg
