// Lists of digests, as sha256sum and its kin write them.
#pragma once

#include <optional>
#include <string>

namespace treadle::cli {

struct ListedDigest {
  std::string algorithm;
  std::string digest;  ///< In lower case.
  std::string path;
};

/// A line with the name between two texts. If the name has escapes, the line starts with a backslash.
std::string line_with_name(const std::string& before, const std::string& path, const std::string& after);

/// Takes "DIGEST  NAME", "DIGEST *NAME" or "SHA256 (NAME) = DIGEST". Unless the line or the caller names the algorithm,
/// it is MD5, SHA-1 or SHA-2, by the digest's length. Gives none if the line is malformed.
std::optional<ListedDigest> parse_listed_digest(std::string_view line, const std::optional<std::string>& algorithm);

}  // namespace treadle::cli
