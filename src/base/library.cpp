#include <map>

#include "base/fork.hpp"
#include "base/lists.hpp"
#include "base/system/internal.hpp"
#include "base/text.hpp"
#include "treadle/base/error.hpp"

namespace treadle::system {
namespace {

struct Suggestions {
  Mutex mutex;
  std::map<std::string, std::vector<std::string>> paths_by_name;
};

Suggestions& suggestions() {
  static Suggestions all;
  return all;
}

std::vector<std::string> with_suggestions(const std::vector<std::string>& names) {
  const std::scoped_lock lock(suggestions().mutex);
  std::vector<std::string> all;
  for (const std::string& name : names) {
    all = joined(all, suggestions().paths_by_name[name]);
    all.push_back(name);
  }
  return all;
}

}  // namespace

void Library::suggest(const std::string& name, const std::string& path) {
  const std::scoped_lock lock(suggestions().mutex);
  suggestions().paths_by_name[name].push_back(path);
}

Library::Library(const std::vector<std::string>& names, const std::function<void(const Library&)>& accept) {
  std::string absence;
  std::string refusal;
  for (const std::string& name : with_suggestions(names)) {
    if (const auto failure = open(name)) {
      if (absence.empty()) absence = *failure;
      continue;
    }
    try {
      if (accept) accept(*this);
      return;
    } catch (const DeviceError& error) {
      if (refusal.empty()) refusal = error.what();
      // While it is loaded, the loader would take it for a later name.
      handle_.reset();
    }
  }
  throw DeviceError(refusal.empty() ? absence : refusal);
}

std::optional<Library> Library::find(const std::vector<std::string>& names,
                                     const std::function<bool(const Library&)>& suits) {
  for (const std::string& name : with_suggestions(names)) {
    try {
      Library library;
      if (const auto failure = library.open(name); !failure && suits(library)) return library;
    } catch (const DeviceError&) {
      continue;
    }
  }
  return std::nullopt;
}

std::optional<std::string> Library::open(const std::string& name) {
  std::string failure;
  name_ = name;
  handle_ = open_library(name, failure);
  return handle_ ? std::nullopt : std::optional(failure);
}

void Library::keep_loaded() const { pin_library(handle_.get(), name_); }

void* Library::symbol(const char* name) const {
  void* address = find_symbol(handle_.get(), name);  // NOLINT(misc-const-correctness): it is returned as it is.
  if (address == nullptr) throw DeviceError(concat(name_, " is too old: it has no ", name));
  return address;
}

}  // namespace treadle::system
