/* The search: one parameter at a time is scaled up or down, by ever smaller factors, for as long as
 * that lowers the loss. The loss grows with the logarithm of each estimate's error, and only
 * linearly, so that a few ops that the model cannot explain do not decide the result. */
#include "fit/fit.h"

#include <math.h>

/* Errors below this, as a logarithm, count quadratically, which makes the minimum smooth. */
#define SMALL_ERROR 0.1
/* The weight of a parameter's squared distance from its start, so that what the samples hardly
 * decide stays near where it was. */
#define PULL_OF_START 0.1

enum {
    MOST_ROUNDS = 40 /* for each factor */
};

const char fit_parameters[] =
    "launch_cycles dram_efficiency noc_bytes_per_cycle row_cycles product_cycles step_cycles "
    "add_cost vector_cost function_cost move_cost shuffle_cost tilize_cost "
    "output_cost link_bytes_per_cycle block_cycles page_cycles read_efficiency bank_efficiency";

/* A profiler times a kernel from its launch, and so leaves out the gap before it. */
static double estimate_ns(const fit_sample *sample, wf_device device)
{
    device.grid = sample->grid;
    device.gap_cycles = 0;
    wf_placed_op op = sample->placed;
    op.device = &device;
    op.work = wf_op_work(op.row, op.op, &device);
    int64_t cycles = wf_placed_cost(&op).cycles;
    cycles = cycles == WF_UNKNOWN ? INT64_MAX : wf_max(cycles, 1);
    return (double)cycles * 1e3 / (double)device.clock_mhz;
}

void fit_estimate(fit_samples *samples, const wf_device *device)
{
    WF_EACH (fit_sample, sample, *samples)
        sample->estimated_ns = estimate_ns(sample, *device);
}

typedef struct search {
    const fit_samples *samples;
    wf_device start, best;
    double loss; /* of the best, without the pull of the start */
} search;

static double loss_of(const fit_samples *samples, const wf_device *device)
{
    double loss = 0;
    WF_EACH (const fit_sample, sample, *samples)
        if (!sample->is_held_back)
            loss += hypot(log(estimate_ns(sample, *device) / sample->measured_ns), SMALL_ERROR);
    return loss;
}

static int64_t *value_of(wf_device *device, const wf_device_key *key)
{
    return (int64_t *)((char *)device + key->offset);
}

static double pull_on(search *s, const wf_device_key *key, int64_t value)
{
    double distance = log((double)(value + 1) / (double)(*value_of(&s->start, key) + 1));
    return PULL_OF_START * distance * distance;
}

/* To three digits, which is all that measurements like these can tell, and never to itself. */
static int64_t scaled(int64_t value, double factor)
{
    int64_t unit = 1;
    while ((double)value * factor >= 1e3 * (double)unit)
        unit *= 10;
    int64_t result = llround((double)value * factor / (double)unit) * unit;
    return result != value ? result : value + (factor > 1 ? unit : -unit);
}

static bool improve(search *s, const wf_device_key *key, double factor)
{
    wf_device trial = s->best;
    int64_t old = *value_of(&trial, key);
    int64_t value = wf_min(wf_max(scaled(old, factor), wf_max(key->least, 1)), key->most);
    *value_of(&trial, key) = value;
    /* A Tensix core adds and multiplies on one unit, so the samples of both decide one cost. */
    if (trial.add_cost != s->best.add_cost && s->best.multiply_cost == s->best.add_cost)
        trial.multiply_cost = trial.add_cost;
    double loss = loss_of(s->samples, &trial);
    if (loss + pull_on(s, key, value) >= s->loss + pull_on(s, key, old))
        return false;
    s->best = trial;
    s->loss = loss;
    return true;
}

static bool is_named(const char *keys, const char *name)
{
    for (wf_str rest = wf_str_of(keys ? keys : fit_parameters); rest.length;)
        if (wf_str_is(wf_str_split(&rest, keys ? ',' : ' '), name))
            return true;
    return false;
}

void fit_device(const fit_samples *samples, const char *keys, wf_device *device)
{
    static const double factors[] = {1.3, 2, 1.3, 1.1, 1.03, 1.01};
    search s = {samples, *device, *device, loss_of(samples, device)};
    for (size_t i = 0; i < WF_COUNT_OF(factors); i++) {
        bool improved = true;
        for (int round = 0; improved && round < MOST_ROUNDS; round++) {
            const wf_device_key *key;
            improved = false;
            for (size_t index = 0; (key = wf_device_key_at(index)); index++)
                if (is_named(keys, key->name))
                    improved |= improve(&s, key, factors[i]) || improve(&s, key, 1 / factors[i]);
        }
    }
    *device = s.best;
}
