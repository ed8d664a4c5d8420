/* The kernels for tensors other than int8 ones. Pointers to tensors are still
   to bytes, and crimp_kernels.h explains rows and rings.

   Floats are summed in TFLM's order, and need no mathematical library. */

#ifndef CRIMP_WIDE_KERNELS_H
#define CRIMP_WIDE_KERNELS_H

#include "crimp_kernels.h"

typedef union {
  float real;
  int32_t integer;
} crimp_number;

typedef struct {
  crimp_number min, max;
} crimp_limits;

/* Layers with weights -------------------------------------------------------
 */

/* A coded weight is one byte of a plane, and perhaps a part of the `rest`. */
enum {
  /* The byte is an int8. */
  CRIMP_BYTES_FORM,
  /* It is an index into the rest, which are floats. */
  CRIMP_TABLE_FORM,
  /* It is the high byte of a float16, and the rest has the low one. */
  CRIMP_HALF_FORM,
  /* It is a float's exponent. The rest has `rest_bytes` of sign and fraction,
     from the top. */
  CRIMP_SINGLE_FORM
};

typedef struct {
  /* The plane is a Huffman stream unless `root_width` is 0. */
  uint8_t form, rest_bytes, root_width;
} crimp_coding;

/* Float weights come in blocks of 4 output channels, which alternate within a
   block. The last block may have fewer. `params` has a bias for each channel,
   and in the bytes form then a scale for each.

   For int16 layers the weights are int8, in the model's order. `params` has
   three words for each channel: the low half of the bias, the multiplier, and
   the high half of the bias times 256 plus the left shift as a byte. */
typedef struct {
  crimp_window window;
  crimp_limits limits;
  /* The output channels to decode at a time are a multiple of 4. */
  uint16_t groups, tile;
  crimp_coding coding;
  /* For int16: whether sums wrap around at 32 bits, and are rounded twice. */
  uint8_t has_narrow_sums;
} crimp_wide_conv_layer;

void crimp_float_conv(const crimp_wide_conv_layer *layer, const int8_t *weights,
                      const int32_t *params, const int8_t *input,
                      int8_t *output, crimp_rows rows);
void crimp_float_conv_coded(const crimp_wide_conv_layer *layer,
                            const uint8_t *plane, const int16_t *table,
                            const uint8_t *rest, const int32_t *params,
                            const int8_t *input, int8_t *output, void *scratch,
                            crimp_rows rows);
void crimp_conv16(const crimp_wide_conv_layer *layer, const int8_t *weights,
                  const int32_t *params, const int8_t *input, int8_t *output,
                  crimp_rows rows);
void crimp_conv16_huffman(const crimp_wide_conv_layer *layer,
                          const uint8_t *stream, const int16_t *table,
                          const int32_t *params, const int8_t *input,
                          int8_t *output, void *scratch, crimp_rows rows);

typedef struct {
  uint32_t inputs, outputs;
  crimp_limits limits;
  crimp_coding coding;
} crimp_float_dense_layer;

void crimp_float_dense(const crimp_float_dense_layer *layer,
                       const int8_t *weights, const int32_t *params,
                       const int8_t *input, int8_t *output);
void crimp_float_dense_coded(const crimp_float_dense_layer *layer,
                             const uint8_t *plane, const int16_t *table,
                             const uint8_t *rest, const int32_t *params,
                             const int8_t *input, int8_t *output,
                             void *scratch);

/* Decodes `count` of a table's `rows`, each of `length` elements. For a Huffman
   stream, `starts` has the place in bits of every `tile`th row. */
typedef struct {
  uint32_t count, rows, length, tile;
  crimp_coding coding;
} crimp_embedding_layer;

int crimp_embedding_huffman(const crimp_embedding_layer *layer,
                            const uint8_t *stream, const int16_t *table,
                            const int32_t *starts, const int8_t *indices,
                            int8_t *output);
int crimp_float_embedding_coded(const crimp_embedding_layer *layer,
                                const uint8_t *plane, const int16_t *table,
                                const uint8_t *rest, const int32_t *starts,
                                const int8_t *indices, int8_t *output);

/* Windows and axes ----------------------------------------------------------
 */

enum {
  CRIMP_SUM,
  CRIMP_MEAN,
  CRIMP_LARGEST,
  CRIMP_SMALLEST,
  CRIMP_PLACE_OF_LARGEST,
  CRIMP_PLACE_OF_SMALLEST
};

typedef struct {
  crimp_window window;
  crimp_limits limits;
  uint32_t is_average;
} crimp_wide_pool_layer;

void crimp_float_pool(const crimp_wide_pool_layer *layer, const int8_t *input,
                      int8_t *output, crimp_rows rows);
void crimp_pool16(const crimp_wide_pool_layer *layer, const int8_t *input,
                  int8_t *output, crimp_rows rows);

/* Along the middle axis of outer x depth x inner. A place is an int32, and the
   first of equals. A sum of int16 is scaled. */
typedef struct {
  uint32_t outer, depth, inner;
  crimp_scale scale;
  uint8_t kind, type;
} crimp_reduce_layer;

void crimp_float_reduce(const crimp_reduce_layer *layer, const int8_t *input,
                        int8_t *output);
void crimp_reduce(const crimp_reduce_layer *layer, const int8_t *input,
                  int8_t *output);

/* For `count` rows of `depth`. */
void crimp_float_softmax(uint32_t count, uint32_t depth, float beta,
                         const int8_t *input, int8_t *output);
void crimp_float_log_softmax(uint32_t count, uint32_t depth,
                             const int8_t *input, int8_t *output);
/* `tables` has 513 points of e^x from -10 to 0, and as many of 1 / (1 + x) from
   0 to 1. `forward` takes a difference of inputs to units of 10 / 65535. */
void crimp_softmax16(const crimp_softmax_layer *layer, const int16_t *tables,
                     const int8_t *input, int8_t *output);

/* Multiplies batches of rows x depth by depth x columns. The strides are those
   of a row or column, and of the depth. */
typedef struct {
  uint32_t batches, rows, columns, depth;
  uint32_t a_strides[2], b_strides[2];
  /* For integers. */
  crimp_scale scale;
  crimp_range range;
  int32_t b_zero;
} crimp_matmul_layer;

void crimp_matmul(const crimp_matmul_layer *layer, const int8_t *a,
                  const int8_t *b, int8_t *output);
void crimp_matmul16(const crimp_matmul_layer *layer, const int8_t *a,
                    const int8_t *b, int8_t *output);
void crimp_float_matmul(const crimp_matmul_layer *layer, const int8_t *a,
                        const int8_t *b, int8_t *output);

/* Element by element --------------------------------------------------------
 */

enum {
  CRIMP_ADD,
  CRIMP_SUBTRACT,
  CRIMP_MULTIPLY,
  CRIMP_DIVIDE,
  CRIMP_MODULO,
  CRIMP_MAXIMUM,
  CRIMP_MINIMUM,
  CRIMP_PRELU,
  CRIMP_SQUARED_DIFFERENCE,
  /* These give bools. */
  CRIMP_EQUAL,
  CRIMP_NOT_EQUAL,
  CRIMP_LESS,
  CRIMP_LESS_EQUAL
};

static inline int8_t crimp_holds(uint32_t comparison, int is_less,
                                 int is_equal) {
  if (comparison == CRIMP_LESS || comparison == CRIMP_LESS_EQUAL)
    return (int8_t)(is_less || (is_equal && comparison == CRIMP_LESS_EQUAL));
  return (int8_t)(is_equal == (comparison == CRIMP_EQUAL));
}

/* A run has `count` elements. An operand with a step of 0 has one for all. */
typedef struct {
  crimp_binary_layer base;
  uint32_t count;
  crimp_limits limits;
  uint8_t kind, a_type, b_type, a_step, b_step;
} crimp_wide_binary_layer;

void crimp_float_binary(const crimp_wide_binary_layer *layer, const int8_t *a,
                        const int8_t *b, int8_t *output, crimp_rows rows);
void crimp_float_compare(const crimp_wide_binary_layer *layer, const int8_t *a,
                         const int8_t *b, int8_t *output, crimp_rows rows);
/* The remainder has the sign of `b`. */
void crimp_float_modulo(const crimp_wide_binary_layer *layer, const int8_t *a,
                        const int8_t *b, int8_t *output, crimp_rows rows);
/* For integers that stand for themselves. They wrap around at 32 bits. */
void crimp_integer_binary(const crimp_wide_binary_layer *layer, const int8_t *a,
                          const int8_t *b, int8_t *output, crimp_rows rows);
/* For quantized ones, with scales as the int8 kernels have them. */
void crimp_scaled_binary(const crimp_wide_binary_layer *layer, const int8_t *a,
                         const int8_t *b, int8_t *output, crimp_rows rows);

/* The input times `multiplier`, rounded after a `shift` to the right, is in
   units of 2^-12 / 3. */
typedef struct {
  crimp_map map;
  int32_t multiplier;
  uint8_t shift, is_tanh;
} crimp_sigmoid16_layer;

void crimp_sigmoid16(const crimp_sigmoid16_layer *layer, const int8_t *input,
                     int8_t *output, crimp_rows rows);

void crimp_float_map(const crimp_map *layer, float (*function)(float),
                     const int8_t *input, int8_t *output, crimp_rows rows);

/* Each is right to a few units in the last place. */
float crimp_exp(float x);
float crimp_log(float x);
float crimp_logistic(float x);
float crimp_tanh(float x);
float crimp_elu(float x);
float crimp_erf(float x);
float crimp_sqrt(float x);
float crimp_rsqrt(float x);
float crimp_sin(float x);
float crimp_cos(float x);
float crimp_floor(float x);
float crimp_ceil(float x);
/* Halves go to the even neighbour. */
float crimp_round(float x);
float crimp_hard_swish(float x);

#endif /* CRIMP_WIDE_KERNELS_H */
