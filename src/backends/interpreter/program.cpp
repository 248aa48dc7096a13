#include "backends/interpreter/program.hpp"

#include "backends/host/thread_pool.hpp"
#include "backends/interpreter/machine.hpp"
#include "treadle/base/error.hpp"

namespace treadle::interpreter {
namespace {

class InterpretedProgram : public host::HostProgram {
 public:
  InterpretedProgram(ir::Function function, std::uint32_t subgroup_size, bool checking)
      : function_(std::move(function)), subgroup_size_(subgroup_size), checking_(checking) {}

  std::string run(const host::HostDispatch& dispatch) const override {
    try {
      if (checking_) {
        Checker checker(function_, dispatch);
        run_workgroups(function_, subgroup_size_, dispatch, 0, dispatch.workgroups, &checker);
        return checker.fault();
      }
      const auto run_some = [&](std::uint32_t first, std::uint32_t end) {
        run_workgroups(function_, subgroup_size_, dispatch, first, end);
      };
      dispatch.is_brief ? run_some(0, dispatch.workgroups) : host::run_on_all_cores(dispatch.workgroups, run_some);
      return "";
    } catch (const ExecutionError& fault) {
      return fault.what();
    }
  }

 private:
  ir::Function function_;
  std::uint32_t subgroup_size_;
  bool checking_;
};

}  // namespace

std::unique_ptr<host::HostProgram> make_program(ir::Function lowered, std::uint32_t subgroup_size, bool checking) {
  return std::make_unique<InterpretedProgram>(std::move(lowered), subgroup_size, checking);
}

}  // namespace treadle::interpreter
