/* All that the library needs from MinGW's runtime, which zig takes two minutes to build. The rest of C comes
 * from Windows itself (ucrtbase.dll), and nothing here has a static to set up. */

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

int enter_library(void *library, unsigned long reason, void *reserved) {
    (void)library, (void)reason, (void)reserved;
    return 1;
}

int vsnprintf(char *text, size_t size, const char *format, va_list arguments) {
    return __stdio_common_vsprintf(_CRT_INTERNAL_PRINTF_STANDARD_SNPRINTF_BEHAVIOR, text, size, format, NULL, arguments);
}

/* MinGW's isfinite calls a function. */
#undef isfinite
#define isfinite(value) __builtin_isfinite(value)
