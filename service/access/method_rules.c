#include "service/access/method_rules.h"

#include <glib.h>

#include "common/base/text.h"
#include "common/node/link.h"

static const struct method_rule rules[] = {
    {IN_FEATURES "BatchGet", SCOPE_TABLE, ACCESS_READ, PURPOSE_READ},
    {IN_FEATURES "QuerySequence", SCOPE_TABLE, ACCESS_READ, PURPOSE_READ},
    {IN_FEATURES "QueryIndex", SCOPE_TABLE, ACCESS_READ, PURPOSE_READ},
    {IN_FEATURES "Scan", SCOPE_TABLE, ACCESS_READ, PURPOSE_OFFLINE_READ},
    {IN_FEATURES "Watch", SCOPE_TABLE, ACCESS_READ, PURPOSE_OFFLINE_READ},
    {IN_FEATURES "Explain", SCOPE_TABLE, ACCESS_READ, PURPOSE_INSPECT},
    {IN_FEATURES "Write", SCOPE_TABLE, ACCESS_WRITE, PURPOSE_WRITE},
    {IN_FEATURES "Delete", SCOPE_TABLE, ACCESS_WRITE, PURPOSE_WRITE},

    {IN_CATALOG "ListTables", SCOPE_OWN_PROJECTS, ACCESS_READ, PURPOSE_INSPECT},
    {IN_CATALOG "GetTable", SCOPE_TABLE, ACCESS_READ, PURPOSE_INSPECT},
    {IN_CATALOG "GetTableStatus", SCOPE_TABLE, ACCESS_READ, PURPOSE_INSPECT},
    {IN_CATALOG "CreateTable", SCOPE_TABLE, ACCESS_ADMIN, PURPOSE_CHANGE},
    {IN_CATALOG "AlterTable", SCOPE_TABLE, ACCESS_ADMIN, PURPOSE_CHANGE},
    {IN_CATALOG "DropTable", SCOPE_TABLE, ACCESS_ADMIN, PURPOSE_CHANGE},

    {IN_LOADS "BeginLoad", SCOPE_TABLE, ACCESS_WRITE, PURPOSE_LOAD_CHANGE},
    {IN_LOADS "LoadRows", SCOPE_TABLE, ACCESS_WRITE, PURPOSE_OFFLINE_WRITE},
    {IN_LOADS "PublishLoad", SCOPE_TABLE, ACCESS_WRITE, PURPOSE_LOAD_CHANGE},
    {IN_LOADS "AbortLoad", SCOPE_TABLE, ACCESS_WRITE, PURPOSE_LOAD_CHANGE},
    {IN_LOADS "Rollback", SCOPE_TABLE, ACCESS_WRITE, PURPOSE_LOAD_CHANGE},
    {IN_LOADS "RestoreRows", SCOPE_TABLE, ACCESS_ADMIN, PURPOSE_OFFLINE_WRITE},

    {IN_CLUSTER "GetClusterStatus", SCOPE_ALL_PROJECTS, ACCESS_READ, PURPOSE_INSPECT},
    {IN_CLUSTER "Drain", SCOPE_ALL_PROJECTS, ACCESS_ADMIN, PURPOSE_CHANGE},
    {IN_CLUSTER "ForceElection", SCOPE_ALL_PROJECTS, ACCESS_ADMIN, PURPOSE_CHANGE},

    {"/grpc.health.v1.Health/Check", .scope = SCOPE_OPEN},
    {"/grpc.health.v1.Health/Watch", .scope = SCOPE_OPEN},
    {"/grpc.reflection.v1.ServerReflection/ServerReflectionInfo", .scope = SCOPE_OPEN},
    {"/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", .scope = SCOPE_OPEN},
    {LINK_PATH, .scope = SCOPE_OPEN},
};

const struct method_rule *method_rule_find(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        if (g_str_equal(rules[i].path, path))
            return &rules[i];
    }
    return NULL;
}

bool method_rule_exists(const char *path)
{
    return method_rule_find(path) != NULL;
}

const char *method_rule_name(const struct method_rule *rule)
{
    return strrchr(rule->path, '/') + 1;
}

bool method_rule_check(const struct method_rule *rule, const struct grant *grant,
                       struct slice table_name, struct error *error)
{
    if (grant == NULL)
        return true;
    struct slice project = project_of_table(table_name);
    if (rule->scope == SCOPE_TABLE && !grant_covers(grant, project))
        return error_set(error, STATUS_PERMISSION_DENIED, "token %s has no access to project %s",
                         quote_text(grant->name).text, quote(project).text);
    if (rule->scope == SCOPE_ALL_PROJECTS && !grant->has_all_projects)
        return error_set(error, STATUS_PERMISSION_DENIED,
                         "%s needs a token for all projects, and %s is not one",
                         method_rule_name(rule), quote_text(grant->name).text);
    return grant->access >= rule->access ||
           error_set(error, STATUS_PERMISSION_DENIED, "%s needs %s access, and token %s has %s",
                     method_rule_name(rule), access_name(rule->access),
                     quote_text(grant->name).text, access_name(grant->access));
}
