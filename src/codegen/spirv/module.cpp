#include "codegen/spirv/module.hpp"

#include "base/lists.hpp"

namespace treadle::spirv {
namespace {

void append(Words& section, Code code, std::initializer_list<std::uint32_t> first, const Words& rest = {}) {
  section.push_back(static_cast<std::uint32_t>(1 + first.size() + rest.size()) << 16 | word(code));
  section.insert(section.end(), first);
  section.insert(section.end(), rest.begin(), rest.end());
}

}  // namespace

Words with_text(Words before, std::string_view text) {
  // An instruction has at most 65,535 words, and a string ends at its first zero.
  text = text.substr(0, std::min<std::size_t>(text.find('\0'), 1 << 16));
  const std::size_t start = before.size();
  before.resize(start + text.size() / 4 + 1);
  for (std::size_t k = 0; k < text.size(); ++k) {
    before[start + k / 4] |= std::uint32_t{static_cast<unsigned char>(text[k])} << (8 * (k % 4));
  }
  return before;
}

Module::Module()
    : capabilities_{Capability::Shader, Capability::VulkanMemoryModel, Capability::PhysicalStorageBufferAddresses} {}

void Module::add_mode(ExecutionMode mode, const Words& operands) {
  append(modes_, Code::ExecutionMode, {function_, word(mode)}, operands);
}

void Module::decorate(Id target, Decoration decoration, const Words& operands) {
  append(decorations_, Code::Decorate, {target, word(decoration)}, operands);
}

void Module::decorate_member(Id structure, std::uint32_t member, Decoration decoration, const Words& operands) {
  append(decorations_, Code::MemberDecorate, {structure, member, word(decoration)}, operands);
}

void Module::name(Id target, std::string_view name) { append(names_, Code::Name, {target}, with_text({}, name)); }

Id Module::text(std::string_view text) {
  if (const auto known = texts_.find(text); known != texts_.end()) return known->second;
  const Id id = new_id();
  append(strings_, Code::String, {id}, with_text({}, text));
  texts_.emplace(text, id);
  return id;
}

Id Module::declare(Code code, Id type, const Words& operands) {
  const auto [entry, is_new] = declared_.try_emplace(joined({word(code), type}, operands));
  if (!is_new) return entry->second;
  entry->second = new_id();
  if (type == 0) {
    append(declarations_, code, {entry->second}, operands);
  } else {
    append(declarations_, code, {type, entry->second}, operands);
  }
  return entry->second;
}

Id Module::type(DType type, unsigned lanes) {
  if (lanes > 1) return declare(Code::TypeVector, 0, {this->type(type), lanes});
  if (type == DType::Bool) return declare(Code::TypeBool, 0, {});
  if (type == DType::BF16) {
    constexpr std::uint32_t bfloat_encoding = 0;
    require("SPV_KHR_bfloat16");
    require(Capability::BFloat16TypeKHR);
    return declare(Code::TypeFloat, 0, {16, bfloat_encoding});
  }
  const unsigned bits = bits_of(type);
  if (bits == 8) require(Capability::Int8);
  if (bits == 16) require(is_float(type) ? Capability::Float16 : Capability::Int16);
  if (bits == 64) require(is_float(type) ? Capability::Float64 : Capability::Int64);
  return is_float(type) ? declare(Code::TypeFloat, 0, {bits}) : declare(Code::TypeInt, 0, {bits, 0});
}

Id Module::matrix_type(DType item, std::uint32_t side, std::uint32_t use) {
  require("SPV_KHR_cooperative_matrix");
  require(Capability::CooperativeMatrixKHR);
  if (item == DType::BF16) require(Capability::BFloat16CooperativeMatrixKHR);
  return declare(Code::TypeCooperativeMatrixKHR, 0,
                 {type(item), constant(word(Scope::Subgroup)), constant(side), constant(side), constant(use)});
}

Id Module::array_type(Id item, std::uint32_t count) { return declare(Code::TypeArray, 0, {item, constant(count)}); }

Id Module::pointer_type(StorageClass storage, Id pointee) {
  return declare(Code::TypePointer, 0, {word(storage), pointee});
}

Id Module::block_type(const Words& members, const Words& offsets) {
  const Id id = new_id();
  append(declarations_, Code::TypeStruct, {id}, members);
  decorate(id, Decoration::Block);
  for (std::uint32_t k = 0; k < offsets.size(); ++k) decorate_member(id, k, Decoration::Offset, {offsets[k]});
  return id;
}

Id Module::constant(Scalar number) {
  const Id own_type = type(number.type);
  if (number.type == DType::Bool)
    return declare(number.bits != 0 ? Code::ConstantTrue : Code::ConstantFalse, own_type, {});
  Words halves = {static_cast<std::uint32_t>(number.bits)};
  if (size_of(number.type) == 8) halves.push_back(static_cast<std::uint32_t>(number.bits >> 32));
  return declare(Code::Constant, own_type, halves);
}

Id Module::composite(Id type, const Words& items) { return declare(Code::ConstantComposite, type, items); }

Id Module::variable(StorageClass storage, Id type, const Words& initializer) {
  const Id pointer = pointer_type(storage, type);
  const Id id = new_id();
  const bool is_local = storage == StorageClass::Function;
  append(is_local ? locals_ : declarations_, Code::Variable, {pointer, id, word(storage)}, initializer);
  if (!is_local) interface_.push_back(id);
  return id;
}

void Module::statement(Code code, const Words& operands) { append(code_, code, {}, operands); }

Id Module::value(Code code, Id type, const Words& operands) {
  const Id id = new_id();
  append(code_, code, {type, id}, operands);
  return id;
}

Id Module::value(Glsl code, Id type, const Words& operands) {
  return value(Code::ExtInst, type, joined({glsl_, word(code)}, operands));
}

Words Module::finish(std::string_view entry_point) {
  constexpr std::uint32_t magic_number = 0x07230203;
  constexpr std::uint32_t version = 0x10500;
  constexpr std::uint32_t physical_storage_buffer_64 = 5348;
  constexpr std::uint32_t vulkan_memory_model = 3;
  constexpr std::uint32_t compute_model = 5;
  const Id no_result = declare(Code::TypeVoid, 0, {});
  const Id signature = declare(Code::TypeFunction, 0, {no_result});
  const Id first_block = new_id();

  Words all = {magic_number, version, 0, next_id_, 0};
  for (const Capability capability : capabilities_) append(all, Code::Capability, {word(capability)});
  for (const std::string_view extension : extensions_) append(all, Code::Extension, {}, with_text({}, extension));
  append(all, Code::ExtInstImport, {glsl_}, with_text({}, "GLSL.std.450"));
  append(all, Code::MemoryModel, {physical_storage_buffer_64, vulkan_memory_model});
  append(all, Code::EntryPoint, {compute_model, function_}, joined(with_text({}, entry_point), interface_));
  for (const Words* section : {&modes_, &strings_, &names_, &decorations_, &declarations_}) {
    all = joined(std::move(all), *section);
  }
  append(all, Code::Function, {no_result, function_, 0, signature});
  append(all, Code::Label, {first_block});
  all = joined(joined(std::move(all), locals_), code_);
  append(all, Code::FunctionEnd, {});
  return all;
}

}  // namespace treadle::spirv
