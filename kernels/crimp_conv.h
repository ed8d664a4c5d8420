/* The steps of a convolution. It copies the inputs of a few pixels into
   patches, and multiplies those by two channels' weights at a time. */

#ifndef CRIMP_CONV_H
#define CRIMP_CONV_H

#include "crimp_scaling.h"
#include "crimp_window.h"

#ifdef CRIMP_HELIUM
#define CRIMP_PIXELS 3
#else
#define CRIMP_PIXELS 4
#endif

#if defined(CRIMP_DSP) && !defined(CRIMP_HELIUM)
#define CRIMP_OWN_ORDER CRIMP_DSP_ORDER
#else
#define CRIMP_OWN_ORDER CRIMP_NATURAL_ORDER
#endif

/* The channels whose sums are kept at a time. */
#define CRIMP_CHUNK 32

/* With d the weights of a channel rounded up to 16, the scratch has 8d bytes of
   patches, d for one pixel's inputs, and 16 for each channel of a chunk. */
typedef struct {
  /* The weights of a channel, rounded up to 4. */
  uint32_t depth;
  void *patches;
  int8_t *gathered;
  crimp_word *sums;
  /* The distance between two pixels of the output. */
  uint32_t stride;
  crimp_range range;
} crimp_conv_work;

CRIMP_INLINE uint32_t crimp_conv_depth(const crimp_window *window) {
  return crimp_round_up(
      (uint32_t)window->y.size * window->x.size * window->input.channels, 4);
}

/* Each processor has its own form of these three. A patch is zero past `depth`
   once the first has run, so that vector loops need no tail. */
void crimp_clear_patches(const crimp_conv_work *work);
void crimp_set_patch(const crimp_conv_work *work, uint32_t pixel,
                     const int8_t *inputs);
/* Computes `count` channels, at most a chunk, for the first `pixels` patches.
 */
void crimp_multiply_patches(const crimp_conv_work *work, const int8_t *weights,
                            const crimp_channels *channels, uint32_t count,
                            uint32_t pixels, int8_t *output);

/* Computes `count` channels from `first` on, whose weights start at `weights`.
 */
void crimp_conv_tile(const crimp_conv_layer *layer, const int8_t *weights,
                     const int32_t *params, const int8_t *input, int8_t *output,
                     void *scratch, crimp_rows rows, uint32_t first,
                     uint32_t count);

#endif /* CRIMP_CONV_H */
