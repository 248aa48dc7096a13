#include "base/fork.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <future>
#include <thread>

#include "support/devices.hpp"

namespace {

/// One thread asks for the process's first stream while a fork is pending. Exits with 0 if the child can make one too.
[[noreturn]] void fork_during_first_stream() {
  constexpr auto time_to_block = std::chrono::milliseconds(200);
  const td::Device device("interpreter");
  td::ForkGuard::enter();
  auto child_status = std::async(std::launch::async, [&] {
    if (fork() == 0) {
      alarm(5);
      const td::Stream stream(device);
      _exit(0);
    }
    int status = -1;
    wait(&status);
    return status;
  });
  std::this_thread::sleep_for(time_to_block);
  std::thread first([&] { const td::Stream stream(device); });
  std::this_thread::sleep_for(time_to_block);
  td::ForkGuard::leave();
  first.join();
  _exit(child_status.get() == 0 ? 0 : 1);
}

TEST(Forks, AChildDoesNotWaitForTheFirstQueueOfItsParent) {
  // This style starts a fresh process, in which no queue has been made.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(fork_during_first_stream(), testing::ExitedWithCode(0), "");
}

}  // namespace
