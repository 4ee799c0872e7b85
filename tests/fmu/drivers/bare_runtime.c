/* All that the step may ask of a C library. A link with this alone fails if it asks for more. */

#include <stddef.h>

/* Volatile, or the compiler would make each loop a call of the function that it is in. */
void *memcpy(void *to, const void *from, size_t size) {
    while (size--) ((volatile char *)to)[size] = ((const char *)from)[size];
    return to;
}

void *memset(void *to, int byte, size_t size) {
    while (size--) ((volatile char *)to)[size] = (char)byte;
    return to;
}
