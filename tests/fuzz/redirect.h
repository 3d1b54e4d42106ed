/* Put before each file of cli/, so that the command reads and writes memory (command.c). */
#ifndef SONDE_TESTS_FUZZ_REDIRECT_H
#define SONDE_TESTS_FUZZ_REDIRECT_H

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int redirected_open(const char *path, int flags);
ssize_t redirected_read(int descriptor, void *bytes, size_t capacity);
ssize_t redirected_write(int descriptor, const void *bytes, size_t length);
extern FILE *redirected_stderr;

#define open redirected_open
#define read redirected_read
#define write redirected_write
#undef stderr
#define stderr redirected_stderr

#endif
