#pragma once

#include "feed/feed.hpp"

namespace treadle::cli {

/// Takes a file's path, size and digest in hexadecimal. The digest is empty if the file could not be read, which has
/// been reported.
using VisitDigest = std::function<void(const std::string& path, std::uint64_t size, const std::string& digest)>;

/// Visits the files in order.
void for_each_digest(const FeedOptions& options, const std::string& algorithm, const VisitDigest& visit);

}  // namespace treadle::cli
