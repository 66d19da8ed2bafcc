// The one table of who may call what. A server refuses a method that is not in it.
#pragma once

#include "common/rpc/token_list.h"

// A method's path is one of these and its name.
#define IN_FEATURES "/featd.v1.Features/"
#define IN_CATALOG "/featd.v1.Catalog/"
#define IN_LOADS "/featd.v1.Loads/"
#define IN_CLUSTER "/featd.v1.Cluster/"

enum scope {
    SCOPE_TABLE,        // The token must cover the project of the table that the request names.
    SCOPE_OWN_PROJECTS, // Any token will do, and the method shows only what that covers.
    SCOPE_ALL_PROJECTS,
    SCOPE_OPEN, // No token: it tells nothing of any table, or its port asks for a certificate.
};

// How a call is counted and logged.
enum purpose {
    PURPOSE_READ,
    PURPOSE_WRITE,
    PURPOSE_OFFLINE_READ,
    PURPOSE_OFFLINE_WRITE,
    PURPOSE_INSPECT,
    PURPOSE_CHANGE,      // Each call is logged, as is the next.
    PURPOSE_LOAD_CHANGE, // Offline.
};

struct method_rule {
    const char *path;
    enum scope scope;
    enum access access;
    enum purpose purpose;
};

// NULL if there is none.
const struct method_rule *method_rule_find(const char *path);
bool method_rule_exists(const char *path);

// Such as "BatchGet".
const char *method_rule_name(const struct method_rule *rule);

// Fails with PERMISSION_DENIED. A NULL grant, which means that tokens are off, may do anything.
bool method_rule_check(const struct method_rule *rule, const struct grant *grant,
                       struct slice table_name, struct error *error);
