#include "toolchain/vulkan_application.hpp"

#include <array>

namespace toolchain {
namespace {

void require_success(VkResult result) {
  if (result < 0) throw std::runtime_error("the application's own call gave VkResult " + std::to_string(result));
}

VkBool32 fail_on_message(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/, VkDebugUtilsMessageTypeFlagsEXT /*type*/,
                         const VkDebugUtilsMessengerCallbackDataEXT* message, void* /*context*/) {
  ADD_FAILURE() << message->pMessage;
  return VK_FALSE;
}

VkInstance make_validated_instance() {
  const char* layer = "VK_LAYER_KHRONOS_validation";
  const std::array extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
  const auto synchronisation = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  const VkValidationFeaturesEXT checks = {
      VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, 1, &synchronisation, 0, nullptr};
  auto application = blank<VkApplicationInfo>(VK_STRUCTURE_TYPE_APPLICATION_INFO);
  application.apiVersion = VK_API_VERSION_1_3;
  const VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     &checks,
                                     0,
                                     &application,
                                     1,
                                     &layer,
                                     extensions.size(),
                                     extensions.data()};
  VkInstance instance = nullptr;
  require_success(vkCreateInstance(&info, nullptr, &instance));
  return instance;
}

}  // namespace

VulkanApplication::VulkanApplication() {
  handles.find_function = vkGetInstanceProcAddr;
  handles.instance = make_validated_instance();
  auto info = blank<VkDebugUtilsMessengerCreateInfoEXT>(VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT);
  info.messageSeverity =
      VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
  info.messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT;
  info.pfnUserCallback = fail_on_message;
  require_success(reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(vkGetInstanceProcAddr(
      handles.instance, "vkCreateDebugUtilsMessengerEXT"))(handles.instance, &info, nullptr, &messenger_));
  std::uint32_t first_only = 1;
  require_success(vkEnumeratePhysicalDevices(handles.instance, &first_only, &handles.physical_device));
  open_device();
}

void VulkanApplication::open_device() {
  core_features_.shaderInt16 = core_features_.shaderInt64 = VK_TRUE;
  features_1_1_.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES;
  features_1_1_.pNext = &features_1_2;
  features_1_1_.storageBuffer16BitAccess = VK_TRUE;
  features_1_2.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
  features_1_2.pNext = &features_1_3_;
  features_1_2.storageBuffer8BitAccess = features_1_2.shaderInt8 = features_1_2.timelineSemaphore = VK_TRUE;
  features_1_2.bufferDeviceAddress = features_1_2.vulkanMemoryModel = VK_TRUE;
  features_1_3_.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES;
  features_1_3_.subgroupSizeControl = features_1_3_.computeFullSubgroups = VK_TRUE;

  static constexpr float priority = 1;
  static constexpr VkDeviceQueueCreateInfo queue = {
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
  device_info_ = {
      VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features_1_1_, 0, 1, &queue, 0, nullptr, 0, nullptr, &core_features_};
  handles.created_with = &device_info_;
  require_success(vkCreateDevice(handles.physical_device, &device_info_, nullptr, &handles.device));
  vkGetDeviceQueue(handles.device, 0, 0, &handles.queue);
}

// The layer reports any object of Treadle's that is left.
VulkanApplication::~VulkanApplication() {
  for (const MappedBuffer& one : buffers_) {
    vkDestroyBuffer(handles.device, one.buffer, nullptr);
    vkFreeMemory(handles.device, one.memory, nullptr);
  }
  vkDestroyDevice(handles.device, nullptr);
  reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(vkGetInstanceProcAddr(
      handles.instance, "vkDestroyDebugUtilsMessengerEXT"))(handles.instance, messenger_, nullptr);
  vkDestroyInstance(handles.instance, nullptr);
}

VulkanApplication::MappedBuffer VulkanApplication::make_buffer(std::size_t words, VkBufferUsageFlags usage) {
  MappedBuffer& made = buffers_.emplace_back();
  made.info = blank<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
  made.info.size = 4 * words;
  made.info.usage = usage;
  require_success(vkCreateBuffer(handles.device, &made.info, nullptr, &made.buffer));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(handles.device, made.buffer, &needs);
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(handles.physical_device, &memory);
  std::uint32_t type = 0;
  while ((needs.memoryTypeBits >> type & 1) == 0 ||
         (memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) == 0) {
    ++type;
  }
  const VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                           VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT, 0};
  const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size, type};
  require_success(vkAllocateMemory(handles.device, &info, nullptr, &made.memory));
  require_success(vkBindBufferMemory(handles.device, made.buffer, made.memory, 0));
  void* start = nullptr;
  require_success(vkMapMemory(handles.device, made.memory, 0, VK_WHOLE_SIZE, 0, &start));
  made.words = {static_cast<std::uint32_t*>(start), words};
  return made;
}

void VulkanApplication::frame(const std::function<void(VkCommandBuffer)>& record) const {
  const auto pool_info = blank<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
  VkCommandPool pool = nullptr;
  require_success(vkCreateCommandPool(handles.device, &pool_info, nullptr, &pool));
  const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool,
                                            VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer commands = nullptr;
  require_success(vkAllocateCommandBuffers(handles.device, &info, &commands));
  const auto begin = blank<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
  require_success(vkBeginCommandBuffer(commands, &begin));
  record(commands);
  require_success(vkEndCommandBuffer(commands));
  auto submission = blank<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
  submission.commandBufferCount = 1;
  submission.pCommandBuffers = &commands;
  require_success(vkQueueSubmit(handles.queue, 1, &submission, nullptr));
  require_success(vkQueueWaitIdle(handles.queue));
  vkDestroyCommandPool(handles.device, pool, nullptr);
}

}  // namespace toolchain
