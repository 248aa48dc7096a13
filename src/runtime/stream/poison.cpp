#include "runtime/stream/poison.hpp"

#include <algorithm>

namespace treadle {

Cause Poison::cause_in(std::uint64_t begin, std::uint64_t end) const {
  const auto found = std::ranges::find_if(
      spans_, [&](const Span& span) { return std::max(span.begin, begin) < std::min(span.end, end); });
  return found == spans_.end() ? nullptr : found->cause;
}

void Poison::set(std::uint64_t begin, std::uint64_t end, const Cause& cause) {
  if (begin == end) return;
  std::vector<Span> kept;
  for (const Span& span : spans_) {
    if (span.begin < begin) kept.push_back({span.begin, std::min(span.end, begin), span.cause});
    if (span.end > end) kept.push_back({std::max(span.begin, end), span.end, span.cause});
  }
  if (cause) kept.push_back({begin, end, cause});
  spans_ = std::move(kept);
}

}  // namespace treadle
