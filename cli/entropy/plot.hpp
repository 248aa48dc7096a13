#pragma once

#include "entropy/findings.hpp"
#include "entropy/profile.hpp"
#include "entropy/signatures.hpp"

namespace treadle::cli {

/// An SVG of entropy against offset, with the thresholds and the listed regions, over a row for each kind of signature.
std::string plot_svg(const Findings& findings, const Profile& profile, std::vector<Sightings> kinds);

}  // namespace treadle::cli
