// Treadle's arrays for C99, and for any language that can call C.
//
// No function throws or aborts. One that fails gives a status other than TREADLE_OK and writes none of its results.
// Any thread may call any of them.
#ifndef TREADLE_TREADLE_H
#define TREADLE_TREADLE_H

// NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming): this is C.
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Such as "0.1.0".
const char* treadle_version(void);

/// How a call ended. The numbers of this and every other enumeration here never change.
typedef int32_t treadle_status;
enum {
  TREADLE_OK = 0,
  TREADLE_ERROR_ARGUMENT = 1,     ///< A null pointer, shapes that do not suit, or any bad argument not listed below.
  TREADLE_ERROR_HANDLE = 2,       ///< An array or a result that has been released, or was never made.
  TREADLE_ERROR_TYPE = 3,         ///< An argument of the wrong kind or dtype, or too many or too few.
  TREADLE_ERROR_INDEX = 4,        ///< An index or an axis out of range.
  TREADLE_ERROR_OVERFLOW = 5,     ///< A number that does not fit its type.
  TREADLE_ERROR_LINALG = 6,       ///< A matrix that is singular, or otherwise has no such decomposition.
  TREADLE_ERROR_UNSUPPORTED = 7,  ///< No such operation, or work that is beyond the device.
  TREADLE_ERROR_DEVICE = 8,       ///< A device that is missing, or whose driver failed.
  TREADLE_ERROR_MEMORY = 9,       ///< Too little memory. Smaller work can go on.
  TREADLE_ERROR_EXECUTION = 10,   ///< A fault that a kernel found in the data, reported when its result is read.
  TREADLE_ERROR_OTHER = 11        ///< Anything else, such as a file that cannot be opened.
};

/// What this thread's last failure was, or "". The text lasts until its next one.
const char* treadle_error_message(void);

/// What an array's items are. A bool is one byte, 0 or 1. A complex item is its real part and then its imaginary.
typedef int32_t treadle_dtype;
enum {
  TREADLE_BOOL = 0,
  TREADLE_INT8 = 1,
  TREADLE_INT16 = 2,
  TREADLE_INT32 = 3,
  TREADLE_INT64 = 4,
  TREADLE_UINT8 = 5,
  TREADLE_UINT16 = 6,
  TREADLE_UINT32 = 7,
  TREADLE_UINT64 = 8,
  TREADLE_FLOAT16 = 9,
  TREADLE_BFLOAT16 = 10,
  TREADLE_FLOAT32 = 11,
  TREADLE_FLOAT64 = 12,
  TREADLE_COMPLEX64 = 13,
  TREADLE_COMPLEX128 = 14,
  TREADLE_FLOAT8_E4M3FN = 15,
  TREADLE_FLOAT8_E5M2 = 16
};

/// A handle to a lazy array, valid until it is released. No id is used twice, and 0 is no array.
typedef struct {
  uint64_t id;
} treadle_array;

/// No array has more, so treadle_shape() never needs more room.
enum { TREADLE_MOST_AXES = 32 };

/// How items lie in the host's memory. Item (i, j) is i * strides[0] + j * strides[1] bytes from item (0, 0).
typedef struct {
  treadle_dtype dtype;
  size_t ndim;
  const int64_t* shape;
  const int64_t* strides;  ///< In bytes, of any sign. NULL means row-major with no gaps.
} treadle_layout;

/// Copies items from the host before it returns. `first` points at item (0, 0, ...). `device` is "auto" or a name that
/// the operation "devices" gives; NULL is TREADLE_DEVICE, or else "auto".
treadle_status treadle_upload(const void* first, const treadle_layout* layout, const char* device,
                              treadle_array* array);
/// Evaluates the array, waits, and writes its items and no byte between them. The layout must have the array's dtype
/// and shape, and each stride must step past all that the smaller ones span.
treadle_status treadle_download(treadle_array array, void* first, const treadle_layout* layout);

/// Gives the dtype and the number of axes without waiting. Either pointer may be NULL.
treadle_status treadle_describe(treadle_array array, treadle_dtype* dtype, size_t* ndim);
/// Writes the size of each axis into `shape`, which has room for `room`. It waits only if a mask made the array.
treadle_status treadle_shape(treadle_array array, int64_t* shape, size_t room);
/// Makes another handle to the same items, which copies none. A change through one handle does not show in the other.
treadle_status treadle_copy(treadle_array array, treadle_array* copy);
/// Ends a handle. Work that needs its items keeps them. Releasing no array does nothing.
treadle_status treadle_release(treadle_array array);

/// Starts the work that the arrays need, fused as one graph, and returns without waiting.
treadle_status treadle_evaluate(const treadle_array* arrays, size_t count);
/// Waits for all work that this thread has started.
treadle_status treadle_synchronize(void);

/// Which member of a treadle_value is in use.
typedef int32_t treadle_kind;
enum {
  TREADLE_NONE = 0,      ///< An optional argument left out, or a new axis among subscripts.
  TREADLE_TRUTH = 1,     ///< as.integer, 0 or 1
  TREADLE_INTEGER = 2,   ///< as.integer
  TREADLE_UNSIGNED = 3,  ///< as.large. A result has this kind only above INT64_MAX.
  TREADLE_REAL = 4,      ///< as.real
  TREADLE_COMPLEX = 5,   ///< as.parts
  TREADLE_TEXT = 6,      ///< as.text. A device is its name.
  TREADLE_DTYPE = 7,     ///< as.dtype
  TREADLE_ARRAY = 8,     ///< as.array
  TREADLE_LIST = 9,      ///< as.list
  TREADLE_SLICE = 10,    ///< as.slice
  TREADLE_ELLIPSIS = 11  ///< As many whole axes as the other subscripts leave.
};

/// A slice's start or stop that is left out.
#define TREADLE_OPEN INT64_MIN

/// An argument or a result. A number serves as an array, and one item as a list of one.
typedef struct treadle_value {
  treadle_kind kind;
  union {
    int64_t integer;
    uint64_t large;
    double real;
    double parts[2];
    /// Any bytes. A result's are followed by a 0.
    struct {
      const char* bytes;
      size_t size;
    } text;
    treadle_dtype dtype;
    treadle_array array;
    struct {
      const struct treadle_value* items;
      size_t count;
    } list;
    /// Python's start:stop:step.
    struct {
      int64_t start, stop, step;
    } slice;
  } as;
} treadle_value;

/// Records or runs an operation. Optional arguments at the end may be left out. Several results come as a list.
/// `result` may be NULL, to drop it. The arguments stay the caller's, and only a TREADLE_TAKES_TARGET changes.
treadle_status treadle_call(const char* name, const treadle_value* arguments, size_t count, treadle_value* result);
/// Frees a whole result of treadle_call, with each handle in it that is not yet released, and makes it TREADLE_NONE.
/// For a result that is one array, treadle_release does as well.
treadle_status treadle_release_result(treadle_value* result);

/// What a parameter, or each item of its lists, must be.
typedef int32_t treadle_takes;
enum {
  TREADLE_TAKES_OTHER = 0,  ///< One of several kinds. The manual lists these parameters.
  TREADLE_TAKES_TRUTH = 1,
  TREADLE_TAKES_INTEGER = 2,
  TREADLE_TAKES_REAL = 3,
  TREADLE_TAKES_TEXT = 4,
  TREADLE_TAKES_DTYPE = 5,
  TREADLE_TAKES_DEVICE = 6,
  TREADLE_TAKES_ARRAY = 7,
  TREADLE_TAKES_TARGET = 8,    ///< An array that the operation changes.
  TREADLE_TAKES_SUBSCRIPT = 9  ///< An integer, a slice, an array, an ellipsis or none.
};

/// One parameter of an operation. Arguments go by position, so its name is only for messages and help.
typedef struct {
  const char* name;
  treadle_takes takes;
  int32_t list_depth;   ///< 1 for a list of what it takes, 2 for a list of such lists, and otherwise 0.
  int32_t is_optional;  ///< Whether it takes TREADLE_NONE.
} treadle_parameter;

/// What treadle_call takes under one name. The library owns it and all that it points to.
typedef struct {
  const char* name;
  /// All of it as one line, such as "linalg.qr(x: array, mode: text) -> q, r".
  const char* signature;
  const treadle_parameter* parameters;
  size_t parameter_count;
} treadle_operation;

/// Gives every operation, in alphabetical order. They last until the process ends.
treadle_status treadle_operations(const treadle_operation** operations, size_t* count);
/// Gives the operation of that name, or TREADLE_ERROR_UNSUPPORTED.
treadle_status treadle_find_operation(const char* name, const treadle_operation** operation);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming)

#endif
