/* With the product's windows_runtime.h, this lets a driver do without MinGW's runtime too. */

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

int printf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int count = __stdio_common_vfprintf(0, stdout, format, NULL, arguments);
    va_end(arguments);
    return count;
}

int main(void);

void __main(void) {} /* runs constructors, of which there are none */

void enter_program(void) { exit(main()); }
