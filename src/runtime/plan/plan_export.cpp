// docs/guides/browser.md defines the manifest.
#include "treadle/runtime/plan_export.hpp"

#include "base/lists.hpp"
#include "base/system.hpp"
#include "base/system/path.hpp"
#include "base/text.hpp"
#include "runtime/plan/export_device.hpp"
#include "runtime/plan/plan_state.hpp"
#include "treadle/base/arithmetic.hpp"
#include "treadle/base/error.hpp"

namespace treadle {
namespace {

template <class List, class Text>
std::string json_list(const List& list, const Text& text, std::string_view separator = ", ") {
  return concat("[", join(map_list(list, text), separator), "]");
}

template <class Map, class Text>
std::string json_object(const Map& map, const Text& text) {
  const auto member = [&](const auto& entry) {
    return concat(json_string(concat(entry.first)), ": ", text(entry.second));
  };
  return concat("{", join(map_list(map, member), ",\n    "), "}");
}

}  // namespace

class PlanExporter {
 public:
  explicit PlanExporter(const std::function<void(Stream&, Ports&)>& record)
      : ports_(export_device()), plan_(ports_.device_, [&](Stream& stream) { record(stream, ports_); }) {}

  /// The files' names and contents. The manifest comes last, so that it never names a file that is not there.
  std::vector<std::pair<std::string, std::string>> files() {
    const auto each = [&](auto member) { return std::bind_front(member, this); };
    const std::string_view lines = ",\n    ";
    // Storages and shaders are numbered as they are met.
    std::vector<std::string> members = {
        R"("format": "treadle-plan")",
        R"("version": 1)",
        R"("buffers": )" + json_object(ports_.buffers_, each(&PlanExporter::buffer)),
        R"("scalars": )" + json_object(ports_.scalars_, each(&PlanExporter::scalar)),
        R"("dispatches": )" + json_list(recording_.work.dispatches, each(&PlanExporter::dispatch), lines),
        R"("failure": )" + failure()};
    members.push_back(R"("shaders": )" + json_list(shaders_, each(&PlanExporter::shader), lines));
    members.push_back(R"("storages": )" + json_list(storages_, each(&PlanExporter::storage), lines));
    files_.emplace_back("plan.json", concat("{\n  ", join(members, ",\n  "), "\n}\n"));
    return std::move(files_);
  }

 private:
  std::string storage_number(const backend::Storage* storage) {
    return concat(find_or_append(storages_, static_cast<const ExportedStorage*>(storage)));
  }

  std::string buffer(const Buffer<>& named) {
    const auto number = [&](const auto& segment) { return storage_number(segment.get()); };
    return concat(R"({"type": ")", name_of(named.type()), R"(", "size": )", named.size(), R"(, "bytes": )",
                  named.bytes(), R"(, "storages": )", json_list(named.range().allocation->block.segments, number), "}");
  }

  std::string scalar(const Param& named) {
    std::vector<ParamUse> uses = recording_.work.param_uses;
    std::erase_if(uses, [&](const ParamUse& use) { return use.param != named; });
    const auto place = [](const ParamUse& use) {
      return concat("[", use.dispatch, ", ", use.position, ", ", use.shift, "]");
    };
    return concat(R"({"type": ")", name_of(named.number().type), R"(", "uses": )", json_list(uses, place), "}");
  }

  std::string dispatch(const backend::Dispatch& one) {
    const auto bound = [&](const backend::Address& address) { return storage_number(address.storage); };
    const auto word = [](std::uint64_t bits) { return concat(static_cast<std::uint32_t>(bits)); };
    return concat(R"({"shader": )", find_or_append(shaders_, static_cast<const ExportedShader*>(one.program)),
                  R"(, "workgroups": )", one.workgroups, R"(, "storages": )", json_list(one.buffers, bound),
                  R"(, "parameters": )", json_list(one.parameters, word), "}");
  }

  std::string failure() {
    const Report* report = nullptr;
    for (const LedgerItem& step : recording_.steps) {
      if (step.report) report = step.report.get();
      if (report != nullptr && report->has_log())
        throw UnsupportedError("export_plan: an exported kernel cannot print");
    }
    if (report == nullptr) return "null";
    std::map<std::uint32_t, std::string> messages;
    for (const backend::Dispatch& one : recording_.work.dispatches) {
      for (const std::string& message : static_cast<const ExportedShader*>(one.program)->messages) {
        messages[ir::error_code(message)] = message;
      }
    }
    const BufferRange& word = report->words.range();
    return concat(R"({"storage": )", storage_number(word.allocation->address(0).storage), R"(, "offset": )",
                  word.offset, R"(, "messages": )", json_object(messages, json_string), "}");
  }

  std::string add_file(std::string_view ending, std::string contents) {
    return json_string(files_.emplace_back(concat(files_.size(), ending), std::move(contents)).first);
  }

  std::string shader(const ExportedShader* one) {
    return concat(R"({"file": )", add_file(concat("-", one->entry, ".wgsl"), one->source), R"(, "entry": )",
                  json_string(one->entry), R"(, "written": )",
                  json_list(one->written, [](bool is) { return std::string(is ? "true" : "false"); }), "}");
  }

  std::string storage(const ExportedStorage* one) {
    std::string contents = one->contents;
    // WebGPU's buffers start as zeros, and take whole words.
    contents.resize(round_up(contents.find_last_not_of('\0') + 1, 4));
    return concat(R"({"bytes": )", one->bytes,
                  contents.empty() ? "" : R"(, "file": )" + add_file("-constant.bin", contents), "}");
  }

  Ports ports_;
  Plan plan_;
  const Recording& recording_ = plan_.state().recording;
  std::vector<const ExportedStorage*> storages_;
  std::vector<const ExportedShader*> shaders_;
  std::vector<std::pair<std::string, std::string>> files_;
};

void Ports::require_new(const std::string& name) const {
  if (buffers_.contains(name) || scalars_.contains(name)) {
    throw ArgumentError(concat("export_plan: the name \"", name, "\" is used twice"));
  }
}

Buffer<> Ports::buffer(const std::string& name, DType type, std::uint64_t size) {
  require_new(name);
  if (type == DType::F64) throw UnsupportedError(concat("export_plan: \"", name, "\" is f64, which browsers lack"));
  // Memory from the pool may have held a constant.
  device_.trim();
  return buffers_[name] = Buffer<>(device_, type, size);
}

Param Ports::scalar(const std::string& name, Scalar usual) {
  require_new(name);
  if (usual.type == DType::UIndex || (is_float(usual.type) && usual.type != DType::F32)) {
    throw TypeError(concat("export_plan: \"", name, "\" is a bool, an integer or an f32, not ", name_of(usual.type)));
  }
  return scalars_.emplace(name, Param(usual)).first->second;
}

void export_plan(const std::string& folder, const std::function<void(Stream&, Ports&)>& record) {
  const auto files = PlanExporter(record).files();
  try {
    std::filesystem::create_directories(system::path_of(folder));
    for (const auto& [name, contents] : files) system::replace_file(system::path_of(folder) / name, contents);
  } catch (const std::system_error& error) {
    throw ArgumentError(concat("export_plan: cannot write into ", folder, ": ", error.code().message()));
  }
}

}  // namespace treadle
