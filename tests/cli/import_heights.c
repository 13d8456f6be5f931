/* Height maps, as PNG and raw. */
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <png.h>

#include "cli/measure.h"

static const uint8_t greys[] = {0, 51, 102, 153, 204, 255};

static const char *write_png(uint32_t format, const void *pixels, const void *palette) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = 3,
                       .height = 2,
                       .format = format,
                       .colormap_entries = palette != NULL ? 6 : 0};
    assert_true(png_image_write_to_file(&image, "map.png", 0, pixels, 0, palette));
    return "map.png";
}

static void expect_heights(const char *path, const import_options *options, uint32_t columns,
                           const double *heights, size_t count) {
    const cld_shape *shape = &expect_model(path, options)->shape;
    assert_int_equal(shape->kind, CLD_SHAPE_HEIGHTFIELD);
    assert_int_equal(shape->heightfield.columns, columns);
    assert_int_equal(shape->heightfield.rows, count / columns);
    for (size_t i = 0; i < count; i++) {
        expect_near(path, "a height", shape->heightfield.heights[i], heights[i]);
    }
}

static const double ramp[] = {0, 0.2, 0.4, 0.6, 0.8, 1};

static void test_png_of_every_kind_gives_its_samples(void **state) {
    (void)state;
    uint8_t rgba[6][4], palette[6][3];
    for (size_t i = 0; i < 6; i++) {
        memset(rgba[i], greys[i], 3);
        rgba[i][3] = 7;
        memset(palette[5 - i], greys[i], 3);
    }
    expect_heights(write_png(PNG_FORMAT_GRAY, greys, NULL), NULL, 3, ramp, 6);
    expect_heights(write_png(PNG_FORMAT_RGBA, rgba, NULL), NULL, 3, ramp, 6);
    expect_heights(write_png(PNG_FORMAT_RGB_COLORMAP, (uint8_t[]){5, 4, 3, 2, 1, 0}, palette), NULL,
                   3, ramp, 6);
    expect_heights(write_png(PNG_FORMAT_LINEAR_Y, (uint16_t[]){0, 1, 2, 256, 65534, 65535}, NULL),
                   &(import_options){.scale = {1, 65535, 1}}, 3,
                   (double[]){0, 1, 2, 256, 65534, 65535}, 6);
    rgba[4][2]++;
    expect_refusal(write_png(PNG_FORMAT_RGBA, rgba, NULL), "pixel (1, 1) has a colour");
}

static void test_a_png_cut_short_is_refused(void **state) {
    (void)state;
    struct stat facts;
    assert_int_equal(stat(write_png(PNG_FORMAT_GRAY, greys, NULL), &facts), 0);
    assert_int_equal(truncate("map.png", facts.st_size - 20), 0);
    expect_refusal("map.png", "cut short");
    expect_refusal(scratch_write_text("map.png", "<html>Not found</html>"), "Not a PNG");
}

static void test_scale_and_diagonals(void **state) {
    (void)state;
    const char *path = write_png(PNG_FORMAT_GRAY, greys, NULL);
    const import_model *model =
        expect_model(path, &(import_options){.scale = {2, 50, 3}, .flip_diagonals = true});
    const cld_heightfield *field = &model->shape.heightfield;
    assert_true(field->spacing_x == 2 && field->spacing_z == 3 && field->flip_diagonals);
    expect_bounds(path, model, (double[]){0, 0, 0}, (double[]){4, 50, 3});
    expect_refusal_with(path, &(import_options){.overrides_up = true, .up = IMPORT_UP_Z}, "Y up");
}

static void test_raw_samples(void **state) {
    (void)state;
    static const double fine[] = {255, 256, 257, 259};
    const import_options whole = {.scale = {1, 65535, 1}};
    expect_heights(scratch_write("a.RAW", greys, 4), NULL, 2, ramp, 4);
    expect_heights(scratch_write("a.r8", greys, 6), &(import_options){.columns = 3}, 3, ramp, 6);
    expect_heights(scratch_write("a.raw", "\xff\0\0\1\1\1\3\1", 8), &whole, 2, fine, 4);
    expect_heights(scratch_write("a.r16", "\0\xff\1\0\1\1\1\3", 8), &whole, 2, fine, 4);
    expect_heights(scratch_write("a.r16", "\0\1\0\2\0\3\0\4", 8), &whole, 2,
                   (double[]){256, 512, 768, 1024}, 4);
    expect_heights(scratch_write("a.r32", (float[]){-7, 0.5f, 900, 0}, 16), NULL, 2,
                   (double[]){-7, 0.5, 900, 0}, 4);

    expect_refusal(scratch_write("a.r32", (float[]){0, NAN, 0, 0}, 16), "sample (1, 0)");
    expect_refusal(scratch_write("a.raw", greys, 6), "--columns");
    expect_refusal(scratch_write("a.raw", greys, 1), "at least 2 by 2");
    expect_refusal_with(scratch_write("a.r8", greys, 6), &(import_options){.columns = 4},
                        "whole rows");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_png_of_every_kind_gives_its_samples),
        cmocka_unit_test(test_a_png_cut_short_is_refused),
        cmocka_unit_test(test_scale_and_diagonals),
        cmocka_unit_test(test_raw_samples),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
