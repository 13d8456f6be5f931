/* Height maps: grey PNG images, and bare samples as terrain editors save them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <png.h>

#include "import/readers.h"

static status make_grid(builder *found, size_t columns, size_t rows, arena *memory, error *err) {
    if (columns < 2 || rows < 2) {
        return source_invalid(err, "the height map is %zu by %zu, but must be at least 2 by 2",
                              columns, rows);
    }
    found->triangle_count = 2 * (columns - 1) * (rows - 1);
    if (welder_check_count(found->triangle_count, err) != STATUS_OK) {
        return err->code;
    }
    found->columns = (uint32_t)columns;
    found->rows = (uint32_t)rows;
    found->heights = ARENA_ARRAY(memory, float, (columns * rows));
    return found->heights != NULL ? STATUS_OK : error_no_memory(err, "the height map");
}

static void on_png_error(png_structp png, const char *message) {
    error_format(png_get_error_ptr(png), STATUS_INVALID_ARGUMENT, "the file is damaged: %s",
                 message);
    png_longjmp(png, 1);
}

static void on_png_warning(png_structp png, const char *message) {
    (void)png, (void)message;
}

static void feed_png(png_structp png, png_bytep to, size_t count) {
    source *rest = png_get_io_ptr(png);
    if (count > rest->size) {
        png_error(png, "it is cut short");
    }
    memcpy(to, rest->bytes, count);
    rest->bytes += count;
    rest->size -= count;
}

/* Each row has `channels` samples a pixel, of 16 bits and big-endian. */
static status take_greys(png_bytep *rows, size_t channels, builder *found, error *err) {
    for (size_t i = 0; i < (size_t)found->columns * found->rows; i++) {
        const size_t column = i % found->columns, row = i / found->columns;
        const uint8_t *pixel = rows[row] + 2 * channels * column;
        if (channels == 3 && memcmp(pixel, pixel + 2, 4) != 0) {
            return source_invalid(err, "pixel (%zu, %zu) has a colour, but a height map is grey",
                                  column, row);
        }
        found->heights[i] = (float)(pixel[0] << 8 | pixel[1]) / UINT16_MAX;
    }
    return STATUS_OK;
}

/* Heights are the samples as they are stored, so no gamma is applied. */
static status decode_png(png_structp png, png_infop info, arena *memory, builder *found,
                         error *err) {
    png_read_info(png, info);
    const size_t height = png_get_image_height(png, info);
    if (make_grid(found, png_get_image_width(png, info), height, memory, err) != STATUS_OK) {
        return err->code;
    }
    png_set_expand_16(png);
    png_set_strip_alpha(png);
    png_set_interlace_handling(png);
    png_read_update_info(png, info);
    const size_t row_bytes = png_get_rowbytes(png, info);
    png_bytep *rows = ARENA_ARRAY(memory, png_bytep, height);
    png_bytep pixels = arena_alloc(memory, height, row_bytes);
    if (rows == NULL || pixels == NULL) {
        return error_no_memory(err, "the image");
    }
    for (size_t row = 0; row < height; row++) {
        rows[row] = pixels + row * row_bytes;
    }
    png_read_image(png, rows);
    return take_greys(rows, png_get_channels(png, info), found, err);
}

status png_heights_read(const source *file, builder *found, error *err) {
    source rest = *file;
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, err, on_png_error, on_png_warning);
    png_infop info = png_create_info_struct(png);
    if (info == NULL) {
        error_no_memory(err, "the image");
    } else if (setjmp(png_jmpbuf(png)) == 0) {
        png_set_read_fn(png, &rest, feed_png);
        err->code = decode_png(png, info, file->memory, found, err);
    }
    png_destroy_read_struct(&png, &info, NULL);
    return err->code;
}

static size_t side_of_square(size_t samples) {
    const size_t side = (size_t)lround(sqrt((double)samples));
    return side * side == samples ? side : 0;
}

/* A square number is never twice another, so a square .raw tells its own depth. */
static size_t sample_bytes(const source *file, bool square) {
    const char *extension = strrchr(file->path, '.') + 1;
    if (strcasecmp(extension, "raw") == 0) {
        return square && side_of_square(file->size) != 0 ? 1 : 2;
    }
    return strcasecmp(extension, "r8") == 0 ? 1 : strcasecmp(extension, "r16") == 0 ? 2 : 4;
}

/* Terrain is far rougher with its bytes exchanged, which is all that tells their order. */
static bool is_big_endian(const source *file) {
    uint64_t steps[2] = {0};
    for (const uint8_t *at = file->bytes + 2; at < file->bytes + file->size; at += 2) {
        const int first = at[0] - at[-2], second = at[1] - at[-1];
        steps[0] += (uint64_t)abs(first + 256 * second);
        steps[1] += (uint64_t)abs(second + 256 * first);
    }
    /* Low ground in the usual order and stepped ground in the other are the same bytes. */
    bool varies[2] = {false};
    for (size_t i = 2; i < file->size; i++) {
        varies[i % 2] |= file->bytes[i] != file->bytes[i % 2];
    }
    return varies[0] && varies[1] && 4 * steps[1] < steps[0];
}

status raw_heights_read(const source *file, builder *found, error *err) {
    const size_t given = found->options->columns, bytes = sample_bytes(file, given == 0);
    const size_t samples = file->size / bytes;
    const size_t columns = given != 0 ? given : side_of_square(samples);
    if (columns == 0 || file->size % (bytes * columns) != 0) {
        return source_invalid(err, "%zu bytes do not make %s of %zu-bit samples%s", file->size,
                              given != 0 ? "whole rows" : "a square", 8 * bytes,
                              given != 0 ? "" : "; --columns gives the width");
    }
    if (make_grid(found, columns, samples / columns, file->memory, err) != STATUS_OK) {
        return err->code;
    }
    const bool swapped = bytes == 2 && is_big_endian(file);
    for (size_t i = 0; i < samples; i++) {
        const uint32_t bits = source_little_endian(file->bytes + i * bytes, bytes);
        if (bytes == 4) {
            memcpy(&found->heights[i], &bits, sizeof bits);
        } else {
            const uint32_t level = swapped ? (bits & 0xff) << 8 | bits >> 8 : bits;
            found->heights[i] = (float)level / (float)(bytes == 1 ? UINT8_MAX : UINT16_MAX);
        }
    }
    return STATUS_OK;
}
