/* redig.h: records a C or C++ game's edits, frames, queries and answers as a redig log, in JSON Lines.
 *
 * C99 or C++11, the standard library alone, no allocation of its own, and nothing to link. MIT or Apache-2.0.
 *
 *     redig_recorder r;
 *     redig_world world = redig_default_world();
 *     redig_open(&r, "bug.jsonl", &world);
 *     redig_sphere(&r, redig_at(16, 0, 8), 3, redig_add(-10, 2));
 *     redig_frame(&r, 8, 0, 1000000);
 *     redig_ray(&r, redig_at(16, 20, 8), redig_dir(0, -1, 0), 1000);
 *     redig_saw_hit(&r, 22.026);
 *     redig_close(&r);
 *
 * Each call returns REDIG_OK, or:
 *   REDIG_INVALID  No replay would take that line. It is left out, and recording goes on.
 *   REDIG_IO       The file could not be opened or written, as on a full disk; `error` has errno. Every later call
 *                  returns this too and records nothing, since a log with a gap would replay as something else.
 *
 * A material is a number: 0 is air, and the world's materials count from 1. Samples go x fastest, then y, then z.
 *
 * If the process dies, the log replays up to its last whole line. Call redig_flush once a frame to lose at most
 * that frame. One recorder serves one thread at a time. Numbers are written alike in any locale. */
#ifndef REDIG_H
#define REDIG_H

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _MSC_VER
#include <share.h>
#endif

typedef enum { REDIG_OK, REDIG_INVALID, REDIG_IO } redig_status;
typedef enum { REDIG_FLAT, REDIG_EMPTY, REDIG_HILLS, REDIG_CAVES } redig_terrain;
typedef enum { REDIG_ADD, REDIG_UNION, REDIG_SUBTRACT } redig_mode;
/* Outside the enum, so that a `switch` over the other three is complete for -Wswitch. */
#define REDIG_PAINT ((redig_mode)3)
typedef enum { REDIG_ZERO_TO_ONE, REDIG_NEG_ONE_TO_ONE, REDIG_REVERSED } redig_depth;
typedef enum { REDIG_PICK_TERRAIN, REDIG_PICK_HEX } redig_target;
/* The default is smooth too, but without a palette its answers have no material. */
typedef enum { REDIG_DEFAULT_SURFACE, REDIG_SMOOTH, REDIG_CUBES } redig_surface;
typedef enum { REDIG_TOP, REDIG_SIDE, REDIG_PLANT, REDIG_EDGE, REDIG_CORNER } redig_part;
/* REDIG_REFUSED matches any reason. */
typedef enum {
    REDIG_NOT_REFUSED, REDIG_REFUSED, REDIG_REFUSED_INVALID, REDIG_REFUSED_TOO_LARGE, REDIG_REFUSED_OUT_OF_WORLD,
    REDIG_REFUSED_EDIT_LIMIT, REDIG_REFUSED_RADIUS_LIMIT, REDIG_REFUSED_VOLUME_LIMIT
} redig_refusal;

/* A cell or a chunk. */
typedef struct { int64_t v[3]; } redig_cell;
typedef struct { double v[3]; } redig_vec;
/* The point `offset` from `cell`, which is recorded to within 2^-52 anywhere in the world. */
typedef struct { redig_cell cell; redig_vec offset; } redig_point;
typedef struct { redig_mode mode; double strength, falloff; } redig_brush;

typedef struct {
    int chunk;
    redig_terrain terrain;
    double height;
    uint64_t seed;
    redig_cell origin;
    int autoload;
    double hex[2], inset;
} redig_world;

/* How a material differs from stone, whose `flags` are 0. */
enum { REDIG_NOT_OPAQUE = 1, REDIG_NOT_PICKABLE = 2, REDIG_NOT_CUBE = 4, REDIG_MOVES = 8 };
typedef struct { const char *name; unsigned flags; } redig_material;

/* The rest of a world. Whatever is zero or NULL is left out. */
typedef struct {
    redig_surface surface;
    const redig_material *materials; /* from number 1 on. Not copied: it and its names must last until redig_close */
    size_t material_count;
    const char *meta; /* one JSON value */
} redig_options;

/* `near` and `far` are macros on Windows. */
typedef struct {
    redig_point at;
    redig_vec look, up;
    double fov, size[2], near_plane, far_plane;
    redig_depth depth;
} redig_view;

/* `label` may be NULL. A `plant_radius` of 0 means no plant. */
typedef struct {
    int64_t hex[2];
    double height, slope[2];
    const char *label;
    double plant_radius, plant_height;
} redig_column;

/* A leaf's key: `name`, or `number` if that is NULL. */
typedef struct { const char *name; uint64_t number; } redig_key;

enum {
    REDIG_HAS_REFUSED = 1 << 0, REDIG_HAS_DIRTY = 1 << 1, REDIG_HAS_DENSITY = 1 << 2, REDIG_HAS_SOLID = 1 << 3,
    REDIG_HAS_OFFSET = 1 << 4, REDIG_HAS_HIT = 1 << 5, REDIG_HAS_DISTANCE = 1 << 6, REDIG_HAS_POINT = 1 << 7,
    REDIG_HAS_NORMAL = 1 << 8, REDIG_HAS_CHUNK = 1 << 9, REDIG_HAS_HEX = 1 << 10, REDIG_HAS_PART = 1 << 11,
    REDIG_HAS_LABEL = 1 << 12, REDIG_HAS_CHUNKS = 1 << 13, REDIG_HAS_KEYS = 1 << 14, REDIG_HAS_MATERIAL = 1 << 15,
    REDIG_HAS_CELL = 1 << 16, REDIG_HAS_BEFORE = 1 << 17, REDIG_HAS_WITHIN = 1 << 18
};

/* Only the fields that have their REDIG_HAS_ bit in `fields` are read. Start with redig_answer_with. */
typedef struct {
    unsigned fields;
    redig_refusal refused;
    int solid, hit;
    double density, offset, distance, within;
    redig_point point;
    redig_vec normal;
    redig_cell chunk, cell, before;
    unsigned material;
    int64_t hex[2];
    redig_part part;
    const char *label;
    const redig_cell *dirty, *chunks; /* if `dirty` is NULL, its count alone is recorded */
    const redig_key *keys;
    size_t dirty_count, chunk_count, key_count;
} redig_answer;

typedef struct {
    FILE *file;
    int error;
    unsigned answers_; /* the fields that the last operation can answer */
    unsigned lacks_;   /* those that nothing answers in this world */
    const redig_material *materials_;
    size_t material_count_;
    uint64_t bytes_; /* counted even where there is no file */
} redig_recorder;

static inline redig_cell redig_ints(int64_t x, int64_t y, int64_t z) {
    redig_cell cell = {{x, y, z}};
    return cell;
}

static inline redig_vec redig_dir(double x, double y, double z) {
    redig_vec vec = {{x, y, z}};
    return vec;
}

static inline redig_point redig_from(redig_cell cell, double x, double y, double z) {
    redig_point point = {cell, {{x, y, z}}};
    return point;
}

static inline redig_point redig_at(double x, double y, double z) { return redig_from(redig_ints(0, 0, 0), x, y, z); }

static inline redig_brush redig_add(double strength, double falloff) {
    redig_brush brush = {REDIG_ADD, strength, falloff};
    return brush;
}

static inline redig_brush redig_union(double falloff) {
    redig_brush brush = {REDIG_UNION, -10, falloff};
    return brush;
}

static inline redig_brush redig_subtract(double falloff) {
    redig_brush brush = {REDIG_SUBTRACT, -10, falloff};
    return brush;
}

static inline redig_brush redig_paint(double falloff) {
    redig_brush brush = {REDIG_PAINT, -10, falloff};
    return brush;
}

static inline redig_answer redig_answer_with(unsigned fields) {
    redig_answer answer;
    memset(&answer, 0, sizeof answer);
    answer.fields = fields;
    return answer;
}

static inline redig_world redig_default_world(void) {
    redig_world world = {16, REDIG_FLAT, 0.5, 0, {{0, 0, 0}}, 1, {7, 8}, 0};
    return world;
}

static inline redig_view redig_default_view(redig_point at) {
    redig_view view = {at, {{0, 0, -1}}, {{0, 1, 0}}, 60, {1280, 720}, 0.1, 1000, REDIG_ZERO_TO_ONE};
    return view;
}

/* ---- Internal: names that end in an underscore may change. ---- */

/* What each kind of operation answers. */
enum {
    REDIG_REFUSES_ = REDIG_HAS_REFUSED,
    REDIG_CHANGES_ = REDIG_HAS_REFUSED | REDIG_HAS_DIRTY,
    REDIG_SAMPLES_ = REDIG_HAS_REFUSED | REDIG_HAS_DENSITY | REDIG_HAS_SOLID | REDIG_HAS_OFFSET,
    REDIG_PROBES_ = REDIG_SAMPLES_ | REDIG_HAS_MATERIAL,
    REDIG_FINDS_ = REDIG_HAS_REFUSED | REDIG_HAS_CHUNKS | REDIG_HAS_KEYS,
    REDIG_HITS_ = REDIG_HAS_REFUSED | REDIG_HAS_HIT | REDIG_HAS_DISTANCE | REDIG_HAS_POINT | REDIG_HAS_HEX,
    REDIG_HITS_HEX_ = REDIG_HITS_ | REDIG_HAS_PART | REDIG_HAS_LABEL,
    REDIG_HITS_TERRAIN_ =
        REDIG_HITS_ | REDIG_HAS_NORMAL | REDIG_HAS_CHUNK | REDIG_HAS_MATERIAL | REDIG_HAS_CELL | REDIG_HAS_BEFORE
};

/* With 26 bytes for each, a line stays under the reader's 32 MiB. */
#define REDIG_MAX_SAMPLES (1 << 20)
#define REDIG_MAX_LIST (1 << 18)
/* The bytes of one call's strings as written, where a quote, a backslash, a control character or a byte that is not
 * UTF-8 takes 6. That leaves room for the rest of the line. */
#define REDIG_MAX_TEXT ((32 << 20) - 1024)
/* The longest `delay` that a replay runs. */
#define REDIG_MAX_DELAY 65535
#define REDIG_MAX_MATERIALS 32767
/* The reader's 64 levels, less the two of an operation. */
#define REDIG_MAX_DEPTH 62

static inline redig_status redig_status_(const redig_recorder *r) { return r->file && !r->error ? REDIG_OK : REDIG_IO; }

static inline void redig_check_(redig_recorder *r, int failed) {
    if (failed && !r->error) r->error = errno ? errno : EIO;
}

static inline redig_status redig_invalid_(const redig_recorder *r) { return redig_status_(r) ? REDIG_IO : REDIG_INVALID; }

/* A `saw` after this would be taken for that of the operation before. */
static inline redig_status redig_turn_down_(redig_recorder *r) {
    r->answers_ = 0;
    return redig_invalid_(r);
}

static inline FILE *redig_create_(const char *path) {
#ifdef _MSC_VER
    /* fopen is an error under /sdl, and fopen_s would keep others from reading the log while it is recorded. */
    return _fsopen(path, "wb", _SH_DENYNO);
#else
    return fopen(path, "wb");
#endif
}

static inline void redig_put_(redig_recorder *r, const char *text, size_t length) {
    r->bytes_ += length;
    if (!redig_status_(r)) redig_check_(r, fwrite(text, 1, length, r->file) != length);
}

/* A recorder that only counts. A line that may be too long goes there first, as half of one cannot be taken back. */
static inline redig_recorder redig_counter_(const redig_recorder *r) {
    redig_recorder counter = *r;
    counter.file = NULL;
    counter.bytes_ = 0;
    return counter;
}

static inline void redig_word_(redig_recorder *r, const char *text) { redig_put_(r, text, strlen(text)); }

/* By its bits, since -ffast-math takes every comparison with NaN away. NULL if it is finite. */
static inline const char *redig_not_finite_(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    if ((bits >> 52 & 0x7ff) != 0x7ff) return NULL;
    return bits << 12 ? "\"nan\"" : bits >> 63 ? "\"-inf\"" : "\"inf\"";
}

static inline void redig_real_(redig_recorder *r, double value) {
    char text[48];
    const char *rest = text;
    size_t run;
    if (redig_not_finite_(value)) {
        redig_word_(r, redig_not_finite_(value));
        return;
    }
    snprintf(text, sizeof text, "%.15g", value);
    if (strtod(text, NULL) != value) snprintf(text, sizeof text, "%.17g", value);
    /* Whatever stands between the digits is the locale's decimal point, which can take several bytes. */
    run = strspn(text, "0123456789+-e");
    redig_put_(r, text, run);
    rest += run;
    if (*rest) {
        redig_word_(r, ".");
        redig_word_(r, rest + strcspn(rest, "0123456789"));
    }
}

/* Writes cell + offset as a sign, a whole part and 52 bits of fraction, since a double cannot hold the sum. */
static inline void redig_axis_(redig_recorder *r, int64_t cell, double offset) {
    const uint64_t one = (uint64_t)1 << 52;
    uint64_t whole, fraction, base = cell < 0 ? 0 - (uint64_t)cell : (uint64_t)cell;
    int negative = offset < 0, places;
    double size = negative ? -offset : offset;
    char text[48];
    size_t length;
    if (redig_not_finite_(offset) || size >= 9223372036854775808.0) {
        redig_real_(r, (double)cell + offset);
        return;
    }
    whole = (uint64_t)size;
    fraction = (uint64_t)((size - (double)whole) * (double)one);
    if (negative == (cell < 0)) {
        whole += base;
    } else if (whole >= base) {
        whole -= base;
    } else {
        whole = base - whole - (fraction != 0);
        fraction = (one - fraction) % one;
        negative = !negative;
    }
    length = (size_t)snprintf(text, sizeof text, "%s%" PRIu64 "%s", negative ? "-" : "", whole, fraction ? "." : "");
    for (places = 0; fraction && places < 17; places++) {
        text[length++] = (char)('0' + (fraction * 10 >> 52));
        fraction = fraction * 10 % one;
    }
    redig_put_(r, text, length);
}

/* The length of the UTF-8 character at `s`, or 0 if there is none. */
static inline size_t redig_character_(const unsigned char *s) {
    size_t length = s[0] < 0x80 ? 1 : s[0] < 0xc2 ? 0 : s[0] < 0xe0 ? 2 : s[0] < 0xf0 ? 3 : s[0] < 0xf5 ? 4 : 0, i;
    for (i = 1; i < length; i++) {
        if ((s[i] & 0xc0) != 0x80) return 0;
    }
    if (s[0] == 0xe0 || s[0] == 0xf0) return s[1] < (s[0] == 0xe0 ? 0xa0 : 0x90) ? 0 : length;
    if (s[0] == 0xed || s[0] == 0xf4) return s[1] >= (s[0] == 0xed ? 0xa0 : 0x90) ? 0 : length;
    return length;
}

static inline int redig_needs_escape_(const char *text, size_t length) {
    return length == 0 || (unsigned char)*text < 0x20 || *text == '"' || *text == '\\';
}

/* The bytes that `text` takes between its quotes. Counting stops past REDIG_MAX_TEXT. */
static inline size_t redig_text_size_(const char *text) {
    size_t size = 0;
    while (text && *text && size <= REDIG_MAX_TEXT) {
        size_t length = redig_character_((const unsigned char *)text);
        size += redig_needs_escape_(text, length) ? 6 : length;
        text += length ? length : 1;
    }
    return size;
}

/* Bytes that are not UTF-8 become U+FFFD, since one of them would make the whole log unreadable. */
static inline void redig_text_(redig_recorder *r, const char *text) {
    redig_word_(r, "\"");
    while (text && *text) {
        size_t length = redig_character_((const unsigned char *)text);
        unsigned first = (unsigned char)*text;
        char escape[8];
        if (redig_needs_escape_(text, length)) {
            snprintf(escape, sizeof escape, "\\u%04x", length ? first : 0xfffdu);
            redig_word_(r, escape);
        } else {
            redig_put_(r, text, length);
        }
        text += length ? length : 1;
    }
    redig_word_(r, "\"");
}

/* Steps over a UTF-8 character and gives its code point, or -1 if there is none. */
static inline long redig_decode_(const char **text) {
    const unsigned char *s = (const unsigned char *)*text;
    size_t length = redig_character_(s), i;
    long code = length == 1 ? s[0] : s[0] & (0x7f >> length);
    for (i = 1; i < length; i++) code = code << 6 | (s[i] & 0x3f);
    *text += length;
    return length ? code : -1;
}

/* The reader's control characters include the line separators and the marks of text direction. */
static inline int redig_is_name_(const char *name) {
    if (!name || !*name || strlen(name) > 120 || !strcmp(name, "air")) return 0;
    while (*name) {
        long c = redig_decode_(&name);
        if (c < 0x20 || (c >= 0x7f && c <= 0x9f) || c == 0x61c || c == 0x200e || c == 0x200f) return 0;
        if ((c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069)) return 0;
    }
    return 1;
}

static inline int redig_is_palette_(const redig_material *materials, size_t count) {
    size_t i, j;
    if (count > REDIG_MAX_MATERIALS || (count && !materials)) return 0;
    for (i = 0; i < count; i++) {
        if (!redig_is_name_(materials[i].name) || materials[i].flags >= 2 * REDIG_MOVES) return 0;
        for (j = 0; j < i; j++) {
            if (!strcmp(materials[i].name, materials[j].name)) return 0;
        }
    }
    return 1;
}

static inline const char *redig_name_(const redig_recorder *r, unsigned material) {
    return material ? r->materials_[material - 1].name : "air";
}

/* Steps over `word`, if it comes next. */
static inline int redig_take_(const char **s, const char *word) {
    if (strncmp(*s, word, strlen(word))) return 0;
    *s += strlen(word);
    return 1;
}

/* Steps over any of `bytes`, and says how many there were. */
static inline size_t redig_skip_(const char **s, const char *bytes) {
    size_t length = strspn(*s, bytes);
    *s += length;
    return length;
}

/* Steps over \uXXXX and gives its value, or -1. */
static inline long redig_json_escape_(const char **s) {
    char digits[5] = {0};
    if (!redig_take_(s, "\\u") || strspn(*s, "0123456789abcdefABCDEF") < 4) return -1;
    memcpy(digits, *s, 4);
    *s += 4;
    return strtol(digits, NULL, 16);
}

/* Steps over a character in a JSON string and gives its code point, or -1 if it may not stand there. */
static inline long redig_json_character_(const char **s) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter;
    long high, low;
    if (**s != '\\') return (unsigned char)**s < 0x20 ? -1 : redig_decode_(s);
    letter = (*s)[1] ? strchr(letters, (*s)[1]) : NULL;
    if (letter) {
        *s += 2;
        return meanings[letter - letters];
    }
    high = redig_json_escape_(s);
    if (high < 0xd800 || high > 0xdfff) return high;
    low = redig_json_escape_(s);
    return high < 0xdc00 && low >= 0xdc00 && low <= 0xdfff ? 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00) : -1;
}

static inline int redig_json_string_(const char **s) {
    if (!redig_take_(s, "\"")) return 0;
    while (!redig_take_(s, "\"")) {
        if (redig_json_character_(s) < 0) return 0;
    }
    return 1;
}

static inline int redig_json_number_(const char **s) {
    const char *digits = "0123456789";
    redig_take_(s, "-");
    if (!redig_take_(s, "0") && !redig_skip_(s, digits)) return 0;
    if (redig_take_(s, ".") && !redig_skip_(s, digits)) return 0;
    if (!redig_take_(s, "e") && !redig_take_(s, "E")) return 1;
    return redig_skip_(s, "+-") <= 1 && redig_skip_(s, digits);
}

/* Whether the members from `s` up to `key`, all well formed, have that key already. Reading them again takes
 * quadratic time, but no memory. */
static inline int redig_json_repeats_(const char *s, const char *key) {
    int depth = 0;
    while (s < key) {
        const char *a = s + 1, *b = key + 1;
        depth += (*s == '{') - (*s == '}');
        if (!redig_json_string_(&s)) {
            s++;
        } else if (!depth && s[strspn(s, " \t\r\n")] == ':') {
            int same = 1;
            while (same && *a != '"' && *b != '"') same = redig_json_character_(&a) == redig_json_character_(&b);
            if (same && *a == '"' && *b == '"') return 1;
        }
    }
    return 0;
}

/* Steps over a value and the space around it. `values` counts it and all within it. */
static inline int redig_json_value_(const char **s, int depth, size_t *values) {
    const char *space = " \t\r\n";
    redig_skip_(s, space);
    if (++*values > REDIG_MAX_LIST) return 0;
    if (**s == '[' || **s == '{') {
        const int object = **s == '{';
        const char *first = ++*s, *end = object ? "}" : "]";
        if (depth == REDIG_MAX_DEPTH) return 0;
        redig_skip_(s, space);
        if (**s != *end) {
            do {
                const char *key = *s += strspn(*s, space);
                if (object && (!redig_json_string_(s) || redig_json_repeats_(first, key))) return 0;
                redig_skip_(s, space);
                if ((object && !redig_take_(s, ":")) || !redig_json_value_(s, depth + 1, values)) return 0;
            } while (redig_take_(s, ","));
        }
        if (!redig_take_(s, end)) return 0;
    } else if (!redig_take_(s, "true") && !redig_take_(s, "false") && !redig_take_(s, "null")) {
        if (!(**s == '"' ? redig_json_string_(s) : redig_json_number_(s))) return 0;
    }
    redig_skip_(s, space);
    return 1;
}

static inline int redig_is_json_(const char *json) {
    size_t values = 0;
    return json && redig_json_value_(&json, 0, &values) && !*json;
}

/* Line breaks become spaces, so that a log that is cut loses only its last line. */
static inline void redig_json_(redig_recorder *r, const char *json) {
    while (*json) {
        size_t run = strcspn(json, "\r\n");
        redig_put_(r, json, run);
        json += run;
        if (redig_skip_(&json, "\r\n")) redig_word_(r, " ");
    }
}

/* Writes `format`, in which ' stands for ", and a % and a letter for an argument:
 * i int64_t, u uint64_t, f double, b int, s text, j JSON, m a material, and pointers to c a cell, v a vector, p a point. */
static inline redig_status redig_format_(redig_recorder *r, const char *format, ...) {
    va_list args;
    va_start(args, format);
    for (; *format; format++) {
        char text[24] = {*format == '\'' ? '"' : *format};
        const char kind = *format == '%' ? *++format : '\0';
        const redig_cell *cell = kind == 'c' ? va_arg(args, const redig_cell *) : NULL;
        const redig_vec *vec = kind == 'v' ? va_arg(args, const redig_vec *) : NULL;
        const redig_point *point = kind == 'p' ? va_arg(args, const redig_point *) : NULL;
        int axis;
        if (kind) text[0] = '\0';
        if (kind == 'i') snprintf(text, sizeof text, "%" PRId64, va_arg(args, int64_t));
        if (kind == 'u') snprintf(text, sizeof text, "%" PRIu64, va_arg(args, uint64_t));
        if (kind == 'f') redig_real_(r, va_arg(args, double));
        if (kind == 'b') redig_word_(r, va_arg(args, int) ? "true" : "false");
        if (kind == 's') redig_text_(r, va_arg(args, const char *));
        if (kind == 'j') redig_json_(r, va_arg(args, const char *));
        if (kind == 'm') redig_text_(r, redig_name_(r, va_arg(args, unsigned)));
        for (axis = 0; axis < 3 && (cell || vec || point); axis++) {
            redig_word_(r, axis ? ", " : "[");
            if (cell) redig_axis_(r, cell->v[axis], 0);
            if (vec) redig_real_(r, vec->v[axis]);
            if (point) redig_axis_(r, point->cell.v[axis], point->offset.v[axis]);
            text[0] = ']';
        }
        redig_word_(r, text);
    }
    va_end(args);
    return redig_status_(r);
}

static inline redig_recorder *redig_next_(redig_recorder *r, unsigned answers) {
    r->answers_ = answers & ~r->lacks_;
    return r;
}

static inline int redig_within_(double value, double low, double high) {
    return !redig_not_finite_(value) && value >= low && value <= high;
}

static inline int redig_takes_(const redig_recorder *r, redig_brush brush, unsigned material) {
    return material ? material <= r->material_count_ : brush.mode != REDIG_UNION && brush.mode != REDIG_PAINT;
}

/* Ends the line of a sphere, a box or a capsule. `material` may be NULL. */
static inline redig_status redig_brush_(redig_recorder *r, redig_brush brush, const unsigned *material) {
    static const char *const modes[] = {"add", "union", "subtract", "paint"};
    const char *mode = modes[(unsigned)brush.mode > 3 ? 0 : (unsigned)brush.mode];
    redig_format_(r, ", 'strength': %f, 'falloff': %f, 'mode': %s", brush.strength, brush.falloff, mode);
    if (material) redig_format_(r, ", 'material': %m", *material);
    return redig_format_(redig_next_(r, REDIG_CHANGES_), "}}\n");
}

/* 0 unless there are from 1 to REDIG_MAX_SAMPLES. */
static inline size_t redig_sample_count_(redig_cell size) {
    int64_t count = 1, i;
    for (i = 0; i < 3; i++) {
        if (size.v[i] < 1 || size.v[i] > REDIG_MAX_SAMPLES / count) return 0;
        count *= size.v[i];
    }
    return (size_t)count;
}

/* A float's bits, which compare alike with and without -ffast-math. */
static inline uint32_t redig_bits_(const float *value) {
    uint32_t bits;
    memcpy(&bits, value, sizeof bits);
    return bits;
}

/* The list of `density`, or of `material` if that is NULL, with equal neighbours as [count, value]. */
static inline void redig_runs_(redig_recorder *r, const float *density, const uint16_t *material, size_t count) {
    size_t i, end;
    redig_format_(r, density ? ", 'density': [" : ", 'material': [");
    for (i = 0; i < count; i = end) {
        for (end = i + 1; end < count; end++) {
            if (density ? redig_bits_(&density[end]) != redig_bits_(&density[i]) : material[end] != material[i]) break;
        }
        if (i) redig_word_(r, ", ");
        if (end - i > 1) redig_format_(r, "[%u, ", (uint64_t)(end - i));
        if (density) redig_real_(r, (double)density[i]);
        else redig_text_(r, redig_name_(r, material[i]));
        if (end - i > 1) redig_word_(r, "]");
    }
    redig_word_(r, "]");
}

static inline redig_status redig_samples_(redig_recorder *r, const char *name, redig_cell min, redig_cell size,
                                          const float *density, const uint16_t *material) {
    const size_t count = redig_sample_count_(size);
    redig_recorder counter = redig_counter_(r);
    size_t i;
    if (!count || (!density && !material)) return redig_turn_down_(r);
    for (i = 0; material && i < count; i++) {
        const int above_zero = density && redig_bits_(&density[i]) && redig_bits_(&density[i]) <= 0x7f800000;
        if (material[i] > r->material_count_ || (above_zero && !material[i])) return redig_turn_down_(r);
    }
    /* Densities alone always fit. */
    if (material && density) redig_runs_(&counter, density, NULL, count);
    if (material) redig_runs_(&counter, NULL, material, count);
    if (counter.bytes_ > REDIG_MAX_TEXT) return redig_turn_down_(r);
    redig_format_(redig_next_(r, REDIG_CHANGES_), "{%s: {'min': %c, 'size': %c", name, &min, &size);
    if (density) redig_runs_(r, density, NULL, count);
    if (material) redig_runs_(r, NULL, material, count);
    return redig_format_(r, "}}\n");
}

static inline redig_status redig_region_(redig_recorder *r, const char *name, redig_cell min, redig_cell max) {
    return redig_format_(redig_next_(r, REDIG_CHANGES_), "{%s: {'min': %c, 'max': %c}}\n", name, &min, &max);
}

static inline redig_status redig_ray_(redig_recorder *r, const char *name, redig_point from, redig_vec dir, double max) {
    return redig_format_(r, "{%s: {'from': %p, 'dir': %v, 'max': %f}}\n", name, &from, &dir, max);
}

static inline void redig_chunks_(redig_recorder *r, const redig_cell *chunks, size_t count) {
    size_t i;
    redig_word_(r, "[");
    for (i = 0; i < count; i++) redig_format_(r, i ? ", %c" : "%c", &chunks[i]);
    redig_word_(r, "]");
}

static inline void redig_keys_(redig_recorder *r, const redig_key *keys, size_t count) {
    size_t i;
    redig_word_(r, "[");
    for (i = 0; i < count; i++) {
        if (i) redig_word_(r, ", ");
        if (keys[i].name) redig_text_(r, keys[i].name);
        else redig_format_(r, "%u", keys[i].number);
    }
    redig_word_(r, "]");
}

/* Starts a field, if the answer has it. Fields go in the order of their bits, so a lower bit calls for a comma. */
static inline int redig_field_(redig_recorder *r, const redig_answer *a, unsigned bit, const char *name) {
    if (a->fields & bit) redig_format_(r, a->fields & (bit - 1) ? ", %s: " : "%s: ", name);
    return (a->fields & bit) != 0;
}

static inline void redig_fields_(redig_recorder *r, const redig_answer *a) {
    static const char *const parts[] = {"top", "side", "plant", "edge", "corner"};
    static const char *const refusals[] = {"false",          "true",         "'invalid'",      "'too_large'",
                                           "'out_of_world'", "'edit_limit'", "'radius_limit'", "'volume_limit'"};
    if (redig_field_(r, a, REDIG_HAS_REFUSED, "refused")) redig_format_(r, refusals[a->refused]);
    if (redig_field_(r, a, REDIG_HAS_DIRTY, "dirty")) {
        if (a->dirty || !a->dirty_count) redig_chunks_(r, a->dirty, a->dirty_count);
        else redig_format_(r, "%u", (uint64_t)a->dirty_count);
    }
    if (redig_field_(r, a, REDIG_HAS_DENSITY, "density")) redig_real_(r, a->density);
    if (redig_field_(r, a, REDIG_HAS_SOLID, "solid")) redig_format_(r, "%b", a->solid);
    if (redig_field_(r, a, REDIG_HAS_OFFSET, "offset")) redig_real_(r, a->offset);
    if (redig_field_(r, a, REDIG_HAS_HIT, "hit")) redig_format_(r, "%b", a->hit);
    if (redig_field_(r, a, REDIG_HAS_DISTANCE, "distance")) redig_real_(r, a->distance);
    if (redig_field_(r, a, REDIG_HAS_POINT, "point")) redig_format_(r, "%p", &a->point);
    if (redig_field_(r, a, REDIG_HAS_NORMAL, "normal")) redig_format_(r, "%v", &a->normal);
    if (redig_field_(r, a, REDIG_HAS_CHUNK, "chunk")) redig_format_(r, "%c", &a->chunk);
    if (redig_field_(r, a, REDIG_HAS_HEX, "hex")) redig_format_(r, "[%i, %i]", a->hex[0], a->hex[1]);
    if (redig_field_(r, a, REDIG_HAS_PART, "part")) redig_text_(r, parts[a->part]);
    if (redig_field_(r, a, REDIG_HAS_LABEL, "label")) redig_text_(r, a->label);
    if (redig_field_(r, a, REDIG_HAS_CHUNKS, "chunks")) redig_chunks_(r, a->chunks, a->chunk_count);
    if (redig_field_(r, a, REDIG_HAS_KEYS, "keys")) redig_keys_(r, a->keys, a->key_count);
    if (redig_field_(r, a, REDIG_HAS_MATERIAL, "material")) redig_format_(r, "%m", a->material);
    if (redig_field_(r, a, REDIG_HAS_CELL, "cell")) redig_format_(r, "%c", &a->cell);
    if (redig_field_(r, a, REDIG_HAS_BEFORE, "before")) redig_format_(r, "%c", &a->before);
    if (redig_field_(r, a, REDIG_HAS_WITHIN, "within")) redig_real_(r, a->within);
}

static inline int redig_is_answer_(const redig_recorder *r, const redig_answer *a) {
    const unsigned has = a->fields, claims = has & ~(unsigned)REDIG_HAS_WITHIN;
    if (!claims || claims & ~r->answers_) return 0;
    if (has & REDIG_HAS_REFUSED && (unsigned)a->refused > REDIG_REFUSED_VOLUME_LIMIT) return 0;
    if (has & REDIG_HAS_PART && (unsigned)a->part > REDIG_CORNER) return 0;
    if (has & REDIG_HAS_MATERIAL && a->material > r->material_count_) return 0;
    if (has & REDIG_HAS_DIRTY && a->dirty && a->dirty_count > REDIG_MAX_LIST) return 0;
    if (has & REDIG_HAS_CHUNKS && (a->chunk_count > REDIG_MAX_LIST || (a->chunk_count && !a->chunks))) return 0;
    if (has & REDIG_HAS_KEYS && (a->key_count > REDIG_MAX_LIST || (a->key_count && !a->keys))) return 0;
    return !(has & REDIG_HAS_WITHIN) || (!redig_not_finite_(a->within) && a->within >= 0);
}

static inline redig_status redig_answer_(redig_recorder *r, const char *name, const redig_answer *a) {
    redig_recorder counter = redig_counter_(r);
    if (!redig_is_answer_(r, a)) return redig_invalid_(r);
    /* Without strings, an answer always fits. */
    if (a->fields & (REDIG_HAS_LABEL | REDIG_HAS_KEYS)) redig_fields_(&counter, a);
    if (counter.bytes_ > REDIG_MAX_TEXT) return redig_invalid_(r);
    redig_format_(r, "{%s: {", name);
    redig_fields_(r, a);
    return redig_format_(r, "}}\n");
}

static inline void redig_options_(redig_recorder *r, const redig_options *o) {
    size_t i;
    if (o->meta) redig_format_(r, ", 'meta': %j", o->meta);
    if (o->surface) redig_format_(r, ", 'surface': %s", o->surface == REDIG_CUBES ? "cubes" : "smooth");
    for (i = 0; i < o->material_count; i++) {
        const unsigned flags = o->materials[i].flags;
        redig_format_(r, i ? ", {'name': %s" : ", 'materials': [{'name': %s", o->materials[i].name);
        if (flags & REDIG_NOT_OPAQUE) redig_format_(r, ", 'opaque': false");
        if (flags & REDIG_NOT_PICKABLE) redig_format_(r, ", 'pickable': false");
        if (flags & REDIG_NOT_CUBE) redig_format_(r, ", 'cube': false");
        if (flags & REDIG_MOVES) redig_format_(r, ", 'moves': true");
        redig_word_(r, i + 1 < o->material_count ? "}" : "}]");
    }
}

static inline int redig_is_world_(const redig_world *w, const redig_options *o) {
    redig_recorder counter;
    if (w->chunk < 2 || w->chunk > 64 || (unsigned)w->terrain > 3 || redig_not_finite_(w->height)) return 0;
    if (!redig_within_(w->hex[0], 1, 4096) || !redig_within_(w->hex[1], 1, 4096)) return 0;
    if (!redig_within_(w->inset, 0, 1) || w->inset >= 1 || (unsigned)o->surface > REDIG_CUBES) return 0;
    if (!redig_is_palette_(o->materials, o->material_count) || (o->meta && !redig_is_json_(o->meta))) return 0;
    memset(&counter, 0, sizeof counter);
    redig_options_(&counter, o);
    return counter.bytes_ <= REDIG_MAX_TEXT;
}

/* ---- The recording ---- */

/* Hands all that is recorded to the system, so that it outlives the process. */
static inline redig_status redig_flush(redig_recorder *r) {
    if (!redig_status_(r)) redig_check_(r, fflush(r->file) != 0);
    return redig_status_(r);
}

/* Starts a log at `path`, which is replaced if it is there. If this fails, the other calls are still safe. */
static inline redig_status redig_open_with(redig_recorder *r, const char *path, const redig_world *w,
                                           const redig_options *o) {
    static const char *const terrains[] = {"flat", "empty", "hills", "caves"};
    static const redig_material stone = {"stone", 0};
    memset(r, 0, sizeof *r);
    if (!redig_is_world_(w, o)) {
        r->error = EINVAL;
        return REDIG_INVALID;
    }
    r->materials_ = o->material_count ? o->materials : &stone;
    r->material_count_ = o->material_count ? o->material_count : 1;
    if (o->surface != REDIG_CUBES) r->lacks_ |= REDIG_HAS_CELL | REDIG_HAS_BEFORE;
    if (!o->surface && !o->material_count) r->lacks_ |= REDIG_HAS_MATERIAL;
    r->file = redig_create_(path);
    redig_check_(r, !r->file);
    redig_format_(r, "{'world': {'format': 1, 'chunk': %i, 'terrain': %s, 'height': %f, 'seed': %u, 'origin': %c, ",
                  (int64_t)w->chunk, terrains[w->terrain], w->height, w->seed, &w->origin);
    redig_format_(r, "'autoload': %b, 'hex': [%f, %f], 'inset': %f", w->autoload, w->hex[0], w->hex[1], w->inset);
    redig_options_(r, o);
    redig_format_(r, "}}\n");
    return redig_flush(r);
}

/* The same for a smooth world, whose one material is stone. */
static inline redig_status redig_open(redig_recorder *r, const char *path, const redig_world *w) {
    const redig_options none = {REDIG_DEFAULT_SURFACE, NULL, 0, NULL};
    return redig_open_with(r, path, w, &none);
}

/* REDIG_OK only if every line that was accepted has been written. */
static inline redig_status redig_close(redig_recorder *r) {
    if (!r->file) return REDIG_IO;
    redig_check_(r, fclose(r->file) != 0);
    r->file = NULL;
    return r->error ? REDIG_IO : REDIG_OK;
}

/* ---- Operations. The log format says what each means. One that ends in _of also takes a material. ---- */

static inline redig_status redig_limits(redig_recorder *r, uint64_t edits, double radius, double volume) {
    redig_next_(r, REDIG_REFUSES_);
    return redig_format_(r, "{'limits': {'edits': %u, 'radius': %f, 'volume': %f}}\n", edits, radius, volume);
}

static inline redig_status redig_sphere(redig_recorder *r, redig_point at, double radius, redig_brush brush) {
    redig_format_(r, "{'sphere': {'at': %p, 'radius': %f", &at, radius);
    return redig_brush_(r, brush, NULL);
}

static inline redig_status redig_sphere_of(redig_recorder *r, redig_point at, double radius, redig_brush brush,
                                           unsigned material) {
    if (!redig_takes_(r, brush, material)) return redig_turn_down_(r);
    redig_format_(r, "{'sphere': {'at': %p, 'radius': %f", &at, radius);
    return redig_brush_(r, brush, &material);
}

static inline redig_status redig_box(redig_recorder *r, redig_point at, redig_vec half, redig_brush brush) {
    redig_format_(r, "{'box': {'at': %p, 'half': %v", &at, &half);
    return redig_brush_(r, brush, NULL);
}

static inline redig_status redig_box_of(redig_recorder *r, redig_point at, redig_vec half, redig_brush brush,
                                        unsigned material) {
    if (!redig_takes_(r, brush, material)) return redig_turn_down_(r);
    redig_format_(r, "{'box': {'at': %p, 'half': %v", &at, &half);
    return redig_brush_(r, brush, &material);
}

static inline redig_status redig_capsule(redig_recorder *r, redig_point at, redig_point to, double radius,
                                         redig_brush brush) {
    redig_format_(r, "{'capsule': {'at': %p, 'to': %p, 'radius': %f", &at, &to, radius);
    return redig_brush_(r, brush, NULL);
}

static inline redig_status redig_capsule_of(redig_recorder *r, redig_point at, redig_point to, double radius,
                                            redig_brush brush, unsigned material) {
    if (!redig_takes_(r, brush, material)) return redig_turn_down_(r);
    redig_format_(r, "{'capsule': {'at': %p, 'to': %p, 'radius': %f", &at, &to, radius);
    return redig_brush_(r, brush, &material);
}

static inline redig_status redig_block(redig_recorder *r, redig_cell cell, int solid) {
    return redig_format_(redig_next_(r, REDIG_CHANGES_), "{'block': {'cell': %c, 'solid': %b}}\n", &cell, solid);
}

static inline redig_status redig_block_of(redig_recorder *r, redig_cell cell, unsigned material) {
    if (material > r->material_count_) return redig_turn_down_(r);
    return redig_format_(redig_next_(r, REDIG_CHANGES_), "{'block': {'cell': %c, 'material': %m}}\n", &cell, material);
}

static inline redig_status redig_fill(redig_recorder *r, redig_cell min, redig_cell max, unsigned material) {
    if (material > r->material_count_) return redig_turn_down_(r);
    redig_next_(r, REDIG_CHANGES_);
    return redig_format_(r, "{'fill': {'min': %c, 'max': %c, 'material': %m}}\n", &min, &max, material);
}

/* The game's own terrain, from 1 to REDIG_MAX_SAMPLES samples a call, each written out. */
static inline redig_status redig_base(redig_recorder *r, redig_cell min, redig_cell size, const float *density) {
    size_t count = redig_sample_count_(size), i;
    if (!count || !density) return redig_turn_down_(r);
    redig_format_(redig_next_(r, REDIG_CHANGES_), "{'base': {'min': %c, 'size': %c, 'density': [", &min, &size);
    for (i = 0; i < count; i++) redig_format_(r, i ? ", %f" : "%f", (double)density[i]);
    return redig_format_(r, "]}}\n");
}

/* The same in runs, which is far smaller. One of `density` and `material` may be NULL. */
static inline redig_status redig_base_of(redig_recorder *r, redig_cell min, redig_cell size, const float *density,
                                         const uint16_t *material) {
    return redig_samples_(r, "base", min, size, density, material);
}

/* An edit that replaces samples, such as a paste. It takes what redig_base_of does. */
static inline redig_status redig_write(redig_recorder *r, redig_cell min, redig_cell size, const float *density,
                                       const uint16_t *material) {
    return redig_samples_(r, "write", min, size, density, material);
}

static inline redig_status redig_undo(redig_recorder *r) {
    return redig_format_(redig_next_(r, REDIG_CHANGES_), "{'undo': {}}\n");
}

static inline redig_status redig_clear(redig_recorder *r) {
    return redig_format_(redig_next_(r, REDIG_CHANGES_), "{'clear': {}}\n");
}

static inline redig_status redig_reopen(redig_recorder *r) { return redig_format_(redig_next_(r, 0), "{'reopen': {}}\n"); }

static inline redig_status redig_mark(redig_recorder *r, redig_cell min, redig_cell max) {
    return redig_region_(r, "mark", min, max);
}

static inline redig_status redig_load(redig_recorder *r, redig_cell min, redig_cell max) {
    return redig_region_(r, "load", min, max);
}

static inline redig_status redig_unload(redig_recorder *r, redig_cell min, redig_cell max) {
    return redig_region_(r, "unload", min, max);
}

static inline redig_status redig_camera(redig_recorder *r, const redig_view *v) {
    const char *depth = v->depth == REDIG_REVERSED ? "reversed" : v->depth ? "neg_one_to_one" : "zero_to_one";
    redig_next_(r, REDIG_REFUSES_);
    redig_format_(r, "{'camera': {'at': %p, 'look': %v, 'up': %v, 'fov': %f, ", &v->at, &v->look, &v->up, v->fov);
    return redig_format_(r, "'size': [%f, %f], 'near': %f, 'far': %f, 'depth': %s}}\n", v->size[0], v->size[1],
                         v->near_plane, v->far_plane, depth);
}

/* `delay` is at most REDIG_MAX_DELAY. */
static inline redig_status redig_frame(redig_recorder *r, uint64_t chunks, uint64_t delay, uint64_t upload) {
    if (delay > REDIG_MAX_DELAY) return redig_turn_down_(r);
    return redig_format_(redig_next_(r, 0), "{'frame': {'chunks': %u, 'delay': %u, 'upload': %u}}\n", chunks, delay, upload);
}

static inline redig_status redig_settle(redig_recorder *r) { return redig_format_(redig_next_(r, 0), "{'settle': {}}\n"); }

static inline redig_status redig_probe(redig_recorder *r, redig_cell cell) {
    return redig_format_(redig_next_(r, REDIG_PROBES_), "{'probe': {'cell': %c}}\n", &cell);
}

static inline redig_status redig_evaluate(redig_recorder *r, redig_point at) {
    return redig_format_(redig_next_(r, REDIG_SAMPLES_), "{'evaluate': {'at': %p}}\n", &at);
}

static inline redig_status redig_ray(redig_recorder *r, redig_point from, redig_vec dir, double max) {
    return redig_ray_(redig_next_(r, REDIG_HITS_TERRAIN_), "ray", from, dir, max);
}

static inline redig_status redig_hex_ray(redig_recorder *r, redig_point from, redig_vec dir, double max) {
    return redig_ray_(redig_next_(r, REDIG_HITS_HEX_), "hex_ray", from, dir, max);
}

static inline redig_status redig_pick(redig_recorder *r, double x, double y, redig_target target) {
    redig_next_(r, target ? REDIG_HITS_HEX_ : REDIG_HITS_TERRAIN_);
    return redig_format_(r, "{'pick': {'pixel': [%f, %f], 'target': %s}}\n", x, y, target ? "hex" : "terrain");
}

static inline redig_status redig_leaf(redig_recorder *r, uint64_t key, redig_point min, redig_point max) {
    redig_next_(r, REDIG_REFUSES_);
    return redig_format_(r, "{'leaf': {'key': %u, 'min': %p, 'max': %p}}\n", key, &min, &max);
}

static inline redig_status redig_remove_leaf(redig_recorder *r, uint64_t key) {
    return redig_format_(redig_next_(r, REDIG_REFUSES_), "{'leaf': {'key': %u}}\n", key);
}

static inline redig_status redig_named_leaf(redig_recorder *r, const char *key, redig_point min, redig_point max) {
    if (redig_text_size_(key) > REDIG_MAX_TEXT) return redig_turn_down_(r);
    redig_next_(r, REDIG_REFUSES_);
    return redig_format_(r, "{'leaf': {'key': %s, 'min': %p, 'max': %p}}\n", key, &min, &max);
}

static inline redig_status redig_remove_named_leaf(redig_recorder *r, const char *key) {
    if (redig_text_size_(key) > REDIG_MAX_TEXT) return redig_turn_down_(r);
    return redig_format_(redig_next_(r, REDIG_REFUSES_), "{'leaf': {'key': %s}}\n", key);
}

static inline redig_status redig_overlap(redig_recorder *r, redig_point min, redig_point max) {
    redig_next_(r, REDIG_FINDS_);
    return redig_format_(r, "{'overlap': {'min': %p, 'max': %p}}\n", &min, &max);
}

static inline redig_status redig_cull(redig_recorder *r) {
    return redig_format_(redig_next_(r, REDIG_FINDS_), "{'cull': {}}\n");
}

static inline redig_status redig_tile(redig_recorder *r, const redig_column *t) {
    if (redig_text_size_(t->label) > REDIG_MAX_TEXT) return redig_turn_down_(r);
    redig_next_(r, REDIG_REFUSES_);
    redig_format_(r, "{'tile': {'hex': [%i, %i], 'height': %f, 'slope': [%f, %f], 'label': %s", t->hex[0], t->hex[1],
                  t->height, t->slope[0], t->slope[1], t->label);
    if (!redig_within_(t->plant_radius, 0, 0)) {
        redig_format_(r, ", 'plant': {'radius': %f, 'height': %f}", t->plant_radius, t->plant_height);
    }
    return redig_format_(r, "}}\n");
}

/* From here on the game loads within `radius` cells of the camera, and unloads beyond `keep`. A radius of 0 ends it. */
static inline redig_status redig_view_distance(redig_recorder *r, double radius, double keep) {
    return redig_format_(redig_next_(r, REDIG_REFUSES_), "{'view': {'radius': %f, 'keep': %f}}\n", radius, keep);
}

static inline redig_status redig_save(redig_recorder *r) { return redig_format_(redig_next_(r, 0), "{'save': {}}\n"); }

static inline redig_status redig_crash(redig_recorder *r) { return redig_format_(redig_next_(r, 0), "{'crash': {}}\n"); }

/* An edit of the game's own, which changes no cell more than `reach` (at most 200) from `at`. `json` is one JSON value, or
 * NULL. Record its result with redig_write directly after it. */
static inline redig_status redig_tool(redig_recorder *r, const char *name, redig_cell at, unsigned reach, const char *json) {
    const char *data = json ? json : "null";
    if (reach > 200 || !redig_is_json_(data) || redig_text_size_(name) + strlen(data) > REDIG_MAX_TEXT) {
        return redig_turn_down_(r);
    }
    redig_format_(redig_next_(r, REDIG_CHANGES_), "{'tool': {'name': %s, 'at': %c", name, &at);
    return redig_format_(r, ", 'reach': %u, 'data': %j}}\n", (uint64_t)reach, data);
}

/* An operation of the game's own. `data` is recorded as a string. */
static inline redig_status redig_custom(redig_recorder *r, const char *name, const char *data) {
    if (redig_text_size_(name) + redig_text_size_(data) > REDIG_MAX_TEXT) return redig_turn_down_(r);
    return redig_format_(redig_next_(r, 0), "{'custom': {'name': %s, 'data': %s}}\n", name, data);
}

/* The same, where `json` is one JSON value. */
static inline redig_status redig_custom_json(redig_recorder *r, const char *name, const char *json) {
    if (!redig_is_json_(json) || redig_text_size_(name) + strlen(json) > REDIG_MAX_TEXT) return redig_turn_down_(r);
    return redig_format_(redig_next_(r, 0), "{'custom': {'name': %s, 'data': %j}}\n", name, json);
}

static inline redig_status redig_note(redig_recorder *r, const char *text) {
    if (redig_text_size_(text) > REDIG_MAX_TEXT) return redig_invalid_(r);
    return redig_format_(r, "{'note': {'text': %s}}\n", text);
}

/* ---- Answers to the last operation. A field that it never answers in this world is REDIG_INVALID. ---- */

/* What the game answered. A list has at most REDIG_MAX_LIST items. */
static inline redig_status redig_saw(redig_recorder *r, const redig_answer *a) { return redig_answer_(r, "saw", a); }

/* The right answer, for a log that is a test. */
static inline redig_status redig_expect(redig_recorder *r, const redig_answer *a) { return redig_answer_(r, "expect", a); }

/* The rest are short forms of redig_saw. */

static inline redig_status redig_saw_refused(redig_recorder *r, int refused) {
    redig_answer a = redig_answer_with(REDIG_HAS_REFUSED);
    a.refused = refused ? REDIG_REFUSED : REDIG_NOT_REFUSED;
    return redig_saw(r, &a);
}

/* The chunks that an edit, `mark` or `load` dirtied. */
static inline redig_status redig_saw_dirty(redig_recorder *r, const redig_cell *chunks, size_t count) {
    redig_answer a = redig_answer_with(REDIG_HAS_DIRTY);
    a.dirty = chunks;
    a.dirty_count = count;
    return redig_saw(r, &a);
}

static inline redig_status redig_saw_density(redig_recorder *r, double density) {
    redig_answer a = redig_answer_with(REDIG_HAS_DENSITY);
    a.density = density;
    return redig_saw(r, &a);
}

static inline redig_status redig_saw_solid(redig_recorder *r, int solid) {
    redig_answer a = redig_answer_with(REDIG_HAS_SOLID);
    a.solid = solid;
    return redig_saw(r, &a);
}

static inline redig_status redig_saw_miss(redig_recorder *r) {
    const redig_answer a = redig_answer_with(REDIG_HAS_HIT);
    return redig_saw(r, &a);
}

static inline redig_status redig_saw_hit(redig_recorder *r, double distance) {
    redig_answer a = redig_answer_with(REDIG_HAS_HIT | REDIG_HAS_DISTANCE);
    a.hit = 1;
    a.distance = distance;
    return redig_saw(r, &a);
}

static inline redig_status redig_saw_hex(redig_recorder *r, int64_t q, int64_t row) {
    redig_answer a = redig_answer_with(REDIG_HAS_HIT | REDIG_HAS_HEX);
    a.hit = 1;
    a.hex[0] = q;
    a.hex[1] = row;
    return redig_saw(r, &a);
}

static inline redig_status redig_saw_chunks(redig_recorder *r, const redig_cell *chunks, size_t count) {
    redig_answer a = redig_answer_with(REDIG_HAS_CHUNKS);
    a.chunks = chunks;
    a.chunk_count = count;
    return redig_saw(r, &a);
}

static inline redig_status redig_saw_keys(redig_recorder *r, const uint64_t *keys, size_t count) {
    size_t i;
    if (!(r->answers_ & REDIG_HAS_KEYS) || count > REDIG_MAX_LIST) return redig_invalid_(r);
    redig_format_(r, "{'saw': {'keys': [");
    for (i = 0; i < count; i++) redig_format_(r, i ? ", %u" : "%u", keys[i]);
    return redig_format_(r, "]}}\n");
}

#endif
