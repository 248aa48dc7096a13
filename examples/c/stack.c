// A stack calculator for matrices, with Treadle as its accelerator. Like MATLAB it keeps its own data column-major.
//
//   example_stack '[1 2; 3 4]' dup matmul 0 false sum print
//
// A matrix, a number, true, false, none and :text push themselves. An operation's name pops its arguments, of which
// the optional ones at the end are left out, and pushes its results. `print` pops, and `help` lists the operations.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <treadle/treadle.h>

enum { MOST_VALUES = 64, MOST_NUMBERS = 1024 };

static treadle_value stack[MOST_VALUES];
static size_t depth;

static void fail(const char* message) {
  fprintf(stderr, "error: %s\n", message);
  exit(EXIT_FAILURE);
}

static void check(treadle_status status) {
  if (status != TREADLE_OK) fail(treadle_error_message());
}

// The stack has a handle of its own to each array. Its text is the command line's.
static void push(treadle_value value) {
  if (depth == MOST_VALUES) fail("the stack is full");
  if (value.kind == TREADLE_ARRAY) check(treadle_copy(value.as.array, &value.as.array));
  stack[depth++] = value;
}

static treadle_value* top(size_t count) {
  if (count > depth) fail("the stack has too few values");
  return stack + depth - count;
}

static void drop(size_t count) {
  for (; count > 0; --count, --depth) {
    if (top(1)->kind == TREADLE_ARRAY) check(treadle_release(top(1)->as.array));
  }
}

static void push_matrix(const char* text) {
  double read[MOST_NUMBERS];
  double columns_first[MOST_NUMBERS];
  int64_t count = 0;
  int64_t rows = 0;
  int64_t columns = 0;
  for (char* end = NULL; *text != ']'; text = end + strspn(end, " ")) {
    if (count == MOST_NUMBERS) fail("the matrix is too large");
    if (*text == '[' || *text == ';') ++text;
    read[count++] = strtod(text, &end);
    if (end == text) fail("a matrix is written as [1 2; 3 4]");
    const char next = end[strspn(end, " ")];
    if (next != ';' && next != ']') continue;
    if (++rows == 1) columns = count;
    if (count != rows * columns) fail("the rows differ in length");
  }
  for (int64_t k = 0; k < count; ++k) columns_first[k % columns * rows + k / columns] = read[k];

  const int64_t shape[] = {rows, columns};
  const int64_t strides[] = {sizeof(double), rows * (int64_t)sizeof(double)};
  const treadle_layout layout = {TREADLE_FLOAT64, 2, shape, strides};
  treadle_value matrix = {.kind = TREADLE_ARRAY};
  check(treadle_upload(columns_first, &layout, NULL, &matrix.as.array));
  push(matrix);
  check(treadle_release(matrix.as.array));
}

static void print_top(void) {
  const treadle_value arguments[] = {*top(1), {TREADLE_DTYPE, {.dtype = TREADLE_FLOAT64}}};
  treadle_value real;
  check(treadle_call("astype", arguments, 2, &real));
  size_t ndim = 0;
  check(treadle_describe(real.as.array, NULL, &ndim));
  if (ndim > 2) fail("only matrices can be printed");
  int64_t shape[] = {1, 1};
  check(treadle_shape(real.as.array, shape + 2 - ndim, ndim));

  double* items = malloc((size_t)(shape[0] * shape[1] + 1) * sizeof(double));
  if (items == NULL) fail("out of memory");
  const int64_t strides[] = {sizeof(double), shape[0] * (int64_t)sizeof(double)};
  const treadle_layout layout = {TREADLE_FLOAT64, ndim, shape + 2 - ndim, strides + 2 - ndim};
  // All that has been recorded for this array runs here, fused.
  check(treadle_download(real.as.array, items, &layout));
  for (int64_t row = 0; row < shape[0]; ++row) {
    for (int64_t column = 0; column < shape[1]; ++column) {
      printf("%s%g", column == 0 ? "" : " ", items[column * shape[0] + row]);
    }
    putchar('\n');
  }
  free(items);
  check(treadle_release_result(&real));
  drop(1);
}

static void push_results(treadle_value result) {
  if (result.kind == TREADLE_LIST) {
    for (size_t k = 0; k < result.as.list.count; ++k) push_results(result.as.list.items[k]);
  } else if (result.kind == TREADLE_TEXT) {
    puts(result.as.text.bytes);
  } else if (result.kind != TREADLE_NONE) {
    push(result);
  }
}

static void apply(const char* name) {
  const treadle_operation* operation = NULL;
  check(treadle_find_operation(name, &operation));
  size_t count = operation->parameter_count;
  while (count > 0 && operation->parameters[count - 1].is_optional) --count;
  treadle_value result;
  check(treadle_call(name, top(count), count, &result));
  // An array that was changed stays on the stack.
  drop(count > 0 && operation->parameters[0].takes == TREADLE_TAKES_TARGET ? count - 1 : count);
  push_results(result);
  check(treadle_release_result(&result));
}

static void print_help(void) {
  const treadle_operation* operations = NULL;
  size_t count = 0;
  check(treadle_operations(&operations, &count));
  for (size_t k = 0; k < count; ++k) puts(operations[k].signature);
}

static void interpret(const char* word) {
  char* integer_end = NULL;
  char* real_end = NULL;
  const int64_t integer = strtoll(word, &integer_end, 10);
  const double real = strtod(word, &real_end);
  if (*integer_end == '\0') {
    push((treadle_value){TREADLE_INTEGER, {.integer = integer}});
  } else if (*real_end == '\0') {
    push((treadle_value){TREADLE_REAL, {.real = real}});
  } else if (strcmp(word, "true") == 0 || strcmp(word, "false") == 0) {
    push((treadle_value){TREADLE_TRUTH, {.integer = word[0] == 't'}});
  } else if (strcmp(word, "none") == 0) {
    push((treadle_value){.kind = TREADLE_NONE});
  } else if (word[0] == ':') {
    push((treadle_value){TREADLE_TEXT, {.text = {word + 1, strlen(word + 1)}}});
  } else if (word[0] == '[') {
    push_matrix(word);
  } else if (strcmp(word, "dup") == 0) {
    push(*top(1));
  } else if (strcmp(word, "print") == 0) {
    print_top();
  } else if (strcmp(word, "help") == 0) {
    print_help();
  } else {
    apply(word);
  }
}

int main(int count, char** words) {
  if (count < 2) fail("give some words, such as '[1 2; 3 4]' dup matmul print, or help");
  for (int k = 1; k < count; ++k) interpret(words[k]);
  drop(depth);
  return EXIT_SUCCESS;
}
