#include "base/system/windows/windows.hpp"
// The rest need the types of <windows.h>.
#include <fcntl.h>
#include <io.h>
#include <shellapi.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cwchar>
#include <sstream>

namespace treadle::system {
namespace {

/// As the C runtime splits a command line: backslashes are special only before a quote.
std::wstring quoted_argument(const std::wstring& argument) {
  std::wstring text = L"\"";
  std::size_t backslashes = 0;
  for (const wchar_t c : argument) {
    if (c == L'"') text.append(backslashes + 1, L'\\');
    backslashes = c == L'\\' ? backslashes + 1 : 0;
    text += c;
  }
  return text.append(backslashes, L'\\') + L'"';
}

/// This process's variables, as CreateProcess() takes them, with those that name a temporary folder replaced.
std::wstring variables_with(const std::filesystem::path& temporary) {
  std::wstring block;
  std::vector<std::wstring> replaced;
  if (!temporary.empty()) replaced = {L"TEMP=", L"TMP=", L"TMPDIR="};
  const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> all(GetEnvironmentStringsW(),
                                                                         FreeEnvironmentStringsW);
  for (const wchar_t* entry = all.get(); *entry != L'\0'; entry += std::wcslen(entry) + 1) {
    const auto starts = [&](const std::wstring& name) { return _wcsnicmp(entry, name.c_str(), name.size()) == 0; };
    if (std::ranges::none_of(replaced, starts)) block.append(entry).push_back(L'\0');
  }
  for (const std::wstring& name : replaced) block.append(name + temporary.native()).push_back(L'\0');
  return block + L'\0';
}

/// Starts a program that inherits its two streams and no other handle, whatever other threads have open.
Handle start_process(const std::filesystem::path& program, std::wstring command, std::wstring variables, HANDLE input,
                     HANDLE output) {
  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<std::byte> room(size);
  STARTUPINFOEXW start{};
  start.StartupInfo.cb = sizeof start;
  start.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  start.StartupInfo.hStdInput = input;
  start.StartupInfo.hStdOutput = start.StartupInfo.hStdError = output;
  start.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(room.data());
  std::array inherited = {input, output};
  InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &size);
  UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, inherited.data(),
                            sizeof inherited, nullptr, nullptr);
  // A program with no console would otherwise get a window for each compile.
  const DWORD flags =
      EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT | (GetConsoleCP() == 0 ? CREATE_NO_WINDOW : 0);
  PROCESS_INFORMATION child{};
  const bool started = CreateProcessW(program.c_str(), command.data(), nullptr, nullptr, TRUE, flags, variables.data(),
                                      nullptr, &start.StartupInfo, &child) != 0;
  DeleteProcThreadAttributeList(start.lpAttributeList);
  if (started) CloseHandle(child.hThread);
  return own(child.hProcess);
}

std::atomic<void (*)()> termination_hook = nullptr;

/// Lets a console show UTF-8 and colours, until the command ends.
void prepare_console() {
  static const UINT former_page = GetConsoleOutputCP();
  if (former_page != 0 && SetConsoleOutputCP(CP_UTF8) != 0) {
    std::atexit([] { std::fflush(nullptr), SetConsoleOutputCP(former_page); });
  }
  for (const DWORD stream : {STD_OUTPUT_HANDLE, STD_ERROR_HANDLE}) {
    DWORD mode = 0;
    if (GetConsoleMode(GetStdHandle(stream), &mode) == 0) continue;
    SetConsoleMode(GetStdHandle(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }
}

}  // namespace

ProcessResult run_process(std::vector<std::string> arguments, const std::filesystem::path& temporary) {
  const std::optional<std::filesystem::path> program = find_program(arguments[0]);
  if (!program) return {false, arguments[0] + ": " + std::generic_category().message(ENOENT)};
  std::wstring command;
  for (const std::string& argument : arguments)
    command += (command.empty() ? L"" : L" ") + quoted_argument(to_utf16(argument));

  const TemporaryFolder folder(executable_temporary_root());
  const std::filesystem::path log = folder.path() / "output";
  SECURITY_ATTRIBUTES inheritable = {sizeof inheritable, nullptr, TRUE};
  const Handle input = own(CreateFileW(L"NUL", GENERIC_READ, share_all, &inheritable, OPEN_EXISTING, 0, nullptr));
  const Handle output = own(CreateFileW(log.c_str(), GENERIC_WRITE, share_all, &inheritable, CREATE_NEW, 0, nullptr));
  if (!input || !output) throw std::system_error(last_error(), "cannot run " + arguments[0]);
  const Handle child = start_process(*program, command, variables_with(temporary), input.get(), output.get());
  if (!child) return {false, arguments[0] + ": " + last_error().message()};

  DWORD status = 1;
  WaitForSingleObject(child.get(), INFINITE);
  GetExitCodeProcess(child.get(), &status);
  return {status == 0, read_file(log).value_or("")};
}

std::optional<std::filesystem::path> find_on_path(const std::string& name) {
  std::istringstream folders(environment("PATH").value_or(""));
  for (std::string folder; std::getline(folders, folder, ';');) {
    std::erase(folder, '"');
    std::filesystem::path path = path_of(folder) / path_of(name);
    std::error_code missing;
    if (path.is_absolute() && is_regular_file(path, missing)) return path.make_preferred();
  }
  return std::nullopt;
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
  const std::string file = name.ends_with(".exe") ? name : name + ".exe";
  if (!path_of(file).has_parent_path()) return find_on_path(file);
  std::error_code missing;
  return std::filesystem::is_regular_file(path_of(file), missing) ? std::optional(path_of(file)) : std::nullopt;
}

std::optional<std::string> environment(const char* name) {
  std::wstring value(UNICODE_STRING_MAX_CHARS, L'\0');
  value.resize(GetEnvironmentVariableW(to_utf16(name).c_str(), value.data(), value.size()));
  return value.empty() ? std::nullopt : std::optional(to_utf8(value));
}

bool has_variable(const char* name) { return GetEnvironmentVariableW(to_utf16(name).c_str(), nullptr, 0) != 0; }

// These change the C runtime's copy as well as the system's.
void add_variable(const char* name, const char* value) { _wputenv_s(to_utf16(name).c_str(), to_utf16(value).c_str()); }
void remove_variable(const char* name) { _wputenv_s(to_utf16(name).c_str(), L""); }

void at_fork(void (* /*before*/)(), void (* /*in_parent*/)(), void (* /*in_child*/)()) {}

void skip_exit_handlers() {}

// main() gets the arguments in the ANSI code page, which cannot hold every name.
std::vector<std::string> start_command(int /*argc*/, char** /*argv*/) {
  for (std::FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  prepare_console();
  int count = 0;
  const std::unique_ptr<wchar_t*, decltype(&LocalFree)> words(CommandLineToArgvW(GetCommandLineW(), &count), LocalFree);
  std::vector<std::string> arguments;
  for (const wchar_t* word : std::span(words.get(), count)) arguments.push_back(to_utf8(word));
  return arguments;
}

void on_termination(void (*clean_up)()) {
  if (termination_hook.exchange(clean_up) != nullptr) return;
  // The next handler ends the process.
  SetConsoleCtrlHandler([](DWORD /*event*/) -> BOOL { return termination_hook.load()(), FALSE; }, TRUE);
  std::signal(SIGABRT, [](int /*signal*/) { termination_hook.load()(); });
}

}  // namespace treadle::system
