/* The dims of an image, in the order that TOSA and TFLite share. */
#ifndef WEFT_DIALECT_TOSA_IMAGE_H
#define WEFT_DIALECT_TOSA_IMAGE_H

enum {
    BATCH,
    HEIGHT,
    WIDTH,
    CHANNEL,
    IMAGE_RANK
};

#endif
