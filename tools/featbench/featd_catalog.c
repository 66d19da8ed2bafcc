#include "tools/featbench/featd_catalog.h"

#include "common/rpc/message.h"

Featd__V1__Field *featd_field(struct slice name, const char *type, struct arena *arena)
{
    Featd__V1__Field *field = message_new(&featd__v1__field__descriptor, arena);
    field->name = binary_of_slice(name);
    field->type = binary_of_text(type);
    return field;
}

static void call(struct featd_link *link, const char *path, const ProtobufCMessage *request)
{
    featd_send(link, path, request);
    struct buffer reply = featd_receive(link);
    buffer_free(&reply);
}

void featd_create_table(struct featd_link *link, Featd__V1__Table *table)
{
    Featd__V1__CreateTableRequest request = FEATD__V1__CREATE_TABLE_REQUEST__INIT;
    request.table = table;
    call(link, "/featd.v1.Catalog/CreateTable", &request.base);
}

void featd_drop_table(struct featd_link *link, struct slice name)
{
    Featd__V1__DropTableRequest request = FEATD__V1__DROP_TABLE_REQUEST__INIT;
    request.name = binary_of_slice(name);
    call(link, "/featd.v1.Catalog/DropTable", &request.base);
}

void featd_drop_tables(struct featd_link *link)
{
    struct arena arena = {0};
    featd_send_packed(link, "/featd.v1.Catalog/ListTables", &(struct buffer){0});
    const Featd__V1__ListTablesResponse *list =
        featd_receive_message(link, &featd__v1__list_tables_response__descriptor, &arena);
    for (size_t i = 0; i < list->n_tables; i++)
        featd_drop_table(link, slice_of_binary(list->tables[i]->name));
    arena_free(&arena);
}
