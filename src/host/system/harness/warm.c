/* Linked into a C or C++ solution. Before any of its code runs, this forks a copy for each order, and lets that go on. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

__attribute__((constructor(101))) static void zug_serve(void) {
    const char* input = getenv("ZUG_INPUT");
    const char* output = getenv("ZUG_OUTPUT");
    char order;
    char reply[2] = {'0', '\n'};
    /* A solution in C often has a `read` or a `write` of its own, which would take the library's place. */
    struct iovec orders = {&order, 1};
    struct iovec replies = {reply, 2};
    if (!input || !output) return;
    while (readv(0, &orders, 1) == 1) {
        int status = 1;
        pid_t child = fork();
        if (child == 0) {
            dup2(open(input, O_RDONLY), 0);
            dup2(open(output, O_WRONLY | O_CREAT, 0600), 1);
            return;
        }
        if (child > 0) waitpid(child, &status, 0);
        reply[0] = status == 0 ? '0' : '1';
        if (writev(1, &replies, 1) != 2) break;
    }
    _exit(0);
}
