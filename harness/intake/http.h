/* Downloads and uploads, with libcurl. It is loaded on first use, to keep it out of start-up.
 *
 * TLS is verified, against $SSL_CERT_FILE if that is set. $SIMCTL_TOKEN is sent as a bearer token,
 * but never after a redirect to another host. What may be a passing fault is tried three times.
 */
#ifndef INTAKE_HTTP_H
#define INTAKE_HTTP_H

#include "os/output.h"

/* For what is downloaded, piped in, or unpacked. */
#define MAX_DELIVERY_SIZE ((uint64_t)4 << 30)

bool is_url(const char *path);

/* Takes USER:PASSWORD@ out of each URL in a text. */
void url_hide_password(char *text);

/* Failure is VERDICT_UNUSABLE, unless it is simctl's own. */
bool http_download(const char *url, struct output *scratch, struct problem *problem);

/* With PUT. A URL that ends in a slash gets `name` added. Failure is VERDICT_ERROR. */
bool http_upload(const char *url, const char *name, const struct output *scratch,
                 struct problem *problem);

#endif
