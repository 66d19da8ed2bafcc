// The bytes of every kind of frame, at version 1 of the link. A cluster that is being upgraded has
// two builds talking, so whatever changes these must also raise VERSION in link.c.
//
// No two neighbouring members have one value, so that a swap shows.
#include "common/base/clock.h"
#include "common/node/call_wire.h"
#include "common/node/link.h"
#include "common/node/replica_message.h"
#include "storage/replication/disk/snapshots.h"
#include "tests/unit/model/sample_table.h"
#include "tests/unit/suite.h"

#define TEXT slice_of_text

enum {
    CALL_ID = 42
};

static struct arena arena;
static struct table *table;

static void begin(void)
{
    struct table_spec spec = sample_spec(0, 0);
    spec.indexes = (struct index_spec[]){{TEXT("by_item"), TEXT("item")}};
    spec.index_count = 1;
    table = sample_create(spec);
    table->space = 3;
    table->revision = 4;
}

static void end(void)
{
    g_clear_pointer(&table, table_release);
    arena_free(&arena);
}

// Empties the buffer, and returns a copy of what it held.
static struct slice check_bytes(struct buffer *bytes, const char *expected)
{
    g_autoptr(GString) hex = g_string_new(NULL);
    for (size_t i = 0; i < bytes->size; i++)
        g_string_append_printf(hex, "%02x", bytes->data[i]);
    ck_assert_str_eq(hex->str, expected);
    struct slice copy = arena_copy(&arena, buffer_slice(bytes));
    buffer_free(bytes);
    return copy;
}

static struct slice check_call_bytes(struct node_call *call, const char *expected)
{
    call->deadline_ms =
        clock_monotonic_ms() + 2 * DAY_MS; // It is sent as a day, whatever the time.
    struct buffer out = {0};
    call_encode(call, CALL_ID, &out);
    return check_bytes(&out, expected);
}

static struct slice check_reply_bytes(const struct node_call *call, const char *expected)
{
    struct buffer out = {0};
    reply_encode(call, CALL_ID, &out);
    return check_bytes(&out, expected);
}

// Takes a call of one item, with its answer. What is decoded must encode to the same bytes again.
static void check_exchange(struct node_call call, const char *call_hex, const char *reply_hex)
{
    call.table = call.operation != NODE_HISTORY ? table : NULL;
    call.now_ms = 5000;
    call.count = 1;
    call.epochs = (uint64_t[]){6};
    struct reader reader = reader_of(check_call_bytes(&call, call_hex));
    struct node_call copy = {.table = call.table, .arena = &arena};
    struct call_heading heading = call_decode_heading(&reader, &copy);
    ck_assert_int_eq(heading.id, CALL_ID);
    ck_assert_int_eq(heading.space, call.table != NULL ? table->space : 0);
    ck_assert_int_eq(heading.table_revision, call.table != NULL ? table->revision : 0);
    ck_assert(call_decode_body(&reader, &copy));
    check_call_bytes(&copy, call_hex);

    ck_assert(reply_decode(slice_after(check_reply_bytes(&call, reply_hex), 1), &copy));
    check_reply_bytes(&copy, reply_hex);
}

// ---- Parts

static struct slice some_cells(uint16_t id, const char *value)
{
    return cells_encode(&(struct cell){id, TEXT(value)}, 1, &arena);
}

static struct event some_event(void)
{
    return (struct event){TEXT("who"), 300, {{0xa1, [15] = 0xaf}}, some_cells(SAMPLE_ITEM, "v")};
}

static struct record some_record(bool is_marker)
{
    return (struct record){.event = some_event(),
                           .is_marker = is_marker,
                           .is_evicted = !is_marker,
                           .generation = 7,
                           .life_start_ms = 8,
                           .expires_ms = 9,
                           .commit_us = 10,
                           .next = TEXT("after")};
}

static struct criteria some_criteria(void)
{
    struct filter *filter = arena_new(&arena, struct filter, 1);
    *filter = (struct filter){&table->fields[SAMPLE_ITEM], FILTER_LE, TEXT("m"), TEXT("buy")};
    return (struct criteria){-11, 12, filter, 1};
}

// ---- Calls and replies

START_TEST(get_is_as_it_was)
{
    begin();
    struct lookup lookup = {key_of(TEXT("key")), KEY_TOO_OLD, 300, some_cells(SAMPLE_ITEM, "v")};
    check_exchange((struct node_call){NODE_GET, .items = &lookup, .field_ids = (uint16_t[]){2, 258},
                                      .field_count = 2, .max_age_ms = 7, .allow_stale = true},
                   "2a030400882780b899290104020002010701036b657906",
                   "2a0000000103ac020d01000100040000000000010076");
    end();
}
END_TEST

START_TEST(failed_read_is_as_it_was)
{
    begin();
    struct lookup lookup = {.key = key_of(TEXT("key"))};
    check_exchange((struct node_call){NODE_GET, .items = &lookup, .excuse = "busy",
                                      .error = {STATUS_ABORTED, "altered"}},
                   "2a030400882780b8992900000001036b657906", "2a0a07616c7465726564046275737900");
    end();
}
END_TEST

START_TEST(write_is_as_it_was)
{
    begin();
    struct mutation mutation = {.key = key_of(TEXT("key")),
                                .time_ms = 300,
                                .cells = some_cells(SAMPLE_ITEM, "v"),
                                .cleared = some_cells(SAMPLE_PRICE, ""),
                                .life_start_ms = 7,
                                .is_marker = true,
                                .verdict = VERDICT_STALE,
                                .problem = "old"};
    check_exchange((struct node_call){NODE_WRITE, .items = &mutation,
                                      .mutation_kind = MUTATION_RESTORE,
                                      .error = {STATUS_RESOURCE_EXHAUSTED, "full"}},
                   "2a030401882780b8992900000401036b657906ac020d010001000400000000000100760c0100010"
                   "008000000000000000701",
                   "2a080466756c6c000103036f6c64");
    end();
}
END_TEST

START_TEST(query_is_as_it_was)
{
    begin();
    const struct field *price = &table->fields[SAMPLE_PRICE];
    struct aggregate aggregates[] = {{.function = AGGREGATE_COUNT, .oldest_ms = 13},
                                     {.function = AGGREGATE_AVG, .field = price, .oldest_ms = 14}};
    struct sequence_query query = {.event_types = (struct slice[]){TEXT("buy"), TEXT("view")},
                                   .event_type_count = 2,
                                   .criteria = some_criteria(),
                                   .limit = 15,
                                   .order = {price, true},
                                   .aggregates = aggregates,
                                   .aggregate_count = 2};
    struct event event = some_event();
    struct subtotal subtotals[] = {{16, {.integer = {.low = 17, .wraps = -1}}, TEXT("least")},
                                   {18, .sum.real = {.rounded = 1.5, .lost = 0.25}}};
    struct sequence_read read = {
        .key = key_of(TEXT("key")),
        .after = &event,
        .is_answered = true,
        .has_match = true,
        .subtotals = subtotals,
        .events = (struct event[]){event, {.key = TEXT("other"), .time_ms = 299}},
        .event_count = 2};
    check_exchange((struct node_call){NODE_QUERY, .items = &read, .query = &query},
                   "2a030402882780b899290000f5ffffffffffffffff010c01046974656d04016d036275790f05707"
                   "26963650100020362757904766965770201000d050570726963650e01036b657906010377686fac"
                   "02a10000000000000000000000000000af0d01000100040000000000010076",
                   "2a000000010101020377686fac02a10000000000000000000000000000af0d01000100040000000"
                   "000010076056f74686572ab020000000000000000000000000000000000101100000000000000ff"
                   "ffffffffffffff056c6561737412000000000000f83f000000000000d03f00");

    query =
        (struct sequence_query){.aggregates = aggregates, .aggregate_count = 1, .merge_keys = true};
    read = (struct sequence_read){.key = read.key, .is_answered = true};
    check_exchange((struct node_call){NODE_QUERY, .items = &read, .query = &query},
                   "2a030402882780b89929000000000000000001000101000d01036b65790600",
                   "2a00000001010000");
    end();
}
END_TEST

START_TEST(walk_is_as_it_was)
{
    begin();
    struct walk walk = {.limit = 13,
                        .index = table->indexes,
                        .value = TEXT("v"),
                        .criteria = some_criteria(),
                        .distinct_keys = true,
                        .active_since_ms = 14};
    struct record record = some_record(true);
    struct slot_read slot = {.key = key_of_bucket(512),
                             .from = TEXT("from"),
                             .is_answered = true,
                             .next = TEXT("next"),
                             .records = &record,
                             .record_count = 1};
    check_exchange((struct node_call){NODE_WALK, .items = &slot, .walk = &walk},
                   "2a030403882780b8992900000d0762795f6974656d0176f5ffffffffffffffff010c01046974656"
                   "d04016d03627579010e0001008004060466726f6d",
                   "2a000000010100046e657874010377686fac02a10000000000000000000000000000af0d0100010"
                   "004000000000001007601000708090a056166746572");
    end();
}
END_TEST

START_TEST(follow_is_as_it_was)
{
    begin();
    struct walk walk = {.limit = 13, .with_markers = true};
    struct record record = some_record(false);
    struct slot_follow slot = {.key = key_of_bucket(512),
                               .from = {14, 15, 16},
                               .is_answered = true,
                               .end = {17, 18, 19},
                               .next = {20, 21, 22},
                               .complete_ms = 23,
                               .records = &record,
                               .record_count = 1};
    check_exchange((struct node_call){NODE_FOLLOW, .items = &slot, .walk = &walk, .wait_ms = 24},
                   "2a030407882780b8992900000d00000000000000011801008004060e0f10",
                   "2a00000001010011121314151617010377686fac02a10000000000000000000000000000af0d010"
                   "0010004000000000001007600010708090a056166746572");
    end();
}
END_TEST

START_TEST(survey_is_as_it_was)
{
    begin();
    struct slot_survey survey = {.key = key_of_bucket(512),
                                 .is_answered = true,
                                 .applied = {7, 8, 9},
                                 .loaded_row_count = 10,
                                 .loaded_ms = 11,
                                 .indexes = {{true, 256}}};
    check_exchange((struct node_call){NODE_SURVEY, .items = &survey},
                   "2a030404882780b8992900000100800406", "2a00000001010708090a0b018002");
    end();
}
END_TEST

START_TEST(explanation_is_as_it_was)
{
    begin();
    struct explanation explanation = {.key = key_of(TEXT("key")),
                                      .state = KEY_STATE_DELETED,
                                      .record = some_record(true),
                                      .deleted_through_ms = 11,
                                      .event_count = 12,
                                      .oldest_event_ms = 13};
    check_exchange((struct node_call){NODE_EXPLAIN, .items = &explanation},
                   "2a030405882780b89929000001036b657906",
                   "2a00000001030377686fac02a10000000000000000000000000000af0d010001000400000000000"
                   "1007601000708090a0561667465720b0c0d");
    end();
}
END_TEST

START_TEST(history_is_as_it_was)
{
    begin();
    struct activity activity = {.failed_reads = 2};
    activity.calls[TRAFFIC_WRITE][histogram_bucket(&DURATION_US_SCALE, 3000)] = 3;
    activity.failed_writes[STATUS_UNAVAILABLE] = 4;
    activity.verdicts[VERDICT_STALE] = 5;
    struct buffer report = {0};
    buffer_add_sized(&report, TEXT("t"));
    activity_encode(&activity, &report);
    struct history_exchange exchange = {.report = buffer_slice(&report), .names = TEXT("\1t")};
    struct history *history = history_create(1000);
    history_answer(history, &exchange, 100000, 100001, &arena);
    check_exchange((struct node_call){NODE_HISTORY, .items = &exchange},
                   "2a000006882780b899290000010000060b0174041703330242044805020174",
                   "2a0000000110e807a18d060a06041703330242044805");
    history_destroy(history);
    buffer_free(&report);
    end();
}
END_TEST

// ---- The rest

START_TEST(replica_messages_are_as_they_were)
{
    static const struct {
        enum replica_message_kind kind;
        const char *hex;
    } frames[] = {
        {REPLICA_APPEND, "01c801090a0b0c0d0e130f10111201046c6f6164"},
        {REPLICA_PIECE, "02c801090a0b0c0d0e130f10111201046c6f6164"},
        {REPLICA_MATCHED, "03c801090a0b0c0d0e1314151601"},
        {REPLICA_MISSING, "04c801090a0b0c0d0e1314151601"},
        {REPLICA_WANTS_PIECE, "05c801090a0b0c0d0e1314151601"},
        {REPLICA_BUSY, "06c801090a0b0c0d0e1314151601"},
        {REPLICA_FENCE, "07c801090a0b0c0d0e13"},
        {REPLICA_FENCED, "08c801090a0b0c0d0e1314151601"},
    };
    struct replica_message message = {.slot = 200,
                                      .epoch = 9,
                                      .round = 10,
                                      .revision = 11,
                                      .position = {12, 13, 14},
                                      .committed = 15,
                                      .opening = 16,
                                      .forced_epoch = 17,
                                      .copy = 18,
                                      .piece = 19,
                                      .is_last_piece = true,
                                      .payload = TEXT("load"),
                                      .node = 20,
                                      .incarnation = 21,
                                      .intact_since = 22,
                                      .is_void = true};
    for (size_t i = 0; i < G_N_ELEMENTS(frames); i++) {
        message.kind = frames[i].kind;
        struct buffer out = {0};
        replica_message_encode(&message, &out);
        struct reader reader = reader_of(check_bytes(&out, frames[i].hex));
        struct replica_message copy;
        ck_assert(replica_message_next(&reader, &copy) && reader_finished(&reader));
        replica_message_encode(&copy, &out);
        check_bytes(&out, frames[i].hex);
    }
    arena_free(&arena);
}
END_TEST

// Those that are the API's cannot change anyway.
START_TEST(kinds_keep_their_numbers)
{
    const int frames[] = {FRAME_HELLO, FRAME_CALL, FRAME_REPLY, FRAME_REPLICA};
    for (size_t i = 0; i < G_N_ELEMENTS(frames); i++)
        ck_assert_int_eq(frames[i], i + 1);
    const int mutations[] = {MUTATION_FULL_ROW, MUTATION_PARTIAL, MUTATION_DELETE,
                             MUTATION_RESTORE,  MUTATION_SEAL,    MUTATION_BUILD};
    for (size_t i = 0; i < G_N_ELEMENTS(mutations); i++)
        ck_assert_int_eq(mutations[i], i + 1);
    ck_assert(PIECE_OF_LOG == 'l' && PIECE_OF_DATA == 'd');
}
END_TEST

START_TEST(only_this_version_is_greeted)
{
    struct error error;
    ck_assert(link_check_hello(TEXT("\1\7\5"), 7, 5, &error));
    ck_assert(!link_check_hello(TEXT("\2\7\5"), 7, 5, &error));
    ck_assert_int_eq(error.status, STATUS_FAILED_PRECONDITION);
    ck_assert_str_eq(error.message, "it speaks version 1 of the link, not 2");
}
END_TEST

TEST_SUITE("wire", get_is_as_it_was, failed_read_is_as_it_was, write_is_as_it_was,
           query_is_as_it_was, walk_is_as_it_was, follow_is_as_it_was, survey_is_as_it_was,
           explanation_is_as_it_was, history_is_as_it_was, replica_messages_are_as_they_were,
           kinds_keep_their_numbers, only_this_version_is_greeted)
