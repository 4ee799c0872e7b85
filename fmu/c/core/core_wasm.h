/* For a WebAssembly host, which cannot easily hand over a logger. A module's memory is its own, so this static is too. */

static char last_message[MESSAGE_BYTES];

/* The text of the last error or warning, of any instance in this module. */
__attribute__((export_name("lastMessage"))) const char *last_message_text(void) { return last_message; }
