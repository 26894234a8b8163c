// An account is a `nav_memory` that takes its blocks from another and also counts them by itself.
// Each grid has one, which its revisions share.
#pragma once

#include "nav/memory.h"

// `memory` may be an account, and the new one is then beside it. NULL if memory runs out.
nav_memory *nav_account_open(nav_memory *memory);

// It lasts, and can be allocated from, until its last block is freed. It may be NULL.
void nav_account_close(nav_memory *account);
