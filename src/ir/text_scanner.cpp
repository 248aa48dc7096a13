#include "ir/text_scanner.hpp"

#include "base/text.hpp"
#include "ir/limits.hpp"
#include "ir/rules.hpp"
#include "ir/text_fields.hpp"

namespace treadle::ir {
namespace {

bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
         std::string_view("_.+-%").find(c) != std::string_view::npos;
}

}  // namespace

TextScanner::TextScanner(std::string_view text, std::string_view file) : text_(text), file_(file) {
  if (text.size() > most_text_bytes) fail(concat("a .tir file has at most ", byte_size(most_text_bytes)));
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") ||
      text.substr(0, 2).find('\0') != std::string_view::npos) {
    fail("this is UTF-16, UTF-32 or not text; save a .tir file as UTF-8");
  }
  if (text.starts_with("\xef\xbb\xbf")) text_.remove_prefix(3);
  scan();
  skip_empty_lines();
}

void TextScanner::scan() {
  if (token_ == "\n") {
    ++line_;
    line_start_ = end_;
  }
  start_ = std::min(text_.find_first_not_of(" \t", end_), text_.size());
  if (text_.substr(start_, 1) == "#") start_ = std::min(text_.find_first_of("\r\n", start_), text_.size());
  end_ = start_;
  token_ = {};
  if (start_ == text_.size()) return;

  const char first = text_[end_++];
  if (first == '\r' || first == '\n') {
    if (text_.substr(start_, 2) == "\r\n") ++end_;
    token_ = "\n";
    return;
  }
  if (first == '"') {
    end_ = end_of_string();
  } else if (is_word_character(first)) {
    while (end_ < text_.size() && is_word_character(text_[end_])) ++end_;
  } else if (first < ' ' || first > '~') {
    fail(concat("the byte 0x", hexadecimal(static_cast<unsigned char>(first), 2),
                " is not printable ASCII, and may stand only in a string or a comment"));
  }
  token_ = text_.substr(start_, end_ - start_);
}

std::size_t TextScanner::end_of_string() const {
  bool escaped = false;
  for (std::size_t k = start_ + 1; k < text_.size() && text_[k] != '\n' && text_[k] != '\r'; ++k) {
    if (text_[k] == '"' && !escaped) return k + 1;
    escaped = text_[k] == '\\' && !escaped;
  }
  fail("the string does not end on its line");
}

bool TextScanner::at_word() const { return !token_.empty() && is_word_character(token_[0]); }

std::string_view TextScanner::take() {
  const std::string_view taken = token_;
  scan();
  return taken;
}

bool TextScanner::take_if(std::string_view token) {
  if (token_ != token) return false;
  scan();
  return true;
}

void TextScanner::expect(std::string_view token) {
  if (!take_if(token)) fail_to_find(concat("'", token, "'"));
}

std::string TextScanner::take_string() {
  if (!token_.starts_with('"')) fail_to_find("a string in double quotes");
  const std::string_view inside = token_.substr(1, token_.size() - 2);
  std::string bytes;
  for (std::size_t k = 0; k < inside.size(); ++k) {
    if (inside[k] != '\\') {
      bytes += inside[k];
    } else if (const char kind = inside[++k]; kind == '"' || kind == '\\' || kind == 'n') {
      bytes += kind == 'n' ? '\n' : kind;
    } else if (const auto byte = number_from(concat("0", inside.substr(k, 3)), DType::U8);
               byte && kind == 'x' && k + 2 < inside.size()) {
      bytes += static_cast<char>(byte->bits);
      k += 2;
    } else {
      start_ += k;
      fail(R"(the escapes in a string are \\, \", \n, and \x with two hexadecimal digits)");
    }
  }
  scan();
  return bytes;
}

void TextScanner::end_line() {
  if (!at_line_end()) fail_to_find("the end of the line");
  skip_empty_lines();
}

void TextScanner::skip_empty_lines() {
  while (token_ == "\n") scan();
}

void TextScanner::fail(std::string_view cause) const { reject(where(), cause); }

void TextScanner::fail_to_find(std::string_view wanted) const {
  constexpr std::size_t longest_shown = 40;
  std::string found = token_.empty() ? "the end of the file" : "the end of the line";
  if (token_.starts_with('"')) {
    found = "a string";
  } else if (!at_line_end()) {
    found = concat("'", token_.substr(0, longest_shown), token_.size() > longest_shown ? "...'" : "'");
  }
  fail(concat("expected ", wanted, " but found ", found));
}

}  // namespace treadle::ir
