#include "intake/http.h"

#include <ctype.h>
#include <curl/curl.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>

#include "base/text.h"
#include "base/version.h"

enum { ATTEMPTS = 3, MOST_REDIRECTS = 10, CONNECT_S = 20, SILENCE_S = 30, DEFAULT_TOTAL_S = 600 };

struct transfer {
    CURL *(*init)(void);
    CURLcode (*set)(CURL *, CURLoption, ...);
    CURLcode (*perform)(CURL *);
    CURLcode (*get)(CURL *, CURLINFO, ...);
    void (*cleanup)(CURL *);
    const char *(*explain)(CURLcode);

    CURL *curl;
    char error[CURL_ERROR_SIZE];
    struct output *download;
    FILE *upload;
    uint64_t size;
    struct problem *problem;
};

bool is_url(const char *path)
{
    return strncasecmp(path, "http://", 7) == 0 || strncasecmp(path, "https://", 8) == 0;
}

void url_hide_password(char *text)
{
    while ((text = strstr(text, "://")) != NULL) {
        text += 3;
        const char *at = memrchr(text, '@', strcspn(text, "/?# "));
        if (at) memmove(text, at + 1, strlen(at + 1) + 1);
    }
}

static bool find_function(void *library, const char *name, void *pointer)
{
    void *symbol = dlsym(library, name);
    memcpy(pointer, &symbol, sizeof symbol);
    return symbol != NULL;
}

static bool load_curl(struct transfer *transfer)
{
    void *library = dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL);
    if (!library || !find_function(library, "curl_easy_init", &transfer->init) ||
        !find_function(library, "curl_easy_setopt", &transfer->set) ||
        !find_function(library, "curl_easy_perform", &transfer->perform) ||
        !find_function(library, "curl_easy_getinfo", &transfer->get) ||
        !find_function(library, "curl_easy_cleanup", &transfer->cleanup) ||
        !find_function(library, "curl_easy_strerror", &transfer->explain)) {
        problem_set(transfer->problem, VERDICT_ERROR, "URLs need libcurl; install libcurl4");
        problem_hint(transfer->problem, REASON_NOT_INSTALLED, "libcurl4");
        return false;
    }
    return (transfer->curl = transfer->init()) != NULL || FAIL_MEMORY(transfer->problem);
}

static size_t receive(char *data, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    transfer->size += size * count;
    if (transfer->size > MAX_DELIVERY_SIZE) return 0;
    if (!transfer->download) return size * count;
    struct sink sink = output_sink(transfer->download);
    return sink.write(sink.context, data, size * count, transfer->problem) ? size * count : 0;
}

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool begin(struct transfer *transfer, const char *url)
{
    uint64_t total_s = DEFAULT_TOTAL_S;
    const char *limit = setting("SIMCTL_HTTP_TIMEOUT");
    const char *token = setting("SIMCTL_TOKEN");
    if (limit && (!text_to_u64(limit, &total_s) || total_s == 0 || total_s > 1000000))
        return FAIL(transfer->problem, VERDICT_USAGE,
                    "SIMCTL_HTTP_TIMEOUT takes a whole number of seconds");
    if (token && strpbrk(token, "\r\n"))
        return FAIL(transfer->problem, VERDICT_USAGE, "SIMCTL_TOKEN has a line end in it");
    if (!load_curl(transfer)) return false;
    CURL *curl = transfer->curl;
    transfer->set(curl, CURLOPT_URL, url);
    transfer->set(curl, CURLOPT_USERAGENT, "simctl/" SIMCTL_VERSION);
    transfer->set(curl, CURLOPT_ERRORBUFFER, transfer->error);
    transfer->set(curl, CURLOPT_NOSIGNAL, 1L);
    transfer->set(curl, CURLOPT_FAILONERROR, 1L);
    transfer->set(curl, CURLOPT_FOLLOWLOCATION, 1L);
    transfer->set(curl, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
    bool secure = strncasecmp(url, "https:", 6) == 0;
#if CURL_AT_LEAST_VERSION(7, 85, 0)
    transfer->set(curl, CURLOPT_REDIR_PROTOCOLS_STR, secure ? "https" : "http,https");
#else
    transfer->set(curl, CURLOPT_REDIR_PROTOCOLS,
                  (long)(CURLPROTO_HTTPS | (secure ? 0 : CURLPROTO_HTTP)));
#endif
    transfer->set(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_S);
    transfer->set(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    transfer->set(curl, CURLOPT_LOW_SPEED_TIME, (long)SILENCE_S);
    transfer->set(curl, CURLOPT_TIMEOUT, (long)total_s);
    transfer->set(curl, CURLOPT_MAXFILESIZE_LARGE, (curl_off_t)MAX_DELIVERY_SIZE);
    transfer->set(curl, CURLOPT_WRITEFUNCTION, receive);
    transfer->set(curl, CURLOPT_WRITEDATA, transfer);
    if (setting("SSL_CERT_FILE")) transfer->set(curl, CURLOPT_CAINFO, setting("SSL_CERT_FILE"));
    if (!token) return true;
    /* Unlike a header of our own, this is held back by libcurl when the host changes. */
    transfer->set(curl, CURLOPT_HTTPAUTH, (long)CURLAUTH_BEARER);
    transfer->set(curl, CURLOPT_XOAUTH2_BEARER, token);
    return true;
}

static bool may_pass(CURLcode code, long status)
{
    if (code == CURLE_HTTP_RETURNED_ERROR) return status == 408 || status == 429 || status >= 500;
    return code == CURLE_COULDNT_CONNECT || code == CURLE_PARTIAL_FILE ||
           code == CURLE_RECV_ERROR || code == CURLE_SEND_ERROR || code == CURLE_GOT_NOTHING ||
           code == CURLE_HTTP2_STREAM;
}

static bool explain_failure(const struct transfer *transfer, CURLcode code, long status,
                            int attempts, enum verdict verdict)
{
    struct problem *problem = transfer->problem;
    if (code == CURLE_FILESIZE_EXCEEDED || transfer->size > MAX_DELIVERY_SIZE)
        return FAIL(problem, verdict, "it is past the limit of 4 GiB");
    if (code == CURLE_WRITE_ERROR) return false; /* a callback has said why */
    if (code == CURLE_OK || code == CURLE_HTTP_RETURNED_ERROR)
        problem_set(problem, verdict, "the server answered %ld", status);
    else
        problem_set(problem, verdict, "%s",
                    *transfer->error ? transfer->error : transfer->explain(code));
    if (attempts > 1) text_append(problem->message, MESSAGE_SIZE, " (tried %d times)", attempts);
    const char *advice =
        status == 401 || status == 403           ? "; set SIMCTL_TOKEN to a token that it takes"
        : code == CURLE_PEER_FAILED_VERIFICATION ? "; SSL_CERT_FILE names the certificates to trust"
        : code == CURLE_OPERATION_TIMEDOUT       ? "; SIMCTL_HTTP_TIMEOUT sets the seconds allowed"
                                                 : "";
    text_append(problem->message, MESSAGE_SIZE, "%s", advice);
    return false;
}

static bool perform(struct transfer *transfer, enum verdict verdict)
{
    for (int attempt = 1;; attempt++) {
        long status = 0;
        transfer->size = 0;
        if (transfer->download && !output_rewind(transfer->download, 0, transfer->problem))
            return false;
        if (transfer->upload) rewind(transfer->upload);
        CURLcode code = transfer->perform(transfer->curl);
        transfer->get(transfer->curl, CURLINFO_RESPONSE_CODE, &status);
        if (code == CURLE_OK && status >= 200 && status < 300) return true;
        if (attempt == ATTEMPTS || !may_pass(code, status))
            return explain_failure(transfer, code, status, attempt, verdict);
        nanosleep(&(struct timespec){.tv_nsec = 400000000L * attempt}, NULL);
    }
}

static bool blame_url(const char *action, const char *url, enum reason reason,
                      struct problem *problem)
{
    problem_prefix(problem, "cannot %s %s: ", action, url);
    url_hide_password(problem->message);
    if (problem->hint.reason == REASON_NONE) problem_hint(problem, reason, NULL);
    return false;
}

bool http_download(const char *url, struct output *scratch, struct problem *problem)
{
    struct transfer transfer = {.download = scratch, .problem = problem};
    bool done = begin(&transfer, url) && perform(&transfer, VERDICT_UNUSABLE);
    if (transfer.curl) transfer.cleanup(transfer.curl);
    return done || blame_url("download", url, REASON_NOT_DOWNLOADED, problem);
}

/* Only 307 and 308 move an upload. Any other redirect leads to a page, such as a login, which may
 * well answer 200. */
static size_t watch_redirect(char *line, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    long status = 0;
    (void)line;
    transfer->get(transfer->curl, CURLINFO_RESPONSE_CODE, &status);
    if (status < 300 || status >= 307) return size * count;
    problem_set(transfer->problem, VERDICT_ERROR,
                "the server answered %ld, so it may not have been stored", status);
    return 0;
}

static bool put(struct transfer *transfer, const char *url)
{
    struct stat status;
    if (fstat(fileno(transfer->upload), &status) != 0) return FAIL_MEMORY(transfer->problem);
    if (!begin(transfer, url)) return false;
    transfer->set(transfer->curl, CURLOPT_UPLOAD, 1L);
    transfer->set(transfer->curl, CURLOPT_READDATA, transfer->upload);
    transfer->set(transfer->curl, CURLOPT_INFILESIZE_LARGE, (curl_off_t)status.st_size);
    transfer->set(transfer->curl, CURLOPT_HEADERFUNCTION, watch_redirect);
    transfer->set(transfer->curl, CURLOPT_HEADERDATA, transfer);
    return perform(transfer, VERDICT_ERROR);
}

bool http_upload(const char *url, const char *name, const struct output *scratch,
                 struct problem *problem)
{
    char target[8192];
    text_copy(target, sizeof target, url);
    for (; *name && url[strlen(url) - 1] == '/'; name++)
        text_append(target, sizeof target,
                    isalnum((unsigned char)*name) || strchr("-._", *name) ? "%c" : "%%%02X",
                    (unsigned char)*name);
    struct transfer transfer = {.upload = fopen(scratch->path, "rbe"), .problem = problem};
    bool done = transfer.upload ? put(&transfer, target) : FAIL_MEMORY(problem);
    if (transfer.curl) transfer.cleanup(transfer.curl);
    if (transfer.upload) fclose(transfer.upload);
    return done || blame_url("upload to", target, REASON_NOT_UPLOADED, problem);
}
