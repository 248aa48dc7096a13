#include "backends/vulkan/marks.hpp"

#include <chrono>

namespace treadle::vulkan {
namespace {

constexpr U32 queries_in_pool = 256;

U32 timestamp_bits(const Context& context) {
  return context.adapter.queue_families.at(context.handles.queue_family).timestamp_bits;
}

class TimestampMark : public backend::Mark {
 public:
  TimestampMark(const Context& context, Timeline& timeline, std::shared_ptr<Owned> pool, U32 query)
      : context_(context),
        timeline_(timeline),
        pool_(std::move(pool)),
        query_(query),
        serial_(timeline.write_timestamp(pool_, query)) {}

  bool is_done() override { return timeline_.is_done(serial_); }
  void wait() override { timeline_.wait(serial_); }

  // The counter wraps, after about an hour on some GPUs.
  double seconds_since(backend::Mark& earlier) override {
    const U32 unused_bits = 64 - timestamp_bits(context_);
    const U64 difference = ticks() - static_cast<TimestampMark&>(earlier).ticks();
    const std::int64_t signed_ticks = static_cast<std::int64_t>(difference << unused_bits) >> unused_bits;
    return static_cast<double>(signed_ticks) * context_.adapter.properties.limits.timestamp_period / 1e9;
  }

 private:
  U64 ticks() {
    wait();
    U64 value = 0;
    check(context_.vk.GetQueryPoolResults(context_.device, pool_->get(), query_, 1, sizeof value, &value, sizeof value,
                                          wide_results | wait_for_results),
          "read a timestamp");
    return value;
  }

  const Context& context_;
  Timeline& timeline_;
  std::shared_ptr<Owned> pool_;
  U32 query_;
  Serial serial_;
};

class HostMark : public backend::Mark {
 public:
  bool is_done() override { return true; }
  void wait() override {}
  double seconds_since(backend::Mark& earlier) override {
    return std::chrono::duration<double>(time_ - static_cast<HostMark&>(earlier).time_).count();
  }

 private:
  std::chrono::steady_clock::time_point time_ = std::chrono::steady_clock::now();
};

}  // namespace

std::unique_ptr<backend::Mark> Marks::make() {
  if (timestamp_bits(context_) == 0) {
    timeline_.finish();
    return std::make_unique<HostMark>();
  }
  const std::scoped_lock lock(mutex_);
  if (!pool_ || used_ == queries_in_pool) {
    const QueryPoolCreateInfo info = {.type = timestamp_query, .count = queries_in_pool};
    pool_ = std::make_shared<Owned>(
        context_.make(context_.vk.CreateQueryPool, context_.vk.DestroyQueryPool, info, "make timestamps"));
    used_ = 0;
  }
  return std::make_unique<TimestampMark>(context_, timeline_, pool_, used_++);
}

}  // namespace treadle::vulkan
