#include "runtime/stream/reports.hpp"

#include <algorithm>
#include <iostream>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ir/print_format.hpp"
#include "runtime/memory/transfers.hpp"

namespace treadle {
namespace {

using ir::ReportLayout;

constexpr std::uint32_t failure_words = ReportLayout::failure_words;
constexpr std::uint32_t page_words = 512 * failure_words;

std::vector<std::uint32_t> download_words(backend::Queue& queue, const BufferRange& from) {
  std::vector<std::uint32_t> words(from.size);
  download_from(queue, from, std::as_writable_bytes(std::span(words)));
  return words;
}

BufferRange page_of(BufferRange word) {
  word.offset = 0;
  word.size = page_words;
  return word;
}

void blank(backend::Queue& queue, const Buffer<>& words) {
  upload_to(queue, words.range(), std::vector<std::byte>(words.bytes()));
}

}  // namespace

Reports::Reports(Device device, const std::shared_ptr<backend::Queue>& queue) : device_(std::move(device)) {
  add_page(queue);
}

void Reports::add_page(const std::shared_ptr<backend::Queue>& queue) {
  const Buffer<std::uint32_t> page(device_, page_words);
  order_use(*page.range().allocation, queue);
  blank(*queue, page);
  // The words are used from every queue, outside the order that other buffers are kept in.
  queue->finish();
  const std::scoped_lock lock(mutex_);
  for (std::uint32_t word = 0; word < page_words; word += failure_words)
    free_.push_back(page.slice(word, failure_words));
}

std::shared_ptr<Report> Reports::take_word() {
  const std::scoped_lock lock(mutex_);
  if (free_.empty()) return nullptr;
  auto report = std::make_unique<Report>(std::move(free_.back()));
  free_.pop_back();
  return {report.release(), [owner = shared_from_this()](Report* lent) {
            const std::unique_ptr<Report> returned(lent);
            const std::scoped_lock returning(owner->mutex_);
            owner->free_.push_back(std::move(returned->words));
          }};
}

std::shared_ptr<Report> Reports::lend(const std::shared_ptr<backend::Queue>& queue) {
  while (true) {
    if (auto report = take_word()) return report;
    const std::scoped_lock lock(device_.state()->submitting);
    add_page(queue);
  }
}

std::shared_ptr<Report> Reports::lend_with_log(const std::shared_ptr<backend::Queue>& queue) const {
  const Buffer<std::uint32_t> words(device_, ReportLayout::size);
  const std::scoped_lock lock(device_.state()->submitting);
  order_use(*words.range().allocation, queue);
  blank(*queue, words.slice(0, ReportLayout::log));
  return std::make_shared<Report>(words);
}

PageCopy Reports::copy_page(backend::Queue& queue, const Report& report) {
  return {report.words.range().allocation, download_words(queue, page_of(report.words.range()))};
}

Reports::Told Reports::collect(const std::shared_ptr<backend::Queue>& queue, const std::vector<const Report*>& reports,
                               const PageCopy& since) const {
  std::unordered_map<const Allocation*, std::vector<std::uint32_t>> pages;
  const auto read_failure = [&](const BufferRange& word) -> std::vector<std::uint32_t> {
    const std::uint64_t place = word.offset / sizeof(std::uint32_t);
    // A word that is not blank is read again, since another stream may have collected it meanwhile.
    if (word.allocation == since.page && since.words[place] == 0) return {};
    std::vector<std::uint32_t>& page = pages[word.allocation.get()];
    if (page.empty()) page = download_words(*queue, page_of(word));
    return page[place] == 0 ? std::vector<std::uint32_t>() : sublist(page, place, failure_words);
  };
  Told told;
  told.causes = map_list(reports, [&](const Report* report) -> Cause {
    const std::vector<std::uint32_t> words =
        report->has_log() ? read_log(queue, *report, told.lines) : read_failure(report->words.range());
    const bool has_failed = !words.empty() && words[0] != 0;
    if (has_failed) {
      blank(*queue, report->words.slice(0, failure_words));
      // Another queue may be lent the word next.
      queue->finish();
    }
    std::string message = std::exchange(*report->fault, {});
    if (message.empty() && has_failed) message = failure_text(words);
    return message.empty() ? nullptr : std::make_shared<std::string>(message);
  });
  return told;
}

std::string Reports::failure_text(std::span<const std::uint32_t> words) const {
  const std::string message = device_.state()->message_of(words[0]);
  const std::uint32_t count = words[ReportLayout::detail_count];
  // A later failure without values may have replaced the code.
  const auto format = count != 0 ? ir::PrintFormat::parse(message) : std::nullopt;
  return format && format->words() == count ? format->line(words.subspan(ReportLayout::details)) : message;
}

void Reports::print(const std::vector<std::string>& lines) const {
  const auto& on_print = device_.state()->options.on_print;
  for (const std::string& line : lines) {
    if (on_print) {
      on_print(line);
    } else {
      std::cout << line + '\n' << std::flush;
    }
  }
}

std::vector<std::uint32_t> Reports::read_log(const std::shared_ptr<backend::Queue>& queue, const Report& report,
                                             std::vector<std::string>& lines) const {
  DeviceState& device = *device_.state();
  // A later replay of its plan, on another stream, may still be writing the log.
  order_use(*report.words.range().allocation, queue);
  std::vector<std::uint32_t> header = download_words(*queue, report.words.slice(0, ReportLayout::log).range());
  const std::uint32_t taken = std::min(header[ReportLayout::cursor], ReportLayout::size - ReportLayout::log);
  const std::vector<std::uint32_t> log = download_words(*queue, report.words.slice(ReportLayout::log, taken).range());
  blank(*queue, report.words.slice(failure_words, ReportLayout::log - failure_words));
  for (std::size_t next = 0; next < std::min(taken, ReportLayout::log_words);) {
    const auto format = ir::PrintFormat::parse(device.message_of(log[next++])).value_or(ir::PrintFormat{{""}, {}});
    const std::size_t words = format.words().value_or(0);
    if (words > taken - next) break;
    lines.push_back(format.line(std::span(log).subspan(next, words)));
    next += words;
  }
  if (header[ReportLayout::dropped] != 0)
    lines.push_back(concat("(", header[ReportLayout::dropped], " more lines did not fit)"));
  return header;
}

}  // namespace treadle
