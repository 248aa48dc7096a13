#include "entropy/plot.hpp"

#include <algorithm>
#include <bit>
#include <iomanip>
#include <ranges>
#include <sstream>

#include "io/text.hpp"

namespace treadle::cli {
namespace {

constexpr const char* plot_style = R"(<style>
text { font: 12px sans-serif; fill: #333 }
.heading { font-size: 16px; font-weight: bold }
.caption { font-weight: bold }
.middle { text-anchor: middle }
.end { text-anchor: end }
.grid { stroke: #ddd }
.range { fill: #b5c4d6 }
.mean { fill: none; stroke: #16324f; stroke-width: 1.2; stroke-linejoin: round }
.high { fill: #c8451b; stroke: #c8451b }
.low { fill: #15857a; stroke: #15857a }
text.high, text.low { stroke: none }
rect.high, rect.low { stroke: none; opacity: 0.15 }
line.high, line.low { stroke-dasharray: 5 4 }
.stripe { fill: #f1f3f6 }
.mark { stroke: #6b3fa0; stroke-width: 2 }
.guide { stroke: #6b3fa0; stroke-dasharray: 1 3; opacity: 0.6 }
.note { font: 10px monospace; fill: #555 }
</style>
<rect width="100%" height="100%" fill="white"/>
)";

/// The last characters of a name that is too long for the heading.
std::string heading_of(const std::string& name) {
  constexpr std::size_t most_bytes = 90;
  if (name.size() <= most_bytes) return name;
  std::size_t first = name.size() - most_bytes;
  while ((name[first] & 0xc0) == 0x80) ++first;
  return "..." + name.substr(first);
}

/// Merges the commonest kinds, which say least, until the rest fit.
void keep_to_rows(std::vector<Sightings>& kinds, std::size_t rows) {
  if (kinds.size() <= rows) return;
  Sightings others = {counted(kinds.size() - rows + 1, "other"), 0, {}};
  while (kinds.size() >= rows) {
    const auto commonest = std::ranges::max_element(kinds, {}, &Sightings::count);
    others.count += commonest->count;
    others.offsets.insert(others.offsets.end(), commonest->offsets.begin(), commonest->offsets.end());
    kinds.erase(commonest);
  }
  std::ranges::sort(others.offsets);
  kinds.push_back(std::move(others));
}

class Plot {
 public:
  Plot(const Findings& findings, std::vector<Sightings> kinds) : findings_(findings), kinds_(std::move(kinds)) {
    keep_to_rows(kinds_, most_rows);
    svg_ << std::fixed << std::setprecision(1);
  }

  std::string draw(const Profile& profile) {
    const Regions& regions = findings_.regions;
    const double height = kinds_.empty() ? rows_top - 12 : top_of_row(kinds_.size()) + 14;
    svg_ << R"(<svg xmlns="http://www.w3.org/2000/svg" width="1100" height=")" << height << R"(" viewBox="0 0 1100 )"
         << height << "\">\n";
    svg_ << plot_style << "<title>Entropy of " << xml_escaped(findings_.name) << "</title>\n";
    text(left, 26, "heading", heading_of(findings_.name));
    text(left, 46, "", describe_windows(findings_));
    text(right, 46, "end", "line: mean; band: least to most; shaded: the longest regions");
    axes();
    shade(regions.high, "high");
    shade(regions.low, "low");
    curves(profile);
    threshold(regions.thresholds.high, "high");
    threshold(regions.thresholds.low, "low");
    signatures();
    svg_ << "</svg>\n";
    return svg_.str();
  }

 private:
  static constexpr double left = 110;
  static constexpr double right = 1025;
  static constexpr double top = 62;
  static constexpr double bottom = 390;
  static constexpr double rows_top = 452;
  static constexpr double row_height = 20;
  static constexpr std::size_t most_rows = 16;
  /// A kind that is found more often is not worth a line through the chart for each.
  static constexpr std::uint64_t most_guided = 3;

  static double top_of_row(std::size_t row) { return rows_top + row_height * static_cast<double>(row); }

  double x_of(std::uint64_t offset) const {
    return left + (right - left) * static_cast<double>(offset) / static_cast<double>(findings_.size);
  }
  static double y_of(double bits) { return bottom - (bottom - top) * bits / 8; }

  void text(double x, double y, std::string_view style, const std::string& words) {
    svg_ << "<text class='" << style << "' x='" << x << "' y='" << y << "'>" << xml_escaped(words) << "</text>\n";
  }

  void line(double x1, double y1, double x2, double y2, std::string_view style) {
    svg_ << "<line class='" << style << "' x1='" << x1 << "' y1='" << y1 << "' x2='" << x2 << "' y2='" << y2 << "'/>\n";
  }

  void axes() {
    for (int bits = 0; bits <= 8; ++bits) {
      line(left, y_of(bits), right, y_of(bits), "grid");
      text(left - 8, y_of(bits) + 4, "end", std::to_string(bits));
    }
    const std::uint64_t step = std::bit_ceil(findings_.size / 9 + 1);
    for (std::uint64_t offset = 0; offset <= findings_.size; offset += step) {
      line(x_of(offset), top, x_of(offset), bottom + 5, "grid");
      text(x_of(offset), bottom + 19, "middle", hex_offset(offset));
    }
    text((left + right) / 2, bottom + 39, "middle", "offset");
    svg_ << "<g transform='rotate(-90)'>";
    text(-(top + bottom) / 2, left - 32, "middle", "bits a byte");
    svg_ << "</g>\n";
  }

  void shade(const Level& level, std::string_view style) {
    for (const Region& region : level.longest()) {
      svg_ << "<rect class='" << style << "' x='" << x_of(region.begin) << "' y='" << top << "' width='"
           << std::max(x_of(region.end) - x_of(region.begin), 1.0) << "' height='" << bottom - top << "'/>\n";
    }
  }

  // A bin stands at the middle of its bytes, and the outer two reach to their ends, so that one alone is a line too.
  void curves(const Profile& profile) {
    const Windows& windows = findings_.windows;
    std::vector<std::pair<double, Summary>> points = {{left, profile.bins().front()}};
    std::uint64_t first = 0;
    for (const Summary& bin : profile.bins()) {
      points.emplace_back(x_of((windows.begin_of(first) + windows.end_of(first + bin.count - 1)) / 2), bin);
      first += bin.count;
    }
    points.emplace_back(x_of(windows.end_of(first - 1)), profile.bins().back());

    svg_ << "<polygon class='range' points='";
    for (const auto& [x, bin] : points) svg_ << x << ',' << y_of(bin.most) << ' ';
    for (const auto& [x, bin] : std::views::reverse(points)) svg_ << x << ',' << y_of(bin.least) << ' ';
    svg_ << "'/>\n<polyline class='mean' points='";
    for (const auto& [x, bin] : points) svg_ << x << ',' << y_of(bin.mean()) << ' ';
    svg_ << "'/>\n";
  }

  void threshold(double bits, const std::string& level) {
    line(left, y_of(bits), right, y_of(bits), level);
    text(right + 6, y_of(bits) + 4, level, level + " " + with_decimals(bits, 2));
  }

  void signatures() {
    if (kinds_.empty()) return;
    text(left - 8, rows_top - 7, "end caption", "signature");
    text(right + 6, rows_top - 7, "caption", "found");
    for (std::size_t row = 0; row < kinds_.size(); ++row) {
      const double y = top_of_row(row);
      if (row % 2 == 0) {
        svg_ << "<rect class='stripe' x='" << left << "' y='" << y << "' width='" << right - left << "' height='"
             << row_height << "'/>\n";
      }
      text(left - 8, y + 14, "end", kinds_[row].name);
      text(right + 6, y + 14, "", grouped(kinds_[row].count));
      marks(kinds_[row], y);
    }
  }

  // A mark has its offset beside it where there is room.
  void marks(const Sightings& kind, double y) {
    constexpr double least_gap = 3;
    std::vector<std::uint64_t> drawn;
    for (const std::uint64_t offset : kind.offsets) {
      if (drawn.empty() || x_of(offset) >= x_of(drawn.back()) + least_gap) drawn.push_back(offset);
    }
    double free_from = left;
    for (std::size_t k = 0; k < drawn.size(); ++k) {
      const double x = x_of(drawn[k]);
      line(x, y + 3, x, y + row_height - 3, "mark");
      if (kind.count <= most_guided) line(x, top, x, bottom, "guide");
      const std::string label = hex_offset(drawn[k]);
      const double width = 6.1 * static_cast<double>(label.size()) + 12;
      const double next = k + 1 < drawn.size() ? x_of(drawn[k + 1]) : right;
      const bool fits_after = x + width <= next;
      if (fits_after) {
        text(x + 5, y + 14, "note", label);
      } else if (x - width >= free_from && (k == 0 || k + 1 == drawn.size())) {
        text(x - 5, y + 14, "note end", label);
      }
      free_from = fits_after ? x + width : x;
    }
  }

  const Findings& findings_;
  std::vector<Sightings> kinds_;
  std::ostringstream svg_;
};

}  // namespace

std::string plot_svg(const Findings& findings, const Profile& profile, std::vector<Sightings> kinds) {
  return Plot(findings, std::move(kinds)).draw(profile);
}

}  // namespace treadle::cli
