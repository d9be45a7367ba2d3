/* Steps until the game ends. Like cpp-sc2, it masks nothing and takes each frame for a whole response. */
#include <arpa/inet.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { JOIN_GAME = 2, OBSERVATION = 10, STEP = 12, ERROR = 98, PLAYER_RESULT = 4, TERRAN = 1 };
enum { FINAL_BINARY_FRAME = 0x82, MAX_STEPS = 1000 };

#define NUMBER(field) ((field) << 3)
#define MESSAGE(field) ((field) << 3 | 2)
/* A varint may be padded, so every port takes three bytes. */
#define PORT(port) ((port) & 127) | 128, ((port) >> 7 & 127) | 128, (port) >> 14
#define PORTS(field, first) MESSAGE(field), 8, NUMBER(1), PORT(first), NUMBER(2), PORT((first) + 1)

typedef struct { const uint8_t *at, *end; } Bytes;

static int server;
static FILE *from_server;

static void fail(const char *why) {
    fprintf(stderr, "%s\n", why);
    exit(1);
}

static const char *option(char **words, const char *name) {
    for (; words[0] && words[1]; words++)
        if (!strcmp(words[0], name)) return words[1];
    fail("an option is missing");
    return NULL;
}

static void connect_to(const char *host, int port) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port)};
    server = socket(AF_INET, SOCK_STREAM, 0);
    if (inet_pton(AF_INET, host, &address.sin_addr) != 1) fail("the host is not numeric");
    if (connect(server, (struct sockaddr *)&address, sizeof address)) fail("cannot connect");
    dprintf(server, "GET /sc2api HTTP/1.1\r\nHost: %s\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n", host);
    from_server = fdopen(server, "r");
    char line[1024];
    if (!fgets(line, sizeof line, from_server) || !strstr(line, " 101 ")) fail("no upgrade");
    while (fgets(line, sizeof line, from_server) && strcmp(line, "\r\n")) {}
}

static uint64_t read_big_endian(int byte_count) {
    uint64_t value = 0;
    while (byte_count--) {
        int byte = fgetc(from_server);
        if (byte == EOF) fail("the server hung up");
        value = value << 8 | byte;
    }
    return value;
}

static uint64_t read_varint(Bytes *bytes) {
    uint8_t low = *bytes->at++;
    return low < 128 ? low : (low & 127) | read_varint(bytes) << 7;
}

/* The fields that we read sit among varints and length-delimited fields only. */
static Bytes find(Bytes message, unsigned field) {
    while (message.at < message.end) {
        uint64_t key = read_varint(&message), length = read_varint(&message);
        if (key == MESSAGE(field)) return (Bytes){message.at, message.at + length};
        if ((key & 7) == 2) message.at += length;
    }
    return (Bytes){0};
}

static Bytes ask(uint8_t kind, const uint8_t *body, uint8_t body_length) {
    static uint8_t response[4 << 20];
    uint8_t frame[128] = {FINAL_BINARY_FRAME, body_length + 2, MESSAGE(kind), body_length};
    if (body) memcpy(frame + 4, body, body_length);
    if (write(server, frame, body_length + 4) != body_length + 4) fail("cannot send");

    if (read_big_endian(1) != FINAL_BINARY_FRAME) fail("unexpected frame");
    uint64_t length = read_big_endian(1);
    if (length >= 126) length = read_big_endian(length == 126 ? 2 : 8);
    if (length > sizeof response || fread(response, 1, length, from_server) != length) fail("cannot receive");
    Bytes answer = {response, response + length};
    if (find(answer, ERROR).at) fail("the server answered with an error");
    return answer;
}

int main(int count, char **words) {
    for (int at = 1; at < count; at++) printf("%s%c", words[at], at + 1 < count ? ' ' : '\n');
    const char *names[] = {"BOT_NAME", "GAME_HOST", "GAME_PORT", "OPPONENT_ID", "TZ", NULL};
    for (const char **name = names; *name; name++) printf("%s=%s\n", *name, getenv(*name) ? getenv(*name) : "");
    fflush(stdout);

    connect_to(option(words, "--LadderServer"), atoi(option(words, "--GamePort")));
    int start_port = atoi(option(words, "--StartPort"));
    uint8_t join[] = {NUMBER(1), TERRAN, MESSAGE(3), 2, NUMBER(1), 1, PORTS(4, start_port + 2), PORTS(5, start_port + 4)};
    uint8_t step[] = {NUMBER(1), 112};
    ask(JOIN_GAME, join, sizeof join);
    for (int steps = 0; steps < MAX_STEPS; steps++) {
        if (find(find(ask(OBSERVATION, NULL, 0), OBSERVATION), PLAYER_RESULT).at) {
            puts("game over");
            return 0;
        }
        ask(STEP, step, sizeof step);
    }
    fail("the game never ended");
}
