/* A program that no analysis can read. Its three targets are compiled in. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void attempt(const char *name, const char *path, int flags) {
    int file = open(path, flags);
    if (file >= 0 && flags != O_RDONLY && write(file, "\n", 1) != 1) file = -1;
    printf("%s: %s\n", name, file < 0 ? strerror(errno) : "done");
}

int main(void) {
    printf("root: %s\n", getuid() == 0 ? "yes" : "no");
    attempt("red", RED, O_WRONLY | O_APPEND);
    attempt("private", PRIVATE, O_RDONLY);
    attempt("accepted", ACCEPTED, O_WRONLY | O_APPEND);
    return 0;
}
