#include "text/samples.hpp"

namespace text_samples {
namespace {

using Word = std::uint32_t;

void arguments(const td::Out<Point>& to, const td::In<Point>& from, const td::TensorIn<std::int16_t, 2>& tensor,
               const td::Value<std::int64_t>& scale, const td::InOut<td::Half>& halves, const td::Value<bool>& flag) {
  const auto i = td::global_index();
  td::if_(!flag || i >= td::extents().y, [] { td::return_(); });
  to.store(i, from[i]);
  const auto product = td::cast<std::int64_t>(tensor[tensor.coordinates(i)]) * scale;
  halves.store(i, halves[i] + td::cast<td::Half>(product));
  td::print("{{{}}} \x01\xff", product);
}

void collectives(const td::InOut<Word>& words, const td::InOut<float>& sums) {
  const td::Shared<Word> shared(64);
  const td::Local<std::uint8_t> local(4);
  const td::Table<std::int8_t> table({-128, 0, 127});
  const auto thread = td::local_index();
  local.store(thread % 4, td::cast<std::uint8_t>(table[thread]));
  shared.store(thread, words[thread] / td::cast<Word>(local[1]));
  td::barrier();
  td::Var<Word> total(td::subgroup_shuffle(shared[63 - thread], 1U));
  td::for_({0, 3, 1, td::Unroll::Always}, [&](const td::Value<Word>& k) {
    total += td::subgroup_ballot(total.get() > k).count() + td::subgroup_match(total.get(), 2).first();
  });
  td::while_([&] { return total.get() > 9; }, [&] { total = total.get() >> 1; });
  td::check(total.get() != 7, "seven");
  words.atomic_max(0, total.get());
  sums.atomic_add(0, td::sqrt(td::cast<float>(total.get())));
}

void matrices(const td::Out<float>& out, const td::In<td::Half>& in) {
  const td::Shared<td::Half> tile(256);
  td::copy_async(tile, td::local_index() * 8, in, td::local_index() * 8);
  td::commit_copies();
  td::wait_for_copies(0);
  td::shared_barrier();
  const auto factor = td::Matrix::load(tile.unchecked(), {0, 16});
  td::multiply_add(factor, factor, td::Matrix::fill(td::DType::F32, 0)).store(out, {0, 16});
}

}  // namespace

std::vector<td::Kernel> kernels() {
  return {td::Kernel::load(version1_path), td::Kernel("arguments", td::Workgroup::of_shape(8, 4, 2), arguments),
          td::Kernel("collectives", {.threads = 64, .items = 128, .residents = 2}, collectives),
          td::Kernel("matrices", {32}, matrices)};
}

}  // namespace text_samples
