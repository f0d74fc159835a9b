// What anyone may fetch, even from a private coordinator: the health check, the dashboard's files,
// the search's introduction and its packages. None of it comes from the ledger or waits in a queue.
#pragma once

#include "server/http/answer.h"

// Gives a GET its reply if it asks for one of those, and says whether it does.
bool request_answer_openly(Request *request);
