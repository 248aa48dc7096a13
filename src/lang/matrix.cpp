#include "treadle/lang/matrix.hpp"

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/rules.hpp"
#include "lang/indexing.hpp"
#include "lang/matrix_layout.hpp"

namespace treadle {
namespace {

using lang::matrix_items;

void require_matrix_of(DType type, const Where& where) {
  const std::uint32_t threads = Trace::current(where).function.workgroup_size;
  if (threads % team_size != 0) {
    ir::reject(where, concat("a Matrix needs a workgroup of whole teams of ", team_size, " threads, not ", threads));
  }
  if (!is_float(type)) ir::reject(where, concat("a Matrix holds floats, not ", name_of(type)));
}

Value<> index_of_item(unsigned item, const MatrixRuns& runs, bool row_major) {
  const Value<std::uint32_t> line = row_major ? lang::matrix_row(item) : lang::matrix_column(item);
  const Value<std::uint32_t> along = row_major ? lang::matrix_column(item) : lang::matrix_row(item);
  const Value<> first = runs(line, along & 8);
  return first + cast(along % 8, first.type());
}

MatrixRuns runs_of(const lang::MemoryRef& memory, const MatrixPlace& place) {
  return [first = lang::index_into(memory, place.first, 1), stride = lang::index_into(memory, place.stride, 1)](
             const Value<>& line, const Value<>& offset) { return first + stride * line + offset; };
}

}  // namespace

Tuple lang::load_matrix_items(const In<>& from, const MatrixRuns& runs, bool row_major, bool as_right_factor,
                              const Where& where) {
  Trace& trace = Trace::current(where);
  const lang::MemoryRef& memory = from.memory();
  if (memory.trace != trace.serial() || trace.function.memories[memory.memory].space != ir::Space::Shared ||
      size_of(from.type()) != 2 || memory.bounds != Bounds::Unchecked) {
    return make_list(matrix_items, [&](unsigned k) { return from[{index_of_item(k, runs, row_major), where}]; });
  }
  return unpack_words(load_matrix_words(from, runs, row_major, as_right_factor, where), from.type(), matrix_items);
}

Tuple lang::load_matrix_words(const In<>& from, const MatrixRuns& runs, bool row_major, bool as_right_factor,
                              const Where& where) {
  const lang::MemoryRef& memory = from.memory();
  // A tensor core takes a right factor's words 0 and 2 from neighbouring registers, so its quarters go across first.
  const Value<std::uint32_t> quick = local_index() & 8;
  const Value<std::uint32_t> slow = (local_index() & 16) / 2;
  const bool lines_first = row_major != as_right_factor;
  const Value<> run = runs((lines_first ? quick : slow) + local_index() % 8, lines_first ? slow : quick);
  Tuple words = Trace::current(where).emit_lanes({.op = row_major ? ir::Op::MatrixLoad : ir::Op::MatrixLoadTransposed,
                                                  .lanes = 4,
                                                  .bounds = Bounds::Unchecked,
                                                  .immediate = memory.memory,
                                                  .where = where},
                                                 {lang::index_into(memory, {run, where}, 1)});
  if (as_right_factor) std::swap(words[1], words[2]);
  return words;
}

Tuple lang::multiply_matrix_words(DType factors, const Tuple& words, const Tuple& c, const Where& where) {
  const ir::Node product = {.op = ir::Op::MatrixProduct,
                            .type = c[0].type(),
                            .lanes = matrix_items,
                            .immediate = static_cast<std::uint64_t>(factors),
                            .where = where};
  return Trace::current(where).emit_lanes(product, joined(words, c));
}

Value<std::uint32_t> team_index(const Where& where) { return local_index(where) / team_size; }

Matrix Matrix::fill(DType type, const Operand& value) {
  require_matrix_of(type, value.where);
  const Tuple items(matrix_items, value.as(type));
  return {items, items};
}

Matrix Matrix::load(const In<>& from, const MatrixPlace& place) {
  return load(from, place.layout, runs_of(from.memory(), place), place.first.where);
}

// Both forms are traced, and the one that is not used is dead code.
Matrix Matrix::load(const In<>& from, Layout layout, const MatrixRuns& runs, const Where& where) {
  require_matrix_of(from.type(), where);
  const bool row_major = layout == Layout::RowMajor;
  return {lang::load_matrix_items(from, runs, row_major, false, where),
          lang::load_matrix_items(from, runs, !row_major, true, where)};
}

void Matrix::store(const Out<>& to, const MatrixPlace& place) const {
  const MatrixRuns runs = runs_of(to.memory(), place);
  const bool row_major = place.layout == Layout::RowMajor;
  const unsigned run = row_major && to.memory().bounds == Bounds::Unchecked ? 2 : 1;
  for (unsigned k = 0; k < matrix_items; k += run) {
    to.store_run({index_of_item(k, runs, row_major), place.first.where}, Vector<>(sublist(items_, k, run)));
  }
}

Matrix Matrix::map(const std::function<Value<>(const Value<>&)>& function) const {
  return {map_list(items_, function), map_list(transposed_, function)};
}

Matrix Matrix::cast(DType type) const {
  return map([&](const Value<>& item) { return treadle::cast(item, type); });
}

void Matrix::for_each(const Visitor& visit) const {
  for (unsigned k = 0; k < matrix_items; ++k) visit(lang::matrix_row(k), lang::matrix_column(k), items_[k]);
}

Matrix multiply_add(const Matrix& a, const Matrix& b, const Matrix& c, const Where& where) {
  if (a.type() != b.type() || !is_float(a.type()) || size_of(a.type()) != 2 || c.type() != DType::F32) {
    ir::reject(where, concat("multiply_add: takes two matrices of f16 or of bf16 and one of f32, not ",
                             name_of(a.type()), ", ", name_of(b.type()), " and ", name_of(c.type())));
  }
  if (b.transposed_.empty()) {
    ir::reject(where, "multiply_add: the right factor comes from a product or a MatrixVar; store it and load it again");
  }
  return {lang::multiply_matrix_words(a.type(), pack_words(joined(a.items_, b.transposed_)), c.items_, where), {}};
}

}  // namespace treadle
