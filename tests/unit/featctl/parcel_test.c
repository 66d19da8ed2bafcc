#include "common/model/limits.h"
#include "common/rpc/message.h"
#include "tests/unit/suite.h"
#include "tools/featctl/load/parcel.h"

#define VERDICT(name) FEATD__V1__WRITE_RESPONSE__VERDICT__##name

// A row for each letter, with that letter as its key.
static struct parcel *parcel_of(const char *keys)
{
    struct parcel *parcel = parcel_create();
    for (size_t i = 0; keys[i] != '\0'; i++) {
        Featd__V1__Row row = FEATD__V1__ROW__INIT;
        row.key = binary_of_slice(slice_of(keys + i, 1));
        struct error error;
        ck_assert(parcel_add(parcel, &row, (struct origin){"file", i + 1, i + 1}, &error));
    }
    return parcel;
}

static bool answer(struct parcel *parcel, size_t count, Featd__V1__WriteResponse__Verdict *verdicts)
{
    Featd__V1__WriteResponse reply = FEATD__V1__WRITE_RESPONSE__INIT;
    reply.n_verdicts = count;
    reply.verdicts = verdicts;
    struct error error;
    return parcel_take_reply(parcel, &reply, &error);
}

static void expect_pending(const struct parcel *parcel, const char *keys)
{
    struct buffer packed = {0};
    struct arena arena = {0};
    struct error error;
    parcel_pack_pending(parcel, &packed);
    const Featd__V1__WriteRequest *request = message_unpack(&featd__v1__write_request__descriptor,
                                                            buffer_slice(&packed), &arena, &error);
    ck_assert_uint_eq(request->n_rows, strlen(keys));
    for (size_t i = 0; i < request->n_rows; i++)
        ck_assert_int_eq(request->rows[i]->key.data[0], keys[i]);
    arena_free(&arena);
    buffer_free(&packed);
}

static size_t finish_and_count(struct parcel *parcel, Featd__V1__WriteResponse__Verdict verdict)
{
    g_autofree struct tally *tally = g_new0(struct tally, 1);
    parcel_empty_into(parcel, tally);
    parcel_destroy(parcel);
    return tally->counts[verdict];
}

START_TEST(a_retry_repeats_the_later_rows_of_its_key_and_counts_each_once)
{
    struct parcel *parcel = parcel_of("aaba");
    ck_assert(answer(parcel, 4,
                     (Featd__V1__WriteResponse__Verdict[]){VERDICT(APPLIED), VERDICT(UNAVAILABLE),
                                                           VERDICT(APPLIED), VERDICT(APPLIED)}));
    expect_pending(parcel, "aa");
    ck_assert_uint_eq(parcel_first_pending(parcel)->line, 2);
    ck_assert(answer(parcel, 2,
                     (Featd__V1__WriteResponse__Verdict[]){VERDICT(APPLIED), VERDICT(REPLACED)}));
    ck_assert_ptr_null(parcel_first_pending(parcel));
    ck_assert_uint_eq(finish_and_count(parcel, VERDICT(APPLIED)), 4);
}
END_TEST

START_TEST(a_row_that_was_perhaps_applied_is_never_counted_as_not_applied)
{
    struct parcel *parcel = parcel_of("a");
    parcel_take_failure(parcel, VERDICT(UNKNOWN));
    parcel_take_failure(parcel, VERDICT(UNAVAILABLE));
    ck_assert_uint_eq(finish_and_count(parcel, VERDICT(UNKNOWN)), 1);
}
END_TEST

START_TEST(a_reply_with_too_few_verdicts_settles_nothing)
{
    struct parcel *parcel = parcel_of("ab");
    ck_assert(!answer(parcel, 1, (Featd__V1__WriteResponse__Verdict[]){VERDICT(APPLIED)}));
    expect_pending(parcel, "ab");
    ck_assert_uint_eq(finish_and_count(parcel, VERDICT(APPLIED)), 0);
}
END_TEST

static bool add_row_packed_in(struct parcel *parcel, size_t size)
{
    g_autofree uint8_t *key = g_malloc0(size);
    Featd__V1__Row row = FEATD__V1__ROW__INIT;
    row.key = (ProtobufCBinaryData){size, key};
    while (protobuf_c_message_get_packed_size(&row.base) > size)
        row.key.len--;
    struct error error;
    return parcel_add(parcel, &row, (struct origin){0}, &error);
}

START_TEST(the_largest_row_fits_a_request_after_any_others)
{
    struct parcel *parcel = parcel_create();
    ck_assert(add_row_packed_in(parcel, (2 << 20) - 5)); // Its tag and length add 4 bytes.
    ck_assert(!parcel_is_full(parcel));
    ck_assert(!add_row_packed_in(parcel, (12 << 20) + 1));
    ck_assert(add_row_packed_in(parcel, 12 << 20));
    ck_assert(parcel_is_full(parcel));
    struct buffer request = {0};
    parcel_pack_pending(parcel, &request);
    ck_assert_uint_lt(request.size, MAX_REQUEST_BYTES);
    buffer_free(&request);
    parcel_destroy(parcel);
}
END_TEST

TEST_SUITE("parcel", a_retry_repeats_the_later_rows_of_its_key_and_counts_each_once,
           a_row_that_was_perhaps_applied_is_never_counted_as_not_applied,
           a_reply_with_too_few_verdicts_settles_nothing,
           the_largest_row_fits_a_request_after_any_others)
