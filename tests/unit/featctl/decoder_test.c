#include "common/rpc/message.h"
#include "tests/unit/suite.h"
#include "tools/featctl/ingest/decoder.h"

// Reads a record for a table that has only its key. Members that the table lacks are left out.
static bool decode(const char *key, const GString *value, struct error *error)
{
    Featd__V1__Field field = FEATD__V1__FIELD__INIT;
    field.name = binary_of_text("id");
    field.type = binary_of_text("string");
    Featd__V1__Table table = FEATD__V1__TABLE__INIT;
    table.key = &field;
    const struct decoder_options options = {.ignores_extra_columns = true};
    struct decoder *decoder = decoder_create(&options);
    ck_assert(decoder_set_table(decoder, &table, error));
    const rd_kafka_message_t record = {
        .key = (char *)key, .key_len = strlen(key), .payload = value->str, .len = value->len};
    struct arena arena = {0};
    bool ok = decoder_read_row(decoder, &record, &arena, error) != NULL;
    arena_free(&arena);
    decoder_destroy(decoder);
    return ok;
}

START_TEST(a_record_may_have_8_mib)
{
    struct error error;
    g_autofree char *padding = g_strnfill((8 << 20) - 2, ' ');
    g_autoptr(GString) value = g_string_append(g_string_new("{}"), padding);
    ck_assert(decode("k", value, &error));
    ck_assert(!decode("k", g_string_append_c(value, ' '), &error));
    ck_assert_str_eq(error.message, "the record is larger than 8 MiB");
}
END_TEST

START_TEST(a_messages_key_may_have_1024_bytes)
{
    struct error error;
    g_autofree char *key = g_strnfill(1025, 'k');
    g_autoptr(GString) value = g_string_new("{}");
    ck_assert(decode(key + 1, value, &error));
    ck_assert(!decode(key, value, &error));
    ck_assert_str_eq(error.message, "the message's key is longer than 1024 bytes");
}
END_TEST

START_TEST(the_messages_key_counts_among_16384_members)
{
    struct error error;
    g_autoptr(GString) value = g_string_new("{\"0\":0}");
    for (int count = 1; count < 16383; count++)
        g_string_append_printf(g_string_truncate(value, value->len - 1), ",\"%d\":0}", count);
    ck_assert(decode("k", value, &error));
    ck_assert(!decode("k", g_string_insert(value, 1, "\"more\":0,"), &error));
    ck_assert_str_eq(error.message, "the object has too many members");
}
END_TEST

TEST_SUITE("decoder", a_record_may_have_8_mib, a_messages_key_may_have_1024_bytes,
           the_messages_key_counts_among_16384_members)
