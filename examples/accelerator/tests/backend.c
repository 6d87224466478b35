/* The existing back end, whose struct the dialect must match. */

#include <stdint.h>
#include <stdio.h>

struct accel_tensor {
    uint8_t device;
    uint16_t bank;
    uint32_t offset;
    uint8_t flags;
    uint32_t event;
    uint8_t space;
    uint8_t element;
    uint16_t rows, columns;
    uint32_t row_stride, column_stride;
};

void describe(const struct accel_tensor *t) {
    printf("device %u, bank %u, offset %u, flags %u, event %u: ", t->device, t->bank, t->offset, t->flags, t->event);
    printf("%ux%u of element %u in space %u, ", t->rows, t->columns, t->element, t->space);
    printf("strides %u and %u\n", t->row_stride, t->column_stride);
}
