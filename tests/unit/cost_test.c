#include "support/fixture.h"
#include "target/cost.h"

START_TEST(bytes_round_up_to_whole_cycles)
{
    const wf_device *device = fixture_device("ethos-u65");
    ck_assert_int_eq(wf_stream_cycles(device, 0), 0);
    ck_assert_int_eq(wf_stream_cycles(device, 1), 1);
    ck_assert_int_eq(wf_stream_cycles(device, 15), 4);
    ck_assert_int_eq(wf_stream_cycles(device, 16), 5);
    ck_assert_int_eq(wf_stream_cycles(device, INT64_C(15) << 58), INT64_C(1) << 60);
}
END_TEST

START_TEST(runs_cost_more_than_one_stretch)
{
    const wf_device *device = fixture_device("wormhole");
    ck_assert_int_eq(wf_transfer_cycles(device, 0, 1), 0);
    ck_assert_int_eq(wf_transfer_cycles(device, 65536, 1), 728);
    ck_assert_int_eq(wf_transfer_cycles(device, 65536, 2), 729);
    ck_assert_int_eq(wf_transfer_cycles(device, 65536, 1024), 984);
    /* A one-dimensional DMA engine starts anew for each run. */
    ck_assert_int_eq(wf_transfer_cycles(fixture_device("ethos-u55"), 64, 4), 4 * 64 + 64);
}
END_TEST

START_TEST(work_is_spread_over_the_cores)
{
    const wf_device *device = fixture_device("wormhole grid=2x2");
    ck_assert_int_eq(wf_elementwise_cycles(device, 128), 1);
    ck_assert_int_eq(wf_elementwise_cycles(device, 129), 2);
}
END_TEST

START_TEST(unknown_and_overflowing_figures_stay_unknown)
{
    const wf_device *device = fixture_device("dma_bytes_per_cycle=0.5");
    ck_assert_int_eq(wf_stream_cycles(device, INT64_MAX), WF_UNKNOWN);
    ck_assert_int_eq(wf_transfer_cycles(device, WF_UNKNOWN, 1), WF_UNKNOWN);
    ck_assert_int_eq(wf_transfer_cycles(device, 8, WF_UNKNOWN), WF_UNKNOWN);
    ck_assert_int_eq(wf_elementwise_cycles(device, WF_UNKNOWN), WF_UNKNOWN);
}
END_TEST

Suite *cost_suite(void)
{
    Suite *suite = suite_create("cost");
    TCase *tests = fixture_case(suite, "cost");
    tcase_add_test(tests, bytes_round_up_to_whole_cycles);
    tcase_add_test(tests, runs_cost_more_than_one_stretch);
    tcase_add_test(tests, work_is_spread_over_the_cores);
    tcase_add_test(tests, unknown_and_overflowing_figures_stay_unknown);
    return suite;
}
