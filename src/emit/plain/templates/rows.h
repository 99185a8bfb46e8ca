 * It is C99, and needs no heap and no library. A call takes about ${stack_bytes} bytes of stack.
 *
% if fields
 * A row has these columns of training, in order. NaN is a missing value.
% for field in fields
 *   ${loop.index0}: "${field.name | c_string}"
% for category in field.categories
 *        ${loop.index0} for "${category | c_string}"
% endfor
% endfor
% else
 * A row has these bits, each as 0 or 1.
% for input in input_names
 *   ${loop.index0}: "${input | c_string}"
% endfor
% endif
 */
#ifndef GATEFOLD_MODEL_H
#define GATEFOLD_MODEL_H

#include <stdint.h>

#define GATEFOLD_COLUMNS ${column_count}
#define GATEFOLD_OUTPUTS ${result_count}

#ifdef __cplusplus
extern "C" {
#endif

/* The name of each result. */
extern const char *const gatefold_names[GATEFOLD_OUTPUTS];

/* Writes GATEFOLD_OUTPUTS results for a row of GATEFOLD_COLUMNS values, as `gatefold predict` does. */
void gatefold_scores(const float *row, int32_t *scores);
% if has_answer

/* ${"The class with the first of the highest scores" if has_classes else "The one score"}. */
int gatefold_classify(const float *row);
% endif
% if amount

/* The amount that the score stands for. */
double gatefold_estimate(const float *row);
% endif

#ifdef __cplusplus
}
#endif

#endif
