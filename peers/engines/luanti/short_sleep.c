/* Preloaded into the server, whose clock counts its sleeps. It unloads blocks on a timer of 3 s, which so takes 30 ms. */
#include <time.h>
#include <unistd.h>

int usleep(useconds_t microseconds) {
    struct timespec time = {0, microseconds * 10L};
    return nanosleep(&time, NULL);
}
