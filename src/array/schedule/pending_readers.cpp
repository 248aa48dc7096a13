#include "array/schedule/pending_readers.hpp"

#include <algorithm>

namespace treadle::lazy {
namespace {

/// What any result counts for beside its items, for its launch and its allocation.
constexpr std::uint64_t overhead_bytes = 1024;
constexpr std::size_t most_visits = 4096;

class Search {
 public:
  explicit Search(const ReaderSearch& request) : request_(request) {}

  std::optional<std::vector<NodePtr>> run(Node& source) {
    if (is_wanted(source) || source.readers.are_more_than(most_visits)) return std::nullopt;
    for (const NodePtr& reader : live_readers(source)) {
      if (reader.get() != request_.writer && !precedes_writer(*reader)) return std::nullopt;
      visit(reader, source);
    }
    if (has_failed()) return std::nullopt;
    // A count comes last, since storing what it counts usually gives it.
    std::ranges::sort(chosen_, {}, [&](const NodePtr& node) { return std::pair(is_count(*node), node->serial); });
    return std::move(chosen_);
  }

 private:
  /// The bits of a node's mark.
  enum : std::uint8_t { Live = 1, Dead = 2, Visited = 4 };

  bool has_failed() const { return bytes_ > request_.most_bytes || visits_ > most_visits; }
  bool is_wanted(const Node& node) const {
    return node.handles > 0 || std::ranges::count(request_.targets, &node, &NodePtr::get) != 0;
  }
  bool is_count(Node& node) const { return !is_wanted(node) && node.readers.alive().empty(); }
  bool precedes_writer(const Node& node) const {
    return request_.writer == nullptr || node.serial < request_.writer->serial;
  }

  /// Whether it will still be pending once the steps planned so far have run.
  bool is_live(Node& node) {
    if (request_.ready(node)) return false;
    // Whatever reads an Update needs it stored first.
    if (is_wanted(node) || node.kind == Kind::Update) return true;
    if (const std::uint32_t known = node.scratch.get(walk_) & (Live | Dead); known != 0) return known == Live;
    const NodeList readers = node.readers.alive();
    // Something keeps a node that has no readers, as an array keeps its count.
    const bool lives =
        readers.empty() || std::ranges::any_of(readers, [&](const NodePtr& next) { return is_live(*next); });
    node.scratch.in(walk_) |= lives ? Live : Dead;
    return lives;
  }

  NodeList live_readers(Node& node) {
    NodeList readers = node.readers.alive();
    readers.erase_if([&](const NodePtr& reader) { return !is_live(*reader); });
    return readers;
  }

  /// Whether storing `reader` is no worse than storing `node`, which it reads.
  bool may_replace(const Node& node, const Node& reader) const {
    // An Update's own reads are checked for overlap item by item. A stage may read anywhere.
    if (&reader == request_.writer) return reader.kind == Kind::Update;
    const std::int64_t items = reader.kind == Kind::Update ? reader.layout().size() : reader.size;
    return precedes_writer(reader) && (items <= node.size || node.bytes() > request_.most_bytes);
  }

  void visit(const NodePtr& node, const Node& from) {
    if (node.get() == request_.writer || has_failed() || (node->scratch.get(walk_) & Visited) != 0) return;
    node->scratch.in(walk_) |= Visited;
    ++visits_;
    if (node->kind == Kind::Update) {
      // It takes over the memory of the array that it changes, unless that is the one in question.
      return choose(node, node->operands[0].get() == &from ? node->bytes() : 0);
    }
    const NodeList readers = live_readers(*node);
    const auto replaces = [&](const NodePtr& reader) { return may_replace(*node, *reader); };
    const bool goes_on = node->kind == Kind::Stage || (node->kind != Kind::Output && !is_wanted(*node) &&
                                                       !readers.empty() && std::ranges::all_of(readers, replaces));
    if (!goes_on) return choose(node, request_.ignores_unread_counts && node->is_counted() ? 0 : node->bytes());
    for (const NodePtr& reader : readers) visit(reader, *node);
  }

  void choose(const NodePtr& node, std::uint64_t bytes) {
    chosen_.push_back(node);
    bytes_ += bytes + overhead_bytes;
  }

  const ReaderSearch& request_;
  const std::uint64_t walk_ = Mark::new_walk();
  std::size_t visits_ = 0;
  std::vector<NodePtr> chosen_;
  std::uint64_t bytes_ = 0;
};

}  // namespace

std::optional<std::vector<NodePtr>> readers_to_run(Node& source, const ReaderSearch& search) {
  return Search(search).run(source);
}

}  // namespace treadle::lazy
