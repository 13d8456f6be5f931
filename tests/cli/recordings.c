/* Recording by the daemon and by `collide record`, and what `collide replay` makes of the files. */
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/macros.h"
#include "cli/program.h"
#include "recording/recording.h"
#include "support/daemon.h"

enum { MAX_ENTRIES = 512 };

static test_daemon server;

/* A recording in memory, and where each of its entries ends. */
typedef struct {
    uint8_t *bytes;
    size_t size, count;
    size_t ends[MAX_ENTRIES];
} tape;

static tape read_tape(const char *path) {
    const int descriptor = open(path, O_RDONLY);
    recording_reader reader;
    error err;
    tape made = {0};
    assert_int_equal(recording_open(&reader, descriptor, &err), STATUS_OK);
    for (recording_entry entry;
         recording_next(&reader, &entry, &err) == STATUS_OK && entry.bytes != NULL;) {
        assert_true(made.count < MAX_ENTRIES);
        made.size = made.ends[made.count++] = reader.offset;
    }
    made.bytes = malloc(made.size + 1);
    assert_int_equal(pread(descriptor, made.bytes, made.size + 1, 0), made.size);
    recording_free(&reader);
    close(descriptor);
    return made;
}

/* Gives the one file that a daemon has written a plainer name. */
static void rename_recording(const char *pattern, const char *name) {
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    assert_int_equal(rename(found.gl_pathv[0], name), 0);
    globfree(&found);
}

static void start_server(const char *record_directory) {
    setenv("COLLIDED_RECORD_DIRECTORY", record_directory, 1);
    assert_true(test_daemon_start(&server, NULL, 2));
    unsetenv("COLLIDED_RECORD_DIRECTORY");
    program_server = server.address;
}

static int stop_server(void **state) {
    (void)state;
    program_server = NULL;
    return server.pid != 0 ? test_daemon_stop(&server) : 0;
}

static void run_quietly(char *const *words, const char *record_directory) {
    const pid_t pid = fork();
    if (pid == 0) {
        setenv("COLLIDED_RECORD_DIRECTORY", record_directory, 1);
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        execv(words[0], words);
        _exit(127);
    }
    int ending = -1;
    assert_int_equal(waitpid(pid, &ending, 0), pid);
    assert_int_equal(ending, 0);
}

/* The demo, and the guide's game, which has characters and rewinds. */
static int record_games(void **state) {
    if (scratch_enter(state) != 0) {
        return -1;
    }
    run_quietly((char *[]){DEMO_PATH, "--ticks", "60", "--unpaced", NULL}, ".");
    rename_recording("*.*.collide", "demo.collide");
    start_server(".");
    run_quietly((char *[]){GAME_PATH, server.address, NULL}, "");
    const int stopped = stop_server(state);
    rename_recording("private.*.collide", "game.collide");
    return stopped;
}

static void test_the_demo_replays_exactly_on_any_workers_and_on_a_server(void **state) {
    (void)state;
    const char *const whole = "{'ticks':60,'from_tick':0,'cut_short':false,'verified':'exactly'}";
    expect_output("replay demo.collide --verify --workers 1 --json", whole);
    expect_output("replay demo.collide --verify --workers 4 --json", whole);
    start_server("");
    expect_output("replay demo.collide --verify --json", whole);
    expect_output("status --json", "{'worlds':[]}");
}

static void test_a_replay_can_stop_and_leave_its_world(void **state) {
    (void)state;
    start_server("");
    expect_output("replay game.collide --until 40 --paced -w inquest --json",
                  "{'to_tick':40,'verified':null}");
    expect_output(
        "ray 0,1.61,0 1,0,0 --rewind 34 --ignore-group 1 --ignore-layers 1 -w inquest --json",
        "{'hits':[{'body':'1003','distance':9.88}]}");
    expect_complaint(1, "replay game.collide -w inquest", "exists");
    scratch_write_json("abandon.jsonl",
                       "{'open':{'world':'waiting','mode':'OPEN_MODE_CREATE'}}\n{'close':{}}\n");
    program_run(0, "send abandon.jsonl");
    expect_complaint(1, "replay game.collide -w waiting", "exists");
    expect_complaint(2, "replay game.collide -w other --workers 2", "--workers");
}

static void await_line(FILE *stream, const char *part) {
    char line[256];
    expect_text(fgets(line, sizeof line, stream), part);
}

/* Plays a recording into a live world through a pipe, and records that from one entry on. */
static void record_again(const char *path, size_t from_entry) {
    tape whole = read_tape(path);
    const size_t split = whole.ends[from_entry];
    program game;
    program recorder;
    program_start(&game, "replay /dev/stdin -w live");
    fwrite(whole.bytes, 1, split, game.in);
    fflush(game.in);
    for (int unread = 1; unread > 0 || strstr(program_run(0, "status")->printed, "live") == NULL;) {
        assert_int_equal(ioctl(fileno(game.in), FIONREAD, &unread), 0);
    }
    program_start(&recorder, "record part.collide --force -w live --json");
    await_line(recorder.err, "recording world 'live'");
    fwrite(whole.bytes + split, 1, whole.size - split, game.in);
    program_finish(&game, 0);
    program_run(0, "destroy -w live");
    program_finish(&recorder, 0);
    free(whole.bytes);
}

static void test_a_recording_from_the_middle_replays_nearly(void **state) {
    (void)state;
    start_server("");
    record_again("demo.collide", 40);
    expect_output("replay part.collide --verify --json", "{'to_tick':60,'verified':'nearly'}");
    record_again("game.collide", 38);
    expect_output("replay part.collide --verify --json", "{'to_tick':80,'verified':'nearly'}");
    expect_complaint(2, "replay part.collide --until 3", "begins at tick");
    record_again("game.collide", 1);
    expect_output("replay part.collide --verify --json", "{'ticks':80,'verified':'exactly'}");
}

/* Leaves out one entry, so that the ticks after it give other results. */
static void write_without(const char *path, size_t entry) {
    tape whole = read_tape(path);
    const size_t from = whole.ends[entry - 1];
    memmove(whole.bytes + from, whole.bytes + whole.ends[entry], whole.size - whole.ends[entry]);
    scratch_write("other.collide", whole.bytes, whole.size - (whole.ends[entry] - from));
    free(whole.bytes);
}

static void test_other_results_are_found_out(void **state) {
    (void)state;
    write_without("game.collide", 11);
    expect_complaint(7, "replay other.collide --verify",
                     "tick 11: result.moves.positions[5] was -2.0625, but is now -2.15625");
    expect_output("replay other.collide --json", "{'ticks':79}");
    static const char *const differences[] = {"the contacts of bodies 1 and 2 differ",
                                              "query 0: the hits of row 0 differ", "move 0 ended"};
    tape fixture = read_tape(FIXTURE_PATH);
    free(fixture.bytes);
    for (size_t i = 0; i < ARRAY_COUNT(differences); i++) {
        write_without(FIXTURE_PATH, fixture.count - 6 + 2 * i);
        expect_complaint(7, "replay other.collide --verify", differences[i]);
    }
}

static void test_format_1_still_plays(void **state) {
    (void)state;
    assert_int_equal(symlink(FIXTURE_PATH, "old.collide"), 0);
    expect_output("replay old.collide --verify --json",
                  "{'ticks':6,'from_tick':1,'to_tick':7,'cut_short':false,'verified':'nearly'}");
}

static void test_a_file_that_is_cut_short_plays_to_its_last_whole_tick(void **state) {
    (void)state;
    tape whole = read_tape("game.collide");
    const size_t sizes[] = {whole.ends[30] + 1, whole.ends[30] + 20, whole.ends[31] - 30};
    for (size_t i = 0; i < 2 * ARRAY_COUNT(sizes); i++) {
        /* A machine that goes down can leave zeros where the rest was to be. */
        scratch_write("cut.collide", whole.bytes, sizes[i / 2]);
        assert_int_equal(truncate("cut.collide", (off_t)(sizes[i / 2] + i % 2 * 5000)), 0);
        const program *run = program_run(0, "replay cut.collide --verify --json");
        expect_json(run->printed, "{'to_tick':29,'cut_short':true,'verified':'exactly'}");
        expect_text(run->complained, "cut short");
    }
    free(whole.bytes);
}

static void test_a_bad_file_is_refused_with_the_cause(void **state) {
    (void)state;
    tape whole = read_tape("game.collide");
    const struct {
        size_t size, flipped;
        const char *cause;
    } cases[] = {
        {0, 0, "it is empty"},
        {whole.size, 2, "it is not a recording"},
        {12, 20, "it ends within its header"},
        {whole.size, 8, "line ends have been converted"},
        {whole.size, 15, "it is in format 3"},
        {whole.ends[0], whole.size, "it ends before it has told the world"},
        {whole.size, whole.ends[30], "after tick 29: the entry at byte"},
        {whole.size, whole.ends[30] + 40, "is damaged"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        whole.bytes[cases[i].flipped] ^= 2;
        scratch_write("bad.collide", whole.bytes, cases[i].size);
        whole.bytes[cases[i].flipped] ^= 2;
        expect_complaint(3, "replay bad.collide", cases[i].cause);
    }
    expect_complaint(3, "replay gone.collide", "No such file");
    expect_complaint(3, "replay .", "Is a directory");
    free(whole.bytes);
}

static void test_record_stops_when_told_and_replaces_no_file(void **state) {
    (void)state;
    start_server("");
    expect_complaint(5, "record now.collide -w a", "no such world");
    program_run(0, "put 1 sphere:1 -w a");
    expect_output("record now.collide --ticks 0 -w a --json", "{'ticks':0,'to_tick':1}");
    expect_complaint(1, "record now.collide -w a", "--force");
    expect_complaint(1, "record /dev/full --force -w a", "No space left");
    expect_output("replay now.collide --verify --json", "{'ticks':0,'to_tick':1}");
    program recorder;
    program_start(&recorder, "record now.collide --force -w a");
    await_line(recorder.err, "recording");
    kill(recorder.pid, SIGINT);
    program_finish(&recorder, 0);
    expect_output("replay now.collide --json", "{'to_tick':1,'cut_short':false}");
}

static void test_a_full_disk_stops_the_recording_and_not_the_match(void **state) {
    (void)state;
    start_server(".");
    const struct rlimit small = {20000, 20000};
    assert_int_equal(prlimit(server.pid, RLIMIT_FSIZE, &small, NULL), 0);
    expect_output("replay game.collide --verify -w ../a.b --json", "{'ticks':80}");
    assert_true(test_daemon_await_log(&server, "File too large"));
    expect_output("move 1 0,-2,0 -w ../a.b --json", "{'tick':81}");
    rename_recording("%2E%2E%2Fa%2Eb.*.collide", "full.collide");
    expect_output("replay full.collide --verify --json",
                  "{'cut_short':false,'verified':'exactly'}");
    tape kept = read_tape("full.collide");
    assert_in_range(kept.size, 19000, 20000);
    free(kept.bytes);
}

#define TEST(test) cmocka_unit_test_teardown(test, stop_server)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(test_the_demo_replays_exactly_on_any_workers_and_on_a_server),
        TEST(test_a_replay_can_stop_and_leave_its_world),
        TEST(test_a_recording_from_the_middle_replays_nearly),
        TEST(test_other_results_are_found_out),
        TEST(test_format_1_still_plays),
        TEST(test_a_file_that_is_cut_short_plays_to_its_last_whole_tick),
        TEST(test_a_bad_file_is_refused_with_the_cause),
        TEST(test_record_stops_when_told_and_replaces_no_file),
        TEST(test_a_full_disk_stops_the_recording_and_not_the_match),
    };
    return cmocka_run_group_tests(tests, record_games, scratch_leave);
}
