// RUN: printf 'A\0\377' > data && : > empty
// RUN: %execute-x86_64 -I. %s

static const unsigned char all[] = {
#embed "data"
};
static const int some[] = {
#embed <data> limit(1 + 1) prefix(7,) suffix(, 8) if_empty(9)
};
static const int none =
#embed "empty" prefix(7,) if_empty(9)
;

#if __has_embed("data") != 1 || __has_embed("empty") != 2 || __has_embed("absent") || __has_embed("data" odd(1))
#error
#endif

int main(void) {
  return !(sizeof all == 3 && all[2] == 255 && sizeof some == 16 && some[1] == 'A' && some[3] == 8 && none == 9);
}
