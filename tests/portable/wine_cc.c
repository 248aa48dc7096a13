// Stands in for cc.exe under Wine. It runs the host's cross compiler, with Windows paths turned into the host's.
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

static void* find(const char* module, const char* name) { return GetProcAddress(GetModuleHandleA(module), name); }

static char* host_argument(const wchar_t* argument) {
  char* (*const host_path)(const wchar_t*) = find("kernel32.dll", "wine_get_unix_file_name");
  if (argument[0] != 0 && argument[1] == ':') return host_path(argument);
  const int size = WideCharToMultiByte(CP_UTF8, 0, argument, -1, NULL, 0, NULL, NULL);
  char* text = malloc(size);
  WideCharToMultiByte(CP_UTF8, 0, argument, -1, text, size, NULL, NULL);
  return text;
}

int wmain(int argc, wchar_t** argv) {
  LONG (*const spawn)(char**, int wait) = find("ntdll.dll", "__wine_unix_spawnvp");
  // The host's programs cannot write to a Windows handle, so their output goes through a file.
  wchar_t folder[MAX_PATH];
  wchar_t log[MAX_PATH];
  GetTempPathW(MAX_PATH, folder);
  GetTempFileNameW(folder, L"cc", 0, log);
  char* start[] = {"sh", "-c", "exec \"$@\" >\"$0\" 2>&1 </dev/null", host_argument(log), CROSS_COMPILER};
  char** command = calloc(argc + 5, sizeof *command);
  memcpy(command, start, sizeof start);
  for (int k = 1; k < argc; ++k) command[k + 4] = host_argument(argv[k]);
  const LONG status = spawn(command, 1);

  FILE* output = _wfopen(log, L"rb");
  for (int c = 0; (c = fgetc(output)) != EOF;) putchar(c);
  fclose(output);
  DeleteFileW(log);
  return status;
}
