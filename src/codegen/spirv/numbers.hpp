// The numbers of SPIR-V that the emitter uses, under the specification's names.
#pragma once

#include <cstdint>

namespace treadle::spirv {

enum class Code : std::uint16_t {
  Name = 5,
  String = 7,
  Line = 8,
  Extension = 10,
  ExtInstImport = 11,
  ExtInst = 12,
  MemoryModel = 14,
  EntryPoint = 15,
  ExecutionMode = 16,
  Capability = 17,
  TypeVoid = 19,
  TypeBool = 20,
  TypeInt = 21,
  TypeFloat = 22,
  TypeVector = 23,
  TypeArray = 28,
  TypeStruct = 30,
  TypePointer = 32,
  TypeFunction = 33,
  ConstantTrue = 41,
  ConstantFalse = 42,
  Constant = 43,
  ConstantComposite = 44,
  Function = 54,
  FunctionEnd = 56,
  Variable = 59,
  Load = 61,
  Store = 62,
  AccessChain = 65,
  Decorate = 71,
  MemberDecorate = 72,
  CompositeConstruct = 80,
  CompositeExtract = 81,
  CompositeInsert = 82,
  ConvertFToU = 109,
  ConvertFToS = 110,
  ConvertSToF = 111,
  ConvertUToF = 112,
  UConvert = 113,
  SConvert = 114,
  FConvert = 115,
  ConvertUToPtr = 120,
  Bitcast = 124,
  IAdd = 128,
  FAdd = 129,
  ISub = 130,
  FSub = 131,
  IMul = 132,
  FMul = 133,
  UDiv = 134,
  FDiv = 136,
  UMod = 137,
  LogicalEqual = 164,
  LogicalNotEqual = 165,
  LogicalOr = 166,
  LogicalAnd = 167,
  LogicalNot = 168,
  Select = 169,
  IEqual = 170,
  INotEqual = 171,
  ULessThan = 176,
  SLessThan = 177,
  ULessThanEqual = 178,
  SLessThanEqual = 179,
  FOrdEqual = 180,
  FUnordNotEqual = 183,
  FOrdLessThan = 184,
  FOrdLessThanEqual = 188,
  ShiftRightLogical = 194,
  ShiftRightArithmetic = 195,
  ShiftLeftLogical = 196,
  BitwiseOr = 197,
  BitwiseXor = 198,
  BitwiseAnd = 199,
  Not = 200,
  BitReverse = 204,
  BitCount = 205,
  ControlBarrier = 224,
  AtomicLoad = 227,
  AtomicStore = 228,
  AtomicExchange = 229,
  AtomicCompareExchange = 230,
  AtomicIAdd = 234,
  AtomicSMin = 236,
  AtomicUMin = 237,
  AtomicSMax = 238,
  AtomicUMax = 239,
  AtomicAnd = 240,
  AtomicOr = 241,
  AtomicXor = 242,
  LoopMerge = 246,
  SelectionMerge = 247,
  Label = 248,
  Branch = 249,
  BranchConditional = 250,
  Return = 253,
  Unreachable = 255,
  GroupNonUniformBallot = 339,
  GroupNonUniformShuffle = 345,
  TypeCooperativeMatrixKHR = 4456,
  CooperativeMatrixLoadKHR = 4457,
  CooperativeMatrixStoreKHR = 4458,
  CooperativeMatrixMulAddKHR = 4459,
  AtomicFAddEXT = 6035,
};

/// Instructions of the set GLSL.std.450.
enum class Glsl : std::uint8_t {
  RoundEven = 2,
  Trunc = 3,
  Floor = 8,
  Ceil = 9,
  Sin = 13,
  Cos = 14,
  Tanh = 21,
  Pow = 26,
  Exp = 27,
  Log = 28,
  Exp2 = 29,
  Log2 = 30,
  Sqrt = 31,
  InverseSqrt = 32,
  UMin = 38,
  SMin = 39,
  UMax = 41,
  SMax = 42,
  FClamp = 43,
  Fma = 50,
  FindILsb = 73,
  FindUMsb = 75,
};

enum class Capability : std::uint16_t {
  Shader = 1,
  Float16 = 9,
  Float64 = 10,
  Int64 = 11,
  Int64Atomics = 12,
  Int16 = 22,
  Int8 = 39,
  GroupNonUniform = 61,
  GroupNonUniformBallot = 64,
  GroupNonUniformShuffle = 65,
  StorageBuffer16BitAccess = 4433,
  StorageBuffer8BitAccess = 4448,
  DenormPreserve = 4464,
  SignedZeroInfNanPreserve = 4466,
  RoundingModeRTE = 4467,
  BFloat16TypeKHR = 5116,
  BFloat16CooperativeMatrixKHR = 5118,
  VulkanMemoryModel = 5345,
  PhysicalStorageBufferAddresses = 5347,
  CooperativeMatrixKHR = 6022,
  AtomicFloat32AddEXT = 6033,
  AtomicFloat64AddEXT = 6034,
};

enum class ExecutionMode : std::uint16_t {
  LocalSize = 17,
  SubgroupUniformControlFlowKHR = 4421,
  DenormPreserve = 4459,
  SignedZeroInfNanPreserve = 4461,
  RoundingModeRTE = 4462,
};

enum class StorageClass : std::uint16_t {
  Input = 1,
  Workgroup = 4,
  Function = 7,
  PushConstant = 9,
  PhysicalStorageBuffer = 5349,
};

enum class Decoration : std::uint8_t {
  Block = 2,
  BuiltIn = 11,
  NonWritable = 24,
  Offset = 35,
  NoContraction = 42,
};

enum class BuiltIn : std::uint8_t {
  NumWorkgroups = 24,
  WorkgroupId = 26,
  LocalInvocationIndex = 29,
  SubgroupSize = 36,
  SubgroupId = 40,
  SubgroupLocalInvocationId = 41,
};

enum class Scope : std::uint8_t {
  Workgroup = 2,
  Subgroup = 3,
  QueueFamily = 5,
};

namespace semantics {
inline constexpr std::uint32_t acquire_release = 0x8;
inline constexpr std::uint32_t uniform_memory = 0x40;
inline constexpr std::uint32_t workgroup_memory = 0x100;
inline constexpr std::uint32_t make_available = 0x2000;
inline constexpr std::uint32_t make_visible = 0x4000;
inline constexpr std::uint32_t is_volatile = 0x8000;
}  // namespace semantics

namespace memory_operand {
inline constexpr std::uint32_t aligned = 0x2;
inline constexpr std::uint32_t non_private_pointer = 0x20;
}  // namespace memory_operand

inline constexpr std::uint32_t dont_unroll = 0x2;

}  // namespace treadle::spirv
