// An invite's link is the dashboard's address, then this mark, then a secret key. A browser sends
// nothing after the "#" to any server, so the secret stays out of every log.
#pragma once

#define INVITE_MARK "#join="
