#include <stddef.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Signals are the constant 0, the bits of the ${"last map" if convolutions else "fields"}, and then the tables. */
#define SIGNALS ${signals}
typedef uint${index_bits}_t place;

const char *const gatefold_names[GATEFOLD_OUTPUTS] = {
% for name in result_names
    "${name | c_string}",
% endfor
};

/* A column as a whole number n, which stands for offset + n * step. */
static const struct field {
    double offset, step;
    uint32_t highest, missing;
    uint8_t bits, is_category;
} FIELDS[GATEFOLD_COLUMNS] = {
% for field in quantisers
    {${field.offset}, ${field.step}, ${field.highest}u, ${field.missing}u, ${field.bits}, ${field.is_category}},
% endfor
};

/* The signals on its pins, lowest first, are the number of a bit of its entries. */
static const struct table {
    place pins[6];
    uint8_t entries[8];
} TABLES[] = {
% for table in tables
    {{${table.pins}}, {${table.entries}}},
% endfor
};

/* It adds its weight to a score, unless its signal equals `silent`. */
static const struct vote {
    place signal, score;
    uint16_t weight;
    uint8_t silent;
} VOTES[] = {
% for vote in votes
    {${vote.signal}, ${vote.result}, ${vote.weight}, ${vote.against}},
% endfor
};

static const int32_t OFFSETS[GATEFOLD_OUTPUTS] = {
        ${offsets | commas}
};

/* NaN is told by its bits, since options such as -ffast-math remove a comparison. */
static int is_missing(float value) {
    union {
        float value;
        uint32_t bits;
    } view;
    view.value = value;
    return (view.bits & 0x7fffffffUL) > 0x7f800000UL;
}

/* The nearest number of the field, or the higher of two. */
static uint32_t number(const struct field *field, float value) {
    double steps;
    if (is_missing(value)) return field->missing;
    steps = ((double)value - field->offset) / field->step + 0.5;
    if (steps < 0.0) return field->is_category ? field->missing : 0;
    if (steps >= field->highest + 1.0) return field->is_category ? field->missing : field->highest;
    return (uint32_t)steps;
}

/* Writes the signals of so many tables from `next` on. */
static void look_up(const struct table *tables, size_t count, const uint8_t *signals, uint8_t *next) {
    size_t i;
    for (i = 0; i < count; i++) {
        const place *pins = tables[i].pins;
        const int bit = signals[pins[0]] + 2 * signals[pins[1]] + 4 * signals[pins[2]];
        const int byte = signals[pins[3]] + 2 * signals[pins[4]] + 4 * signals[pins[5]];
        *next++ = (uint8_t)(tables[i].entries[byte] >> bit & 1);
    }
}
% if convolutions
% for convolution in convolutions

/* The signals of a convolution are the constant 0, its window channel by channel, and then its tables. */
static const struct table TABLES_${loop.index}[] = {
% for table in convolution.tables
    {{${table.pins}}, {${table.entries}}},
% endfor
};

/* Each but the last sets a channel. */
static const struct vote VOTES_${loop.index}[] = {
% for vote in convolution.votes
    {${vote.signal}, ${vote.result}, ${vote.weight}, ${vote.against}},
% endfor
};
% endfor

/* Each square of block by block cells gives one: the OR of the windows on every stride-th of them. */
static const struct convolution {
    size_t height, width, inputs, outputs, window, block, stride, table_count;
    const struct table *tables;
    const struct vote *votes;
} CONVOLUTIONS[] = {
% for own in convolutions
    {${own.height}, ${own.width}, ${own.inputs}, ${own.outputs}, ${own.window}, ${own.block}, ${own.stride}, ${own.table_count}, TABLES_${loop.index}, VOTES_${loop.index}},
% endfor
};

/* Maps are ordered (row, column, channel), with zeros past their edges. */
static void convolve(const struct convolution *own, const uint8_t *source, uint8_t *target) {
    const size_t rows = own->height / own->block, columns = own->width / own->block;
    const size_t cells = own->window * own->window, radius = own->window / 2;
    uint8_t signals[${window_signals}];
    size_t y, x, cell, i;

    signals[0] = 0;
    for (i = 0; i < rows * columns * own->outputs; i++) target[i] = 0;
    for (y = own->stride / 2; y < rows * own->block; y += own->stride) {
        for (x = own->stride / 2; x < columns * own->block; x += own->stride) {
            uint8_t *any = target + (y / own->block * columns + x / own->block) * own->outputs;
            for (cell = 0; cell < cells; cell++) {
                /* A place before the first wraps round, to far past the last. */
                const size_t row = y + cell / own->window - radius, column = x + cell % own->window - radius;
                const int is_inside = row < own->height && column < own->width;
                for (i = 0; i < own->inputs; i++) {
                    signals[1 + i * cells + cell] = is_inside ? source[(row * own->width + column) * own->inputs + i] : 0;
                }
            }
            look_up(own->tables, own->table_count, signals, signals + 1 + own->inputs * cells);
            for (i = 0; i < own->outputs; i++) any[i] |= (uint8_t)(signals[own->votes[i].signal] ^ own->votes[i].silent);
        }
    }
}
% endif

void gatefold_scores(const float *row, int32_t *scores) {
    uint8_t signals[SIGNALS];
% if convolutions
    uint8_t maps[${map_bits}];
    uint8_t *next = maps;
% else
    uint8_t *next = signals + 1;
% endif
    size_t i;

    signals[0] = 0;
    for (i = 0; i < GATEFOLD_COLUMNS; i++) {
        uint32_t bits = number(&FIELDS[i], row[i]);
        uint8_t left;
        for (left = FIELDS[i].bits; left > 0; left--, bits >>= 1) *next++ = (uint8_t)(bits & 1);
    }
% for own in convolutions
    convolve(&CONVOLUTIONS[${loop.index0}], maps + ${own.start}, ${"signals + 1" if loop.last else "maps + " ~ own.end});
% endfor
    look_up(TABLES, COUNT(TABLES), signals, signals + SIGNALS - COUNT(TABLES));
    for (i = 0; i < GATEFOLD_OUTPUTS; i++) scores[i] = OFFSETS[i];
    for (i = 0; i < COUNT(VOTES); i++) {
        scores[VOTES[i].score] += (int32_t)VOTES[i].weight * (signals[VOTES[i].signal] ^ VOTES[i].silent);
    }
}
% if has_answer

int gatefold_classify(const float *row) {
    int32_t scores[GATEFOLD_OUTPUTS];
% if has_classes
    int best = 0, i;
    gatefold_scores(row, scores);
    for (i = 1; i < GATEFOLD_OUTPUTS; i++) {
        if (scores[i] > scores[best]) best = i;
    }
    return best;
% else
    gatefold_scores(row, scores);
    return (int)scores[0];
% endif
}
% endif
% if amount

double gatefold_estimate(const float *row) {
    return ${amount.offset} + gatefold_classify(row) * ${amount.step};
}
% endif
