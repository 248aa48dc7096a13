#include "lang/per_thread.hpp"

namespace control_test {
namespace {

using namespace per_thread;
using Counter = td::Var<std::uint32_t>;

DEVICE_SUITE(Control);

TEST_P(Control, BranchesNestAndCarryValuesOutInVars) {
  const auto rows = run(stream, 100, 32, [](const Word& i, const Emit& emit) {
    Counter kind(7);
    const Word before = kind;
    td::if_(i % 2 == 0, [&] { td::if_(i % 3 == 0, [&] { kind = 1; }).else_([&] { kind *= i; }); }).else_([&] {
      td::if_(i > 50, [&] { kind -= 9; });
    });
    emit(kind);
    emit(before);
  });
  EXPECT_TRUE(agree(rows, [](std::uint32_t i) -> Words {
    if (i % 2 == 0) return {i % 3 == 0 ? 1 : 7 * i, 7};
    return {i > 50 ? 7U - 9 : 7, 7};
  }));
}

TEST_P(Control, BreakAndContinueLeaveTheInnermostLoop) {
  const auto rows = run(stream, 40, 32, [](const Word& i, const Emit& emit) {
    Counter hash(0);
    td::for_({1, i, 3}, [&](const Word& outer) {
      td::if_(outer % 4 == 0, [] { td::continue_(); });
      td::for_(0, 9, [&](const Word& inner) {
        td::if_(inner == i % 5, [] { td::continue_(); });
        td::if_(inner > outer, [] { td::break_(); });
        hash = hash * 31 + inner;
      });
      td::if_(outer + i > 55, [] { td::break_(); });
      hash ^= outer;
    });
    emit(hash);
  });
  EXPECT_TRUE(agree(rows, [](std::uint32_t i) -> Words {
    std::uint32_t hash = 0;
    for (std::uint32_t outer = 1; outer < i; outer += 3) {
      if (outer % 4 == 0) continue;
      for (std::uint32_t inner = 0; inner < 9 && inner <= outer; ++inner)
        hash = inner == i % 5 ? hash : hash * 31 + inner;
      if (outer + i > 55) break;
      hash ^= outer;
    }
    return {hash};
  }));
}

TEST_P(Control, WhileRunsUntilItsConditionFails) {
  const auto rows = run(stream, 100, 64, [](const Word& i, const Emit& emit) {
    Counter n(i + 1);
    Counter steps(0);
    td::while_([&] { return n != 1; },
               [&] {
                 n = td::select(n % 2 == 0, n / 2, 3 * n + 1);
                 steps += 1;
               });
    emit(steps);
  });
  EXPECT_TRUE(agree(rows, [](std::uint32_t i) -> Words {
    std::uint32_t steps = 0;
    for (std::uint32_t n = i + 1; n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) ++steps;
    return {steps};
  }));
}

TEST_P(Control, ACounterOfAnyTypeStopsAtItsEndWithoutWrapping) {
  const auto rows = run(stream, 20, 32, [](const Word& i, const Emit& emit) {
    const auto turns = [&](const td::Range& range) {
      Counter count(0);
      td::for_(range, [&](const td::Value<>&) { count += 1; });
      emit(count);
    };
    turns({0xffffffffU - i, 0xffffffffU, 7});
    turns({-td::cast<std::int32_t>(i), 3, 2});
    turns({td::cast<std::int32_t>(INT32_MIN), INT32_MAX, 1 << 30});
    turns({td::cast<std::uint64_t>(i) + 0xfffffff0, 0x100000010});
    turns({td::cast<std::int64_t>(-10), 10, td::cast<std::int64_t>(i) + 1});
    turns({10, i});
    turns({0, 10, 3, td::Unroll::Always});
    turns({0, 10, 3, td::Unroll::Never});
  });
  EXPECT_TRUE(agree(rows, [](std::uint32_t i) -> Words {
    return {(i + 6) / 7, (i + 4) / 2, 4, 32 - i, (20 + i) / (i + 1), std::max(i, 10U) - 10, 4, 4};
  }));
}

TEST_P(Control, ReturnEndsTheThreadFromAnyDepth) {
  const auto rows = run(stream, 64, 32, [](const Word& i, const Emit& emit) {
    td::if_(i == 0, [] { td::return_(); });
    emit(1);
    td::for_(0, 4, [&](const Word& outer) {
      td::for_(0, 4, [&](const Word& inner) { td::if_(4 * outer + inner == i, [] { td::return_(); }); });
      emit(outer + 1);
    });
    td::if_(i < 40, [&] { emit(1); }).else_([&] { td::if_(i < 50, [] { td::return_(); }); });
    emit(1);
  });
  EXPECT_TRUE(agree(rows, [](std::uint32_t i) -> Words {
    return {i > 0, std::min(i / 4, 4U), i >= 16 && i < 40, (i >= 16 && i < 40) || i >= 50};
  }));
}

TEST_P(Control, BarriersInLoopsAndBranchesKeepEachThreadsState) {
  constexpr std::uint32_t threads = 48;
  const auto rows = run(stream, 5 * threads, threads, [](const Word& i, const Emit& emit) {
    const td::Shared<std::uint32_t> ring(threads);
    const td::Local<std::uint32_t> history(8);
    const Word group = td::cast<std::uint32_t>(td::workgroup_index());
    td::if_(group == 4, [] { td::return_(); });
    Counter token(i);
    td::for_(0, 8, [&](const Word& turn) {
      history.store(turn, token);
      td::if_(turn == group, [] { td::continue_(); });
      ring.store(td::local_index(), token);
      td::shared_barrier();
      token = ring[(td::local_index() + 1) % threads];
      td::barrier();
      td::if_(turn > group + 1, [] { td::break_(); });
    });
    emit(token);
    emit(history[group + 1]);
    td::if_(td::local_index() == 5, [&] { ring.store(0, group % 2); });
    td::if_(ring.load_uniform(0) == 1, [&] {
      ring.store(td::local_index(), i);
      td::barrier();
      emit(ring[threads - 1 - td::local_index()]);
    });
  });
  EXPECT_TRUE(agree(rows, [](std::uint32_t i) -> Words {
    const std::uint32_t group = i / threads;
    if (group == 4) return {0, 0, 0};
    const auto passed = [&](std::uint32_t times) { return group * threads + (i + times) % threads; };
    return {passed(group + 2), passed(group), group % 2 * ((group + 1) * threads - 1 - i % threads)};
  }));
}

TEST_P(Control, EachThreadKnowsWhereItStands) {
  const auto rows = run(stream, 100, 24, [](const Word&, const Emit& emit) {
    for (const td::Value<>& fact :
         td::Tuple{td::extent(), td::workgroup_index(), td::workgroup_size(), td::local_index()}) {
      emit(fact);
    }
  });
  EXPECT_TRUE(agree(rows, [](std::uint32_t i) -> Words { return {100, i / 24, 24, i % 24}; }));
}

TEST_P(Control, ASwitchRunsOneCaseAndLogicStopsEarly) {
  const auto rows = run(stream, 24, 8, [](const Word& i, const Emit& emit) {
    td::Var<std::uint32_t> key(i % 6);
    td::Var<std::uint32_t> visits(0);
    td::switch_(key, {{0, [&] { key = 1; }}, {{1, 3}, [&] { key <<= 4; }}, {4, [&] { key /= 2; }}}, [&] { key %= 2; });
    const auto visit = [&] { return visits += 1, i % 3 == 0; };
    emit(key);
    emit(td::and_(i % 2 == 0, visit));
    emit(td::or_(i < 5, visit));
    emit(visits);
  });
  EXPECT_TRUE(agree(rows, [](std::uint32_t i) -> Words {
    const Words keys = {1, 16, 0, 48, 2, 1};
    return {keys[i % 6], i % 6 == 0 ? 1U : 0U, i < 5 || i % 3 == 0 ? 1U : 0U, (i + 1) % 2 + (i < 5 ? 0 : 1)};
  }));
}

TEST_P(Control, AFailedCheckIsThrownOnceAndTheThreadGoesOn) {
  const td::Kernel kernel("checked", [](const td::Out<std::uint32_t>& out, const Word& limit) {
    td::check(td::local_index() < limit, "too far");
    out.store(td::local_index(), limit);
  });
  const td::Buffer<std::uint32_t> out(device, 256);
  stream.launch(kernel, 256, out, 256);
  EXPECT_NO_THROW(stream.synchronize());
  stream.launch(kernel, 256, out, 255);
  EXPECT_TRUE(support::throws<td::ExecutionError>("checked: too far", [&] { stream.download(out); }));
  stream.clear_poison(out);
  EXPECT_EQ(stream.download(out), Words(256, 255));
}

TEST_P(Control, ALoopRunsEveryTurnOrIsAnError) {
  const auto count_turns = [&](std::uint32_t outer, std::uint32_t inner) {
    return run(stream, 1, 1, [&](const Word&, const Emit& emit) {
      Counter turns(0);
      td::for_(0, td::param(outer), [&](const Word&) {
        td::for_(0, td::param(inner), [&](const Word&) { turns = td::opaque(turns + 1); });
      });
      emit(turns);
    })[0][0];
  };
  for (const auto& nest : {std::pair(1U, 70000U), {300, 300}, {100, 100}}) {
    const std::uint32_t turns = nest.first * nest.second;
    try {
      EXPECT_EQ(count_turns(nest.first, nest.second), turns);
    } catch (const td::ExecutionError& error) {
      // Only some releases of lavapipe have the limit.
      EXPECT_TRUE(target.quirks.loop_turns != 0 && turns >= target.quirks.loop_turns);
      EXPECT_NE(std::string(error.what()).find("loop turns"), std::string::npos) << error.what();
    }
  }
}

}  // namespace
}  // namespace control_test
