/* A product has rows, which only its left factor follows, and columns, which only its right one
 * does. Whatever block of those it works on, it reads the left factor again for each block of
 * columns, and the right one for each block of rows. */
#include "plan/rereads.h"

#include "plan/parts.h"

#include <math.h>

enum {
    SUM_BYTES = 4
};

typedef struct product {
    double rows, columns;
    double line_bytes[2]; /* of the left factor for one row, and of the right for one column */
    double overlap;       /* how often windows use each element of the left factor */
} product;

static bool follows(const wf_indexing *in, size_t loop)
{
    for (size_t dim = 0; dim < in->shape.count; dim++)
        if (in->axes[dim].loop == loop)
            return true;
    return false;
}

static double trips_of(const wf_kernel_piece *piece, size_t place, size_t loop)
{
    for (size_t i = 0; i < piece->loop_count; i++)
        if (piece->loops[i].cut->loops[place] == loop)
            return (double)wf_length(piece->loops[i].parts[piece->kernel->inputs.count + place]);
    return (double)piece->kernel->main->nest->loops[loop].extent;
}

static double element_bytes(const wf_tensor *tensor)
{
    return tensor
               ? (double)wf_stored_bytes(tensor->storage) / (double)wf_element_count(tensor->type)
               : 1;
}

static product product_of(const wf_kernel_piece *piece)
{
    const wf_node *main = piece->kernel->main;
    const wf_nest *nest = main->nest;
    product p = {
        1,
        1,
        {element_bytes(main->inputs.items[0].tensor), element_bytes(main->inputs.items[1].tensor)},
        1};
    size_t place = 0;
    while (piece->kernel->ops.items[place].node != main)
        place++;
    for (size_t loop = 0; loop < nest->loop_count; loop++) {
        bool left = follows(&nest->inputs[0], loop), right = follows(&nest->inputs[1], loop);
        double trips = trips_of(piece, place, loop);
        if (loop < nest->rank) {
            p.rows *= left && !right ? trips : 1;
            p.columns *= right && !left ? trips : 1;
        } else {
            p.line_bytes[0] *= left ? trips : 1;
            p.line_bytes[1] *= trips;
            p.overlap *= left ? 1 : trips;
        }
    }
    return p;
}

static double again(double bytes, double all, double block)
{
    return bytes * (ceil(all / fmax(floor(block), 1)) - 1);
}

/* It holds whole columns of the right factor, whole rows of the left one, or a block of sums. */
int64_t wf_reread_bytes(const wf_device *device, const wf_kernel_piece *piece,
                        const int64_t streamed[WF_FACTORS], int64_t scratch)
{
    double room =
        (double)device->kernel_buffer_bytes + (double)scratch * (double)wf_device_cores(device);
    double left = (double)streamed[WF_LEFT_FACTOR], right = (double)streamed[WF_RIGHT_FACTOR];
    if (left + right <= room)
        return 0;
    product p = product_of(piece);
    double sums = fmax(room / SUM_BYTES, 1);
    double rows = left > 0 ? sqrt(sums * right * p.rows / (left * p.columns)) : sums;
    rows = fmin(fmax(rows, fmax(sums / p.columns, 1)), fmin(p.rows, sums));
    double least = again(left, p.columns, sums / rows) + again(right, p.rows, rows);
    if (p.line_bytes[1] <= room)
        least = fmin(least, again(left, p.columns, room / p.line_bytes[1]));
    if (p.line_bytes[0] <= room)
        least = fmin(least, again(right, p.rows, room / p.line_bytes[0]));
    return wf_whole_figure(least);
}

/* With room for S elements, M N K multiply-adds move 2 M N K / sqrt(S) - 2 S of them at least
 * (Smith and van de Geijn, 2017). Windows that overlap R times act as R times the room. */
int64_t wf_least_traffic(const wf_device *device, const wf_kernel *kernel)
{
    bool is_product = false;
    WF_EACH (const wf_kernel_input, input, kernel->inputs)
        is_product |= input->factor != WF_NO_FACTOR;
    if (!is_product)
        return 0;
    const wf_node *main = kernel->main;
    double bytes = fmin(fmin(element_bytes(main->inputs.items[0].tensor),
                             element_bytes(main->inputs.items[1].tensor)),
                        element_bytes(main->results[0]));
    double room = (double)device->l1_bytes * (double)wf_device_cores(device) +
                  (double)(device->streaming ? device->kernel_buffer_bytes : 0);
    double elements = fmax(room / bytes, 1), trips = 1;
    for (size_t loop = 0; loop < main->nest->loop_count; loop++)
        trips *= (double)main->nest->loops[loop].extent;
    double overlap = product_of(&(wf_kernel_piece){.kernel = kernel}).overlap;
    return wf_whole_figure(fmax(2 * trips / sqrt(elements * overlap) - 2 * elements, 0) * bytes);
}
