#include "runtime/reports.hpp"

#include <algorithm>
#include <iostream>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/print_format.hpp"
#include "runtime/transfers.hpp"

namespace treadle {
namespace {

using Layout = ir::ReportLayout;

constexpr std::uint32_t error_words = 1024;

std::vector<std::uint32_t> download_words(backend::Queue& queue, const Buffer<>& from) {
  std::vector<std::uint32_t> words(from.size());
  download_from(queue, from.range(), std::as_writable_bytes(std::span(words)));
  return words;
}

void blank(backend::Queue& queue, const Buffer<>& words) {
  upload_to(queue, words.range(), std::vector<std::byte>(words.bytes()));
}

}  // namespace

Reports::Reports(const Device& device, backend::Queue& queue)
    : device_(device),
      words_(device, error_words),
      free_(make_list(error_words - 1, [](unsigned k) { return error_words - 1 - k; })) {
  // The words are used from every queue, outside the order that other buffers are kept in.
  if (const auto earlier = words_.range().allocation->block.last_queue.lock()) queue.follow(*earlier);
  blank(queue, words_);
  queue.finish();
}

std::shared_ptr<Report> Reports::lend() {
  const std::scoped_lock lock(mutex_);
  if (free_.empty()) return std::make_shared<Report>(words_.slice(0, 1));
  const std::uint32_t word = free_.back();
  free_.pop_back();
  return {new Report{words_.slice(word, 1)}, [owner = shared_from_this(), word](const Report* report) {
            delete report;
            const std::scoped_lock returning(owner->mutex_);
            owner->free_.push_back(word);
          }};
}

std::shared_ptr<Report> Reports::lend_with_log(const std::shared_ptr<backend::Queue>& queue) const {
  const Buffer<std::uint32_t> words(device_, Layout::size);
  const std::scoped_lock lock(device_.state()->submitting);
  order_use(words.range().allocation->block, queue);
  blank(*queue, words.slice(0, Layout::log));
  return std::make_shared<Report>(words);
}

std::vector<Cause> Reports::collect(backend::Queue& queue, const std::vector<const Report*>& reports) const {
  const auto word_of = [](const Report* report) { return report->words.range().offset / 4; };
  std::uint64_t used = 0;
  for (const Report* report : reports) used = std::max(used, report->has_log() ? 0 : word_of(report) + 1);
  const std::vector<std::uint32_t> codes = download_words(queue, words_.slice(0, used));
  return map_list(reports, [&](const Report* report) -> Cause {
    const std::uint32_t code = report->has_log() ? read_log(queue, *report) : codes[word_of(report)];
    if (code != 0) {
      blank(queue, report->words.slice(0, 1));
      // Another queue may be lent the word next.
      queue.finish();
    }
    std::string message = std::exchange(*report->fault, {});
    if (message.empty() && code != 0) message = device_.state()->message_of(code);
    return message.empty() ? nullptr : std::make_shared<std::string>(message);
  });
}

std::uint32_t Reports::read_log(backend::Queue& queue, const Report& report) const {
  DeviceState& device = *device_.state();
  const auto print = [&](const std::string& line) {
    if (device.options.on_print) return device.options.on_print(line);
    std::cout << line + '\n' << std::flush;
  };
  const std::vector<std::uint32_t> header = download_words(queue, report.words.slice(0, Layout::log));
  const std::uint32_t taken = std::min(header[Layout::cursor], Layout::size - Layout::log);
  const std::vector<std::uint32_t> log = download_words(queue, report.words.slice(Layout::log, taken));
  blank(queue, report.words.slice(1, Layout::log - 1));
  for (std::size_t next = 0; next < std::min(taken, Layout::log_words);) {
    const auto format = ir::PrintFormat::parse(device.message_of(log[next++])).value_or(ir::PrintFormat{{""}, {}});
    const std::size_t words = format.words().value_or(0);
    if (words > taken - next) break;
    print(format.line(std::span(log).subspan(next, words)));
    next += words;
  }
  if (header[Layout::dropped] != 0) print(concat("(", header[Layout::dropped], " more lines did not fit)"));
  return header[0];
}

}  // namespace treadle
