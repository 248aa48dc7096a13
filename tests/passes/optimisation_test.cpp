// Each test looks at the IR that a pass leaves. That the optimised code is right is the job of the language's tests.
#include <algorithm>

#include "passes/passes.hpp"
#include "support/checks.hpp"
#include "support/devices.hpp"

namespace optimisation_test {
namespace {

using enum td::ir::Op;
using Word = td::Value<std::uint32_t>;
using Reads = const td::In<std::uint32_t>&;
using Writes = const td::Out<std::uint32_t>&;

/// All of its threads run, so that the code has no test of the count.
td::ir::Function traced(const std::function<void(Reads, Writes)>& body) {
  return td::Kernel("test", {.items = 256}, body).code();
}

/// For an input, an output and the error word, each in a binding of its own.
td::ir::Function lowered(const std::function<void(Reads, Writes)>& body, const td::Target& target = {},
                         const td::Variant::Buffer& input = {}) {
  const td::Variant variant = {
      .buffers = {input, {.first_binding = 1}, {.first_binding = 2}}, .bindings = {0, 1, 2}, .count_type = {}};
  return td::lower(traced(body), target, variant);
}

std::ptrdiff_t count(const td::ir::Function& function, td::ir::Op op) {
  return std::ranges::count(function.nodes, op, &td::ir::Node::op);
}

std::ptrdiff_t checked_accesses(const td::ir::Function& function) {
  return std::ranges::count_if(function.nodes, [](const td::ir::Node& node) {
    return td::ir::is_access(node.op) && node.bounds == td::Bounds::Checked;
  });
}

const td::ir::Node& stored(const td::ir::Function& function) {
  return function[std::ranges::find(function.nodes, Store, &td::ir::Node::op)->operands[1]];
}

TEST(Simplify, FoldsConstantsThroughVariablesAndBranches) {
  const auto code = td::passes::simplify(traced([](Reads in, Writes out) {
    td::Var<std::uint32_t> value(6);
    td::if_(value * 7 == 42, [&] { value += 1; }).else_([&] { value = in[0]; });
    out.store(0, value << 1);
  }));
  EXPECT_EQ(count(code, If), 0);
  EXPECT_EQ(stored(code).op, Constant);
  EXPECT_EQ(stored(code).immediate, 14);
}

TEST(Simplify, AppliesIntegerIdentities) {
  EXPECT_EQ(stored(lowered([](Reads in, Writes out) { out.store(0, ~~((in[0] + 0) * 1) & 0xffffffff); })).op, Load);
  EXPECT_EQ(stored(lowered([](Reads in, Writes out) { out.store(0, in[0] / 8); })).op, ShiftRight);
  EXPECT_EQ(stored(lowered([](Reads in, Writes out) { out.store(0, in[0] % 8); })).op, And);
}

TEST(Simplify, DecidesComparisonsFromRanges) {
  const auto below = [](std::uint32_t limit) {
    return lowered([=](Reads, Writes out) { td::if_(td::local_index() * 2 < limit, [&] { out.store(0, 1); }); });
  };
  EXPECT_EQ(count(below(511), If), 0);
  EXPECT_EQ(count(below(510), If), 1);
}

TEST(Simplify, LeavesFloatArithmeticAsWritten) {
  const auto code = lowered([](Reads in, Writes out) {
    const td::Value<float> x = td::bitcast<float>(in[0]);
    out.store(0, td::bitcast<std::uint32_t>(((x + 0) + 1 + 2) * 0));
  });
  EXPECT_EQ(count(code, Add), 3);
  EXPECT_EQ(count(code, Multiply), 1);
}

TEST(CommonSubexpressions, MergesRepeatedArithmeticAndLoads) {
  const auto body = [](Reads in, Writes out) {
    out.store(0, in[0] * in[1]);
    out.store(1, in[1] * in[0]);
  };
  EXPECT_EQ(count(lowered(body), Load), 2);
  EXPECT_EQ(count(lowered(body), Multiply), 1);
  EXPECT_EQ(count(lowered(body, {}, {.aliased = true}), Load), 4) << "the store may change what is loaded";
}

TEST(DeadCode, RemovesWhatNoEffectNeeds) {
  auto code = traced([](Reads in, Writes out) {
    td::Var<std::uint32_t> unread(0);
    td::for_(0, in[0], [&](const Word& k) { unread += td::Shared<std::uint32_t>(8)[k]; });
    out.store(0, 1);
    td::barrier();
  });
  td::passes::remove_dead_code(code);
  td::ir::verify(code);
  EXPECT_EQ(count(code, For) + count(code, Variable) + count(code, Load), 0);
  EXPECT_EQ(count(code, Store) + count(code, Barrier), 2);
  EXPECT_EQ(code.memories.size(), 1);
}

TEST(Unroll, FollowsTheSizeAndTheWish) {
  const auto stores = [](std::uint32_t turns, td::Unroll wish) {
    return count(
        lowered([=](Reads, Writes out) { td::for_({0, turns, 1, wish}, [&](const Word& k) { out.store(k, k); }); }),
        Store);
  };
  EXPECT_EQ(stores(8, td::Unroll::IfSmall), 8);
  EXPECT_EQ(stores(500, td::Unroll::IfSmall), 1);
  EXPECT_EQ(stores(500, td::Unroll::Always), 500);
  EXPECT_EQ(stores(8, td::Unroll::Never), 1);
  EXPECT_TRUE(
      support::throws<td::KernelError>("let the loop stay rolled", [&] { stores(1 << 20, td::Unroll::Always); }));
}

TEST(Unroll, ReachesALoopWhoseBoundIsAnOuterCounter) {
  const auto code = lowered([](Reads, Writes out) {
    td::for_(0, 4, [&](const Word& row) { td::for_(0, row, [&](const Word& k) { out.store(4 * row + k, k); }); });
  });
  EXPECT_EQ(count(code, For), 0);
  EXPECT_EQ(count(code, Store), 6);
}

TEST(BoundsChecks, GoWhereAConditionOrARangeProvesThem) {
  const auto code = lowered([](Reads in, Writes out) {
    const auto i = td::global_index();
    td::if_(i >= out.size(), [] { td::return_(); });
    td::Var<std::uint32_t> sum(td::Table<std::uint32_t>({1, 2, 3, 4})[i % 4]);
    td::for_(0, in.size(), [&](const td::Value<td::Index>& k) { sum += in[k]; });
    out.store(i, sum);
  });
  EXPECT_EQ(checked_accesses(code), 0) << td::ir::to_text(code);
}

TEST(BoundsChecks, StayWhereTheProofFallsShort) {
  const auto code = lowered([](Reads in, Writes out) {
    const auto i = td::global_index();
    td::if_(i < in.size(), [&] { out.store(i, in[i + 1] + td::Table<std::uint32_t>({1, 2, 3, 4})[i % 5]); }).else_([&] {
      out.store(0, in[i]);
    });
  });
  EXPECT_EQ(checked_accesses(code), 5) << td::ir::to_text(code);
}

TEST(ShapeAccesses, AnAlignedRunIsOneLoadOnAGpu) {
  const auto body = [](Reads in, Writes out) {
    out.store(0, td::horizontal_sum(in.unchecked().load_run(4 * td::global_index(), 4)));
  };
  for (const td::Dialect dialect : {td::Dialect::Cuda, td::Dialect::Wgsl}) {
    EXPECT_EQ(count(lowered(body, {.dialect = dialect}), Load), 1);
    EXPECT_EQ(count(lowered(body, {.dialect = dialect}, {.aligned = false}), Load), 4);
  }
}

TEST(Lowering, DropsAShuffleFromTheOwnLaneWhereAWordCanStayOpaque) {
  const auto body = [](Reads in, Writes out) {
    out.store(td::global_index(), td::subgroup_shuffle(in[td::global_index()], td::subgroup_lane()));
  };
  const auto on_cuda = lowered(body, {.dialect = td::Dialect::Cuda, .subgroup_size = 32});
  EXPECT_EQ(count(on_cuda, Shuffle), 0);
  EXPECT_EQ(count(on_cuda, Opaque), 1);
  EXPECT_EQ(count(lowered(body, {.dialect = td::Dialect::Spirv, .subgroup_size = 32}), Shuffle), 1);
}

TEST(Lowering, LeavesOnlyWordsForStandardWgsl) {
  const auto code = lowered(
      [](Reads in, Writes out) {
        const auto narrow = td::cast<td::Half>(td::cast<std::int8_t>(in[0]) * 3) + 1;
        out.store(0, td::cast<std::uint32_t>(td::cast<std::int64_t>(narrow) / td::cast<std::int64_t>(in[1])));
      },
      {.dialect = td::Dialect::StandardWgsl, .has_f64 = false, .has_i64 = false});
  EXPECT_FALSE(
      code.any_node([](const td::ir::Node& n) { return n.type != td::DType::Bool && td::size_of(n.type) != 4; }));
}

TEST(Lowering, LetsNoParameterReachADriverThatWouldCompileItIn) {
  const auto code = lowered([](Reads in, Writes out) { td::if_(in.size() > 5, [&] { out.store(0, in[1]); }); },
                            {.dialect = td::Dialect::Wgsl, .quirks = {.compiles_parameters_in = true}});
  const auto is_parameter = [&](td::ir::Id id) { return code[id].op == Parameter; };
  ASSERT_GT(count(code, Parameter), 0);
  for (const td::ir::Node& node : code.nodes) {
    if (std::ranges::none_of(node.operands, is_parameter)) continue;
    ASSERT_EQ(node.op, Add);
    EXPECT_EQ(code[code[node.operands[1]].operands.at(0)].op, DispatchSize);
  }
}

TEST(Lowering, TurnsBarriersIntoThreadLoopsForTheCpu) {
  const auto code = lowered(
      [](Reads in, Writes out) {
        const td::Shared<std::uint32_t> shared(256);
        shared.store(td::local_index(), in[td::global_index()]);
        td::barrier();
        out.store(td::global_index(), shared[255 - td::local_index()]);
      },
      {.dialect = td::Dialect::C});
  EXPECT_EQ(count(code, Barrier), 0);
  EXPECT_EQ(count(code, For), 2);
}

TEST(Verifier, RefusesDamagedCode) {
  const td::ir::Function sound = traced([](Reads in, Writes out) { out.store(0, in[0] + 1); });
  const auto refuses = [&](const std::string& words, const std::function<void(td::ir::Node&)>& damage) {
    td::ir::Function code = sound;
    damage(*std::ranges::find(code.nodes, Add, &td::ir::Node::op));
    return support::throws<td::KernelError>(words, [&] { td::ir::verify(code); });
  };
  EXPECT_TRUE(refuses("takes 2 operands, not 1", [](td::ir::Node& add) { add.operands.pop_back(); }));
  EXPECT_TRUE(refuses("wrong type", [](td::ir::Node& add) { add.type = td::DType::F32; }));
  EXPECT_TRUE(refuses("does not exist", [](td::ir::Node& add) { add.operands[0] = 1000; }));
  EXPECT_TRUE(refuses("not in scope", [](td::ir::Node& add) { add.operands[0] = add.operands[1] + 1; }));
}

TEST(LoopInvariants, LeaveAsManyLoopsAsTheyCanButNoBranch) {
  const auto code = lowered([](Reads in, Writes out) {
    const Word x = in[0];
    td::for_(0, x, [&](const Word& row) {
      td::for_(0, x, [&](const Word& column) {
        out.store(column, (x * x) ^ (row - x));
        td::if_(column == row, [&] { out.store(0, x / 3); });
      });
    });
  });
  std::vector<td::ir::Op> order;
  for (const td::ir::Node& node : code.nodes) {
    if (std::ranges::count(std::array{Multiply, For, Subtract, Xor, If, Divide}, node.op) != 0)
      order.push_back(node.op);
  }
  EXPECT_EQ(order, (std::vector{Multiply, For, Subtract, Xor, For, If, Divide}));
}

/// Passes the items through an array of u32 and then one of f32, each time reversed.
void reverse_twice(Reads in, Writes out, std::uint64_t items, const td::Body& between) {
  const td::Shared<std::uint32_t> first(items);
  const td::Shared<float> second(items);
  first.store(td::local_index(), in[td::local_index()]);
  td::barrier();
  const Word passed = first[255 - td::local_index()];
  between();
  second.store(td::local_index(), td::cast<float>(passed));
  td::barrier();
  out.store(td::local_index(), td::cast<std::uint32_t>(second[255 - td::local_index()]));
}

TEST(SharedMemory, IsReusedOnlyAcrossABarrierThatAlwaysRuns) {
  const auto bytes = [](const std::function<void(Reads, Writes)>& body) {
    return td::ir::bytes_in(lowered(body, {.dialect = td::Dialect::Cuda}), td::ir::Space::Shared);
  };
  const td::Body meet = [] { td::barrier(); };
  EXPECT_EQ(bytes([&](Reads in, Writes out) { reverse_twice(in, out, 256, meet); }), 1024);
  EXPECT_EQ(bytes([&](Reads in, Writes out) { reverse_twice(in, out, 256, [] {}); }), 2048);
  EXPECT_EQ(bytes([&](Reads in, Writes out) { reverse_twice(in, out, 256, [&] { td::if_(in[0] == 1, meet); }); }),
            2048);
  EXPECT_EQ(
      bytes([&](Reads in, Writes out) { td::for_(0, in[0], [&](const Word&) { reverse_twice(in, out, 256, meet); }); }),
      2048);
}

DEVICE_SUITE(SharedReuse);

TEST_P(SharedReuse, LetsTwoArraysEachTakeAllOfTheMemory) {
  const td::Kernel kernel(
      "twice", [&](Reads in, Writes out) { reverse_twice(in, out, target.shared_bytes / 4, [] { td::barrier(); }); });
  std::vector<std::uint32_t> items = support::random_items<std::uint32_t>(256);
  for (std::uint32_t& item : items) item >>= 8;
  const td::Buffer<std::uint32_t> out(device, 256);
  stream.launch(kernel, {stream.upload(std::vector{256U}), 256}, stream.upload(items), out);
  EXPECT_EQ(stream.download(out), items);
}

TEST(Passes, ShowTheCodeAfterEach) {
  std::vector<std::pair<std::string, std::string>> dumps;
  td::Stream stream(td::Device("cpu", {.on_pass = [&](std::string_view pass, const td::ir::Function& code) {
                                 dumps.emplace_back(pass, td::ir::to_text(code));
                               }}));
  stream.launch(td::Kernel("folds", {1}, [](Writes out) { out.store(0, Word(6) * 7); }), 1,
                td::Buffer<std::uint32_t>(stream.device(), 1));
  ASSERT_GT(dumps.size(), 20);
  EXPECT_EQ(dumps.front().first, "tracing");
  EXPECT_EQ(dumps.front().second.find("42"), std::string::npos);
  EXPECT_NE(dumps.back().second.find("42"), std::string::npos);
}

}  // namespace
}  // namespace optimisation_test
