/* The kernels that code from `crimp generate` calls.

   Tensors are row-major, and images are height x width x channels. A kernel
   computes a range of its output's rows. So layers can take turns, and a tensor
   between two of them needs only a ring of its latest rows: row r lies at
   r % ring. A tensor that exists whole is a ring of all its rows.

   No kernel has state, uses the heap or calls more than memcpy and memset. */

#ifndef CRIMP_KERNELS_H
#define CRIMP_KERNELS_H

#include <stddef.h>
#include <stdint.h>

/* Models that share a folder must have been generated for the same kernels. */
#define CRIMP_KERNELS_VERSION 1

#ifdef __GNUC__
#define CRIMP_ALIGNED __attribute__((aligned(4)))
#else
#define CRIMP_ALIGNED
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* From `first` up to, but without, `end`. Unless it is aligned as a word, gcc
   gives each one in a model a place on the stack. */
typedef struct CRIMP_ALIGNED {
  uint16_t first, end;
} crimp_rows;

static inline crimp_rows crimp_all(uint16_t count) {
  crimp_rows rows;
  rows.first = 0;
  rows.end = count;
  return rows;
}

/* The row, if any, of a layer that makes one every `period` ticks from `delay`
   on, and has `count` in all. */
crimp_rows crimp_due(uint32_t tick, uint32_t delay, uint32_t period,
                     uint32_t count);

/* A bool is a byte that is 0 or 1. Only a cast reads an int64. */
enum {
  CRIMP_INT8,
  CRIMP_UINT8,
  CRIMP_INT16,
  CRIMP_INT32,
  CRIMP_FLOAT,
  CRIMP_INT64
};

/* What a run returns if its data is at fault. */
enum {
  CRIMP_INDEX_OUT_OF_RANGE = -1,
  /* Such as a division of integers by zero. */
  CRIMP_UNDEFINED_RESULT = -2,
  CRIMP_WRONG_WEIGHTS = -3
};

/* Layers with a sliding window ----------------------------------------------
 */

/* A batch continues the rows: the second image starts at row `height`. */
typedef struct {
  uint16_t height, width, channels, ring;
} crimp_image;

typedef struct {
  uint16_t size, stride, dilation, padding;
} crimp_axis;

typedef struct {
  int8_t input_zero, output_zero, min, max;
} crimp_range;

typedef struct {
  crimp_image input, output;
  crimp_axis y, x;
  crimp_range range;
} crimp_window;

/* Any processor can read weights in any order, but is slower on one that is not
   its own. In the DSP order, every 4 weights of a channel go as 0, 2, 1, 3. The
   fused order is the same, but each two bytes are one 16-bit number: the first
   channel's weight plus 256 times the second's. That needs no widening. */
enum { CRIMP_NATURAL_ORDER, CRIMP_DSP_ORDER, CRIMP_FUSED_ORDER };

/* The weights of two output channels alternate, and each one's are padded with
   zeros to a multiple of 4.

   `params` holds the biases, then the multipliers, then the shifts as bytes,
   each for a multiple of 4 channels. The input's zero point is part of the
   bias, and a shift is stored less one. */
typedef struct {
  crimp_window window;
  uint16_t order;
  /* For Huffman: the output channels to decode at a time, and the bits that
     index the root table. */
  uint16_t tile, root_width;
} crimp_conv_layer;

void crimp_conv(const crimp_conv_layer *layer, const int8_t *weights,
                const int32_t *params, const int8_t *input, int8_t *output,
                void *scratch, crimp_rows rows);
void crimp_conv_huffman(const crimp_conv_layer *layer, const uint8_t *stream,
                        const int16_t *table, const int32_t *params,
                        const int8_t *input, int8_t *output, void *scratch,
                        crimp_rows rows);

/* The weights are height x width x channels. `params` is as for a convolution,
   but the biases are the model's own. */
void crimp_depthwise(const crimp_window *layer, const int8_t *weights,
                     const int32_t *params, const int8_t *input, int8_t *output,
                     void *scratch, crimp_rows rows);

/* For 3x3 windows without dilation, and a multiple of 4 channels. They come in
   blocks of 16, and the first fill up the last block. A block's weights are 9
   taps x 16, and no two taps' products may sum to 2^15. Its `params` are
   biases, left shifts as bytes, and multipliers; the words go as channels 0, 4,
   8, 12, 1, 5 and so on. The input's zero point is part of the bias. */
void crimp_depthwise_3x3(const crimp_window *layer, const int8_t *weights,
                         const int32_t *params, const int8_t *input,
                         int8_t *output, void *scratch, crimp_rows rows);

/* Slow, but takes groups and any scale. The weights are in the model's order,
   and `params` has a bias, a multiplier and a left shift for each channel. */
typedef struct {
  crimp_window window;
  uint16_t groups;
} crimp_general_conv_layer;

void crimp_general_conv(const crimp_general_conv_layer *layer,
                        const int8_t *weights, const int32_t *params,
                        const int8_t *input, int8_t *output, crimp_rows rows);

void crimp_max_pool(const crimp_window *layer, const int8_t *input,
                    int8_t *output, crimp_rows rows);
void crimp_average_pool(const crimp_window *layer, const int8_t *input,
                        int8_t *output, crimp_rows rows);

/* Dense layers --------------------------------------------------------------
 */

enum {
  /* As for a convolution. */
  CRIMP_PER_CHANNEL,
  /* Only biases, with the layer's one multiplier and shift. */
  CRIMP_BIAS_32,
  /* The same, with two biases in each word. */
  CRIMP_BIAS_16
};

/* Each output's weights are padded with zeros to a multiple of 4. In the fused
   order, each 4 whole rows are two pairs as in a convolution, which alternate
   in runs of 4 bytes. There is no DSP order. */
typedef struct {
  uint32_t inputs, outputs;
  int32_t multiplier;
  crimp_range range;
  uint8_t shift, form, order, root_width;
} crimp_dense_layer;

void crimp_dense(const crimp_dense_layer *layer, const int8_t *weights,
                 const int32_t *params, const int8_t *input, int8_t *output);
void crimp_dense_huffman(const crimp_dense_layer *layer, const uint8_t *stream,
                         const int16_t *table, const int32_t *params,
                         const int8_t *input, int8_t *output, void *scratch);
/* Multiplies fixed-width fields without unpacking them into memory. */
void crimp_dense_packed(const crimp_dense_layer *layer, const uint32_t *fields,
                        const uint8_t *headers, const int32_t *params,
                        const int8_t *input, int8_t *output, void *scratch);

/* Layers with a state -------------------------------------------------------
 */

/* x * multiplier * 2^(shift - 31), rounded twice as TFLM does. */
typedef struct {
  int32_t multiplier, shift;
} crimp_scale;

/* Each filter weighs the input, remembers its last `length` results, and weighs
   those. An output sums `rank` filters. `features` are as for a dense layer.
   `params` has what the input's zero point adds to each filter, and the biases.
 */
typedef struct {
  uint32_t batches, inputs, filters, length, rank;
  crimp_scale to_memory, to_output;
  int32_t memory_zero;
  crimp_range range;
  /* If wide, `times` and `memory` have 16 bits. */
  uint8_t order, is_wide;
} crimp_svdf_layer;

void crimp_svdf(const crimp_svdf_layer *layer, const int8_t *features,
                const int8_t *times, const int32_t *params, int8_t *memory,
                const int8_t *input, int8_t *output, void *scratch);

/* Both kinds of weights are as for a dense layer, with the rows of the input,
   forget, cell and output gates. `params` has the biases of both, of which the
   zero points are part. */
typedef struct {
  uint32_t batches, steps, inputs, units;
  /* For the gates' sums of inputs, and of the last output. */
  crimp_scale gates[2][4];
  /* For the three products of gates. */
  crimp_scale kept, added, shown;
  /* A unit of the cell is 2^cell_exponent. The limit counts unless negative. */
  int32_t cell_exponent, cell_limit;
  crimp_range range;
  uint8_t orders[2], is_time_major;
} crimp_lstm_layer;

void crimp_lstm(const crimp_lstm_layer *layer, const int8_t *weights,
                const int8_t *recurrent_weights, const int32_t *params,
                int8_t *hidden, int8_t *cell, const int8_t *input,
                int8_t *output, void *scratch);

/* Element by element --------------------------------------------------------
 */

/* `count` elements make a row. */
typedef struct {
  uint32_t count;
  uint16_t input_ring, output_ring;
} crimp_map;

void crimp_lookup(const crimp_map *layer, const int8_t *table,
                  const int8_t *input, int8_t *output, crimp_rows rows);

typedef struct {
  crimp_map map;
  /* Of the integer side, if the other is float. */
  float step;
  crimp_scale scale;
  int32_t input_zero, output_zero;
  uint8_t input_type, output_type;
  /* For a scale with a shift to the right: halves then go up. */
  uint8_t rounds_once;
} crimp_convert_layer;

void crimp_quantize(const crimp_convert_layer *layer, const int8_t *input,
                    int8_t *output, crimp_rows rows);
void crimp_dequantize(const crimp_convert_layer *layer, const int8_t *input,
                      int8_t *output, crimp_rows rows);
void crimp_requantize(const crimp_convert_layer *layer, const int8_t *input,
                      int8_t *output, crimp_rows rows);
/* Casts as in C: between integers, and from floats to integers. */
void crimp_cast(const crimp_convert_layer *layer, const int8_t *input,
                int8_t *output, crimp_rows rows);
void crimp_truncate(const crimp_convert_layer *layer, const int8_t *input,
                    int8_t *output, crimp_rows rows);

/* Fails if any of `count` integers lies from `low` to `high`. */
int crimp_forbid(uint32_t count, uint32_t type, int32_t low, int32_t high,
                 const int8_t *input);
/* Takes each element of `size` bytes from `a` if its condition holds, and else
   from `b`. */
void crimp_select(uint32_t count, uint32_t size, const int8_t *conditions,
                  const int8_t *a, const int8_t *b, int8_t *output);

/* A stride of 0 repeats the operand along that axis. */
typedef struct {
  uint32_t outer_stride, inner_stride, row_stride, ring;
} crimp_operand;

/* A row of the output is outer x inner runs of `run` bytes. */
typedef struct {
  uint32_t outer, inner, run, output_ring;
  crimp_operand a, b;
} crimp_pairing;

typedef struct {
  crimp_pairing pairing;
  crimp_range range;
  int32_t b_zero;
  /* What each means depends on the kernel. */
  crimp_scale scales[3];
} crimp_binary_layer;

/* a and b are shifted up by 20 bits and scaled, and so is their sum. The first
   two multipliers are negative for what is subtracted. */
void crimp_add(const crimp_binary_layer *layer, const int8_t *a,
               const int8_t *b, int8_t *output, crimp_rows rows);
/* (a * m0 + b * m1 + m2) >> 22 with the three multipliers, where the compiler
   has found that equal to crimp_add for all 65,536 pairs. */
void crimp_add_linear(const crimp_binary_layer *layer, const int8_t *a,
                      const int8_t *b, int8_t *output, crimp_rows rows);
void crimp_multiply(const crimp_binary_layer *layer, const int8_t *a,
                    const int8_t *b, int8_t *output, crimp_rows rows);
/* a by the first scale where it is not negative, and else a * b by the second.
 */
void crimp_prelu(const crimp_binary_layer *layer, const int8_t *a,
                 const int8_t *b, int8_t *output, crimp_rows rows);
void crimp_maximum(const crimp_binary_layer *layer, const int8_t *a,
                   const int8_t *b, int8_t *output, crimp_rows rows);
void crimp_minimum(const crimp_binary_layer *layer, const int8_t *a,
                   const int8_t *b, int8_t *output, crimp_rows rows);

/* Along an axis -------------------------------------------------------------
 */

/* `table` holds the exponential of each distance below the largest input, with
   31 fraction bits. Beyond its length, the result is the lowest. */
typedef struct {
  uint32_t count, depth;
  uint16_t table_length, has_wide_output;
  /* For the logarithm: from a distance to 26 fraction bits, and back. */
  crimp_scale forward, backward;
} crimp_softmax_layer;

void crimp_softmax(const crimp_softmax_layer *layer, const int32_t *table,
                   const int8_t *input, int8_t *output);
void crimp_log_softmax(const crimp_softmax_layer *layer, const int32_t *table,
                       const int8_t *input, int8_t *output);

/* Sums the middle axis of outer x depth x inner, and scales that. */
typedef struct {
  uint32_t outer, depth, inner;
  crimp_scale scale;
  crimp_range range;
} crimp_sum_layer;

void crimp_sum(const crimp_sum_layer *layer, const int8_t *input,
               int8_t *output);

/* Scales each of `count` rows of `depth` to a length of 128. */
void crimp_normalize(uint32_t count, uint32_t depth, int32_t zero,
                     const int8_t *input, int8_t *output);

/* Moving data ---------------------------------------------------------------
 */

typedef struct {
  uint32_t size;
  int32_t from_stride, to_stride;
} crimp_copy_axis;

/* All in bytes, and within one row. There is at least one axis, and the first
 * changes fastest. */
typedef struct {
  uint32_t run, from, to, input_row, output_row;
  uint16_t input_ring, output_ring;
  uint32_t rank;
} crimp_copy_layer;

void crimp_copy(const crimp_copy_layer *layer, const crimp_copy_axis *axes,
                const int8_t *input, int8_t *output, crimp_rows rows);
void crimp_fill(const crimp_map *layer, int value, int8_t *output,
                crimp_rows rows);

/* Where a block lies that starts at `starts`. `axes` has the furthest start and
   the stride of each; a start out of range is moved inside. */
int32_t crimp_offset(const int32_t *axes, uint32_t rank, const int8_t *starts);

/* The table is batches x outer x extents x a row. Each batch has `count` sets
   of `rank` int32 indices, and each set names a row. */
typedef struct {
  uint32_t batches, outer, count, row_bytes, rank;
} crimp_take_layer;

int crimp_take(const crimp_take_layer *layer, const int32_t *extents,
               const int8_t *table, const int8_t *indices, int8_t *output);

/* `sources` has an entry for each row of an output image, and then for each
   column. For the nearest neighbour, that is its index, and a channel is a
   byte. For bilinear, it is two indices and the weight of the second: out of
   1024, or a float. */
typedef struct {
  crimp_image input, output;
  uint32_t batches;
} crimp_resize_layer;

void crimp_resize_nearest(const crimp_resize_layer *layer,
                          const int32_t *sources, const int8_t *input,
                          int8_t *output);
void crimp_resize_bilinear(const crimp_resize_layer *layer,
                           const int32_t *sources, const int8_t *input,
                           int8_t *output);
void crimp_float_bilinear(const crimp_resize_layer *layer,
                          const int32_t *sources, const int8_t *input,
                          int8_t *output);

/* For weights in a file, and for NAME_self_test ----------------------------
 */

/* Fills `count` bytes, or floats, with noise. Each word of bytes has only the
   bits of `mask`. Returns the next seed. */
uint32_t crimp_noise(uint32_t seed, int8_t *bytes, uint32_t count,
                     uint32_t mask);
uint32_t crimp_float_noise(uint32_t seed, int8_t *bytes, uint32_t count,
                           int32_t zero, float step);
/* FNV-1a, continued from `hash`. */
uint32_t crimp_hash(uint32_t hash, const int8_t *bytes, uint32_t count);

/* For custom operators -----------------------------------------------------
 */

typedef struct {
  uint32_t type, bytes, rank, shape[6];
  /* A value q stands for (q - zero_point) * scale. */
  float scale;
  int32_t zero_point;
} crimp_tensor_type;

typedef struct {
  const crimp_tensor_type *type;
  /* Aligned to 4 bytes. That of an input must not be written. */
  void *data;
} crimp_tensor;

#ifdef __cplusplus
}
#endif

#endif /* CRIMP_KERNELS_H */
