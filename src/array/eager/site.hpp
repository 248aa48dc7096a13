#pragma once

#include "array/eager/device_loops.hpp"
#include "array/eager/host_memory.hpp"

namespace treadle::lazy::eager {

class Site;

/// Stores a pending view, formula or list of positions by eager operations. Gives false if it cannot.
bool compute_now(Site site, Node& node);

/// Where an eager operation runs: on the host, or in a device's queue of statements. The caller holds the graph's lock.
class Site {
 public:
  /// The host.
  Site() = default;

  /// Nothing unless work on so many items is eager there. It needs no lock.
  static std::optional<Site> of(const Place& place, std::int64_t items) {
    Site site;
    if (!eager::is_host(place)) {
      site.loops_ = DeviceLoops::active_at(place);
      if (site.loops_ == nullptr) return std::nullopt;
    }
    return site.is_small(items) ? std::optional(site) : std::nullopt;
  }

  bool is_host() const { return loops_ == nullptr; }
  bool is_small(std::int64_t items) const {
    return is_host() ? eager::is_small(items)
                     : items <= DeviceLoops::item_limit() && items != 0 && !CallTrace::is_any_running();
  }
  /// Null for the host.
  DeviceLoops* loops() const { return loops_; }

  /// The items of a node, which is evaluated first if that is small work. Nowhere if they are not then at hand.
  Memory memory_of(Node& node) const { return is_host() ? Memory{host_memory_of(node)} : device_memory_of(node); }
  /// The same for a stored node whose items are about to be changed, which is not so for a copy of them.
  Memory memory_to_change(Node& stored) const;

  /// A Stored node whose items are yet to be written.
  NodePtr new_array(ItemType type, SharedShape shape, const Place& place) const;

 private:
  Memory device_memory_of(Node& node) const;

  DeviceLoops* loops_ = nullptr;
};

}  // namespace treadle::lazy::eager
