#pragma once

#include "entropy/findings.hpp"
#include "entropy/profile.hpp"

namespace treadle::cli {

/// An SVG of entropy against offset, with the thresholds and the listed regions.
std::string plot_svg(const Findings& findings, const Profile& profile);

}  // namespace treadle::cli
