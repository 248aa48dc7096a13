#include "grep/grep_worker.hpp"

#include <cstring>

#include "feed/decoding.hpp"
#include "io/text.hpp"
#include "treadle/base/arithmetic.hpp"

namespace treadle::cli {
namespace {

/// On the CPU the text stays in a core's cache. A GPU needs more to be busy.
std::size_t text_bytes_for(const Device& device) {
  return device.properties().kind == DeviceKind::Gpu ? 32 << 20 : 1 << 20;
}

/// A file is binary from the start of the first block of this size that has a NUL, as in GNU grep.
constexpr std::uint64_t binary_block_bytes = 96 << 10;

std::string_view as_text(std::span<const std::uint8_t> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace

GrepWorker::GrepWorker(GrepRun& run) : run_(run), options_(run.options), stream_(run.device) {
  text_.reserve(text_bytes_for(run.device));
}

void GrepWorker::search(const GrepJob& job) {
  printer_ = std::make_unique<LinePrinter>(options_, job.number);
  for (const GrepJob::File& file : job.files) search_file(file);
  report_parts();
  run_.output.finish(std::move(printer_->printed()));
}

void GrepWorker::search_file(const GrepJob::File& file) {
  const std::string& name = file.path == "-" ? options_.label : file.path;
  if (file.failure == std::errc::too_many_symbolic_link_levels) {
    report_parts();
    if (!options_.hides_file_errors) printer_->print_error(printable(name) + ": warning: recursive directory loop");
    return;
  }
  std::shared_ptr<FileReport> report;
  const auto start_report = [&] { report = std::make_shared<FileReport>(options_, *printer_, name, file.prints_name); };
  std::string failure;
  try {
    if (file.failure) throw std::system_error(file.failure);
    // It may be named twice, and only one job may read it at a time.
    if (file.path == "-") run_.output.write(printer_->printed(), true);
    Input input(file.path);
    if (options_.output == GrepOutput::Lines && options_.max_count > 1 && input.is_output()) {
      failure = "input file is also the output";
    } else {
      const bool shares_offset = file.path == "-" && input.is_regular();
      const std::uint64_t start = shares_offset ? input.start() : 0;
      start_report();
      failure = read_lines(input, report);
      if (shares_offset && options_.max_count != ~0ULL) report_parts();
      // A script may go on reading after the last line that it asked for.
      if (shares_offset && !report->wants_more()) input.leave_at(start + report->selected_to());
    }
  } catch (const std::system_error& error) {
    failure = error.code().message();
    if (error.code() == std::errc::is_a_directory) start_report();
    used_ = parts_end();
  }
  parts_.push_back({report, used_, true, failure.empty() ? "" : printable(name) + ": " + failure});
}

void GrepWorker::look_for_binary(std::span<std::uint8_t> bytes, std::uint64_t offset, FileReport& report) const {
  const std::size_t first =
      options_.binary_files == BinaryFiles::AsText ? std::string::npos : as_text(bytes).find('\0');
  if (first == std::string::npos) return;
  report.note_binary((offset + first) / binary_block_bytes * binary_block_bytes);
  // Binary data may have no LF for gigabytes.
  for (std::uint8_t& byte : bytes.subspan(first)) byte = byte == 0 ? '\n' : byte;
}

std::string GrepWorker::read_lines(Input& input, const std::shared_ptr<FileReport>& report) {
  std::optional<Decoding> decoding;
  std::uint64_t offset = 0;
  while (report->wants_more()) {
    prepare_read(input, offset == 0);
    if (!report->wants_more()) break;
    // One byte is kept for a missing LF.
    std::span<std::uint8_t> fresh = text_.on_host().subspan(used_, text_.on_host().size() - used_ - 1);
    fresh = fresh.first(input.read_some(fresh));
    if (fresh.empty()) {
      if (used_ != parts_end()) text_.on_host()[used_++] = '\n';
      if (decoding && decoding->stays_compressed) ++run_.compressed_files;
      parts_.push_back({report, used_, false});
      return decoding ? decoding->damage : "";
    }
    if (offset == 0 && !decoding && may_need_decoding(fresh[0])) {
      input.put_back(std::string(as_text(fresh)));
      decoding = decode(input, {.decompresses = options_.decompresses, .converts_wide_text = true});
      continue;
    }
    look_for_binary(fresh, offset, *report);
    if (const std::size_t last = as_text(fresh).rfind('\n'); last != std::string::npos) {
      parts_.push_back({report, used_ + last + 1, false});
    }
    offset += fresh.size();
    used_ += fresh.size();
    if (report->is_binary() && options_.binary_files == BinaryFiles::Skip) break;
  }
  used_ = parts_end();
  return "";
}

void GrepWorker::prepare_read(const Input& input, bool is_first) {
  if (input.would_wait()) {
    report_parts();
    run_.output.write(printer_->printed(), true);
  }
  const std::size_t size = text_.on_host().size();
  // A file's first block is read at once, since it decides whether the first lines are binary.
  if (used_ + (is_first ? binary_block_bytes : 1) < size) return;
  report_parts();
  if (used_ < size / 2) return;
  if (used_ + 2 >= bytes::LineMatcher::most_bytes)
    throw std::system_error(std::make_error_code(std::errc::value_too_large));
  text_.reserve(std::min<std::size_t>(2 * size, bytes::LineMatcher::most_bytes - 1), used_);
}

void GrepWorker::report_part(const Part& part, const MatchedLines& lines) {
  if (part.report) part.report->take(lines, part.is_last);
  if (options_.output == GrepOutput::Nothing && part.report && part.report->has_selected()) {
    run_.output.write(printer_->printed(), false);
    // Other threads may be waiting on pipes, and there is no output to lose.
    std::_Exit(EXIT_SUCCESS);
  }
  if (!part.failure.empty()) run_.has_failed = true;
  if (!part.failure.empty() && !options_.hides_file_errors) printer_->print_error(part.failure);
  if (!part.report || !part.is_last) return;
  part.report->finish();
  if (part.report->has_selected()) run_.has_selected = true;
}

void GrepWorker::report_parts() {
  const std::size_t size = parts_end();
  const std::size_t words = ceil_div(size, 32);
  marks_.reserve(ceil_div(text_.on_host().size(), 32));
  if (size != 0) {
    text_.upload(size);
    run_.matcher.mark_lines(stream_, text_.on_device(size), marks_.on_device(words));
    marks_.download(words);
  }
  const std::span<const std::uint32_t> marks = marks_.on_host().first(words);
  const bool measures = options_.needs_matches() && std::ranges::any_of(marks, std::identity());
  if (measures) {
    match_lengths_.reserve(text_.on_host().size());
    run_.matcher.measure_matches(stream_, text_.on_device(size), marks_.on_device(words),
                                 match_lengths_.on_device(size));
    match_lengths_.download(size);
  }
  std::size_t begin = 0;
  for (auto part = parts_.begin(); part != parts_.end(); begin = part++->end) {
    // The reads of one file are reported together.
    while (!part->is_last && part + 1 != parts_.end()) ++part;
    report_part(*part, {as_text(text_.on_host()).substr(begin, part->end - begin), marks, begin,
                        match_lengths_.on_host().subspan(measures ? begin : 0)});
  }
  parts_.clear();
  used_ -= size;
  std::memmove(text_.on_host().data(), text_.on_host().data() + size, size == 0 ? 0 : used_);
  run_.output.write(printer_->printed(), false);
}

}  // namespace treadle::cli
