/* What a terminal shows during a long step. */
#include "cli/progress.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/test.h"

enum { PATIENCE_MS = 60000 };

static bool comes_to_show(int terminal, const char *text) {
    char shown[256] = "";
    size_t length = 0;
    while (strstr(shown, text) == NULL && length + 1 < sizeof shown &&
           poll(&(struct pollfd){terminal, POLLIN, 0}, 1, PATIENCE_MS) == 1 &&
           read(terminal, &shown[length++], 1) == 1) {
    }
    return strstr(shown, text) != NULL;
}

static void test_a_long_step_counts_seconds_and_then_clears_its_line(void **state) {
    (void)state;
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    char path[64];
    assert_int_equal(unlockpt(terminal) | ptsname_r(terminal, path, sizeof path), 0);
    const int screen = open(path, O_WRONLY | O_NOCTTY);
    const int saved = dup(STDERR_FILENO);
    assert_int_equal(dup2(screen, STDERR_FILENO), STDERR_FILENO);
    progress step;
    progress_begin(&step, "reading", "a\033.obj");
    const bool counted = comes_to_show(terminal, "\rcollide: reading a\\x1b.obj: 1 s");
    progress_end(&step);
    dup2(saved, STDERR_FILENO);
    assert_true(counted);
    assert_true(comes_to_show(terminal, "\r\033[K"));
    assert_int_equal(close(saved) | close(screen) | close(terminal), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_long_step_counts_seconds_and_then_clears_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
